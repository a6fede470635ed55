"""Generalised least squares."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log, sqrt

import numpy as np
import pandas as pd

from glmlite.design import Contrasts
from glmlite.errors import check_choice
from glmlite.families import Gaussian
from glmlite.frame.data import Functions
from glmlite.inference.likelihood import normal_loglik
from glmlite.inference.protocol import Kind
from glmlite.inference.residuals import describe_residuals
from glmlite.inference.squares import sums_of_squares
from glmlite.models.call import Call
from glmlite.models.fit import Summary
from glmlite.models.linear import LinearFit, rows_of, tolerance_of
from glmlite.models.response import require_numbers
from glmlite.progress import shows_progress
from glmlite.report.gls import GlsOutline, gls_fit, gls_summary
from glmlite.report.layout import Part
from glmlite.solvers.least_squares import fit_linear


@shows_progress
def gls(
    formula: str,
    data: object = None,
    *,
    subset: object = None,
    method: str = "REML",
    na_action: str = "omit",
    contrasts: Contrasts | None = None,
    offset: object = None,
    tol: float | None = None,
    functions: Functions | None = None,
) -> "GlsFit":
    """Fit a linear model by ML or REML.

    >>> from glmlite.datasets import dataIQ
    >>> round(gls("perf ~ iq", dataIQ, method="ML").sigma ** 2, 3)
    0.234
    """
    return _fit(
        Call.of(
            *(_fit, formula, data, functions),
            subset=subset,
            method=method,
            na_action=na_action,
            contrasts=contrasts,
            offset=offset,
            tol=tol,
        )
    )


def _fit(call: Call) -> "GlsFit":
    check_choice("method", call.options["method"], ("REML", "ML"))
    frame = call.frame()
    require_numbers(frame)
    rows = rows_of(call, frame)
    return GlsFit(call, frame, rows, fit_linear(rows, tolerance_of(call)), Gaussian())


@dataclass(frozen=True, repr=False, eq=False)
class GlsFit(LinearFit):
    """What `gls` returns."""

    @property
    def kind(self) -> Kind:
        return "gls"

    @property
    def restricted(self) -> bool:
        return bool(self.call.options["method"] == "REML")

    def by_maximum_likelihood(self) -> "GlsFit":
        return self.update(method="ML") if self.restricted else self

    @property
    def deviance(self) -> float:
        return self.solution.rss

    @property
    def dispersion(self) -> float:
        return self.deviance / self.df_residual

    @property
    def _n_likelihood(self) -> int:
        return self.df_residual if self.restricted else self.nobs

    @property
    def sigma(self) -> float:
        return sqrt(self.deviance / self._n_likelihood)

    @cached_property
    def loglik(self) -> float:
        volume = np.log(np.abs(self.solution.triangle.diagonal()[:-1])).sum()
        return normal_loglik(self.deviance, self._n_likelihood) - float(volume) * self.restricted

    @property
    def bic(self) -> float:
        return log(self._n_likelihood) * self.df_loglik - 2 * self.loglik

    @property
    def sums_of_squares(self) -> "pd.Series[float]":
        return pd.Series(sums_of_squares(self))

    def residuals(self, type: str | None = None) -> "pd.Series[float]":
        return super().residuals() / (1 if type in (None, "response") else self.sigma)

    def _outline(self) -> GlsOutline:
        return GlsOutline(
            *(self.formula, self.call.data.name, self.restricted, self.loglik, self.sigma),
            *(self.nobs, self.df_residual),
        )

    def parts(self) -> Sequence[Part]:
        return gls_fit(self._outline(), self.names, self.estimates)

    def summary_parts(self, summary: Summary) -> Sequence[Part]:
        root = summary.covariance_root / np.asarray(summary.tests.errors)[:, None]
        beta, sigma = self.solution.beta, self.sigma
        residuals = describe_residuals(
            self.rows, lambda b: (b.y - b.linear_predictor(beta)) / sigma, listed=self.nobs <= 5
        )
        return gls_summary(
            *(self._outline(), summary.tests, root @ root.T, residuals),
            aic=self.aic,
            bic=self.bic,
            deviations=[sigma] * min(self.nobs, 5),
        )
