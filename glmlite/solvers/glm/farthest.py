"""How far a coefficient can go within a budget of deviance, where scoring would stall.

It stalls under separation, and where a mean meets the end of its range, as with a log link for
probabilities. Log barriers on the budget and on each row's room keep Newton's method inside both.
"""

from dataclasses import dataclass
from math import inf, isfinite, log, sqrt

import numpy as np

from glmlite.arrays import Floats
from glmlite.design import Block, Rows
from glmlite.families import Family
from glmlite.solvers.glm.edges import Edges, edges_of, room_at, room_range
from glmlite.solvers.glm.newton import damped_newton
from glmlite.solvers.least_squares import LeastSquares
from glmlite.solvers.triangle import Solution
from glmlite.solvers.working import weighted_sum

# The rows' barriers together weigh at most this many times the budget's.
ROW_WEIGHT = 100
STAGES = 10  # each is ten times closer
MOST_STEPS = 100


def farthest(rows: Rows, family: Family, fit: Solution, aim: Floats, budget: float) -> float:
    """The largest `aim @ beta` with a deviance below `budget`, which the fit's must be."""
    far = rows.reduce(
        lambda block: float(np.abs(block.linear_predictor(fit.beta)).max()), np.maximum
    )
    edges = edges_of(family)
    barrier = _Barrier(family, edges, budget, min(1, ROW_WEIGHT / rows.n), far or 1.0)
    solver = LeastSquares(rows, aliasing=fit.aliasing)
    with np.errstate(all="ignore"):
        beta = barrier.minimise(solver, fit.beta, 0 * aim)
        root = barrier.newton(solver, beta, 0 * aim)[2]
        pull = aim / sqrt(np.square(aim @ root).sum())
        for stage in range(STAGES):
            beta = barrier.minimise(solver, beta, pull * 10.0**stage)
        spare, at_first = (barrier.height(rows, at)[1] for at in (beta, fit.beta))
    if spare > at_first / 1000 and not (edges and room_range(rows, edges, beta)[0] < 1e-4 * far):
        return inf  # neither the budget nor an edge stopped it: the deviance levels off
    return float(aim @ beta)


@dataclass(frozen=True)
class _Barrier:
    family: Family
    edges: Edges
    budget: float
    weight: float
    far: float  # a weak spring holds each linear predictor to about this size

    def minimise(self, solver: LeastSquares, start: Floats, pull: Floats) -> Floats:
        """The minimum of the barriers less `pull @ beta`."""
        return damped_newton(
            lambda beta: self.height(solver.rows, beta)[0] - float(pull @ (beta - start)),
            lambda beta: self.newton(solver, beta, pull)[:2],
            start,
            enough=5e-4,
            most_steps=MOST_STEPS,
        )[0]

    def height(self, rows: Rows, beta: Floats) -> tuple[float, float]:
        """The barriers' sum, and the deviance left to spend."""

        def totals(block: Block) -> Floats:
            eta = block.linear_predictor(beta)
            walls = np.square(eta / self.far).sum() / 2 - np.log(room_at(eta, self.edges)).sum()
            return np.array([self._deviance(block, eta), walls])

        deviance, walls = rows.reduce(totals)
        spare = self.budget - deviance
        return self.weight * walls - log(spare) if spare > 0 and isfinite(walls) else inf, spare

    def newton(
        self, solver: LeastSquares, beta: Floats, pull: Floats
    ) -> tuple[Floats, float, Floats]:
        """A step, the fall that it promises, and a root of the inverse curvature."""

        def slopes(block: Block) -> Floats:
            eta = block.linear_predictor(beta)
            walls = eta / self.far**2 - sum(1 / (eta - end) for end, _ in self.edges)
            parts = self._slope(block, eta), self.weight * walls
            return np.hstack([self._deviance(block, eta), *map(block.transposed_times, parts)])

        deviance, spending, walls = np.split(solver.rows.reduce(slopes), [1, 1 + len(beta)])
        spare = self.budget - deviance[0]
        spending /= spare

        def curvatures(block: Block) -> tuple[Floats, Floats]:
            eta = block.linear_predictor(beta)
            room = room_at(eta, self.edges)
            nudge = 1e-4 * room.min(axis=0, initial=min(self.far, 1))
            bend = (self._slope(block, eta + nudge) - self._slope(block, eta - nudge)) / (2 * nudge)
            walls = self.far**-2 + (room**-2).sum(axis=0)
            # Only the factor is used, so any response will do.
            return np.sin(1e3 * eta), np.fmax(bend, 0) / spare + self.weight * walls

        root = solver.solve(curvatures).root
        # The budget's barrier adds the square of its own slope to the curvature.
        along, downhill = spending @ root, (pull - spending - walls) @ root
        step = downhill - along * (along @ downhill) / (1 + along @ along)
        return root @ step, float(downhill @ step) / 2, root

    def _deviance(self, block: Block, eta: Floats) -> float:
        mu = self.family.link.inverse(eta)[0]
        return weighted_sum(block, self.family.unit_deviance(block.y, mu))

    def _slope(self, block: Block, eta: Floats) -> Floats:
        """The derivative of each row's deviance in its linear predictor."""
        mu, slope = self.family.link.inverse(eta)
        return 2 * block.prior_weights * (mu - block.y) * slope / self.family.variance(mu)
