"""Each term tested after the others: car's types II and III, and nlme's marginal tests."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Protocol

import numpy as np

from glmlite.arrays import Floats
from glmlite.design import Design
from glmlite.distributions import pchisq, pf
from glmlite.errors import ModelError, match_choice
from glmlite.frame.coercion import listed
from glmlite.inference.comparing.deviance import Test
from glmlite.inference.comparing.nesting import spans_within
from glmlite.inference.comparing.submodels import Outcome, Submodels
from glmlite.inference.likelihood.sums import pearson_statistic
from glmlite.inference.protocol import LinearModel
from glmlite.report.table import Column, Table, wald_table
from glmlite.solvers.working import Linearisation

# The first of each kind is its default.
_TESTS = {
    "lm": {"F": "F"},
    "glm": {"LR": "LR", "LRT": "LR", "Chisq": "LR", "F": "F", "Wald": "Wald"},
    "gls": {"Chisq": "Wald", "Wald": "Wald", "F": "F"},
}


class Recodable(LinearModel, Protocol):
    def with_contrasts(self, contrasts: dict[str, Floats]) -> LinearModel:
        """The same formula on the same rows, with these factors coded anew."""


def marginal_anova(model: Recodable, type: int | str, test: Test) -> Table:
    """The table of `type` 2, 3 or "marginal"."""
    if type == "marginal" and model.kind != "gls":
        raise ModelError("type='marginal' is for gls fits. Use type=3, or drop1().")
    tests = {"F": "F"} if type == "marginal" else _TESTS[model.kind]
    test = match_choice("test", test, (None, *tests))
    test = tests[str(test or next(iter(tests)))]
    by_refits = model.kind == "glm" and test != "Wald"
    if not model.rows.design.terms:
        if by_refits or not model.rows.design.intercept:
            raise ModelError("This model has no terms to test. Compare it with another model.")
        type = 3 if type == 2 else type
    if type != 2:
        _refuse_aliased(model)
    fit = _sum_coded(model) if type == 3 else model
    design, submodels = fit.rows.design, Submodels(fit)
    labels = [term.label for term in design.terms]
    outcome = submodels.outcome if by_refits else submodels.linearised_outcome
    df, falls = _falls(design, cache(outcome), after_all=type != 2)
    if type != 2 and design.intercept and not by_refits:
        spread = np.square(design.unshift(fit.solution.root)[0]).sum()
        labels, df = ["(Intercept)", *labels], np.append(1, df)
        falls = np.append(fit.estimates[0] ** 2 / spread, falls)
    with np.errstate(all="ignore"):
        if type == "marginal":
            return wald_table(labels, df, *_f_test(fit, df, falls, fit.dispersion), fit.df_residual)
        return _car_table(fit, type, test, labels, df, falls)


def _falls(
    design: Design, outcome: Callable[[Sequence[int]], Outcome], *, after_all: bool
) -> tuple[Floats, Floats]:
    """What each term adds to all the others, or to those that do not contain it."""
    terms = [set(term.variables) for term in design.terms]
    df, falls = np.zeros((2, len(terms)))
    for index, term in enumerate(terms):
        within = tuple(i for i, other in enumerate(terms) if after_all or not term < other)
        larger, smaller = outcome(within), outcome(tuple(i for i in within if i != index))
        df[index] = larger.rank - smaller.rank
        falls[index] = max(smaller.deviance - larger.deviance, 0) if df[index] else np.nan
    return df, falls


def _refuse_aliased(fit: LinearModel) -> None:
    if aliased := [fit.names[index] for index in np.flatnonzero(np.isnan(fit.estimates)).tolist()]:
        raise ModelError(
            f"Type III tests are not defined when coefficients are aliased, as by an empty cell: "
            f"{listed(aliased)}. Use type=2, or remove the term."
        )


def _sum_coded(fit: Recodable) -> LinearModel:
    """The fit with each contrast centred, which gives the tests of sum coding."""
    contrasts = {}
    for term in fit.rows.design.terms:
        for label, coding in term.codings.items():
            if len(coding.suffixes) < coding.levels:
                scores = coding.columns(np.arange(coding.levels)).T
                if np.abs(scores.sum(axis=0)).max() > 1e-10 * np.abs(scores).max():
                    contrasts[label] = scores - scores.mean(axis=0)
    if not contrasts:
        return fit
    recoded = fit.with_contrasts(contrasts)
    _refuse_aliased(recoded)
    if not spans_within(recoded, fit):
        raise ModelError(
            f"Type III tests need sum coding of {listed(list(contrasts))}, which would change "
            "this model, because an interaction lacks a term within it. Add that term."
        )
    return recoded


def _f_test(fit: LinearModel, df: Floats, falls: Floats, scale: float) -> tuple[Floats, Floats]:
    statistics = falls / df / scale
    return statistics, np.asarray(pf(statistics, df, fit.df_residual, lower_tail=False))


def _car_table(
    fit: LinearModel, type: int | str, test: str, labels: list[str], df: Floats, falls: Floats
) -> Table:
    if not fit.df_residual and (test == "F" or not fit.family.dispersion_is_known):
        raise ModelError("The model has no residual degrees of freedom to test its terms against.")
    title = "Anova" if fit.kind == "lm" else "Analysis of Deviance"
    numeral = "II" if type == 2 else "III"
    heading = [f"{title} Table (Type {numeral} tests)", "", f"Response: {fit.frame.terms.response}"]
    columns: dict[str, Column]
    if test != "F":
        chisq = falls / fit.dispersion
        columns = {"LR Chisq": chisq, "Df": df} if test == "LR" else {"Df": df, "Chisq": chisq}
        columns["Pr(>Chisq)"] = np.asarray(pchisq(chisq, df, lower_tail=False))
        return Table(columns, labels, heading)
    residual, name = fit.dispersion * fit.df_residual, "F" if fit.kind == "gls" else "F value"
    if fit.kind == "glm":
        beta = fit.solution.beta
        residual = pearson_statistic(fit.rows, Linearisation(fit.family, beta, beta))
        heading += ["Error estimate based on Pearson residuals ", ""]
        name = "F value" if type == 2 else "F values"
    statistics, pvalues = _f_test(fit, df, falls, residual / fit.df_residual)
    columns = {} if fit.kind == "gls" else {"Sum Sq": [*falls, residual]}
    columns |= {"Df": [*df, fit.df_residual], name: [*statistics, None], "Pr(>F)": [*pvalues, None]}
    return Table(columns, [*labels, "Residuals"], heading)
