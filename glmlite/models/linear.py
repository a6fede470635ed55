"""What lm, glm and gls fits share: a design, a linear predictor and a last least-squares solve."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import hypot, inf, sqrt
from typing import cast

import numpy as np
import pandas as pd

from glmlite.arrays import Floats, Ints
from glmlite.design import Design, Rows
from glmlite.errors import ModelError, match_choice
from glmlite.families import Family
from glmlite.frame import ModelFrame
from glmlite.inference import prediction, wald
from glmlite.inference.comparing.deviance import Test
from glmlite.inference.diagnostics.residuals import residual_function
from glmlite.inference.protocol import Model
from glmlite.inference.robust.sandwich import Vcov, shifted_root
from glmlite.inference.squares import sums_of_squares
from glmlite.models.call import Call
from glmlite.models.fit import Fit
from glmlite.models.verbs.diagnosing import Diagnosing
from glmlite.models.verbs.hypothesising import Hypothesising
from glmlite.models.verbs.plotting import Plotting
from glmlite.models.verbs.selecting import Selecting
from glmlite.progress import shows_progress
from glmlite.report.table import Table
from glmlite.solvers.triangle import TOLERANCE, Solution
from glmlite.solvers.working import Linearisation

_ANOVA_TYPES: dict[int | str, int | str] = {1: 1, 2: 2, 3: 3, "I": 1, "II": 2, "III": 3}
_ANOVA_TYPES |= {"sequential": 1, "marginal": "marginal"}


def rows_of(call: Call, frame: ModelFrame) -> Rows:
    """The frame under the design that the call asks for."""
    return Rows(frame, Design.of(frame, call.options["contrasts"]))


def tolerance_of(call: Call) -> float:
    """The share of a centred column that must be its own for the column to be kept."""
    tol = call.options["tol"]
    if tol is not None and not (isinstance(tol, int | float) and 0 <= tol < 1):
        raise ModelError(f"tol must be a small number such as 1e-7, not {tol!r}.")
    return TOLERANCE if tol is None else tol


@dataclass(frozen=True, repr=False, eq=False)
class LinearFit(Selecting, Hypothesising, Diagnosing, Plotting, Fit):
    """A fit with a linear predictor.

    >>> from glmlite import lm
    >>> from glmlite.datasets import dataIQ
    >>> lm("perf ~ iq", dataIQ).fitted.round(1).tolist()
    [10.5, 11.5, 13.4, 16.3, 12.4]
    """

    rows: Rows
    solution: Solution
    family: Family

    @property
    @abstractmethod
    def deviance(self) -> float:
        """The residual deviance; for lm, the weighted residual sum of squares."""

    @property
    @abstractmethod
    def dispersion(self) -> float:
        """The factor that scales the family's variance; for lm, sigma squared."""

    @cached_property
    def names(self) -> Sequence[str]:
        return tuple(self.rows.design.names)

    @property
    def whitened_rows(self) -> Rows:
        return self.rows

    @property
    def correlated_groups(self) -> Ints | None:
        return None

    @cached_property
    def estimates(self) -> Floats:
        estimates = self.rows.design.unshift(self.solution.beta)
        if self.solution.rank < len(estimates):
            estimates[self.solution.aliasing.aliased] = np.nan
        estimates.flags.writeable = False
        return estimates

    @property
    def covariance_root(self) -> Floats:
        return self.root_under(None, None)

    @property
    def linearisation(self) -> Linearisation:
        return Linearisation(self.family, self.solution.beta, self.solution.beta)

    @property
    def tol(self) -> float:
        return tolerance_of(self.call)

    @property
    def df_residual(self) -> int:
        """The number of rows less the number of coefficients estimated."""
        return self.nobs - self.solution.rank

    @property
    def df_loglik(self) -> int:
        return self.solution.rank + self.family.likelihood_parameters

    @property
    def df_test(self) -> float:
        return inf if self.family.dispersion_is_known else self.df_residual

    @property
    def sigma(self) -> float:
        """The residual standard error."""
        return sqrt(max(self.deviance, 0) / self.df_residual) if self.df_residual else np.nan

    @property
    def has_independent_normal_errors(self) -> bool:
        return (self.family.name, self.family.link.name) == ("gaussian", "identity")

    @property
    def fitted(self) -> "pd.Series[float]":
        """The fitted means, under the data's index."""
        return cast("pd.Series[float]", self.predict(type="response"))

    def errors_within(self, other: Model) -> bool:
        if not isinstance(other, LinearFit):
            return True
        return self.family.within(other.family) and other.admits_covariance_of(self)

    def admits_covariance_of(self, smaller: "LinearFit") -> bool:
        return True

    def term_table(self, test: Test, type: int | str) -> Table:
        from glmlite.inference.comparing.marginal import marginal_anova
        from glmlite.inference.comparing.sequential import sequential_anova

        type = match_choice("type", type, _ANOVA_TYPES)
        if _ANOVA_TYPES[type] == 1:
            return sequential_anova(self, test)
        return marginal_anova(self, _ANOVA_TYPES[type], test)

    def root_under(self, vcov: Vcov, cluster: object) -> Floats:
        return self.rows.design.unshift(shifted_root(self, vcov, cluster))

    def _standard_errors(self) -> Floats:
        # The covariance's root would be another matrix as large as the solution's.
        root = self.solution.root
        errors = wald.standard_errors(self.estimates, root)
        if self.rows.design.is_shifted:
            errors[0] = hypot(*self.rows.design.unshifted_intercept(root).tolist())
        return errors * sqrt(self.dispersion)

    def profile_bounds(self, chosen: Sequence[int], level: float) -> Floats:
        from glmlite.inference.likelihood.profile import profile_coefficients

        return profile_coefficients(self, chosen, level)

    @shows_progress
    def residuals(self, type: str | None = None) -> "pd.Series[float]":
        """Residuals: "response" (lm's default), "deviance" (glm's), "pearson" or "working".

        >>> from glmlite import lm
        >>> from glmlite.datasets import dataIQ
        >>> lm("perf ~ iq", dataIQ).residuals().round(2).tolist()
        [-0.49, 0.55, 0.62, -0.26, -0.42]
        """
        type = type or ("deviance" if self.kind == "glm" else "response")
        return self.frame.label(self.rows.collect(residual_function(self.linearisation, type)))

    @shows_progress
    def predict(
        self,
        newdata: object = None,
        *,
        type: str = "link",
        se_fit: bool = False,
        interval: str | None = None,
        level: float = 0.95,
        weights: object = None,
    ) -> "pd.Series[float] | pd.DataFrame":
        """Predictions for `newdata`, or for the rows of the fit.

        `type` is "link", "response" or "terms". `interval` is "confidence" for the mean or, for
        lm, "prediction" for a new observation with the given `weights`. With `se_fit` or an
        interval the result is a frame. A prediction that is not estimable is NaN. For "terms"
        with `se_fit`, `result["fit"]` and `result["se.fit"]` each have a column for every term.

        >>> from glmlite import lm
        >>> from glmlite.datasets import dataIQ
        >>> lm("perf ~ iq", dataIQ).predict({"iq": [116]}, interval="prediction").round(2)
             fit    lwr    upr
        0  14.34  12.06  16.62
        """
        return prediction.predict(
            self, newdata, type=type, se_fit=se_fit, interval=interval, level=level, weights=weights
        )

    def _call_lines(self) -> list[str]:
        return self.call.lines(self.kind)

    def _variance_slopes(self) -> Floats | None:
        """What Satterthwaite's degrees of freedom need; None if the residual ones are exact."""
        return None


@dataclass(frozen=True, repr=False, eq=False)
class LeastSquaresFit(LinearFit):
    """What lm and gls fits share. Their sums of squares are weighted or whitened."""

    @property
    def deviance(self) -> float:
        """The residual sum of squares."""
        return self.solution.rss

    @property
    def null_deviance(self) -> float:
        """The total sum of squares."""
        return sums_of_squares(self)["total"]

    @property
    def sums_of_squares(self) -> "pd.Series[float]":
        """The model, residual and total sums of squares."""
        return pd.Series(sums_of_squares(self))
