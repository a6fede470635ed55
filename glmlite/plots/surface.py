"""A log-likelihood over a grid, as a table and as a picture."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

import numpy as np
import pandas as pd

from glmlite.arrays import Floats
from glmlite.errors import ModelError, check_choice
from glmlite.plots.axes import ACCENT, MAIN, axes_for, label_axes, plain
from glmlite.report.base import Report
from glmlite.report.layout import Part, named_vector

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from mpl_toolkits.mplot3d import Axes3D

MOST_MARKED = 25
CONTOURS = 7


@dataclass(frozen=True, repr=False, eq=False)
class Surface(Report):
    """What `fit.surface` returns. Where the parameters are impossible, the height is -inf.

    >>> from glmlite import lm
    >>> from glmlite.datasets import dataIQ
    >>> lm("perf ~ iq", dataIQ).surface(iq=[0, 0.5, 1], sigma=[0.5, 1])
    Log-likelihood over a grid of 3 x 2 points, highest at
           iq     sigma    logLik
     1.000000  0.500000 -3.528957
    """

    grids: Mapping[str, Floats]
    heights: Floats  # one axis for each grid

    @property
    def maximum(self) -> "pd.Series[float]":
        """The grid's highest point: its parameters and `logLik`."""
        place = np.unravel_index(self.heights.argmax(), self.heights.shape)
        point = [grid[index] for grid, index in zip(self.grids.values(), place, strict=True)]
        return pd.Series([*point, self.heights[place]], [*self.grids, "logLik"])

    def to_frame(self) -> pd.DataFrame:
        """One row a point, with the last parameter varying fastest.

        >>> from glmlite import lm
        >>> from glmlite.datasets import dataIQ
        >>> list(lm("perf ~ iq", dataIQ).surface(iq=[0, 1], sigma=[1, 2]).to_frame())
        ['iq', 'sigma', 'logLik']
        """
        columns = [*np.meshgrid(*self.grids.values(), indexing="ij"), self.heights]
        values = np.column_stack([column.ravel() for column in columns])
        return pd.DataFrame(values, columns=[*self.grids, "logLik"])

    def parts(self) -> Sequence[Part]:
        size, top = " x ".join(map(str, self.heights.shape)), self.maximum
        return [
            f"Log-likelihood over a grid of {size} points, highest at",
            named_vector(list(top.index), top.tolist(), 7),
        ]

    def plot(self, kind: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Draw a "curve" for one parameter, or "contour" (the default) or "3d" for two.

        >>> from glmlite import lm
        >>> from glmlite.datasets import dataIQ
        >>> lm("perf ~ iq", dataIQ).surface(iq=[0, 0.5, 1, 1.5]).plot().get_ylabel()
        'Log-likelihood'
        """
        kinds = ("curve",) if len(self.grids) == 1 else ("contour", "3d")
        kind = kind or kinds[0]
        check_choice(f"For a surface of {' and '.join(self.grids)}, kind", kind, kinds)
        if not np.isfinite(self.heights).any():
            raise ModelError("The likelihood is zero all over the grid. Choose other values.")
        grids, orders = zip(
            *(np.unique(g, return_index=True) for g in self.grids.values()), strict=True
        )
        heights = np.where(np.isfinite(self.heights), self.heights, np.nan)[np.ix_(*orders)]
        if kind != "curve" and min(heights.shape) < 2:
            raise ModelError(f"A {kind} plot needs two or more values of each parameter.")
        ax = axes_for(ax, projection="3d" if kind == "3d" else None)
        if (ax.name == "3d") != (kind == "3d"):
            raise ModelError("kind='3d', and only that, needs axes made with projection='3d'.")
        names, (*top, height) = list(self.grids), self.maximum.tolist()
        if kind == "curve":
            marker = "o" if len(heights) <= MOST_MARKED else ""
            ax.plot(grids[0], heights, color=MAIN, marker=marker, ms=4)
        elif kind == "contour":
            _contours(ax, grids[0], grids[1], heights.T)
        else:
            _landscape(ax, grids[0], grids[1], heights.T)
        place = top if kind == "contour" else [*top, height]
        (mark,) = ax.plot(*place, "o", color=ACCENT, markeredgecolor="white", ms=9, zorder=5)
        mark.set(clip_on=False, in_layout=False)
        label_axes(ax, names[0], "Log-likelihood" if kind == "curve" else names[1])
        at = ", ".join(f"{plain(n, 20, 1)} = {x:.5g}" for n, x in zip(names, top, strict=True))
        ax.set_title(f"Highest log-likelihood on the grid: {height:.6g}\nat {at}")
        return ax


def _contours(ax: "Axes", x: Floats, y: Floats, heights: Floats) -> None:
    """Falls from the top that grow geometrically, since a likelihood drops ever faster."""
    top = np.nanmax(heights)
    falls = (top - heights)[heights < top - 1e-12 * abs(top)]
    if not len(falls):
        return
    nearest, farthest = np.quantile(falls, [0.02, 0.9])
    steps = np.geomspace(nearest, farthest, CONTOURS)
    decimals = max(0, -int(np.floor(np.log10(steps[0]))))
    levels = np.unique(np.round(top - steps, decimals))  # by less than a step, so below the top
    colours = [(MAIN, shade) for shade in np.linspace(0.08, 0.65, len(levels))]
    bands = ax.contourf(x, y, heights, [*levels, top], colors=colours)
    ax.contour(x, y, heights, levels, colors=MAIN, linewidths=0.8, linestyles="solid")
    key = ax.figure.colorbar(bands, ax=ax, ticks=levels, label="Log-likelihood", drawedges=True)
    key.set_ticklabels([f"{level:.10g}".replace("-", "\N{MINUS SIGN}") for level in levels])


def _landscape(ax: "Axes", x: Floats, y: Floats, heights: Floats) -> None:
    space = cast("Axes3D", ax)
    space.computed_zorder = False  # keeps the mark of the maximum in front
    space.plot_surface(*np.meshgrid(x, y), heights, cmap="viridis", linewidth=0, alpha=0.9)
    space.set_zlabel("Log-likelihood", labelpad=12)
    space.tick_params(axis="z", pad=6)
    space.locator_params(nbins=5)
    space.set_box_aspect(None, zoom=0.95)
