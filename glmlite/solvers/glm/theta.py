"""The negative binomial's theta, estimated in turn with the coefficients."""

from dataclasses import dataclass, replace
from functools import partial
from math import exp, log, sqrt

import numpy as np
from scipy import special

from glmlite.arrays import Floats
from glmlite.design import Block, Rows
from glmlite.families import Link, NegativeBinomial, Poisson
from glmlite.families.counts import EstimatedNegativeBinomial
from glmlite.solvers.glm.irls import IrlsFit, irls
from glmlite.solvers.working import weighted_sum

# Beyond this many times the mean response, theta adds nothing to a Poisson's variance.
LARGEST_THETA = 1e6
MOST_ROUNDS = 100


@dataclass(frozen=True)
class ThetaFit:
    """A negative binomial fit, with theta in its family."""

    fit: IrlsFit
    family: EstimatedNegativeBinomial
    std_error: float
    unbounded: bool  # the counts are no more variable than a Poisson's


def fit_negative_binomial(
    rows: Rows, link: Link, start: Floats | None, theta: float | None, tol: float
) -> ThetaFit:
    """Maximise the likelihood over the coefficients and theta."""
    family = Poisson(link) if theta is None else NegativeBinomial(theta, link)
    fit = irls(rows, family, start=start, tol=tol)
    moment, mean = _moment_estimate(rows, link, fit.solution.beta)
    largest = LARGEST_THETA * max(mean, 1.0)
    found = _alternate(rows, link, fit, min(theta or moment, largest), largest, tol)
    if not found.unbounded:
        return found
    # Coefficients fitted as for a Poisson can hide the spread that a finite theta explains better.
    fit = irls(rows, NegativeBinomial(1, link), tol=tol)
    other = _alternate(rows, link, fit, 1, largest, tol)
    return other if _loglik(rows, other) > _loglik(rows, found) + 1e-6 else found


def _loglik(rows: Rows, found: ThetaFit) -> float:
    family, beta = found.family, found.fit.solution.beta

    def total(block: Block) -> float:
        mu = family.link.inverse(block.linear_predictor(beta))[0]
        return weighted_sum(block, family.log_density(block.y, mu, 1.0, 1.0))

    return rows.reduce(total)


def _alternate(
    rows: Rows, link: Link, fit: IrlsFit, theta: float, largest: float, tol: float
) -> ThetaFit:
    """Improve theta and the coefficients in turn, until neither moves."""
    settled = steady = False
    # Under separation, each warm start would drive the same coefficients further out.
    is_separated = fit.separation is not None
    for _ in range(MOST_ROUNDS):
        previous = theta
        theta, information = _maximise(rows, link, fit.solution.beta, theta, largest)
        family = EstimatedNegativeBinomial(theta, link)
        # A fit that starts afresh each round stops at different points, and theta wavers with it.
        change = abs(theta - previous) / theta
        settled = change <= 1e-7 if fit.iterations == 1 else steady and change <= 1e-5
        steady = change <= 1e-5
        start = None if is_separated else fit.solution.beta
        fit = irls(rows, family, start=start, tol=tol, diagnose=settled or is_separated)
        if settled:
            break
    std_error = 1 / sqrt(information) if information > 0 else np.nan
    fit = fit if settled or steady else replace(fit, converged=False)
    return ThetaFit(fit, EstimatedNegativeBinomial(theta, link), std_error, theta >= largest)


def _moment_estimate(rows: Rows, link: Link, beta: Floats) -> tuple[float, float]:
    """A first theta, and the mean response."""

    def totals(block: Block) -> Floats:
        mu = link.inverse(block.linear_predictor(beta))[0]
        parts = np.ones(len(block)), block.y, mu * mu, np.square(block.y - mu) - mu
        return np.array([weighted_sum(block, part) for part in parts])

    weight, total, squares, excess = rows.reduce(totals)
    return float(squares / max(excess, squares / 1e3, 1e-300)) or 1.0, float(total / weight)


def _maximise(
    rows: Rows, link: Link, beta: Floats, theta: float, largest: float
) -> tuple[float, float]:
    """Newton's method on log(theta), kept inside a bracket. Also gives the information."""
    low, high, at = log(1e-8), log(largest), log(theta)
    for _ in range(MOST_ROUNDS):
        theta = exp(at)
        score, information = rows.reduce(partial(_slopes, link=link, beta=beta, theta=theta))
        if score > 0 and at >= log(largest) - 1e-9:
            return largest, information
        low, high = (at, high) if score > 0 else (low, at)
        curvature = theta * information - score
        step = min(max(score / curvature if curvature > 0 else np.sign(score) * 2, -2), 2)
        if abs(step) < 1e-5:
            return theta * exp(step), information
        at = min(at + step, log(largest))
        if not low <= at <= high:
            at = (low + high) / 2
    return theta, information


def _slopes(block: Block, link: Link, beta: Floats, theta: float) -> Floats:
    """The log-likelihood's first derivative in theta, and minus its second."""
    y, mu = block.y, link.inverse(block.linear_predictor(beta))[0]
    first, second = _polygamma_differences(y, theta)
    share = 1 / (theta + mu)
    score = first - np.log1p(mu / theta) + (mu - y) * share
    information = second - share * (mu / theta + (y - mu) * share)
    return np.array([weighted_sum(block, score), weighted_sum(block, information)])


def _polygamma_differences(y: Floats, theta: float) -> tuple[Floats, Floats]:
    """digamma(theta + y) - digamma(theta), and trigamma(theta) - trigamma(theta + y)."""
    counts = y.astype(np.intp)
    if y.max() < 1e5 and (counts == y).all():
        # Finite sums are quicker, and do not cancel when theta is large.
        terms = np.append(0, 1 / (theta + np.arange(counts.max())))
        return terms.cumsum()[counts], np.square(terms).cumsum()[counts]
    return (
        special.digamma(theta + y) - special.digamma(theta),
        special.polygamma(1, theta) - special.polygamma(1, theta + y),
    )
