"""Tests on a fall in deviance, shared by every table that compares lm or glm fits."""

from math import inf

import numpy as np

from glmlite.arrays import Floats
from glmlite.design import Block, Rows
from glmlite.design.rows import carried
from glmlite.distributions import pchisq, pf
from glmlite.errors import ModelError, match_choice, warn
from glmlite.inference.protocol import LinearModel
from glmlite.solvers.least_squares import LeastSquares
from glmlite.solvers.working import Linearisation

Test = str | bool | None


def choose_test(fit: LinearModel, test: Test) -> str | None:
    """One of "F", "Chisq", "Rao" or None. By default, F when the dispersion is estimated."""
    test = match_choice("test", test, (None, True, False, "none", "F", "Chisq", "LRT", "Rao"))
    if test is None and not fit.family.tested_by_default:
        return None
    if test in (None, "F") and fit.kind == "glm" and fit.df_test == 0:
        return None
    if test is None or test is True:
        return "Chisq" if fit.df_test == inf else "F"
    if test == "Rao" and fit.kind != "glm":
        raise ModelError("test='Rao' is for glm fits.")
    if test == "F" and fit.df_test == inf:
        warn(f"An F test is not appropriate for the {fit.family.name} family: its dispersion is 1.")
    return canonical_test(test)


def canonical_test(test: Test) -> str | None:
    """The one name of a test that has several spellings; None for no test."""
    if test in (None, False, "none"):
        return None
    return "Chisq" if test == "LRT" else str(test)


def test_columns(test: str | None, df: Floats, fall: Floats, fit: LinearModel) -> dict[str, Floats]:
    """R's last columns, given the fit whose dispersion scales the test.

    `df` and `fall` are both negative where the smaller model comes second.
    """
    if test is None:
        return {}
    with np.errstate(all="ignore"):
        scaled = np.where(df == 0, np.nan, fall * np.sign(df) / fit.dispersion)
        scaled[scaled < 0] = np.nan
        if test != "F":
            return {"Pr(>Chi)": np.asarray(pchisq(scaled, np.abs(df), lower_tail=False))}
        statistic = scaled / np.abs(df)
    pvalues = pf(statistic, np.abs(df), fit.df_test, lower_tail=False)
    return {"F": statistic, "Pr(>F)": np.asarray(pvalues)}


def rao_statistic(smaller: Rows, linearisation: Linearisation, larger: Rows) -> float:
    """The score test: what the larger design explains of the smaller fit's residuals."""

    def residuals_and_weights(block: Block) -> Floats:
        local = linearisation(block)
        return np.array([local.residuals, local.weights])

    def problem(block: Block) -> tuple[Floats, Floats]:
        residuals, weights = carried(block)
        return residuals, weights

    with np.errstate(all="ignore"):  # an empty model's means may be out of range
        solution = LeastSquares(larger.carrying(smaller, residuals_and_weights)).solve(problem)
    effects = solution.effects[smaller.design.intercept and larger.design.intercept :]
    return float(effects @ effects)
