"""-2 log-likelihood of a gls model, with the coefficients and sigma profiled out."""

from functools import cached_property
from math import inf, isfinite, log

import numpy as np
from numpy.linalg import LinAlgError

from glmlite import progress
from glmlite.arrays import Floats
from glmlite.covariance.model import Covariance
from glmlite.covariance.probes import STEP
from glmlite.covariance.whitening import Dense, Whitener
from glmlite.solvers.cholesky import cholesky_triangle
from glmlite.solvers.triangle import invert_triangle, triangularise

# Up to this many entries, QR is as quick as cross-products.
SMALL = 4000
# A pattern with fewer rows than this is not worth compressing.
FEWEST_COMPRESSED_ROWS = 100
# If a covariate does not repeat in the first so many rows, few groups are likely to be alike.
SAMPLED_ROWS = 4096
# Rows whose standard deviations differ by more than exp(this) leave only rounding to fit.
WIDEST_LOG_RATIO = 25.0
# A row that the others predict more closely than exp(this) is at the mercy of rounding too.
LEAST_LOG_SCALE = -14.0


class Deviance:
    """A function of theta, up to a constant. `columns` are [X y], of full rank, by place."""

    def __init__(self, covariance: Covariance, columns: Floats, restricted: bool) -> None:
        width, self.n = columns.shape
        self.covariance, self.columns, self.counts = _compress(covariance, columns)
        # The deviance has each log diagonal entry of the whitened triangle this many times, twice.
        self.powers = np.append(np.full(width - 1, restricted), self.n - restricted * (width - 1))
        self.restricted, self.widest = restricted, inf

    def __call__(self, theta: Floats) -> "Point":
        return Point(self, theta)

    def confine(self, theta: Floats) -> None:
        """Treat variances that are far more unequal than at `theta` as impossible."""
        self.widest = WIDEST_LOG_RATIO + float(np.ptp(self.covariance.log_sd(theta)))


class Point:
    """The deviance at one theta: infinite where the covariance is singular."""

    def __init__(self, deviance: Deviance, theta: Floats) -> None:
        self.deviance, self.theta = deviance, theta
        progress.advance(len(deviance.counts))
        try:
            self.value = self._evaluate()
        except LinAlgError:
            self.value = inf

    def _evaluate(self) -> float:
        deviance = self.deviance
        model, counts = deviance.covariance, deviance.counts
        self._columns, self.log_unit = deviance.columns, 0.0
        if model.variances:
            log_sd = model.log_sd(self.theta)
            if not np.ptp(log_sd) < deviance.widest:
                return inf
            # Sigma takes up any common factor, and with this one out log det S is zero.
            self.log_unit = float(log_sd @ counts) / deviance.n
            self._columns = self._columns * np.exp(self.log_unit - log_sd)
        self._whitener = model.whitener(self.theta)
        if not self._whitener.log_scales.min() > LEAST_LOG_SCALE:
            return inf
        self.triangle = _triangle(self._whitener.whiten(self._columns))
        logs = np.log(np.abs(self.triangle.diagonal()))
        self.log_determinant = float(counts @ self._whitener.log_scales)
        value = 2 * (float(deviance.powers @ logs) + self.log_determinant)
        return value if isfinite(value) else inf

    @property
    def log_sigma(self) -> float:
        """Up to a constant."""
        return log(abs(self.triangle[-1, -1])) - self.log_unit

    @cached_property
    def gradient(self) -> Floats:
        """That of u'(V^-1)u + log det V with u held fixed, for the right few columns u."""
        if self.value == inf:
            return self.theta * np.nan
        deviance, whitener = self.deviance, self._whitener
        model, counts, used = deviance.covariance, deviance.counts, deviance.powers > 0
        u = (invert_triangle(self.triangle) * np.sqrt(deviance.powers)).T[used] @ self._columns
        gradient, own = np.empty(len(self.theta)), model.spans[0]
        dense = isinstance(whitener, Dense)
        solved = whitener.whiten_transposed(whitener.whiten(u)) if dense or model.variances else u
        if model.correlation and own.stop and isinstance(whitener, Dense):
            slopes = whitener.slopes(solved, counts)
            gradient[own] = model.correlation.chain(self.theta[own], model.groups, slopes)
        else:
            for index, step in enumerate(STEP * np.eye(own.stop, len(self.theta))):
                ends = [model.whitener(self.theta + side * step) for side in (1, -1)]
                gradient[index] = _difference(ends, u, counts) / (2 * STEP)
        if model.variances:
            slope = 2 * (counts - np.einsum("ij,ij->j", u, solved))
            gradient[own.stop :] = np.concatenate(
                [strata.chain(theta, slope) for strata, theta in model.variance_thetas(self.theta)]
            )
        return gradient


def _difference(ends: list[Whitener], u: Floats, counts: Floats) -> float:
    above, below = (end.whiten(u) for end in ends)
    determinants = 2 * counts @ (ends[0].log_scales - ends[1].log_scales)
    return float(np.vdot(above - below, above + below) + determinants)


def _triangle(white: Floats) -> Floats:
    triangle = cholesky_triangle(white @ white.T) if white.size > SMALL else None
    if triangle is None or not triangle.diagonal().all():
        return triangularise(white.copy())
    return triangle


def _compress(covariance: Covariance, columns: Floats) -> tuple[Covariance, Floats, Floats]:
    """Replace many groups of one pattern by a few with the same cross-products.

    Also gives the number of rows that each remaining row stands for in the determinant.
    """
    groups, (width, n) = covariance.groups, columns.shape
    if n < 4 * FEWEST_COMPRESSED_ROWS or len(groups.sizes) == 1:
        return covariance, columns, np.ones(n)
    marks = covariance.marks
    if any(len(np.unique(mark[:SAMPLED_ROWS])) == SAMPLED_ROWS for mark in marks):
        return covariance, columns, np.ones(n)
    keys = np.nan_to_num(np.array(marks, dtype=float), neginf=-1e300) if marks else None
    counts, compressed = np.ones(len(groups.sizes)), columns.copy()
    for numbers, members in groups.by_size():
        size, needed = members.shape[1], members.shape[1] * width
        pattern = groups.patterns(members, keys)[0]
        repeats = np.bincount(pattern)
        common = np.flatnonzero((repeats > 2 * needed) & (repeats * size >= FEWEST_COMPRESSED_ROWS))
        if not len(common):
            continue
        order, ends = np.argsort(pattern, kind="stable"), np.cumsum(repeats)
        for index in common:
            alike = order[ends[index] - repeats[index] : ends[index]]
            triangle = triangularise(columns.take(members[alike].T, axis=1).reshape(needed, -1))
            compressed[:, members[alike[:needed]].T] = triangle.T.reshape(width, size, needed)
            counts[numbers[alike]] = 0
            counts[numbers[alike[:needed]]] = len(alike) / needed
    if counts.all():
        return covariance, columns, np.ones(n)
    kept = np.flatnonzero(counts)
    smaller, places = covariance.take(kept)
    return smaller, compressed.take(places, axis=1), np.repeat(counts[kept], groups.sizes[kept])
