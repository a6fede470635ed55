"""Tables of estimates and tests with significance stars: R's printCoefmat and print.anova."""

import math
from collections.abc import Collection, Sequence

from glmlite.report.layout import Grid, Part
from glmlite.report.numbers import (
    Number,
    finite,
    format_numbers,
    format_pvalues,
    format_rounded,
    zapsmall,
)

LEGEND = "Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1"
_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))


def stars(pvalue: Number) -> str:
    """R's significance code for a p-value; empty when it earns none."""
    if pvalue is not None:
        for limit, code in _STARS:
            if pvalue <= limit:
                return code
    return ""


def coefficient_matrix(
    header: Sequence[str], columns: Sequence[list[Number]], rows: Sequence[str], digits: int = 4
) -> list[Part]:
    """A table whose last two columns are a statistic and its p-value, after the estimates."""
    statistic = len(columns) - 2
    cells = _format_columns(columns[:-1], digits, range(statistic), [statistic], "NA")
    return _with_pvalues(Grid(header, cells, rows), columns[-1], digits, "NA")


def anova_matrix(
    header: Sequence[str], columns: Sequence[list[Number]], rows: Sequence[str], digits: int = 5
) -> list[Part]:
    """An analysis of variance or deviance: a column's name decides its format; NA is blank."""
    has_pvalues = header[-1].startswith(("Pr(", "P("))
    names = header[:-1] if has_pvalues else header
    shown = [
        column if _is_statistic(name) else zapsmall(column, digits)
        for name, column in zip(names, columns, strict=False)
    ]
    statistics = [index for index, name in enumerate(names) if _is_statistic(name)]
    grid = Grid(header, _format_columns(shown, digits, (), statistics, ""), rows)
    return _with_pvalues(grid, columns[-1], digits, "") if has_pvalues else [grid]


def _is_statistic(name: str) -> bool:
    """Such as "F value" or "t value"."""
    return name[1:7] == " value" or name in ("F", "Cp", "Chisq")


def _test_digits(digits: int) -> int:
    return max(1, min(5, digits - 1))


def _format_columns(
    columns: Sequence[list[Number]],
    digits: int,
    estimates: Collection[int],
    statistics: Collection[int],
    missing: str,
) -> list[list[str]]:
    """Estimates share one format, statistics another, and any other column has its own."""
    sizes = [abs(value) for index in estimates for value in finite(columns[index]) if value]
    estimate_decimals = max(1, digits - 1 - math.floor(math.log10(min(sizes, default=1))))
    shared: dict[int, list[str]] = {}
    for group, decimals in ((estimates, estimate_decimals), (statistics, _test_digits(digits))):
        values = [value for index in group for value in columns[index]]
        formatted = iter(format_rounded(values, decimals, digits))
        shared.update({index: [next(formatted) for _ in columns[index]] for index in group})
    cells = [shared.get(i) or format_numbers(column, digits) for i, column in enumerate(columns)]
    for column, texts in zip(columns, cells, strict=True):
        for row, value in enumerate(column):
            if value is None or value != value:
                texts[row] = missing if value is None else "NaN"
    return cells


def _with_pvalues(grid: Grid, pvalues: list[Number], digits: int, missing: str) -> list[Part]:
    """Complete a grid that lacks its last column, and star it if any p-value is below 0.1."""
    cells = [
        missing if value is None else "NaN" if value != value else cell
        for value, cell in zip(pvalues, format_pvalues(pvalues, _test_digits(digits)), strict=True)
    ]
    if min(finite(pvalues), default=1) >= 0.1:
        return [Grid(grid.header, [*grid.columns, cells], grid.row_names)]
    codes = [stars(value) for value in pvalues]
    width = max(map(len, codes))
    columns = [*grid.columns, cells, [code.ljust(width) for code in codes]]
    return [Grid([*grid.header, ""], columns, grid.row_names), "---", LEGEND]
