"""What every plot shares: its axes, its colours, and users' text kept as text."""

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

import numpy as np

from glmlite.errors import ModelError

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's palette, which readers with colour blindness can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#8C6D31")
MAIN, ACCENT = COLOURS[:2]
GUIDE = "#777777"
SIZE = (6.4, 4.4)
MOST_TICKS = 20


def new_figure(size: tuple[float, float] = SIZE) -> "Figure":
    """An empty pyplot figure, `size` inches wide and high, that makes room for its labels."""
    from matplotlib import pyplot
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    # With the default padding, a panel's title runs into the axis label of the one above.
    return pyplot.figure(figsize=size, layout=ConstrainedLayoutEngine(h_pad=0.1, w_pad=0.1))


def axes_for(
    ax: "Axes | None", size: tuple[float, float] = SIZE, projection: str | None = None
) -> "Axes":
    """The user's axes, or those of a new figure."""
    from matplotlib.axes import Axes

    if ax is None:
        return new_figure(size).add_subplot(projection=projection)
    if not isinstance(ax, Axes):
        raise ModelError(f"ax must be matplotlib axes, not {type(ax).__name__}.")
    return ax


def plain(text: object, width: int = 48, lines: int = 2) -> str:
    """Text that matplotlib shows as it is, wrapped to `width` and cut in the middle if too long."""
    wrapped = textwrap.wrap(str(text), width)
    if len(wrapped) > lines:
        whole, half = " ".join(str(text).split()), (width * lines - 1) // 2
        short = f"{whole[:half]}…{whole[-half:]}"
        wrapped = [short[start : start + width] for start in range(0, len(short), width)]
    return "\n".join(wrapped).replace("$", r"\$")


def label_axes(ax: "Axes", x: str, y: str, title: str = "") -> None:
    """Name the axes and the plot, in plain text."""
    ax.set_xlabel(plain(x))
    ax.set_ylabel(plain(y, 34))
    if title:
        ax.set_title(plain(title))


def colour(index: int) -> str:
    """The colour of the group with this index."""
    return COLOURS[index % len(COLOURS)]


def panels_for(
    ax: object, count: int, title: str, size: tuple[float, float] = (4.6, 3.6)
) -> tuple[list["Axes"], "Axes | Figure"]:
    """`count` axes, the user's or new ones of `size`; and the only one, or else their figure."""
    if ax is None and count > 1:
        columns = 2 if count in (2, 4) else 3
        rows = -(-count // columns)
        figure = new_figure((size[0] * columns, size[1] * rows + 0.3))
        figure.suptitle(plain(title, 80))
        return [figure.add_subplot(rows, columns, index + 1) for index in range(count)], figure
    given = np.array(ax, dtype=object).ravel()
    if len(given) != count:
        raise ModelError(f"ax must hold {count} axes, one for each panel, but it has {len(given)}.")
    panels = [axes_for(panel) for panel in given]
    return panels, panels[0] if count == 1 else cast("Figure", panels[0].figure)


def name_ticks(ax: "Axes", names: Sequence[str]) -> None:
    """Name the positions 0, 1, ... along x: slanted if they are long, and only some if many."""
    shown = range(0, len(names), -(-len(names) // MOST_TICKS))
    texts = [plain(names[index], 22, 1) for index in shown]
    if (max(map(len, texts)) + 1) * len(texts) <= 44:
        ax.set_xticks(shown, texts)
    else:
        ax.set_xticks(shown, texts, rotation=40, ha="right", rotation_mode="anchor", size="small")


def add_legend(ax: "Axes", title: str, handles: Sequence["Artist"], names: Sequence[str]) -> None:
    """A key to the groups, beside the axes so that it hides nothing."""
    texts = [plain(name, 22) for name in names]
    key = ax.legend(handles, [""] * len(texts), loc="upper left", bbox_to_anchor=(1, 1))
    for entry, text in zip(key.get_texts(), texts, strict=True):
        entry.set_text(text)  # older matplotlib drops a label that starts with an underscore
    key.set(title=plain(title, 22), frame_on=False)


def dodge(index: int, count: int) -> float:
    """How far to move a group sideways so that `count` groups share a unit of width."""
    return (index - (count - 1) / 2) * 0.7 / max(count, 3)
