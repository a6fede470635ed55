"""A test statistic's density, with the tail that makes its p-value."""

import math
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np

from glmlite import distributions as laws
from glmlite.arrays import Bools, Floats
from glmlite.errors import ModelError, check_choice
from glmlite.plots.axes import ACCENT, MAIN, axes_for, label_axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A statistic further out than this many widths of the density is pointed at, not reached.
MOST_STRETCH = 3


def plot_test(
    distribution: str,
    statistic: float,
    df: float,
    df2: float | None = None,
    *,
    alternative: str | None = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw the "t", "F" or "chisq" density, and shade the tail beyond `statistic`.

    F takes two degrees of freedom. `alternative` is "two.sided" (only for t, and its default),
    "greater" or "less".

    >>> plot_test("F", 50.34, 1, 3).get_title()
    'F(1, 3) = 50.34,  p = 0.00576'
    """
    check_choice("distribution", distribution, ("t", "F", "chisq"))
    is_t = distribution == "t"
    sides = ("two.sided", "greater", "less") if is_t else ("greater", "less")
    alternative = alternative or sides[0]
    check_choice("alternative", alternative, sides)
    dfs = _degrees(distribution, df, df2)
    if not (isinstance(statistic, Real) and math.isfinite(statistic) and (is_t or statistic >= 0)):
        kind = "a finite number" if is_t else "a finite number, 0 or more"
        raise ModelError(f"The {distribution} statistic must be {kind}, not {statistic!r}.")
    density, tail, quantile = (getattr(laws, prefix + distribution.lower()) for prefix in "dpq")
    usual = min(quantile(0.999, *dfs), 2.5 * quantile(0.95, *dfs))
    right = max(usual, min(1.15 * abs(statistic), MOST_STRETCH * usual))
    left = -right if is_t else min(quantile(1e-6, *dfs), 0.9 * statistic)
    cuts = [-abs(statistic), abs(statistic)] if alternative == "two.sided" else [statistic]
    x = np.union1d(np.linspace(left, right, 801), np.clip(cuts, left, right))
    y = density(x, *dfs)
    y[~np.isfinite(y)] = np.nan
    below, above = tail(cuts[0], *dfs), tail(cuts[-1], *dfs, lower_tail=False)
    shaded, pvalue = {
        "less": (x <= cuts[0], below),
        "greater": (x >= cuts[0], above),
        "two.sided": (np.abs(x) >= cuts[-1], below + above),
    }[alternative]

    ax = axes_for(ax)
    ax.plot(x, y, color=MAIN, lw=2)
    _shade_tail(ax, x, y, shaded)
    has_pole = not is_t and df < 2
    top = float(density(right / 40, *dfs) if has_pole else 1.12 * np.nanmax(y))
    ax.set(xlim=(left, right), ylim=(0, top))
    _mark_statistic(ax, statistic, left, right)
    symbol = "χ²" if distribution == "chisq" else distribution
    title = f"{symbol}({', '.join(f'{value:.7g}' for value in dfs)}) = {statistic:.4g},  p "
    label_axes(ax, symbol, "Density")
    ax.set_title(title + (f"= {pvalue:.3g}" if pvalue >= 2.2e-16 else "< 2.2e-16"))
    return ax


def _degrees(distribution: str, df: float, df2: float | None) -> list[float]:
    dfs = [df] if df2 is None else [df, df2]
    if len(dfs) != 1 + (distribution == "F"):
        count = "two degrees of freedom, df and df2" if distribution == "F" else "df but no df2"
        raise ModelError(f"The {distribution} distribution takes {count}.")
    if not all(isinstance(value, Real) and value > 0 for value in dfs):
        raise ModelError(f"Degrees of freedom must be positive numbers, not {dfs}.")
    return dfs


def _shade_tail(ax: "Axes", x: Floats, y: Floats, shaded: Bools) -> None:
    ax.fill_between(x, y, where=shaded, color=ACCENT, alpha=0.55, lw=0)
    # A small tail has no visible area, so its stretch of the axis is marked too.
    (base,) = ax.plot(x, np.where(shaded, 0, np.nan), color=ACCENT, lw=4, label="_tail")
    base.set(clip_on=False, in_layout=False, zorder=3, solid_capstyle="butt")


def _mark_statistic(ax: "Axes", statistic: float, left: float, right: float) -> None:
    across = min(max((statistic - left) / (right - left), 0), 1)
    text = f"observed {statistic:.4g}"
    if left <= statistic <= right:
        ax.axvline(statistic, color=ACCENT, lw=1.5)
    else:
        text = f"{text} →" if across else f"← {text}"
    # Write on the side away from the peak, if there is room.
    rightward = across < 0.25 if statistic < 0 else across < 0.75
    ax.text(
        across + (0.015 if rightward else -0.015),
        0.96,
        text,
        transform=ax.transAxes,
        ha="left" if rightward else "right",
        va="center",
        color=ACCENT,
    )
