"""The variables of a model, on the rows that it uses."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, TypeGuard, overload

import numpy as np
import pandas as pd

from glmlite.arrays import Bools, Floats, Ints, least
from glmlite.errors import DataError
from glmlite.formula import Node, Terms, deparse
from glmlite.frame import coercion as co
from glmlite.frame.data import Data, is_default_index
from glmlite.frame.evaluator import Evaluator, Memory
from glmlite.frame.options import (
    full_length,
    option_value,
    total_offset,
)
from glmlite.frame.replay import Replay
from glmlite.frame.values import Factor, Logical, Matrix, Variable
from glmlite.labels import as_index

if TYPE_CHECKING:
    from glmlite.frame.chunked.frame import ChunkedFrame


@dataclass(frozen=True, eq=False)
class ModelFrame:
    """Variables by label, with the weights and the offset, on the `n` rows that were kept."""

    in_chunks: ClassVar[bool] = False

    terms: Terms
    data: Data
    n: int
    values: dict[str, Variable]
    weights: Floats | None
    offset: Floats | None
    extras: dict[str, Variable]
    n_data: int  # rows in the data
    memory: Memory
    offset_option: Node | bool  # its expression; otherwise whether it was given as an array
    positions: Ints | None = None  # of the kept rows in the data; None if all
    n_missing: int = 0
    padded: tuple[Ints, Ints] | None = None  # the rows to label, and the kept ones among those
    incomplete: tuple[str, ...] | None = None  # the variables that cost rows, if known

    @property
    def outline(self) -> "ModelFrame":
        """At least some of the rows: enough to show each variable's kind, levels and scale."""
        return self

    @property
    def whole(self) -> "ModelFrame":
        """With all the rows in memory."""
        return self

    def where(self, test: Callable[["ModelFrame"], Bools]) -> "ModelFrame":
        """`keep`, for a mask that `test` makes of each row alone."""
        return self.keep(test(self))

    def keep(self, mask: Bools) -> "ModelFrame":
        """Without the rows where `mask` is false, as if they were absent."""
        if mask.all():
            return self
        if not mask.any():
            raise DataError("There are no rows left to fit: every row has zero weight.")
        return self.take(np.flatnonzero(mask)).without_unused_levels()

    @overload
    def label(self, values: Floats, columns: None = None) -> "pd.Series[float]": ...
    @overload
    def label(self, values: Floats, columns: Sequence[str]) -> pd.DataFrame: ...
    def label(
        self, values: Floats, columns: Sequence[str] | None = None
    ) -> "pd.Series[float] | pd.DataFrame":
        """A copy of one value, or one row of values, per kept row, under the data's index."""
        values, index = self.pad(values), self.labels()
        if columns is None:
            return pd.Series(values, index=index, copy=True)
        return pd.DataFrame(values, index=index, columns=as_index(columns), copy=True)

    def pad(self, values: Floats) -> Floats:
        """With NaN for each row that was excluded, so as to match `labels`."""
        if self.padded is None:
            return values
        rows, slots = self.padded
        full = np.full((len(rows), *values.shape[1:]), np.nan)
        full[slots] = values
        return full

    def labels(self) -> "pd.Index[Any]":
        """The data's index at the rows that a result shows."""
        rows = self.positions if self.padded is None else self.padded[0]
        index: pd.Index[Any] = self._index().view() if rows is None else self._index()[rows]
        return index

    def row_names(self, rows: Ints | None = None) -> list[str]:
        """The labels of the kept rows, or their numbers from 1 under a default index."""
        return self._names(np.arange(self.n) if rows is None else rows)

    def evaluate(
        self, expression: object, name: str = "expression", *, as_group: bool = False
    ) -> Variable:
        """One more R expression, or array as long as the data, on the kept rows."""
        evaluator = Evaluator(self.data)
        evaluator.n = self.n_data
        value = full_length(option_value(evaluator, expression, name), name, self.n_data)
        value = co.as_group(value) if as_group else co.as_variable(value)
        return value if self.positions is None else value[self.positions]

    def for_new_data(self, newdata: object) -> "ModelFrame":
        """The predictors and offset for every row of `newdata`, coded as they were in the fit."""
        if self.offset_option is True:
            raise DataError(
                "The offset was given as an array, which cannot apply to new data. Fit with "
                "offset='column' or with offset() in the formula."
            )
        data = Data.capture(newdata)
        if data.n is None:
            raise DataError("The new data has no columns.")
        data.prepare(self.terms.variables[label] for label in self.terms.predictors)
        replay = Replay(data, self.memory, self.data.functions)
        values: dict[str, Variable] = {}
        for label in (*self.terms.predictors, *self.terms.offsets):
            value = _new_variable(replay, self.terms.variables[label], data.n)
            if isinstance(fitted := self.values[label], Factor):
                codes = co.with_known_levels(co.as_factor(value), fitted.levels, f"'{label}'").codes
                value = replace(fitted, codes=codes)
            values[label] = co.vector(value) if isinstance(fitted, np.ndarray) else value
        offsets = [values[label] for label in self.terms.offsets]
        if isinstance(self.offset_option, Node):
            offsets.append(_new_variable(replay, self.offset_option, data.n))
        frame = ModelFrame(
            terms=self.terms,
            data=data,
            n=data.n,
            values=values,
            weights=None,
            offset=total_offset(offsets),
            extras={},
            n_data=data.n,
            memory=self.memory,
            offset_option=self.offset_option,
        )
        frame._refuse_infinite(frame._suspects())
        return frame

    def _index(self) -> "pd.Index[Any]":
        index = self.data.index
        return (
            index if index is not None and len(index) == self.n_data else pd.RangeIndex(self.n_data)
        )

    def _names(self, rows: Ints) -> list[str]:
        index = self._index()
        rows = rows if self.positions is None else self.positions[rows]
        return list(map(str, (rows + 1 if is_default_index(index) else index[rows]).tolist()))

    def _describe_rows(self, flagged: Bools) -> str:
        first = int(flagged.argmax())
        row = first if self.positions is None else int(self.positions[first])
        count = int(flagged.sum())
        others = f" and {count - 1:,} more" if count > 1 and not self.data.is_part else ""
        return f"the row with index {self._index()[row : row + 1].tolist()[0]!r}{others}"

    def take(self, rows: Ints) -> "ModelFrame":
        """With only these of its rows, and all its levels."""
        return replace(
            self,
            n=len(rows),
            values={label: value[rows] for label, value in self.values.items()},
            weights=None if self.weights is None else self.weights[rows],
            offset=None if self.offset is None else self.offset[rows],
            extras={label: value[rows] for label, value in self.extras.items()},
            positions=rows if self.positions is None else self.positions[rows],
            padded=None if self.padded is None else (self.padded[0], self.padded[1][rows]),
        )

    def without_unused_levels(self) -> "ModelFrame":
        """Drop, in place, the levels that no row has; for a frame that was just made."""
        for variables in (self.values, self.extras):
            for label, value in variables.items():
                if isinstance(value, Factor) and not isinstance(value, Logical):
                    used = co.used_levels(value)
                    # A response left with one level must still say whether that is the success.
                    if len(used) > 1 or label != self.terms.response:
                        variables[label] = co.with_levels(value, used)
        return self

    def _suspects(self, clean: Collection[str] = ()) -> list[tuple[str, Variable]]:
        """The variables that one cheap pass does not show to be finite throughout."""
        options = [("weights", self.weights), ("offset", self.offset)]
        return [
            (label, value)
            for label, value in (*self.values.items(), *self.extras.items(), *options)
            if value is not None and label not in clean and not _is_surely_finite(value)
        ]

    def _refuse_infinite(
        self, suspects: list[tuple[str, Variable]], kept: Bools | bool = True
    ) -> None:
        terms = self.terms
        unused = terms.variables.keys() - {terms.response, *terms.predictors, *terms.offsets}
        for label, value in suspects:
            if not isinstance(value, Factor) and label not in unused:
                infinite = np.atleast_2d(np.isinf(co.numbers(value))).any(axis=0) & kept
                if np.any(infinite):
                    raise DataError(
                        f"'{label}' is infinite in {self._describe_rows(np.asarray(infinite))}. "
                        "Leave such rows out, or change the values or the transformation."
                    )

    def complete(
        self, undecided: Bools | None, na_action: str, made_nan: list[str], clean: Collection[str]
    ) -> tuple["ModelFrame", dict[str, bool]]:
        """Without the rows that have a missing value or no weight."""
        suspects = self._suspects(clean)
        if not suspects and undecided is None and self.weights is None:
            return self, {}
        present = np.ones(self.n, dtype=bool) if self.weights is None else self.weights != 0
        gaps = {label: co.is_missing(value) & present for label, value in suspects}
        if undecided is not None:
            gaps["subset"] = undecided
        gaps = {label: rows for label, rows in gaps.items() if rows.any()}
        missing = np.zeros(self.n, dtype=bool)
        for label, rows in gaps.items():
            if na_action == "fail":
                raise DataError(
                    f"'{label}' is missing in {self._describe_rows(rows)}. Fill in the missing "
                    "values, or use na_action='omit'."
                )
            missing |= rows
        kept = present & ~missing
        self._refuse_infinite(suspects, kept)
        if self.weights is not None and (negative := kept & (self.weights < 0)).any():
            raise DataError(
                f"The weights must not be negative, as in {self._describe_rows(negative)}."
            )
        frame = replace(self, n_missing=int(missing.sum()), incomplete=tuple(gaps))
        if na_action == "exclude":
            slots = np.arange(self.n)
            frame = replace(
                frame, padded=(slots if self.positions is None else self.positions, slots)
            )
        frame = frame if kept.all() else frame.take(np.flatnonzero(kept))
        return frame, {label: label in made_nan for label in gaps}


def is_chunked(frame: ModelFrame) -> "TypeGuard[ChunkedFrame]":
    """Whether the rows stay in their chunks. Asking does not load the code for that."""
    return frame.in_chunks


def _new_variable(replay: Replay, node: Node, n: int) -> Variable:
    if len(replay.memory.constants.get(node, "1")) > 1:
        raise DataError(f"{deparse(node)} uses no column, so it has no value for new data.")
    return co.as_variable(full_length(replay.evaluate(node), deparse(node), n))


def _is_surely_finite(value: Variable) -> bool:
    # einsum adds twice as fast as sum, and does not warn of an overflow.
    if isinstance(value, np.ndarray):
        return math.isfinite(np.einsum("i->", value))
    if isinstance(value, Matrix):
        return math.isfinite(np.einsum("ij->", value.columns))
    return not len(value.codes) or least(value.codes) >= 0
