"""Sums of squares, R squared and the overall F test of a least-squares fit."""

import numpy as np

from glmlite.distributions import pf
from glmlite.inference.protocol import LinearModel
from glmlite.report.summaries import Regression


def sums_of_squares(fit: LinearModel) -> dict[str, float]:
    """Weighted, about the mean when there is an intercept and about zero otherwise."""
    effects = fit.solution.effects[fit.rows.design.intercept :]
    model, residual = float(effects @ effects), fit.solution.rss
    return {"model": model, "residual": residual, "total": model + residual}


def regression(fit: LinearModel) -> Regression:
    """How much the model explains beyond its intercept."""
    intercept = fit.rows.design.intercept
    df = fit.solution.rank - intercept
    if not df:
        return Regression(0.0, 0.0, np.nan, 0, np.nan)
    model, residual, total = np.array(list(sums_of_squares(fit).values()))
    with np.errstate(all="ignore"):
        variance = residual / fit.df_residual
        adjusted = 1 - variance / (total / (fit.nobs - intercept))
        r_squared, statistic = model / total, model / df / variance
    pvalue = pf(statistic, df, fit.df_residual, lower_tail=False)
    return Regression(float(r_squared), float(adjusted), float(statistic), df, float(pvalue))
