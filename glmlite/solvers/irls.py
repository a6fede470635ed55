"""Iteratively reweighted least squares.

It follows R's path, because the printout shows it: R's starting means, full steps, a stop at a
relative change in deviance of 1e-8, and standard errors from the weights of the last solve. Where
that path ends short of the maximum, or never ends, a careful descent takes over.
"""

from dataclasses import dataclass, replace
from math import inf, isfinite

import numpy as np

from glmlite.arrays import Floats, Ints
from glmlite.design import Block, Rows
from glmlite.errors import ModelError
from glmlite.families import Family
from glmlite.solvers.barrier import edges_of, room_range
from glmlite.solvers.interior import from_inside
from glmlite.solvers.least_squares import LeastSquares
from glmlite.solvers.scoring import Constraint, Point, Scorer, Step
from glmlite.solvers.separation import near_boundary, separated_columns
from glmlite.solvers.triangle import TOLERANCE, Solution
from glmlite.solvers.working import weighted_sum

RELATIVE_CHANGE = 1e-8
PLAIN_ITERATIONS = 25
MOST_ITERATIONS = 500
MOST_HALVINGS = 60
# How far, in standard errors, the next step may still move a coefficient.
AT_PLAIN_STOP = 1e-2
AT_CAREFUL_STOP = 1e-6
# A row may be jammed against an edge when it has this share of the most room that any row has.
JAMMED = 1e-4


@dataclass(frozen=True)
class IrlsFit:
    """A fitted generalised linear model, in the design's shifted columns."""

    solution: Solution  # the final coefficients, with the factor of the last solve
    weights_at: Floats | None  # the coefficients behind that solve's weights; None for the start
    deviance: float
    iterations: int
    converged: bool
    on_boundary: bool = False
    separation: Ints | None = None  # the coefficients that run off to infinity


def irls(
    rows: Rows,
    family: Family,
    *,
    start: Floats | None = None,
    tol: float = TOLERANCE,
    constraint: Constraint | None = None,
    diagnose: bool = True,
) -> IrlsFit:
    """Minimise the deviance. `diagnose` also looks for separation.

    A `start` outside the domain is set aside. One given with a `constraint` must meet it.
    """
    with np.errstate(all="ignore"):
        return _Search(Scorer(rows, family, tol, constraint), diagnose).run(start)


