"""The result of `mle`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import nan
from typing import Any, Self

import numpy as np
import pandas as pd

from glmlite.arrays import Floats
from glmlite.errors import (
    ConvergenceWarning,
    EstimabilityWarning,
    GlmliteWarning,
    ModelError,
    match_choice,
    warn,
)
from glmlite.formula import free_names, parse, update_formula
from glmlite.inference.mle.densities import Density
from glmlite.inference.mle.likelihood import Likelihood
from glmlite.inference.mle.objective import Objective, covariance_root
from glmlite.inference.mle.profile import grid_logliks, parameter_interval
from glmlite.inference.protocol import Kind, Model
from glmlite.inference.wald import critical_value
from glmlite.models.fit import Fit
from glmlite.models.summary import Summary
from glmlite.progress import shows_progress
from glmlite.report import summaries
from glmlite.report.layout import Part
from glmlite.solvers.mle.box import Box
from glmlite.solvers.mle.maximise import Maximum


@dataclass(frozen=True, repr=False, eq=False)
class MleFit(Fit):
    """What `mle` returns. Its standard errors come from the observed information.

    >>> from glmlite import mle
    >>> from glmlite.datasets import counts
    >>> fit = mle("n ~ dpois(exp(a + b * x))", counts, start={"a": 0, "b": 0})
    >>> fit.confint().round(3)
       2.5 %  97.5 %
    a  0.606   1.159
    b  2.743   3.456
    """

    objective: Objective
    maximum: Maximum
    rows_are_counted: bool  # false for a Python function that holds its data and returns a sum

    @property
    def kind(self) -> Kind:
        return "mle"

    @property
    def names(self) -> Sequence[str]:
        return self.objective.names

    @property
    def estimates(self) -> Floats:
        return self.maximum.x

    @property
    def covariance_root(self) -> Floats:
        return covariance_root(self.maximum)

    @property
    def loglik(self) -> float:
        return self.maximum.value

    @property
    def df_loglik(self) -> int:
        return len(self.names)

    @property
    def nobs(self) -> int:
        """The number of rows used; 0 if a Python function keeps them to itself."""
        return self.frame.n if self.rows_are_counted else 0

    @property
    def bic(self) -> float:
        return super().bic if self.nobs else nan

    @property
    def converged(self) -> bool:
        return self.maximum.is_proper

    @property
    def fitted(self) -> "pd.Series[float]":
        """The mean of each row's distribution, under the data's index."""
        return self.predict()

    @shows_progress
    def predict(self, newdata: object = None) -> "pd.Series[float]":
        """The mean of the distribution for `newdata`, or for the rows of the fit.

        >>> from glmlite import mle
        >>> from glmlite.datasets import counts
        >>> fit = mle("n ~ dpois(exp(a + b * x))", counts, start={"a": 0, "b": 0})
        >>> fit.predict({"x": [0, 1]}).round(2).tolist()
        [2.44, 53.73]
        """
        likelihood = self.objective.likelihood
        self._density("predict")
        if newdata is not None:
            likelihood = likelihood.on(self.frame.for_new_data(newdata))
        return likelihood.frame.label(self._moments(likelihood, self.estimates)[0])

    @shows_progress
    def residuals(self, type: str | None = None) -> "pd.Series[float]":
        """The response less its mean; for "pearson", scaled by its variance and weight.

        >>> from glmlite import mle
        >>> from glmlite.datasets import dataIQ
        >>> mle("iq ~ dnorm(mu, 2)", dataIQ, start={"mu": 100}).residuals().round(1).tolist()
        [-2.4, -1.4, 0.6, 3.6, -0.4]
        """
        type = match_choice("type", type or "response", ("response", "pearson"))
        mean, variance = self.moments(self.estimates)
        weights = 1.0 if self.frame.weights is None else self.frame.weights
        with np.errstate(all="ignore"):
            scale = np.sqrt(variance / weights) if type == "pearson" else 1.0
            return self.frame.label((self.objective.likelihood.y - mean) / scale)

    def update(self, formula: str | None = None, **changes: Any) -> Self:
        """Refit with changes. Parameters that a new formula lacks are dropped.

        >>> from glmlite import mle
        >>> from glmlite.datasets import counts
        >>> fit = mle("n ~ dpois(exp(a + b * x))", counts, start={"a": 0, "b": 0})
        >>> list(fit.update(". ~ dpois(exp(a))").coef.index)
        ['a']
        """
        if formula is not None:
            used = free_names(parse(update_formula(self.formula, formula)))
            for option in ("start", "fixed", "bounds"):
                given = self.call.options[option]
                old = {} if given is None else dict(given)
                changes.setdefault(option, {k: v for k, v in old.items() if k in used} or None)
        return super().update(formula, **changes)

    @property
    def distribution(self) -> str | None:
        density = self.objective.likelihood.density
        return None if density is None else density.name

    @property
    def box(self) -> Box:
        return self.objective.box

    def moments(self, estimates: Floats) -> tuple[Floats, Floats]:
        return self._moments(self.objective.likelihood, estimates)

    def errors_within(self, other: Model) -> bool:
        return True  # a distribution and its mean are judged together, by `reproduction`

    def profile_bounds(self, chosen: Sequence[int], level: float) -> Floats:
        cutoff = critical_value(level, self.df_test)
        ends = [parameter_interval(self.objective, self.maximum, index, cutoff) for index in chosen]
        return np.array(ends).reshape(-1, 2)

    def parts(self) -> Sequence[Part]:
        return summaries.mle_fit(
            self.call.lines("mle"), self.names, self.estimates, self.loglik, list(self._problems())
        )

    def summary_parts(self, summary: Summary) -> Sequence[Part]:
        return summaries.mle_summary(
            self.call.lines("mle"),
            summary.tests,
            loglik=self.loglik,
            df=self.df_loglik,
            aic=self.aic,
            bic=self.bic,
            deleted=self.frame.n_missing,
            notes=list(self._problems()),
        )

    def warn_of_problems(self) -> None:
        for note, category in self._problems().items():
            warn(note, category)

    def _problems(self) -> dict[str, type[GlmliteWarning]]:
        maximum, names = self.maximum, np.array(self.names)
        problems: dict[str, type[GlmliteWarning]] = {}
        for name, value in zip(names[maximum.on_bound], maximum.x[maximum.on_bound], strict=True):
            note = f"'{name}' is on the boundary, at {value:g}, so it has no standard error."
            problems[note] = ConvergenceWarning
        if maximum.singular.any():
            listed = ", ".join(f"'{name}'" for name in names[maximum.singular])
            note = (
                f"The Hessian is singular in {listed}: the log-likelihood has no smooth peak "
                "there, so there is no standard error and the estimates may be arbitrary. Hold a "
                "parameter with fixed=, simplify the model or try another start."
            )
            problems[note] = EstimabilityWarning
        elif not maximum.converged:
            problems["The fit did not converge. Try another start."] = ConvergenceWarning
        return problems

    def _density(self, wanted: str) -> Density:
        density = self.objective.likelihood.density
        if density is None:
            raise ModelError(
                f"Only a formula with one of R's densities can {wanted}: the distribution behind "
                "your own function is not known."
            )
        return density

    def _moments(self, likelihood: Likelihood, estimates: Floats) -> tuple[Floats, Floats]:
        density = self._density("give means")
        with np.errstate(all="ignore"):
            mean, variance = density.moments(
                likelihood.arguments(self.objective.parameters(estimates))
            )
        n = likelihood.frame.n
        return np.broadcast_to(mean, n), np.broadcast_to(variance, n)

    def _logliks(self, grid: Mapping[str, Floats], profile: bool) -> Floats:
        return grid_logliks(self.objective, self.maximum, grid, profile)

    def _draws(self, count: int, rng: np.random.Generator) -> Floats:
        density, n = self._density("simulate"), self.frame.n
        values = self.objective.likelihood.arguments(self.objective.parameters(self.estimates))
        return density.draw(count * n, values, rng).reshape(count, n)
