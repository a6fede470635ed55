"""CSV, TSV and other text files."""

import codecs
import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from glmlite.errors import DataError
from glmlite.frame.reading.cells import CellSource
from glmlite.frame.reading.database import (
    Connection,
    connect,
    damaged,
    file_literal,
    literal,
    not_decodable,
)
from glmlite.frame.reading.layout import HEAD_ROWS, Rows
from glmlite.frame.reading.options import Options

_SPACED_CELL = re.compile(r'"((?:[^"\\]|\\.|"")*)"(?!\S)|(\S+)')


class DelimitedSource(CellSource):
    """A UTF-8 file with rows of one length, which stays on disk; `rows` are only its first."""

    streamable = True

    def __init__(self, path: Path, head: Rows, options: Options, sep: str) -> None:
        super().__init__(path, head, options)
        self.sep = sep

    def scan(self, connection: Connection) -> str:
        columns = ", ".join(f"'r{i}': 'VARCHAR'" for i in range(self.cells))
        # No null_padding: with it, DuckDB silently drops every row after an unclosed quote.
        return f"""read_csv(
            {file_literal(self.path)}, auto_detect = false, header = false, columns = {{{columns}}},
            delim = {literal(self.sep)}, quote = '"', escape = '"', skip = {self.layout.rows_above},
            force_not_null = ['r{self.layout.width - 1}'], hive_partitioning = false
        )"""

    def starts_at_first_row(self) -> bool:
        """Whether DuckDB skips the titles exactly: its versions count blank lines differently."""
        expected = [row[-1].strip() for row in self.rows if row]
        with suppress(DataError), connect(self.path) as connection:
            query = f"SELECT r{self.cells - 1} FROM {self.scan(connection)} LIMIT {len(expected)}"
            found = connection.execute(query).fetchall()
            return [(cell or "").strip() for (cell,) in found] == expected
        return False


def open_delimited(path: Path, options: Options) -> CellSource:
    """Open a text file, leaving it on disk if DuckDB can stream it.

    The csv module reads the rest, since DuckDB splits at no runs of spaces, knows few encodings
    without a download, and refuses lines of only spaces or with mixed endings.
    """
    try:
        is_utf8 = codecs.lookup(options.encoding).name in ("utf-8", "utf-8-sig")
        with path.open(encoding="utf-8-sig" if is_utf8 else options.encoding, newline="") as file:
            head = list(itertools.islice(file, 2 * HEAD_ROWS + (options.skip or 0)))
            sep = options.sep or _separator(head[options.skip :][:200], path)
            if is_utf8 and sep != " " and (source := _open_regular(path, head, options, sep)):
                return source
            rows = list(_split(itertools.chain(head, file), sep, strict=True))
    except LookupError:
        raise DataError(f"There is no encoding called {options.encoding!r}.") from None
    except UnicodeError:
        raise not_decodable(path, options.encoding) from None
    except csv.Error as error:
        raise damaged(path, f"a quote is not closed ({error}).") from None
    return CellSource(path, rows, options)


def _open_regular(path: Path, head: list[str], options: Options, sep: str) -> CellSource | None:
    """The file as DuckDB reads it, unless its first rows vary in length or in line ending."""
    reader = csv.reader(head, delimiter=sep, skipinitialspace=True)
    ends = [
        (row, reader.line_num) for row in itertools.islice(reader, HEAD_ROWS + (options.skip or 0))
    ]
    source = DelimitedSource(path, [row for row, _ in ends], options, sep)
    line_ends = {head[line - 1][len(head[line - 1].rstrip("\r\n")) :] for _, line in ends}
    is_regular = (
        {len(row) for row in source.rows if row} == {source.cells}
        and len(line_ends - {""}) <= 1
        and (ends[0][1] == source.layout.rows_above == 1 or source.starts_at_first_row())
    )
    return source if is_regular else None


def _split(lines: Iterable[str], sep: str, strict: bool = False) -> Iterator[list[str]]:
    if sep != " ":
        return csv.reader(lines, delimiter=sep, skipinitialspace=True, strict=strict)
    return (
        [bare or re.sub(r'["\\]"', '"', quoted) for quoted, bare in _SPACED_CELL.findall(line)]
        for line in lines
    )


def _separator(lines: list[str], path: Path) -> str:
    """The separator that splits the most rows alike.

    DuckDB's sniffer is not asked: it splits at decimal commas, and reads a ragged file as one
    column or drops its first rows as titles.
    """
    lines = [line for line in lines if line.strip()]
    # In a lone column of numbers, a comma separates cells only if the header has one too.
    if all(re.fullmatch(r"[-+]?\d+(,\d+)?|NA", line.strip()) for line in lines[1:]):
        return "," if lines and "," in lines[0] else ";"

    def agreement(sep: str) -> int:
        widths = Counter(len(row) for row in _split(lines, sep))
        # Rows that the separator leaves whole count against it.
        most = max((count for width, count in widths.items() if width > 1), default=0)
        return most if most >= widths[1] or (most > 1 and sep != " ") else 0

    best = max("\t;|,", key=agreement)
    if agreement(best):
        return best
    spaced = path.suffix.lower() not in (".csv", ".tsv") or all(
        len(row) > 1 for row in _split(lines, " ")
    )
    return " " if spaced and agreement(" ") else ","
