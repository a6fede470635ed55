"""Where the table is among the first rows of a text file or sheet, and what its columns are."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from glmlite.errors import DataError
from glmlite.frame.reading.options import Options

Rows = Sequence[Sequence[str]]

ROW_NAMES = ""  # the name under which a source offers its row names; no column has it
HEAD_ROWS = 1000
BLANKS = " \t\u00a0"
_TITLE_ROWS = 50
_NUMBER = re.compile(r"[-+\u2212]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")


@dataclass(frozen=True)
class Layout:
    """The shape of a table of text cells."""

    rows_above: int  # rows before the data
    width: int  # cells that every row must have
    fields: dict[str, int]  # each column's position in a row


def find_layout(path: Path, head: Rows, options: Options) -> Layout:
    """Find the header, below any titles, and name the columns.

    DuckDB's sniffer is not asked: it takes a title padded with commas for the header, and drops
    as titles the data rows above a longer one.
    """
    head = [[cell.strip(BLANKS) for cell in row] for row in head]
    if not any(map(any, head[options.skip :])):
        raise DataError(f"{path} holds no data.")
    start = _header_row(head, options)
    top, body = list(head[start]), [row for row in head[start + 1 :] if any(row)]
    if options.header is False:
        top, body = [f"V{i + 1}" for i in range(len(top))], [top, *body]
    elif not body:
        raise DataError(f"{path} has a header but no rows.")
    elif all(len(row) == len(top) + 1 for row in body[:5]) and any(row[-1] for row in body):
        top.insert(0, "")  # write.table leaves the row names out of the header
    if options.header is None and _looks_like_data(top, body):
        raise DataError(
            f"{path} seems to have no header: its first row is {', '.join(top)!r:.80}. Pass "
            "header=False to name the columns V1, V2, ..., or header=True if these are names."
        )
    fields = _name_columns(top, body)
    rows_above = start + (options.header is not False)
    return Layout(rows_above, max(fields.values()) + 1, fields)


def is_number(cell: str) -> bool:
    """Whether a cell looks like a number in any country's notation."""
    return bool(_NUMBER.fullmatch(cell))


def _header_row(head: Rows, options: Options) -> int:
    """The first row in use, unless a fuller row of words below it shows it to be a title."""
    used = [i for i in range(options.skip or 0, len(head)) if any(head[i])]
    best = used[0]
    if options.skip is not None:
        return best
    for i in used[1:_TITLE_ROWS]:
        above, cells = ([cell for cell in head[j] if cell] for j in (best, i))
        wordy = not any(is_number(cell) or cell in options.missing for cell in cells)
        below = head[i + 1 : i + 20]
        heads_numbers = any(
            name and is_number(cell)
            for row in below
            for name, cell in zip(head[i], row, strict=False)
        )
        if len(cells) > len(above) or above[0].startswith("#"):
            is_lone = len(above) == 1 and not is_number(above[0])
            is_title = is_lone and (len(cells) > 2 or (wordy and bool(head[best][0])))
            after_gap = not any(head[i - 1])
            if is_title or (wordy and (heads_numbers or after_gap)):
                best = i
                continue
        if len(cells) > 2 and any(map(is_number, cells)):
            break
    return best


def _looks_like_data(top: Sequence[str], body: Rows) -> bool:
    """Whether the top row has a number above every column of numbers."""
    numeric = {i for row in body[:20] for i, cell in enumerate(row) if is_number(cell)}
    names = [name for i, name in enumerate(top) if i in numeric and name not in ("", "NA")]
    return bool(names) and all(map(is_number, names))


def _name_columns(top: Sequence[str], body: Rows) -> dict[str, int]:
    fields: dict[str, int] = {}
    repeats: Counter[str] = Counter()
    for i, name in enumerate(top):
        if not name:
            cells = [row[i] if i < len(row) else "" for row in body]
            if not any(cells):
                continue
            if not fields and all(cells) and len(set(cells)) == len(cells):
                fields[ROW_NAMES] = i
                continue
        stem = unique = name or "X"
        while unique in fields or (unique != name and unique in top):
            repeats[stem] += 1
            unique = f"{stem}.{repeats[stem]}"
        fields[unique] = i
    return fields
