"""R's six diagnostic plots."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import ndtri

from glmlite.arrays import Floats, Ints
from glmlite.errors import ModelError, warn
from glmlite.frame import Factor
from glmlite.frame.coercion import listed
from glmlite.inference.diagnostics.influence import Influence
from glmlite.inference.protocol import LinearModel
from glmlite.inference.robust.clusters import crossed
from glmlite.plots.axes import ACCENT, GUIDE, MAIN, label_axes, name_ticks, panels_for
from glmlite.plots.labels import label_points
from glmlite.plots.points import draw_points, lowess

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

COOK_LEVELS = (0.5, 1.0)
MOST_SPIKES = 1500


def plot_diagnostics(
    fit: LinearModel, influence: Influence, which: int | Sequence[int], ax: object
) -> "Axes | Figure":
    """The chosen plots: the axes of a single one, or the figure that holds several."""
    chosen = np.ravel(which).tolist()
    if not chosen or not all(isinstance(number, int) and 1 <= number <= 6 for number in chosen):
        raise ModelError(f"which must be numbers from 1 to 6, such as (1, 2, 3, 5), not {which!r}.")
    plots = _Diagnostics(fit, influence)
    if max(chosen) > 3 and not fit.solution.rank:
        raise ModelError("A model with no coefficients has no leverages. Use which=(1, 2, 3).")
    if max(chosen) > 1:
        plots.check_standardised()
    draw = (
        plots.residuals,
        plots.quantiles,
        plots.scale,
        plots.cook,
        plots.leverage,
        plots.cook_by_leverage,
    )
    panels, whole = panels_for(ax, len(chosen), fit.formula)
    for number, panel in zip(chosen, panels, strict=True):
        draw[number - 1](panel)
    return whole


@dataclass
class _Diagnostics:
    """Each plot, with the quantities that several of them share."""

    fit: LinearModel
    influence: Influence

    @cached_property
    def eta(self) -> Floats:
        beta = self.fit.solution.beta
        return self.fit.rows.collect(lambda block: block.linear_predictor(beta))

    @cached_property
    def standardised(self) -> Floats:
        return self.influence.standardised("pearson")

    @cached_property
    def distances(self) -> Floats:
        return self.influence.cooks_distance()

    @property
    def eta_label(self) -> str:
        return "Predicted values (link scale)" if self.fit.kind == "glm" else "Fitted values"

    @property
    def standardised_label(self) -> str:
        names = {"glm": "Std. Pearson residuals", "gls": "Std. normalized residuals"}
        return names.get(self.fit.kind, "Standardized residuals")

    def check_standardised(self) -> None:
        if np.isnan(self.standardised).all():
            raise ModelError("The model fits every row exactly, so only which=1 can be drawn.")
        if len(exact := np.flatnonzero(self.influence.hat == 1)):
            names = listed(self.fit.frame.row_names(exact))
            warn(f"Rows with leverage 1 have no standardized residual and are not drawn: {names}.")

    def residuals(self, ax: "Axes") -> None:
        if self.fit.kind == "glm":
            residuals, name = self.influence.pearson, "Pearson residuals"
        else:
            residuals, name = self.fit.rows.collect(lambda block: block.y) - self.eta, "Residuals"
        ax.axhline(0, color=GUIDE, ls=":", lw=1)
        self._cloud(ax, self.eta, residuals)
        self._name_largest(ax, self.eta, residuals, np.abs(residuals))
        label_axes(ax, self.eta_label, name, "Residuals vs Fitted")

    def quantiles(self, ax: "Axes") -> None:
        half = self.fit.kind == "glm"
        residuals = np.abs(self.influence.standardised()) if half else self.standardised
        n = int(np.isfinite(residuals).sum())
        order, margin = np.argsort(residuals)[:n], 3 / 8 if n <= 10 else 1 / 2
        shares = np.append((np.arange(1, n + 1) - margin) / (n + 1 - 2 * margin), [0.25, 0.75])
        normal = ndtri((1 + shares) / 2 if half else shares)
        expected = np.full(len(residuals), np.nan)
        expected[order] = normal[:n]
        draw_points(ax, expected, residuals)
        quartiles = np.quantile(residuals[order], [0.25, 0.75])
        ends = normal[[0, n - 1]]
        line = np.polyval(np.polyfit(normal[n:], quartiles, 1), ends)
        ax.plot(ends, line, color=GUIDE, ls="--", lw=1)
        self._name_largest(ax, expected, residuals, np.abs(residuals))
        name = "|Std. deviance residuals|" if half else self.standardised_label
        law = "Half-normal" if half else "Theoretical"
        label_axes(ax, f"{law} quantiles", name, "Q-Q Residuals")

    def scale(self, ax: "Axes") -> None:
        roots = np.sqrt(np.abs(self.standardised))
        self._cloud(ax, self.eta, roots)
        _settle_limits(ax, from_zero=True)
        self._name_largest(ax, self.eta, roots, roots)
        label_axes(ax, self.eta_label, f"√|{self.standardised_label}|", "Scale-Location")

    def cook(self, ax: "Axes") -> None:
        numbers = np.arange(1.0, len(self.distances) + 1)
        # Of each run of rows that would share a line, the tallest stands for all.
        run = -(-len(numbers) // MOST_SPIKES)
        padded = np.pad(np.nan_to_num(self.distances), (0, -len(numbers) % run))
        shown = padded.reshape(-1, run).argmax(axis=1) + np.arange(0, len(numbers), run)
        shown = shown[np.isfinite(self.distances[shown])]
        width = 1.5 if len(shown) < 150 else 0.6
        ax.vlines(numbers[shown], 0, self.distances[shown], MAIN, lw=width)
        _settle_limits(ax, from_zero=True)
        self._name_largest(ax, numbers, self.distances, self.distances)
        ax.locator_params("x", integer=True)
        label_axes(ax, "Obs. number", "Cook's distance", "Cook's distance")

    def leverage(self, ax: "Axes") -> None:
        hat = np.where(np.isnan(self.standardised), np.nan, self.influence.hat)
        ax.axhline(0, color=GUIDE, ls=":", lw=1)
        frame = self.fit.frame
        predictors = {label: frame.values[label] for label in frame.terms.predictors}
        factors = {label: value for label, value in predictors.items() if isinstance(value, Factor)}
        if factors and np.nanmax(hat) - np.nanmin(hat) < 1e-8 * np.nanmax(hat):
            self._by_levels(ax, factors)
            return
        self._cloud(ax, hat, self.standardised)
        ax.update_datalim([(0, 0)])
        _settle_limits(ax)
        name = "Leverage (dashed: Cook's distance)" if self._cook_contours(ax) else "Leverage"
        self._name_largest(ax, hat, self.standardised, self.distances)
        label_axes(ax, name, self.standardised_label, "Residuals vs Leverage")

    def cook_by_leverage(self, ax: "Axes") -> None:
        odds = self.influence.hat / self.influence.room
        self._cloud(ax, odds, self.distances)
        ax.update_datalim([(0, 0)])
        _settle_limits(ax, from_zero=True)
        right, top = ax.get_xlim()[1], ax.get_ylim()[1]
        largest = float(np.nanmax(np.abs(self.standardised)))
        step, marked = max(round(largest / 4), 1), -np.inf
        for size in range(step, int(largest) + step + 1, step):
            slope = size * size / self.fit.solution.rank
            end = min(right, top / slope)
            ax.plot([0, end], [0, slope * end], color=GUIDE, ls="--", lw=0.8)
            around = slope * end / top + 1 - end / right  # up the right edge, then along the top
            if around > max(marked + 0.06, 0.03):
                _mark_contour(ax, str(size), end, slope * end, on_top=end < right)
                marked = around
        self._name_largest(ax, odds, self.distances, self.distances)
        label_axes(ax, "h / (1 - h) (dashed: |std. residual|)", "Cook's distance")
        ax.set_title("Cook's distance vs Leverage", pad=14)

    def _by_levels(self, ax: "Axes", factors: dict[str, Factor]) -> None:
        """Where all leverages are equal: the cells of the design, in order of fitted value."""
        cells = crossed([np.unique(f.codes, return_inverse=True)[1] for f in factors.values()])
        firsts = np.unique(cells, return_index=True)[1]
        order = np.argsort(self.eta[firsts], kind="stable")
        places = np.argsort(order)[cells].astype(float)
        self._cloud(ax, places, self.standardised)
        self._name_largest(ax, places, self.standardised, self.distances)
        names = [
            ":".join(f.levels[f.codes[row]] for f in factors.values()) for row in firsts[order]
        ]
        name_ticks(ax, names)
        title = "Constant Leverage: Residuals vs Factor Levels"
        label_axes(ax, ":".join(factors), self.standardised_label, title)

    def _cook_contours(self, ax: "Axes") -> bool:
        """Draw the contours of Cook's distance, and say whether any is in view."""
        right, (bottom, top) = min(ax.get_xlim()[1], 1), ax.get_ylim()
        hat, marked = np.linspace(0, right, 201)[1:], [np.inf]
        for level in COOK_LEVELS:
            reach = np.sqrt(level * self.fit.solution.rank * (1 - hat) / hat)
            for curve in (reach, -reach):
                ax.plot(hat, curve, color=GUIDE, ls="--", lw=0.8, label=f"_Cook {level:g}")
                is_clear = np.abs(curve[-1] - marked).min() > 0.04 * (top - bottom)
                if bottom < curve[-1] < top and is_clear:
                    _mark_contour(ax, f"{level:g}", ax.get_xlim()[1], curve[-1], on_top=False)
                    marked.append(curve[-1])
        return len(marked) > 1

    def _cloud(self, ax: "Axes", x: Floats, y: Floats) -> None:
        draw_points(ax, x, y)
        smooth = lowess(x, y, 0 if self.fit.kind == "glm" else 3)
        ax.plot(*smooth, color=ACCENT, lw=1.8, label="_lowess")

    def _name_largest(self, ax: "Axes", x: Floats, y: Floats, size: Floats) -> None:
        """Name the three rows of greatest `size`."""
        _settle_limits(ax)
        rows: Ints = np.argpartition(-size, min(3, len(size)) - 1)[:3]
        rows = rows[np.argsort(-size[rows])]
        rows = rows[np.isfinite(size[rows])]
        label_points(ax, x[rows], y[rows], self.fit.frame.row_names(rows))


def _settle_limits(ax: "Axes", *, from_zero: bool = False) -> None:
    """Fix the limits around what is drawn, with room for names, unless they are fixed already."""
    if from_zero:
        ax.update_datalim([(0, 0)], updatex=False)
    ax.margins(0.05, 0.13)
    ax.locator_params("x", nbins=6)
    ax.set_xlim(ax.get_xlim())
    bottom, top = ax.get_ylim()
    ax.set_ylim(-0.02 * top if from_zero else bottom, top)  # a point at zero is drawn whole


def _mark_contour(ax: "Axes", text: str, x: float, y: float, *, on_top: bool) -> None:
    """Write a contour's value just outside the edge where it ends."""
    ax.annotate(
        text,
        (x, y),
        (0, 1) if on_top else (3, 0),
        textcoords="offset points",
        annotation_clip=False,
        ha="center" if on_top else "left",
        va="bottom" if on_top else "center",
        color=GUIDE,
        fontsize="small",
    )
