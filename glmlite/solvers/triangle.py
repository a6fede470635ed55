"""Everything that follows from the triangular factor R of a weighted [X z]."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy.linalg import lapack

from glmlite.arrays import Bools, Floats, Ints, lengths
from glmlite.design import Design
from glmlite.design.blas import serial_blas

TOLERANCE = 1e-7
# What is left of a column is rounding noise when it is this small beside the terms that made it.
ROUNDING = 1e-13
# A column that keeps this share of its length is clearly independent of the earlier ones.
CLEARLY_INDEPENDENT = 1e-4
PANEL = 32


def triangularise(columns: Floats) -> Floats:
    """The square R of a Householder QR. `columns` has one column to a row, and is overwritten."""
    width, n = columns.shape
    if n < width:
        columns = np.hstack([columns, np.zeros((width, width - n))])
    if columns.size < 4096:
        packed = lapack.dgeqrf(columns.T, overwrite_a=True)[0]
    elif width <= PANEL:
        with serial_blas:  # its vector operations are too short to share
            packed = lapack.dgeqrf(columns.T, overwrite_a=True)[0]
    else:
        packed = lapack.dgeqrt(PANEL, columns.T, overwrite_a=True)[0]
    return np.asarray(packed[:width] * _upper(width)) if width <= PANEL else np.triu(packed[:width])


@lru_cache(maxsize=PANEL)
def _upper(width: int) -> Floats:
    return np.tri(width).T


def merge_triangles(upper: Floats, lower: Floats) -> Floats:
    """The R of two sets of rows together."""
    return triangularise(np.vstack([upper, lower]).T.copy())


def invert_triangle(triangle: Floats) -> Floats:
    """The inverse of an upper triangle; NaN when it is singular."""
    if not triangle.size:
        return triangle
    inverse, singular = lapack.dtrtri(triangle)
    return np.full_like(triangle, np.nan) if singular else np.asarray(inverse)


@dataclass(frozen=True)
class Aliasing:
    """Which columns a fit keeps, and the combinations of coefficients that it cannot see."""

    kept: Ints
    null_space: Floats  # columns x aliased columns
    scale: Floats | None = None  # the typical size of each column

    @staticmethod
    @lru_cache(maxsize=64)
    def none(width: int) -> "Aliasing":
        """Every column kept."""
        kept = np.arange(width)
        kept.flags.writeable = False
        return Aliasing(kept, np.empty((width, 0)))

    @property
    def aliased(self) -> Ints:
        """The columns that are not kept, in the order of `null_space`."""
        return _others(len(self.null_space), self.kept)

    def estimable(self, rows: Floats) -> Bools:
        """Whether the data determine each row's combination of the (shifted) coefficients."""
        if self.scale is None:
            return np.ones(len(rows), dtype=bool)
        null_lengths = lengths(self.null_space * self.scale[:, None], 0)
        allowed = 1e-6 * np.outer(lengths(rows / self.scale, 1), null_lengths)
        return np.asarray(~(np.abs(rows @ self.null_space) > allowed).any(axis=1))


@dataclass(frozen=True)
class Solution:
    """A least-squares fit, in the design's shifted columns. Aliased coefficients are 0."""

    triangle: Floats  # R of the kept columns and z
    aliasing: Aliasing
    beta: Floats
    rss: float
    inverse: Floats | None = None  # of the kept columns' R, if it is already known

    @classmethod
    def of(cls, triangle: Floats, aliasing: Aliasing) -> "Solution":
        """Solve, given the R of the kept columns and z."""
        rank, width = len(aliasing.kept), len(aliasing.null_space)
        beta = _back_solve(triangle, rank)
        if rank < width:
            kept, beta = beta, np.zeros(width)
            beta[aliasing.kept] = kept
        residual = triangle.item(rank, rank)
        return cls(triangle, aliasing, beta, residual * residual)

    @property
    def kept(self) -> Ints:
        return self.aliasing.kept

    @property
    def rank(self) -> int:
        return len(self.aliasing.kept)

    @property
    def effects(self) -> Floats:
        """Q'z: the square of each is a kept column's sequential sum of squares."""
        return self.triangle[:-1, -1]

    @cached_property
    def root(self) -> Floats:
        """Columns x rank, with `root @ root.T` the inverse of X'WX; zero in aliased rows."""
        inverse = invert_triangle(self.triangle[:-1, :-1]) if self.inverse is None else self.inverse
        if self.rank == len(self.beta):
            return inverse
        root = np.zeros((len(self.beta), self.rank))
        root[self.kept] = inverse
        return root

    def compressed(self) -> Floats:
        """rank + 1 rows with the cross-products of [X z], aliased columns included."""
        width, null_space = len(self.beta), self.aliasing.null_space
        rows = np.empty((self.rank + 1, width + 1))
        rows[:, np.append(self.kept, width)] = self.triangle
        rows[:, self.aliasing.aliased] = -self.triangle[:, :-1] @ null_space[self.kept]
        return rows


