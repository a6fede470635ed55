"""The printouts of lm, glm and maximum-likelihood fits.

A `call` is the lines of R's Call block, without its title. `notes` are lines added at the end.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd

from glmlite.labels import as_index
from glmlite.report.base import noted
from glmlite.report.coefmat import coefficient_matrix
from glmlite.report.layout import Part, named_vector
from glmlite.report.numbers import (
    Number,
    Numbers,
    as_list,
    format_c,
    format_number,
    format_numbers,
    format_pvalues,
    nan_as_na,
    round_to,
    signif,
    zapsmall,
)

NLME_HEADER = ("Value", "Std.Error", "t-value", "p-value")
_DIGITS = 4


@dataclass(frozen=True)
class Coefficients:
    """Estimates and their tests, by `letter` t or z. A NaN estimate marks an aliased column."""

    names: Sequence[str]
    estimates: Numbers
    errors: Numbers
    statistics: Numbers
    pvalues: Numbers
    letter: str = "t"

    @property
    def header(self) -> list[str]:
        return ["Estimate", "Std. Error", f"{self.letter} value", f"Pr(>|{self.letter}|)"]

    @property
    def aliased(self) -> list[bool]:
        return [value is None for value in nan_as_na(self.estimates)]

    def columns(self) -> list[list[Number]]:
        """The four columns, NA throughout the aliased rows."""
        aliased = self.aliased
        return [
            [None if gone else value for gone, value in zip(aliased, as_list(column), strict=True)]
            for column in (self.estimates, self.errors, self.statistics, self.pvalues)
        ]

    def to_frame(self, header: Sequence[str] | None = None) -> pd.DataFrame:
        """R's `coef(summary(fit))`, which leaves out the aliased rows."""
        values = np.array([self.estimates, self.errors, self.statistics, self.pvalues], float).T
        names, aliased = self.names, np.isnan(values[:, 0])
        if np.count_nonzero(aliased):
            values, names = values[~aliased], list(compress(names, ~aliased))
        return pd.DataFrame(values, as_index(names), as_index(header or self.header), copy=False)

    def parts(self) -> list[Part]:
        if not len(self.names):
            return ["No Coefficients"]
        title = "Coefficients:"
        if aliased := sum(self.aliased):
            title += f" ({aliased} not defined because of singularities)"
        return [title, *coefficient_matrix(self.header, self.columns(), self.names, _DIGITS)]


@dataclass(frozen=True)
class Residuals:
    """The five quartiles of the residuals, or, with `names`, all of them."""

    values: Numbers
    names: Sequence[str] | None = None


@dataclass(frozen=True)
class Regression:
    """How much a linear model explains beyond its intercept."""

    r_squared: float
    adj_r_squared: float
    statistic: float
    df: int
    pvalue: float


@dataclass(frozen=True)
class Deviances:
    """The lines that close a glm's printouts. `aic` is NaN for a family without a likelihood."""

    null: float
    df_null: int
    residual: float
    df_residual: int
    aic: float
    deleted: int = 0


def lm_fit(
    call: Sequence[str], names: Sequence[str], estimates: Numbers, notes: Sequence[str] = ()
) -> list[Part]:
    """R's `print(lm)`."""
    return ["", "Call:", *call, "", *_estimates(names, estimates), *noted(notes), ""]


def lm_summary(
    call: Sequence[str],
    coefficients: Coefficients,
    residuals: Residuals | None,
    *,
    sigma: float,
    df_residual: int,
    regression: Regression | None,
    weighted: bool = False,
    deleted: int = 0,
    notes: Sequence[str] = (),
) -> list[Part]:
    """R's `summary(lm)`. R lists the residuals when `df_residual` is 5 or less.

    `regression` is None for a model with nothing beyond an intercept, and `weighted` is for
    weights that are not all equal.
    """
    rank = coefficients.aliased.count(False)
    parts: list[Part] = ["", "Call:", *call, ""]
    if residuals is not None:
        parts += [
            "Weighted Residuals:" if weighted else "Residuals:",
            _lm_residuals(residuals, df_residual, rank),
            "",
        ]
    parts += [
        *coefficients.parts(),
        "",
        f"Residual standard error: {_brief(sigma)} on {df_residual} degrees of freedom",
        *_deleted(deleted if rank else 0),
    ]
    if regression is not None:
        parts += [
            f"Multiple R-squared:  {format_c(regression.r_squared, _DIGITS)},"
            f"\tAdjusted R-squared:  {format_c(regression.adj_r_squared, _DIGITS)} ",
            f"F-statistic: {format_c(regression.statistic, _DIGITS)} on {regression.df} and "
            f"{df_residual} DF,  p-value: {format_pvalues([regression.pvalue], _DIGITS)[0]}",
        ]
    return [*parts, *noted(notes), ""]


