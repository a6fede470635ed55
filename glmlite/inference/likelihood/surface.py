"""The log-likelihood of a linear or generalised linear model away from its maximum."""

from collections.abc import Mapping
from functools import partial
from math import inf, log, pi

import numpy as np

from glmlite.arrays import Floats
from glmlite.covariance.model import Errors
from glmlite.design import Design
from glmlite.errors import ModelError
from glmlite.inference.likelihood.profile import refit_holding
from glmlite.inference.likelihood.sums import glm_loglik, normal_loglik
from glmlite.inference.protocol import LinearModel, errors_of
from glmlite.inference.wald import coefficient_positions
from glmlite.solvers.glm.scoring import Scorer, constrain
from glmlite.solvers.gls.deviance import Deviance
from glmlite.solvers.mle.box import Box
from glmlite.solvers.mle.maximise import climb, point_by_point
from glmlite.solvers.triangle import Solution, invert_triangle, triangularise


def linear_logliks(fit: LinearModel, grid: Mapping[str, Floats], profile: bool) -> Floats:
    """At each point of `grid`, with the other parameters refitted or at their ML estimates."""
    family = fit.family
    if not family.has_likelihood:
        raise ModelError(f"The {family.name} family has no likelihood, so it has no surface.")
    is_normal = family.name == "gaussian"
    coefficients = dict(grid)
    sigma = coefficients.pop("sigma", None) if is_normal and "sigma" not in fit.names else None
    chosen = coefficient_positions([*fit.names, *["sigma"] * is_normal], list(coefficients))
    for index in chosen:
        if np.isnan(fit.estimates[index]):
            raise ModelError(f"'{fit.names[index]}' is aliased, so the likelihood ignores it.")
    if not 0 < fit.deviance < inf and not family.discrete:
        raise ModelError("The fit is perfect, so its likelihood has no maximum and no surface.")
    size = len(next(iter(grid.values())))
    points = np.reshape(list(coefficients.values()), (len(chosen), size)).T
    with np.errstate(all="ignore"):
        if is_normal and family.link.name == "identity":
            moves = points - fit.estimates[chosen]
            if (errors := errors_of(fit)) is not None:
                return _structured(fit, errors, chosen, moves, sigma, profile)
            rss = _sums_of_squares(fit.rows.design, fit.solution, chosen, moves, profile)
            return _normal(fit, rss, sigma, profile)
        if not chosen:
            return _normal(fit, np.array(fit.deviance), sigma, profile)
        points, places = np.unique(points, axis=0, return_inverse=True)
        betas, deviances = _glm_path(fit, chosen, points, profile)
        if is_normal:
            return _normal(fit, deviances[places.ravel()], sigma, profile)
        return _other(fit, betas, deviances, profile)[places.ravel()]


def _normal(fit: LinearModel, rss: Floats, sigma: Floats | None, profile: bool) -> Floats:
    n = fit.nobs
    sigma = np.sqrt((rss if profile else fit.deviance) / n) if sigma is None else sigma
    of_weights = fit.loglik - normal_loglik(fit.deviance, n)  # and of correlations
    return np.asarray(of_weights - n * (log(2 * pi) / 2 + np.log(sigma)) - rss / sigma**2 / 2)


def _sums_of_squares(
    design: Design, solution: Solution, chosen: list[int], moves: Floats, profile: bool
) -> Floats:
    """The residual sum of squares, which is a quadratic in the coefficients' moves."""
    if not chosen:
        return np.full(len(moves), solution.rss)
    if profile:
        factor = invert_triangle(triangularise(design.unshift(solution.root)[chosen])).T
    else:
        columns = design.shifted(np.eye(design.width)[:, chosen])[solution.kept]
        factor = triangularise(columns.T @ solution.triangle[:-1, :-1].T)
    return np.asarray(solution.rss + np.square(moves @ factor.T).sum(axis=1))


def _structured(
    fit: LinearModel,
    errors: Errors,
    chosen: list[int],
    moves: Floats,
    sigma: Floats | None,
    profile: bool,
) -> Floats:
    """For gls, where profiling also refits the parameters of the covariance."""
    rows, design, fitted, covariance = fit.rows, fit.rows.design, fit.solution, errors.covariance
    if not profile or not len(errors.theta):
        rss = _sums_of_squares(design, fitted, chosen, moves, profile)
        return _normal(
            fit, rss, None if sigma is None else sigma * np.exp(errors.log_unit), profile
        )
    residuals = rows.collect(lambda block: block.y - block.linear_predictor(fitted.beta))
    columns = np.vstack([rows.matrix()[fitted.kept], residuals])[:, covariance.groups.rows]
    deviance = Deviance(covariance, columns, restricted=False)
    deviance.confine(errors.theta)
    offset = fit.loglik - normal_loglik(fit.deviance, fit.nobs)

    def height(index: int, theta: Floats) -> float:
        point = deviance(theta)
        if point.value == inf:
            return -inf
        change = Solution.of(point.triangle, fitted.aliasing)
        move = moves[[index]] - design.unshift(change.beta)[chosen]
        rss = _sums_of_squares(design, change, chosen, move, True)
        scale = None if sigma is None else sigma[[index]] * np.exp(point.log_unit)
        return float(_normal(fit, rss, scale, True)[0]) - offset - point.log_determinant

    unbounded = Box(*np.outer([-inf, inf], np.ones(len(errors.theta))))
    heights = (point_by_point(partial(height, index)) for index in range(len(moves)))
    return np.array([climb(each, errors.theta, unbounded)[1] for each in heights])


def _glm_path(
    fit: LinearModel, chosen: list[int], points: Floats, profile: bool
) -> tuple[Floats, Floats]:
    """The coefficients and the deviance at each point; infinite where no mean is in range."""
    design, solution = fit.rows.design, fit.solution
    units = np.eye(design.width)[chosen]
    betas = solution.beta + design.shifted(units.T @ (points - fit.estimates[chosen]).T).T
    if not profile or len(chosen) == solution.rank:
        scorer = Scorer(fit.rows, fit.family, fit.tol)
        return betas, np.array([scorer.evaluate(beta, score_only=True).deviance for beta in betas])
    deviances, held = np.full(len(points), inf), design.shifted_rows(units)
    for index, point in enumerate(points):
        start = constrain(solution.beta, solution.root, (held, point))
        try:
            found = refit_holding(fit, (held, point), start)
        except ModelError:
            continue
        betas[index], deviances[index] = found.solution.beta, found.deviance
    return betas, deviances


def _other(fit: LinearModel, betas: Floats, deviances: Floats, profile: bool) -> Floats:
    rows, family = fit.rows, fit.family
    if family.discrete or family.dispersion_is_known:
        return fit.loglik - (deviances - fit.deviance) / 2
    if profile:
        pairs = zip(betas, deviances, strict=True)
        return np.array([glm_loglik(rows, family, b, d) if d < inf else -inf for b, d in pairs])
    weight = rows.reduce(lambda block: float(block.prior_weights.sum()))
    dispersion = family.likelihood_dispersion(fit.deviance, fit.nobs, weight)
    return fit.loglik - (deviances - fit.deviance) / (2 * dispersion)
