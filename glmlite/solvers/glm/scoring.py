"""One step of Fisher scoring: a fused pass for the deviance and the next least-squares problem."""

from dataclasses import dataclass
from functools import partial
from math import inf, isfinite

import numpy as np

from glmlite.arrays import Floats, greatest, least
from glmlite.design import Block, Rows
from glmlite.families import Family
from glmlite.solvers.least_squares import LeastSquares, Summary, factorise
from glmlite.solvers.triangle import Solution
from glmlite.solvers.working import FAR_TAIL, Working, mend_tails, weighted_sum, working

Constraint = tuple[Floats, Floats]  # rows L and values c of L @ beta = c, in shifted columns


@dataclass(slots=True)
class Point:
    """Coefficients, and what one pass over the rows found there."""

    beta: Floats | None  # None stands for the family's starting means
    deviance: float  # infinite outside the domain
    margin: float  # a lower bound on weight x distance from any mean to the end of its range
    summary: Summary | None = None
    score: Floats | None = None


@dataclass(slots=True)
class Step:
    """Where scoring would go from a point."""

    origin: Point
    target: Floats
    solution: Solution
    gain: float  # the fall in deviance that the quadratic model predicts

    @property
    def change(self) -> Floats:
        assert self.origin.beta is not None
        return self.target - self.origin.beta


class Scorer:
    """Evaluates points and proposes steps for one model."""

    def __init__(
        self, rows: Rows, family: Family, tol: float, constraint: Constraint | None = None
    ) -> None:
        self.rows, self.family, self.constraint = rows, family, constraint
        self.solver = LeastSquares(rows, tol)

    def evaluate(self, beta: Floats | None, *, score_only: bool = False) -> Point:
        """Pass over the rows. With `score_only`, skip the cross-products."""
        family, solver = self.family, self.solver
        whole, by_cross_products = solver.aliasing is None, solver.by_cross_products
        add_summaries = solver.adder()

        def visit(block: Block) -> Point:
            local = working(block, family, beta)
            margin, deviances = _margin(family, local), family.unit_deviance(block.y, local.mu)
            if margin < FAR_TAIL:
                deviances += mend_tails(block, family, local)
            if block.weights is not None:
                margin *= least(block.weights)
            deviance = weighted_sum(block, deviances)
            if not (margin > 0 and isfinite(deviance)):
                return Point(beta, inf, 0.0)
            if score_only:
                score = block.transposed_times(local.weights * local.residuals)
                return Point(beta, deviance, margin, score=score)
            z = _response(block, local, whole)
            summary = LeastSquares.summarise(block, z, local.weights, by_cross_products)
            return Point(beta, deviance, margin, summary)

        def add(total: Point, more: Point) -> Point:
            total.deviance += more.deviance
            total.margin = min(total.margin, more.margin)
            if total.summary is not None and more.summary is not None:
                total.summary = add_summaries(total.summary, more.summary)
            if total.score is not None and more.score is not None:
                total.score += more.score
            return total

        return self.rows.reduce(visit, add)

    def step(self, point: Point) -> Step:
        """Solve at a valid point."""
        # The first solve is for the coefficients themselves; later ones are for the change.
        whole = self.solver.aliasing is None
        problem = partial(_problem, family=self.family, beta=point.beta, whole=whole)
        summary, point.summary = point.summary, None
        solver = self.solver
        solution = solver.solve(problem) if summary is None else solver.finish(summary, problem)
        if whole and solution.rank < len(solution.beta):
            # Extreme working weights can hide a column. Only the design decides what is aliased.
            unweighted = factorise(self.rows, tol=solver.tol)
            if unweighted.rank > solution.rank:
                solver.aliasing = unweighted.aliasing
                solution = solver.solve(problem)
        target = solution.beta if whole or point.beta is None else point.beta + solution.beta
        if not whole and self.constraint is None:
            effects = solution.effects
            return Step(point, target, solution, float(effects.dot(effects)))
        return self._constrained(point, target, solution)

    def estimated_step(self, point: Point, earlier: Solution) -> Step:
        """The step from a point that has only its score, using an earlier solve's curvature."""
        assert point.beta is not None and point.score is not None
        root = earlier.root
        return self._constrained(point, point.beta + root.dot(point.score.dot(root)), earlier)

    def feasible(self, beta: Floats, metric: Solution) -> Floats:
        """`beta`, moved onto the constraint if there is one."""
        return beta if self.constraint is None else constrain(beta, metric.root, self.constraint)

    def _constrained(self, point: Point, target: Floats, solution: Solution) -> Step:
        target = self.feasible(target, solution)
        if point.beta is None:
            return Step(point, target, solution, inf)
        effects = solution.triangle[:-1, :-1] @ (target - point.beta)[solution.kept]
        return Step(point, target, solution, float(effects.dot(effects)))


def constrain(beta: Floats, root: Floats, constraint: Constraint) -> Floats:
    """The point nearest to `beta`, by the covariance `root @ root.T`, that meets the constraint."""
    rows, values = constraint
    whitened = rows @ root
    if not np.isfinite(whitened).all():
        return np.full_like(beta, np.nan)
    lengths = np.linalg.norm(whitened, axis=1)
    excess = (rows @ beta - values) / lengths
    return np.asarray(beta - root @ np.linalg.lstsq(whitened / lengths[:, None], excess, None)[0])


def _response(block: Block, local: Working, whole: bool) -> Floats:
    if not whole:
        return local.residuals
    return local.residuals + (local.eta if block.offset is None else local.eta - block.offset)


def _problem(
    block: Block, family: Family, beta: Floats | None, whole: bool
) -> tuple[Floats, Floats]:
    local = working(block, family, beta)
    mend_tails(block, family, local)
    return _response(block, local, whole), local.weights


def _margin(family: Family, local: Working) -> float:
    """Positive only if every mean and linear predictor is inside its domain."""
    (low, high), lowest_eta = family.mean_range, family.link.lowest_eta
    if lowest_eta > -inf and not least(local.eta) > lowest_eta:
        return 0.0
    margin = least(local.mu) - low if low > -inf else inf
    if high < inf:
        margin = min(margin, high - greatest(local.mu))
    return margin
