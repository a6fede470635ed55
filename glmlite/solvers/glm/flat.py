"""The fit that gives every row about the mean response: a safe start, and a yardstick."""

from math import inf, isfinite

import numpy as np

from glmlite.arrays import Floats
from glmlite.design import Block, Rows
from glmlite.families import Family
from glmlite.solvers.glm.scoring import Point, Scorer
from glmlite.solvers.least_squares import LeastSquares
from glmlite.solvers.working import weighted_sum


def flat_point(scorer: Scorer) -> Point | None:
    """Coefficients that come near it, if any are in the domain."""
    rows, family = scorer.rows, scorer.family
    offsets = rows.reduce(_offset_range, lambda a, b: (min(a[0], b[0]), max(a[1], b[1])))
    solver = LeastSquares(rows, scorer.solver.tol, scorer.solver.aliasing)
    unit = solver.solve(lambda block: (np.ones(len(block)), block.weights))
    for eta in filter(isfinite, family.link.link(_typical_means(rows, family))):
        points = [
            scorer.evaluate(scorer.feasible((eta - offset) * unit.beta, unit))
            for offset in dict.fromkeys(offsets)
        ]
        best = min(points, key=lambda point: point.deviance)
        if best.deviance < inf:
            return best
    return None


def total_deviance(rows: Rows, family: Family) -> float:
    """The deviance about the mean response."""
    mean = _typical_means(rows, family)[0]
    return rows.reduce(
        lambda block: weighted_sum(block, family.unit_deviance(block.y, np.full(len(block), mean)))
    )


def _typical_means(rows: Rows, family: Family) -> Floats:
    """The mean response, moved inside the range if need be; and one that is surely positive."""

    def totals(block: Block) -> Floats:
        starts = np.abs(family.starting_mean(block.y, 1.0))
        parts = block.y, starts, np.ones(len(block))
        return np.array([weighted_sum(block, part) for part in parts])

    total, starts, weight = rows.reduce(totals)
    low, high = family.mean_range
    mean, start = total / weight, starts / weight
    return np.array([mean if low < mean < high else start, start])


def _offset_range(block: Block) -> tuple[float, float]:
    offset = block.offset
    return (0.0, 0.0) if offset is None else (float(offset.min()), float(offset.max()))
