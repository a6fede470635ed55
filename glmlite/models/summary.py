"""The summary of a fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, cast

import pandas as pd

from glmlite.advice import without_plumbing
from glmlite.arrays import Floats
from glmlite.inference import wald
from glmlite.inference.comparing.deviance import Test
from glmlite.inference.protocol import LinearModel
from glmlite.inference.squares import regression
from glmlite.progress import shows_progress
from glmlite.report.base import Report
from glmlite.report.layout import Part
from glmlite.report.summaries import NLME_HEADER, Coefficients
from glmlite.report.table import Table

if TYPE_CHECKING:
    from glmlite.inference.comparing.comparison import Comparison
    from glmlite.models.fit import Fit


@dataclass(frozen=True, repr=False, eq=False)
class Summary(Report):
    """R's summary of a fit. Nothing is computed until it is printed or asked for.

    >>> from glmlite import lm
    >>> from glmlite.datasets import dataIQ
    >>> round(lm("perf ~ iq", dataIQ).summary().r_squared, 4)
    0.9438
    """

    fit: "Fit"
    errors: Floats
    # A root of the covariance, if it is not the model's own, and a line that says how it differs.
    _other_root: Floats | None = None
    covariance_note: str | None = None

    def __dir__(self) -> list[str]:
        return without_plumbing(super().__dir__())

    @property
    def covariance_root(self) -> Floats:
        return self.fit.covariance_root if self._other_root is None else self._other_root

    @cached_property
    def tests(self) -> Coefficients:
        fit = self.fit
        return wald.coefficient_tests(fit.names, fit.estimates, self.errors, fit.df_test)

    @property
    def coefficients(self) -> pd.DataFrame:
        """Estimates, standard errors, statistics and p-values, without the aliased rows."""
        return self.tests.to_frame(NLME_HEADER if self.fit.kind == "gls" else None)

    @property
    def r_squared(self) -> float:
        """The share of the total sum of squares that the model explains (lm and gls)."""
        return regression(self._linear()).r_squared

    @property
    def adj_r_squared(self) -> float:
        """R squared, adjusted for the number of coefficients (lm and gls)."""
        return regression(self._linear()).adj_r_squared

    def _linear(self) -> LinearModel:
        if self.fit.kind not in ("lm", "gls"):
            raise AttributeError(f"A {self.fit.kind} fit has no R squared.")
        return cast(LinearModel, self.fit)

    def to_frame(self) -> pd.DataFrame:
        """The same as `coefficients`.

        >>> from glmlite import lm
        >>> from glmlite.datasets import dataIQ
        >>> lm("perf ~ iq", dataIQ).summary().to_frame().shape
        (2, 4)
        """
        return self.coefficients

    def anova(
        self, *others: "Fit | Summary", test: Test = None, type: int | str = 1
    ) -> "Table | Comparison":
        """The same as the fit's `anova`.

        >>> from glmlite import lm
        >>> from glmlite.datasets import dataIQ
        >>> empty, slope = lm("perf ~ 1", dataIQ).summary(), lm("perf ~ iq", dataIQ).summary()
        >>> empty.anova(slope).lrt["AIC"].round(2).to_dict()
        {'empty': 25.32, 'slope': 12.93}
        """
        from glmlite.models.functions import anova  # which imports this module

        return anova(self, *others, test=test, type=type)

    @shows_progress
    def _summary(self) -> Sequence[Part]:
        return self.fit.summary_parts(self)

    def parts(self) -> Sequence[Part]:
        parts = list(self._summary())
        return parts if self.covariance_note is None else [*parts, self.covariance_note]
