"""Linear models."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from glmlite.arrays import Floats
from glmlite.design import Block, Contrasts
from glmlite.errors import warn
from glmlite.families import Gaussian
from glmlite.frame.data import Functions
from glmlite.inference.diagnostics.residuals import describe_residuals, residual_function
from glmlite.inference.likelihood.sums import log_weights, normal_loglik
from glmlite.inference.protocol import Kind
from glmlite.inference.squares import regression, robust_regression
from glmlite.models.call import Call
from glmlite.models.linear import LeastSquaresFit, rows_of, tolerance_of
from glmlite.models.response import require_numbers
from glmlite.models.summary import Summary
from glmlite.progress import shows_progress
from glmlite.report import summaries
from glmlite.report.layout import Part
from glmlite.solvers.least_squares import fit_linear

MOST_DF_LISTED = 5
ROBUST_F = "The F-statistic is a Wald test, with the covariance behind the standard errors."


@shows_progress
def lm(
    formula: str,
    data: object = None,
    *,
    subset: object = None,
    weights: object = None,
    na_action: str = "omit",
    contrasts: Contrasts | None = None,
    offset: object = None,
    tol: float | None = None,
    functions: Functions | None = None,
) -> "LmFit":
    """Fit a linear model by least squares.

    Args:
        formula: An R formula. Names that are not in `data` come from the caller's variables.
        data: A pandas, Polars, Arrow or Dask table, a dict of columns, or a file's path.
        subset: The rows to use, as an R expression or an array.
        weights: Inverse variances, as an R expression or an array. Zero leaves a row out.
        na_action: "omit" drops incomplete rows, "exclude" also pads results with NaN for them,
            and "fail" refuses them.
        contrasts: A coding for some factors, such as `{"dose": "contr.sum"}`, or a matrix.
        offset: A known part of the linear predictor, as an R expression or an array.
        tol: A column is aliased when less than this share of it, once centred, is its own (1e-7).
        functions: Your own functions for the formula, by name.

    >>> from glmlite.datasets import dataIQ
    >>> lm("perf ~ I(iq - 114.4)", dataIQ).coef.round(4).to_dict()
    {'(Intercept)': 12.8, 'I(iq - 114.4)': 0.9623}
    """
    return _fit(
        Call.of(
            _fit,
            formula,
            data,
            functions,
            subset=subset,
            weights=weights,
            na_action=na_action,
            contrasts=contrasts,
            offset=offset,
            tol=tol,
        )
    )


def _fit(call: Call) -> "LmFit":
    frame = call.frame()
    require_numbers(frame)
    rows = rows_of(call, frame)
    return LmFit(call, frame, rows, fit_linear(rows, tolerance_of(call)), Gaussian())


@dataclass(frozen=True, repr=False, eq=False)
class LmFit(LeastSquaresFit):
    """What `lm` returns.

    >>> from glmlite.datasets import line
    >>> lm("y ~ x", line).sums_of_squares.round(4).to_dict()
    {'model': 16.8647, 'residual': 27.9315, 'total': 44.7962}
    """

    @property
    def kind(self) -> Kind:
        return "lm"

    @property
    def dispersion(self) -> float:
        return self.deviance / self.df_residual if self.df_residual else np.nan

    @cached_property
    def loglik(self) -> float:
        return normal_loglik(self.deviance, self.nobs) + log_weights(self.rows) / 2

    def parts(self) -> Sequence[Part]:
        return summaries.lm_fit(self._call_lines(), self.names, self.estimates)

    def summary_parts(self, summary: Summary) -> Sequence[Part]:
        effects = self.solution.effects
        if self.df_residual and self.deviance <= 1e-30 * (effects @ effects):
            warn("The fit is essentially perfect, so its standard errors are rounding noise.")
        pearson = residual_function(self.linearisation, "pearson")
        robust = summary.covariance_note is not None
        explained = robust_regression(self, summary.covariance_root) if robust else regression(self)
        return summaries.lm_summary(
            self._call_lines(),
            summary.tests,
            describe_residuals(self.rows, pearson, listed=self.df_residual <= MOST_DF_LISTED),
            sigma=self.sigma,
            df_residual=self.df_residual,
            regression=explained if explained.df else None,
            weighted=self._weights_differ(),
            deleted=self.frame.n_missing,
            notes=[ROBUST_F] if robust and explained.df else [],
        )

    def _weights_differ(self) -> bool:
        def extremes(block: Block) -> Floats:
            return np.array([-block.prior_weights.min(), block.prior_weights.max()])

        weighted = self.frame.outline.weights is not None
        return weighted and bool(self.rows.reduce(extremes, np.maximum).sum())
