"""A snapshot of the user's data, and of the caller's variables that a formula names."""

import copy
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from glmlite.errors import DataError, FormulaError, did_you_mean
from glmlite.formula import Node
from glmlite.frame.caller import caller_name, caller_scopes
from glmlite.frame.coercion import listed
from glmlite.frame.columns import from_narwhals, from_object, from_pandas, is_data
from glmlite.frame.reading.table import FileTable
from glmlite.frame.values import Value
from glmlite.labels import items_of

Functions = Mapping[str, Callable[..., object]]

_ALWAYS_COPIES_ON_WRITE = int(pd.__version__.partition(".")[0]) >= 3
_MOST_COPIED = 1_000_000  # entries of a Polars or Arrow table


class Data:
    """Columns by name, converted when first used. Later changes by the user do not reach them."""

    in_chunks = False
    is_part = False  # of data that comes in chunks
    sees_caller = True

    def __init__(self, source: Any, name: str = "data") -> None:
        self.name = name
        self.functions: Functions = {}
        self.n: int | None = None  # unknown without columns
        self.index: pd.Index[Any] | None = None  # None unless pandas supplied one
        self._table: Any = None
        self._wrapped: Any = None  # a Polars or Arrow table in narwhals, which does not pickle
        self._converted: dict[str, Value] = {}
        self._kept: dict[str, Value] = {}
        self._places: dict[str, int] = {}
        self._repeated: set[str] = set()
        self._name_columns(self._snapshot(source))

    def _name_columns(self, keys: list[Any]) -> None:
        self._places = {str(key): position for position, key in enumerate(keys)}
        self.columns = tuple(self._places)
        if len(self._places) < len(keys):
            names = pd.Index(map(str, keys))
            self._repeated = set(names[names.duplicated()])

    @classmethod
    def of_values(cls, columns: dict[str, Value], index: "pd.Index[Any]") -> "Data":
        """A chunk of some larger data. Its columns are not copied."""
        data = cls(None)
        data._name_columns(list(columns))
        data._converted, data.n, data.index, data.is_part = columns, len(index), index, True
        return data

    @classmethod
    def capture(cls, data: object, functions: Functions | None = None) -> "Data":
        """Take a snapshot; or continue from one, whose kept values win over the caller's."""
        if isinstance(data, Data):
            captured = copy.copy(data)
            captured._kept = dict(data._kept)
        else:
            name = (data is not None and caller_name(data)) or "data"
            captured = cls(data, name) if isinstance(data, pd.DataFrame) else _opened(data, name)
        if functions is not None:
            if not isinstance(functions, Mapping) or not all(map(callable, functions.values())):
                raise FormulaError("functions must map names to callables, as in {'f': np.tanh}.")
            captured.functions = {**captured.functions, **functions}
        return captured

    def __contains__(self, name: str) -> bool:
        return name in self._places

    def __getstate__(self) -> dict[str, object]:
        return (
            vars(self) if self._table is None else vars(self) | {"_converted": {}, "_wrapped": None}
        )

    def column(self, name: str) -> Value:
        """One of `columns`."""
        if name not in self._converted:
            self._check_usable(name)
            if isinstance(self._table, pd.DataFrame):
                self._converted[name] = from_pandas(self._table[self._places[name]], name)
            elif isinstance(self._table, FileTable):
                self._converted[name] = from_pandas(self._table.read([name])[name], name)
            else:
                if self._wrapped is None:
                    self._wrapped = _wrap(self._table)
                self._converted[name] = from_narwhals(self._wrapped.get_column(name), name)
        return self._converted[name]

    def prepare(self, nodes: Iterable[Node], what: str | None = None) -> None:
        """Get ready for the whole columns that these expressions use; in memory, they are."""

    def _check_usable(self, name: str) -> None:
        if name not in self._places:
            raise self.unknown(name)
        if name in self._repeated:
            raise DataError(f"The data has several columns named '{name}'. Rename them.")

    def from_caller(self, name: str, member: str | None = None) -> Value | None:
        """The caller's `name` or `name$member`, as it was when first asked for."""
        label = name if member is None else f"{name}${member}"
        if label not in self._kept:
            scopes = caller_scopes() if self.sees_caller else ()
            found: Any = next((scope[name] for scope in scopes if name in scope), None)
            if member is not None and found is not None:
                found = _member(found, name, member)
            if not is_data(found):
                return None
            self._kept[label] = self.adopt(found, label)
        return self._kept[label]

    def adopt(self, obj: object, name: str) -> Value:
        """A copy of an array that belongs with the data. A pandas one is matched by its index."""
        if isinstance(obj, pd.Series | pd.DataFrame):
            if self.index is not None:
                obj = _aligned(obj, self.index, name)
            elif self.n is None and len(obj) > 1:
                self.index = obj.index.copy()
        return from_object(obj, name)

    def unknown(self, name: str) -> FormulaError:
        """The error for a name that is nowhere to be found."""
        advice = did_you_mean(name, self.columns)
        if self.index is not None and name in self.index.names:
            advice = " It is in the data's index: make it a column with reset_index()."
        elif not advice:
            advice = f" The columns are {listed(self.columns)}." if self.columns else ""
        return FormulaError(f"There is no column or variable named '{name}'.{advice}")

    def _snapshot(self, source: Any) -> list[Any]:
        if isinstance(source, pd.DataFrame):
            shares = _ALWAYS_COPIES_ON_WRITE or pd.get_option("mode.copy_on_write") is True
            self._table = table = source.copy(deep=not shares)
            keys = items_of(source.columns)
            if isinstance(source.columns, pd.MultiIndex):
                keys = [".".join(filter(None, map(str, key))) for key in keys]
            table.columns = _numbered(len(keys))  # pandas finds a number faster than a name
            self.index = table.index
            self.n = len(self.index)
            return keys
        if isinstance(source, FileTable):
            return self._snapshot_file(source)
        if isinstance(source, np.ndarray) and source.dtype.names:
            source = {name: source[name] for name in source.dtype.names}
        if isinstance(source, Mapping | pd.Series):
            self._snapshot_columns(dict(source))
            return list(self._converted)
        if source is None:
            return []
        frame = _wrap(source)
        frame = frame.collect() if hasattr(frame, "collect") else frame.clone()
        if len(frame) * len(frame.columns) <= _MOST_COPIED:
            frame = frame[np.arange(len(frame))]  # it may be a view of the user's NumPy arrays
        self._wrapped, self._table, self.n = frame, frame.to_native(), len(frame)
        return list(frame.columns)

    def _snapshot_file(self, table: FileTable) -> list[Any]:
        try:
            return self._snapshot(table.read())
        except DataError:  # an ambiguous column matters only to a formula that uses it
            self._snapshot(table.read([]))
            self._table = table
            return list(table.columns)

    def _snapshot_columns(self, source: Mapping[Any, Any]) -> None:
        columns = {str(key): self.adopt(column, str(key)) for key, column in source.items()}
        scalars = {str(key) for key, column in source.items() if pd.api.types.is_scalar(column)}
        lengths = {len(column): name for name, column in columns.items() if name not in scalars}
        if len(lengths) > 1:
            sizes = ", ".join(f"'{name}' has {length}" for length, name in lengths.items())
            raise DataError(f"The columns must have the same number of rows, but {sizes}.")
        self.n = next(iter(lengths), 1) if columns else None
        for name in scalars:
            columns[name] = columns[name][np.zeros(self.n or 0, dtype=np.intp)]
        self._converted = columns


