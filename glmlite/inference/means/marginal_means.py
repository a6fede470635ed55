"""Estimated marginal means and their pairwise comparisons."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf
from typing import Self

import numpy as np

from glmlite.arrays import Floats
from glmlite.errors import ModelError, match_choice
from glmlite.frame.coercion import parsed
from glmlite.inference.hypotheses.linear_functions import Estimator, LinearFunctions
from glmlite.inference.hypotheses.multiplicity import FROM_PVALUES, Adjustment
from glmlite.inference.hypotheses.reading import all_pairs
from glmlite.inference.means.reference_grid import ReferenceGrid, variable_names
from glmlite.inference.means.satterthwaite import DegreesOfFreedom
from glmlite.inference.means.scales import Scale, scale_of
from glmlite.inference.means.table import Labels, MeansTable, estimate_columns, text
from glmlite.inference.protocol import LinearModel
from glmlite.report.numbers import format_number

Names = str | Sequence[str]
_MISLEADING = "NOTE: Results may be misleading due to involvement in interactions"


@dataclass(frozen=True, repr=False, eq=False)
class Pairs(MeansTable):
    """What `pairs` returns: the differences, or ratios, within each block of means.

    >>> from glmlite import lm
    >>> fit = lm("y ~ g", {"y": [1, 2, 4, 7], "g": ["a", "a", "b", "b"]})
    >>> fit.emmeans("g").pairs().to_frame()["contrast"].tolist()
    ['a - b']
    """

    functions: LinearFunctions
    df: Floats
    families: Sequence[Adjustment]  # one for the estimable rows of each block
    scale: Scale | None  # turns the differences into ratios
    remarks: Sequence[str]  # the notes that tests and intervals share

    def confint(self, level: float = 0.95) -> MeansTable:
        """Intervals that hold at once for all the pairs of a block.

        >>> from glmlite import lm
        >>> fit = lm("y ~ g", {"y": [1, 2, 4, 7], "g": ["a", "a", "b", "b"]})
        >>> fit.emmeans("g").pairs().confint().to_frame().round(2)
          contrast  estimate    SE   df  lower.CL  upper.CL
        0    a - b      -4.0  1.58  2.0     -10.8       2.8
        """
        adjustments = self.families
        blocks = zip(adjustments, self.df.reshape(-1, self.block_size), strict=True)
        critical = np.concatenate([each.critical_values(level, df) for each, df in blocks])
        numbers = estimate_columns(self.functions, "estimate", self.df, self.scale, critical)
        notes = [*self.remarks, _level_note(level), *_adjustment_notes(adjustments, tests=False)]
        if self.scale:
            notes.append(f"Intervals are back-transformed from the {self.scale.name} scale")
        return MeansTable(self.labels, self.groups, numbers, self.block_size, notes)


@dataclass(frozen=True, repr=False, eq=False)
class Means(MeansTable):
    """Marginal means with their intervals."""

    rows: Floats
    offsets: Floats
    estimator: Estimator
    df: DegreesOfFreedom
    scale: Scale | None
    on_response_scale: bool
    remarks: Sequence[str]  # the notes that also hold for comparisons
    response: str

    @classmethod
    def of(
        cls,
        fit: LinearModel,
        specs: Names,
        estimator: Estimator,
        *,
        by: Names | None,
        at: Mapping[str, object] | None,
        type: str,
        level: float,
        variance_slopes: Floats | None,
    ) -> Self:
        """Average the fit's predictions over the variables that are not in `specs` or `by`."""
        type = match_choice("type", type, ("link", "response"))
        if not isinstance(at, Mapping | None):
            raise ModelError("at must map variables to values, as in {'dose': [1, 2]}.")
        names, groups = variable_names(specs)
        groups = list(dict.fromkeys(groups + variable_names(by)[0]))
        names = [name for name in dict.fromkeys(names) if name not in groups and name != "1"]
        kept = names + groups
        grid = ReferenceGrid(fit, kept, at or {})
        cells, scale = grid.cells(kept), scale_of(fit)
        residual = fit.df_residual if fit.family.name in ("gaussian", "Gamma") else inf
        df = DegreesOfFreedom(residual, variance_slopes)
        back = scale if type == "response" else None
        functions = estimator.functions(cells.rows, cells.offsets)
        own_df = df.of(functions)
        critical = Adjustment("none", functions.root, residual).critical_values(level, own_df)
        numbers = estimate_columns(functions, "emmean", own_df, back, critical)

        remarks = [_MISLEADING] * grid.splits_interaction(kept) + list(estimator.notes)
        if averaged := grid.averaged_over(kept):
            remarks.append(f"Results are averaged over the levels of: {', '.join(averaged)}")
        if fit.kind == "gls":
            method = "df.error" if variance_slopes is None else "satterthwaite"
            remarks.append(f"Degrees-of-freedom method: {method}")
        notes = [*remarks, *([_scale_note(scale)] if scale and not back else [])]
        notes.append(_level_note(level))
        if back:
            notes.append(f"Intervals are back-transformed from the {back.name} scale")
        labels: Labels = {name: cells.levels[name] for name in names}
        return cls(
            labels or {"1": ["overall"] * len(cells.rows)},
            {name: cells.levels[name] for name in groups},
            numbers,
            grid.size(names),
            notes,
            cells.rows,
            cells.offsets,
            estimator,
            df,
            scale,
            type == "response",
            remarks,
            _response_label(fit, scale, back is not None),
        )

    def pairs(self, adjust: str = "tukey", *, reverse: bool = False) -> Pairs:
        """Each mean less each later one (with `reverse`, each earlier one), within each block.

        `adjust` is "tukey", "scheffe", "mvt", "sidak", "bonferroni", "holm", "fdr" or "none".
        Means on the response scale of a log or a logit give ratios or odds ratios.

        >>> from glmlite import lm
        >>> fit = lm("y ~ g", {"y": [1, 2, 4, 7], "g": ["a", "a", "b", "b"]})
        >>> fit.emmeans("g").pairs()
         contrast estimate   SE df t.ratio p.value
         a - b          -4 1.58  2  -2.530  0.1271
        """
        adjust = match_choice("adjust", adjust, ("tukey", "scheffe", "mvt", *FROM_PVALUES))
        size, blocks = self.block_size, len(self.rows) // self.block_size
        if size < 2:
            raise ModelError("There is only one mean to compare. Give a covariate values with at=.")
        first, second = all_pairs(size, blocks)
        first, second = np.tril_indices(size, -1) if reverse else (first, second)
        starts = size * np.arange(blocks)[:, None]
        left, right = (starts + first).ravel(), (starts + second).ravel()
        functions = self.estimator.functions(
            self.rows[left] - self.rows[right], self.offsets[left] - self.offsets[right]
        )
        statistics, df, families = functions.statistics(), self.df.of(functions), []
        pvalues = np.full(len(left), np.nan)
        for block in np.arange(len(left)).reshape(blocks, -1):
            rows = block[~np.isnan(functions.estimates[block])]
            means = max(len({*left[rows].tolist(), *right[rows].tolist()}), 2)
            adjustment = Adjustment(adjust, functions.root[rows], df[block].min(), means=means)
            pvalues[rows] = adjustment.pvalues(statistics[rows], df[rows])
            families.append(adjustment)

        ratios = self.scale.of_differences() if self.scale else None
        back = ratios if self.on_response_scale else None
        numbers = estimate_columns(functions, "estimate", df, back, None)
        if back:
            numbers["null"] = 1 + 0 * functions.estimates
        numbers |= {"z.ratio" if df[0] == inf else "t.ratio": statistics, "p.value": pvalues}
        remarks = list(self.remarks)
        if self.scale and not ratios:
            remarks.append(f"Note: contrasts are still on the {self.scale.name} scale.")
        elif ratios and not back:
            remarks.append(_scale_note(ratios))
        notes = [*remarks, *(_adjustment_notes(families, tests=True) if size > 2 else ())]
        if back:
            notes.append(f"Tests are performed on the {back.name} scale")
        names, sign = self._names(), "/" if back else "-"
        labels = {
            "contrast": [f"{names[i]} {sign} {names[j]}" for i, j in zip(left, right, strict=True)]
        }
        groups = {name: np.array(column)[left].tolist() for name, column in self.groups.items()}
        return Pairs(
            labels, groups, numbers, len(first), notes, functions, df, families, back, remarks
        )

    def _names(self) -> list[str]:
        """Each mean's name in a contrast. A number is led by its variable's name."""
        columns = []
        for name, column in self.labels.items():
            levels = list(map(text, column))
            numeric = not np.isnan(parsed(levels)).any()
            columns.append([name * numeric + level for level in levels])
        names = map(" ".join, zip(*columns, strict=True))
        return [f"({name})" if re.search(r"[-+*/]", name) else name for name in names]


