"""Newton's method, for a maximum that scoring crawls towards or that lies on an edge.

Halved scoring steps jam against an edge of the linear predictor's range, though the deviance may
still fall along it. A barrier, -log(room / (room + reach)) for each row, holds the steps
off, and is lowered in stages.
"""

from dataclasses import dataclass
from math import inf, isfinite

import numpy as np

from glmlite.arrays import Floats
from glmlite.design import Block
from glmlite.solvers.glm.edges import Edges, edges_of, room_at, room_range
from glmlite.solvers.glm.newton import damped_newton
from glmlite.solvers.glm.scoring import Scorer
from glmlite.solvers.working import mend_tails, weighted_sum, working, working_at

HEIGHTS = (1e-2, 1e-4, 1e-6, 1e-8, 1e-10)  # as shares of the deviance
MOST_STEPS = 60
# A row that the barrier alone keeps off the edge follows it down, by a root of the same factor.
FOLLOWS = 2.5


def from_inside(scorer: Scorer, beta: Floats, deviance: float) -> tuple[Floats, int, bool]:
    """The best coefficients, the steps taken, and whether they are on the edge.

    `beta` is well inside, and `deviance` is about the least there is.
    """
    rows, edges = scorer.rows, edges_of(scorer.family)
    weight = rows.reduce(lambda block: float(block.prior_weights.sum()))
    # With no edge, the reach is the size of the largest linear predictor.
    least, reach = room_range(rows, edges or [(0, 1), (0, -1)], beta)
    steps, on_edge = 0, False
    for share in HEIGHTS if edges else ():
        barrier = _Barrier(scorer, edges, share * deviance / weight, reach)
        beta, taken = barrier.minimise(beta, share * deviance / rows.n / 100)
        before, least = least, room_range(rows, edges, beta)[0]
        steps, on_edge = steps + taken, least * FOLLOWS < before
    if on_edge:
        return beta, steps, True
    beta, taken = _Barrier(scorer, edges, 0, reach or 1).minimise(beta, 1e-15 * deviance)
    return beta, steps + taken, False


@dataclass(frozen=True)
class _Barrier:
    scorer: Scorer
    edges: Edges
    height: float
    reach: float

    def minimise(self, beta: Floats, enough: float) -> tuple[Floats, int]:
        return damped_newton(self._value, self._step, beta, enough=enough, most_steps=MOST_STEPS)

    def _step(self, beta: Floats) -> tuple[Floats, float]:
        solution = self.scorer.solver.solve(lambda block: self._problem(block, beta))
        return solution.beta, float(solution.effects @ solution.effects)

    def _value(self, beta: Floats) -> float:
        family = self.scorer.family

        def total(block: Block) -> float:
            local = working(block, family, beta)
            values = family.unit_deviance(block.y, local.mu) + mend_tails(block, family, local)
            for room in np.maximum(room_at(local.eta, self.edges), 0):
                values += 2 * self.height * np.log1p(self.reach / room)
            return weighted_sum(block, values)

        value = self.scorer.rows.reduce(total)
        return value if isfinite(value) else inf

    def _problem(self, block: Block, beta: Floats) -> tuple[Floats, Floats]:
        """Newton's step. Scoring's weights can be infinite at the edge, and would cling to it."""
        family, eta = self.scorer.family, block.linear_predictor(beta)
        rooms = room_at(eta, self.edges)

        def pull(at: Floats) -> Floats:
            local = working_at(block, family, at)
            mend_tails(block, family, local)
            return local.weights * local.residuals / block.prior_weights

        nudge = 1e-3 * np.min(rooms, axis=0, initial=self.reach)
        score, bend = pull(eta), np.abs(pull(eta - nudge) - pull(eta + nudge)) / (2 * nudge)
        for room, (_, way) in zip(rooms, self.edges, strict=True):
            near, far = 1 / room, 1 / (room + self.reach)
            score += self.height * way * (near - far)
            bend += self.height * (near - far) * (near + far)
        bend += 1e-6 * np.abs(score) / self.reach + 1e-300  # a row's deviance can be straight
        return score / bend, bend * block.prior_weights
