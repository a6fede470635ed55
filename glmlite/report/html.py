"""A printout's parts as HTML, for notebooks."""

import re
from collections.abc import Iterable, Iterator
from html import escape
from itertools import groupby

from glmlite.report.base import to_text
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


def to_html(parts: Iterable[Part]) -> str:
    """An HTML fragment in which all text is escaped."""
    # The classes stop MathJax from reading names like d$x + d$y as mathematics.
    return (
        '<div class="glmlite tex2jax_ignore mathjax_ignore" style="overflow-x:auto">\n'
        + "\n".join(_blocks(parts))
        + "\n</div>"
    )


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