_numbered = lru_cache(maxsize=32)(pd.RangeIndex)


def _opened(source: object, name: str) -> Data:
    """Data in memory, unless it is a large file or a Dask DataFrame."""
    if isinstance(source, str | os.PathLike):
        from glmlite.frame.reading.opening import open_table

        source = open_table(source)
    is_large = isinstance(source, FileTable) and source.is_large
    dask = sys.modules.get("dask.dataframe")
    if not is_large and not (dask and isinstance(source, dask.DataFrame)):
        return Data(source, name)
    from glmlite.frame.chunked import suppliers
    from glmlite.frame.chunked.data import ChunkedData

    if isinstance(source, FileTable):
        return ChunkedData(suppliers.FileChunks(source), name)
    return ChunkedData(suppliers.DaskChunks(copy.copy(source)), name)


def _wrap(table: object) -> Any:
    import narwhals as nw

    frame: object = nw.from_native(table, pass_through=True)
    if not isinstance(frame, nw.DataFrame | nw.LazyFrame):
        raise DataError(
            "The data must be a pandas, Polars, Arrow or Dask table, a dict of columns or a path, "
            f"not {type(table).__name__}."
        )
    return frame


def _member(table: Any, name: str, member: str) -> object:
    if not isinstance(table, Mapping | pd.DataFrame | pd.Series):
        table = _wrap(table).lazy().collect().to_dict()
        table = {key: column.to_native() for key, column in table.items()}
    if member not in table:
        advice = did_you_mean(member, map(str, table.keys()))
        raise FormulaError(f"'{name}' has no column named '{member}'.{advice}")
    return table[member]


def is_default_index(index: "pd.Index[Any]") -> bool:
    """Whether the labels merely count the rows from 0."""
    return index.dtype.kind == "i" and index.equals(pd.RangeIndex(len(index)))


def _aligned(obj: Any, index: "pd.Index[Any]", name: str) -> Any:
    """In the order of `index` if it has the same labels; otherwise as it is, if that is safe."""
    if len(obj) != len(index) or obj.index.equals(index):
        return obj
    if obj.index.is_unique and index.is_unique and obj.index.nlevels == index.nlevels:
        positions = obj.index.get_indexer(index)
        if (positions >= 0).all():
            return obj.iloc[positions]
    if not (is_default_index(index) or is_default_index(obj.index)):
        raise DataError(
            f"The index of '{name}' does not match the data's. Give them the same index, or pass "
            "an array (.to_numpy()) to match the rows by position."
        )
    return obj
