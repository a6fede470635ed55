"""Names beside points, placed where they cover least."""

from collections.abc import Sequence
from itertools import pairwise, product
from typing import TYPE_CHECKING

import numpy as np

from glmlite.arrays import Floats
from glmlite.plots.axes import MAIN, plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Sizes are shares of the axes, and suit a small panel.
HEIGHT = 0.06
LETTER = 0.02
GAP = 0.02
STEPS = (0, 0.6, -0.6, 1, -1, 1.6, -1.6, 2.2, -2.2, 3, -3, 4, -4)

Box = tuple[float, float, float]  # left, right and middle height


def label_points(ax: "Axes", x: Floats, y: Floats, names: Sequence[str]) -> None:
    """Name some points, once the axes hold everything else and their limits are set."""
    ax.plot(x, y, "o", color=MAIN, ms=4, mec="black", mew=0.6, label="_named")
    to_axes = ax.transData + ax.transAxes.inverted()
    points = to_axes.transform(np.column_stack([x, y]))
    ink = to_axes.transform(_ink(ax))
    taken: list[Box] = [(across - 0.005, across + 0.005, up) for across, up in points]
    for index, name in enumerate(names):
        text, (across, up) = plain(name, 17, 1), points[index]
        options = []
        for side, step in product((1, -1), STEPS):
            start = across + side * GAP
            left, right = sorted((start, start + side * LETTER * len(text)))
            box = (left, right, up + step * HEIGHT)
            low, high = sorted((up, box[2]))
            crossed = sum(a < start < b and low < c < high for a, b, c in taken)
            options.append((_cost(box, ink, taken) + abs(step) / 2 + 5 * crossed, side, step, box))
        _, side, step, box = min(options)
        taken.append(box)
        leader = {"arrowstyle": "-", "lw": 0.5, "shrinkA": 0, "patchA": None}
        ax.annotate(
            text,
            (x[index], y[index]),
            tuple(to_axes.inverted().transform((across + side * GAP, box[2]))),
            ha="left" if side > 0 else "right",
            va="center",
            fontsize="small",
            arrowprops={**leader, "relpos": (side < 0, 0.5)} if abs(step) >= 1 else None,
        )


def _cost(box: Box, ink: Floats, taken: Sequence[Box]) -> float:
    """Leaving the axes is worst, then covering a name, then covering points and lines."""
    left, right, height = box
    is_outside = left < 0.01 or right > 0.99 or not HEIGHT / 2 < height < 1 - HEIGHT / 2
    clashes = sum(a < right and left < b and abs(height - c) < 0.9 * HEIGHT for a, b, c in taken)
    level = ink[np.abs(ink[:, 1] - height) < 0.55 * HEIGHT, 0]
    covered = np.count_nonzero((level > left - GAP / 2) & (level < right + GAP / 2))
    return 1000 * is_outside + 100 * clashes + 3 * float(np.log1p(covered))


def _ink(ax: "Axes") -> Floats:
    """The points drawn so far, and others along each line, in the data's coordinates."""
    from matplotlib.collections import LineCollection

    spots = [np.asarray(drawn.get_offsets()) for drawn in ax.collections]
    paths = [
        np.asarray(line.get_xydata())
        for line in ax.lines
        if line.get_linestyle() != "None" and line.get_transform() is ax.transData
    ]
    ends = [np.array(list(pairwise(path))) for path in paths if len(path) > 1]
    ends += [np.array(c.get_segments()) for c in ax.collections if isinstance(c, LineCollection)]
    spots += [np.linspace(pairs[:, 0], pairs[:, 1], 40).reshape(-1, 2) for pairs in ends]
    return np.concatenate(spots)
