"""Tukey's honest significant differences."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import cast

import pandas as pd

from glmlite.errors import ModelError, did_you_mean
from glmlite.formula import quote_name
from glmlite.inference.hypotheses.linear_functions import Estimator
from glmlite.inference.hypotheses.multiplicity import Adjustment
from glmlite.inference.hypotheses.reading import all_pairs
from glmlite.inference.means.reference_grid import ReferenceGrid
from glmlite.inference.means.table import text
from glmlite.inference.protocol import LinearModel
from glmlite.report.base import Report
from glmlite.report.layout import Part
from glmlite.report.numbers import Numbers, as_list, format_number, round_to
from glmlite.report.table import Table


@dataclass(frozen=True, repr=False, eq=False)
class HonestDifferences(Report):
    """What `tukey_hsd` returns. Index it by a term for that term's frame.

    >>> from glmlite import lm
    >>> fit = lm("y ~ g", {"y": [1, 2, 4, 7], "g": ["a", "a", "b", "b"]})
    >>> fit.tukey_hsd()["g"]["diff"].round(1).to_dict()
    {'b-a': 4.0}
    """

    tables: Mapping[str, Table]
    heading: Sequence[str]
    notes: Sequence[str]

    def __getitem__(self, term: str) -> pd.DataFrame:
        return self.tables[term].to_frame()

    def to_frame(self) -> pd.DataFrame:
        """One row for each pair; under an outer index of terms, if there are several.

        >>> from glmlite import lm
        >>> fit = lm("y ~ g", {"y": [1, 2, 4, 7], "g": ["a", "a", "b", "b"]})
        >>> fit.tukey_hsd().to_frame().round(2)
             diff  lwr   upr  p adj
        b-a   4.0 -2.8  10.8   0.13
        """
        frames = {term: self[term] for term in self.tables}
        return pd.concat(frames) if len(frames) > 1 else frames.popitem()[1]

    def parts(self) -> Sequence[Part]:
        parts: list[Part] = list(self.heading)
        for term, table in self.tables.items():
            rounded = [
                round_to(pvalue, 7) for pvalue in as_list(cast(Numbers, table.columns["p adj"]))
            ]
            shown = Table({**table.columns, "p adj": rounded}, table.row_names, style="frame")
            parts += [f"${quote_name(term)}", *shown.parts(), ""]
        return [*parts, *self.notes]


def honest_differences(
    fit: LinearModel, terms: str | Sequence[str] | None, level: float, estimator: Estimator
) -> HonestDifferences:
    """Compare the marginal means of each term that is made of factors."""
    available = {
        term.label: [
            label if fit.frame.terms.variables[label].args else label.strip("`")
            for label in term.variables
        ]
        for term in fit.rows.design.terms
        if len(term.codings) == len(term.variables)
    }
    wanted = [terms] if isinstance(terms, str) else list(terms or available)
    if not available:
        raise ModelError("The model has no factor to compare. Write factor(x) for numeric groups.")
    tables = {}
    for term in wanted:
        label = term if term in available else quote_name(str(term))
        if label not in available:
            advice = did_you_mean(str(term), available)
            raise ModelError(f"{term!r} is not a term made of factors.{advice}")
        tables[term] = _table(fit, available[label], level, estimator)
    heading = ["  Tukey multiple comparisons of means"]
    heading += [f"    {format_number(100 * level)}% family-wise confidence level", ""]
    source = "aov" if fit.kind == "lm" else fit.kind
    heading += [f"Fit: {source}(formula = {fit.formula}, data = {fit.frame.data.name})", ""]
    return HonestDifferences(tables, heading, estimator.notes)


def _table(fit: LinearModel, factors: list[str], level: float, estimator: Estimator) -> Table:
    grid = ReferenceGrid(fit, factors, {})
    earlier, later = all_pairs(grid.size(factors))
    cells = grid.cells(factors)
    names = [":".join(map(text, cell)) for cell in zip(*cells.levels.values(), strict=True)]
    functions = estimator.functions(cells.rows[later] - cells.rows[earlier])
    adjustment = Adjustment("tukey", functions.root, fit.df_test, means=len(names))
    differences, reach = functions.estimates, adjustment.critical_value(level) * functions.errors
    columns = {"diff": differences, "lwr": differences - reach, "upr": differences + reach}
    columns["p adj"] = adjustment.pvalues(functions.statistics())
    return Table(columns, [f"{names[j]}-{names[i]}" for i, j in zip(earlier, later, strict=True)])
