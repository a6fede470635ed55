"""The total, model and residual sums of squares, as the distances that they square."""

from typing import TYPE_CHECKING

import numpy as np

from glmlite.errors import ModelError
from glmlite.inference.protocol import LinearModel
from glmlite.inference.squares import sums_of_squares
from glmlite.plots.axes import ACCENT, GUIDE, MAIN, colour, label_axes, panels_for, plain
from glmlite.plots.curves import mark_axis, response_label
from glmlite.plots.points import thinned
from glmlite.plots.predictors import Predictor, predictors_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_SEGMENTS = 1000


def plot_sums_of_squares(fit: LinearModel, ax: object) -> "Axes | Figure":
    """Three panels: data to mean, fit to mean, and data to fit."""
    if not fit.has_independent_normal_errors:
        raise ModelError(
            "Sums of squares can be drawn only for least squares with independent errors. "
            "plot_fit() draws this model."
        )
    beta, frame = fit.solution.beta, fit.frame
    y, fitted = fit.rows.collect(lambda block: np.array([block.y, block.times(beta)]))
    response = response_label(fit)
    if frame.offset is not None:
        y, response = y - frame.offset, f"{response} - offset"
    mean = float(np.average(y, weights=frame.weights)) if fit.rows.design.intercept else 0.0
    columns = [own for own in predictors_of(frame).values() if not own.only_offset]
    if len(columns) == 1 and not columns[0].discrete:
        across = columns[0]
    else:
        ranks = np.argsort(np.argsort(fitted, kind="stable")) + 1.0
        across = Predictor("Rows, in order of fitted value", ranks, ranks, False)
    x = across.numbers * (across.days() or 1)
    shown = np.union1d(thinned(x, y, MOST_SEGMENTS), thinned(x, fitted, MOST_SEGMENTS // 10))
    shown = shown[np.argsort(x[shown])]
    x, y, fitted, few = x[shown], y[shown], fitted[shown], len(shown) <= 100
    ends = {"total": (y, mean), "model": (fitted, mean), "residual": (y, fitted)}
    sums = sums_of_squares(fit)
    panels, whole = panels_for(ax, 3, fit.formula, (3.7, 3.6))
    for panel, (name, (start, stop)), shade in zip(
        panels, ends.items(), (colour(3), colour(2), ACCENT), strict=True
    ):
        panel.vlines(x, start, stop, shade, lw=1.6 if few else 0.4)
        panel.scatter(
            x, y, 22 if few else 3, MAIN, lw=0, alpha=0.25 if name == "model" else 1, zorder=3
        )
        panel.update_datalim([(x[0], mean), (x[0], fitted.min()), (x[0], fitted.max())])
        if name != "residual":
            panel.axhline(mean, color=GUIDE, ls="--", lw=1.2)
        if name != "total":
            panel.plot(x, fitted, color="black", lw=1.2, zorder=4)
        panel.locator_params("x", nbins=5)
        mark_axis(panel, across)
        title = f"{name.capitalize()}{'' if frame.weights is None else ' (weighted)'}"
        side = response if name == "total" else ""
        label_axes(panel, across.name, side, f"{title}: SS = {sums[name]:.5g}")
        panel.set_xlabel(plain(across.name, 34))
    return whole
