"""The result of `mle`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import isclose, nan, sqrt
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
from glmlite.inference.likelihood.roots import SignedRoot, profile_interval
from glmlite.inference.mle.densities import Density
from glmlite.inference.mle.objective import Objective, Profile
from glmlite.inference.protocol import Kind, Model
from glmlite.inference.wald import coefficient_positions, critical_value
from glmlite.models.fit import Fit, Summary
from glmlite.models.mle_likelihood import Likelihood
from glmlite.report import summaries
from glmlite.report.layout import Part
from glmlite.solvers.maximise import Box, Maximum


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
        maximum = self.maximum
        root = np.zeros((len(maximum.x), len(maximum.x)))
        root[:, : maximum.root.shape[1]] = maximum.root
        root[maximum.singular | maximum.on_bound] = nan
        return root

    @property
    def loglik(self) -> float:
        return self.maximum.value

    @property
    def df_loglik(self) -> int:
        return len(self.names)

    @property
    def nobs(self) -> int:
        """The number of rows used; 0 if a Python function keeps them to itself."""
        return self.frame.n * self.rows_are_counted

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

    def residuals(self, type: str = "response") -> "pd.Series[float]":
        """The response less its mean; for "pearson", scaled by its variance and weight.

        >>> from glmlite import mle
        >>> from glmlite.datasets import dataIQ
        >>> mle("iq ~ dnorm(mu, 2)", dataIQ, start={"mu": 100}).residuals().round(1).tolist()
        [-2.4, -1.4, 0.6, 3.6, -0.4]
        """
        type = match_choice("type", type, ("response", "pearson"))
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
                old = (
                    dict(self.call.options[option]) if self.call.options[option] is not None else {}
                )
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
        return np.array([self._interval(index, cutoff) for index in chosen]).reshape(-1, 2)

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
        return np.broadcast_to(mean, likelihood.frame.n), np.broadcast_to(
            variance, likelihood.frame.n
        )

    def _interval(self, index: int, cutoff: float) -> list[float]:
        profile, highest = Profile(self.objective, self.maximum, [index]), self.loglik

        def root(value: float) -> float:
            nonlocal highest
            height = profile(np.array([value]))
            highest = max(highest, height)
            return sqrt(max(2 * (self.loglik - height), 0))

        estimate = float(self.estimates[index])
        error = float(np.hypot.reduce(self.covariance_root[index]))
        error = error if error > 0 else 0.1 * (abs(estimate) or 1)
        if self.maximum.singular[index]:
            ends = self._wide_interval(root, index, cutoff)
        else:
            ends = profile_interval(root, estimate, error, cutoff)
        if highest > self.loglik + 1e-3:
            warn(
                f"Profiling '{self.names[index]}' found a higher log-likelihood, {highest:.7g}, "
                "than the fit's. Fit again from another start.",
                ConvergenceWarning,
            )
        limits = float(self.box.low[index]), float(self.box.high[index])
        return [
            limit if isclose(end, limit, abs_tol=1e-9 * min(error, 1)) else end
            for end, limit in zip(ends, limits, strict=True)
        ]

    def _wide_interval(self, root: SignedRoot, index: int, cutoff: float) -> tuple[float, float]:
        """Search by orders of magnitude, since the estimate may have run off towards infinity."""
        box = self.box[np.arange(len(self.names)) == index]

        def value(free: float) -> float:
            return float(box.inside(np.array([free]))[0])

        with np.errstate(all="ignore"):
            centre = float(box.free(self.estimates[[index]])[0])
            step = 0.1 * max(abs(centre), 1)
            low, high = sorted(
                map(value, profile_interval(lambda free: root(value(free)), centre, step, cutoff))
            )
        return low, high

    def _logliks(self, grid: Mapping[str, Floats], profile: bool) -> Floats:
        """A parameter in `fixed` can be varied too."""
        objective, maximum = self.objective, self.maximum
        if freed := [name for name in grid if name in objective.fixed]:
            ranges = objective.likelihood.ranges()
            low, high = np.array([ranges.get(name, (-np.inf, np.inf)) for name in freed]).T
            box = Box(np.append(self.box.low, low), np.append(self.box.high, high))
            maximum = replace(
                maximum,
                x=np.append(maximum.x, [objective.fixed[name] for name in freed]),
                root=np.pad(maximum.root, ((0, len(freed)), (0, 0))),
            )
            objective = replace(objective, names=(*self.names, *freed), box=box)
        height = Profile(objective, maximum, coefficient_positions(objective.names, list(grid)))
        return np.array([height(point, profile) for point in np.column_stack(list(grid.values()))])

    def _draws(self, count: int, rng: np.random.Generator) -> Floats:
        density, n = self._density("simulate"), self.frame.n
        values = self.objective.likelihood.arguments(self.objective.parameters(self.estimates))
        return density.draw(count * n, values, rng).reshape(count, n)
