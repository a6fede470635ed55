"""The anova of one model, with terms added first to last."""

from itertools import pairwise

import numpy as np

from glmlite.arrays import Floats
from glmlite.design import Design
from glmlite.distributions import pf
from glmlite.inference.comparing.deviance import Test, choose_test, rao_statistic, test_columns
from glmlite.inference.likelihood.sums import null_deviance
from glmlite.inference.protocol import LinearModel
from glmlite.report.table import Column, Table, wald_table
from glmlite.solvers.glm.irls import irls
from glmlite.solvers.triangle import Solution
from glmlite.solvers.working import Linearisation


def sequential_anova(fit: LinearModel, test: Test = None) -> Table:
    """R's table for the kind of fit: of variance, of deviance, or nlme's F tests."""
    chosen = choose_test(fit, test)
    if fit.kind == "glm":
        return _deviance_table(fit, chosen)
    labels, df, squares = _sums_of_squares(fit.rows.design, fit.solution, fit.kind == "gls")
    with np.errstate(all="ignore"):
        statistics = squares / df / fit.dispersion
    pvalues = np.asarray(pf(statistics, df, fit.df_residual, lower_tail=False))
    if fit.kind == "gls":
        return wald_table(labels, df, statistics, pvalues, fit.df_residual)
    columns: dict[str, Column] = {
        "Df": [*df, fit.df_residual],
        "Sum Sq": [*squares, fit.deviance],
        "Mean Sq": [*squares / df, fit.dispersion],
        "F value": [*statistics, None],
        "Pr(>F)": [*pvalues, None],
    }
    heading = ["Analysis of Variance Table", "", f"Response: {fit.frame.terms.response}"]
    return Table(columns, [*labels, "Residuals"], heading, show_nan=True)


def _sums_of_squares(
    design: Design, solution: Solution, with_intercept: bool
) -> tuple[list[str], Floats, Floats]:
    """For each term that has a column left: its label, columns and sequential sum of squares."""
    spans = dict(zip([term.label for term in design.terms], design.spans, strict=True))
    if with_intercept and design.intercept:
        spans = {"(Intercept)": slice(0, 1)} | spans
    edges = np.searchsorted(solution.kept, [[span.start, span.stop] for span in spans.values()])
    effects = {
        label: solution.effects[start:stop]
        for label, (start, stop) in zip(spans, edges, strict=True)
        if stop > start
    }
    df = np.array([len(part) for part in effects.values()], dtype=float)
    return list(effects), df, np.array([part @ part for part in effects.values()])


def _deviance_table(fit: LinearModel, test: str | None) -> Table:
    design, family = fit.rows.design, fit.family
    deviances, ranks, stages = [], [], []
    for count in range(len(design.terms)):
        rows = fit.rows.through(design.select(range(count)))
        if not rows.design.width:  # nothing to fit, and the means may be out of range
            deviances.append(null_deviance(rows, family))
            ranks.append(0)
            stages.append((rows, Linearisation(family, np.empty(0), np.empty(0))))
            continue
        stage = irls(rows, family, tol=fit.tol, diagnose=False)
        deviances.append(stage.deviance)
        ranks.append(stage.solution.rank)
        if test == "Rao":
            stages.append((rows, Linearisation(family, stage.solution.beta, stage.weights_at)))
    remaining = np.array([*deviances, fit.deviance])
    df_residual = fit.nobs - np.array([*ranks, fit.solution.rank], dtype=float)
    df = -np.diff(df_residual, prepend=np.nan)
    fall = np.maximum(-np.diff(remaining, prepend=np.nan), 0)
    columns = {"Df": df, "Deviance": fall, "Resid. Df": df_residual, "Resid. Dev": remaining}
    if test == "Rao":
        pairs = pairwise([*stages, (fit.rows, fit.linearisation)])
        scores = [rao_statistic(*smaller, larger[0]) for smaller, larger in pairs]
        fall = columns["Rao"] = np.array([np.nan, *scores])
    heading = [
        *("Analysis of Deviance Table", ""),
        *(f"Model: {family.name}, link: {family.link_label}", ""),
        *(f"Response: {fit.frame.terms.response}", ""),
        *("Terms added sequentially (first to last)", "", ""),
    ]
    labels = ["NULL", *(term.label for term in design.terms)]
    columns |= test_columns(test, df, fall, fit)
    # A cell is blank where there is nothing to test, and NaN where the test has no value.
    cells: dict[str, Column] = {
        name: [
            None if np.isnan(value) and name != "Resid. Dev" and not added > 0 else value
            for value, added in zip(column, df, strict=True)
        ]
        for name, column in columns.items()
    }
    return Table(cells, labels, heading, show_nan=True)
