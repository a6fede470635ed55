"""Correlation structures that take no account of distance."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.special import expit

from glmlite.arrays import Bools, Floats, Ints
from glmlite.covariance.correlation import Correlation, numbers_within
from glmlite.covariance.groups import Groups
from glmlite.covariance.whitening import Exchangeable, Whitener
from glmlite.errors import DataError, LimitError
from glmlite.formula import deparse
from glmlite.frame import ModelFrame
from glmlite.frame.coercion import as_factor, listed

MOST_VISITS = 40


@dataclass(frozen=True, repr=False)
class CorCompSymm(Correlation):
    """Compound symmetry: any two rows of a group have correlation Rho.

    >>> CorCompSymm(form="~ 1 | subject")
    corCompSymm(form='~ 1 | subject')
    """

    title = "Compound symmetry"
    domain = "below 1 and above -1 / (size of the largest group - 1)"
    coordinates = 0

    def located(self, frame: ModelFrame, codes: Ints) -> Groups:
        return Groups.of(codes, numbers_within(codes)[None])

    def names(self, groups: Groups) -> list[str]:
        return ["Rho"]

    def values(self, theta: Floats, groups: Groups) -> Floats:
        return np.asarray(expit(theta) - expit(-theta) / (groups.largest - 1))

    def theta(self, values: Floats, groups: Groups) -> Floats:
        return np.log((values + 1 / (groups.largest - 1)) / (1 - values))

    def scans(self, groups: Groups) -> list[Floats]:
        lowest = -1 / (groups.largest - 1)
        return [
            self.theta(np.array([0.95 * lowest, lowest / 2, 0, 0.2, 0.6, 0.95]), groups)[:, None]
        ]

    def correlations(self, theta: Floats, groups: Groups, separations: Floats) -> Floats:
        return np.where(separations == 0, 1.0, self.values(theta, groups))

    def whitener(self, theta: Floats, groups: Groups) -> Whitener:
        share, rest, largest = expit(theta[0]), expit(-theta[0]), groups.largest
        of_means = groups.sizes * share + rest * (largest - groups.sizes) / (largest - 1)
        return Exchangeable(groups, of_means, rest * largest / (largest - 1))


@dataclass(frozen=True, repr=False)
class CorSymm(Correlation):
    """Unstructured: each pair of visits has its own correlation.

    `value` lists them as (1,2), (1,3), ..., (2,3), and so on.

    >>> CorSymm(form="~ visit | subject")
    corSymm(form='~ visit | subject')
    """

    title = "General"
    domain = "the correlations of a positive definite matrix"

    def located(self, frame: ModelFrame, codes: Ints) -> Groups:
        times = [frame.extras[deparse(node)] for node in self.parsed.covariates]
        visits = as_factor(times[0] if times else self._positions(frame, codes))
        if len(visits.levels) > MOST_VISITS:
            raise LimitError(
                f"corSymm takes at most {MOST_VISITS} visits, and {self.parsed.text} gives "
                f"{len(visits.levels):,}. Check the group after '|', or use corAR1 or corCAR1."
            )
        return replace(Groups.of(codes, visits.codes[None].astype(float)), visits=visits.levels)

    def arrange(self, frame: ModelFrame) -> Groups:
        groups = super().arrange(frame)
        if self.fixed:
            return groups
        if len(groups.sizes) == 1:
            raise DataError("corSymm cannot be estimated from one group. Name the group after '|'.")
        size = len(groups.visits)
        seen = self._by_pair(groups, None)
        apart = np.array(self.names(groups))[seen[np.triu_indices(size, 1)] == 0]
        if len(apart):
            raise DataError(
                f"corSymm cannot estimate {listed(apart.tolist())}: no group has both visits. "
                "Merge rare visits, or use a structure such as corAR1."
            )
        return groups

    def names(self, groups: Groups) -> list[str]:
        return [f"cor({first},{second})" for first, second in combinations(groups.visits, 2)]

    def values(self, theta: Floats, groups: Groups) -> Floats:
        return self.matrix(theta, groups)[np.triu_indices(len(groups.visits), 1)]

    def theta(self, values: Floats, groups: Groups) -> Floats:
        matrix = np.eye(len(groups.visits))
        matrix.T[np.triu_indices(len(matrix), 1)] = values
        if np.linalg.eigvalsh(matrix)[0] < 1e-14:
            return values * np.nan
        factor = np.linalg.cholesky(matrix)
        return np.arcsinh(factor / factor.diagonal()[:, None])[_below(groups)]

    def scans(self, groups: Groups) -> list[Floats]:
        equal = np.ones(len(self.names(groups)))
        return [np.array([self.theta(rho * equal, groups) for rho in (0, 0.4, 0.8, 0.97)])]

    def matrix(self, theta: Floats, groups: Groups) -> Floats:
        """The correlations of all visits."""
        factor = self._factor(theta, groups)
        return factor @ factor.T

    def correlations(self, theta: Floats, groups: Groups, separations: Floats) -> Floats:
        return self.matrix(theta, groups).take(separations.astype(np.intp))

    def chain(self, theta: Floats, groups: Groups, slopes: Floats) -> Floats:
        factor = self._factor(theta, groups)
        by_factor = 2 * self._by_pair(groups, slopes) @ factor
        by_factor -= (by_factor * factor).sum(axis=1, keepdims=True) * factor
        return np.asarray((by_factor * factor.diagonal()[:, None])[_below(groups)] * np.cosh(theta))

    def to_interval_scale(self, theta: Floats, groups: Groups) -> Floats:
        return np.arctanh(self.values(theta, groups))

    def from_interval_scale(self, scaled: Floats, groups: Groups) -> Floats:
        return np.tanh(scaled)

    @staticmethod
    def _factor(theta: Floats, groups: Groups) -> Floats:
        """The Cholesky factor: a unit triangle with its rows scaled to length 1."""
        factor = np.eye(len(groups.visits))
        factor[_below(groups)] = np.sinh(theta)
        return np.asarray(factor / np.hypot.reduce(factor, axis=1, keepdims=True))

    @staticmethod
    def _by_pair(groups: Groups, entries: Floats | None) -> Floats:
        """The sum, or else the count, of the blocks' entries for each pair of visits."""
        size, pairs = len(groups.visits), groups.blocks.separations.astype(np.intp)
        return np.asarray(np.bincount(pairs, entries, size**2), float).reshape(size, size)


def _below(groups: Groups) -> Bools:
    return np.tri(len(groups.visits), k=-1, dtype=bool)
