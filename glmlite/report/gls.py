"""The printouts of a gls fit, as nlme makes them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from glmlite.arrays import Floats
from glmlite.report.abbreviate import abbreviate
from glmlite.report.base import Report, noted
from glmlite.report.layout import Grid, Part, named_vector, numeric_grid, unnamed_vector
from glmlite.report.numbers import (
    Numbers,
    as_list,
    format_number,
    format_numbers,
    format_rounded,
    nan_as_na,
    zapsmall,
)
from glmlite.report.summaries import NLME_HEADER, Coefficients, Residuals

_BOUNDS = ("lower", "est.", "upper")


@dataclass(frozen=True)
class GlsOutline:
    """What both printouts of a gls fit show. `structures` are the covariance sections."""

    formula: str
    data: str
    reml: bool
    loglik: float
    sigma: float
    nobs: int
    df_residual: int
    subset: str | None = None
    structures: Sequence[Part] = ()


def gls_fit(
    outline: GlsOutline, names: Sequence[str], estimates: Numbers, notes: Sequence[str] = ()
) -> list[Part]:
    """nlme's `print(gls)`."""
    likelihood = "Log-restricted-likelihood" if outline.reml else "Log-likelihood"
    return [
        *_heading(outline),
        f"  {likelihood}: {format_number(outline.loglik)}",
        "",
        "Coefficients:",
        named_vector(names, nan_as_na(estimates)),
        "",
        *outline.structures,
        *reversed(_closing(outline)),
        *noted(notes),
    ]


def gls_summary(
    outline: GlsOutline,
    coefficients: Coefficients,
    correlation: Floats,
    residuals: Residuals | None,
    *,
    aic: float,
    bic: float,
    deviations: Numbers = (),
    notes: Sequence[str] = (),
) -> list[Part]:
    """nlme's `summary(gls)`. `correlation` is that of the coefficients.

    nlme lists the standardized residuals of five rows or fewer, with their standard `deviations`.
    """
    *columns, pvalues = coefficients.columns()
    cells = [*(format_numbers(zapsmall(column)) for column in columns), format_rounded(pvalues, 4)]
    parts: list[Part] = [
        *_heading(outline),
        numeric_grid(("AIC", "BIC", "logLik"), [[aic], [bic], [outline.loglik]], [" "]),
        *(["", *outline.structures] if outline.structures else []),
        "",
        "Coefficients:",
        Grid(NLME_HEADER, cells, coefficients.names),
    ]
    kept = [index for index, aliased in enumerate(coefficients.aliased) if not aliased]
    if len(kept) > 1:
        names = [coefficients.names[index] for index in kept]
        parts += ["", " Correlation: ", lower_triangle(names, correlation[kept][:, kept])]
    if residuals is not None:
        parts += ["", "Standardized residuals:", *_residuals(residuals, deviations)]
    return [*parts, "", *_closing(outline), *noted(notes)]


def correlation_section(title: str, form: str, names: Sequence[str], values: Floats) -> list[Part]:
    """A correlation structure. `values` are its parameters, or the matrix of all its visits."""
    heading = [f"Correlation Structure: {title}", f" Formula: {form} ", " Parameter estimate(s):"]
    if values.ndim == 2:
        return [*heading, " Correlation: ", lower_triangle(names, values)]
    return [*heading, named_vector(names, values)]


def variance_section(
    title: str, form: str, kinds: Sequence[str], strata: Sequence[str], values: Floats
) -> list[Part]:
    """A variance function, with `values` for each kind of parameter in each stratum, if any."""
    heading: list[Part] = [f" Structure: {title}", f" Formula: {form} "]
    if not kinds:
        return heading
    if strata and len(kinds) > 1:
        return [*heading, " Parameter estimates:", numeric_grid(strata, list(values.T), kinds)]
    return [*heading, " Parameter estimates:", named_vector(strata or kinds, values.ravel())]


def lower_triangle(names: Sequence[str], correlation: Floats) -> Grid:
    """nlme's print of a correlation matrix: below the diagonal, to three decimals."""
    size = len(names)
    below = [value for j in range(size) for value in correlation[j + 1 :, j].tolist()]
    cells = iter(format_rounded(below, 3))
    columns = [[next(cells) if i > j else "" for i in range(1, size)] for j in range(size - 1)]
    return Grid(abbreviate(names, 6)[:-1], columns, names[1:], left_aligned=range(size))


@dataclass(frozen=True)
class Bounds:
    """Named estimates, each between its confidence limits."""

    names: Sequence[str]
    lower: Numbers
    estimates: Numbers
    upper: Numbers

    def columns(self) -> list[Numbers]:
        return [self.lower, self.estimates, self.upper]


@dataclass(frozen=True, repr=False, eq=False)
class Intervals(Report):
    """Confidence intervals for every parameter of a gls fit, as nlme's `intervals` prints them.

    >>> slope = Bounds(["x"], [0.5], [1.0], [1.5])
    >>> Intervals(0.95, {"Coefficients": slope}, sigma=(1.2, 2.0, 3.4))
    Approximate 95% confidence intervals
    <BLANKLINE>
     Coefficients:
      lower est. upper
    x   0.5    1   1.5
    <BLANKLINE>
     Residual standard error:
    lower  est. upper
      1.2   2.0   3.4
    """

    level: float
    sections: Mapping[str, Bounds]
    sigma: tuple[float, float, float] | None
    notes: Sequence[str] = ()

    def to_frame(self) -> pd.DataFrame:
        """One row a parameter, with sigma last.

        >>> Intervals(0.95, {}, sigma=(1.2, 2.0, 3.4)).to_frame()
               lower  est.  upper
        sigma    1.2   2.0    3.4
        """
        names = [name for bounds in self.sections.values() for name in bounds.names]
        rows = [
            row
            for bounds in self.sections.values()
            for row in zip(*map(as_list, bounds.columns()), strict=True)
        ]
        if self.sigma is not None:
            names.append("sigma")
            rows.append(self.sigma)
        return pd.DataFrame(rows, names, list(_BOUNDS), dtype=float)

    def parts(self) -> list[Part]:
        parts: list[Part] = [f"Approximate {format_number(100 * self.level)}% confidence intervals"]
        for title, bounds in self.sections.items():
            parts += ["", f" {title}:", numeric_grid(_BOUNDS, bounds.columns(), bounds.names)]
        if self.sigma is not None:
            parts += ["", " Residual standard error:", named_vector(_BOUNDS, self.sigma)]
        return [*parts, *noted(self.notes)]


def _heading(outline: GlsOutline) -> list[str]:
    return [
        f"Generalized least squares fit by {'REML' if outline.reml else 'maximum likelihood'}",
        f"  Model: {outline.formula} ",
        f"  Data: {outline.data} ",
        *([f"  Subset: {outline.subset} "] if outline.subset else []),
    ]


def _closing(outline: GlsOutline) -> list[str]:
    return [
        f"Residual standard error: {format_number(outline.sigma)} ",
        f"Degrees of freedom: {outline.nobs} total; {outline.df_residual} residual",
    ]


def _residuals(residuals: Residuals, deviations: Numbers) -> list[Part]:
    if residuals.names is None:
        return [named_vector(("Min", "Q1", "Med", "Q3", "Max"), residuals.values)]
    return [
        named_vector(residuals.names, residuals.values),
        *(['attr(,"std")', *unnamed_vector(deviations)] if len(deviations) else []),
        'attr(,"label")',
        '[1] "Standardized residuals"',
    ]
