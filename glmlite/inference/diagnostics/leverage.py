"""Leverages: the diagonal of the hat matrix, without the matrix."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from glmlite.arrays import Floats, lengths
from glmlite.design import Block, Design
from glmlite.solvers.triangle import Solution

EPSILON = float(np.finfo(float).eps)
# Working on codes beats dummy columns from this width, but it squares the condition number.
FEWEST_CODED_COLUMNS = 32
MOST_INFLATION = 1e6


def inflation(solution: Solution) -> float:
    """About the squared condition number of the design, once its columns have length one."""
    norms = lengths(solution.triangle[:, :-1], 0)
    return float(np.square(solution.root[solution.kept] * norms[:, None]).sum())


def works_on_codes(design: Design, solution: Solution) -> bool:
    """Whether to leave factors as codes: it is faster, and costs no digit that matters."""
    coded = design.width - design.dense_width
    return coded >= FEWEST_CODED_COLUMNS and inflation(solution) < MOST_INFLATION


def rounding_near_one(design: Design, solution: Solution) -> float:
    """How far below 1 rounding can leave a leverage that is exactly 1."""
    growth = inflation(solution) ** (1 if design.large else 0.5)
    return min(32 * EPSILON * growth, 1e-8)


def variance_function(design: Design, solution: Solution) -> Callable[[Block], Floats]:
    """The variance of each row's linear predictor, up to the dispersion."""
    root = solution.root
    if works_on_codes(design, solution):
        return _quadratic_form(design, root @ root.T)
    return lambda block: block.squared_norms(root)


def leverage_function(design: Design, solution: Solution) -> Callable[[Block, Floats], Floats]:
    """The leverages of a block's rows, given their weights in the solve."""
    variances, highest = (
        variance_function(design, solution),
        1 - rounding_near_one(design, solution),
    )

    def leverages(block: Block, weights: Floats) -> Floats:
        values = variances(block)
        values *= weights
        values[values > highest] = 1
        return values

    return leverages


def _quadratic_form(design: Design, matrix: Floats) -> Callable[[Block], Floats]:
    """x' matrix x for each row x, by looking up its cells in small tables."""
    dense, pieces = design.dense_columns, design.pieces
    by_cell = [piece.coding @ matrix[piece.columns] for piece in pieces]

    def between(left: int, right: int) -> Floats:
        table: Floats = pieces[right].coding @ by_cell[left][:, pieces[right].columns].T
        return table.diagonal().copy() if pieces[left].factors == pieces[right].factors else table

    alone = [(index, index) for index in range(len(pieces))]
    tables = {pair: between(*pair) for pair in (*alone, *combinations(range(len(pieces)), 2))}
    square, with_dense = matrix[dense][:, dense], [2 * part[:, dense] for part in by_cell]

    def form(block: Block) -> Floats:
        total: Floats = np.einsum("ij,ij->j", square @ block.dense, block.dense)
        codes = [own for own, _ in block.coded]
        slopes = [1.0 if slope is None else slope for _, slope in block.coded]
        for table, own, slope in zip(with_dense, codes, slopes, strict=True):
            total += slope * np.einsum("ji,ij->j", table[own], block.dense)
        for (left, right), table in tables.items():
            entries = table[codes[left]] if table.ndim == 1 else table[codes[right], codes[left]]
            total += (1 + (left != right)) * entries * slopes[left] * slopes[right]
        return total

    return form
