"""R's contrasts: how the levels of one factor become columns."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.linalg import eigh_tridiagonal

from glmlite.arrays import Floats, Ints
from glmlite.errors import ModelError
from glmlite.frame.values import Factor

SCHEMES = ("contr.treatment", "contr.sum", "contr.helmert", "contr.poly", "contr.SAS")


@dataclass(frozen=True, slots=True)
class Indicators:
    """One 0/1 column for each chosen level."""

    levels: int
    chosen: Ints
    suffixes: tuple[str, ...]

    def columns(self, codes: Ints) -> Floats:
        return np.asarray(codes == self.chosen[:, None], dtype=float)

    def matrix(self) -> sparse.csr_array:
        width = len(self.chosen)
        entries = np.ones(width), (self.chosen, np.arange(width))
        return sparse.csr_array(entries, shape=(self.levels, width))


@dataclass(frozen=True, slots=True)
class Scores:
    """Columns that give every level a score."""

    levels: int
    scores: Floats  # one row per column
    suffixes: tuple[str, ...]

    def columns(self, codes: Ints) -> Floats:
        return self.scores.take(codes, axis=1, mode="clip")

    def matrix(self) -> sparse.csr_array:
        return sparse.csr_array(self.scores.T)


Coding = Indicators | Scores


def full_coding(factor: Factor) -> Coding:
    """A column for every level."""
    return Indicators(len(factor.levels), np.arange(len(factor.levels)), factor.levels)


def contrast_coding(label: str, factor: Factor, request: object = None) -> Coding:
    """The coding that `request` asks for, or else C(), or else R's default."""
    if request is None:
        request = factor.contrasts
    if request is None:
        request = "contr.poly" if factor.ordered else "contr.treatment"
    if isinstance(request, str):
        return _named(label, request, factor.levels)
    if isinstance(request, tuple) and isinstance(request[0], str):
        return _treatment(label, factor.levels, request[1])
    return _given(label, request, len(factor.levels))


@lru_cache(maxsize=64)
def _named(label: str, scheme: str, levels: tuple[str, ...]) -> Coding:
    count = len(levels)
    match scheme.removeprefix("contr."):
        case "treatment":
            return _treatment(label, levels, 1)
        case "SAS":
            return _treatment(label, levels, count)
        case "sum":
            scores = np.eye(count - 1, count)
            scores[:, -1] = -1
        case "helmert":
            scores = np.eye(count - 1, count, 1) * np.arange(count) - np.tri(count - 1, count)
        case "poly":
            suffixes = (".L", ".Q", ".C", *(f"^{degree}" for degree in range(4, count)))
            return Scores(count, _orthogonal_polynomials(count), suffixes[: count - 1])
        case _:
            raise ModelError(
                f"Unknown contrasts {scheme!r} for {label}. "
                f"Use one of {', '.join(SCHEMES)}, or a matrix with a row for each level."
            )
    return Scores(count, scores, _numbered(count - 1))


def _treatment(label: str, levels: tuple[str, ...], base: int) -> Coding:
    if not 1 <= base <= len(levels):
        raise ModelError(f"{label} has {len(levels)} levels, so level {base} cannot be its base.")
    chosen = np.delete(np.arange(len(levels)), base - 1)
    return Indicators(len(levels), chosen, levels[: base - 1] + levels[base:])


def _orthogonal_polynomials(count: int) -> Floats:
    # The eigenvectors of the recurrence's matrix; raw powers drift beyond 20 levels.
    degrees = np.arange(1.0, count)
    steps = degrees * np.sqrt((count**2 - degrees**2) / (4 * degrees**2 - 1))
    basis = eigh_tridiagonal(np.zeros(count), steps)[1]
    return np.ascontiguousarray(basis[1:] * np.sign(basis[0]))


def _given(label: str, request: object, count: int) -> Coding:
    problem = ModelError(
        f"The contrasts for {label} must be a name such as 'contr.sum', or a matrix of finite "
        f"numbers with a row for each of its {count} levels."
    )
    try:
        scores = np.array(request, dtype=float).T
    except (TypeError, ValueError):
        raise problem from None
    scores = np.atleast_2d(scores)
    if scores.shape[1:] != (count,) or not scores.size or not np.isfinite(scores).all():
        raise problem
    if isinstance(request, pd.DataFrame) and not isinstance(request.columns, pd.RangeIndex):
        return Scores(count, scores, tuple(map(str, request.columns)))
    return Scores(count, scores, _numbered(len(scores)))


def _numbered(count: int) -> tuple[str, ...]:
    return tuple(map(str, range(1, count + 1)))
