"""A fitted gls model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import log, sqrt

import numpy as np
import pandas as pd

from glmlite.arrays import Floats, Ints
from glmlite.covariance.model import Errors
from glmlite.design import Block, Rows
from glmlite.errors import ModelError, match_choice
from glmlite.formula import Text, deparse
from glmlite.inference import wald
from glmlite.inference.diagnostics.residuals import describe_residuals, quartiles, residual_function
from glmlite.inference.gls import parameters
from glmlite.inference.gls.intervals import covariance_bounds
from glmlite.inference.gls.nesting import covariance_within
from glmlite.inference.gls.whitening import whiten_rows
from glmlite.inference.likelihood.sums import normal_loglik
from glmlite.inference.means.satterthwaite import variance_slopes
from glmlite.inference.protocol import Kind, Model
from glmlite.models.linear import LeastSquaresFit, LinearFit
from glmlite.models.summary import Summary
from glmlite.progress import shows_progress
from glmlite.report.gls import Bounds, GlsOutline, Intervals, gls_fit, gls_summary
from glmlite.report.layout import Part
from glmlite.report.summaries import Residuals
from glmlite.solvers.gls.estimate import Estimate

MOST_RESIDUALS_LISTED = 5


@dataclass(frozen=True, repr=False, eq=False)
class GlsFit(LeastSquaresFit):
    """What `gls` returns.

    >>> from glmlite import gls
    >>> from glmlite.datasets import dataIQ
    >>> round(gls("perf ~ iq", dataIQ, method="ML").loglik, 4)
    -3.4632
    """

    estimate: Estimate | None = None  # None when there is no covariance structure

    @property
    def kind(self) -> Kind:
        return "gls"

    @property
    def errors(self) -> Errors | None:
        return None if self.estimate is None else self.estimate.errors

    @property
    def restricted(self) -> bool:
        return bool(self.call.options["method"] == "REML")

    def by_maximum_likelihood(self) -> "GlsFit":
        return self.update(method="ML") if self.restricted else self

    @property
    def converged(self) -> bool:
        return self.estimate is None or self.estimate.converged

    @property
    def dispersion(self) -> float:
        """What scales the standard errors: as in nlme, sigma squared times n / (n - p) for ML."""
        return self.deviance / self.df_residual

    @property
    def sigma(self) -> float:
        """The residual standard error, by ML or REML."""
        with np.errstate(over="ignore"):
            return self._scale * float(np.exp(-self.errors.log_unit if self.errors else 0))

    @property
    def loglik(self) -> float:
        """The maximised log-likelihood; under REML, the restricted one."""
        loglik = normal_loglik(self.deviance, self._n_likelihood)
        if self.restricted:
            loglik -= float(np.log(np.abs(self.solution.triangle.diagonal()[:-1])).sum())
        return loglik if self.estimate is None else loglik - self.estimate.log_determinant

    @property
    def df_loglik(self) -> int:
        return self.solution.rank + 1 + (len(self.errors.theta) if self.errors else 0)

    @property
    def bic(self) -> float:
        """The Bayesian information criterion. As in nlme, REML counts n - p observations."""
        return log(self._n_likelihood) * self.df_loglik - 2 * self.loglik

    @property
    def correlation_parameters(self) -> "pd.Series[float]":
        """The parameters of the correlation structure, by nlme's names."""
        return parameters.correlation_parameters(self.errors)

    @property
    def variance_parameters(self) -> "pd.Series[float]":
        """The parameters of the variance function, by nlme's names."""
        return parameters.variance_parameters(self.errors)

    @property
    def has_independent_normal_errors(self) -> bool:
        return self.estimate is None

    @cached_property
    def whitened_rows(self) -> Rows:
        return self.rows if self.errors is None else whiten_rows(self.rows, self.errors)

    @cached_property
    def correlated_groups(self) -> Ints | None:
        if self.errors is None or self.errors.covariance.correlation is None:
            return None
        groups = self.errors.covariance.groups
        return np.repeat(np.arange(len(groups.sizes)), groups.sizes)[np.argsort(groups.rows)]

    def errors_within(self, other: Model) -> bool:
        if not isinstance(other, LinearFit):
            return True
        return self.family.within(other.family) and covariance_within(self, other)

    def admits_covariance_of(self, smaller: LinearFit) -> bool:
        return covariance_within(smaller, self)

    def colour_noise(self, noise: Floats) -> Floats:
        """Turn standard normal draws, one row for each of the fit's, into errors like the fit's.

        >>> from glmlite import gls
        >>> from glmlite.datasets import dataIQ
        >>> fit = gls("perf ~ iq", dataIQ, correlation="corAR1(0.5, fixed = TRUE)")
        >>> (fit.colour_noise(np.eye(5))[:, 0] / fit.sigma).round(4).tolist()
        [1.0, 0.5, 0.25, 0.125, 0.0625]
        """
        noise = np.asarray(noise, dtype=float)
        if noise.ndim not in (1, 2) or len(noise) != self.nobs:
            raise ModelError(f"The noise needs {self.nobs:,} rows, but has shape {noise.shape}.")
        if self.errors is not None:
            noise = self.errors.colour(np.atleast_2d(noise.T)).T.reshape(noise.shape)
        return noise * self._scale

    @shows_progress
    def residuals(self, type: str | None = None) -> "pd.Series[float]":
        """Residuals: "response", "pearson" (over their standard deviations) or "normalized".

        Normalized residuals are also decorrelated, so under the model they are standard normal.

        >>> from glmlite import gls
        >>> from glmlite.datasets import dataIQ
        >>> gls("perf ~ iq", dataIQ).residuals("pearson").round(2).tolist()
        [-0.79, 0.88, 1.0, -0.42, -0.66]
        """
        return self.frame.label(self._residuals(type or "response"))

    @shows_progress
    def intervals(self, level: float = 0.95, which: str = "all") -> Intervals:
        """nlme's confidence intervals. `which` is "all", "coef" or "var-cov".

        >>> from glmlite import gls
        >>> from glmlite.datasets import dataIQ
        >>> gls("perf ~ iq", dataIQ).intervals().to_frame().round(2)
                      lower   est.  upper
        (Intercept) -146.67 -97.28 -47.90
        iq             0.53   0.96   1.39
        sigma          0.35   0.62   2.33
        """
        which = match_choice("which", which, ("all", "coef", "var-cov"))
        lower, upper = wald.wald_bounds(self.estimates, self.covariance_root, self.df_test, level).T
        sections = {"Coefficients": Bounds(self.names, lower, self.estimates, upper)}
        if which == "coef":
            return Intervals(level, sections, None)
        found, sigma = covariance_bounds(self, self.estimate, level, self._n_likelihood)
        return Intervals(level, sections | found if which == "all" else found, sigma, self._notes())

    def get_var_cov(self, individual: int | str = 1) -> pd.DataFrame:
        """The covariance matrix of one group's errors, under the data's index.

        As in nlme, `individual` is a group's label as text, or its number in sorted order from 1.

        >>> from glmlite import gls
        >>> d = {"y": [1, 2, 4, 3, 7, 8], "id": list("aabbcc")}
        >>> gls("y ~ 1", d, correlation="corCompSymm(form = ~ 1 | id)").get_var_cov("b").round(2)
              2     3
        2  9.58  9.08
        3  9.08  9.58
        """
        if self.errors is None or self.errors.covariance.correlation is None:
            raise ModelError(
                "get_var_cov needs a correlation structure. Without one, each row's standard "
                "deviation is its response residual over its Pearson residual."
            )
        rows, matrix = parameters.group_covariance(self.errors, self.frame, individual)
        index = self.frame.label(np.arange(float(self.nobs))).dropna().index[rows]
        return pd.DataFrame(matrix * self._scale**2, index, index)

    def parts(self) -> Sequence[Part]:
        return gls_fit(self._outline(), self.names, self.estimates, self._notes())

    def summary_parts(self, summary: Summary) -> Sequence[Part]:
        with np.errstate(all="ignore"):
            root = summary.covariance_root / np.asarray(summary.tests.errors)[:, None]
        deviations: Floats = np.empty(0)
        if self.nobs <= MOST_RESIDUALS_LISTED:
            residuals = Residuals(self._residuals("pearson"), self.frame.row_names())
            deviations = self._scale * (self.errors.sd if self.errors else np.ones(self.nobs))
        elif self.errors is None:
            raw = describe_residuals(
                self.rows, residual_function(self.linearisation, "response"), listed=False
            )
            with np.errstate(all="ignore"):
                residuals = Residuals(np.asarray(raw.values) / self._scale)
        else:
            residuals = Residuals(quartiles(self._residuals("pearson")))
        return gls_summary(
            self._outline(),
            summary.tests,
            root @ root.T,
            residuals,
            aic=self.aic,
            bic=self.bic,
            deviations=deviations,
            notes=self._notes(),
        )

    @property
    def _n_likelihood(self) -> int:
        return self.df_residual if self.restricted else self.nobs

    @property
    def _scale(self) -> float:
        """The standard deviation of the whitened errors."""
        return sqrt(self.deviance / self._n_likelihood)

    def _residuals(self, type: str) -> Floats:
        type = match_choice("type", type, ("response", "pearson", "normalized"))
        beta = self.solution.beta

        def raw(block: Block) -> Floats:
            return block.y - block.linear_predictor(beta)

        values = self.rows.collect(raw)
        if type == "response":
            return values
        if self.errors is not None:
            pearson = type == "pearson"
            values = values / self.errors.sd if pearson else self.errors.whiten(values[None])[0]
        with np.errstate(all="ignore"):
            return values / self._scale

    def _call_lines(self) -> list[str]:
        call = replace(self.call, options={**self.call.options, "method": None})
        first, *rest = call.lines("gls", **({} if self.restricted else {"method": Text("ML")}))
        return [first.replace("formula", "model", 1), *rest]

    def _variance_slopes(self) -> Floats | None:
        return None if self.estimate is None else variance_slopes(self, self.estimate)

    def _notes(self) -> list[str]:
        notes = [self.call.rows_note(), None if self.converged else "The fit did not converge."]
        return [note for note in notes if note]

    def _outline(self) -> GlsOutline:
        subset = self.call.shown("subset")
        return GlsOutline(
            self.formula,
            self.call.data.name if self.call.has_data else "NULL",
            self.restricted,
            self.loglik,
            self.sigma,
            self.nobs,
            self.df_residual,
            subset=None if subset is None else deparse(subset),
            structures=parameters.sections(self.errors) if self.errors else (),
        )
