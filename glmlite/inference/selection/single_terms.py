"""The tables of `drop1` and `add1`: a model beside those that differ from it by one term."""

from collections.abc import Mapping, Sequence
from itertools import chain
from math import inf, log
from typing import Protocol, Self

import numpy as np

from glmlite.arrays import Floats
from glmlite.design import Contrasts
from glmlite.distributions import pchisq, pf
from glmlite.errors import ModelError, match_choice, warn
from glmlite.families.counts import EstimatedNegativeBinomial
from glmlite.frame import Variable
from glmlite.inference.comparing.deviance import Test, canonical_test, rao_statistic
from glmlite.inference.comparing.submodels import Outcome, Submodels
from glmlite.inference.protocol import LinearModel
from glmlite.inference.selection.candidates import with_candidates
from glmlite.inference.selection.scope import Variables, changed, positions
from glmlite.solvers.working import Linearisation

Columns = dict[str, Floats]  # the first row is the model itself

_TESTS = {"lm": ("F", "Chisq", "LRT"), "glm": ("F", "Chisq", "LRT", "Rao"), "gls": ("Chisq", "LRT")}


class Refittable(LinearModel, Protocol):
    def with_formula(self, formula: str) -> Self:
        """Another formula on the same rows."""


def criterion(fit: LinearModel, k: float) -> float:
    """R's `extractAIC`, which for lm and glm_nb differs from the AIC by a constant."""
    if fit.kind == "gls":
        return k * fit.df_loglik - 2 * fit.loglik
    if fit.kind == "lm":
        misfit = fit.nobs * log(fit.deviance / fit.nobs) if fit.deviance else -inf
        return misfit + k * fit.solution.rank
    theta = isinstance(fit.family, EstimatedNegativeBinomial)
    return fit.aic - 2 * theta + (k - 2) * fit.solution.rank


def checked_test(fit: LinearModel, test: Test, k: float) -> str | None:
    """The test's one name, once it and the penalty are known to suit the fit."""
    test = match_choice("test", test, (None, False, "none", *_TESTS[fit.kind]))
    if not isinstance(k, int | float | np.number) or not 0 <= k < inf:
        raise ModelError(f"k is the penalty for each coefficient, such as 2 or log(n), not {k!r}.")
    if test == "F" and fit.df_test == inf:
        warn(f"The F test estimates a dispersion, which the {fit.family.name} family fixes at 1.")
    effects = fit.solution.effects
    if fit.has_independent_normal_errors and fit.deviance <= 1e-28 * (effects @ effects):
        warn("The fit is essentially perfect, so its AIC and tests are rounding noise.")
    return canonical_test(test)


def deletions(fit: Refittable, terms: Sequence[Variables], test: str | None, k: float) -> Columns:
    """The columns of `drop1`."""
    if fit.kind == "gls":
        return _by_refits(fit, "-", terms, test, k)
    everything, submodels = range(len(fit.rows.design.terms)), Submodels(fit)
    outcomes, scores = [], []
    for position in positions(terms, fit.frame.terms):
        others = [index for index in everything if index != position]
        if test == "Rao":  # from R's start, because the statistic shows the last solve's weights
            rows, refit = submodels.refit(others)
            at = Linearisation(fit.family, refit.solution.beta, refit.weights_at)
            scores.append(rao_statistic(rows, at, fit.rows))
            outcomes.append(Outcome(refit.deviance, refit.solution.rank))
        else:
            outcomes.append(submodels.outcome(others))
    return _columns(fit, -1, outcomes, scores, test, k)


def additions(
    fit: Refittable,
    terms: Sequence[Variables],
    test: str | None,
    k: float,
    values: Mapping[str, Variable],
    contrasts: Contrasts | None,
) -> Columns:
    """The columns of `add1`, given the `candidate_values`."""
    if fit.kind == "gls":
        return _by_refits(fit, "+", terms, test, k)
    joint, count = with_candidates(fit, terms, values, contrasts), len(fit.rows.design.terms)
    submodels, outcomes, scores = Submodels(fit, joint), [], []
    for index in range(len(terms)):
        choice = [*range(count), count + index]
        outcomes.append(submodels.outcome(choice))
        if test == "Rao":
            rows = joint.through(joint.design.select(choice))
            scores.append(rao_statistic(fit.rows, fit.linearisation, rows))
    return _columns(fit, 1, outcomes, scores, test, k)


def _columns(
    fit: LinearModel,
    sign: int,
    outcomes: Sequence[Outcome],
    scores: Sequence[float],
    test: str | None,
    k: float,
) -> Columns:
    deviance, rank = np.array([(fit.deviance, fit.solution.rank), *outcomes]).T
    deviance[rank == rank[0]] = deviance[0]
    df, fall = _gain(rank, sign), _gain(deviance, -sign)
    with np.errstate(all="ignore"):
        # Minus twice the log-likelihood, up to a constant. As in R, a dispersion other than the
        # normal's stays at the fit's estimate.
        if fit.family.name == "gaussian":
            misfit = fit.nobs * np.log(deviance / fit.nobs)
        else:
            misfit = deviance / fit.dispersion
        aic = criterion(fit, k) + np.append(0, misfit[1:] - misfit[0]) + k * (rank - rank[0])
        if fit.kind == "lm":
            columns = {"Df": df, "Sum of Sq": fall, "RSS": deviance, "AIC": aic}
        else:
            columns = {"Df": df, "Deviance": deviance}
            columns |= {"AIC": aic} if fit.family.has_likelihood else {}
        if test == "F":
            df_larger = fit.nobs - np.maximum(rank, rank[0])
            ratios = fall / df / ((deviance if sign > 0 else deviance[0]) / df_larger)
            pvalues = np.asarray(pf(ratios, df, df_larger, lower_tail=False))
            return columns | {"F value": ratios, "Pr(>F)": pvalues}
        if test is None:
            return columns
        known = fit.family.dispersion_is_known
        name, chisq = "LRT" if known else "scaled dev.", _gain(misfit, -sign)
        if test == "Rao":
            name = "Rao score" if known else "scaled Rao sc."
            chisq = np.array([np.nan, *scores]) * (df > 0) / fit.dispersion
    return columns | ({} if fit.kind == "lm" else {name: chisq}) | _chisq_test(chisq, df)


def _by_refits(
    fit: Refittable, sign: str, terms: Sequence[Variables], test: str | None, k: float
) -> Columns:
    """For a fit whose covariance parameters must be estimated afresh in each model."""
    refits = (fit.with_formula(changed(fit.formula, sign, [term])) for term in terms)
    rank, loglik = np.array([(each.df_loglik, each.loglik) for each in chain([fit], refits)]).T
    df, chisq = (_gain(values, 1 if sign == "+" else -1) for values in (rank, 2 * loglik))
    columns = {"Df": df, "AIC": k * rank - 2 * loglik}
    return columns if test is None else columns | {"LRT": chisq} | _chisq_test(chisq, df)


def _gain(values: Floats, sign: int) -> Floats:
    """How far each value lies above (or, for a sign of -1, below) the first."""
    return np.append(np.nan, np.maximum(sign * (values[1:] - values[0]), 0) + 0.0)


def _chisq_test(statistics: Floats, df: Floats) -> Columns:
    pvalues = pchisq(statistics, np.where(df > 0, df, np.nan), lower_tail=False)
    return {"Pr(>Chi)": np.asarray(pvalues)}
