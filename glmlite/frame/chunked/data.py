"""Data that stays where it is, and whose every chunk has the same types and levels."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from operator import add
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from glmlite import progress
from glmlite.errors import DataError, LimitError
from glmlite.formula import Call, Name, Node, Text
from glmlite.formula.tree import postorder
from glmlite.frame import coercion as co
from glmlite.frame.chunked.joining import add_present, concatenated
from glmlite.frame.chunked.suppliers import Chunk, Supplier
from glmlite.frame.data import Data
from glmlite.frame.values import Factor, Strings, Time, Value

T = TypeVar("T")

MOST_LOADED_VALUES = 250_000_000
UNSTEADY = (
    "The data gave different rows, or another order of rows, when it was read again. "
    "Call .persist() on a Dask DataFrame, or save it, and fit again."
)

# Each column without its rows, and whether any row had a value.
_Types = dict[str, tuple[Value, bool]]


def check_room(rows: int, width: int, what: str | None = None) -> None:
    """Refuse to bring so many values into memory."""
    if rows * width > MOST_LOADED_VALUES:
        raise LimitError(
            f"{what or progress.verb()} needs all {rows:,} rows in memory at once, which is over "
            f"the limit of {MOST_LOADED_VALUES:,} values for a large file or Dask DataFrame. Do "
            "without it, or fit to read_data(path) or .compute() on a machine with the memory."
        )


class ChunkedData(Data):
    """`reduce` passes over the chunks. Whatever asks for a whole column loads it, if it fits."""

    in_chunks = True

    def __init__(self, supplier: Supplier, name: str) -> None:
        super().__init__(None, name)
        del self.n, self.index
        self.supplier = supplier
        self._name_columns(list(supplier.columns))
        self._prototypes: dict[str, Value] = {}

    @cached_property
    def n(self) -> int:  # type: ignore[override]
        count: int = self.supplier.reduce([], lambda chunk: len(chunk.labels), add)
        return count

    @cached_property
    def index(self) -> "pd.Index[Any]":  # type: ignore[override]
        check_room(self.n, 1)
        return self.supplier.index()

    def __getstate__(self) -> dict[str, object]:
        state: dict[str, object] = vars(self) | {"_converted": {}}
        state.pop("index", None)
        return state

    def used_by(self, nodes: Iterable[Node | None]) -> list[str]:
        """The columns that these expressions mention."""
        names = []
        for part, _ in (entry for node in nodes if node for entry in postorder(node)):
            if isinstance(part, Name):
                names.append(part.name)
            elif isinstance(part, Call) and part.function == "Q":
                names += [arg.value for arg in part.args if isinstance(arg, Text)]
        return [name for name in dict.fromkeys(names) if name in self]

    def without_rows(self, names: Sequence[str]) -> Data:
        """These columns with no rows. The caller's variables that it looks up are kept here."""
        empty = Data.of_values(self._types_of(names), pd.RangeIndex(0))
        empty.columns, empty.functions = self.columns, self.functions
        empty._kept, empty.sees_caller = self._kept, self.sees_caller
        empty.index = None
        return empty

    def reduce(
        self, names: Sequence[str], function: Callable[[int, Data], T], add: Callable[[T, T], T]
    ) -> T:
        """Apply `function` to each chunk that has rows, with its number, and `add` the results."""
        visit = partial(_visit, function, self._types_of(names))
        total: T | None = self.supplier.reduce(names, visit, partial(add_present, add))
        if total is None:
            raise DataError("The data has no rows.")
        return total

    def column(self, name: str) -> Value:
        if name not in self:
            raise self.unknown(name)
        self._load([name])
        return self._converted[name]

    def prepare(self, nodes: Iterable[Node], what: str | None = None) -> None:
        self._load(self.used_by(nodes), what)

    def _load(self, names: Sequence[str], what: str | None = None) -> None:
        if not (new := [name for name in names if name not in self._converted]):
            return
        check_room(self.n, len(self._converted) + len(new), what)
        # A column that is here already shows whether the rows come in the same order.
        names = [*new, *list(self._converted)[:1]]
        parts = self.reduce(names, lambda _, chunk: [list(map(chunk.column, names))], add)
        for name, pieces in zip(names, zip(*parts, strict=True), strict=True):
            value = concatenated(pieces)
            if not _is_same(self._converted.setdefault(name, value), value):
                raise DataError(UNSTEADY)

    def _types_of(self, names: Sequence[str]) -> dict[str, Value]:
        for name in names:
            self._check_usable(name)
        self._prototypes |= self.supplier.declared([n for n in names if n not in self._prototypes])
        if unknown := [name for name in names if name not in self._prototypes]:
            found = self.supplier.reduce(unknown, _types, _common_types)
            self._prototypes |= {name: value for name, (value, _) in found.items()}
            if not found:
                raise DataError("The data has no rows.")
        return {name: self._prototypes[name] for name in names}


def _is_same(first: Value, second: Value) -> bool:
    one, other = (v.codes if isinstance(v, Factor) else co.numbers(v) for v in (first, second))
    return first is second or np.array_equal(one, other, equal_nan=True)


def _visit(
    function: Callable[[int, Data], T], prototypes: Mapping[str, Value], chunk: Chunk
) -> T | None:
    if chunk.labels.empty:
        return None
    columns = {name: _as(prototypes[name], value, name) for name, value in chunk.columns.items()}
    return function(chunk.number, Data.of_values(columns, chunk.labels))


def _as(prototype: Value, value: Value, name: str) -> Value:
    """A chunk's column with the type and levels of the whole."""
    if type(prototype) is Factor and type(value) in (Factor, Strings):
        return replace(
            prototype,
            codes=co.with_known_levels(co.as_factor(value), prototype.levels, f"'{name}'").codes,
        )
    if type(value) is not type(prototype):
        if not co.is_missing(value).all():
            raise _mixed(name, prototype, value)
        if isinstance(prototype, Factor):
            return replace(prototype, codes=np.full(len(value), -1))
        gaps = np.full(len(value), np.nan)
        return Time(gaps, prototype.unit) if isinstance(prototype, Time) else gaps
    if isinstance(prototype, np.ndarray) and prototype.dtype.kind == "f":
        return co.vector(value)
    return value


def _types(chunk: Chunk) -> _Types:
    def empty(value: Value) -> Value:
        # Fancy indexing copies, where a slice would keep the whole chunk alive.
        return co.strings([]) if isinstance(value, Strings) else value[np.empty(0, np.intp)]

    columns = chunk.columns.items() if len(chunk.labels) else ()
    return {name: (empty(value), not co.is_missing(value).all()) for name, value in columns}


def _common_types(left: _Types, right: _Types) -> _Types:
    if not left or not right:
        return left or right
    common = {}
    for name, (first, has_values) in left.items():
        second, has_more = right[name]
        if type(first) is not type(second):
            if has_values and has_more:
                raise _mixed(name, first, second)
            first = first if has_values else second
            first = co.vector(first) if isinstance(first, np.ndarray) else first
        elif isinstance(first, np.ndarray):
            first = concatenated([first, second])  # integers turn to floats beside a missing value
        elif isinstance(first, Factor) and isinstance(second, Factor):
            first = replace(first, levels=co.all_levels(first.levels, second.levels))
        common[name] = first, has_values or has_more
    return common


def _mixed(name: str, first: Value, second: Value) -> DataError:
    return DataError(
        f"The column '{name}' is {co.kind_of(first)} in one part of the data and "
        f"{co.kind_of(second)} in another. Convert it to one type."
    )
