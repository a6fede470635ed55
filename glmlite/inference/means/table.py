"""Tables of means or contrasts, in blocks, as emmeans prints them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf

import numpy as np
import pandas as pd

from glmlite.arrays import Floats
from glmlite.inference.hypotheses.linear_functions import LinearFunctions
from glmlite.inference.means.scales import Scale
from glmlite.report.base import Report, noted
from glmlite.report.layout import Grid, Part
from glmlite.report.numbers import format_number
from glmlite.report.table import Table

Labels = Mapping[str, list[str] | list[float]]


@dataclass(frozen=True, repr=False, eq=False)
class MeansTable(Report):
    """Rows of `numbers` under `labels`, in one block for each combination of the `groups`."""

    labels: Labels
    groups: Labels
    numbers: Mapping[str, Floats]  # the estimates come first
    block_size: int
    notes: Sequence[str]

    def to_frame(self) -> pd.DataFrame:
        """The unrounded table under emmeans' column names, with NaN where not estimable.

        >>> from glmlite import lm
        >>> fit = lm("y ~ g", {"y": [1, 2, 4, 7], "g": ["a", "a", "b", "b"]})
        >>> fit.emmeans("g").to_frame().round(2)
           g  emmean    SE   df  lower.CL  upper.CL
        0  a     1.5  1.12  2.0     -3.31      6.31
        1  b     5.5  1.12  2.0      0.69     10.31
        """
        columns = [*self.labels.items(), *self.groups.items(), *self.numbers.items()]
        frame = pd.DataFrame({index: column for index, (_, column) in enumerate(columns)})
        return frame.set_axis([name for name, _ in columns], axis=1)

    def parts(self) -> Sequence[Part]:
        # A variable may be called SE or df, so labels get their names back after formatting.
        labels = {f" {name}": column for name, column in self.labels.items()}
        (grid,) = Table({**labels, **self.numbers}, style="means").parts()
        assert isinstance(grid, Grid)
        cells = [list(column) for column in grid.columns]
        for row in np.flatnonzero(np.isnan(next(iter(self.numbers.values())))):
            cells[len(labels)][row] = "nonEst"
        parts: list[Part] = []
        for start in range(0, len(grid.row_names), self.block_size):
            if self.groups:
                levels = (f"{name} = {text(column[start])}" for name, column in self.groups.items())
                parts += [""] * bool(start) + [", ".join(levels) + ":"]
            columns = [column[start : start + self.block_size] for column in cells]
            header, margin = [*self.labels, *self.numbers], [""] * self.block_size
            parts.append(replace(grid, header=header, columns=columns, row_names=margin))
        return [*parts, *noted(self.notes)]


def text(level: str | float) -> str:
    """A level, or a covariate's value."""
    return level if isinstance(level, str) else format_number(level)


def estimate_columns(
    functions: LinearFunctions, noun: str, df: Floats, scale: Scale | None, critical: Floats | None
) -> dict[str, Floats]:
    """Estimates, errors, df and, given `critical` values, bounds; taken back from any `scale`."""
    estimates, errors = functions.estimates, functions.errors
    columns = {"fit": estimates}
    if critical is not None:
        columns |= {"lwr": estimates - critical * errors, "upr": estimates + critical * errors}
    if scale:
        columns, slope = scale.back(columns)
        noun, errors = scale.noun, errors * slope
    table = {noun: columns.pop("fit"), "SE": errors, "df": df + 0 * estimates}
    ends = ("asymp.LCL", "asymp.UCL") if (df == inf).all() else ("lower.CL", "upper.CL")
    return table | dict(zip(ends, columns.values(), strict=False))
