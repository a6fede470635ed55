"""Iteratively reweighted least squares.

It follows R's path, because the printout shows it: R's starting means, full steps, a stop at a
relative change in deviance of 1e-8, and standard errors from the weights of the last solve. Where
that path ends short of the maximum, or never ends, a careful descent takes over.
"""

from dataclasses import dataclass, replace
from math import inf, isfinite

import numpy as np

from glmlite.arrays import Floats, Ints
from glmlite.design import Rows
from glmlite.errors import ModelError
from glmlite.families import Family
from glmlite.solvers.glm.edges import edges_of, room_range
from glmlite.solvers.glm.flat import flat_point, total_deviance
from glmlite.solvers.glm.gauge import Gauge
from glmlite.solvers.glm.interior import from_inside
from glmlite.solvers.glm.scoring import Constraint, Point, Scorer, Step
from glmlite.solvers.glm.separation import ON_EDGE, near_boundary, separated_columns
from glmlite.solvers.triangle import TOLERANCE, Solution

RELATIVE_CHANGE = 1e-8
PLAIN_ITERATIONS = 25
DESCENT_ITERATIONS = 100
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
    with rows.solving(), np.errstate(all="ignore"):
        return _Search(Scorer(rows, family, tol, constraint), diagnose).run(start)


class _Search:
    def __init__(self, scorer: Scorer, diagnose: bool) -> None:
        self.scorer, self.rows, self.family = scorer, scorer.rows, scorer.family
        self.diagnose, self.gauge = diagnose, Gauge(self.rows, self.family)
        self.iterations = 0
        self.best: Point | None = None

    def run(self, start: Floats | None) -> IrlsFit:
        point = self.scorer.evaluate(start)
        if start is not None and point.deviance == inf:
            point = self.scorer.evaluate(None)
        if point.deviance == inf:
            point = flat_point(self.scorer) or self._give_up()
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
                return self._vetted(step, following, change if stops else inf)
            step = following
        return None

    def _vetted(self, last: Step, following: Step, change: float) -> IrlsFit | None:
        """The fit where R's path ends, unless that is short of the maximum."""
        point, gauge = following.origin, self.gauge
        assert self.best is not None
        is_exact = gauge.is_rounding(following)
        if following.gain > last.gain and not is_exact:
            self.best = None  # it overshot onto a plateau, and is on the long way back
            return None
        is_near = gauge.is_short(following, AT_PLAIN_STOP) or (
            change < inf and gauge.moves_each_little(following, AT_PLAIN_STOP)
        )
        if not is_near or (point.deviance > 1.01 * abs(self.best.deviance) + 1e-8 and not is_exact):
            return None
        if point.margin < ON_EDGE and point.deviance > 1e3 * total_deviance(self.rows, self.family):
            return None  # so far out that any step is lost in rounding
        if self.diagnose and near_boundary(self.rows, self.family, point):
            return None
        # R's 0.1 hides any change in a tiny deviance, so ask for a relative one too.
        settled = change < inf and (
            self.family.dispersion_is_known or change < 1e-4 * point.deviance or is_exact
        )
        fit = self._finish(last, following, converged=True)
        return fit if settled or fit.separation is not None else None

    def _careful(self) -> IrlsFit:
        """Halve each step until the deviance falls, from the best point known."""
        flat, spread = flat_point(self.scorer), total_deviance(self.rows, self.family)
        known = [point for point in (self.best, flat) if point is not None]
        first = min(known, key=lambda point: point.deviance) if known else self._give_up()
        if self.family.mean_range[0] > -inf:  # under separation the deviance may vanish
            self.gauge.floor = 1e-14 * spread
        last, step = self._descend(first)
        if self._is_stuck(step):
            inside = flat or first
            assert inside.beta is not None
            size = max(step.origin.deviance, 1e-3 * spread)
            beta, steps, on_edge = from_inside(self.scorer, inside.beta, size)
            self.iterations += steps
            point = min(self.scorer.evaluate(beta), step.origin, key=lambda point: point.deviance)
            if on_edge:
                step = self.scorer.step(point)
                return replace(self._finish(step, step, converged=True), on_boundary=True)
            last, step = self._descend(point)
        level = step.gain < 1e-10 * step.origin.deviance  # as near as huge weights allow
        return self._finish(last, step, converged=level or self.gauge.is_short(step, AT_PLAIN_STOP))

    def _is_stuck(self, step: Step) -> bool:
        """Whether scoring crawls, or may be jammed against an edge."""
        point, edges = step.origin, edges_of(self.family)
        if self.scorer.constraint is not None or self.iterations >= MOST_ITERATIONS:
            return False
        if not self.gauge.is_short(step, AT_PLAIN_STOP):
            return True
        if not edges or not self.rows.design.width:
            return False
        assert point.beta is not None
        least, most = room_range(self.rows, edges, point.beta)
        return least < JAMMED * most or near_boundary(self.rows, self.family, point)

    def _descend(self, point: Point) -> tuple[Step, Step]:
        """The last step taken, and the one that would follow."""
        point.summary = None
        step = last = self.scorer.step(point)
        for _ in range(min(DESCENT_ITERATIONS, MOST_ITERATIONS - self.iterations)):
            self.iterations += 1
            reached = self._advance(step, descend=True)
            if reached is None:
                break
            following = self.scorer.step(reached)
            if not isfinite(following.gain):
                break
            last, step = step, following
            # Each step drives separated rows further out, until their weights are lost in rounding.
            is_far = self.family.response_reaches_range and reached.margin < self.gauge.floor
            if self.gauge.is_short(step, AT_PLAIN_STOP if is_far else AT_CAREFUL_STOP):
                break
        return last, step

    def _advance(
        self, step: Step, *, descend: bool = False, score_only: bool = False
    ) -> Point | None:
        """Take the step, halved until it is inside the domain and, if asked, goes downhill."""
        origin, target, gain = step.origin, step.target, step.gain
        if np.count_nonzero(np.isfinite(target)) < len(target):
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

    def _give_up(self) -> Point:
        raise ModelError(
            f"No coefficients were found that keep every mean inside the range of the "
            f"{self.family.name} family with the {self.family.link.name} link. "
            "Give start=, or choose another link."
        )
