"""Several models side by side."""

from math import nan

from glmlite.errors import ModelError
from glmlite.inference.squares import regression
from glmlite.models.fit import Fit
from glmlite.models.functions import named_fits
from glmlite.models.linear import LinearFit
from glmlite.models.summary import Summary
from glmlite.progress import shows_progress
from glmlite.report.side_by_side import ModelColumn, ModelTable


@shows_progress
def model_table(*models: Fit | Summary, digits: int = 3, **named: Fit | Summary) -> ModelTable:
    """Models side by side, with `to_html`, `to_markdown`, `to_latex` and `to_frame`.

    Keywords name the models. For robust standard errors, pass `fit.summary(vcov=...)`.

    >>> from glmlite import datasets, lm
    >>> model_table(empty=lm("perf ~ 1", datasets.dataIQ), slope=lm("perf ~ iq", datasets.dataIQ))
                       empty       slope
    Response            perf        perf
    (Intercept)       12.800***  -97.283**
                      (1.020)    (15.518)
    iq                             0.962**
                                  (0.136)
    Observations           5           5
    R-squared          0.000       0.944
    Adj. R-squared     0.000       0.925
    Log-likelihood   -10.658      -3.463
    AIC               25.317      12.926
    BIC               24.536      11.755
    ---
    Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1
    """
    if not isinstance(digits, int) or not 0 <= digits <= 15:
        raise ModelError(f"digits must be a whole number from 0 to 15, not {digits!r}.")
    names = named_fits(models, dict(named))[1]
    return ModelTable(list(map(_column, (*models, *named.values()), names)), digits)


def _column(model: Fit | Summary, name: str) -> ModelColumn:
    summary = model if isinstance(model, Summary) else model.summary()
    fit = summary.fit
    explained = regression(fit) if isinstance(fit, LinearFit) and fit.kind == "lm" else None
    statistics = {
        "Observations": int(fit.nobs),
        "R-squared": explained.r_squared if explained else nan,
        "Adj. R-squared": explained.adj_r_squared if explained else nan,
        "Log-likelihood": fit.loglik,
        "AIC": fit.aic,
        "BIC": fit.bic,
    }
    notes = [summary.covariance_note] if summary.covariance_note else []
    if fit.restricted:
        notes.append("Log-likelihood, AIC and BIC are by REML")
    if not fit.converged:
        notes.append("The fit did not converge")
    return ModelColumn(name, fit.frame.terms.response or "", summary.tests, statistics, notes)