def _back_solve(triangle: Floats, rank: int) -> Floats:
    if not rank:
        return np.zeros(0)
    # With `lda`, LAPACK reads the square where it lies, and a wide one is not copied.
    beta: Floats
    beta, singular = lapack.dtrtrs(triangle[:, :rank], triangle[:rank, rank], lda=len(triangle))
    return np.full(rank, np.nan) if singular else beta


def _others(count: int, positions: Ints) -> Ints:
    is_other = np.ones(count, dtype=bool)
    is_other[positions] = False
    return is_other.nonzero()[0]


def solve_triangle(triangle: Floats, design: Design, tol: float = TOLERANCE) -> Solution:
    """Solve from the R of all of [X z], dropping each column that earlier ones explain."""
    width = design.width
    norms = lengths(triangle, 0)[:width]
    full_norms = norms + np.abs(triangle[0, 0] * design.shift) if design.is_shifted else norms
    is_clear = np.abs(triangle.diagonal()[:width]) > max(tol, CLEARLY_INDEPENDENT) * full_norms
    if np.count_nonzero(is_clear) == width:
        return Solution.of(triangle, Aliasing.none(width))
    centred = full_norms * design.relative_spread
    if design.intercept:
        centred[1:] = np.minimum(centred, lengths(triangle[1:], 0)[:width])[1:]
    echelon, kept = _sweep(triangle.copy(), tol * centred, full_norms)
    rank, aliased = len(kept), _others(width, kept)
    reduced = echelon[: rank + 1, np.append(kept, width)]
    reduced[rank, rank] = np.hypot.reduce(echelon[rank:, width])
    null_space = np.zeros((width, len(aliased)))
    null_space[aliased, np.arange(len(aliased))] = 1
    null_space[kept] = -invert_triangle(reduced[:rank, :rank]) @ echelon[:rank, aliased]
    scale = np.maximum(norms, TOLERANCE * full_norms)
    scale[scale == 0] = np.min(scale, where=scale > 0, initial=1.0)
    return Solution.of(reduced, Aliasing(kept, null_space, scale if len(aliased) else None))


def _sweep(rows: Floats, thresholds: Floats, norms: Floats) -> tuple[Floats, Ints]:
    """Reflect `rows` into echelon form in column order, and list the columns that get a pivot."""
    kept: list[int] = []
    for column, (threshold, norm) in enumerate(zip(thresholds, norms, strict=True)):
        rank = len(kept)
        rest = rows[rank : column + 1, column]
        length = float(np.hypot.reduce(rest, initial=0.0))
        if rank and threshold < length < CLEARLY_INDEPENDENT * norm:
            weights = lapack.dtrtrs(rows[:rank, kept], rows[:rank, column])[0]
            threshold = max(threshold, ROUNDING * (np.abs(weights) @ norms[kept]))
        if length <= max(threshold, ROUNDING * norm):
            rest[:] = 0
            continue
        if rank < column:
            mirror = rest / length
            mirror[0] += np.copysign(1, mirror[0])
            active = rows[rank : column + 1, column:]
            active -= np.outer(mirror, mirror @ active / abs(mirror[0]))
            rest[1:] = 0
        kept.append(column)
    return rows, np.array(kept, dtype=np.intp)
