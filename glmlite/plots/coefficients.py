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
        _log_axis(ax)
    ax.axvline(int(ratios), color=GUIDE, ls="--", lw=1)
    ax.plot(numbers[0], places, "o", color=MAIN)
    ax.update_datalim([(end, 0) for end in (int(ratios), *numbers[np.isfinite(numbers)])])
    ax.autoscale_view()
    # An interval that has no end runs to the edge.
    ends = np.where(
        np.isfinite(numbers[1:]), numbers[1:], np.array(ax.set_xlim(ax.get_xlim()))[:, None]
    )
    ax.hlines(places, ends[0], ends[1], MAIN, lw=2)
    ax.set_yticks(places, names)
    ax.set_ylim(len(names) - 0.5, -0.5)
    label_axes(ax, f"{'exp(estimate)' if ratios else 'Estimate'} and {100 * level:g}% interval", "")
    return ax


def _log_axis(ax: "Axes") -> None:
    """A log scale whose ticks read as plain numbers."""
    from matplotlib import ticker

    def minor(value: float, _: object) -> str:
        decades = np.ptp(np.log10(ax.get_xlim()))
        is_round = f"{value:e}".startswith(("2.0", "5.0"))
        return f"{value:g}" if decades < 0.7 or (decades < 2.5 and is_round) else ""

    ax.set_xscale("log")
    ax.xaxis.set_major_formatter("{x:g}")
    ax.xaxis.set_minor_formatter(ticker.FuncFormatter(minor))
