"""Nesting when a model is a general likelihood: can the larger reproduce the smaller's fit?

If the smaller model is a special case, some parameters of the larger give every row the mean and
variance that the smaller has fitted. That is necessary for nesting, though it is no proof of it.
"""

from typing import Protocol, cast

import numpy as np

from glmlite.arrays import Floats
from glmlite.design import Block
from glmlite.families import NegativeBinomial
from glmlite.inference.protocol import LinearModel, Model, errors_of
from glmlite.solvers.least_squares import LeastSquares
from glmlite.solvers.mle.box import Box
from glmlite.solvers.mle.maximise import climb, point_by_point

NEGLIGIBLE = 1e-4  # a sum of squared standardised differences

_DENSITIES = {"gaussian": "dnorm", "poisson": "dpois", "binomial": "dbinom", "Gamma": "dgamma"}
_SPECIAL_CASES = {
    *(("dexp", "dgamma"), ("dexp", "dweibull"), ("dchisq", "dgamma")),
    *(("dpois", "dnbinom"), ("dunif", "dbeta"), ("dnorm", "dt")),
}


class GeneralModel(Model, Protocol):
    """An `mle` fit."""

    @property
    def distribution(self) -> str | None:
        """R's name for its density; None for a user's own."""

    @property
    def box(self) -> Box: ...
    def moments(self, estimates: Floats) -> tuple[Floats, Floats]:
        """Each row's mean and variance."""


def reproduction_obstacle(smaller: Model, larger: Model) -> str | None:
    """Why `smaller` cannot be a special case of `larger`; None if no reason is found."""
    inner, outer = _distribution(smaller), _distribution(larger)
    if inner and outer and inner != outer and (inner, outer) not in _SPECIAL_CASES:
        return "their distributions differ"
    if not np.allclose(_frequencies(smaller), _frequencies(larger), rtol=1e-12, atol=0):
        return "their weights differ"
    if inner and outer:
        if (errors := errors_of(smaller)) and errors.covariance.correlation:
            return "only the smaller has correlated errors"
        with np.errstate(all="ignore"):
            mean, variance = _fitted_moments(smaller)
            if larger.kind == "mle":
                misfit = _general_misfit(cast(GeneralModel, larger), mean, variance)
            else:
                misfit = _linear_misfit(cast(LinearModel, larger), mean, variance)
        if misfit > NEGLIGIBLE and np.isfinite(variance).all():
            return "the larger cannot reproduce the smaller's means and variances"
    # R evaluates a Gamma glm's likelihood a little off its maximum.
    at_maximum = larger.kind == "mle" or outer != "dgamma"
    if at_maximum and larger.loglik < smaller.loglik - NEGLIGIBLE:
        return "the larger fits worse"
    return None


def _distribution(fit: Model) -> str | None:
    if fit.kind == "mle":
        return cast(GeneralModel, fit).distribution
    family = cast(LinearModel, fit).family
    if isinstance(family, NegativeBinomial):
        return "dnbinom"
    return _DENSITIES.get(family.name, family.name)


def _frequencies(fit: Model) -> Floats | float:
    """The weights that multiply the log-likelihood, unlike precisions and numbers of trials."""
    if fit.kind != "mle" and _distribution(fit) in ("dnorm", "dbinom"):
        counts_rows = _distribution(fit) == "dbinom" and _is_binary(cast(LinearModel, fit))
        if not counts_rows:
            return 1.0
    return 1.0 if fit.frame.weights is None else fit.frame.weights


def _is_binary(fit: LinearModel) -> bool:
    return not fit.rows.reduce(lambda block: int((block.y % 1).any() or block.trials is not None))


def trials_of(fit: Model) -> Floats | float:
    """What turns a binomial glm's proportions into counts; 1 for any other fit."""
    if fit.kind != "glm" or _distribution(fit) != "dbinom" or _is_binary(cast(LinearModel, fit)):
        return 1.0
    return cast(LinearModel, fit).rows.collect(lambda block: block.prior_weights)


def _fitted_moments(fit: Model) -> tuple[Floats, Floats]:
    if fit.kind == "mle":
        return cast(GeneralModel, fit).moments(fit.estimates)
    linear = cast(LinearModel, fit)
    beta, link = linear.solution.beta, linear.family.link
    mu = linear.rows.collect(lambda block: link.inverse(block.linear_predictor(beta))[0])
    dispersion = 1.0 if linear.family.discrete else linear.deviance / fit.nobs
    return mu * trials_of(fit), dispersion * _variance(linear, mu)


def _variance(fit: LinearModel, mu: Floats) -> Floats:
    """Up to the dispersion."""
    if errors := errors_of(fit):
        return np.square(errors.sd)
    weights = fit.frame.weights
    precisions = weights if weights is not None and _distribution(fit) == "dnorm" else 1.0
    return fit.family.variance(mu) * trials_of(fit) / precisions


def _general_misfit(fit: GeneralModel, mean: Floats, variance: Floats) -> float:
    def closeness(estimates: Floats) -> float:
        own_mean, own_variance = fit.moments(estimates)
        gaps = np.square(own_mean - mean) / variance + np.square(np.log(own_variance / variance))
        return -float(gaps[variance > 0].sum())

    misfit = -climb(point_by_point(closeness), fit.estimates, fit.box)[1]
    return misfit if misfit < np.inf else np.nan


def _linear_misfit(fit: LinearModel, mean: Floats, variance: Floats) -> float:
    link, trials = fit.family.link, trials_of(fit)
    eta = link.link(mean / trials)
    if not np.isfinite(eta).all():
        return np.nan

    def problem(block: Block) -> tuple[Floats, None]:
        return eta[block.rows] - (0 if block.offset is None else block.offset), None

    beta = LeastSquares(fit.rows, fit.tol).solve(problem).beta
    mu = fit.rows.collect(lambda block: link.inverse(block.linear_predictor(beta))[0])
    misfit = np.sum(np.square(mu * trials - mean) / variance)
    if errors_of(fit):
        return float(misfit)
    # A dispersion absorbs a constant ratio of variances, and theta a constant ratio of excesses.
    ratios = np.log(variance / _variance(fit, mu))
    if fit.family.discrete and fit.family.likelihood_parameters:
        ratios = (variance - mean) / mean**2
    free_scale = np.mean(ratios) if fit.family.likelihood_parameters else 0.0
    return float(misfit + np.square(ratios - free_scale).sum())
