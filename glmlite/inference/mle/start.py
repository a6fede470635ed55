"""The starting values and bounds that `mle` is given, checked."""

from collections.abc import Mapping
from math import inf, isfinite
from numbers import Real

import numpy as np
import pandas as pd

from glmlite.errors import DataError, ModelError, did_you_mean
from glmlite.formula import deparse, free_names
from glmlite.inference.mle.densities import Range
from glmlite.inference.mle.likelihood import Likelihood, Parameters
from glmlite.solvers.mle.box import Box


def named_numbers(values: object, option: str) -> dict[str, float]:
    """`start` or `fixed` as a dict of finite numbers."""
    values = values.to_dict() if isinstance(values, pd.Series) else values
    if values is None:
        return {}
    if not isinstance(values, Mapping):
        raise ModelError(f"{option} must give each parameter by name, as in {{'mu': 0, 's': 1}}.")
    for name, value in values.items():
        if not (isinstance(name, str) and isinstance(value, Real) and isfinite(value)):
            raise ModelError(f"In {option}, {name!r} must be one finite number, not {value!r}.")
    return {name: float(value) for name, value in values.items()}


def allowed_box(
    likelihood: Likelihood, names: tuple[str, ...], bounds: object, given: Parameters
) -> Box:
    """The range of each free parameter: its `bounds`, and what its place in the formula allows."""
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


def check_start(likelihood: Likelihood, given: Parameters, *, has_subset: bool) -> bool:
    """Refuse a start with no likelihood. The result says whether the likelihood shows its rows."""
    frame, rows = likelihood.frame, likelihood.by_row(given)
    uses_rows = bool(frame.terms.variables)
    if len(rows) != frame.n and (len(rows) > 1 or frame.weights is not None):
        raise ModelError(
            f"The log-likelihood has {len(rows):,} values for {frame.n:,} rows. Return one for "
            "each row or, without weights, their sum."
        )
    if not uses_rows and has_subset:
        raise ModelError("subset needs a log-likelihood that takes its columns as arguments.")
    if not np.isfinite(rows).all():
        raise _no_likelihood(likelihood, given, int(np.isfinite(rows).argmin()))
    return uses_rows or len(rows) > 1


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
