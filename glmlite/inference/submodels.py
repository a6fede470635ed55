"""Models made of some of a design's terms, on the same rows and coded as they are there."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from glmlite.arrays import Floats
from glmlite.design import Design, Rows
from glmlite.inference.protocol import LinearModel
from glmlite.solvers.irls import IrlsFit, irls
from glmlite.solvers.triangle import Aliasing, Solution, solve_triangle, triangularise


class Outcome(NamedTuple):
    deviance: float
    rank: int


def columns_of(design: Design, terms: Sequence[int]) -> list[int]:
    """The positions of the intercept and of the columns of these terms."""
    spans = (design.spans[term] for term in terms)
    return [0] * design.intercept + [i for span in spans for i in range(span.start, span.stop)]


@dataclass(frozen=True)
class Factorised:
    """A least-squares problem that is solved for any of its terms without a pass over the rows."""

    design: Design
    solution: Solution
    tol: float

    @cached_property
    def _columns(self) -> Floats:
        return self.solution.compressed().T

    def solve(self, terms: Sequence[int]) -> Solution:
        """The fit of these terms, in their columns as the whole design shifts them."""
        columns = columns_of(self.design, terms)
        triangle = triangularise(self._columns[[*columns, -1]])
        if self.solution.rank < self.design.width:
            return solve_triangle(triangle, self.design.select(terms), self.tol)
        return Solution.of(triangle, Aliasing(np.arange(len(columns)), np.empty((len(columns), 0))))

    def outcome(self, terms: Sequence[int]) -> Outcome:
        """The residual sum of squares and rank of these terms."""
        solution = self.solve(terms)
        return Outcome(solution.rss, solution.rank)


class Submodels:
    """The models within a fit."""

    def __init__(self, fit: LinearModel) -> None:
        self.fit = fit
        self.linearised = Factorised(fit.rows.design, fit.solution, fit.tol)

    def outcome(self, terms: Sequence[int]) -> Outcome:
        """The deviance and rank of these terms."""
        fit = self.fit
        if len(terms) == len(fit.rows.design.terms):
            return Outcome(fit.deviance, fit.solution.rank)
        if fit.has_independent_normal_errors:
            return self.linearised.outcome(terms)
        refit = self.refit(terms, warm=fit.converged)[1]
        return Outcome(refit.deviance, refit.solution.rank)

    def refit(self, terms: Sequence[int], *, warm: bool) -> tuple[Rows, IrlsFit]:
        """The glm of these terms; if `warm`, started from the fit's quadratic approximation."""
        fit, design = self.fit, self.fit.rows.design
        rows, start = fit.rows.through(design.select(terms)), None
        if warm:
            columns, beta = columns_of(design, terms), np.zeros(design.width)
            beta[columns] = self.linearised.solve(terms).beta
            start = rows.design.shifted(design.unshift(beta)[columns])
        return rows, irls(rows, fit.family, start=start, tol=fit.tol, diagnose=False)
