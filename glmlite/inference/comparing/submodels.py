"""Models made of some of a design's terms, on the same rows and coded as they are there."""

from collections.abc import Sequence
from functools import cached_property, partial
from math import inf
from typing import NamedTuple

import numpy as np

from glmlite.arrays import Floats
from glmlite.design import Block, Design, Rows
from glmlite.families import Family
from glmlite.inference.protocol import LinearModel
from glmlite.solvers.glm.irls import IrlsFit, irls
from glmlite.solvers.glm.scoring import Scorer
from glmlite.solvers.least_squares import LeastSquares, fit_linear
from glmlite.solvers.triangle import Aliasing, Solution, solve_triangle, triangularise
from glmlite.solvers.working import working

MOST_CHEAP_STEPS = 10
NEGLIGIBLE_GAIN = 1e-6
MOST_REFACTORED = 100  # columns; beyond, a new factor for each term costs too much


class Outcome(NamedTuple):
    deviance: float
    rank: int


def columns_of(design: Design, terms: Sequence[int]) -> list[int]:
    """The positions of the intercept and of the columns of these terms."""
    spans = (design.spans[term] for term in terms)
    return [0] * design.intercept + [i for span in spans for i in range(span.start, span.stop)]


class Submodels:
    """Fits of the response to any of the terms of `rows`, which begin with those of `fit`."""

    def __init__(self, fit: LinearModel, rows: Rows | None = None) -> None:
        self.fit, self.rows = fit, rows or fit.rows
        self.design = self.rows.design

    def outcome(self, terms: Sequence[int]) -> Outcome:
        """The deviance and rank of these terms."""
        fit = self.fit
        if list(terms) == list(range(len(fit.rows.design.terms))):
            return Outcome(fit.deviance, fit.solution.rank)
        if fit.has_independent_normal_errors:
            return self.linearised_outcome(terms)
        start: Floats | None = None
        if fit.converged:
            near, columns = self._solve(terms), columns_of(self.design, terms)
            start, root = np.zeros(self.design.width), np.zeros((self.design.width, near.rank))
            start[columns], root[columns] = near.beta, near.root
            if self.design.large and 2 * len(columns) > self.design.width:
                deviance = self._descend(start, root)
                if deviance is not None:
                    return Outcome(deviance, near.rank)
            start = self.design.unshift(start)[columns]
        refit = self.refit(terms, start)[1]
        return Outcome(refit.deviance, refit.solution.rank)

    def linearised_outcome(self, terms: Sequence[int]) -> Outcome:
        """The residual sum of squares and rank, under the weights of the fit."""
        whole, width = self.fit.solution, self.design.width
        if self.rows is self.fit.rows and whole.rank == width > MOST_REFACTORED:
            dropped = np.delete(np.arange(width), columns_of(self.design, terms))
            if 2 * len(dropped) < width:
                # What is lost is the part of the effects that the dropped coefficients measure.
                lost = triangularise(np.vstack([whole.root[dropped], whole.effects]))[:-1, -1]
                return Outcome(whole.rss + float(lost @ lost), width - len(dropped))
        solution = self._solve(terms)
        return Outcome(solution.rss, solution.rank)

    def refit(self, terms: Sequence[int], start: Floats | None = None) -> tuple[Rows, IrlsFit]:
        """The glm of these terms."""
        rows = self.rows.through(self.design.select(terms))
        start = None if start is None else rows.design.shifted(start)
        return rows, irls(rows, self.fit.family, start=start, tol=self.fit.tol, diagnose=False)

    @cached_property
    def _compressed(self) -> tuple[Floats, bool]:
        """A few rows that stand for all, one column to a row; and whether any is aliased."""
        fit, design = self.fit, self.design
        if self.rows is fit.rows:
            solution = fit.solution
        elif fit.has_independent_normal_errors:
            solution = fit_linear(self.rows, fit.tol)
        else:
            beta = np.zeros(design.width)
            beta[: len(fit.names)] = np.nan_to_num(fit.estimates)
            problem = partial(_working_problem, family=fit.family, beta=design.shifted(beta))
            solution = LeastSquares(self.rows, fit.tol).solve(problem)
        return solution.compressed().T, solution.rank < design.width

    def _solve(self, terms: Sequence[int]) -> Solution:
        """Least squares with no pass over the rows, in columns shifted as the whole design's."""
        (compressed, aliased), columns = self._compressed, columns_of(self.design, terms)
        triangle = triangularise(compressed[[*columns, -1]])
        if aliased:
            return solve_triangle(triangle, self.design.select(terms), self.fit.tol)
        return Solution.of(triangle, Aliasing.none(len(columns)))

    def _descend(self, beta: Floats, root: Floats) -> float | None:
        """The least deviance by cheap steps that reuse one curvature; None if they are slow."""
        scorer, last_gain = Scorer(self.rows, self.fit.family, self.fit.tol), inf
        for _ in range(MOST_CHEAP_STEPS):
            point = scorer.evaluate(beta, score_only=True)
            if point.score is None or point.deviance == inf:
                break
            step = point.score @ root
            gain = float(step @ step)
            if gain < NEGLIGIBLE_GAIN * self.fit.dispersion:
                return point.deviance - gain
            if not gain < last_gain / 4:
                break
            beta, last_gain = beta + root @ step, gain
        return None


def _working_problem(block: Block, family: Family, beta: Floats) -> tuple[Floats, Floats]:
    local = working(block, family, beta)
    return local.residuals + block.times(beta), local.weights
