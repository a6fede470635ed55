"""Groups of rows, and the middle of a sandwich that allows any correlation within each.

Scores are rotated by `solution.root`, which makes the weighted design orthonormal.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import sparse

from glmlite.arrays import Floats, Ints
from glmlite.design import Block, Design, Rows
from glmlite.errors import DataError
from glmlite.formula import model_terms
from glmlite.frame import Factor, Matrix, ModelFrame
from glmlite.frame.coercion import is_missing
from glmlite.inference.leverage import rounding_near_one, works_on_codes
from glmlite.solvers.triangle import Solution
from glmlite.solvers.working import Linearisation

BATCH_ENTRIES = 1 << 21


def cluster_codes(frame: ModelFrame, cluster: object) -> list[Ints]:
    """For each way of clustering, the cluster of each row, numbered from 0 without gaps."""
    if isinstance(cluster, pd.DataFrame):
        ways = [_codes(frame, column, str(name)) for name, column in cluster.items()]
    elif isinstance(cluster, str):
        terms = model_terms("~" + cluster.strip().removeprefix("~"), frame.data.columns)
        ways = [
            crossed([_codes(frame, terms.variables[label], label) for label in labels])
            for labels in terms.terms
        ]
    else:
        ways = [_codes(frame, cluster, "cluster")]
    if not ways or not all(codes.any() for codes in ways):
        raise DataError("cluster must divide the rows of the fit into at least two groups.")
    return ways


def _codes(frame: ModelFrame, expression: object, label: str) -> Ints:
    value = frame.evaluate(expression, label)
    if isinstance(value, Matrix):
        raise DataError("To cluster in several ways, pass a data frame or text like 'firm + year'.")
    if (missing := is_missing(value)).any():
        raise DataError(
            f"The cluster '{label}' is missing in {missing.sum():,} of the fit's rows, first at "
            f"index {frame.label(missing * 1.0).idxmax()}. Fill it in, or refit without them."
        )
    return pd.factorize(value.codes if isinstance(value, Factor) else value)[0]


def crossed(ways: Sequence[Ints]) -> Ints:
    """The groups of rows that agree in every way."""
    return reduce(lambda left, right: pd.factorize(left * (right.max() + 1) + right)[0], ways)


def clustered_meat(
    rows: Rows, linearisation: Linearisation, solution: Solution, ways: list[Ints], type: str
) -> Floats:
    """The variance of the rotated score. Several ways combine by inclusion and exclusion."""
    meat = np.zeros((solution.rank, solution.rank))
    for size in range(1, len(ways) + 1):
        for codes in map(crossed, combinations(ways, size)):
            if type in ("HC0", "HC1"):
                part = _plain_meat(rows, linearisation, solution, codes)
                part *= 1 + 1 / codes.max()  # G / (G - 1)
            else:
                part = _adjusted_meat(rows, linearisation, solution, codes, type)
            meat += part if size % 2 else -part
    return meat * (rows.n - 1) / (rows.n - solution.rank) if type == "HC1" else meat


def _plain_meat(
    rows: Rows, linearisation: Linearisation, solution: Solution, codes: Ints
) -> Floats:
    count = int(codes.max()) + 1

    def cluster_scores(block: Block) -> sparse.csr_array:
        local = linearisation(block)
        members = _one_per_row(local.weights * local.residuals, codes[block.rows], count)
        return members.T.tocsr() @ _sparse_columns(block)

    scores, root = rows.reduce(cluster_scores), solution.root[_column_order(rows.design)]
    if works_on_codes(rows.design, solution) and scores.nnz < 0.05 * count * len(root):
        return np.asarray(root.T @ ((scores.T @ scores) @ root))
    step = max(BATCH_ENTRIES // len(root), 1)
    batches = (scores[start : start + step].toarray() @ root for start in range(0, count, step))
    return np.asarray(sum(batch.T @ batch for batch in batches))


def _adjusted_meat(
    rows: Rows, linearisation: Linearisation, solution: Solution, codes: Ints, type: str
) -> Floats:
    """Multiply each cluster's residuals by a power of I - H, for H its part of the hat matrix."""

    def weighted(block: Block) -> list[tuple[sparse.csr_array, Floats, Floats]]:
        local = linearisation(block)
        return [(_sparse_columns(block), np.sqrt(local.weights), local.residuals)]

    matrices, all_scales, all_residuals = zip(*rows.reduce(weighted), strict=True)
    matrix, scales = sparse.vstack(matrices, format="csr"), np.concatenate(all_scales)
    residuals = np.concatenate(all_residuals) * scales
    root = solution.root[_column_order(rows.design)]
    power = -0.5 if type == "HC2" else -1.0
    negligible = max(rounding_near_one(rows.design, solution), 1e-10)

    def adjusted(hat: Floats, vectors: Floats) -> Floats:
        shares, axes = np.linalg.eigh(hat)
        # What a cluster alone determines, such as its own intercept, leaves no residual.
        factors = np.where(1 - shares > negligible, 1 - shares, np.inf) ** power
        return np.asarray(axes @ (factors[..., None] * (axes.swapaxes(1, 2) @ vectors)))

    meat = np.zeros((solution.rank, solution.rank))
    for members in _equal_clusters(codes, solution.rank):
        tall = (matrix[members.ravel()] @ root).reshape(*members.shape, -1)
        tall *= scales[members, None]
        wide, errors = tall.swapaxes(1, 2), residuals[members, None]
        if members.shape[1] < solution.rank:
            scores = wide @ adjusted(tall @ wide, errors)
        else:
            scores = adjusted(wide @ tall, wide @ errors)
        meat += scores[..., 0].T @ scores[..., 0]
    return meat


def _equal_clusters(codes: Ints, width: int) -> Iterator[Ints]:
    """Batches of clusters of one size, as their rows: one cluster to a line."""
    sizes = np.bincount(codes)
    order, starts = np.argsort(codes, kind="stable"), np.cumsum(sizes) - sizes
    for size in np.unique(sizes):
        firsts, step = starts[sizes == size], max(BATCH_ENTRIES // (size * width), 1)
        for start in range(0, len(firsts), step):
            yield order[firsts[start : start + step, None] + np.arange(size)]


def _one_per_row(values: Floats, columns: Ints, width: int) -> sparse.csr_array:
    return sparse.csr_array((values, columns, np.arange(len(values) + 1)), (len(values), width))


def _sparse_columns(block: Block) -> sparse.csr_array:
    """The block's design, with its columns in `_column_order`."""
    width, n = block.dense.shape
    entries = (block.dense.T.ravel(), np.tile(np.arange(width), n), np.arange(n + 1) * width)
    parts = [sparse.csr_array(entries, (n, width))]
    for piece, (codes, slope) in zip(block.design.pieces, block.coded, strict=True):
        cells = _one_per_row(np.ones(n) if slope is None else slope, codes, piece.cells)
        parts.append(cells @ sparse.csr_array(piece.coding))
    return sparse.hstack(parts, format="csr") if block.coded else parts[0]


def _column_order(design: Design) -> Ints:
    dense = np.arange(design.width)[design.dense_columns]
    return np.concatenate([dense, *(piece.columns for piece in design.pieces)])
