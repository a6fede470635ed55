"""R's generic functions, which take fits or their summaries."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from glmlite.errors import ModelError
from glmlite.frame import caller_name
from glmlite.inference.comparing.deviance import Test
from glmlite.models.fit import Fit
from glmlite.models.summary import Summary
from glmlite.progress import shows_progress
from glmlite.report.table import Table

if TYPE_CHECKING:
    from glmlite.inference.comparing.comparison import Comparison


def named_fits(models: Sequence[object], named: dict[str, object]) -> tuple[list[Fit], list[str]]:
    """The fits behind fits or summaries, with their keywords, variable names or numbers."""
    fits, names = [], []
    for keyword, model in [*((None, model) for model in models), *named.items()]:
        fit = model.fit if isinstance(model, Summary) else model
        if not isinstance(fit, Fit):
            given = f"{keyword}={model!r}" if keyword else type(model).__name__
            advice = " Unpack it with a star: *fits." if isinstance(model, list | tuple) else ""
            raise ModelError(f"Expected a fitted model or its summary, not {given}.{advice}")
        fits.append(fit)
        name = keyword or caller_name(fit) or caller_name(model)
        names.append(name if name and name not in names else str(len(fits)))
    if not fits:
        raise ModelError("Give at least one fitted model.")
    return fits, names


@shows_progress
def anova(
    *models: Fit | Summary, test: Test = None, type: int | str = 1, **named: Fit | Summary
) -> "Table | Comparison":
    """R's `anova`: the terms of one model, or a comparison of several.

    A comparison tests each model against the one before it and reports AIC and BIC. Keywords name
    the models. `test` is "F", "Chisq" (or "LRT"), "Rao" or False. For one model, `type` is 1
    (sequential), or 2 or 3 as in car; gls also takes "marginal".

    >>> from glmlite import anova, lm
    >>> from glmlite.datasets import dataIQ
    >>> anova(lm("iq ~ 1", dataIQ))
    Analysis of Variance Table
    <BLANKLINE>
    Response: iq
              Df Sum Sq Mean Sq F value Pr(>F)
    Residuals  4   21.2     5.3
    """
    from glmlite.inference.comparing.comparison import compare

    fits, names = named_fits(models, dict(named))
    if len(fits) == 1:
        return fits[0].term_table(test, type)
    if type != 1:
        raise ModelError("type is for the anova of one model, not for a comparison.")
    return compare(fits, names, test)


def summary(fit: Fit, **options: Any) -> Summary:
    """R's `summary(fit)`, the same as `fit.summary()`.

    >>> from glmlite import lm, summary
    >>> from glmlite.datasets import dataIQ
    >>> round(summary(lm("perf ~ iq", dataIQ)).adj_r_squared, 3)
    0.925
    """
    return named_fits([fit], {})[0][0].summary(**options)


def update(fit: Fit, formula: str | None = None, **changes: Any) -> Fit:
    """R's `update(fit, ...)`, the same as `fit.update(...)`.

    >>> from glmlite import lm, update
    >>> from glmlite.datasets import dataIQ
    >>> update(lm("perf ~ iq", dataIQ), ". ~ . - iq").formula
    'perf ~ 1'
    """
    return named_fits([fit], {})[0][0].update(formula, **changes)
