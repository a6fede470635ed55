"""The base of every printed result: one sequence of parts, rendered as text or as HTML."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import groupby
from typing import TYPE_CHECKING

from glmlite.advice import no_attribute
from glmlite.report.layout import Grid, Part, Vector

# No colour is set but a translucent grey, so the notebook's own theme shows through.
_TEXT = "white-space:pre-wrap;margin:0.5em 0;font-family:var(--jp-code-font-family,monospace)"
_TABLE = (
    "border-collapse:collapse;margin:0.5em 0;width:auto;table-layout:auto;"
    "color:inherit;font-size:inherit;font-variant-numeric:tabular-nums"
)
_CELL = "padding:0.15em 0.6em;white-space:pre;text-align:"
_NUMBER = re.compile(r"[-+.e\d]*|-?Inf|NA|NaN")
_RULE = "border-bottom:1px solid rgba(128,128,128,0.6)"


class Report(ABC):
    """A result that prints as it does in R, and shows as HTML tables in a notebook."""

    @abstractmethod
    def parts(self) -> Sequence[Part]:
        """The lines and tables of the printout, in order."""

    def __repr__(self) -> str:
        return to_text(self.parts())

    def _repr_html_(self) -> str:
        return to_html(self.parts())

    if not TYPE_CHECKING:  # which would take every misspelling for an attribute

        def __getattr__(self, name: str) -> object:
            if hasattr(type(self), name):  # a property failed, and has its own message
                return object.__getattribute__(self, name)
            raise no_attribute(type(self).__name__, name, dir(self))


def to_text(parts: Iterable[Part]) -> str:
    """R's text, without a final line end."""
    return "\n".join(part if isinstance(part, str) else "\n".join(part.lines()) for part in parts)


def to_html(parts: Iterable[Part]) -> str:
    """An HTML fragment in which all text is escaped."""
    # The classes stop MathJax from reading names like d$x + d$y as mathematics.
    return (
        '<div class="glmlite tex2jax_ignore mathjax_ignore" style="overflow-x:auto">\n'
        + "\n".join(_blocks(parts))
        + "\n</div>"
    )


def noted(notes: Sequence[str]) -> list[str]:
    """The closing lines of a printout that otherwise ends in a line of text."""
    return ["", *notes] if notes else []


def _blocks(parts: Iterable[Part]) -> Iterator[str]:
    for is_text, run in groupby(parts, key=lambda part: isinstance(part, str)):
        if not is_text:
            yield from (_table(part) for part in run if not isinstance(part, str))
        elif text := to_text(line for line in run if line != "---").strip("\n"):
            yield f'<div style="{_TEXT}">{escape(text)}</div>'


def _table(part: Grid | Vector) -> str:
    if isinstance(part, Vector):
        part = Grid(part.names, [[cell] for cell in part.cells], [""])
    sides = [_side(part, index) for index in range(len(part.header))]
    header = [_cell("th", name, side) for name, side in zip(part.header, sides, strict=True)]
    columns = [
        [_cell("td", cell, side) for cell in column]
        for side, column in zip(sides, part.columns, strict=True)
    ]
    if any(name.strip() for name in part.row_names):
        header.insert(0, _cell("th", "", "left"))
        columns.insert(0, [_cell("th", name, "left") for name in part.row_names])
    body = "\n".join(f"<tr>{''.join(row)}</tr>" for row in zip(*columns, strict=True))
    return (
        f'<table style="{_TABLE}">\n<thead><tr style="{_RULE}">{"".join(header)}</tr></thead>\n'
        f"<tbody>\n{body}\n</tbody>\n</table>"
    )


def _side(grid: Grid, column: int) -> str:
    """Numbers always go to the right: the padding that lines them up in text is stripped."""
    is_text = not all(_NUMBER.fullmatch(cell.strip()) for cell in grid.columns[column])
    return (
        "left" if not grid.header[column] or (is_text and column in grid.left_aligned) else "right"
    )


def _cell(tag: str, text: str, side: str) -> str:
    return f'<{tag} style="{_CELL}{side}">{escape(text.strip())}</{tag}>'
