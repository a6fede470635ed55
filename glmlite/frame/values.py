"""The kinds of value that a model's variables can have."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from glmlite.arrays import Bools, Floats, Ints


@dataclass(frozen=True, slots=True)
class Factor:
    """A categorical variable. A code of -1 is missing; codes may be of any integer width."""

    codes: Ints
    levels: tuple[str, ...]
    ordered: bool = False
    contrasts: Any = None  # what C() asked for; design.contrasts interprets it

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: slice | Ints | Bools) -> "Factor":
        return type(self)(self.codes[rows], self.levels, self.ordered, self.contrasts)


@dataclass(frozen=True, slots=True)
class Matrix:
    """Several numeric columns under one label, as from poly() or cbind()."""

    columns: Floats  # one row per column, so that each is contiguous
    suffixes: tuple[str, ...]  # what R appends to the label to name each column

    def __len__(self) -> int:
        return int(self.columns.shape[1])

    def __getitem__(self, rows: slice | Ints | Bools) -> "Matrix":
        return Matrix(self.columns[:, rows], self.suffixes)


Variable = Floats | Factor | Matrix


@dataclass(frozen=True, slots=True)
class Strings(Factor):
    """Text: a factor whose levels nobody declared."""


@dataclass(frozen=True, slots=True)
class Logical(Factor):
    """FALSE, TRUE or missing: a factor in a model and a number in arithmetic."""

    levels: tuple[str, ...] = ("FALSE", "TRUE")


NA = Logical(np.array([-1]))
DAY = 86_400.0


@dataclass(frozen=True, slots=True)
class Time:
    """Dates (days since 1970), or times and durations (seconds)."""

    values: Floats
    unit: float  # in seconds

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: slice | Ints | Bools) -> "Time":
        return Time(self.values[rows], self.unit)

    def to(self, unit: float) -> "Time":
        """The same instants in another unit."""
        return self if unit == self.unit else Time(self.values * self.unit / unit, unit)


# What an expression can come to. As in R, a scalar is a vector of length 1.
Value = Variable | Ints | Time
