"""Clouds of points of any size, and their smoother."""

from typing import TYPE_CHECKING

import numpy as np

from glmlite.arrays import Floats, Ints
from glmlite.plots.axes import MAIN

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_POINTS = 20_000
MOST_SMOOTHED = 30_000


def thinned(x: Floats, y: Floats, most: int = MOST_POINTS) -> Ints:
    """The finite points to draw: all, or a sample, the extremes and one for each occupied spot."""
    finite = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    if len(finite) <= most:
        return finite
    x, y, side = x[finite], y[finite], int(most**0.5)
    column, row = (((v - v.min()) / (np.ptp(v) or 1) * (side - 1)).astype(np.intp) for v in (x, y))
    occupant = np.full(side * side, x.argmin())
    occupant[column * side + row] = np.arange(len(x))
    sample = np.random.default_rng(0).integers(len(x), size=most)
    extremes = [x.argmin(), x.argmax(), y.argmin(), y.argmax()]
    return np.unique(finite[np.concatenate([occupant, sample, extremes])])


def draw_points(ax: "Axes", x: Floats, y: Floats, colour: str = MAIN, crowd: int = 0) -> None:
    """Smaller and fainter the more there are; `crowd` counts those of all groups together."""
    crowd = crowd or len(x)
    shown = thinned(x, y, max(MOST_POINTS * len(x) // crowd, 2000))
    size, alpha = (26, 0.75) if crowd <= 200 else (10, 0.5) if crowd <= 5000 else (5, 0.35)
    ax.scatter(x[shown], y[shown], size, colour, alpha=alpha, lw=0, rasterized=crowd > 5000)


def lowess(x: Floats, y: Floats, iterations: int = 3) -> tuple[Floats, Floats]:
    """Cleveland's smoother with R's defaults, at the points where it is computed exactly."""
    finite = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    if len(finite) > MOST_SMOOTHED:
        finite = np.random.default_rng(0).choice(finite, MOST_SMOOTHED, replace=False)
    order = finite[np.argsort(x[finite])]
    x, y = x[order], y[order]
    if len(x) < 3:
        return x, y
    anchors, robustness = _anchors(x), np.ones(len(x))
    for _ in range(iterations + 1):
        smooth = np.array([_local_line(x, y, robustness, anchor) for anchor in anchors])
        misses = np.abs(y - np.interp(x, x[anchors], smooth))
        cutoff = 6 * np.median(misses)
        if cutoff <= 1e-7 * misses.mean():
            break
        robustness = np.square(1 - np.square(np.minimum(misses / cutoff, 1)))
    return x[anchors], smooth


def _anchors(x: Floats) -> list[int]:
    """Positions in sorted `x` that are about a hundredth of its range apart."""
    anchors = [0]
    while (last := x[anchors[-1]]) < x[-1]:
        distinct, beyond = np.searchsorted(x, [last, last + (x[-1] - x[0]) / 100], side="right")
        anchors.append(int(max(distinct, beyond - 1)))
    return anchors


def _local_line(x: Floats, y: Floats, robustness: Floats, anchor: int) -> float:
    """At x[anchor], the line through its nearest two thirds of the points."""
    gaps = x - x[anchor]
    distances, count = np.abs(gaps), max(2 * len(x) // 3, 2)
    reach = np.partition(distances, count - 1)[count - 1]
    near = np.minimum(distances / reach, 1) if reach else np.sign(distances)
    weights = 1 - near * near * near
    weights *= weights * weights * robustness
    if not weights.any():
        return float(y[anchor])
    weights /= weights.sum()
    centre = (weights * gaps).sum()
    gaps -= centre
    spread = (weights * gaps * gaps).sum()
    if spread > (0.001 * (x[-1] - x[0])) ** 2:
        weights *= 1 - centre * gaps / spread
    return float((weights * y).sum())
