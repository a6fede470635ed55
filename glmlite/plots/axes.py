"""What every plot shares: its axes, its colours, and users' text kept as text."""

import textwrap
from typing import TYPE_CHECKING

from glmlite.errors import ModelError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's palette, which readers with colour blindness can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#8C6D31")
MAIN, ACCENT = COLOURS[:2]
GUIDE = "#777777"
SIZE = (6.4, 4.4)


def new_figure(size: tuple[float, float] = SIZE) -> "Figure":
    """An empty pyplot figure, `size` inches wide and high, that makes room for its labels."""
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, layout="constrained")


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
    ax.set_ylabel(plain(y, 40))
    if title:
        ax.set_title(plain(title))


def colour(index: int) -> str:
    """The colour of the group with this index."""
    return COLOURS[index % len(COLOURS)]
