"""Coefficients with their intervals."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from glmlite.errors import LimitError, ModelError
from glmlite.plots.axes import GUIDE, MAIN, SIZE, axes_for, label_axes, plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_COEFFICIENTS = 60


def check_count(count: int) -> None:
    """Refuse more coefficients than can be read, or none."""
    if not count:
        raise ModelError("There are no estimated coefficients to draw.")
    if count > MOST_COEFFICIENTS:
        raise LimitError(
            f"There are {count:,} coefficients to draw, over the limit of {MOST_COEFFICIENTS}. "
            "Name those that you want in parm."
        )


def plot_coefficients(
    estimates: "pd.Series[float]",
    bounds: pd.DataFrame,
    level: float,
    ratios: bool,
    ax: "Axes | None",
) -> "Axes":
    """One line each, from the top down. `ratios` exponentiates them, on a log scale."""
    numbers = np.column_stack([estimates, bounds]).T
    if ratios:
        numbers = np.exp(np.where(np.isinf(numbers), np.nan, np.clip(numbers, -200, 200)))
    names = [plain(name, 32) for name in estimates.index]
    spacing = 0.42 if any("\n" in name for name in names) else 0.3
    ax = axes_for(ax, (SIZE[0], max(1.2 + spacing * len(names), 2.4)))
    places = np.arange(len(names))
    if ratios:
        ax.set_xscale("log")
    ax.axvline(int(ratios), color=GUIDE, ls="--", lw=1)
    ax.plot(numbers[0], places, "o", color=MAIN)
    ax.update_datalim([(end, 0) for end in (int(ratios), *numbers[np.isfinite(numbers)])])
    ax.autoscale_view()
    # An interval that has no end runs to the edge.
    edges = np.array(ax.set_xlim(ax.get_xlim()))
    low, high = np.where(np.isfinite(numbers[1:]), numbers[1:], edges[:, None])
    ax.hlines(places, low, high, MAIN, lw=2)
    if ratios:
        _ratio_ticks(ax)
    ax.set_yticks(places, names)
    ax.set_ylim(len(names) - 0.5, -0.5)
    label_axes(ax, f"{'exp(estimate)' if ratios else 'Estimate'} and {100 * level:g}% interval", "")
    return ax


def _ratio_ticks(ax: "Axes") -> None:
    """Round, plain numbers on a log axis whose limits are set, on both sides of 1."""
    from matplotlib import ticker

    decades = np.ptp(np.log10(ax.get_xlim()))
    locator: ticker.Locator
    if decades < 0.6:
        locator = ticker.MaxNLocator(7, steps=[1, 2, 5, 10])
    elif decades < 1:
        locator = ticker.LogLocator(subs=(1, 1.5, 2, 3, 5, 7))
    else:
        locator = ticker.LogLocator(subs=(1, 2, 5) if decades < 2.5 else (1,))
    ax.xaxis.set_major_locator(locator)
    ax.xaxis.set_major_formatter("{x:g}")
    ax.xaxis.set_minor_locator(ticker.NullLocator())
