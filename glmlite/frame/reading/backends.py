"""The two kinds of FileTable: frames in memory, and queries that DuckDB runs on demand."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from glmlite.frame.coercion import logical, strings
from glmlite.frame.columns import from_pandas
from glmlite.frame.reading import arrow
from glmlite.frame.reading.database import Connection, connect
from glmlite.frame.reading.layout import ROW_NAMES
from glmlite.frame.reading.options import Options
from glmlite.frame.reading.sources import Kind, ParquetSource, Source
from glmlite.frame.reading.table import FileTable
from glmlite.frame.values import Value

_VECTOR_ROWS = 2048  # DuckDB hands over whole vectors
_WIDE = 60  # from about this many columns, finding shared expressions costs more than it saves
_CASTS = {
    "empty": "::DOUBLE",
    "integer": "::BIGINT",
    "number": "::DOUBLE",
    "logical": "::BOOLEAN",
    "text": "::VARCHAR",
    "other": "",
}


class FrameTable(FileTable):
    """Files that a reader turns straight into DataFrames."""

    def __init__(
        self, paths: Sequence[Path], read: Callable[[Path, Options], pd.DataFrame], options: Options
    ) -> None:
        super().__init__(paths, options)
        frames = [read(path, options) for path in paths]
        self._share_columns([list(frame.columns) for frame in frames])
        for name in self.columns:
            if len({frame[name].dtype.kind in "iuf" for frame in frames}) > 1:
                raise self._mixed_types(name)
        self._frame = pd.concat(frames, ignore_index=len(frames) > 1)

    def _read(self, names: list[str]) -> pd.DataFrame:
        return self._frame[names].copy()


class QueryTable(FileTable):
    """Files that DuckDB reads. A column is examined once, when it is first asked for."""

    def __init__(
        self, paths: Sequence[Path], open_file: Callable[[Path, Options], Source], options: Options
    ) -> None:
        super().__init__(paths, options)
        self._sources = [open_file(path, options) for path in paths]
        self._share_columns([[n for n in s.fields if n != ROW_NAMES] for s in self._sources])
        self.streamable = all(source.streamable for source in self._sources)
        rows = [source.rows for source in self._sources if isinstance(source, ParquetSource)]
        self.is_parquet, self.known_cells = bool(rows), sum(rows) * len(self.columns)
        self._kinds: dict[str, Kind] = dict.fromkeys(self.check(options.text), "text")
        self._levels: dict[str, list[str]] = {}

    def declared(self, names: list[str]) -> dict[str, Value]:
        self._find_kinds(names)
        empty: dict[Kind, Value] = {"text": strings([]), "logical": logical(np.empty(0, bool))}
        empty["number"] = empty["empty"] = np.empty(0)
        known = {name: empty[kind] for name in names if (kind := self._kinds[name]) in empty}
        for name, dtype in self._factor_types(names).items():
            known[name] = from_pandas(pd.Series([], dtype=dtype), name)
        return known

    def _factor_types(self, names: list[str]) -> dict[str, pd.CategoricalDtype]:
        text = [name for name in names if self.is_parquet and self._kinds[name] == "text"]
        types = {name: arrow.factor_type(self._sources, name) for name in text}
        return {name: dtype for name, dtype in types.items() if dtype is not None}

    def _read(self, names: list[str]) -> pd.DataFrame:
        # Row names from several files would repeat.
        has_row_names = len(self._sources) == 1 and ROW_NAMES in self._sources[0].fields
        names = [ROW_NAMES] * has_row_names + names
        self._find_kinds(names)
        frames = []
        for source in self._sources:
            with connect(source.path) as connection:
                frames.append(_named(self._run(connection, source, names).df(), names))
        frame = pd.concat(frames, ignore_index=True) if len(frames) > 1 else frames[0]
        for name, dtype in self._factor_types(names).items():
            frame[name] = frame[name].astype(dtype)
        return frame.set_index(ROW_NAMES).rename_axis(None) if has_row_names else frame

    def _blocks(self, names: list[str], rows: int) -> Iterator[pd.DataFrame]:
        self._find_kinds(names)
        kinds = {name: self._kinds[name] for name in names}
        if self.is_parquet and arrow.can_read(kinds):
            for source in self._sources:
                yield from arrow.batches(source, kinds, rows)
            return
        self._find_levels([name for name in names if self._kinds[name] == "text"])
        for source in self._sources:
            with connect(source.path) as connection:
                result = self._run(connection, source, names, streaming=True)
                while len(block := result.fetch_df_chunk(max(1, rows // _VECTOR_ROWS))):
                    block = _named(block, names)
                    for name in self._levels.keys() & names:
                        levels = pd.CategoricalDtype(self._levels[name])
                        block[name] = pd.Categorical.from_codes(block[name].cat.codes, dtype=levels)
                    yield block

    def _run(
        self, connection: Connection, source: Source, names: list[str], streaming: bool = False
    ) -> Connection:
        if len(names) > _WIDE:
            connection.execute("SET disabled_optimizers = 'common_subexpressions'")
        columns = []
        for i, name in enumerate(names):
            kind = self._kinds[name]
            cast = _CASTS[kind]
            if streaming and kind == "text":
                # Codes cross into Python several times faster than strings.
                levels = self._levels[name] or [""]
                connection.register("levels", pd.DataFrame({"level": levels}, dtype=object))
                connection.execute(f"CREATE TYPE e{i} AS ENUM (SELECT level FROM levels)")
                cast += f"::e{i}"
            columns.append(f"({source.value(name, kind)}){cast} AS c{i}")
        selected = ", ".join(columns) or "true"
        return connection.execute(f"SELECT {selected} FROM {source.relation(connection)}")

    def _find_kinds(self, names: list[str]) -> None:
        if not (new := [name for name in names if name not in self._kinds]):
            return
        by_file = [source.kinds(new) for source in self._sources]
        for name, found in zip(new, zip(*by_file, strict=True), strict=True):
            kinds = set(found) - {"empty"} or {"empty"}
            if kinds == {"integer", "number"}:
                kinds = {"number"}
            if len(kinds) > 1:
                raise self._mixed_types(name)
            self._kinds[name] = kinds.pop()

    def _find_levels(self, names: list[str]) -> None:
        if not (found := {name: set[str]() for name in names if name not in self._levels}):
            return
        for source in self._sources:
            lists = ", ".join(f"list(DISTINCT ({source.value(n, 'text')})::VARCHAR)" for n in found)
            with connect(source.path) as connection:
                query = f"SELECT {lists} FROM {source.relation(connection)}"
                (row,) = connection.execute(query).fetchall()
            for levels, values in zip(found.values(), row, strict=True):
                levels.update(value for value in values or () if value is not None)
        for name, levels in found.items():
            self._levels[name] = sorted(levels)


def _named(frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    if not names:
        return frame[[]]
    frame.columns = pd.Index(names)
    return frame
