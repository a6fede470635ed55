"""A variance function on a model's rows: its strata, its covariate and its free parameters."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from glmlite.arrays import Bools, Floats, Ints
from glmlite.covariance.form import group_codes, label_at
from glmlite.covariance.groups import first_appearances
from glmlite.covariance.scale import Scale
from glmlite.covariance.variance import FITTED, Setting, Variance, VarIdent
from glmlite.errors import DataError, LimitError, ModelError, did_you_mean
from glmlite.formula import deparse, parse
from glmlite.frame import Data, Evaluator, ModelFrame, Variable
from glmlite.frame.coercion import level_text

MOST_STRATA = 1000


@dataclass(frozen=True, eq=False)
class Strata:
    """Rows are in the order of a `Groups`. Tables are kinds x strata, with logs where positive."""

    function: Variance
    prefix: str  # its name within a varComb, with a dot
    labels: tuple[str, ...]
    codes: Ints
    x: Floats  # the transformed covariate
    table: Floats  # fixed and starting values; NaN where none was given
    free: Bools
    scale: Scale

    @classmethod
    def of(
        cls, function: Variance, prefix: str, frame: ModelFrame, rows: Ints, fitted: Floats
    ) -> "Strata":
        """As in nlme, strata come in order of appearance among `rows`."""
        form = function.parsed
        grouping = [frame.extras[deparse(node)] for node in form.groups]
        appearing = pd.factorize(group_codes(grouping, frame.n)[rows])[0]
        firsts = rows[first_appearances(appearing)]
        if len(firsts) > MOST_STRATA:
            raise LimitError(
                f"{function.name} takes at most {MOST_STRATA:,} strata, and {form.group_text} has "
                f"{len(firsts):,}. For a numeric covariate, use varPower or varExp."
            )
        labels = [label_at(grouping, row, "*") for row in firsts]
        order = _reference_first(function, labels)
        labels = [labels[index] for index in order]
        codes = np.empty(frame.n, dtype=np.intp)
        codes[rows] = np.argsort(order)[appearing]
        table, free = np.empty((2, len(function.kinds), len(labels)))
        for row, (kind, given) in enumerate(zip(function.kinds, function.settings(), strict=True)):
            start, fixed = (_by_stratum(function, kind, setting, labels) for setting in given)
            free[row] = np.isnan(fixed)
            table[row] = np.where(free[row], start, fixed)
        if isinstance(function, VarIdent):
            table[0, 0] = free[0, 0] = 0
        if function.uses_fitted:
            x = _of_fitted(function, fitted)
        elif function.covariates:
            x = _transformed(function, frame.extras[form.covariate_text])
        else:
            x = np.ones(frame.n)
        scale = Scale.of(x, free > 0)
        return cls(function, prefix, tuple(labels), codes, x, table, free > 0, scale)

    def take(self, places: Ints) -> "Strata":
        return replace(self, codes=self.codes[places], x=self.x[places])

    def at_fitted(self, fitted: Floats) -> "Strata":
        """With a covariate that depends on the fitted values brought up to date."""
        if not self.function.uses_fitted:
            return self
        return replace(self, x=_of_fitted(self.function, fitted))

    @property
    def names(self) -> list[str]:
        """A name for each entry of the table."""
        kinds, stratified = self.function.kinds, bool(self.function.parsed.groups)
        if not stratified:
            return [self.prefix + kind for kind in kinds]
        stems = [f"{kind}." for kind in kinds] if len(kinds) > 1 else [""] * len(kinds)
        return [self.prefix + stem + label for stem in stems for label in self.labels]

    def scans(self) -> list[Floats]:
        """Paths through likely thetas. The first holds the start."""
        tables = [np.outer(start, np.ones(len(self.labels))) for start in self.function.starts]
        if not np.isnan(self.table[self.free]).all():
            given = self.scale.theta(np.nan_to_num(self.table))
            tables.insert(0, np.where(np.isnan(self.table), tables[0], given))
        return [table[self.free][None] for table in tables]

    def parameters(self, theta: Floats) -> Floats:
        """The table, with the free entries filled in."""
        return self.scale.parameters(self._spread_out(theta), self.table)

    def values(self, theta: Floats, margin: Floats | float = 0.0) -> Floats:
        """The table as R prints it, once `margin` is added."""
        table = self.parameters(theta) + margin
        logs = [kind in self.function.positive for kind in self.function.kinds]
        with np.errstate(over="ignore"):
            table[logs] = np.exp(table[logs])
        return table

    def log_sd(self, theta: Floats) -> Floats:
        return self.function.log_sd(self._by_row(theta), self.x)

    def chain(self, theta: Floats, slope: Floats) -> Floats:
        """Derivatives by theta, from derivatives by each row's log standard deviation."""
        sums = np.empty(self.table.shape)
        for row, inner in enumerate(self.function.slopes(self._by_row(theta), self.x)):
            several = len(self.labels) > 1
            sums[row] = np.bincount(self.codes, slope * inner) if several else slope @ inner
        return self.scale.chain(self._spread_out(theta), sums)[self.free]

    def _spread_out(self, theta: Floats) -> Floats:
        table = np.zeros(self.table.shape)
        table[self.free] = theta
        return table

    def _by_row(self, theta: Floats) -> Floats:
        table = self.parameters(theta)
        return table.take(self.codes, axis=1) if len(self.labels) > 1 else table


