"""Opened files, read whole or in chunks."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from glmlite.errors import DataError, did_you_mean
from glmlite.frame.values import Value

if TYPE_CHECKING:
    from glmlite.frame.reading.options import Options

LARGE_BYTES = 64 << 20  # from this size on, a model streams its files


class FileTable(ABC):
    """The table in one or more files. It pickles, and refuses files changed since it was opened.

    Attributes:
        columns: the names of the columns.
        size_bytes: the size of the files on disk.
        streamable: whether `chunks` reads from disk, rather than from a copy in memory.
    """

    columns: tuple[str, ...]
    streamable = False
    is_parquet = False
    known_cells = 0  # which compression can make far more than the size suggests

    def __init__(self, paths: Sequence[Path], options: "Options") -> None:
        self.paths, self.options = tuple(paths), options
        self._stamps = [_stamp(path) for path in paths]
        self.size_bytes = sum(size for size, _ in self._stamps)

    @property
    def is_large(self) -> bool:
        """Whether a model should pass over it in chunks."""
        return self.streamable and max(self.size_bytes, 4 * self.known_cells) >= LARGE_BYTES

    @property
    def identity(self) -> object:
        """Equal for tables of the same files, read in the same way."""
        return self.paths, self._stamps, self.options

    def declared(self, names: list[str]) -> dict[str, Value]:
        """Those of these columns whose type is the same in every chunk, without their rows."""
        return {}

    def read(self, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """All rows of `columns`, or of every column, indexed by the row names if there are any."""
        frame = self._read(self.check(self.columns if columns is None else columns))
        self._check_unchanged()
        for name, column in frame.items():
            frame[name] = _narrowed(column)
        rows = len(frame)
        if any(frame.index.equals(pd.RangeIndex(start, rows + start)) for start in (0, 1)):
            frame.index = pd.RangeIndex(rows)
        return frame

    def chunks(self, columns: Sequence[str], rows: int) -> Iterator[pd.DataFrame]:
        """`columns` in file order, at most `rows` at a time, indexed by position in the whole.

        Text comes as categoricals. A column's type and categories may differ between chunks, as
        integers do from integers with a missing value.
        """
        if rows < 1:
            raise DataError(f"A chunk needs at least one row, not {rows}.")
        start = 0
        for block in self._blocks(self.check(columns), rows):
            self._check_unchanged()
            block.index = pd.RangeIndex(start, start + len(block))
            start += len(block)
            for first in range(0, len(block), rows):
                yield block.iloc[first : first + rows]
        self._check_unchanged()

    @abstractmethod
    def _read(self, names: list[str]) -> pd.DataFrame: ...

    def _blocks(self, names: list[str], rows: int) -> Iterator[pd.DataFrame]:
        yield self._read(names)

    def check(self, names: Sequence[str]) -> list[str]:
        """Refuse names that are not columns, and files that have changed; drop repeated names."""
        self._check_unchanged()
        for name in names:
            if name not in self.columns:
                hint = did_you_mean(name, self.columns)
                raise DataError(f"{self.paths[0]} has no column {name!r}.{hint}")
        return list(dict.fromkeys(names))

    def _check_unchanged(self) -> None:
        for path, stamp in zip(self.paths, self._stamps, strict=True):
            if not path.exists() or _stamp(path) != stamp:
                raise DataError(f"{path} has changed since it was opened. Open or fit it again.")

    def _share_columns(self, columns: Sequence[Sequence[str]]) -> None:
        """Take the first file's columns, which every other file must have too."""
        self.columns = tuple(columns[0])
        for path, names in zip(self.paths, columns, strict=True):
            if odd := sorted(set(names) ^ set(self.columns)):
                raise DataError(f"Column {odd[0]!r} is in only one of {self.paths[0]} and {path}.")

    def _mixed_types(self, name: str) -> DataError:
        return DataError(
            f"Column {name!r} is not of one type in the files from {self.paths[0]} to "
            f"{self.paths[-1]}. Correct the odd file; for text files, na_values= names words "
            f"that mean missing and text=[{name!r}] reads the column as text."
        )


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def _narrowed(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """The column in NumPy's own type, where its missing values allow."""
    kind = column.dtype.kind
    if kind == "b":
        return column.astype("boolean") if column.hasnans else column.astype(bool)
    if kind in "iu" and not column.hasnans:
        return column.astype(np.int64)
    return column.astype(np.float64) if kind in "iuf" and column.dtype != np.float64 else column
