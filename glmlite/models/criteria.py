"""AIC and BIC of several models, nested or not."""

from collections.abc import Sequence

from glmlite.inference.comparing.comparison import with_comparable_likelihoods
from glmlite.inference.comparing.nesting import check_same_data
from glmlite.models.fit import Fit
from glmlite.models.functions import named_fits
from glmlite.models.summary import Summary
from glmlite.progress import shows_progress
from glmlite.report.base import noted
from glmlite.report.table import Column, Table


@shows_progress
def aic(*models: Fit | Summary, **named: Fit | Summary) -> Table:
    """R's `AIC(a, b, ...)`, for models of the same rows and response. Keywords name the models.

    >>> from glmlite import lm
    >>> from glmlite.datasets import dataIQ
    >>> aic(empty=lm("perf ~ 1", dataIQ), slope=lm("perf ~ iq", dataIQ))
          df      AIC
    empty  2 25.31696
    slope  3 12.92641
    """
    return _table("AIC", *named_fits(models, dict(named)))


@shows_progress
def bic(*models: Fit | Summary, **named: Fit | Summary) -> Table:
    """R's `BIC(a, b, ...)`. See `aic`.

    >>> from glmlite import lm
    >>> from glmlite.datasets import dataIQ
    >>> bic(empty=lm("perf ~ 1", dataIQ), slope=lm("perf ~ iq", dataIQ))
          df      BIC
    empty  2 24.53584
    slope  3 11.75472
    """
    return _table("BIC", *named_fits(models, dict(named)))


def _table(criterion: str, given: Sequence[Fit], names: Sequence[str]) -> Table:
    check_same_data(given, names)
    fits, notes = with_comparable_likelihoods(given)
    values = [fit.aic if criterion == "AIC" else fit.bic for fit in fits]
    columns: dict[str, Column] = {"df": [fit.df_loglik for fit in fits], criterion: values}
    return Table(columns, names, footer=noted(notes), style="frame")
