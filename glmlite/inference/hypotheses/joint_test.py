"""One Wald test of several linear hypotheses together, as car prints it."""

from math import nan

import numpy as np

from glmlite.arrays import Floats
from glmlite.distributions import pchisq, pf
from glmlite.errors import ModelError, match_choice
from glmlite.formula import number_text
from glmlite.inference.hypotheses.equations import written
from glmlite.inference.hypotheses.linear_functions import Estimator
from glmlite.inference.hypotheses.reading import Hypotheses
from glmlite.inference.protocol import LinearModel
from glmlite.report.table import Column, Table
from glmlite.solvers.triangle import invert_triangle


def joint_test(
    fit: LinearModel, hypotheses: Hypotheses, estimator: Estimator, test: str | None
) -> Table:
    """The table that compares the fit with the model that the hypotheses restrict it to."""
    test = match_choice("test", test, (None, "F", "Chisq"))
    test = test or ("F" if fit.kind == "lm" else "Chisq")
    if hypotheses.relations != {"=="}:
        raise ModelError("A joint test takes equations. For one-sided hypotheses, use glht.")
    texts = [
        f"{written(weights, fit.names, '  + ', ' ')} = {'- ' * (rhs < 0)}{number_text(abs(rhs))}"
        for weights, rhs in zip(hypotheses.weights, hypotheses.rhs.tolist(), strict=True)
    ]
    kept = _independent(hypotheses, texts)
    rows = fit.rows.design.shifted_rows(hypotheses.weights[kept])
    functions = estimator.functions(rows)
    # In these units the model's own covariance is the dispersion times the identity.
    triangle = np.asarray(np.linalg.qr((rows @ fit.solution.root).T, mode="r"))
    sides = np.column_stack([functions.estimates - hypotheses.rhs[kept], functions.root])
    df, df_residual = len(kept), fit.df_residual
    with np.errstate(all="ignore"):
        whitened = invert_triangle(triangle).T @ sides
        gaps = whitened[:, 0]
        squares = np.float64(gaps @ gaps)
        chisq = _wald(gaps, whitened[:, 1:]) if estimator.notes else squares / fit.dispersion

    columns: dict[str, Column] = {}
    if fit.kind != "gls" or test == "F":
        columns["Res.Df"] = [df_residual + df, df_residual]
    if fit.kind == "lm" and not estimator.notes:
        columns["RSS"] = [fit.deviance + squares, fit.deviance]
    columns["Df"] = [None, df]
    if "RSS" in columns:
        columns["Sum of Sq"] = [None, squares]
    if test == "F":
        statistic, pvalue = chisq / df, pf(chisq / df, df, df_residual, lower_tail=False)
    else:
        statistic, pvalue = chisq, pchisq(chisq, df, lower_tail=False)
    columns |= {test: [None, statistic], f"Pr(>{test})": [None, float(pvalue)]}
    heading = ["", "Linear hypothesis test:", *texts, ""]
    heading += ["Model 1: restricted model", f"Model 2: {fit.formula}", ""]
    if estimator.notes:
        heading += ["Note: Coefficient covariance matrix supplied.", ""]
    return Table(columns, ["1", "2"], heading, show_nan=True)


def _independent(hypotheses: Hypotheses, texts: list[str]) -> list[int]:
    """The hypotheses that do not follow from earlier ones. One that contradicts them is refused."""
    weights = hypotheses.weights[:, hypotheses.weights.any(axis=0)]
    weights = weights / np.abs(weights).max(axis=0)
    lengths = np.linalg.norm(weights, axis=1)
    rows = np.column_stack([weights, hypotheses.rhs]) / lengths[:, None]
    largest_rhs = np.abs(rows[:, -1]).max()
    kept = []
    for index, row in enumerate(rows):
        length = np.linalg.norm(row[:-1])
        if length > 1e-10:
            kept.append(index)
            rows[index + 1 :] -= np.outer(rows[index + 1 :, :-1] @ row[:-1], row / length**2)
        elif abs(row[-1]) > 1e-10 * largest_rhs:
            raise ModelError(f"The hypothesis {texts[index]!r} contradicts those before it.")
    return kept


def _wald(gaps: Floats, root: Floats) -> float:
    if not np.isfinite(root).all():
        return nan
    left, sizes, _ = np.linalg.svd(root, full_matrices=False)
    if (rank := (sizes > 1e-7 * sizes.max(initial=0)).sum()) < len(gaps):
        raise ModelError(
            f"The chosen covariance has rank {rank} for these {len(gaps)} hypotheses, so they "
            "cannot be tested together. Test fewer, or use more clusters."
        )
    return float(np.square(gaps @ left / sizes).sum())
