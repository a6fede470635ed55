"""Generalised least squares: estimate the covariance, and solve the whitened problem."""

from dataclasses import dataclass
from math import exp, inf

import numpy as np

from glmlite.arrays import Floats, Ints
from glmlite.covariance.model import Covariance, Errors
from glmlite.covariance.probes import unremarkable
from glmlite.design import Rows
from glmlite.design.blas import serial_blas
from glmlite.errors import ConvergenceWarning, DataError, LimitError, ModelError, warn
from glmlite.solvers.gls.deviance import Deviance, Point
from glmlite.solvers.gls.search import (
    NEGLIGIBLE,
    Minimum,
    accurate_derivatives,
    central_theta,
    descend,
    flat_directions,
    search,
)
from glmlite.solvers.triangle import Solution

# The design is whitened as a whole, in about five copies of this many entries (4 GB).
MOST_DESIGN_ENTRIES = 100_000_000
MOST_REFITS = 200
# A common factor of the standard deviations beyond exp(this) is kept out of the solution.
LARGEST_LOG_UNIT = 100.0


@dataclass(frozen=True)
class Estimate:
    """A fitted covariance, with the solution that it whitens."""

    errors: Errors
    solution: Solution
    log_determinant: float  # of the covariance's root, over sigma
    converged: bool
    flat: Floats  # directions of theta, one to a row, in which it is on a boundary


def check_size(rows: Rows) -> None:
    """Refuse a design too large to whiten in memory."""
    if rows.n * (rows.design.width + 1) > MOST_DESIGN_ENTRIES:
        raise LimitError(
            f"With a covariance structure, gls holds its {rows.n:,} x {rows.design.width:,} design "
            f"in memory, and the limit is {MOST_DESIGN_ENTRIES:,} entries. Use fewer rows or "
            "columns, or lm with clustered standard errors."
        )


def fit_gls(rows: Rows, ordinary: Solution, covariance: Covariance, restricted: bool) -> Estimate:
    """Maximise the likelihood, starting from the ordinary least-squares solution."""
    if ordinary.rss <= 1e-28 * (ordinary.effects @ ordinary.effects):
        raise DataError("The model fits the response exactly, so its errors have no covariance.")
    with serial_blas, np.errstate(all="ignore"):
        columns = _orthonormal_columns(rows, ordinary, covariance)
        minimum = search(Deviance(covariance, columns, restricted))
        if minimum.point.value == inf:
            raise ModelError(
                "The covariance is singular at its fixed or starting values. Give other values; "
                "for a spatial correlation, a shorter range or a nugget."
            )
        settled = True
        if covariance.uses_fitted:
            minimum, covariance, settled = _settle(rows, ordinary, covariance, columns, minimum)
        flat = flat_directions(minimum)
        _judge(minimum, flat, settled)
    point = minimum.point
    log_unit = point.log_unit if abs(point.log_unit) > LARGEST_LOG_UNIT else 0.0
    log_determinant = point.log_determinant + rows.n * (point.log_unit - log_unit)
    return Estimate(
        Errors(covariance, point.theta, log_unit),
        _solution(point, ordinary, exp(log_unit - point.log_unit)),
        log_determinant,
        minimum.converged and settled,
        flat,
    )


def _orthonormal_columns(rows: Rows, ordinary: Solution, covariance: Covariance) -> Floats:
    """[X y] times the inverse of its triangle, by place. The search is then free of units."""
    root, beta, length = ordinary.root, ordinary.beta, ordinary.triangle[-1, -1]
    columns = rows.collect(
        lambda block: np.vstack(
            [block.times(root), (block.y - block.linear_predictor(beta)) / length]
        )
    )
    return columns.take(covariance.groups.rows, axis=1)


def _solution(point: Point, ordinary: Solution, factor: float = 1.0) -> Solution:
    return Solution.of(factor * point.triangle @ ordinary.triangle, ordinary.aliasing)


