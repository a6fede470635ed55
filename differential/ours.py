"""What glmlite makes of a case."""

import traceback
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

import glmlite
from differential.case import Case, Record
from glmlite.errors import GlmliteError, GlmliteWarning


def run_glmlite(case: Case) -> Record:
    """The keys that `oracle.R` records, and "fault" for any foreign exception or warning."""
    record = Record()
    fit = _fit(record, "", case, *case.models[0])
    if fit is None:
        return record
    smaller = _fit(record, "smaller.", case, *case.models[1])
    test = case.test

    def pair(small: Any = smaller, fit: Any = fit) -> Any:
        return glmlite.anova(small, fit, test=test)

    _note(record, "print", lambda: str(fit))
    _note(record, "summary", lambda: str(fit.summary()))
    _note(record, "anova", lambda: str(fit.anova(test=test)))
    _note(record, "se", lambda: np.sqrt(np.diag(fit.vcov())))
    _note(record, "predict", lambda: fit.predict(case.new))
    if smaller is not None:
        _note(record, "pair", lambda: str(pair()))
    if smaller is not None and case.function == "gls":
        _note(record, "pair_loglik", lambda: pair().lrt["logLik"])
    if case.function in ("glm", "glm_nb"):
        _note(record, "null_deviance", lambda: fit.null_deviance)
        _note(record, "stages", lambda: fit.anova().to_frame()["Resid. Dev"])
    return record


def _fit(record: Record, prefix: str, case: Case, formula: str, options: dict[str, Any]) -> Any:
    def call(d: object = case.data) -> object:
        return getattr(glmlite, case.function)(formula, d, **options)

    fit = _attempt(record, prefix + "fit", call)
    if fit is not None:
        for name in ("coef", "loglik", "deviance", "nobs", "df_residual"):
            _note(record, prefix + name, lambda name=name: getattr(fit, name))
        _note(record, prefix + "eta", lambda: fit.predict().dropna())
        _note(record, prefix + "rounding", lambda: _rounding(fit))
        if fit.family.dispersion_is_known:
            _note(record, prefix + "known_dispersion", lambda: min(_weights(fit).mean(), 1))
        if case.function == "gls":
            for name in ("correlation", "variance"):
                parameters = getattr(fit, f"{name}_parameters")
                record[prefix + name] = " ".join(map(repr, parameters))
                record[f"{prefix}{name}_names"] = "\n".join(parameters.index)
        if case.function == "glm_nb":
            _note(record, prefix + "theta", lambda: fit.theta)
    return fit


def _weights(fit: Any) -> Any:
    return fit.rows.collect(lambda block: block.prior_weights)


@np.errstate(all="ignore")
def _rounding(fit: Any) -> float:
    """The deviance that errors in the seventh digit of each mean would cause."""
    mu = fit.fitted.dropna().to_numpy()
    weights = _weights(fit)
    if fit.family.takes_trials:
        return 1e-13 * float(weights.sum())
    return 1e-13 * float(weights @ (mu * (mu / fit.family.variance(mu) + fit.family.discrete)))


def _note(record: Record, key: str, action: Callable[..., Any]) -> None:
    value = _attempt(record, key, action)
    if value is not None:
        is_text = isinstance(value, str)
        record[key] = value if is_text else " ".join(map(repr, np.ravel(value).tolist()))


def _attempt(record: Record, key: str, action: Callable[[], Any]) -> Any:
    value = None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            value = action()
        except GlmliteError as error:
            record[f"{key}.error"] = str(error)
        except Exception:
            record["fault"] += traceback.format_exc()
    for warning in caught:
        if issubclass(warning.category, GlmliteWarning):
            record[f"{key}.warnings"] += f"{warning.message}\n"
        else:
            record["fault"] += f"{warning.filename}:{warning.lineno}: {warning.message}\n"
    return value
