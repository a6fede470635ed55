"""The anova of several models: R's table, and the likelihood-ratio test with AIC and BIC."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import cast

import numpy as np
import pandas as pd

from glmlite.arrays import Bools, Floats
from glmlite.distributions import pchisq
from glmlite.errors import warn
from glmlite.families.counts import EstimatedNegativeBinomial
from glmlite.formula import deparse_lines, parse
from glmlite.inference.comparing.deviance import Test, choose_test, rao_statistic, test_columns
from glmlite.inference.comparing.nesting import check_same_data, obstacle, same_fixed_effects
from glmlite.inference.protocol import LinearModel, Model
from glmlite.report.base import Report, noted
from glmlite.report.layout import Part
from glmlite.report.table import Column, Table, comparison_table

LRT_COLUMNS = ["df", "AIC", "BIC", "logLik", "L.Ratio", "p-value"]


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Report):
    """Several models side by side, each tested against the one before it.

    >>> from glmlite import anova, gls
    >>> from glmlite.datasets import dataIQ
    >>> anova(empty=gls("perf ~ 1", dataIQ, method="ML"), iq=gls("perf ~ iq", dataIQ, method="ML"))
          Model df      AIC      BIC     logLik   Test  L.Ratio p-value
    empty     1  2 25.31696 24.53584 -10.658480
    iq        2  3 12.92641 11.75472  -3.463204 1 vs 2 14.39055   1e-04
    """

    table: Table | None  # R's own, for lm and glm
    likelihoods: Table
    notes: Sequence[str]

    @property
    def lrt(self) -> pd.DataFrame:
        """Each model's df, AIC, BIC and logLik, with the likelihood ratio and its p-value.

        >>> from glmlite import anova, lm
        >>> from glmlite.datasets import dataIQ
        >>> anova(lm("perf ~ 1", dataIQ), lm("perf ~ iq", dataIQ)).lrt["L.Ratio"].round(5).tolist()
        [nan, 14.39055]
        """
        return self.likelihoods.to_frame().reindex(columns=LRT_COLUMNS)

    def to_frame(self) -> pd.DataFrame:
        """The numbers of the table that prints first.

        >>> from glmlite import anova, lm
        >>> from glmlite.datasets import dataIQ
        >>> list(anova(lm("perf ~ 1", dataIQ), lm("perf ~ iq", dataIQ)).to_frame())
        ['Res.Df', 'RSS', 'Df', 'Sum of Sq', 'F', 'Pr(>F)']
        """
        return (self.table or self.likelihoods).to_frame()

    def parts(self) -> list[Part]:
        parts = self.likelihoods.parts()
        if self.table is not None:
            has_likelihood = not np.isnan(np.asarray(self.likelihoods.columns["logLik"])).all()
            parts = [*self.table.parts(), *(["", *parts] if has_likelihood else [])]
        return [*parts, *noted(self.notes)]


def compare(fits: Sequence[Model], names: Sequence[str], test: Test = None) -> Comparison:
    """Test each model against the one before it, where one is a special case of the other."""
    check_same_data(fits, names)
    fits, notes = with_comparable_likelihoods(fits)
    nested = [False]
    for (first, second), pair in zip(pairwise(fits), pairwise(names), strict=True):
        reason = obstacle(*sorted((first, second), key=lambda fit: fit.df_loglik))
        nested.append(reason is None)
        if reason is not None and test is not False:
            notes.append(
                f"Models {pair[0]} and {pair[1]} are not nested ({reason}), so there is no test."
            )
            warn(notes[-1])
    tested = np.array(nested)
    df = np.array([fit.df_loglik for fit in fits], dtype=float)
    loglik = np.array([fit.loglik for fit in fits])
    added = _change(df)
    with np.errstate(invalid="ignore"):
        gain = np.maximum(2 * _change(loglik) * np.sign(added), 0)
    ratios = np.where(tested & (added != 0) & (test is not False), gain, np.nan)
    pvalues = np.asarray(pchisq(ratios, np.abs(added), lower_tail=False))
    likelihoods = comparison_table(
        names,
        df=df,
        aic=[fit.aic for fit in fits],
        bic=[fit.bic for fit in fits],
        loglik=loglik,
        ratios=ratios,
        pvalues=pvalues,
    )
    linear = cast(Sequence[LinearModel], fits)
    table = None
    if {fit.kind for fit in fits} in ({"lm"}, {"glm"}):
        if all(isinstance(fit.family, EstimatedNegativeBinomial) for fit in linear):
            table = _theta_table(linear, ratios, pvalues)
        elif len({fit.family.name for fit in linear}) == 1:
            table = _deviance_table(linear, tested, test)
    return Comparison(table, likelihoods, notes)


def with_comparable_likelihoods(fits: Sequence[Model]) -> tuple[Sequence[Model], list[str]]:
    """The fits, refitted by ML if their REML likelihoods are not comparable; and a note of it."""
    if not any(fit.restricted for fit in fits):
        return fits, []
    if all(fit.restricted for fit in fits):
        if all(same_fixed_effects(*pair) for pair in pairwise(cast(Sequence[LinearModel], fits))):
            return fits, []
        reason = "REML likelihoods with different fixed effects cannot be compared"
    else:
        reason = "a REML likelihood cannot be compared with an ML one"
    note = f"The models were refitted by ML, because {reason}."
    warn(note)
    return [fit.by_maximum_likelihood() for fit in fits], [note]


def _change(values: Floats) -> Floats:
    return np.append(np.nan, values[1:] - values[:-1])


def _numbered(fits: Sequence[Model]) -> list[str]:
    return [str(number) for number in range(1, len(fits) + 1)]


def _deviance_table(fits: Sequence[LinearModel], tested: Bools, test: Test) -> Table:
    largest = min(fits, key=lambda fit: fit.df_residual)
    chosen = choose_test(largest, test)
    df_residual = np.array([fit.df_residual for fit in fits], dtype=float)
    remaining = np.array([fit.deviance for fit in fits])
    df, fall = -_change(df_residual), -_change(remaining)
    if largest.kind == "lm":
        title, header = "Variance", ("Res.Df", "RSS", "Df", "Sum of Sq")
    else:
        title, header = "Deviance", ("Resid. Df", "Resid. Dev", "Df", "Deviance")
    columns = dict(zip(header, (df_residual, remaining, df, fall), strict=True))
    if chosen == "Rao":
        scores = np.array([np.nan, *(_rao(*pair) for pair in pairwise(fits))])
        fall = columns["Rao"] = np.where(tested, scores, np.nan)
    columns |= test_columns(chosen, df, np.where(tested, fall, np.nan), largest)
    heading = [f"Analysis of {title} Table", ""]
    for number, fit in enumerate(fits, start=1):
        first, *rest = deparse_lines(parse(fit.formula))
        heading += [f"Model {number:{len(str(len(fits)))}}: {first}", *rest]
    return Table(columns, _numbered(fits), heading)


def _rao(first: LinearModel, second: LinearModel) -> float:
    if first.df_residual < second.df_residual:
        return -_rao(second, first)
    return rao_statistic(first.rows, first.linearisation, second.rows)


def _theta_table(fits: Sequence[LinearModel], ratios: Floats, pvalues: Floats) -> Table:
    """MASS's comparison of negative binomial fits."""
    df_residual = np.array([fit.df_residual for fit in fits], dtype=float)
    columns: dict[str, Column] = {
        "Model": [fit.formula.partition(" ~ ")[2] for fit in fits],
        "theta": [cast(EstimatedNegativeBinomial, fit.family).theta for fit in fits],
        "Resid. df": df_residual,
        "   2 x log-lik.": [2 * fit.loglik for fit in fits],
        "Test": ["" if np.isnan(ratio) else f"{i} vs {i + 1}" for i, ratio in enumerate(ratios)],
        "   df": -_change(df_residual),
        "LR stat.": ratios,
        "Pr(Chi)": 1 - (1 - pvalues),  # MASS prints 0 for one below 1e-16
    }
    heading = [
        *("Likelihood ratio tests of Negative Binomial Models", ""),
        f"Response: {fits[0].frame.terms.response}",
    ]
    return Table(columns, _numbered(fits), heading, style="nlme")
