"""Generalised linear models."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from glmlite.arrays import Floats, Ints
from glmlite.design import Contrasts, Design, Rows
from glmlite.errors import ConvergenceWarning, ModelError, SeparationWarning, warn
from glmlite.families import Family
from glmlite.families.spelling import as_family
from glmlite.frame import Factor
from glmlite.frame.data import Functions
from glmlite.inference.likelihood.sums import glm_loglik, null_deviance, pearson_statistic
from glmlite.inference.protocol import Kind
from glmlite.inference.wald import coefficient_positions
from glmlite.models.call import Call
from glmlite.models.linear import LinearFit, rows_of, tolerance_of
from glmlite.models.response import check_range, require_numbers, response_label, with_trials
from glmlite.models.summary import Summary
from glmlite.progress import shows_progress
from glmlite.report import summaries
from glmlite.report.layout import Part
from glmlite.solvers.glm.irls import IrlsFit, irls
from glmlite.solvers.working import Linearisation

MOST_NAMED = 10


@shows_progress
def glm(
    formula: str,
    data: object = None,
    *,
    family: str | Family | type[Family] | None = None,
    weights: object = None,
    subset: object = None,
    na_action: str = "omit",
    start: ArrayLike | dict[str, float] | None = None,
    offset: object = None,
    contrasts: Contrasts | None = None,
    tol: float | None = None,
    functions: Functions | None = None,
) -> "GlmFit":
    """Fit a generalised linear model by iteratively reweighted least squares.

    `family` is an object such as `Binomial("probit")` or R's spelling of one, and is Gaussian by
    default. `start` gives starting coefficients, in order or by name. The other arguments are
    those of `lm`.

    A binomial response can be 0/1, logical, a factor or text (the first level is the failure),
    `cbind(successes, failures)`, or a proportion with the trials as `weights`.

    >>> from glmlite.datasets import counts
    >>> glm("n ~ x", counts, family="poisson").coef.round(4).to_dict()
    {'(Intercept)': 0.8902, 'x': 3.0937}
    """
    return _fit(
        Call.of(
            _fit,
            formula,
            data,
            functions,
            family=family,
            weights=weights,
            subset=subset,
            na_action=na_action,
            start=start,
            offset=offset,
            contrasts=contrasts,
            tol=tol,
        )
    )


def _fit(call: Call) -> "GlmFit":
    family = as_family(call.options["family"])
    rows = checked_rows(call, family)
    start = starting_coefficients(call.options["start"], rows.design)
    result = irls(rows, family, start=start, tol=tolerance_of(call))
    fit = GlmFit(call, rows.frame, rows, result.solution, family, result)
    fit.warn_of_problems()
    return fit


def checked_rows(call: Call, family: Family) -> Rows:
    """The rows of the model, once its response is known to suit the family."""
    frame = call.frame()
    if family.takes_trials:
        frame = with_trials(frame)
    else:
        require_numbers(frame)
    rows = rows_of(call, frame)
    check_range(rows, family)
    return rows


def starting_coefficients(start: Any, design: Design) -> Floats | None:
    """The user's `start`, for the shifted columns. Coefficients that it does not name are 0."""
    if start is None:
        return None
    beta = np.zeros(design.width)
    if isinstance(start, dict) or (isinstance(start, pd.Series) and start.index.dtype.kind == "O"):
        named = dict(start)
        beta[coefficient_positions(design.names, list(named))] = list(named.values())
    elif np.size(start) == design.width:
        beta[:] = np.ravel(start)
    else:
        raise ModelError(
            f"start has {np.size(start)} values, but the model has {design.width} coefficients: "
            f"{', '.join(design.names[:MOST_NAMED])}."
        )
    return design.shifted(np.nan_to_num(beta))


@dataclass(frozen=True, repr=False, eq=False)
class GlmFit(LinearFit):
    """What `glm` returns.

    >>> from glmlite.datasets import counts
    >>> fit = glm("n ~ x", counts, family="poisson")
    >>> round(fit.null_deviance, 2), round(fit.deviance, 2), fit.converged
    (415.59, 44.16, True)
    """

    result: IrlsFit

    @property
    def kind(self) -> Kind:
        return "glm"

    @property
    def deviance(self) -> float:
        return self.result.deviance

    @cached_property
    def null_deviance(self) -> float:
        """The deviance with only the intercept and the offset."""
        return null_deviance(self.rows, self.family)

    @cached_property
    def dispersion(self) -> float:
        if self.family.dispersion_is_known:
            return 1.0
        if not self.df_residual:
            return np.nan
        return pearson_statistic(self.rows, self.linearisation) / self.df_residual

    @cached_property
    def loglik(self) -> float:
        return glm_loglik(self.rows, self.family, self.solution.beta, self.deviance)

    @property
    def linearisation(self) -> Linearisation:
        return Linearisation(self.family, self.solution.beta, self.result.weights_at)

    @property
    def converged(self) -> bool:
        return self.result.converged

    @property
    def iterations(self) -> int:
        """The number of Fisher scoring iterations."""
        return self.result.iterations

    @property
    def success(self) -> str | None:
        """The level whose probability is modelled, when the response is a factor or text."""
        response = self.frame.outline.values[response_label(self.frame)]
        return " or ".join(response.levels[1:]) if isinstance(response, Factor) else None

    def parts(self) -> Sequence[Part]:
        return summaries.glm_fit(
            self._call_lines(), self.names, self.estimates, self._deviances(), self._notes()
        )

    def summary_parts(self, summary: Summary) -> Sequence[Part]:
        return summaries.glm_summary(
            self._call_lines(),
            summary.tests,
            self._deviances(),
            family=self.family.name,
            dispersion=self.dispersion,
            iterations=self.iterations,
            tail=self._tail(),
            notes=self._notes(),
        )

    def warn_of_problems(self) -> None:
        for note in self._notes():
            warn(note, ConvergenceWarning if self.result.separation is None else SeparationWarning)

    def _tail(self) -> Sequence[Part]:
        return ()

    def _deviances(self) -> summaries.Deviances:
        df_null = self.nobs - self.rows.design.intercept
        return summaries.Deviances(
            self.null_deviance,
            df_null,
            self.deviance,
            self.df_residual,
            self.aic,
            self.frame.n_missing,
        )

    def _notes(self) -> list[str]:
        result = self.result
        if result.separation is not None:
            cause = "is predicted perfectly" if self.family.takes_trials else "is only ever zero"
            return [
                f"The fit did not converge to finite estimates, because of separation: in some "
                f"rows the response {cause}. The estimates and standard errors of "
                f"{self._diverging(result.separation)} are arbitrary."
            ]
        notes = []
        if result.on_boundary:
            notes.append(
                f"The fit is on the boundary: some means are at the limit of the "
                f"{self.family.name} family, so the standard errors are unreliable."
            )
        if not result.converged:
            notes.append(f"The fit did not converge in {result.iterations} iterations.")
        return notes

    def _diverging(self, columns: Ints) -> str:
        names = [self.names[column] for column in columns]
        more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
        return ", ".join(names[:MOST_NAMED]) + more
