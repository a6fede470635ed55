"""Sums over the rows of a finished fit: its likelihood, dispersion and null deviance."""

import operator
from math import inf, log, pi

import numpy as np

from glmlite.arrays import Floats
from glmlite.design import Block, Rows
from glmlite.families import Binomial, Family
from glmlite.solvers.glm.irls import irls
from glmlite.solvers.working import FAR_TAIL, Linearisation, mend_tails, weighted_sum, working


def normal_loglik(rss: float, n: int) -> float:
    """The normal log-likelihood of n independent errors, with their variance at its maximum."""
    return -n / 2 * (log(2 * pi * rss / n) + 1) if rss > 0 else inf


def log_weights(rows: Rows) -> float:
    """The sum of the logs of the prior weights."""
    if rows.frame.outline.weights is None:
        return 0.0
    return rows.without_predictors().reduce(lambda block: float(np.log(block.prior_weights).sum()))


def glm_loglik(rows: Rows, family: Family, beta: Floats, deviance: float) -> float:
    """The log-likelihood as R gives it; NaN for a family without one."""
    dispersion = 1.0
    if not family.has_likelihood:
        return np.nan
    if type(family) is Binomial and rows.without_predictors().reduce(_is_binary, operator.and_):
        return -deviance / 2  # the saturated model is certain of every row
    if not family.discrete and not family.dispersion_is_known:
        weight = rows.reduce(lambda block: float(block.prior_weights.sum()))
        dispersion = family.likelihood_dispersion(deviance, rows.n, weight)
        if dispersion <= 0:
            return inf

    def total(block: Block) -> float:
        mu, hidden = family.link.inverse(block.linear_predictor(beta))[0], 0.0
        if family.takes_trials and min(mu.min(), 1 - mu.max()) < FAR_TAIL:
            tails = mend_tails(block, family, working(block, family, beta))
            hidden = float(np.sum(tails * block.prior_weights)) / 2
        if block.trials is None:
            weights = 1.0 if block.weights is None else block.weights
            return float(family.log_density(block.y, mu, weights, dispersion).sum()) - hidden
        densities = family.log_density(block.y, mu, block.trials, dispersion)
        return float(densities @ (block.prior_weights / block.trials)) - hidden

    return rows.reduce(total)


def _is_binary(block: Block) -> bool:
    return block.weights is None and not np.count_nonzero(block.y != np.rint(block.y))


def pearson_statistic(rows: Rows, linearisation: Linearisation) -> float:
    """The weighted sum of squared working residuals."""

    def total(block: Block) -> float:
        local = linearisation(block)
        return float(np.square(local.residuals) @ local.weights)

    return rows.reduce(total)


def null_deviance(rows: Rows, family: Family) -> float:
    """The deviance with only the intercept and offset, where the model has them.

    Without an intercept the means may be outside the family's range, and then it is NaN.
    """
    rows, link = rows.without_predictors(), family.link
    eta: Floats = np.zeros(1)
    if rows.design.intercept:
        if rows.frame.outline.offset is not None:
            return irls(rows.through(rows.design.select([])), family, diagnose=False).deviance
        total, weight = rows.reduce(
            lambda block: np.array([weighted_sum(block, block.y), block.prior_weights.sum()])
        )
        with np.errstate(all="ignore"):
            eta = link.link(np.array([total / weight]))

    def deviance(block: Block) -> float:
        low, high = family.mean_range
        mu = link.inverse(eta if block.offset is None else block.offset)[0]
        if not (np.isfinite(mu) & (low <= mu) & (mu <= high)).all():
            return np.nan
        return weighted_sum(block, family.unit_deviance(block.y, np.broadcast_to(mu, len(block))))

    return rows.reduce(deviance)
