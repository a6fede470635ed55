"""Factors of a correlation matrix C = LL', applied without forming C.

Each acts on `columns`: one column to a row, its entries in the order of a `Groups`.
"""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.linalg import LinAlgError
from scipy.linalg import lapack

from glmlite.arrays import Floats, Ints
from glmlite.covariance.groups import Blocks, Groups

# Above this size LAPACK's triangular routines beat NumPy's batched general ones.
LARGE_BLOCK = 24


class Whitener(Protocol):
    """The factor L of one correlation matrix."""

    log_scales: Floats  # by place; within each group they add up to log det L

    def whiten(self, columns: Floats) -> Floats:
        """The inverse of L times each column."""

    def whiten_transposed(self, columns: Floats) -> Floats:
        """The inverse of L' times each column."""

    def colour(self, columns: Floats) -> Floats:
        """L times each column."""


class Uncorrelated:
    """The identity."""

    def __init__(self, n: int) -> None:
        self.log_scales: Floats = np.zeros(n)

    def whiten(self, columns: Floats) -> Floats:
        return columns

    whiten_transposed = colour = whiten


class Markov:
    """Errors that depend on the past only through the one before, with correlation rho ** gap."""

    def __init__(self, groups: Groups, log_rho: float, negative: bool = False) -> None:
        gaps, which = groups.gaps
        carried = np.exp(gaps * log_rho)
        if negative:
            carried[gaps % 2 == 1] *= -1
        scales = np.sqrt(-np.expm1(2 * gaps * log_rho))
        self._carried, self._scales = carried[which[1:]], scales[which]
        self.log_scales: Floats = np.log(scales)[which]

    def whiten(self, columns: Floats) -> Floats:
        white = columns.copy()
        white[:, 1:] -= self._carried * columns[:, :-1]
        white /= self._scales
        return white

    def whiten_transposed(self, columns: Floats) -> Floats:
        scaled: Floats = columns / self._scales
        scaled[:, :-1] -= self._carried * scaled[:, 1:]
        return scaled

    def colour(self, columns: Floats) -> Floats:
        band = np.zeros((len(self._scales), 2))
        band[:-1, 1] = -self._carried
        return solve_band(band, columns * self._scales)


def solve_band(band: Floats, columns: Floats, transposed: bool = False) -> Floats:
    """Solve with a unit lower triangle, of which `band[i, k]` is entry (i + k, i)."""
    solved = lapack.dtbtrs(band.T, columns.T, uplo="L", trans="T" if transposed else "N", diag="U")
    return np.asarray(solved[0].T)


class Exchangeable:
    """Equal correlations. A group's mean and its Helmert contrasts are independent."""

    def __init__(self, groups: Groups, of_means: Floats, of_contrasts: float) -> None:
        """Takes the eigenvalues: 1 + (size - 1) rho for each group, and 1 - rho."""
        self._groups = groups
        self._scales = np.full(len(groups.rows), np.sqrt(of_contrasts))
        self._scales[groups.starts] = np.sqrt(of_means)
        self.log_scales: Floats = np.log(self._scales)
        self._lengths = np.sqrt(groups.ranks * (groups.ranks + 1.0))
        self._lengths[groups.starts] = np.sqrt(groups.sizes)

    def whiten(self, columns: Floats) -> Floats:
        groups = self._groups
        sums = np.add.reduceat(columns, groups.starts, axis=1)
        # Centred, the running sum comes back to zero at the end of every group.
        centred = columns - np.repeat(sums / groups.sizes, groups.sizes, axis=1)
        contrasts = (groups.ranks + 1) * centred - centred.cumsum(axis=1)
        contrasts[:, groups.starts] = sums
        return np.asarray(contrasts / (self._lengths * self._scales))

    def whiten_transposed(self, columns: Floats) -> Floats:
        return self._from_contrasts(columns / self._scales)

    def colour(self, columns: Floats) -> Floats:
        return self._from_contrasts(columns * self._scales)

    def _from_contrasts(self, contrasts: Floats) -> Floats:
        groups = self._groups
        shares = contrasts / self._lengths
        running = shares.cumsum(axis=1)
        common = shares[:, groups.starts] - running[:, groups.starts + groups.sizes - 1]
        return np.asarray(groups.ranks * shares + running + np.repeat(common, groups.sizes, axis=1))


class Dense:
    """Any correlations, by a Cholesky factor for each pattern. Raises `LinAlgError` if singular."""

    def __init__(self, blocks: Blocks, correlations: Floats) -> None:
        """`correlations` has an entry for each of the blocks' separations, and is overwritten."""
        self.batches = blocks.batches
        self.log_scales: Floats = np.empty(sum(batch.members.size for batch in self.batches))
        self._inverses = []
        for batch in self.batches:
            inverse = _inverse_factors(batch.matrices(correlations))
            self.log_scales[batch.members] = -np.log(inverse.diagonal(0, 1, 2))[batch.pattern]
            self._inverses.append(inverse)

    def whiten(self, columns: Floats) -> Floats:
        return self._times(self._inverses, columns)

    def whiten_transposed(self, columns: Floats) -> Floats:
        return self._times([_transposed(inverse) for inverse in self._inverses], columns)

    def colour(self, columns: Floats) -> Floats:
        return self._times([np.linalg.inv(inverse) for inverse in self._inverses], columns)

    def slopes(self, solved: Floats, counts: Floats) -> Floats:
        """The derivatives of u'(C^-1)u + log det C by the correlations.

        `solved` is (C^-1)u, and `counts` says how often each place counts in the determinant.
        """
        slopes = []
        for batch, inverse in zip(self.batches, self._inverses, strict=True):
            repeats = np.bincount(batch.pattern, counts[batch.members[:, 0]])
            slope = _transposed(inverse) @ inverse * repeats[:, None, None]
            parts = solved.take(batch.members, axis=1)
            if len(inverse) == 1:
                stacked = parts.reshape(-1, parts.shape[-1])
                slope -= stacked.T @ stacked
            else:
                squares = parts.transpose(1, 2, 0) @ parts.transpose(1, 0, 2)
                slope -= _sum_by(batch.pattern, squares)
            slopes.append(slope.ravel())
        return np.concatenate(slopes)

    def _times(self, matrices: Sequence[Floats], columns: Floats) -> Floats:
        product = np.empty(columns.shape)
        for batch, matrix in zip(self.batches, matrices, strict=True):
            parts = columns.take(batch.members, axis=1)
            if len(matrix) == 1:
                parts = (parts.reshape(-1, parts.shape[-1]) @ matrix[0].T).reshape(parts.shape)
            else:
                parts = (matrix[batch.pattern] @ parts.transpose(1, 2, 0)).transpose(2, 0, 1)
            product[:, batch.members] = parts
        return product


def _transposed(matrices: Floats) -> Floats:
    return matrices.transpose(0, 2, 1)


def _sum_by(codes: Ints, matrices: Floats) -> Floats:
    entries = matrices[0].size
    cells = codes[:, None] * entries + np.arange(entries)
    return np.asarray(np.bincount(cells.ravel(), matrices.ravel()), float).reshape(
        -1, *matrices.shape[1:]
    )


def _inverse_factors(matrices: Floats) -> Floats:
    if len(matrices) > 1 and matrices.shape[1] <= LARGE_BLOCK:
        return np.linalg.inv(np.linalg.cholesky(matrices))
    for matrix in matrices:
        upper, failed = lapack.dpotrf(matrix.T, overwrite_a=True)
        if failed:
            raise LinAlgError
        matrix[:] = lapack.dtrtri(upper, overwrite_c=True)[0].T
    return matrices
