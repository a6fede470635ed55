"""Whether the likelihood has its maximum at infinity, or on the edge of the domain.

A row whose y is at an end of the range of means (a zero count, a failure, a success) pulls its
mean towards that end. There is separation when some direction of the coefficients moves such
rows only the way they pull, and leaves all other rows alone.
"""

from collections.abc import Callable, Sequence
from math import sqrt

import numpy as np

from glmlite.arrays import Bools, Floats, Ints
from glmlite.design import Block, Rows
from glmlite.families import Family
from glmlite.solvers.glm.edges import distance_to_edge, edge_side
from glmlite.solvers.glm.scoring import Point, Step
from glmlite.solvers.least_squares import factorise
from glmlite.solvers.triangle import Solution, invert_triangle, merge_triangles, triangularise
from glmlite.solvers.working import working

# Well under 1, because the step may rest on the weights of one iteration before.
SAFE_SHARE = 0.1
NEAR_EDGE = 1e-4
ON_EDGE = 1e-6
SLACK = 1e-7
ROWS_PER_ROUND = 256
MOST_ROUNDS = 200


def separated_columns(rows: Rows, family: Family, step: Step) -> Ints | None:
    """The coefficients that run off to infinity, if any do, given the step after the last."""
    # If the step removes less than all of each row's working residual, the weighted residuals
    # that remain balance exactly with every pull still in force, so no such direction exists
    # (Stiemke's theorem). The first test bounds that share without a pass over the rows.
    if not family.response_reaches_range or step.gain < step.origin.margin * SAFE_SHARE**2:
        return None
    beta, change = step.origin.beta, step.change

    def pulls(block: Block) -> tuple[Floats, Floats, Bools]:
        local = working(block, family, beta)
        pull = np.sign(local.residuals) * _at_unreachable_edge(family, block.y)
        share = np.abs(pull) * block.times(change) / np.where(pull, local.residuals, 1)
        distance = distance_to_edge(family, local.mu)
        share[(pull != 0) & (distance < ON_EDGE)] = 1  # too light for the step to have felt it
        return pull, share, (pull != 0) & ((distance < NEAR_EDGE) | ~(share < 0.01))

    if rows.reduce(lambda block: bool((pulls(block)[1] < SAFE_SHARE).all()), lambda a, b: a and b):
        return None
    # Only suspect rows can move, so the direction lies in the null space of all the others.
    others = factorise(rows, lambda block: 1.0 - pulls(block)[2])
    basis = _beyond_aliasing(others.aliasing.null_space, step.solution)
    if not basis.shape[1]:
        return None

    def suspects(block: Block) -> Floats:
        pull, _, suspect = pulls(block)
        return (block.times(basis) * pull)[:, suspect]

    direction = _rising_direction(rows, suspects)
    if direction is None:
        return None
    direction, lengths = basis @ direction, _column_lengths(rows)
    moves = np.abs(rows.design.unshift(direction)) * lengths
    return np.flatnonzero(moves > 1e-6 * (np.abs(direction) * lengths).max())


def open_sides(rows: Rows, family: Family, solution: Solution, chosen: Sequence[int]) -> Bools:
    """Whether each chosen coefficient can fall, and can rise, for ever at no cost in deviance."""
    beta = solution.beta
    others = factorise(rows, lambda block: 1.0 - _at_unreachable_edge(family, block.y))
    basis = _beyond_aliasing(others.aliasing.null_space, solution)

    def moves(block: Block) -> Floats:
        pull = np.sign(working(block, family, beta).residuals)
        return (block.times(basis) * pull)[:, _at_unreachable_edge(family, block.y)]

    lengths = _column_lengths(rows)[:, None]
    aims = rows.design.unshift(basis)
    aims[np.abs(aims) * lengths <= SLACK * (np.abs(basis) * lengths).max(axis=0)] = 0
    sides = np.zeros((len(chosen), 2), dtype=bool)
    for row, aim in enumerate(aims[list(chosen)]):
        if aim.any():
            sides[row] = [_rising_direction(rows, moves, way) is not None for way in (-aim, aim)]
    return sides


def _column_lengths(rows: Rows) -> Floats:
    return np.asarray(np.linalg.norm(factorise(rows).compressed(), axis=0)[:-1])


def _at_unreachable_edge(family: Family, y: Floats) -> Bools:
    """Rows whose y only an infinite linear predictor would fit."""
    # Not a test for infinity, since tan(pi / 2) is finite in floating point.
    low, high = np.abs(family.link.link(np.array(family.mean_range, dtype=float))) > 1e15
    side = edge_side(family, y)
    return np.asarray((low & (side < 0)) | (high & (side > 0)))


def _beyond_aliasing(null_space: Floats, solution: Solution) -> Floats:
    """The basis vectors that involve no aliased coefficient; the rest move no row at all."""
    aliased = solution.aliasing.aliased
    return null_space[:, ~null_space[aliased].any(axis=0)]


def _rising_direction(
    rows: Rows, moves: Callable[[Block], Floats], aim: Floats | None = None
) -> Floats | None:
    """A u with u @ moves >= 0 in every column and u @ aim > 0, by linear programming.

    The default aim is the sum of the columns.

    Constraints join the programme only once a trial u breaks them, so it stays small.
    """
    from scipy.optimize import linprog

    # In orthonormal coordinates, a real direction stands well clear of the solver's tolerance.
    triangle = rows.reduce(lambda block: triangularise(moves(block).copy()), merge_triangles)
    axes = invert_triangle(triangle) * sqrt(rows.n)
    if not np.isfinite(axes).all():
        return None
    total = rows.reduce(lambda block: moves(block).sum(axis=1))
    gains = total @ axes if aim is None else aim @ axes / np.abs(aim @ axes).max()

    def broken_by(trial: Floats) -> Floats:
        return rows.reduce(
            lambda block: _most_broken(moves(block).T @ axes, trial),
            lambda a, b: _most_broken(np.vstack([a, b]), trial),
        )

    constraints = np.empty((0, len(total)))
    for _ in range(MOST_ROUNDS):
        zeros = np.zeros(len(constraints))
        result = linprog(-gains, -constraints, zeros, bounds=(-1, 1))
        if not result.success or -result.fun < 1e3 * SLACK:
            return None
        added = broken_by(result.x)
        if not len(added):
            return np.asarray(axes @ result.x)
        constraints = np.vstack([constraints, added])
    return None


def _most_broken(constraints: Floats, trial: Floats) -> Floats:
    values = constraints @ trial
    _, first = np.unique(np.minimum(values, 0), return_index=True)
    worst = first[:ROWS_PER_ROUND]
    return constraints[worst[values[worst] < -10 * SLACK]]


def near_boundary(rows: Rows, family: Family, point: Point) -> bool:
    """Whether some mean is all but at an end of its range that the link makes finite."""
    if point.margin > NEAR_EDGE or not family.response_reaches_range:
        return False

    def touches(block: Block) -> bool:
        reachable = (edge_side(family, block.y) != 0) & ~_at_unreachable_edge(family, block.y)
        if not reachable.any():
            return False
        distance = distance_to_edge(family, working(block, family, point.beta).mu)
        return bool((distance[reachable] < ON_EDGE * max(distance.max(), 1)).any())

    return rows.reduce(touches, lambda a, b: a or b)
