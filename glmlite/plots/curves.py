"""The data with the fitted curve and its band."""

from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from glmlite.arrays import Floats
from glmlite.errors import LimitError, ModelError, match_choice
from glmlite.formula import Name
from glmlite.frame import Factor, Matrix
from glmlite.inference.prediction import predict
from glmlite.inference.protocol import LinearModel
from glmlite.plots.axes import (
    ACCENT,
    COLOURS,
    add_legend,
    axes_for,
    colour,
    dodge,
    label_axes,
    name_ticks,
    plain,
)
from glmlite.plots.points import draw_points
from glmlite.plots.predictors import Predictor, chosen_predictor, predictors_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

GRID_POINTS = 200


def plot_fit(
    fit: LinearModel,
    x: str | None,
    by: str | Literal[False] | None,
    *,
    interval: str | None,
    level: float,
    ax: "Axes | None",
) -> "Axes":
    """The response against `x`, with the other predictors held at typical values."""
    interval = match_choice("interval", interval, (None, "none", "confidence", "prediction"))
    known = predictors_of(fit.frame)
    across = _across(fit, known, x)
    group = _group(fit, known, by, across)
    held = {name: own.typical() for name, own in known.items() if own not in (across, group)}
    members = [np.isfinite(across.numbers)]
    if group is not None:
        members = [members[0] & (group.numbers == value) for value in group.distinct]

    def curve(index: int) -> tuple[Floats, Floats]:
        own = across.numbers[members[index]]
        grid = np.unique(own)
        if not across.discrete and len(grid) > 1:
            grid = np.linspace(grid[0], grid[-1], GRID_POINTS)
        new = {name: known[name].column(np.full(len(grid), at)) for name, at in held.items()}
        new[across.name] = across.column(grid)
        if group is not None:
            new[group.name] = group.column(np.full(len(grid), group.distinct[index]))
        table = predict(
            fit, new, type="response", se_fit=False, interval=interval, level=level, weights=None
        )
        return grid, pd.DataFrame(table).to_numpy().T

    curves = {index: curve(index) for index, rows in enumerate(members) if rows.any()}
    ax = axes_for(ax)
    y, handles = fit.rows.collect(lambda block: block.y), []
    for index, (grid, (centre, *band)) in curves.items():
        rows, shade = members[index], ACCENT if group is None else colour(index)
        if across.discrete:
            shift = dodge(index, len(members))
            jitter = np.random.default_rng(0).uniform(-0.5, 0.5, rows.sum())
            places = np.searchsorted(across.distinct, across.numbers[rows]) + shift
            draw_points(ax, places + jitter * 0.35 / len(members), y[rows], colour(index), len(y))
            at = np.searchsorted(across.distinct, grid) + shift
            handles += ax.plot(at, centre, "D", color=shade, mec="black", zorder=4)
            if band:
                ax.vlines(at, band[0], band[1], "black", lw=1.5, zorder=3)
        else:
            unit = across.days() or 1
            draw_points(ax, across.numbers[rows] * unit, y[rows], colour(index), len(y))
            handles += ax.plot(grid * unit, centre, color=shade, lw=2, zorder=4)
            if len(y) > 5000:
                ax.plot(grid * unit, centre, color="white", lw=4, zorder=3)
            if band:
                # Behind a few points, but in front of a crowd that would hide it.
                depth = 2 if len(y) > 200 else 0.5
                ax.fill_between(
                    grid * unit, band[0], band[1], color=shade, alpha=0.2, lw=0, zorder=depth
                )
    mark_axis(ax, across)
    label_axes(ax, across.name, response_label(fit))
    if group is not None:
        add_legend(ax, group.name, handles, [group.text(group.distinct[i]) for i in curves])
    title = "Fitted mean"
    if interval not in (None, "none"):
        title += f", {100 * level:g}% {interval} interval"
    if held:
        title += "\n" + plain(
            "at " + ", ".join(f"{k} = {known[k].text(v)}" for k, v in held.items())
        )
    ax.set_title(title, fontsize="medium")
    return ax


def mark_axis(ax: "Axes", across: Predictor) -> None:
    """Ticks that suit a predictor: its levels, dates or numbers."""
    if across.discrete:
        ax.set_xlim(-0.5, len(across.distinct) - 0.5)
        name_ticks(ax, [across.text(value) for value in across.distinct])
    elif across.days():
        ax.xaxis_date()
        ax.tick_params("x", labelrotation=30, labelsize="small")


def response_label(fit: LinearModel) -> str:
    """What the numbers in `block.y` are."""
    label = fit.frame.terms.response or ""
    value, tree = fit.frame.values[label], fit.frame.terms.variables[label]
    label = tree.name if isinstance(tree, Name) else label
    if isinstance(value, Factor):
        return f"P({label} = {' or '.join(value.levels[1:])})"
    return f"Proportion: {label}" if isinstance(value, Matrix) else label


def _across(fit: LinearModel, known: dict[str, Predictor], x: str | None) -> Predictor:
    """By default, the first numeric column of the terms, or else their first factor."""
    if x is not None:
        return chosen_predictor(fit.frame, known, x, "x")
    if in_terms := [own for own in known.values() if not own.only_offset]:
        return min(in_terms, key=lambda own: own.discrete)
    numbers = np.arange(1.0, fit.nobs + 1)
    return Predictor("Obs. number", numbers, numbers, False)


def _group(
    fit: LinearModel,
    known: dict[str, Predictor],
    by: str | Literal[False] | None,
    across: Predictor,
) -> Predictor | None:
    """By default, the first other factor that has no more levels than there are colours."""
    if by is False:
        return None
    if by is None:
        factors = (own for own in known.values() if own.discrete and own is not across)
        return next((own for own in factors if len(own.distinct) <= len(COLOURS)), None)
    group = chosen_predictor(fit.frame, known, by, "by")
    if group.name == across.name:
        raise ModelError(f"x and by are both '{by}'. Name another column as x.")
    if len(group.distinct) > len(COLOURS):
        raise LimitError(
            f"by='{by}' has {len(group.distinct):,} values, over the limit of {len(COLOURS)} "
            "groups. Choose a factor with fewer levels."
        )
    return group
