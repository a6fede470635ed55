"""Clustered covariances when the rows come in chunks: only each cluster's total score is kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, combinations

import numpy as np
import pandas as pd
from scipy import sparse

from glmlite.arrays import Floats, Ints
from glmlite.design import Rows
from glmlite.errors import DataError
from glmlite.frame import Factor, Matrix, is_chunked
from glmlite.frame.chunked.data import check_room
from glmlite.frame.coercion import is_missing
from glmlite.inference.robust import clusters
from glmlite.solvers.triangle import Solution
from glmlite.solvers.working import Linearisation


@dataclass(frozen=True)
class _Scores:
    """A score for each row of `keys`. Until they are merged, a cluster may have several."""

    keys: pd.DataFrame
    scores: sparse.csr_array

    @classmethod
    def merged(cls, parts: Sequence["_Scores"]) -> "_Scores":
        codes, keys = _distinct(pd.concat([part.keys for part in parts]))
        members = clusters.one_per_row(np.ones(len(codes)), codes, len(keys)).T.tocsr()
        scores = members @ sparse.vstack([part.scores for part in parts], format="csr")
        check_room(len(keys), scores.nnz // len(keys), "A table of scores, one row a cluster,")
        return cls(keys, scores)


def chunked_meat(
    rows: Rows, linearisation: Linearisation, solution: Solution, cluster: object, type: str
) -> Floats | None:
    """As `clustered_meat`, in one pass. None if that needs the rows in memory, or has them."""
    frame = rows.frame
    if not (is_chunked(frame) and isinstance(cluster, str)):
        return None
    terms = clusters.cluster_terms(frame, cluster)
    if type not in ("HC0", "HC1") or not (extended := frame.with_extras(terms.variables)):
        check_room(rows.n, rows.design.dense_width + 2, f"{type} clustered by {cluster}")
        return None
    sizes = range(1, len(terms.terms) + 1)
    subsets = [ways for size in sizes for ways in combinations(terms.terms, size)]
    groupings = [list(dict.fromkeys(chain(*ways))) for ways in subsets]

    def visit(part: Rows) -> list[list[_Scores]]:
        table = pd.DataFrame({label: _keys(part, label) for label in terms.predictors})
        found = (_distinct(table[labels]) for labels in groupings)
        return [
            [_Scores(keys, clusters.scores(part, linearisation, codes))] for codes, keys in found
        ]

    totals = Rows(extended, rows.design).by_chunk(visit, lambda a, b: list(map(_add, a, b)))
    merged = [_Scores.merged(parts).scores for parts in totals]
    clusters.check_groups([scores.shape[0] for scores in merged])
    meats = [clusters.plain_meat(rows.design, solution, scores) for scores in merged]
    return clusters.combined(meats, list(map(len, subsets)), rows.n, type)


def _keys(rows: Rows, label: str) -> "Floats | pd.Index[str]":
    value = rows.frame.extras[label]
    if isinstance(value, Matrix):
        raise DataError(clusters.SEVERAL_WAYS)
    if is_missing(value).any():
        raise DataError(
            f"The cluster '{label}' is missing in some of the fit's rows. Fill it in, or refit "
            "without them."
        )
    return pd.Index(value.levels)[value.codes] if isinstance(value, Factor) else value


def _distinct(keys: pd.DataFrame) -> tuple[Ints, pd.DataFrame]:
    codes = clusters.crossed([pd.factorize(column)[0] for _, column in keys.items()])
    return codes, keys.iloc[np.unique(codes, return_index=True)[1]]


def _add(left: list[_Scores], right: list[_Scores]) -> list[_Scores]:
    """Merging only when the later parts outgrow the first keeps the total work linear."""
    first, *rest = parts = left + right
    is_due = sum(len(part.keys) for part in rest) >= len(first.keys)
    return [_Scores.merged(parts)] if is_due else parts