def glm_fit(
    call: Sequence[str],
    names: Sequence[str],
    estimates: Numbers,
    deviances: Deviances,
    notes: Sequence[str] = (),
) -> list[Part]:
    """R's `print(glm)`."""
    return [
        "",
        f"Call:  {call[0]}",
        *call[1:],
        "",
        *_estimates(names, estimates),
        *([""] if len(names) else ["", ""]),
        f"Degrees of Freedom: {deviances.df_null} Total (i.e. Null);  "
        f"{deviances.df_residual} Residual",
        *_deleted(deviances.deleted),
        f"Null Deviance:\t    {_brief(deviances.null)} ",
        f"Residual Deviance: {_brief(deviances.residual)} \tAIC: {_brief(_aic(deviances))}",
        *noted(notes),
    ]


def glm_summary(
    call: Sequence[str],
    coefficients: Coefficients,
    deviances: Deviances,
    *,
    family: str,
    dispersion: float,
    iterations: int,
    tail: Sequence[Part] = (),
    notes: Sequence[str] = (),
) -> list[Part]:
    """R's `summary(glm)`; `tail` takes `theta_tail` for a negative binomial fit."""
    null, residual = format_numbers([deviances.null, deviances.residual], _DIGITS + 1)
    width = len(str(max(deviances.df_null, deviances.df_residual)))
    return [
        "",
        "Call:",
        *call,
        "",
        *coefficients.parts(),
        "",
        f"(Dispersion parameter for {family} family taken to be {format_number(dispersion)})",
        "",
        f"    Null deviance: {null}  on {deviances.df_null:{width}}  degrees of freedom",
        f"Residual deviance: {residual}  on {deviances.df_residual:{width}}  degrees of freedom",
        *_deleted(deviances.deleted),
        f"AIC: {format_number(_aic(deviances), _DIGITS + 1)}",
        "",
        f"Number of Fisher Scoring iterations: {iterations}",
        *tail,
        *noted(notes),
        *([] if tail else [""]),
    ]


def theta_tail(theta: float, error: float, loglik: float, warning: str = "") -> list[Part]:
    """What MASS adds to the summary of `glm.nb`: theta, to three digits of its standard error."""
    decimals = max(2 - int(f"{error:.16e}".partition("e")[2] or 0), 0)

    def shown(value: float, places: int) -> str:
        return format_number(round_to(value, places), nsmall=min(decimals, 20))

    return [
        "",
        "",
        f"              Theta:  {shown(theta, decimals)} ",
        f"          Std. Err.:  {shown(error, decimals)} ",
        *([f"Warning while fitting theta: {warning} "] if warning else []),
        "",
        f" 2 x log-likelihood:  {shown(2 * loglik, 3)} ",
    ]


def mle_fit(
    call: Sequence[str],
    names: Sequence[str],
    estimates: Numbers,
    loglik: float,
    notes: Sequence[str] = (),
) -> list[Part]:
    """The short printout of a maximum-likelihood fit."""
    return lm_fit(call, names, estimates, [f"Log-likelihood: {format_number(loglik)}", *notes])


def mle_summary(
    call: Sequence[str],
    coefficients: Coefficients,
    *,
    loglik: float,
    df: int,
    aic: float,
    bic: float,
    deleted: int = 0,
    notes: Sequence[str] = (),
) -> list[Part]:
    """The summary of a maximum-likelihood fit with `df` free parameters."""
    return [
        "",
        "Call:",
        *call,
        "",
        *coefficients.parts(),
        "",
        f"Log-likelihood: {format_number(loglik)} (df = {df})",
        *_deleted(deleted),
        f"AIC: {format_number(aic)},  BIC: {format_number(bic)}",
        *noted(notes),
        "",
    ]


def _estimates(names: Sequence[str], estimates: Numbers) -> list[Part]:
    if not len(names):
        return ["No coefficients"]
    return ["Coefficients:", named_vector(names, nan_as_na(estimates), _DIGITS, gap=2)]


def _lm_residuals(residuals: Residuals, df_residual: int, rank: int) -> Part:
    if df_residual == 0:
        return f"ALL {rank} residuals are 0: no residual degrees of freedom!"
    if residuals.names is not None:
        return named_vector(residuals.names, residuals.values, _DIGITS)
    quartiles = zapsmall(as_list(residuals.values), _DIGITS + 1)
    return named_vector(("Min", "1Q", "Median", "3Q", "Max"), quartiles, _DIGITS)


def _deleted(count: int) -> list[str]:
    noun = "observation" if count == 1 else "observations"
    return [f"  ({count} {noun} deleted due to missingness)"] if count else []


def _brief(value: Number) -> str:
    return format_number(signif(value, _DIGITS))


def _aic(deviances: Deviances) -> Number:
    return nan_as_na([deviances.aic])[0]
