"""Iterative refinement of an ill-conditioned least-squares fit.

The residual r and the gradient X'r cancel heavily, so both are computed to about 22 digits. Each
array is split into a coarse part, whose products BLAS adds without rounding, and a small rest.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import sqrt

import numpy as np

from glmlite.arrays import Floats, lengths
from glmlite.design import Block, Rows
from glmlite.solvers.triangle import Solution

# Refine beyond this condition number, or when cancellation costs a coefficient this factor.
MOST_CONDITION = 300
MOST_AMPLIFICATION = 1e4
MOST_STEPS = 4

Problem = Callable[[Block], tuple[Floats, Floats | None]]  # a block's response and weights


def needs_refinement(solution: Solution) -> bool:
    """Whether the first-order error bound shows cancellation or ill-conditioning."""
    if not solution.rank:
        return False
    norms, residual = lengths(solution.triangle, 0), sqrt(solution.rss)
    spread, sizes = lengths(solution.root, 1), np.abs(solution.beta)
    if solution.rank < len(sizes):
        spread, sizes = spread[solution.kept], sizes[solution.kept]
    if spread.dot(norms[:-1]) > MOST_CONDITION * sqrt(solution.rank):
        return True
    error = float(sizes.dot(norms[:-1])) + norms.item(-1)
    # A coefficient far inside its own noise has no digits worth recovering.
    excess = error / MOST_AMPLIFICATION - residual
    return excess > 0 and bool((spread * excess > sizes).any())


def refine(rows: Rows, problem: Problem, solution: Solution) -> Solution:
    """Correct the coefficients and the residual sum of squares."""
    beta, root, rss = solution.beta, solution.root, solution.rss
    condition = lengths(solution.triangle[:, :-1], 0) @ np.abs(root[solution.kept])
    for _ in range(MOST_STEPS):
        sums = rows.reduce(partial(_gradient, beta=beta, problem=problem))
        sums = sums.sum(axis=0)
        if not np.isfinite(sums).all():
            break
        effects = sums[:-1] @ root
        step = root @ effects
        beta, rss = beta + step, max(float(sums[-1] - effects @ effects), 0.0)
        # Each step shrinks the error by about the condition number times the rounding unit.
        if (np.abs(step) * condition.max() <= np.abs(beta)).all():
            break
    if solution.rank == rows.n:
        rss = 0.0
    triangle = solution.triangle.copy()
    triangle[-1, -1] = np.sqrt(rss)
    return replace(solution, triangle=triangle, beta=beta, rss=rss)


def _gradient(block: Block, beta: Floats, problem: Problem) -> Floats:
    """X'Wr and then r'Wr, as an exact part and a small rest, which meet only at the end."""
    sums = np.zeros((2, len(beta) + 1))
    z, weights = problem(block)
    for rows, columns in block.stretches():
        bits = (51 - max(columns.shape).bit_length()) // 2
        sizes = _power_of_two(np.maximum(columns.max(axis=1), -columns.min(axis=1)))
        coarse = _round(columns, sizes[:, None], bits)
        fine = columns - coarse
        scaled = beta * sizes
        coarse_beta = _round(scaled, _power_of_two(np.abs(scaled).max()), bits) / sizes
        leading = z[rows] - coarse_beta @ coarse
        trailing = (coarse_beta - beta) @ coarse - beta @ fine
        residual = weighted = leading + trailing
        if weights is not None:
            leading, trailing = residual * weights[rows], np.zeros_like(residual)
            weighted = leading
        head = _round(weighted, _power_of_two(np.abs(weighted).max()), bits)
        tail = (leading - head) + trailing
        sums[0, :-1] += coarse @ head
        sums[1, :-1] += coarse @ tail + fine @ weighted
        sums[1, -1] += residual @ weighted
    return sums


def _power_of_two(size: Floats) -> Floats:
    return np.asarray(np.ldexp(1.0, np.frexp(size)[1]))


def _round(values: Floats, size: Floats, bits: int) -> Floats:
    """Round to a multiple of size / 2**bits."""
    large = size * (1.5 * 2.0 ** (52 - bits))
    rounded = values + large
    rounded -= large
    return rounded
