"""All that a function may learn from a whole column."""

from collections.abc import Callable
from typing import Protocol, TypeVar

import numpy as np

from glmlite.arrays import Floats
from glmlite.errors import DataError
from glmlite.frame.coercion import as_factor, is_missing, used_levels, vector
from glmlite.frame.values import Value

State = TypeVar("State")


class Reductions:
    """Small summaries of a column in memory. All but `size` skip its missing values."""

    def __init__(self, column: Value) -> None:
        missing = is_missing(column)
        self._size = len(column)
        self.present = column[~missing] if missing.any() else column

    def size(self) -> int:
        """The number of rows."""
        return self._size

    def count(self) -> int:
        """The number of values."""
        return len(self.present)

    def total(self, of: Callable[[Floats], Floats]) -> float:
        """The sum of an elementwise function of the values."""
        return float(of(vector(self.present)).sum())

    def extremes(self) -> tuple[float, float]:
        """The least and the greatest value."""
        x = vector(self.present)
        return float(x.min(initial=np.inf)), float(x.max(initial=-np.inf))

    def quantiles(self, probabilities: Floats) -> Floats:
        """R's default quantiles."""
        if not self.count():
            return np.full(len(probabilities), np.nan)
        return np.asarray(np.quantile(vector(self.present), probabilities))

    def least_distinct(self, count: int) -> Floats:
        """The first `count` distinct numbers, in order."""
        return np.unique(vector(self.present))[:count]

    def levels(self) -> tuple[str, ...]:
        """The distinct values as levels, in order."""
        return used_levels(as_factor(self.present))


class Learn(Protocol):
    """How a function gets its state: from the column at the fit, and from memory ever after."""

    def __call__(self, column: Value, learner: Callable[[Reductions], State], /) -> State: ...


def has_missing(column: Reductions) -> bool:
    """Whether any row has no value."""
    return column.count() < column.size()


def mean(column: Reductions) -> float:
    """The mean, corrected for the rounding of a first pass."""
    if not (count := column.count()):
        return np.nan
    rough = column.total(lambda x: x) / count
    return rough + column.total(lambda x: x - rough) / count if np.isfinite(rough) else rough


def mean_square(column: Reductions, centre: float) -> float:
    """The sum of squares about `centre`, over one less than the count."""
    count = column.count()
    return column.total(lambda x: (x - centre) ** 2) / (count - 1) if count > 1 else np.nan


def finite_extremes(column: Reductions) -> tuple[float, float]:
    """The extremes, for a transform that needs them to be finite."""
    if not column.count():
        raise DataError("There are no rows with a value.")
    lowest, highest = column.extremes()
    if not np.isfinite(highest - lowest):
        raise DataError("There are infinite values. Remove those rows first.")
    return lowest, highest
