"""A table of numbers that prints in one of R's styles."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, cast

import pandas as pd

from glmlite.report.base import Report
from glmlite.report.coefmat import anova_matrix, coefficient_matrix
from glmlite.report.layout import Grid, Part
from glmlite.report.numbers import (
    DIGITS,
    Number,
    Numbers,
    as_list,
    finite,
    format_numbers,
    format_rounded,
    nan_as_na,
    signif,
    zapsmall,
)

Column = Numbers | Sequence[str]
Style = Literal["anova", "coefficients", "frame", "nlme", "means"]


@dataclass(frozen=True, repr=False, eq=False)
class Table(Report):
    """Numbers with R's row and column names, between lines of heading and footer.

    The `style` is that of R's `anova`, of a table of `coefficients`, of a data `frame`, of
    `nlme`'s anova or of emmeans' `means` (which needs an `SE` after the estimates). The last
    three also take columns of text. A cell that is None is missing, and so is one that is NaN
    unless `show_nan` is set.

    >>> table = Table({"df": [2, 3], "AIC": [25.31696, 12.92641]}, ["a", "b"], style="frame")
    >>> table
      df      AIC
    a  2 25.31696
    b  3 12.92641
    """

    columns: Mapping[str, Column]
    row_names: Sequence[str] | None = None
    heading: Sequence[str] = ()
    footer: Sequence[str] = ()
    style: Style = "anova"
    show_nan: bool = False

    def to_frame(self) -> pd.DataFrame:
        """The unrounded numbers, with NaN in the empty cells.

        >>> Table({"Df": [1, None]}, ["x", "Residuals"]).to_frame()
                    Df
        x          1.0
        Residuals  NaN
        """
        columns = {
            name: [math.nan if cell is None else cell for cell in column]
            for name, column in self.columns.items()
        }
        return pd.DataFrame(columns, None if self.row_names is None else list(self.row_names))

    def parts(self) -> list[Part]:
        return [*self.heading, *self._body(), *self.footer]

    def _body(self) -> list[Part]:
        header = list(self.columns)
        rows = [""] * len(self.columns[header[0]]) if self.row_names is None else self.row_names
        if self.style in ("anova", "coefficients"):
            matrix = anova_matrix if self.style == "anova" else coefficient_matrix
            return matrix(header, [self._numbers(name) for name in header], rows)
        left = [i for i, name in enumerate(header) if self.style == "means" and self._is_text(name)]
        return [Grid(header, [self._cells(name) for name in header], rows, left)]

    def _is_text(self, name: str) -> bool:
        return any(isinstance(cell, str) for cell in self.columns[name])

    def _numbers(self, name: str) -> list[Number]:
        return (as_list if self.show_nan else nan_as_na)(cast(Numbers, self.columns[name]))

    def _cells(self, name: str) -> list[str]:
        if self._is_text(name):
            return [str(cell) for cell in self.columns[name]]
        values = self._numbers(name)
        if self.style == "nlme":
            return _nlme_cells(name, values)
        if self.style == "frame":
            return format_numbers(values)
        header = list(self.columns)
        estimates = self._numbers(header[header.index("SE") - 1])
        return _means_cells(name, values, _telling_digits(estimates, self._numbers("SE")))


def wald_table(
    terms: Sequence[str],
    df: Numbers,
    statistics: Numbers,
    pvalues: Numbers,
    df_residual: int,
    notes: Sequence[str] = (),
) -> Table:
    """nlme's anova of one model."""
    columns = {"numDF": df, "F-value": statistics, "p-value": pvalues}
    return Table(columns, terms, [f"Denom. DF: {df_residual} "], notes, "nlme", show_nan=True)


def comparison_table(
    models: Sequence[str],
    *,
    df: Numbers,
    aic: Numbers,
    bic: Numbers,
    loglik: Numbers,
    ratios: Numbers,
    pvalues: Numbers,
    heading: Sequence[str] = (),
    notes: Sequence[str] = (),
) -> Table:
    """nlme's comparison of models. A row's ratio tests it against the row above; NaN is no test."""
    columns: dict[str, Column] = {
        "Model": range(1, len(models) + 1),
        "df": df,
        "AIC": aic,
        "BIC": bic,
        "logLik": loglik,
    }
    tests = ["" if x is None else f"{i} vs {i + 1}" for i, x in enumerate(nan_as_na(ratios))]
    if any(tests):
        columns |= {"Test": tests, "L.Ratio": ratios, "p-value": pvalues}
    return Table(columns, models, heading, notes, "nlme")


def _nlme_cells(name: str, values: list[Number]) -> list[str]:
    if name == "p-value":
        cells = ["<.0001" if float(x) == 0 else x for x in format_rounded(_present(values), 4)]
    else:
        cells = format_numbers(zapsmall(_present(values)))
    remaining = iter(cells)
    return ["" if value is None else next(remaining) for value in values]


def _present(values: list[Number]) -> list[Number]:
    return [value for value in values if value is not None]


def _means_cells(name: str, values: list[Number], digits: int) -> list[str]:
    if name == "p.value":
        return ["NA" if p is None else "<0.0001" if p < 1e-4 else f"{p:.4f}" for p in values]
    if name in ("t.ratio", "z.ratio"):
        return ["NA" if value is None else f"{value:.3f}" for value in values]
    if name == "df":
        return format_rounded(values, 2, digits)
    if name == "SE":
        return format_numbers([signif(value, 3) for value in values], digits)
    return format_numbers(zapsmall(values), digits)


def _telling_digits(estimates: list[Number], errors: list[Number]) -> int:
    """Enough digits to show the narrowest interval of two standard errors either side."""
    pairs = zip(estimates, errors, strict=True)
    ratios = finite(
        abs(estimate) / (4 * error) + 0.5 for estimate, error in pairs if estimate and error
    )
    return max(3, min(DIGITS + 1, round(1.51 + math.log10(max(ratios, default=1)))))
