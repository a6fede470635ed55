"""Generalised least squares."""

from glmlite.covariance import Correlation, VarComb, Variance
from glmlite.covariance.model import Covariance
from glmlite.covariance.spelling import as_correlation, as_variances
from glmlite.design import Contrasts
from glmlite.errors import DataError, check_choice
from glmlite.families import Gaussian
from glmlite.frame.data import Functions
from glmlite.models.call import Call
from glmlite.models.gls_fit import GlsFit
from glmlite.models.gls_frame import learned_from_kept_rows
from glmlite.models.linear import rows_of, tolerance_of
from glmlite.models.response import require_numbers
from glmlite.progress import shows_progress
from glmlite.solvers.gls.estimate import check_size, fit_gls, fitted_values
from glmlite.solvers.least_squares import fit_linear


@shows_progress
def gls(
    formula: str,
    data: object = None,
    *,
    correlation: Correlation | str | None = None,
    weights: Variance | VarComb | str | None = None,
    subset: object = None,
    method: str = "REML",
    na_action: str = "omit",
    contrasts: Contrasts | None = None,
    offset: object = None,
    tol: float | None = None,
    functions: Functions | None = None,
) -> GlsFit:
    """Fit a linear model whose errors may be correlated or of unequal variance, as nlme does.

    Args:
        formula: An R formula. Names that are not in `data` come from the caller's variables.
        data: As in `lm`, and so are the options not listed here.
        correlation: A structure such as `corAR1(form="~ time | id")`, or R's spelling in quotes.
        weights: A variance function such as `varIdent(form="~ 1 | arm")`, or R's spelling in
            quotes. `"~ x"` makes the variance proportional to x.
        method: "REML" or "ML".

    >>> from glmlite.datasets import dataIQ, line
    >>> [round(gls("perf ~ iq", dataIQ, method=m).sigma ** 2, 3) for m in ("ML", "REML")]
    [0.234, 0.39]
    >>> gls("y ~ x", line, correlation="corAR1()").correlation_parameters.index.tolist()
    ['Phi']
    """
    return _fit(
        Call.of(
            _fit,
            formula,
            data,
            functions,
            correlation=correlation,
            weights=weights,
            subset=subset,
            method=method,
            na_action=na_action,
            contrasts=contrasts,
            offset=offset,
            tol=tol,
        )
    )


def _fit(call: Call) -> GlsFit:
    method = call.options["method"]
    check_choice("method", method, ("REML", "ML"))
    correlation = as_correlation(call.options["correlation"])
    functions = as_variances(call.options["weights"])
    structures = [each for each in (correlation, *(part for _, part in functions)) if each]
    extras = {label: node for each in structures for label, node in each.variables().items()}
    frame = learned_from_kept_rows(call.frame(weights=None, extras=extras))
    if structures:  # they relate rows that may lie in different chunks
        frame = frame.whole
    require_numbers(frame)
    rows = rows_of(call, frame)
    if structures:
        check_size(rows)
    ordinary = fit_linear(rows, tolerance_of(call))
    if frame.n <= ordinary.rank:
        raise DataError(
            f"gls needs more rows than coefficients to estimate a variance, and has {frame.n} of "
            "each. Use fewer terms."
        )
    if not structures:
        return GlsFit(call, frame, rows, ordinary, Gaussian())
    covariance = Covariance.of(correlation, functions, frame, fitted_values(rows, ordinary.beta))
    estimate = fit_gls(rows, ordinary, covariance, method == "REML")
    return GlsFit(call, frame, rows, estimate.solution, Gaussian(), estimate)
