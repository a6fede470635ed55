"""broom's three verbs: a fit as data frames."""

from typing import TYPE_CHECKING, cast

import numpy as np
import pandas as pd

from glmlite.errors import ModelError, match_choice
from glmlite.inference import tidy, wald
from glmlite.inference.robust.sandwich import Vcov
from glmlite.progress import shows_progress

if TYPE_CHECKING:
    from glmlite.models.fit import Fit
    from glmlite.models.linear import LinearFit

_PREDICTED = {"fit": ".fitted", "lwr": ".lower", "upr": ".upper", "se.fit": ".se.fit"}


class Tidying:
    """One row for each coefficient, for the model, or for each row of data."""

    @shows_progress
    def tidy(
        self,
        *,
        conf_int: bool = False,
        conf_level: float = 0.95,
        exponentiate: bool = False,
        vcov: Vcov = None,
        cluster: object = None,
    ) -> pd.DataFrame:
        """A row for each coefficient, with the intervals of `confint` if `conf_int` is set.

        `exponentiate` turns estimates and bounds into ratios; as in broom, it leaves the standard
        errors on the link scale. `vcov` and `cluster` are those of `summary`.

        >>> from glmlite import datasets, lm
        >>> lm("perf ~ iq", datasets.dataIQ).tidy().round(3)
                  term  estimate  std.error  statistic  p.value
        0  (Intercept)   -97.283     15.518     -6.269    0.008
        1           iq     0.962      0.136      7.095    0.006
        """
        fit = cast("Fit", self)
        summary = fit.summary(vcov=vcov, cluster=cluster)
        tests = summary.tests
        numbers = np.array([tests.estimates, tests.errors, tests.statistics, tests.pvalues])
        columns = dict(zip(("estimate", "std.error", "statistic", "p.value"), numbers, strict=True))
        if conf_int:
            if summary.covariance_note is None:
                bounds = fit.confint(level=conf_level).to_numpy()
            else:
                root = summary.covariance_root
                bounds = wald.wald_bounds(fit.estimates, root, fit.df_test, conf_level)
            columns["conf.low"], columns["conf.high"] = bounds.T
        if exponentiate:
            with np.errstate(over="ignore"):
                for name in columns.keys() & {"estimate", "conf.low", "conf.high"}:
                    columns[name] = np.exp(columns[name])
        return pd.DataFrame({"term": list(fit.names), **columns})

    @shows_progress
    def glance(self) -> pd.DataFrame:
        """One row that describes the whole model.

        >>> from glmlite import datasets, lm
        >>> lm("perf ~ iq", datasets.dataIQ).glance()[["r.squared", "AIC", "nobs"]].round(3)
           r.squared     AIC  nobs
        0      0.944  12.926     5
        """
        return pd.DataFrame([tidy.fit_statistics(cast("Fit", self))])

    @shows_progress
    def augment(
        self,
        newdata: object = None,
        *,
        type_predict: str = "link",
        type_residuals: str = "deviance",
        se_fit: bool = False,
        interval: str | None = None,
        conf_level: float = 0.95,
    ) -> pd.DataFrame:
        """The model's variables with each row's fit and diagnostics, or `newdata` with its fit.

        For glm, `type_predict` is "link" or "response", and `type_residuals` is "deviance" or
        "pearson". `se_fit` and `interval` are those of `predict`.

        >>> from glmlite import datasets, lm
        >>> lm("perf ~ iq", datasets.dataIQ).augment().head(2).round(2)
           perf     iq  .fitted  .resid  .hat  .sigma  .cooksd  .std.resid
        0  10.0  112.0    10.49   -0.49  0.47    0.60     0.52       -1.08
        1  12.0  113.0    11.45    0.55  0.29    0.61     0.22        1.04
        """
        fit = cast("LinearFit", self)
        if fit.kind == "mle":
            raise ModelError("augment is for lm, glm and gls fits. Use tidy or glance.")
        type_predict = match_choice("type_predict", type_predict, ("link", "response"))
        type_residuals = match_choice("type_residuals", type_residuals, ("deviance", "pearson"))
        predicted = fit.predict(
            newdata, type=type_predict, se_fit=se_fit, interval=interval, level=conf_level
        )
        columns = [("fit", predicted)] if isinstance(predicted, pd.Series) else predicted.items()
        added = {_PREDICTED[str(name)]: column.to_numpy() for name, column in columns}
        if newdata is not None:
            response = None if fit.kind == "glm" else tidy.new_response(fit.frame, newdata)
            if response is not None:
                added[".resid"] = response - added[".fitted"]
            return tidy.as_pandas(newdata).assign(**added)
        added[".resid"] = fit.residuals(type_residuals if fit.kind == "glm" else None).to_numpy()
        if fit.correlated_groups is None:
            added |= tidy.influence_columns(fit, fit._influence, type_residuals)
        return tidy.model_variables(fit.frame, added)
