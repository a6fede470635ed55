"""Sums of squares, R squared and the overall F test of a least-squares fit."""

from dataclasses import replace

import numpy as np

from glmlite.arrays import Floats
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


def robust_regression(fit: LinearModel, root: Floats) -> Regression:
    """`regression` with the Wald F test under the covariance that has this root.

    The test is NaN when that covariance is singular, as it is with too few clusters.
    """
    explained, solution, first = regression(fit), fit.solution, int(fit.rows.design.intercept)
    rotated = solution.triangle[first:-1, first:-1] @ root[solution.kept[first:]]
    statistic = np.nan
    if explained.df and np.isfinite(rotated).all():
        axes, spreads, _ = np.linalg.svd(rotated, full_matrices=False)
        if spreads[-1] > 1e-7 * spreads[0]:
            statistic = float(np.square(solution.effects[first:] @ axes / spreads).mean())
    pvalue = pf(statistic, max(explained.df, 1), fit.df_residual, lower_tail=False)
    return replace(explained, statistic=statistic, pvalue=float(pvalue))
