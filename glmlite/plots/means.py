"""Marginal means with their intervals."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from glmlite.arrays import Ints
from glmlite.frame.coercion import level_text
from glmlite.plots.axes import COLOURS, add_legend, axes_for, colour, dodge, label_axes, name_ticks

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_means(
    levels: pd.DataFrame,
    intervals: pd.DataFrame,
    *,
    by: Sequence[str] = (),
    label: str = "Mean",
    ax: "Axes | None" = None,
) -> "Axes":
    """One point and interval for each row: its `levels` along x, and a colour for each `by` group.

    `intervals` has three columns: the estimates, and their lower and upper bounds.
    """
    names = [str(name) for name in levels.columns]
    by = list(by) or names[1:]
    if len(by) == len(names) or len(_cells(levels, by)[1]) > len(COLOURS):
        by = []
    across = [name for name in names if name not in by]
    (places, ticks), (groups, keys) = _cells(levels, across), _cells(levels, by)
    centre, low, high = intervals.to_numpy(dtype=float).T
    ax, handles = axes_for(ax), []
    for index in range(len(keys)):
        rows = np.flatnonzero(groups == index)
        x = places[rows] + dodge(index, len(keys))
        ax.vlines(x, low[rows], high[rows], colour(index), lw=2)
        handles += ax.plot(x, centre[rows], "o", color=colour(index), ms=7)
    ax.set_xlim(-0.5, len(ticks) - 0.5)
    name_ticks(ax, ticks)
    label_axes(ax, ", ".join(across), label, "Estimated marginal means")
    if by:
        add_legend(ax, ", ".join(by), handles, keys)
    return ax


def _cells(levels: pd.DataFrame, names: Sequence[str]) -> tuple[Ints, list[str]]:
    """Each row's combination of these columns, and their names in order of appearance."""
    texts = [", ".join(map(level_text, row)) for row in levels[list(names)].to_numpy(dtype=object)]
    codes, distinct = pd.factorize(np.array(texts, dtype=object))
    return codes, list(distinct)
