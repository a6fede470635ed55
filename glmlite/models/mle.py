"""Maximum likelihood for any mean function and distribution."""

from collections.abc import Callable, Mapping

import numpy as np

from glmlite.errors import ModelError
from glmlite.frame.data import Functions
from glmlite.inference.mle.likelihood import Parameters
from glmlite.inference.mle.objective import Objective, find_maximum
from glmlite.inference.mle.reading import formula_of, likelihood_of
from glmlite.inference.mle.start import allowed_box, check_start, named_numbers
from glmlite.models.call import Call
from glmlite.models.mle_fit import MleFit
from glmlite.models.response import require_numbers
from glmlite.progress import shows_progress

Bounds = Mapping[str, tuple[float | None, float | None]]

MOST_PARAMETERS = 100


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
    start, fixed = named_numbers(start, "start"), named_numbers(fixed, "fixed")
    if callable(formula):
        name, text = formula_of(formula, [*start, *fixed])
        functions, formula = {**(functions or {}), name: formula}, text
    return _fit(
        Call.of(
            _fit,
            formula,
            data,
            functions,
            start=start or None,
            fixed=fixed or None,
            bounds=bounds,
            subset=subset,
            weights=weights,
            na_action=na_action,
        )
    )


def _fit(call: Call) -> MleFit:
    fixed = named_numbers(call.options["fixed"], "fixed")
    given = named_numbers(call.options["start"], "start") | fixed
    names = tuple(name for name in given if name not in fixed)
    if len(names) > MOST_PARAMETERS:
        raise ModelError(f"mle takes at most {MOST_PARAMETERS} parameters, not {len(names)}.")
    options = {name: call.options[name] for name in ("weights", "subset", "na_action")}
    likelihood = likelihood_of(call.formula, call.data, given, options)
    if likelihood.density is not None:
        require_numbers(likelihood.frame)
    box = allowed_box(likelihood, names, call.options["bounds"], given)
    with np.errstate(all="ignore"):
        shows_rows = check_start(likelihood, given, has_subset=options["subset"] is not None)
    objective = Objective(likelihood, names, fixed, box)
    start = np.array([given[name] for name in names])
    maximum = find_maximum(objective, start)
    fit = MleFit(call, likelihood.frame, objective, maximum, shows_rows or call.has_data)
    fit.warn_of_problems()
    return fit
