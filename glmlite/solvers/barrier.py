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
from glmlite.solvers.least_squares import LeastSquares
from glmlite.solvers.triangle import Solution
from glmlite.solvers.working import weighted_sum

# The rows' barriers together weigh at most this many times the budget's.
ROW_WEIGHT = 100
STAGES = 10  # each is ten times closer
MOST_STEPS = 100
MOST_HALVINGS = 40


def edges_of(family: Family) -> list[tuple[float, int]]:
    """Each finite end of the linear predictor's range, with the sign of the way inwards."""
    with np.errstate(all="ignore"):
        low, high = np.sort(family.link.link(np.array(family.mean_range, dtype=float)))
    if family.mean_range[0] == -inf:  # any mean will do, so only the link sets a limit
        low, high = -inf, inf
    ends = (max(family.link.lowest_eta, low), 1), (high, -1)
    return [(float(end), way) for end, way in ends if abs(end) < 1e15]


def room_range(rows: Rows, edges: list[tuple[float, int]], beta: Floats) -> tuple[float, float]:
    """The least and the most room between a linear predictor and an edge."""

    def extremes(block: Block) -> Floats:
        room = _room(block.linear_predictor(beta), edges)
        return np.array([-room.min(), room.max()])

    least, most = rows.reduce(extremes, np.maximum)
    return -least, most


def farthest(rows: Rows, family: Family, fit: Solution, aim: Floats, budget: float) -> float:
    """The largest `aim @ beta` with a deviance below `budget`, which the fit's must be."""
    far = rows.reduce(
        lambda block: float(np.abs(block.linear_predictor(fit.beta)).max()), np.maximum
    )
    edges = edges_of(family)
    barrier = _Barrier(family, edges, budget, min(1, ROW_WEIGHT / rows.n), far or 1.0)
    solver = LeastSquares(rows, aliasing=fit.aliasing)
    with np.errstate(all="ignore"):
        beta, root = barrier.minimise(solver, fit.beta, 0 * aim)
        pull = aim / sqrt(np.square(aim @ root).sum())
        for stage in range(STAGES):
            beta = barrier.minimise(solver, beta, pull * 10.0**stage)[0]
        spare, at_first = (barrier.height(rows, at)[1] for at in (beta, fit.beta))
    if spare > at_first / 1000 and not (edges and room_range(rows, edges, beta)[0] < 1e-4 * far):
        return inf  # neither the budget nor an edge stopped it: the deviance levels off
    return float(aim @ beta)


def _room(eta: Floats, edges: list[tuple[float, int]]) -> Floats:
    return np.array([way * (eta - end) for end, way in edges]).reshape(-1, len(eta))


@dataclass(frozen=True)
class _Barrier:
    family: Family
    edges: list[tuple[float, int]]
    budget: float
    weight: float
    far: float  # a weak spring holds each linear predictor to about this size

    def minimise(self, solver: LeastSquares, beta: Floats, pull: Floats) -> tuple[Floats, Floats]:
        """The minimum of the barriers less `pull @ beta`, and a root of the inverse curvature."""
        rows = solver.rows
        height, spare = self.height(rows, beta)
        for _ in range(MOST_STEPS):
            step, gain, root = self._newton(solver, beta, spare, pull)
            if not gain > 1e-3:
                break
            for _ in range(MOST_HALVINGS):
                trial = self.height(rows, beta + step)
                if trial[0] - pull @ step < height - gain / 10:
                    break
                step, gain = step / 2, gain / 2
            else:
                break
            beta, (height, spare) = beta + step, trial
        return beta, root

    def height(self, rows: Rows, beta: Floats) -> tuple[float, float]:
        """The barriers' sum, and the deviance left to spend."""

        def totals(block: Block) -> Floats:
            eta = block.linear_predictor(beta)
            room, mu = _room(eta, self.edges), self.family.link.inverse(eta)[0]
            deviance = weighted_sum(block, self.family.unit_deviance(block.y, mu))
            return np.array([deviance, np.square(eta / self.far).sum() / 2 - np.log(room).sum()])

        deviance, walls = rows.reduce(totals)
        spare = self.budget - deviance
        return self.weight * walls - log(spare) if spare > 0 and isfinite(walls) else inf, spare

    def _newton(
        self, solver: LeastSquares, beta: Floats, spare: float, pull: Floats
    ) -> tuple[Floats, float, Floats]:
        def curvatures(block: Block) -> tuple[Floats, Floats]:
            eta = block.linear_predictor(beta)
            room = _room(eta, self.edges)
            nudge = 1e-4 * room.min(axis=0, initial=min(self.far, 1))
            bend = (self._slope(block, eta + nudge) - self._slope(block, eta - nudge)) / (2 * nudge)
            walls = self.far**-2 + (room**-2).sum(axis=0)
            # Only the factor is used, so any response will do.
            return np.sin(1e3 * eta), np.fmax(bend, 0) / spare + self.weight * walls

        def slopes(block: Block) -> Floats:
            eta = block.linear_predictor(beta)
            walls = eta / self.far**2 - sum(1 / (eta - end) for end, _ in self.edges)
            parts = self._slope(block, eta) / spare, self.weight * walls
            return np.array([block.transposed_times(part) for part in parts])

        root = solver.solve(curvatures).root
        spending, walls = solver.rows.reduce(slopes)
        # The budget's barrier adds the square of its own slope to the curvature.
        along, downhill = spending @ root, (pull - spending - walls) @ root
        step = downhill - along * (along @ downhill) / (1 + along @ along)
        return root @ step, float(downhill @ step), root

    def _slope(self, block: Block, eta: Floats) -> Floats:
        """The derivative of each row's deviance in its linear predictor."""
        mu, slope = self.family.link.inverse(eta)
        return 2 * block.prior_weights * (mu - block.y) * slope / self.family.variance(mu)