def _of_fitted(function: Variance, fitted: Floats) -> Floats:
    text = function.parsed.covariate_text
    if text == FITTED:
        return _transformed(function, fitted)
    evaluator = Evaluator(Data.capture({FITTED: fitted}))
    return _transformed(function, evaluator.evaluate(parse(text.replace(FITTED, f"`{FITTED}`"))))


def _transformed(function: Variance, covariate: Variable | object) -> Floats:
    label = function.parsed.covariate_text
    if not isinstance(covariate, np.ndarray):
        raise DataError(
            f"{function.name} needs {label} to be a column of numbers. For a standard deviation "
            f"per level, write varIdent(form = ~ 1 | {label})."
        )
    with np.errstate(all="ignore"):
        x = function.transform(covariate.astype(float, copy=False))
    if not (np.isfinite(x) | ((covariate == 0) & function.allows_zero)).all():
        raise DataError(
            f"{label} is zero or undefined in some rows, where {function.name} gives no variance. "
            "Use varConstPower or varExp, or another covariate."
        )
    return x


def _named(setting: Setting) -> list[str]:
    return [level_text(name) for name in setting] if isinstance(setting, Mapping) else []


def _reference_first(function: Variance, labels: list[str]) -> list[int]:
    """varIdent's reference is the first stratum given no value, and fixed strata come last."""
    order = list(range(len(labels)))
    if not isinstance(function, VarIdent):
        return order
    started, fixed = _named(function.value), _named(function.fixed)
    if set(fixed) >= set(labels) or not (fixed or function.fixed is None):
        raise ModelError(
            "In varIdent(), fixed names the strata it holds, as in c(b = 2), and leaves at least "
            "one as the reference."
        )
    order.sort(key=lambda index: labels[index] in fixed)
    reference = min(order, key=lambda index: (labels[index] in fixed, labels[index] in started))
    return sorted(order, key=lambda index: index != reference)


def _by_stratum(function: Variance, kind: str, setting: Setting, labels: list[str]) -> Floats:
    row = np.full(len(labels), np.nan)
    if setting is None:
        return row
    if isinstance(setting, bool):
        raise ModelError(f"In {function.name}(), fixed is the value itself, as in fixed = 0.5.")
    values = function.numbers(
        kind, [*setting.values()] if isinstance(setting, Mapping) else setting
    )
    if kind in function.positive:
        if (values <= 0).any():
            raise ModelError(f"In {function.name}(), a {kind} must be positive, not {setting!r}.")
        values = np.log(values)
    names = _named(setting)
    if len(values) == 1 and (not names or (names == [kind] and kind not in labels)):
        return np.full(len(labels), values[0])
    if len(values) != len(names):
        raise ModelError(f"In {function.name}(), name each value's stratum, as in c(a = 1, b = 2).")
    for name, value in zip(names, values, strict=True):
        if name not in labels:
            advice = did_you_mean(name, labels)
            raise ModelError(f"{function.parsed.text} has no stratum {name!r}.{advice}")
        row[labels.index(name)] = value
    return row
