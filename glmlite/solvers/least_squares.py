"""Weighted least squares over row blocks: by cross-products when that is safe, else by QR."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from math import hypot, sqrt

import numpy as np

from glmlite.arrays import LEAST_SQUARE, Floats, Ints, lengths
from glmlite.design import Block, Rows
from glmlite.design.block import assemble
from glmlite.design.design import exact_shift
from glmlite.solvers.cholesky import MOST_INFLATION, tentative_triangle, trusted_inverse
from glmlite.solvers.magnitudes import check_linear_range
from glmlite.solvers.refinement import Problem, needs_refinement, refine
from glmlite.solvers.triangle import (
    TOLERANCE,
    Aliasing,
    Solution,
    merge_triangles,
    solve_triangle,
    triangularise,
)

# A single narrow QR costs little, so a linear model gives up fewer digits before turning to it.
CHEAP_QR_COLUMNS = 32
INFLATION_WHEN_QR_IS_CHEAP = 1e4
MAGNIFICATION = 2.0**500  # after this, the least number has a square

Summary = list[Floats]


class LeastSquares:
    """Solves one or more weighted problems on the same rows.

    The first solve settles which columns are aliased, and later ones keep to that. `summarise`,
    `adder` and `finish` are the parts of `solve`, for a caller that wants more from the same pass.
    """

    def __init__(self, rows: Rows, tol: float = TOLERANCE, aliasing: Aliasing | None = None):
        self.rows = rows
        self.tol = tol
        self.aliasing = aliasing
        self.by_cross_products = rows.design.large
        self.most_inflation = MOST_INFLATION

    def solve(self, problem: Problem) -> Solution:
        """Regress the response that `problem` gives for each block on the design."""
        summarise, by_cross_products = self.summarise, self.by_cross_products
        summary = self.rows.reduce(
            lambda block: summarise(block, *problem(block), by_cross_products), self.adder()
        )
        return self.finish(summary, problem)

    @staticmethod
    def summarise(
        block: Block, z: Floats, weights: Floats | None, by_cross_products: bool
    ) -> Summary:
        """All that the solver needs from one block."""
        if by_cross_products:
            return block.cross_products(z, weights)
        if not block.design.large:
            return [_weighted_triangle(block.dense, z, weights)]
        triangles = (
            _weighted_triangle(columns, z[rows], None if weights is None else weights[rows])
            for rows, columns in block.stretches()
        )
        return [reduce(merge_triangles, triangles)]

    def adder(self) -> Callable[[Summary, Summary], Summary]:
        """How two summaries combine."""
        return _add_sums if self.by_cross_products else _add_triangles

    def finish(self, summary: Summary, problem: Problem) -> Solution:
        """Solve from the summary of all rows, going back to them if it will not do."""
        with self.rows.solving():
            if self.by_cross_products:
                solution = self._from_cross_products(summary, problem)
            else:
                solution = self._from_triangle(summary[0])
        if solution is None:
            self.by_cross_products = False
            return self.solve(problem)
        self.aliasing = solution.aliasing
        return solution

    def _from_triangle(self, triangle: Floats) -> Solution:
        if self.aliasing is None:
            return solve_triangle(triangle, self.rows.design, self.tol)
        if self.aliasing.null_space.size:
            triangle = triangularise(triangle.T[self._kept_and_response(self.aliasing)])
        return Solution.of(triangle, self.aliasing)

    def _gram(self, summary: Summary) -> Floats:
        gram = assemble(self.rows.design, summary)
        if self.aliasing is None or not self.aliasing.null_space.size:
            return gram
        columns = self._kept_and_response(self.aliasing)
        return np.asarray(gram[np.ix_(columns, columns)])

    def _from_cross_products(self, summary: Summary, problem: Problem) -> Solution | None:
        triangle = tentative_triangle(self._gram(summary))
        if triangle is None or (inverse := trusted_inverse(triangle, self.most_inflation)) is None:
            return None
        doubtful = np.flatnonzero(triangle.diagonal() == 0)
        if len(doubtful) and self.aliasing is not None:
            return None
        if self.aliasing is None:
            solution = solve_triangle(triangle, self.rows.design, self.tol)
        else:
            solution = Solution.of(triangle, self.aliasing)
        if not len(doubtful):
            whole = solution.rank == len(triangle) - 1
            return replace(solution, inverse=inverse[:-1, :-1]) if whole else solution
        # Put what is really left of those columns on the diagonal, and see if they still go.
        directions = solution.aliasing.null_space[:, np.isin(solution.aliasing.aliased, doubtful)]
        # A column that seems to be all zeros may only be too small to square.
        gain = np.where(lengths(triangle[:, doubtful], 0) > sqrt(LEAST_SQUARE), 1.0, MAGNIFICATION)
        directions = directions * gain
        squares = self.rows.reduce(lambda block: _squares(block, directions, problem(block)[1]))
        triangle[doubtful, doubtful] = np.sqrt(squares) / gain
        confirmed = solve_triangle(triangle, self.rows.design, self.tol)
        return solution if confirmed.rank == solution.rank else None

    def _kept_and_response(self, aliasing: Aliasing) -> Ints:
        return np.append(aliasing.kept, self.rows.design.width)


def factorise(
    rows: Rows, weights: Callable[[Block], Floats] | None = None, tol: float = TOLERANCE
) -> Solution:
    """The factor and aliasing of the design alone."""

    def problem(block: Block) -> tuple[Floats, Floats | None]:
        # Any response will do that the design does not explain.
        arbitrary = np.sin(np.square(np.arange(1.0, len(block) + 1)))
        return arbitrary, None if weights is None else weights(block)

    return LeastSquares(rows, tol).solve(problem)


def _weighted_triangle(columns: Floats, z: Floats, weights: Floats | None) -> Floats:
    stacked = np.concatenate((columns, z[None]))
    if weights is not None:
        stacked *= np.sqrt(weights)
    return triangularise(stacked)


def _add_sums(left: Summary, right: Summary) -> Summary:
    return [first + second for first, second in zip(left, right, strict=True)]


def _add_triangles(left: Summary, right: Summary) -> Summary:
    return [merge_triangles(left[0], right[0])]


def _squares(block: Block, directions: Floats, weights: Floats | None, batch: int = 32) -> Floats:
    weights = np.ones(len(block)) if weights is None else weights
    starts = range(0, directions.shape[1], batch)
    return np.concatenate(
        [np.square(block.times(directions[:, start : start + batch])) @ weights for start in starts]
    )


def fit_linear(rows: Rows, tol: float = TOLERANCE) -> Solution:
    """Least squares of the response, less any offset, with the prior weights."""
    design = rows.design
    response = design.sample.get(rows.frame.terms.response or "")
    shift = 0.0
    if design.intercept and rows.frame.outline.offset is None and isinstance(response, np.ndarray):
        shift = exact_shift(response)

    def problem(block: Block) -> tuple[Floats, Floats | None]:
        if block.offset is not None:
            return block.y - block.offset, block.weights
        return (block.y - shift if shift else block.y), block.weights

    solver = LeastSquares(rows.for_one_pass(), tol)
    if design.width <= CHEAP_QR_COLUMNS:
        solver.most_inflation = INFLATION_WHEN_QR_IS_CHEAP
    solution = solver.solve(problem)
    spread = hypot(*solution.triangle[:, -1].tolist()) / sqrt(rows.n)
    check_linear_range(rows, hypot(spread, shift))
    if not solver.by_cross_products and needs_refinement(solution):
        solution = refine(rows, problem, solution)
    if shift:
        solution.triangle[0, -1] += solution.triangle[0, 0] * shift
        solution.beta[0] += shift
    return solution
