"""The two sources of chunks: files, read in order, and the partitions of a Dask DataFrame."""

import copy
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any, NamedTuple, Protocol, TypeVar

import pandas as pd

from glmlite import progress
from glmlite.frame import coercion as co
from glmlite.frame.chunked.joining import compact, concatenated
from glmlite.frame.columns import from_pandas
from glmlite.frame.reading.table import FileTable
from glmlite.frame.values import Factor, Strings, Value

T = TypeVar("T")

CHUNK_VALUES = 1 << 23
FEWEST_CHUNK_ROWS = 1 << 15
MOST_CHUNK_ROWS = 1 << 19
MOST_KEPT_VALUES = 1 << 25
FAN_IN = 8


class Chunk(NamedTuple):
    """Some columns of consecutive rows. Which rows does not depend on which columns."""

    number: int
    columns: dict[str, Value]
    labels: "pd.Index[Any]"


class Supplier(Protocol):
    """Data that can be passed over many times."""

    @property
    def columns(self) -> tuple[str, ...]: ...
    @property
    def identity(self) -> object:
        """Equal for two suppliers of the very same chunks."""

    @property
    def is_parallel(self) -> bool:
        """Whether several chunks are visited at once."""

    def declared(self, names: list[str]) -> dict[str, Value]:
        """Those of these columns whose type is known without a pass, with no rows."""

    def index(self) -> "pd.Index[Any]":
        """The labels of all the rows."""

    def reduce(
        self, names: Sequence[str], function: Callable[[Chunk], T], add: Callable[[T, T], T]
    ) -> T:
        """Apply `function` to each chunk, and `add` the results in row order."""


class FileChunks:
    """Files, of which one thread reads the next chunk while the others compute."""

    is_parallel = False

    def __init__(self, table: FileTable) -> None:
        self.table = table
        self._kept: list[Chunk] = []

    def __reduce__(self) -> tuple[type["FileChunks"], tuple[FileTable]]:
        return FileChunks, (self.table,)

    @property
    def columns(self) -> tuple[str, ...]:
        return self.table.columns

    @property
    def identity(self) -> object:
        return self.table.identity

    def declared(self, names: list[str]) -> dict[str, Value]:
        return self.table.declared(names)

    def index(self) -> "pd.Index[Any]":
        return self.table.read([]).index

    def reduce(
        self, names: Sequence[str], function: Callable[[Chunk], T], add: Callable[[T, T], T]
    ) -> T:
        def visit(chunk: Chunk) -> T:
            progress.advance(len(chunk.labels))
            return function(chunk)

        with closing(self._kept_or_read(self.table.check(names))) as chunks:
            return reduce(add, map(visit, chunks))

    def _kept_or_read(self, names: list[str]) -> Generator[Chunk]:
        """Parsing text costs far more than a pass of the solver, so a few columns are kept."""
        if self._kept and self._kept[0].columns.keys() >= set(names):
            for chunk in self._kept:
                yield chunk._replace(columns={k: v for k, v in chunk.columns.items() if k in names})
            return
        kept: list[Chunk] = []
        room = -1 if self.table.is_parquet else MOST_KEPT_VALUES
        with closing(_read_ahead(self._chunks(names))) as chunks:
            for chunk in chunks:
                room -= len(chunk.labels) * len(names)
                kept = [*kept, chunk] if room >= 0 else []
                yield chunk
        self._kept = kept or self._kept

    def _chunks(self, names: Sequence[str]) -> Generator[Chunk]:
        """Chunks of one size, however the reader happens to divide the rows."""
        size = min(max(CHUNK_VALUES // len(self.columns), FEWEST_CHUNK_ROWS), MOST_CHUNK_ROWS)
        size = 2 ** (size.bit_length() - 1)  # as row groups usually are, which spares a copy
        parts: list[dict[str, Value]] = []
        number = held = 0

        def chunk() -> Chunk:
            columns = {name: concatenated([part[name] for part in parts]) for name in names}
            return Chunk(number, columns, pd.RangeIndex(number * size, number * size + held))

        for frame in self.table.chunks(names, size):
            values, first = {name: _file_column(frame[name], name) for name in names}, 0
            while count := min(len(frame) - first, size - held):
                parts.append({name: value[first : first + count] for name, value in values.items()})
                first, held = first + count, held + count
                if held == size:
                    yield chunk()
                    parts, number, held = [], number + 1, 0
        yield chunk() if held else Chunk(number, {}, pd.RangeIndex(0))


def _file_column(series: "pd.Series[Any]", name: str) -> Value:
    value = from_pandas(series, name)
    if type(value) is Factor:  # text, which readers hand over as codes
        value = compact(Strings(value.codes, value.levels))
        return co.strings(value.levels, value.codes)
    return value


def _read_ahead(chunks: Generator[Chunk]) -> Generator[Chunk]:
    source: Iterator[Chunk | None] = chunks
    with closing(chunks), ThreadPoolExecutor(1) as reader:
        pending = reader.submit(next, source, None)
        while (chunk := pending.result()) is not None:
            pending = reader.submit(next, source, None)
            yield chunk


@dataclass(frozen=True, eq=False)
class DaskChunks:
    """A Dask DataFrame. Its partitions stay on the workers, and results are added in a tree."""

    frame: Any
    is_parallel = True

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(map(str, self.frame.columns))

    @property
    def identity(self) -> object:
        from dask.tokenize import tokenize

        return tokenize(self.frame)

    def declared(self, names: list[str]) -> dict[str, Value]:
        known = {}
        for name in names:
            column = self.frame[self._key(name)]
            dtype = column.dtype
            has_levels = isinstance(dtype, pd.CategoricalDtype) and column.cat.known
            if has_levels or dtype.kind == "f" or isinstance(dtype, pd.StringDtype):
                known[name] = from_pandas(pd.Series([], dtype=dtype), name)
        return known

    def index(self) -> "pd.Index[Any]":
        index: pd.Index[Any] = self.frame.index.compute()
        return index

    def reduce(
        self, names: Sequence[str], function: Callable[[Chunk], T], add: Callable[[T, T], T]
    ) -> T:
        from dask.delayed import delayed

        # Full optimisation would merge partitions by how few columns are read.
        selected = self.frame[[self._key(name) for name in names or self.columns[:1]]].simplify()
        visit = delayed(partial(_visit, function, list(names)), name=None, traverse=False)
        parts = selected.to_delayed(optimize_graph=False)
        results = [visit(number, part) for number, part in enumerate(parts)]
        combine = delayed(partial(_combine, add), traverse=False)
        while len(results) > 1:
            results = [combine(*results[i : i + FAN_IN]) for i in range(0, len(results), FAN_IN)]
        total: T
        rows, total = results[0].compute()
        progress.advance(rows)
        return total

    def _key(self, name: str) -> object:
        return self.frame.columns[self.columns.index(name)]


def _visit(
    function: Callable[[Chunk], T], names: list[str], number: int, part: pd.DataFrame
) -> tuple[int, T]:
    part = part.rename(columns=str)
    columns = {name: from_pandas(part[name], name) for name in names}
    return len(part), function(Chunk(number, columns, part.index))


def _combine(add: Callable[[T, T], T], *results: tuple[int, T]) -> tuple[int, T]:
    counts, (first, *rest) = zip(*results, strict=True)
    # `add` may change its first argument, and a task runs again when a worker is lost.
    return sum(counts), reduce(add, rest, copy.deepcopy(first))