def _response_label(fit: LinearModel, scale: Scale | None, back_transformed: bool) -> str:
    """What the means are means of."""
    response = fit.frame.terms.response or ""
    if scale is None:
        return response
    if fit.family.link.name != "identity":
        return response if back_transformed else f"{response} ({scale.name} scale)"
    return f"{response}, back-transformed" if back_transformed else response


def _scale_note(scale: Scale) -> str:
    return f"Results are given on the {scale.name} (not the response) scale."


def _level_note(level: float) -> str:
    return f"Confidence level used: {format_number(level)}"


def _adjustment_notes(families: Sequence[Adjustment], *, tests: bool) -> list[str]:
    method = families[0].method if tests else families[0].interval_method
    if method == "none" or (not tests and all(len(family.root) < 2 for family in families)):
        return []
    by_means = method in ("tukey", "scheffe")
    counts = {f.means - (method == "scheffe") if by_means else len(f.root) for f in families}
    count = max(counts)
    detail = {
        "tukey": f"for comparing a family of {count} estimates",
        "scheffe": f"with rank {count}",
    }.get(method, f"for {count} {'tests' if tests else 'estimates'}")
    if len(counts) > 1:
        detail = "for varying family sizes"
    return [f"{'P value' if tests else 'Conf-level'} adjustment: {method} method {detail}"]
