"""Maximum likelihood for any mean function and distribution."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from math import inf, isfinite
from numbers import Real

import numpy as np
import pandas as pd

from glmlite.arrays import Floats
from glmlite.errors import DataError, ModelError, did_you_mean
from glmlite.formula import deparse, free_names
from glmlite.frame.data import Functions
from glmlite.inference.mle.densities import Range
from glmlite.inference.mle.objective import Objective
from glmlite.models.call import Call
from glmlite.models.mle_fit import MleFit
from glmlite.models.mle_likelihood import Likelihood, Parameters, formula_of, likelihood_of
from glmlite.progress import shows_progress
from glmlite.solvers.maximise import Box, Maximum, maximise, maximise_nearby

Bounds = Mapping[str, tuple[float | None, float | None]]

MOST_PARAMETERS = 100
SAMPLE_ROWS = 5000  # on much more data than this, a sample finds the start


@shows_progress
def mle(
    formula: str | Callable[..., object],
    data: object = None,
    *,
    start: Parameters | None = None,
    fixed: Parameters | None = None,
    bounds: Bounds | None = None,
    subset: object = None,
    weights: object = None,
    na_action: str = "omit",
    functions: Functions | None = None,
) -> MleFit:
    """Maximise a likelihood.

    Args:
        formula: A response and its distribution, such as `"n ~ dpois(exp(a + b * x))"`. Or a
            Python function whose arguments are named after parameters and columns, and which
            returns the log-likelihood of each row or their sum.
        data: As for `lm`.
        start: A starting value for each parameter to estimate.
        fixed: Values at which to hold parameters, whether or not they are in `start`.
        bounds: `(low, high)` for some parameters, with None for no limit. Scales and
            probabilities need none.
        subset: As for `lm`.
        weights: How many times each row counts, as an R expression or an array.
        na_action: As for `lm`.
        functions: Your own functions or densities for the formula, by name.

    >>> from glmlite.datasets import dataIQ
    >>> fit = mle("iq ~ dnorm(mu, sqrt(v))", dataIQ, start={"mu": 100, "v": 5})
    >>> fit.coef.round(4).to_dict(), round(fit.loglik, 4)
    ({'mu': 114.4, 'v': 4.24}, -10.7061)
    """
    start, fixed = _numbers(start, "start"), _numbers(fixed, "fixed")
    if callable(formula):
        name, text = formula_of(formula, [*start, *fixed])
        functions, formula = {**(functions or {}), name: formula}, text
    return _fit(
        Call.of(
            *(_fit, formula, data, functions),
            start=start or None,
            fixed=fixed or None,
            bounds=bounds,
            subset=subset,
            weights=weights,
            na_action=na_action,
        )
    )


def _fit(call: Call) -> MleFit:
    fixed = _numbers(call.options["fixed"], "fixed")
    given = _numbers(call.options["start"], "start") | fixed
    names = tuple(name for name in given if name not in fixed)
    if len(names) > MOST_PARAMETERS:
        raise ModelError(f"mle takes at most {MOST_PARAMETERS} parameters, not {len(names)}.")
    likelihood = likelihood_of(call, given)
    box = _box(likelihood, names, call.options["bounds"], given)
    with np.errstate(all="ignore"):
        counted = _check_start(likelihood, given, call)
    objective = Objective(likelihood, names, fixed, box)
    start = np.array([given[name] for name in names])
    fit = MleFit(call, likelihood.frame, objective, _maximum(objective, start), counted)
    fit.warn_of_problems()
    return fit


def _maximum(objective: Objective, start: Floats) -> Maximum:
    likelihood, box = objective.likelihood, objective.box
    if likelihood.density is not None and likelihood.frame.n >= 4 * SAMPLE_ROWS:
        sample = likelihood.thinned(likelihood.frame.n // SAMPLE_ROWS | 1)
        rough = maximise(replace(objective, likelihood=sample), start, box)
        if rough.is_proper and objective(rough.x) > objective(start):
            return maximise_nearby(objective, rough.x, box)
    return maximise(objective, start, box)


def _numbers(values: object, option: str) -> dict[str, float]:
    values = values.to_dict() if isinstance(values, pd.Series) else values
    if values is None:
        return {}
    if not isinstance(values, Mapping):
        raise ModelError(f"{option} must give each parameter by name, as in {{'mu': 0, 's': 1}}.")
    for name, value in values.items():
        if not (isinstance(name, str) and isinstance(value, Real) and isfinite(value)):
            raise ModelError(f"In {option}, {name!r} must be one finite number, not {value!r}.")
    return {name: float(value) for name, value in values.items()}


def _box(likelihood: Likelihood, names: tuple[str, ...], bounds: object, given: Parameters) -> Box:
    if not isinstance(bounds, Mapping | None):
        raise ModelError("bounds must give each parameter by name, as in {'p': (0, 1)}.")
    ranges = dict.fromkeys(given, (-inf, inf)) | likelihood.ranges()
    for name, pair in (bounds or {}).items():
        if name not in given:
            advice = did_you_mean(str(name), given)
            raise ModelError(f"bounds names {name!r}, which is not a parameter.{advice}")
        low, high = _range(name, pair)
        ranges[name] = max(low, ranges[name][0]), min(high, ranges[name][1])
    for name, value in given.items():
        low, high = ranges[name]
        if not (low <= value <= high and low < high):
            raise ModelError(
                f"'{name}' must be between {low:g} and {high:g}, but it is given as {value:g}."
            )
    return Box(*np.array([ranges[name] for name in names]).reshape(-1, 2).T)


def _range(name: str, pair: object) -> Range:
    match pair:
        case (Real() | None as low, Real() | None as high):
            ends = -inf if low is None else float(low), inf if high is None else float(high)
            if ends[0] < ends[1]:
                return ends
    raise ModelError(
        f"The bounds of '{name}' must be (low, high) with low below high, not {pair!r}. "
        "None is no limit."
    )


def _check_start(likelihood: Likelihood, given: Parameters, call: Call) -> bool:
    """Refuse a start with no likelihood. The result says whether the number of rows is known."""
    frame, rows = likelihood.frame, likelihood.by_row(given)
    uses_rows = bool(frame.terms.variables)
    if len(rows) != frame.n and (len(rows) > 1 or frame.weights is not None):
        raise ModelError(
            f"The log-likelihood has {len(rows):,} values for {frame.n:,} rows. Return one for "
            "each row or, without weights, their sum."
        )
    if not uses_rows and call.options["subset"] is not None:
        raise ModelError("subset needs a log-likelihood that takes its columns as arguments.")
    if not np.isfinite(rows).all():
        raise _no_likelihood(likelihood, given, int(np.isfinite(rows).argmin()))
    return uses_rows or call.has_data or len(rows) > 1


def _no_likelihood(likelihood: Likelihood, given: Parameters, row: int) -> ModelError | DataError:
    """Say which argument is to blame, and which parameters are behind it."""
    density, suspects, cause = likelihood.density, list(given), ""
    if density is not None:
        values = {
            name: value[min(row, len(value) - 1)]
            for name, value in likelihood.arguments(given).items()
        }
        y, where = likelihood.y[row], f"row {likelihood.frame.row_names()[row]}"
        if not density.admits(y):
            return DataError(
                f"{density.name} cannot give {likelihood.frame.terms.response} = {y:g}, as in "
                f"{where}. Choose another distribution, or correct the data."
            )
        shown = ", ".join(f"{name.strip('_')} = {value:g}" for name, value in values.items())
        cause = f": in {where} it is {density.name}({y:g}, {shown})"
        for name, value in values.items():
            (low, high), node = density.range_of(name), density.arguments[name]
            if not low < value < high and (named := [p for p in given if p in free_names(node)]):
                suspects = named
                cause = f": in {where}, {name.strip('_')} = {deparse(node)} is {value:g}"
    listed = ", ".join(f"{name} = {given[name]:g}" for name in suspects)
    return ModelError(
        f"The log-likelihood is not finite at the start{cause}. Try other values than {listed}."
    )
