"""A private DuckDB connection, and text made safe for its SQL."""

import glob
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from glmlite.errors import DataError

if TYPE_CHECKING:
    import duckdb

Connection: TypeAlias = "duckdb.DuckDBPyConnection"

_SETTINGS = (
    "enable_progress_bar = false",
    # A file is passed over in order: holding more of it costs memory and gains no time.
    "enable_external_file_cache = false",
    "read_ahead_depth = 0",
    "streaming_buffer_size = '1MB'",
)


@contextmanager
def connect(path: Path) -> Iterator[Connection]:
    """A connection that loads no extension and writes no file; its errors name `path`."""
    import duckdb

    with duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "temp_directory": "",
        }
    ) as connection:
        for setting in _SETTINGS:
            with suppress(duckdb.CatalogException):  # older versions lack some, and need none
                connection.execute(f"SET {setting}")
        try:
            yield connection
        except duckdb.Error as error:
            raise _explain(path, str(error)) from None


def not_decodable(path: Path, encoding: str) -> DataError:
    """The error for a file in another encoding."""
    return DataError(
        f"{path} is not {encoding} text. Give its encoding, such as encoding='cp1252' for a CSV "
        "file from Excel on Windows or encoding='utf-16' for Excel's Unicode text."
    )


def damaged(path: Path, reason: object) -> DataError:
    """The error for a file that its format's reader gives up on."""
    return DataError(f"Cannot read {path}, which may be truncated or damaged: {reason}")


def _explain(path: Path, message: str) -> DataError:
    if "Invalid unicode" in message:
        return not_decodable(path, "utf-8")
    if "state machine" in message:
        return damaged(path, "its lines may end in different ways. Save it again.")
    # What follows the diagnosis is advice on DuckDB's own options.
    diagnosis = re.split(r"Possible (?:fixes|Solution)|\nLINE ", message.rpartition(" Error: ")[2])
    lines = [line[:200] for line in diagnosis[0].split("\n") if line]
    return damaged(path, "; ".join(lines if len(lines) < 4 else [*lines[:2], lines[-1]]))


def literal(text: str) -> str:
    """`text` as an SQL string."""
    return "'" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def literals(texts: Iterable[str]) -> str:
    """`texts` as a parenthesised list of SQL strings."""
    return f"({', '.join(map(literal, texts))})"


def file_literal(path: Path) -> str:
    """An SQL string for this one file, though its name may look like a pattern."""
    return literal(glob.escape(str(path)))
