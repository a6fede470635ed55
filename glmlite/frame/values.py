"""The kinds of value that a model's variables can have."""

from dataclasses import dataclass, replace
from typing import Any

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
        return replace(self, codes=self.codes[rows])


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
