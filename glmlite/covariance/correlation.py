"""What every correlation structure does.

Notation: `theta` holds a structure's parameters on the scale that is searched, where any real
number is allowed and a step of 1 is a large one. `values` are the same as R prints them.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from glmlite.arrays import Floats, Ints
from glmlite.covariance.form import group_codes, label_at
from glmlite.covariance.groups import Groups
from glmlite.covariance.probes import central_differences
from glmlite.covariance.structure import Structure
from glmlite.covariance.whitening import Dense, Whitener
from glmlite.errors import DataError, ModelError
from glmlite.formula import deparse
from glmlite.frame import Evaluator, Factor, Matrix, ModelFrame, Variable
from glmlite.frame.coercion import as_group, listed

# Up to this many correlations, unsorted groups are whitened in the order of the data.
MOST_REORDERED_ENTRIES = 10_000_000


@dataclass(frozen=True, repr=False)
class Correlation(Structure, ABC):
    """How the errors within a group are correlated.

    `form` is `"~ time | group"`. Without a time, rows count by position; without a group, they are
    all one. `value` starts the search or, with `fixed=True`, is the answer.

    >>> from glmlite.covariance import CorCompSymm
    >>> CorCompSymm(0.5, form="~ 1 | id", fixed=True)
    corCompSymm(value=(0.5,), form='~ 1 | id', fixed=True)
    """

    value: float | Sequence[float] | None = None
    form: str = "~ 1"
    fixed: bool = field(default=False, kw_only=True)

    domain: ClassVar[str]  # the values allowed, in words
    coordinates: ClassVar[int | None] = 1  # how many covariates it takes; None for any number

    def __post_init__(self) -> None:
        if self.value is not None:
            object.__setattr__(self, "value", tuple(self.numbers("value", self.value).tolist()))
        if self.fixed not in (True, False):
            raise ModelError(f"In {self.name}(), fixed is True or False; give numbers as value.")
        if self.fixed and self.value is None:
            raise ModelError(f"{self.name}(fixed = TRUE) needs the value to be held fixed.")
        if len(self.parsed.covariates) > (self.coordinates or np.inf):
            raise ModelError(f"{self.name} takes one time, not {self.parsed.covariate_text}.")

    @abstractmethod
    def names(self, groups: Groups) -> list[str]: ...

    @abstractmethod
    def values(self, theta: Floats, groups: Groups) -> Floats: ...

    @abstractmethod
    def theta(self, values: Floats, groups: Groups) -> Floats:
        """The inverse of `values`; not finite outside the domain."""

    @abstractmethod
    def scans(self, groups: Groups) -> list[Floats]:
        """Paths through likely thetas, one to a row. A search may start from each dip."""

    @abstractmethod
    def correlations(self, theta: Floats, groups: Groups, separations: Floats) -> Floats: ...

    def heading(self, groups: Groups) -> str:
        return self.title

    def nearly_singular(self, theta: Floats, groups: Groups) -> Ints:
        """The entries of theta at which some rows all but determine others."""
        return np.empty(0, dtype=np.intp)

    def whitener(self, theta: Floats, groups: Groups) -> Whitener:
        return Dense(groups.blocks, self.correlations(theta, groups, groups.blocks.separations))

    def whitener_in_data_order(self, theta: Floats, groups: Groups) -> Whitener:
        """As in nlme, each row is whitened by those that the data list before it."""
        if groups.in_data_order or groups.dense_entries > MOST_REORDERED_ENTRIES:
            return self.whitener(theta, groups)
        blocks = groups.blocks_in_data_order()
        return Dense(blocks, self.correlations(theta, groups, blocks.separations))

    def chain(self, theta: Floats, groups: Groups, slopes: Floats) -> Floats:
        """Derivatives by theta, from derivatives by the correlations of `groups.blocks`."""

        def total(at: Floats) -> float:
            return float(slopes @ self.correlations(at, groups, groups.blocks.separations))

        return central_differences(total, theta)

    def to_interval_scale(self, theta: Floats, groups: Groups) -> Floats:
        """The parameters on the scale where nlme takes them to be normal."""
        return theta

    def from_interval_scale(self, scaled: Floats, groups: Groups) -> Floats:
        return self.values(scaled, groups)

    def given(self, groups: Groups) -> Floats | None:
        """`value` as theta."""
        if self.value is None:
            return None
        values, names = np.array(self.value), self.names(groups)
        if len(values) != len(names):
            raise ModelError(f"{self.name} needs {len(names)} value(s) here: {listed(names)}.")
        with np.errstate(all="ignore"):
            theta = self.theta(values, groups)
        if not np.isfinite(theta).all():
            raise ModelError(f"The value of {self.name} must be {self.domain}, not {self.value}.")
        return theta

    def grouping(self, frame: ModelFrame) -> list[Variable]:
        return [frame.extras[deparse(node)] for node in self.parsed.groups]

    def arrange(self, frame: ModelFrame) -> Groups:
        """Sort the rows into groups, and check that the structure suits them."""
        codes = group_codes(self.grouping(frame), frame.n)
        groups = self.located(frame, codes)
        if groups.largest == 1:
            raise DataError(
                f"{self.name} cannot be estimated: every group of {self.parsed.group_text} has "
                "one row. Group by what the correlated rows have in common."
            )
        if self.coordinates != 0:
            self._refuse_repeats(frame, groups)
        return groups

    def located(self, frame: ModelFrame, codes: Ints) -> Groups:
        """The groups, with each row at its time or coordinates."""
        if not self.parsed.covariates:
            return Groups.of(codes, self._positions(frame, codes)[None])
        columns = []
        for label in map(deparse, self.parsed.covariates):
            value = frame.extras[label]
            if isinstance(value, Factor | Matrix):
                raise DataError(
                    f"{self.name} needs {label} to be a column of numbers. For a factor whose "
                    f"levels are equally spaced, write as.integer({label})."
                )
            columns.append(value)
        return Groups.of(codes, np.array(columns, dtype=float))

    def _positions(self, frame: ModelFrame, codes: Ints) -> Floats:
        """Each row's number within its group, counting the rows that the model dropped."""
        kept = frame.positions
        if kept is None or (np.diff(kept) <= 0).any():
            return numbers_within(codes)
        evaluator = Evaluator(frame.data)
        evaluator.n = frame.n_data
        grouping = [as_group(evaluator.evaluate(node)) for node in self.parsed.groups]
        positions = numbers_within(group_codes(grouping, frame.n_data))[kept]
        if frame.n + frame.n_missing < frame.n_data:
            # A subset that takes every kth row picks one series out of several.
            gaps = Groups.of(codes, positions[None]).gaps[0][1:]
            positions = np.ceil(positions / max(np.gcd.reduce(gaps.astype(np.intp)), 1))
        return positions

    def _refuse_repeats(self, frame: ModelFrame, groups: Groups) -> None:
        repeats = (np.diff(groups.positions) == 0).all(axis=0) & (groups.ranks[1:] > 0)
        if repeats.any():
            row, form = int(groups.rows[repeats.argmax()]), self.parsed
            at = label_at([frame.extras[deparse(node)] for node in form.covariates], row, ", ")
            group = label_at(self.grouping(frame), row)
            where = f" in group {group!r} of {form.group_text}" if form.groups else ""
            raise DataError(
                f"{form.covariate_text} = {at} is repeated{where}, but {self.name} needs each row "
                "of a group to have its own. Remove the duplicate, or give a finer group after '|'."
            )


def numbers_within(codes: Ints) -> Floats:
    """Each row's number in its group, from 1."""
    groups = Groups.of(codes, np.arange(float(len(codes)))[None])
    return np.asarray(groups.ranks[groups.places] + 1.0)
