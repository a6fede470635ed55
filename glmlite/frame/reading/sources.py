"""One file, as a DuckDB query."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from glmlite.frame.reading.database import Connection, connect, file_literal
from glmlite.frame.reading.layout import ROW_NAMES

Kind = Literal["empty", "integer", "number", "logical", "text", "other"]


class Source(ABC):
    """A file whose columns DuckDB can select."""

    path: Path
    fields: dict[str, int]  # column i is `f{i}` in the relation
    streamable = True

    @abstractmethod
    def relation(self, connection: Connection) -> str:
        """SQL for the file's rows."""

    @abstractmethod
    def kinds(self, names: Sequence[str]) -> list[Kind]:
        """What each of these columns holds, judged from all its rows."""

    def value(self, name: str, kind: Kind) -> str:
        """SQL for a column's values, ready to be cast to `kind`."""
        return f"f{self.fields[name]}"


class ParquetSource(Source):
    """A Parquet file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with connect(path) as connection:
            described = connection.execute(f"DESCRIBE FROM {self._scan()}").fetchall()
            stored = connection.execute(
                f"SELECT name, num_children FROM parquet_schema({file_literal(path)})"
            ).fetchall()
            ((self.rows,),) = connection.execute(f"SELECT count(*) FROM {self._scan()}").fetchall()
        # DESCRIBE renames columns that differ only in case, so names come from the schema tree.
        names, nested = [], 0
        for name, children in stored[1:]:
            if not nested:
                names.append(ROW_NAMES if name == "__index_level_0__" else name or "X")
            nested = max(nested - 1, 0) + (children or 0)
        self.fields = {name: i for i, name in enumerate(names)}
        self._kinds = [_kind_of(row[1]) for row in described]

    def _scan(self) -> str:
        return f"read_parquet({file_literal(self.path)}, hive_partitioning = false)"

    def relation(self, connection: Connection) -> str:
        return f"{self._scan()} AS t({', '.join(f'f{i}' for i in range(len(self._kinds)))})"

    def kinds(self, names: Sequence[str]) -> list[Kind]:
        return [self._kinds[self.fields[name]] for name in names]


def _kind_of(sql_type: str) -> Kind:
    if sql_type in ("FLOAT", "DOUBLE", "UBIGINT") or sql_type.startswith("DECIMAL"):
        return "other" if sql_type.endswith("]") else "number"
    if sql_type.endswith(("INT", "INTEGER")):
        return "integer"
    simple: dict[str, Kind] = {"BOOLEAN": "logical", "VARCHAR": "text", '"NULL"': "empty"}
    return simple.get(sql_type, "other")