def _settle(
    rows: Rows, ordinary: Solution, covariance: Covariance, columns: Floats, minimum: Minimum
) -> tuple[Minimum, Covariance, bool]:
    """Refit until the fitted values are those that the variances were taken from."""
    restricted = minimum.point.deviance.restricted
    beta, share, last_move = ordinary.beta, 1.0, np.zeros(ordinary.rank)
    for _ in range(MOST_REFITS):
        solution = _solution(minimum.point, ordinary)
        change = solution.beta - beta
        # In standard errors.
        move = solution.triangle[:-1, :-1] @ change[solution.kept] * (rows.n / solution.rss) ** 0.5
        if move @ move < 1e-14:
            return minimum, covariance, True
        overshot = move @ last_move < -0.5 * (last_move @ last_move)
        share, last_move = share / 2 if overshot else min(1.2 * share, 1), move
        beta = beta + share * change
        updated = covariance.at_fitted(fitted_values(rows, beta)[covariance.groups.rows])
        deviance = Deviance(updated, columns, restricted)
        deviance.confine(minimum.point.theta)
        following = descend(deviance, minimum.point.theta)
        if not following.converged:
            break
        minimum, covariance = following, updated
    return minimum, covariance, bool(last_move @ last_move < 1e-8)


def fitted_values(rows: Rows, beta: Floats) -> Floats:
    """The linear predictor of every row."""
    return rows.collect(lambda block: block.linear_predictor(beta))


def involved(directions: Floats) -> Ints:
    """The entries of theta that have a real part in any of these directions."""
    return np.flatnonzero(np.square(directions).sum(axis=0) > 0.01)


def _judge(minimum: Minimum, flat: Floats, settled: bool) -> None:
    """Refuse parameters that the likelihood ignores, and warn of those without a proper peak."""
    point = minimum.point
    model = point.deviance.covariance
    if len(flat) and len(ignored := _ignored(point.deviance, flat)):
        raise ModelError(
            f"The data cannot identify {model.describe(involved(ignored))}: the likelihood is the "
            "same whatever the value. The formula or another structure may already account for "
            "it, or a stratum may be too small. Leave it out, or fix its value."
        )
    if not minimum.converged:
        steepest = np.argsort(-np.nan_to_num(np.abs(point.gradient)))[:1]
        warn(
            f"gls did not converge: the likelihood still rises with {model.describe(steepest)}, "
            "and may have no maximum. Try a simpler structure.",
            ConvergenceWarning,
        )
    elif not settled:
        warn(
            "gls did not converge: the fitted values and the variances that depend on them keep "
            "changing. Use a column as the variance covariate, as in form = ~ x.",
            ConvergenceWarning,
        )
    elif len(flat):
        warn(
            f"The estimate of {model.describe(involved(flat))} is on the boundary of its range, "
            "so it has no interval. A simpler structure may fit as well.",
            ConvergenceWarning,
        )
    elif len(extreme := model.nearly_singular(point.theta)):
        warn(
            f"The estimate of {model.describe(extreme)} is all but on the boundary, where the "
            "correlation is singular, so the standard errors are unreliable. Try a lower order.",
            ConvergenceWarning,
        )


def _ignored(deviance: Deviance, flat: Floats) -> Floats:
    """The combinations of `flat` along which the deviance is level at unrelated thetas too."""
    centre = central_theta(deviance.covariance.scans())
    shifts = 0.4 * unremarkable((len(flat) + 2) * len(centre))
    slopes = np.array([deviance(centre + s).gradient for s in shifts.reshape(-1, len(centre))])
    slopes = slopes[np.isfinite(slopes).all(axis=1)]
    if len(slopes) < len(flat):
        return flat[:0]
    _, sizes, combinations = np.linalg.svd(slopes @ flat.T, full_matrices=False)
    return np.asarray(combinations[sizes < NEGLIGIBLE * (1 + np.abs(slopes).max())] @ flat)


def parameter_root(rows: Rows, ordinary: Solution, estimate: Estimate, restricted: bool) -> Floats:
    """A root of the covariance of theta and log sigma, with any boundary estimates held fixed."""
    errors, size = estimate.errors, len(estimate.errors.theta)
    with serial_blas, np.errstate(all="ignore"):
        columns = _orthonormal_columns(rows, ordinary, errors.covariance)
        deviance = Deviance(errors.covariance, columns, restricted)
        inner = np.linalg.eigh(estimate.flat.T @ estimate.flat)[1][:, : size - len(estimate.flat)]
        hessian, slopes = accurate_derivatives(deviance, errors.theta)
        information = inner.T @ hessian @ inner / 2
        if not (estimate.converged and np.isfinite(information).all()):
            return np.full((size + 1, 1), np.nan)
        curvatures, directions = np.linalg.eigh(information)
        root = inner @ directions / np.sqrt(curvatures)
    own = np.append(np.zeros(size), (2 * deviance.powers[-1]) ** -0.5)
    return np.column_stack([np.vstack([root, slopes @ root]), own])
