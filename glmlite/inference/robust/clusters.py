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
from glmlite.errors import DataError, ModelError
from glmlite.formula import Terms, model_terms
from glmlite.frame import Factor, Matrix, ModelFrame
from glmlite.frame.coercion import is_missing
from glmlite.inference.diagnostics.leverage import rounding_near_one, works_on_codes
from glmlite.solvers.triangle import Solution
from glmlite.solvers.working import Linearisation

BATCH_ENTRIES = 1 << 21
SEVERAL_WAYS = "To cluster in several ways, pass a data frame or text like 'firm + year'."


def cluster_codes(frame: ModelFrame, cluster: object) -> list[Ints]:
    """For each way of clustering, the cluster of each row, numbered from 0 without gaps."""
    if isinstance(cluster, pd.DataFrame):
        ways = [_codes(frame, column, str(name)) for name, column in cluster.items()]
    elif isinstance(cluster, str):
        terms = cluster_terms(frame, cluster)
        ways = [
            crossed([_codes(frame, terms.variables[label], label) for label in labels])
            for labels in terms.terms
        ]
    else:
        ways = [_codes(frame, cluster, "cluster")]
    check_groups([int(codes.max()) + 1 for codes in ways])
    return ways


def cluster_terms(frame: ModelFrame, cluster: str) -> Terms:
    """Each term is one way of clustering."""
    return model_terms("~" + cluster.strip().removeprefix("~"), frame.data.columns)


def check_groups(counts: Sequence[int]) -> None:
    """Refuse a way of clustering that has one cluster."""
    if min(counts, default=0) < 2:
        raise DataError("cluster must divide the rows of the fit into at least two groups.")


def _codes(frame: ModelFrame, expression: object, label: str) -> Ints:
    value = frame.evaluate(expression, label, as_group=True)
    if isinstance(value, Matrix):
        raise DataError(SEVERAL_WAYS)
    if (missing := is_missing(value)).any():
        raise DataError(
            f"The cluster '{label}' is missing in {missing.sum():,} of the fit's rows, first at "
            f"index {frame.label(missing * 1.0).idxmax()}. Fill it in, or refit without them."
        )
    return pd.factorize(value.codes if isinstance(value, Factor) else value)[0]


def check_groups_are_whole(groups: Ints | None, ways: list[Ints]) -> None:
    """Refuse clusters that split a correlation structure's groups."""
    if groups is not None and crossed([groups, *ways]).max() > groups.max():
        raise ModelError(
            "cluster splits rows whose errors the model correlates. Cluster by the groups of the "
            "correlation structure, or by something that contains them."
        )


def crossed(ways: Sequence[Ints]) -> Ints:
    """The groups of rows that agree in every way."""
    return reduce(lambda left, right: pd.factorize(left * (right.max() + 1) + right)[0], ways)


def clustered_meat(
    rows: Rows, linearisation: Linearisation, solution: Solution, ways: list[Ints], type: str
) -> Floats:
    """The variance of the rotated score."""
    subsets = [some for size in range(len(ways)) for some in combinations(ways, size + 1)]
    meats = [
        plain_meat(rows.design, solution, scores(rows, linearisation, codes))
        if type in ("HC0", "HC1")
        else _adjusted_meat(rows, linearisation, solution, codes, type)
        for codes in map(crossed, subsets)
    ]
    return combined(meats, list(map(len, subsets)), rows.n, type)


def combined(meats: Sequence[Floats], ways: Sequence[int], n: int, type: str) -> Floats:
    """Inclusion and exclusion, given how many ways each meat's clusters cross."""
    meat = np.asarray(sum(m if size % 2 else -m for m, size in zip(meats, ways, strict=True)))
    return meat * (n - 1) / (n - len(meat)) if type == "HC1" else meat


def scores(rows: Rows, linearisation: Linearisation, codes: Ints) -> sparse.csr_array:
    """Each cluster's total score, with its columns in `_column_order`."""
    count, first = int(codes.max()) + 1, rows.first or 0

    def cluster_scores(block: Block) -> sparse.csr_array:
        local, own = linearisation(block), codes[block.rows.start - first :][: len(block)]
        members = one_per_row(local.weights * local.residuals, own, count)
        return members.T.tocsr() @ _sparse_columns(block)

    return rows.reduce(cluster_scores)


def plain_meat(design: Design, solution: Solution, scores: sparse.csr_array) -> Floats:
    """The rotated sum of squares of G clusters' scores, times G / (G - 1)."""
    count, root = scores.shape[0], solution.root[_column_order(design)]
    if works_on_codes(design, solution) and scores.nnz < 0.05 * count * len(root):
        meat = root.T @ ((scores.T @ scores) @ root)
    else:
        step = max(BATCH_ENTRIES // len(root), 1)
        batches = (scores[start : start + step].toarray() @ root for start in range(0, count, step))
        meat = sum(batch.T @ batch for batch in batches)
    return np.asarray(meat * count / (count - 1))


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


def one_per_row(values: Floats, columns: Ints, width: int) -> sparse.csr_array:
    """A matrix with one entry in each row."""
    return sparse.csr_array((values, columns, np.arange(len(values) + 1)), (len(values), width))


def _sparse_columns(block: Block) -> sparse.csr_array:
    """The block's design, with its columns in `_column_order`."""
    width, n = block.dense.shape
    entries = (block.dense.T.ravel(), np.tile(np.arange(width), n), np.arange(n + 1) * width)
    parts = [sparse.csr_array(entries, (n, width))]
    for piece, (codes, slope) in zip(block.design.pieces, block.coded, strict=True):
        cells = one_per_row(np.ones(n) if slope is None else slope, codes, piece.cells)
        parts.append(cells @ sparse.csr_array(piece.coding))
    return sparse.hstack(parts, format="csr") if block.coded else parts[0]


def _column_order(design: Design) -> Ints:
    dense = np.arange(design.width)[design.dense_columns]
    return np.concatenate([dense, *(piece.columns for piece in design.pieces)])
