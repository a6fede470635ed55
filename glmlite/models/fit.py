"""What every fit has, whatever fitted it."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, log
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from glmlite.advice import without_plumbing
from glmlite.arrays import Floats
from glmlite.errors import ModelError, match_choice
from glmlite.frame import ModelFrame
from glmlite.inference import wald
from glmlite.inference.comparing.deviance import Test
from glmlite.inference.protocol import Kind, Model
from glmlite.inference.robust.sandwich import Vcov, describe_covariance
from glmlite.labels import as_index
from glmlite.models.call import Call
from glmlite.models.summary import Summary
from glmlite.models.verbs.exploring import Exploring
from glmlite.models.verbs.tidying import Tidying
from glmlite.progress import shows_progress
from glmlite.report.base import Report
from glmlite.report.layout import Part
from glmlite.report.table import Table

if TYPE_CHECKING:
    from glmlite.inference.comparing.comparison import Comparison


@dataclass(frozen=True, repr=False, eq=False)
class Fit(Tidying, Exploring, Report):
    """A fitted model. It is immutable, and prints as it does in R.

    >>> from glmlite import lm
    >>> from glmlite.datasets import dataIQ
    >>> fit = lm("perf ~ iq", dataIQ)
    >>> round(fit.aic, 5), fit.nobs
    (12.92641, 5)
    """

    call: Call
    frame: ModelFrame

    def __dir__(self) -> list[str]:
        return without_plumbing(super().__dir__())

    @property
    @abstractmethod
    def kind(self) -> Kind: ...

    @property
    @abstractmethod
    def names(self) -> Sequence[str]: ...

    @property
    @abstractmethod
    def estimates(self) -> Floats: ...

    @property
    @abstractmethod
    def covariance_root(self) -> Floats: ...

    @property
    @abstractmethod
    def loglik(self) -> float:
        """The maximised log-likelihood; NaN for a quasi family."""

    @property
    @abstractmethod
    def df_loglik(self) -> int:
        """The number of parameters that AIC and BIC count."""

    @abstractmethod
    def errors_within(self, other: Model) -> bool: ...

    @abstractmethod
    def profile_bounds(self, chosen: Sequence[int], level: float) -> Floats: ...

    @abstractmethod
    def summary_parts(self, summary: Summary) -> Sequence[Part]: ...

    @property
    def formula(self) -> str:
        """The formula, with any `.` written out."""
        return self.frame.terms.formula

    @property
    def coef(self) -> "pd.Series[float]":
        """The coefficients by name; NaN where one is aliased."""
        return pd.Series(self.estimates, as_index(self.names), copy=True)

    @property
    def nobs(self) -> int:
        """The number of rows used."""
        return self.frame.n

    @property
    def aic(self) -> float:
        """Akaike's information criterion."""
        return 2 * (self.df_loglik - self.loglik)

    @property
    def bic(self) -> float:
        """The Bayesian information criterion."""
        return log(self.nobs) * self.df_loglik - 2 * self.loglik

    @property
    def converged(self) -> bool:
        """Whether the fit reached a finite maximum of the likelihood."""
        return True

    @property
    def df_test(self) -> float:
        return inf

    @property
    def restricted(self) -> bool:
        return False

    def by_maximum_likelihood(self) -> Model:
        return self

    def root_under(self, vcov: Vcov, cluster: object) -> Floats:
        if vcov is not None or cluster is not None:
            raise ModelError("Robust and clustered covariances are for lm, glm and gls fits.")
        return self.covariance_root

    def _standard_errors(self) -> Floats:
        return wald.standard_errors(self.estimates, self.covariance_root)

    @shows_progress
    def summary(self, *, vcov: Vcov = None, cluster: object = None) -> Summary:
        """R's `summary`. `vcov` and `cluster` choose the standard errors, as in `vcov()`.

        >>> from glmlite import lm
        >>> from glmlite.datasets import dataIQ
        >>> lm("perf ~ iq", dataIQ).summary().coefficients.round(4)
                     Estimate  Std. Error  t value  Pr(>|t|)
        (Intercept)  -97.2830     15.5176  -6.2692    0.0082
        iq             0.9623      0.1356   7.0952    0.0058
        """
        if vcov is None and cluster is None:
            return Summary(self, self._standard_errors())
        root = self.root_under(vcov, cluster)
        errors = wald.standard_errors(self.estimates, root)
        return Summary(self, errors, root, describe_covariance(vcov, cluster))

    @shows_progress
    def vcov(self, type: Vcov = None, *, cluster: object = None) -> pd.DataFrame:
        """The covariance matrix of the coefficients.

        `type` is "HC0" to "HC3" for sandwich's robust estimates. `cluster` is an R expression or
        an array that groups the rows.

        >>> from glmlite import lm
        >>> from glmlite.datasets import dataIQ
        >>> float(lm("perf ~ iq", dataIQ).vcov().loc["iq", "iq"].round(5))
        0.01839
        """
        return wald.covariance_frame(self.names, self.estimates, self.root_under(type, cluster))

    @shows_progress
    def anova(
        self, *others: "Fit | Summary", test: Test = None, type: int | str = 1
    ) -> "Table | Comparison":
        """This model's table of terms, or its comparison with `others`. See `glmlite.anova`.

        >>> from glmlite import lm
        >>> from glmlite.datasets import dataIQ
        >>> lm("perf ~ iq", dataIQ).anova().to_frame()["Sum Sq"].round(2).tolist()
        [19.63, 1.17]
        """
        from glmlite.models.functions import anova  # which imports this module

        return anova(self, *others, test=test, type=type)

    @shows_progress
    def update(self, formula: str | None = None, **changes: Any) -> Self:
        """Refit with changes. A `.` stands for that side of the old formula.

        >>> from glmlite import lm
        >>> from glmlite.datasets import line
        >>> lm("y ~ x", line).update(". ~ . + I(x^2)", subset="x > 0.1").formula
        'y ~ x + I(x^2)'
        """
        fit: Self = self.call.updated(formula, changes).fit()
        return fit

    @shows_progress
    def confint(
        self,
        parm: str | Sequence[str] | None = None,
        *,
        level: float = 0.95,
        method: str | None = None,
        vcov: Vcov = None,
        cluster: object = None,
    ) -> pd.DataFrame:
        """Confidence intervals for all coefficients, or those named in `parm`.

        `method` is "profile" (the default for glm and mle) or "wald". As in R, Wald intervals use
        t for lm and the normal otherwise. With `vcov` or `cluster` they agree with `summary`.

        >>> from glmlite import lm
        >>> from glmlite.datasets import dataIQ
        >>> lm("perf ~ iq", dataIQ).confint("iq").round(3)
            2.5 %  97.5 %
        iq  0.531   1.394
        """
        method = match_choice("method", method, (None, "profile", "wald"))
        chosen = wald.coefficient_positions(self.names, parm)
        robust = vcov is not None or cluster is not None
        if robust and method == "profile":
            raise ModelError("A robust covariance gives Wald intervals, not profile ones.")
        if method == "profile" or (method is None and not robust and self.kind in ("glm", "mle")):
            bounds = self.profile_bounds(chosen, level)
        else:
            df = self.df_test if robust or self.kind == "lm" else inf
            root = self.root_under(vcov, cluster)
            bounds = wald.wald_bounds(self.estimates[chosen], root[chosen], df, level)
        return wald.interval_frame([self.names[index] for index in chosen], bounds, level)

    def term_table(self, test: Test, type: int | str) -> Table:
        raise ModelError("This model has no terms to test. Compare it with another model.")
