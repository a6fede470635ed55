"""Robust and clustered covariances."""

from math import sqrt

import numpy as np
import pandas as pd

from glmlite.arrays import Floats
from glmlite.design import Block, Rows
from glmlite.design.block import assemble
from glmlite.errors import ModelError, check_choice, warn
from glmlite.inference.diagnostics.leverage import EPSILON, leverage_function, works_on_codes
from glmlite.inference.protocol import LinearModel
from glmlite.solvers.triangle import Solution
from glmlite.solvers.working import Linearisation

Vcov = str | pd.DataFrame | Floats | None

TYPES = ("HC0", "HC1", "HC2", "HC3")


def shifted_root(fit: LinearModel, vcov: Vcov, cluster: object) -> Floats:
    """A root of the chosen covariance, for the design's shifted columns."""
    solution = fit.solution
    if vcov is None and cluster is None:
        return solution.root * sqrt(fit.dispersion)
    if vcov is not None and not isinstance(vcov, str):
        if cluster is not None:
            raise ModelError("Give either your own covariance matrix or cluster, not both.")
        return fit.rows.design.shifted(_given_root(fit, vcov))
    type = ("HC1" if fit.kind == "lm" else "HC0") if vcov is None else vcov
    check_choice("The covariance type", type, TYPES)
    if not fit.df_residual or not solution.rank:
        return solution.root * np.nan
    if cluster is None:
        refuse_correlated(fit, type, "Pass cluster=, with each correlated group in one cluster.")
        meat = _rowwise_meat(fit.whitened_rows, fit.linearisation, solution, type)
    else:
        meat = _clustered_meat(fit, cluster, type)
    root, indefinite = _matrix_root(meat)
    if indefinite:
        warn(
            "The covariance clustered in several ways is not positive semi-definite, so its "
            "negative part is set to zero. One of the ways may have too few clusters."
        )
    return solution.root @ root


def _clustered_meat(fit: LinearModel, cluster: object, type: str) -> Floats:
    from glmlite.inference.robust.chunked_clusters import chunked_meat
    from glmlite.inference.robust.clusters import (
        check_groups_are_whole,
        cluster_codes,
        clustered_meat,
    )

    problem = fit.whitened_rows, fit.linearisation, fit.solution
    if (meat := chunked_meat(*problem, cluster, type)) is not None:
        return meat
    ways = cluster_codes(fit.frame, cluster)
    check_groups_are_whole(fit.correlated_groups, ways)
    return clustered_meat(*problem, ways, type)


def describe_covariance(vcov: Vcov, cluster: object) -> str | None:
    """A line for a printout that used another covariance than the model's own."""
    if cluster is not None:
        by = f" by {cluster.strip(' ~')}" if isinstance(cluster, str) else ""
        return f"Standard errors: clustered{by}" + ("" if vcov is None else f" ({vcov})")
    if isinstance(vcov, str):
        return f"Standard errors: robust ({vcov})"
    return None if vcov is None else "Standard errors: from the given covariance matrix"


def refuse_correlated(fit: LinearModel, verb: str, advice: str) -> None:
    """Refuse what takes each row alone, if the fit ties rows together."""
    if fit.correlated_groups is not None:
        raise ModelError(
            f"{verb} takes each row alone, which has no meaning with correlated errors. {advice}"
        )


def _rowwise_meat(
    rows: Rows, linearisation: Linearisation, solution: Solution, type: str
) -> Floats:
    """The variance of the score, rotated by `solution.root`, when the rows are independent."""
    root, on_codes = solution.root, works_on_codes(rows.design, solution)
    power = {"HC2": 0.5, "HC3": 1.0}.get(type)
    leverages = leverage_function(rows.design, solution) if power else None

    def sums(block: Block) -> list[Floats]:
        local = linearisation(block)
        scores, exact = local.weights * local.residuals, np.zeros(1)
        if leverages and power:
            room = 1 - leverages(block, local.weights)
            scores /= np.where(room > 0, room, np.inf) ** power
            exact += np.count_nonzero(room == 0)
        if on_codes:
            return [exact, *block.cross_products(scores, np.square(scores))]
        rotated = (root.T @ columns * scores[part] for part, columns in block.stretches())
        return [exact, np.asarray(sum(stretch @ stretch.T for stretch in rotated))]

    exact, *totals = rows.reduce(sums, lambda left, right: list(map(np.add, left, right)))
    if exact.any():
        warn(
            f"Rows with leverage 1 ({exact[0]:,.0f} here) have no residual, so {type} leaves them "
            "out. The standard errors of the coefficients that they determine are too small."
        )
    meat = root.T @ assemble(rows.design, totals)[:-1, :-1] @ root if on_codes else totals[0]
    return meat * rows.n / (rows.n - solution.rank) if type == "HC1" else meat


def _matrix_root(matrix: Floats) -> tuple[Floats, bool]:
    """A root of a symmetric matrix's positive part, and whether it has a negative part."""
    values, vectors = np.linalg.eigh(matrix)
    largest = np.abs(values).max(initial=0)
    kept = values * (values > len(values) * EPSILON * largest)
    return vectors * np.sqrt(np.abs(kept)), bool((values < -1e-7 * largest).any())


def _given_root(fit: LinearModel, vcov: pd.DataFrame | Floats) -> Floats:
    """A root of the user's own matrix, which may leave out the aliased coefficients."""
    kept, width = fit.solution.kept, len(fit.names)
    if isinstance(vcov, pd.DataFrame) and not isinstance(vcov.columns, pd.RangeIndex):
        names = [fit.names[index] for index in kept]
        for name in names:
            if name not in vcov.index or name not in vcov.columns:
                raise ModelError(f"The covariance matrix has no row and column for {name!r}.")
        vcov = vcov.loc[names, names]
    matrix = np.asarray(vcov)
    if matrix.shape == (width, width):
        matrix = matrix[np.ix_(kept, kept)]
    if matrix.shape != (len(kept), len(kept)) or matrix.dtype.kind not in "fiu":
        raise ModelError(
            f"vcov must be one of {', '.join(map(repr, TYPES))}, or a {width} x {width} matrix "
            "of numbers with a row for each coefficient."
        )
    if not np.isfinite(matrix).all():
        raise ModelError("The covariance matrix has missing or infinite entries.")
    scale = np.sqrt(np.abs(matrix.diagonal()))
    scale[scale == 0] = 1
    scaled = matrix / scale / scale[:, None]
    own, indefinite = _matrix_root(scaled)
    if indefinite or not np.allclose(scaled, scaled.T, atol=1e-6):
        raise ModelError("The covariance matrix must be symmetric and positive semi-definite.")
    root = np.zeros((width, len(kept)))
    root[kept] = own * scale[:, None]
    return root
