"""The distribution of the largest of several correlated t statistics.

Write statistic i as R * cos(angle between a_i and u), where the a_i are unit vectors in as many
dimensions as the correlation has rank, u is a uniform direction and R^2 / rank is F distributed.
The largest statistic belongs to the a_i nearest u, so all that is needed is the distribution of
that smallest angle. It is found by walking from each a_i along many great circles until another
becomes nearer. One such table serves every p-value and quantile, however far out in the tail.
"""

from collections.abc import Callable
from functools import lru_cache
from math import inf, log, pi

import numpy as np
from numpy.typing import NDArray
from scipy import special

from glmlite.arrays import Floats
from glmlite.design.blas import serial_blas
from glmlite.distributions import pt, qt
from glmlite.errors import LimitError

MOST_STATISTICS = 1000
_SEED = 1
_CELLS = 2048
_ANGLES = (np.arange(_CELLS) + 0.5) * (pi / _CELLS)
_CHUNK = 2048  # great circles at a time, to stay in the cache


class MaxT:
    """The largest (if `two_sided`, in size) of statistics whose covariance has this root."""

    def __init__(self, root: Floats, df: float, two_sided: bool) -> None:
        if len(root) > MOST_STATISTICS:
            raise LimitError(
                f"The single-step adjustment takes up to {MOST_STATISTICS:,} hypotheses, not "
                f"{len(root):,}. Use adjust='holm'."
            )
        with serial_blas:
            axes = _distinct_axes(root, two_sided)
            shares = _share_nearest(axes, two_sided) if axes.shape[1] > 1 else None
        self.df, self.rank = df, axes.shape[1]
        self.sides = 1 + two_sided
        self.count = len(axes) * self.sides
        if shares is not None:
            mass = shares * np.sin(_ANGLES) ** (self.rank - 2)
            self._cosines, self._mass = np.cos(_ANGLES[mass > 0]), mass[mass > 0] / mass.sum()

    def upper_tail(self, statistics: Floats) -> Floats:
        """The chance that the largest exceeds each of `statistics`."""
        single = np.asarray(pt(-statistics, self.df))
        bonferroni = np.minimum(self.count * single, 1)
        if self.rank == 1:
            return np.asarray(bonferroni)
        radii = statistics[:, None] / self._cosines
        squares = np.square(np.maximum(radii, 0))
        if self.df == inf:
            beyond = special.chdtrc(self.rank, squares)
        else:
            beyond = special.fdtrc(self.rank, self.df, squares / self.rank)
        tails = np.where(self._cosines > 0, beyond, 1 - beyond) @ self._mass
        return np.asarray(np.clip(tails, self.sides * single, bonferroni))

    def quantile(self, level: float) -> float:
        """The value that the largest stays below with probability `level`."""
        alpha = 1 - level
        low, high = (-float(qt(alpha / count, self.df)) for count in (self.sides, self.count))
        return high if self.rank == 1 else _invert_tail(self.upper_tail, alpha, low, high)


def _invert_tail(tail: Callable[[Floats], Floats], alpha: float, low: float, high: float) -> float:
    """Where a smooth upper tail falls to `alpha`, by secants on its log between two bounds."""

    def gap(x: float) -> float:
        return log(tail(np.array([x]))[0] / alpha)

    previous, current, previous_gap = low, high, gap(low)
    for _ in range(50):
        current_gap = gap(current)
        if not abs(current_gap) > 1e-12 or current_gap == previous_gap:
            break
        step = current_gap * (current - previous) / (current_gap - previous_gap)
        previous, previous_gap = current, current_gap
        current = min(max(current - step, low), high)
    return current


def _distinct_axes(root: Floats, two_sided: bool) -> Floats:
    """The a_i, one to a row, without repeats."""
    axes = root / np.hypot.reduce(root, axis=1, keepdims=True)
    correlation = axes @ axes.T
    repeats = np.tril((np.abs(correlation) if two_sided else correlation) > 1 - 1e-12, -1)
    left, sizes, _ = np.linalg.svd(axes[~repeats.any(axis=1)], full_matrices=False)
    return np.asarray((left * sizes)[:, sizes > 1e-7])


def _share_nearest(axes: Floats, two_sided: bool) -> Floats:
    """At each of the angles, in proportion, how many walks are still nearest their own axis."""
    count, rank = axes.shape
    random = np.random.default_rng(_SEED)
    axes = axes @ np.linalg.qr(random.standard_normal((rank, rank)))[0]
    rivals = np.vstack([axes, -axes]) if two_sided else axes
    headings = _headings(rank - 1, min(rank + 10, 17, 21 - count.bit_length()))
    stops = np.zeros(_CELLS + 2)
    for index, axis in enumerate(axes):
        others = np.delete(rivals, index, axis=0)
        # A reflection takes the axis to the first coordinate; the rest are square to it.
        mirror = axis.copy()
        mirror[0] += np.copysign(1, axis[0])
        across = (others - np.outer(others @ mirror, mirror / abs(mirror[0])))[:, 1:]
        # Shuffling gives each axis its own headings, so that their errors cancel.
        across = across[:, random.permutation(rank - 1)] * random.choice([-1, 1], rank - 1)
        closing = (across / (1 - others @ axis)[:, None]).astype(headings.dtype)
        cotangents = []
        for start in range(0, headings.shape[1], _CHUNK):
            rates = closing @ headings[:, start : start + _CHUNK]
            cotangents += [rates.max(axis=0), -rates.min(axis=0)]
        ends = (0.5 - np.arctan(np.concatenate(cotangents), dtype=float) / pi) * _CELLS
        cells = ends.astype(np.intp)
        partly = np.bincount(cells, ends - cells, _CELLS + 1)
        stops[:-1] += np.bincount(cells, minlength=_CELLS + 1) - partly
        stops[1:] += partly
    return np.cumsum(stops[::-1])[::-1][1:-1]


@lru_cache(maxsize=4)
def _headings(dimensions: int, log2_count: int) -> NDArray[np.float32]:
    """Evenly spread unit vectors, one to a column. Each is walked both ways."""
    if dimensions == 1:
        points = np.ones((1, 1))
    elif dimensions == 2:
        turns = np.arange(512) * (pi / 512)
        points = np.array([np.cos(turns), np.sin(turns)])
    else:
        from scipy.stats import qmc

        cube = qmc.Sobol(dimensions, seed=_SEED).random_base2(log2_count)
        points = special.ndtri(np.maximum(cube.T, 1e-10))
    return np.ascontiguousarray(points / np.linalg.norm(points, axis=0), dtype=np.float32)
