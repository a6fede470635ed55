"""Grids of formatted cells, laid out as R prints vectors, matrices and data frames."""

import unicodedata
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass

from glmlite.report.numbers import DIGITS, Numbers, as_list, format_numbers

WIDTH = 80
_ESCAPES = str.maketrans({"\\": r"\\", "\n": r"\n", "\r": r"\r", "\t": r"\t"})


@dataclass(frozen=True)
class Grid:
    """A matrix or data frame, by column. It wraps into chunks of columns."""

    header: Sequence[str]
    columns: Sequence[Sequence[str]]
    row_names: Sequence[str]
    left_aligned: Container[int] = ()

    def lines(self) -> Iterator[str]:
        margin, margin_width = _aligned(["", *self.row_names], left=True)
        chunk, used = [margin], margin_width
        for index, (name, cells) in enumerate(zip(self.header, self.columns, strict=True)):
            column, width = _aligned([name, *cells], index in self.left_aligned)
            if len(chunk) > 1 and used + 1 + width >= WIDTH:
                yield from map(" ".join, zip(*chunk, strict=True))
                chunk, used = [margin], margin_width
            chunk.append(column)
            used += 1 + width
        yield from map(" ".join, zip(*chunk, strict=True))


@dataclass(frozen=True)
class Vector:
    """A named vector: names above values, all of one width, `gap` spaces apart."""

    names: Sequence[str]
    cells: Sequence[str]
    gap: int = 1

    def lines(self) -> Iterator[str]:
        count = len(self.names)
        padded, width = _aligned([*self.names, *self.cells])
        per_line = max(1, WIDTH // (width + self.gap))
        space = " " * self.gap
        for start in range(0, count, per_line):
            for row in (padded[:count], padded[count:]):
                yield space.join(row[start : start + per_line]) + space


Part = str | Grid | Vector
"""A piece of a printout: a line of text, or a table of formatted cells."""


def named_vector(
    names: Sequence[str], values: Numbers, digits: int = DIGITS, gap: int = 1
) -> Vector:
    """R's print of a named numeric vector."""
    return Vector(names, format_numbers(as_list(values), digits), gap)


def unnamed_vector(values: Numbers) -> list[str]:
    """R's print of a plain numeric vector, each line led by its first position."""
    cells = format_numbers(as_list(values))
    margin = len(str(len(cells))) + 2
    per_line = (WIDTH - margin) // (len(cells[0]) + 1)
    return [
        " ".join([f"[{start + 1}]".rjust(margin), *cells[start : start + per_line]])
        for start in range(0, len(cells), per_line)
    ]


def numeric_grid(header: Sequence[str], columns: Sequence[Numbers], rows: Sequence[str]) -> Grid:
    """R's print of a numeric matrix or data frame: each column has its own format."""
    return Grid(header, [format_numbers(as_list(column)) for column in columns], rows)


def display_width(text: str) -> int:
    """How many terminal cells the text takes: two for a wide character, none for an accent."""
    if text.isascii():
        return len(text)
    return sum(
        2 if unicodedata.east_asian_width(character) in "WF" else 1
        for character in text
        if unicodedata.category(character) not in ("Mn", "Me", "Cf")
    )


def _aligned(cells: list[str], left: bool = False) -> tuple[list[str], int]:
    """The cells padded to one width, and that width."""
    pad = str.ljust if left else str.rjust
    joined = "".join(cells)
    if joined.isascii() and joined.isprintable() and "\\" not in joined:
        width = max(map(len, cells), default=0)
        return [pad(cell, width) for cell in cells], width
    cells = [cell.translate(_ESCAPES) for cell in cells]
    width = max(map(display_width, cells))
    return [pad(cell, width + len(cell) - display_width(cell)) for cell in cells], width
