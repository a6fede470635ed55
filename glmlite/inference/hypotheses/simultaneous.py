"""Simultaneous tests and intervals for linear hypotheses, as multcomp prints them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf

import numpy as np
import pandas as pd

from glmlite.arrays import Floats
from glmlite.errors import ModelError, match_choice
from glmlite.inference.hypotheses.linear_functions import Estimator, LinearFunctions
from glmlite.inference.hypotheses.multiplicity import FROM_PVALUES, Adjustment
from glmlite.inference.hypotheses.reading import Hypotheses
from glmlite.inference.protocol import LinearModel
from glmlite.report.base import Report
from glmlite.report.coefmat import coefficient_matrix
from glmlite.report.layout import Grid, Part
from glmlite.report.numbers import as_list, format_number, format_numbers, format_rounded

_NULLS = {"two.sided": "==", "less": ">=", "greater": "<="}


@dataclass(frozen=True, repr=False, eq=False)
class SimultaneousIntervals(Report):
    """Intervals that all hold at once. `quantile` is their reach in standard errors."""

    columns: dict[str, Floats]
    labels: Sequence[str]
    quantile: float
    printout: Sequence[Part]

    def to_frame(self) -> pd.DataFrame:
        """The columns `Estimate`, `lwr` and `upr`.

        >>> from glmlite import datasets, lm
        >>> lm("perf ~ iq", datasets.dataIQ).glht("iq = 1").confint().to_frame().round(2)
            Estimate   lwr   upr
        iq      0.96  0.53  1.39
        """
        return pd.DataFrame(self.columns, list(self.labels))

    def parts(self) -> Sequence[Part]:
        return self.printout


@dataclass(frozen=True, repr=False, eq=False)
class SimultaneousTests(Report):
    """What `glht` returns.

    >>> from glmlite import datasets, lm
    >>> list(lm("perf ~ iq", datasets.dataIQ).glht("iq = 1").to_frame())
    ['Estimate', 'Std. Error', 't value', 'Pr(>|t|)']
    """

    hypotheses: Hypotheses
    functions: LinearFunctions
    adjustment: Adjustment
    relation: str  # of each estimate to its right-hand side, under the null
    call: Sequence[str]
    notes: Sequence[str]

    @cached_property
    def _columns(self) -> dict[str, Floats]:
        letter = "z" if self.adjustment.df == inf else "t"
        tail = {"==": f">|{letter}|", ">=": f"<{letter}", "<=": f">{letter}"}[self.relation]
        statistics = self.functions.statistics(self.hypotheses.rhs)
        against = -statistics if self.relation == ">=" else statistics
        return {
            "Estimate": self.functions.estimates,
            "Std. Error": self.functions.errors,
            f"{letter} value": statistics,
            f"Pr({tail})": self.adjustment.pvalues(against),
        }

    def to_frame(self) -> pd.DataFrame:
        """Estimates, standard errors, statistics and adjusted p-values.

        >>> from glmlite import datasets, lm
        >>> lm("perf ~ iq", datasets.dataIQ).glht("iq = 1").to_frame().round(3)
            Estimate  Std. Error  t value  Pr(>|t|)
        iq     0.962       0.136   -0.278     0.799
        """
        return pd.DataFrame(self._columns, self.hypotheses.labels)

    def summary(self) -> "SimultaneousTests":
        """This result, so that R's `summary(glht(...))` ports word for word.

        >>> from glmlite import datasets, lm
        >>> lm("perf ~ iq", datasets.dataIQ).glht("iq = 1").summary().to_frame().shape
        (1, 4)
        """
        return self

    def confint(self, level: float = 0.95) -> SimultaneousIntervals:
        """Intervals under the same adjustment; Bonferroni's stand in for a stepwise one.

        >>> from glmlite import datasets, lm
        >>> tests = lm("y ~ x", datasets.line).glht(["(Intercept) = 0", "x = 0"])
        >>> tests.confint(0.99).quantile > tests.confint(0.95).quantile
        True
        """
        quantile = self.adjustment.critical_value(level)
        estimates, reach = self.functions.estimates, quantile * self.functions.errors
        columns = {
            "Estimate": estimates,
            "lwr": estimates - (inf if self.relation == ">=" else reach),
            "upr": estimates + (inf if self.relation == "<=" else reach),
        }
        cells = format_numbers(as_list(np.concatenate(list(columns.values()))), 4)
        count = len(estimates)
        by_column = [cells[start : start + count] for start in range(0, len(cells), count)]
        kind = "" if self.adjustment.method == "none" else "family-wise "
        signed = -quantile if self.relation == "<=" else quantile
        parts: list[Part] = [
            *self._heading("Simultaneous Confidence Intervals"),
            f"Quantile = {format_rounded([signed], 4)[0]}",
            *(f"{format_number(100 * level)}% {kind}confidence level", " ", ""),
            "Linear Hypotheses:",
            Grid(list(columns), by_column, self._row_names(), range(3)),
            *self.notes,
            "",
        ]
        return SimultaneousIntervals(columns, self.hypotheses.labels, quantile, parts)

    def parts(self) -> Sequence[Part]:
        columns = [as_list(column) for column in self._columns.values()]
        return [
            *self._heading("Simultaneous Tests for General Linear Hypotheses"),
            "Linear Hypotheses:",
            *coefficient_matrix(list(self._columns), columns, self._row_names()),
            f"(Adjusted p values reported -- {self.adjustment.method} method)",
            *self.notes,
            "",
        ]

    def _heading(self, title: str) -> list[str]:
        lines = ["", f"\t {title}", ""]
        if kinds := ", ".join(dict.fromkeys(self.hypotheses.comparisons)):
            lines += [f"Multiple Comparisons of Means: {kinds} Contrasts", "", ""]
        return [*lines, f"Fit: {self.call[0]}", *self.call[1:], ""]

    def _row_names(self) -> list[str]:
        pairs = zip(self.hypotheses.labels, self.hypotheses.rhs.tolist(), strict=True)
        return [f"{label} {self.relation} {format_number(rhs, 15)}" for label, rhs in pairs]


def simultaneous_tests(
    fit: LinearModel,
    hypotheses: Hypotheses,
    estimator: Estimator,
    *,
    adjust: str,
    alternative: str | None,
    call: Sequence[str],
) -> SimultaneousTests:
    """Test each hypothesis. As in multcomp, lm has t statistics and other fits have z."""
    adjust = match_choice("adjust", adjust, ("single-step", *FROM_PVALUES))
    alternative = match_choice("alternative", alternative, (None, *_NULLS))
    if len(hypotheses.relations) > 1:
        raise ModelError("The hypotheses must all use the same one of '=', '<=' and '>='.")
    (relation,) = hypotheses.relations
    if alternative is not None:
        if relation not in ("==", _NULLS[alternative]):
            raise ModelError(f"alternative={alternative!r} contradicts the null's '{relation}'.")
        relation = _NULLS[alternative]
    functions = estimator.functions(fit.rows.design.shifted_rows(hypotheses.weights))
    df = fit.df_residual if fit.kind == "lm" else inf
    adjustment = Adjustment(adjust, functions.root, df, relation == "==")
    return SimultaneousTests(hypotheses, functions, adjustment, relation, call, estimator.notes)
