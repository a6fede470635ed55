"""Predictions, their standard errors and their intervals."""

import numpy as np
import pandas as pd

from glmlite.arrays import Bools, Floats
from glmlite.design import Block, Rows
from glmlite.errors import DataError, EstimabilityWarning, ModelError, match_choice, warn
from glmlite.families.links import Link
from glmlite.frame import Factor, Matrix, ModelFrame
from glmlite.inference.diagnostics.leverage import variance_function
from glmlite.inference.protocol import LinearModel
from glmlite.inference.wald import critical_value


def predict(
    fit: LinearModel,
    newdata: object,
    *,
    type: str,
    se_fit: bool,
    interval: str | None,
    level: float,
    weights: object,
) -> "pd.Series[float] | pd.DataFrame":
    """R's `predict`: a Series, or a frame of `fit` with `lwr`, `upr` and `se.fit` as asked."""
    type = match_choice("type", type, ("link", "response", "terms"))
    interval = match_choice("interval", interval, (None, "none", "confidence", "prediction"))
    interval = None if interval == "none" else interval
    rows = fit.rows if newdata is None else new_rows(fit, newdata)
    if type == "terms":
        if interval:
            raise ModelError("type='terms' gives no intervals. se_fit=True gives standard errors.")
        effects = _term_effects(fit, rows)
        if not se_fit:
            return effects
        errors_by_term = _term_errors(fit, rows).where(effects.notna().to_numpy())
        return pd.concat({"fit": effects, "se.fit": errors_by_term}, axis=1)
    eta, errors = linear_predictions(fit, rows, with_errors=se_fit or interval is not None)
    columns = {"fit": eta}
    if interval:
        spread = errors
        if interval == "prediction":
            spread = np.sqrt(np.square(errors) + _error_variance(fit, rows.frame, weights))
        reach = critical_value(level, fit.df_test) * spread
        columns |= {"lwr": eta - reach, "upr": eta + reach}
    if type == "response":
        columns, slope = as_means(fit.family.link, fit.family.mean_range, columns)
        errors = errors * np.abs(slope) if se_fit else errors
    if se_fit:
        columns["se.fit"] = errors
    if len(columns) == 1:
        return rows.frame.label(columns["fit"])
    return rows.frame.label(np.array(list(columns.values())).T, list(columns))


def new_rows(fit: LinearModel, newdata: object) -> Rows:
    """New data under the fit's design."""
    return Rows(fit.frame.for_new_data(newdata), fit.rows.design)


def linear_predictions(fit: LinearModel, rows: Rows, *, with_errors: bool) -> tuple[Floats, Floats]:
    """The linear predictor and, if asked, its standard error. NaN where either is undefined."""
    beta, errors = fit.solution.beta, np.empty(0)
    undefined = _undefined(fit, rows)
    eta = rows.collect(lambda block: block.linear_predictor(beta))
    eta[undefined] = np.nan
    if with_errors:
        variances = rows.collect(variance_function(rows.design, fit.solution))
        errors = np.sqrt(fit.dispersion * np.maximum(variances, 0))
        errors[np.isnan(eta)] = np.nan
    return eta, errors


def _undefined(fit: LinearModel, rows: Rows) -> Bools | slice:
    """The rows with a missing level, or with a prediction that the data do not determine."""
    if rows is fit.rows:
        return slice(0)
    undefined = np.zeros(rows.n, dtype=bool)
    for value in rows.frame.values.values():
        if isinstance(value, Factor):
            undefined |= value.codes < 0
    aliasing = fit.solution.aliasing
    if aliasing.null_space.size:

        def estimable(block: Block) -> Floats:
            return np.concatenate([aliasing.estimable(part.T) for _, part in block.stretches()])

        arbitrary = np.logical_not(rows.collect(estimable)) & ~undefined
        if arbitrary.any():
            aliased = np.delete(fit.names, aliasing.kept)
            warn(
                f"{arbitrary.sum():,} of {rows.n:,} predictions are not estimable and are NaN: "
                f"they depend on aliased coefficients ({', '.join(aliased[:5])}).",
                EstimabilityWarning,
            )
        undefined |= arbitrary
    return undefined


def _error_variance(fit: LinearModel, frame: ModelFrame, weights: object) -> Floats | float:
    if not fit.has_independent_normal_errors:
        raise ModelError(
            "Prediction intervals need independent normal errors, as in lm. "
            "interval='confidence' gives an interval for the mean."
        )
    if weights is None:
        if frame.weights is None and fit.frame.outline.weights is not None:
            warn("The fit is weighted, but these intervals assume weights of 1. Pass weights=.")
        return fit.dispersion if frame.weights is None else fit.dispersion / frame.weights
    values = frame.evaluate(weights, "weights")
    if isinstance(values, Factor | Matrix) or (values <= 0).any():
        raise DataError("The weights of a prediction must be positive numbers.")
    return fit.dispersion / values


def as_means(
    link: Link, mean_range: tuple[float, float], columns: dict[str, Floats]
) -> tuple[dict[str, Floats], Floats]:
    """Map a linear predictor and its bounds through the inverse link. Also gives its slope."""
    with np.errstate(all="ignore"):
        mu, slope = link.inverse(columns["fit"])
        if "lwr" not in columns:
            return {"fit": mu}, slope
        below, above = (
            link.inverse(np.maximum(columns[end], link.lowest_eta))[0] for end in ("lwr", "upr")
        )
    lower, upper = np.where(slope < 0, above, below), np.where(slope < 0, below, above)
    # A bound that passes the pole of a link such as 1 / mu leaves that side open.
    low, high = mean_range
    lower, upper = np.where(lower > mu, low, lower), np.where(upper < mu, high, upper)
    return {"fit": mu, "lwr": lower, "upr": upper}, slope


def _term_effects(fit: LinearModel, rows: Rows) -> pd.DataFrame:
    """Each term's share of the linear predictor, centred on the fit's rows beside an intercept."""
    design = fit.rows.design
    shares = np.zeros((design.width, len(design.terms)))
    for index, span in enumerate(design.spans):
        shares[span, index] = fit.solution.beta[span]
    effects = rows.collect(lambda block: block.times(shares)).T
    if design.intercept:
        effects -= fit.rows.reduce(lambda block: block.times(shares).sum(axis=1)) / fit.nobs
    effects[_undefined(fit, rows)] = np.nan
    return rows.frame.label(effects, [term.label for term in design.terms])


def _term_errors(fit: LinearModel, rows: Rows) -> pd.DataFrame:
    """The standard errors of `_term_effects`."""
    design = fit.rows.design

    def variances(span: slice) -> Floats:
        root = np.zeros_like(fit.solution.root)
        root[span] = fit.solution.root[span]
        centre = np.zeros((root.shape[1], 1))
        if design.intercept:
            centre[:, 0] = fit.rows.reduce(lambda block: block.times(root).sum(axis=1)) / fit.nobs
        return rows.collect(lambda block: np.square(block.times(root) - centre).sum(axis=0))

    by_term = np.reshape([variances(span) for span in design.spans], (len(design.terms), rows.n))
    errors = np.sqrt(fit.dispersion * by_term.T)
    return rows.frame.label(errors, [term.label for term in design.terms])