class _Search:
    def __init__(self, scorer: Scorer, diagnose: bool) -> None:
        self.scorer, self.rows, self.family = scorer, scorer.rows, scorer.family
        self.diagnose = diagnose
        self.iterations = 0
        self.best: Point | None = None

    def run(self, start: Floats | None) -> IrlsFit:
        point = self.scorer.evaluate(start)
        if start is not None and point.deviance == inf:
            point = self.scorer.evaluate(None)
        if point.deviance == inf:
            point = self._flat_point() or self._give_up()
        return self._plain(point) or self._careful()

    def _plain(self, point: Point) -> IrlsFit | None:
        """R's path. None if it does not end at the maximum."""
        step = self.scorer.step(point)
        for self.iterations in range(1, PLAIN_ITERATIONS + 1):
            threshold = RELATIVE_CHANGE * (abs(point.deviance) + 0.1)
            reached = self._advance(step, score_only=step.gain < threshold)
            if reached is None:
                return None
            change, point = abs(reached.deviance - point.deviance), reached
            if self.best is None or point.deviance < self.best.deviance:
                self.best = point
            stops = change < RELATIVE_CHANGE * (abs(point.deviance) + 0.1)
            if stops and point.score is not None:
                following = self.scorer.estimated_step(point, step.solution)
            else:
                following = self.scorer.step(point)
            if stops or self.iterations == PLAIN_ITERATIONS:
                # R's 0.1 hides any change in a tiny deviance, so ask for a relative one too.
                settled = stops and (
                    self.family.dispersion_is_known
                    or change < 1e-4 * point.deviance
                    or self._is_rounding(following)
                )
                if not self._is_short(following, AT_PLAIN_STOP):
                    return None
                fit = self._finish(step, following, converged=True)
                if self.diagnose and near_boundary(self.rows, self.family, point):
                    return None
                return fit if settled or fit.separation is not None else None
            step = following
        return None

    def _careful(self) -> IrlsFit:
        """Halve each step until the deviance falls, from the best point known."""
        flat = self._flat_point()
        known = [point for point in (self.best, flat) if point is not None]
        first = min(known, key=lambda point: point.deviance) if known else self._give_up()
        last, step = self._descend(first)
        if self._may_be_jammed(step.origin):
            inside = flat or first
            assert inside.beta is not None
            size = max(step.origin.deviance, 1e-3 * inside.deviance)
            beta, steps, on_edge = from_inside(self.scorer, inside.beta, size)
            self.iterations += steps
            point = min(self.scorer.evaluate(beta), step.origin, key=lambda point: point.deviance)
            if on_edge:
                step = self.scorer.step(point)
                return replace(self._finish(step, step, converged=True), on_boundary=True)
            last, step = self._descend(point)
        return self._finish(last, step, converged=self._is_short(step, AT_PLAIN_STOP))

    def _may_be_jammed(self, point: Point) -> bool:
        edges = edges_of(self.family)
        if not edges or self.scorer.constraint is not None or not self.rows.design.width:
            return False
        assert point.beta is not None
        least, most = room_range(self.rows, edges, point.beta)
        return least < JAMMED * most or near_boundary(self.rows, self.family, point)

    def _descend(self, point: Point) -> tuple[Step, Step]:
        """The last step taken, and the one that would follow."""
        point.summary = None
        step = last = self.scorer.step(point)
        for _ in range(MOST_ITERATIONS):
            self.iterations += 1
            reached = self._advance(step, descend=True)
            if reached is None:
                break
            following = self.scorer.step(reached)
            if not isfinite(following.gain):
                break
            last, step = step, following
            if self._is_short(step, AT_CAREFUL_STOP):
                break
        return last, step

    def _advance(
        self, step: Step, *, descend: bool = False, score_only: bool = False
    ) -> Point | None:
        """Take the step, halved until it is inside the domain and, if asked, goes downhill."""
        origin, target, gain = step.origin, step.target, step.gain
        if not np.isfinite(target).all():
            return None
        for _ in range(MOST_HALVINGS):
            point = self.scorer.evaluate(target, score_only=score_only)
            ceiling = origin.deviance * (1 + 1e-13) - gain / 4 if descend else inf
            if point.deviance < ceiling:
                return point
            if origin.beta is None:
                break
            target, gain = (origin.beta + target) / 2, gain / 2
        return None

    def _is_short(self, step: Step, standard_errors: float) -> bool:
        """Whether the step would move no coefficient by more than that many standard errors."""
        solution, dispersion = step.solution, 1.0
        if not self.family.dispersion_is_known:
            dispersion = step.origin.deviance / max(self.rows.n - solution.rank, 1)
        elif step.origin.deviance < 1:  # tiny weights inflate the standard errors
            total = self.rows.reduce(lambda block: float(block.prior_weights.sum()))
            dispersion = min(total / self.rows.n, 1)
        allowed = standard_errors**2 * dispersion
        if step.gain <= allowed or self._is_rounding(step):
            return True
        unshift = self.rows.design.unshift
        change = unshift(step.change)
        return bool((change**2 <= allowed * np.square(unshift(solution.root)).sum(axis=1)).all())

    def _is_rounding(self, step: Step) -> bool:
        """Whether the step is lost in the rounding of the linear predictor, as in an exact fit."""
        solution = step.solution
        size = np.abs(solution.triangle[:-1, :-1]) @ np.abs(step.target[solution.kept])
        return bool(step.gain <= 1e-26 * np.dot(size, size))

    def _finish(self, last: Step, following: Step, *, converged: bool) -> IrlsFit:
        point, solution = following.origin, last.solution
        assert point.beta is not None
        beta, triangle = point.beta, solution.triangle.copy()
        triangle[:-1, -1] = triangle[:-1, :-1] @ beta[solution.kept]
        solution = replace(solution, triangle=triangle, beta=beta)
        fit = IrlsFit(solution, last.origin.beta, point.deviance, self.iterations, converged)
        if not self.diagnose:
            return fit
        columns = separated_columns(self.rows, self.family, following)
        return fit if columns is None else replace(fit, converged=False, separation=columns)

    def _flat_point(self) -> Point | None:
        """Coefficients that give every row about the mean response, if they are in the domain."""
        rows, family = self.rows, self.family

        def totals(block: Block) -> Floats:
            means = family.starting_mean(block.y, 1.0)
            parts = means, np.abs(means), np.ones(len(block))
            return np.array([weighted_sum(block, part) for part in parts])

        total, total_size, weight = rows.reduce(totals)
        offsets = rows.reduce(_offset_range, lambda a, b: (min(a[0], b[0]), max(a[1], b[1])))
        solver = LeastSquares(rows, self.scorer.solver.tol, self.scorer.solver.aliasing)
        unit = solver.solve(lambda block: (np.ones(len(block)), block.weights))
        best = None
        for eta in family.link.link(np.array([total, total_size]) / weight):
            for offset in dict.fromkeys(offsets):
                if not isfinite(eta):
                    continue
                beta = self.scorer.feasible((eta - offset) * unit.beta, unit)
                point = self.scorer.evaluate(beta)
                if point.deviance < (inf if best is None else best.deviance):
                    best = point
            if best is not None:
                break
        return best

    def _give_up(self) -> Point:
        raise ModelError(
            f"No coefficients were found that keep every mean inside the range of the "
            f"{self.family.name} family with the {self.family.link.name} link. "
            "Give start=, or choose another link."
        )


def _offset_range(block: Block) -> tuple[float, float]:
    offset = block.offset
    return (0.0, 0.0) if offset is None else (float(offset.min()), float(offset.max()))
