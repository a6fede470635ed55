"""A fit's leverages, deletion diagnostics and variance inflation."""

from functools import cached_property
from typing import TYPE_CHECKING, cast

import pandas as pd

from glmlite.errors import ModelError
from glmlite.inference.protocol import LinearModel
from glmlite.inference.robust.sandwich import refuse_correlated
from glmlite.progress import shows_progress

if TYPE_CHECKING:
    from glmlite.inference.diagnostics.influence import Influence


class Diagnosing:
    """Measures by row, under the data's index."""

    @property
    def _model(self) -> LinearModel:
        return cast(LinearModel, self)

    @cached_property
    def _influence(self) -> "Influence":
        from glmlite.inference.diagnostics.influence import Influence

        return Influence.of(self._model)

    def _by_row(self, verb: str) -> "Influence":
        refuse_correlated(self._model, verb, "Look at residuals('normalized') instead.")
        return self._influence

    @shows_progress
    def hatvalues(self) -> "pd.Series[float]":
        """Leverages: the share of each fitted value that comes from its own row.

        >>> from glmlite import datasets, lm
        >>> lm("perf ~ iq", datasets.dataIQ).hatvalues().round(2).tolist()
        [0.47, 0.29, 0.22, 0.81, 0.21]
        """
        return self._model.frame.label(self._by_row("hatvalues").hat).fillna(0)

    @shows_progress
    def cooks_distance(self) -> "pd.Series[float]":
        """How far all the coefficients move when each row is left out.

        >>> from glmlite import datasets, lm
        >>> lm("perf ~ iq", datasets.dataIQ).cooks_distance().round(2).tolist()
        [0.52, 0.22, 0.18, 2.04, 0.07]
        """
        return self._model.frame.label(self._by_row("cooks_distance").cooks_distance())

    @shows_progress
    def rstandard(self, type: str = "deviance") -> "pd.Series[float]":
        """Residuals scaled to variance 1. For glm, `type` is "deviance" or "pearson".

        For least squares, "predictive" gives the leave-one-out prediction errors instead.

        >>> from glmlite import datasets, lm
        >>> lm("perf ~ iq", datasets.dataIQ).rstandard().round(2).tolist()
        [-1.08, 1.04, 1.13, -0.97, -0.75]
        """
        if type == "predictive" and self._model.kind == "glm":
            raise ModelError("For a glm, type must be 'deviance' or 'pearson', not 'predictive'.")
        return self._model.frame.label(self._by_row("rstandard").standardised(type))

    @shows_progress
    def rstudent(self) -> "pd.Series[float]":
        """Residuals scaled by the spread of the other rows.

        >>> from glmlite import datasets, lm
        >>> lm("perf ~ iq", datasets.dataIQ).rstudent().round(2).tolist()
        [-1.13, 1.06, 1.21, -0.96, -0.68]
        """
        return self._model.frame.label(self._by_row("rstudent").studentised())

    @shows_progress
    def dffits(self) -> "pd.Series[float]":
        """How far each fitted value moves when its row is left out, in standard errors.

        >>> from glmlite import datasets, lm
        >>> lm("perf ~ iq", datasets.dataIQ).dffits().round(2).tolist()
        [-1.07, 0.68, 0.64, -1.99, -0.35]
        """
        return self._model.frame.label(self._by_row("dffits").dffits())

    @shows_progress
    def dfbetas(self) -> pd.DataFrame:
        """How far each coefficient moves when each row is left out, in standard errors.

        >>> from glmlite import datasets, lm
        >>> lm("perf ~ iq", datasets.dataIQ).dfbetas().loc[3].round(2).to_dict()
        {'(Intercept)': 1.71, 'iq': -1.73}
        """
        from glmlite.inference.diagnostics.influence import dfbetas

        fit, influence = self._model, self._by_row("dfbetas")
        names = [fit.names[index] for index in fit.solution.kept]
        table = fit.frame.label(dfbetas(fit, influence), names)
        if len(table) > fit.frame.n:  # as in R, a row that was excluded moves nothing
            table[fit.frame.label(influence.hat).isna().to_numpy()] = 0
        return table

    def vif(self) -> "pd.Series[float] | pd.DataFrame":
        """car's variance inflation factors; a frame of generalised ones if a term is wider than 1.

        >>> from glmlite import datasets, lm
        >>> lm("y ~ x + I(x^2)", datasets.line).vif().round(1).to_dict()
        {'x': 15.9, 'I(x^2)': 15.9}
        """
        from glmlite.inference.diagnostics.collinearity import variance_inflation

        return variance_inflation(self._model)
