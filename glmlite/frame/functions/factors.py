"""Functions that make and change factors."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product

import numpy as np

from glmlite.arrays import Floats, Ints
from glmlite.errors import FormulaError, warn
from glmlite.frame import coercion as co
from glmlite.frame.functions.calling import Function
from glmlite.frame.reductions import Learn, Reductions, finite_extremes, has_missing
from glmlite.frame.values import NA, Factor, Logical, Strings, Value

_MAX_LEVELS = 20_000


@dataclass(frozen=True)
class Coding:
    """A kind of contrasts, on its way to C()."""

    name: str
    base: Value | None = None


CODINGS = {
    spelling: Coding(f"contr.{name}")
    for name in ("treatment", "sum", "helmert", "poly", "SAS")
    for spelling in (f"contr.{name}", name, name.capitalize())
    if spelling != "Helmert"  # patsy scales these differently
}


def _labelled(codes: Ints, count: int, labels: Value, ordered: bool) -> Factor:
    names = [str(label) for label in co.texts(labels)]
    if len(names) == 1 < count:
        names = [f"{names[0]}{k + 1}" for k in range(count)]
    if len(names) != count:
        raise FormulaError(f"There are {count} levels but {len(names)} labels.")
    return co.merged(codes, names, ordered)


def _spelled_as(x: Value, levels: Sequence[str]) -> Factor:
    """As a factor in which 100000 is spelled as in `levels`, whether integer or double."""
    factor = co.as_factor(x)
    if isinstance(x, np.ndarray) and not set(factor.levels) <= set(levels):
        known = dict(zip(co.parsed(levels).tolist(), levels, strict=True))
        labels = [known.get(float(t), t) if abs(float(t)) < 1e15 else t for t in factor.levels]
        return co.merged(factor.codes, labels)
    return factor


def _factor(
    x: Value,
    levels: Value | None = None,
    labels: Value | None = None,
    exclude: Value | None = NA,
    ordered: Value | bool | None = None,
    *,
    learn: Learn,
) -> Factor:
    if levels is None:
        wanted = learn(x, lambda column: column.levels())
        factor = co.with_known_levels(_spelled_as(x, wanted), wanted, "It")
    else:
        wanted = learn(levels, lambda _: tuple(v for v in co.texts(levels) if v is not None))
        if len(set(wanted)) < len(wanted):
            raise FormulaError("A level is given twice.")
        factor = _spelled_as(x, wanted)
    unwanted = set() if exclude is None else set(co.texts(exclude))
    wanted = tuple(level for level in wanted if level not in unwanted)
    codes = co.with_levels(factor, wanted).codes
    if None not in unwanted and levels is None and learn(x, has_missing):
        codes = np.where(codes < 0, np.intp(len(wanted)), codes)
        wanted = (*wanted, "<NA>" if "NA" in wanted else "NA")
    is_ordered = (isinstance(x, Factor) and x.ordered) if ordered is None else co.flag(ordered)
    if labels is None:
        return Factor(codes, wanted, is_ordered)
    return _labelled(codes, len(wanted), labels, is_ordered)


def _ordered(
    x: Value, levels: Value | None = None, labels: Value | None = None, *, learn: Learn
) -> Factor:
    return _factor(x, levels, labels, ordered=True, learn=learn)


def _as_factor(x: Value, *, learn: Learn) -> Factor:
    return x if type(x) is Factor else _factor(x, learn=learn)


def _level_position(factor: Factor, level: Value, name: str) -> int:
    if not isinstance(level, Factor):
        return co.whole(level, name, 1, len(factor.levels)) - 1
    if (label := co.word(level, name)) not in factor.levels:
        raise FormulaError(f"{label!r} is not one of the levels: {co.listed(factor.levels)}.")
    return factor.levels.index(label)


def _relevel(x: Value, ref: Value, *, learn: Learn) -> Factor:
    if not isinstance(x, Factor) or x.ordered:
        raise FormulaError("Only an unordered factor can be relevelled; use factor() first.")
    factor = _as_factor(x, learn=learn)
    levels = list(factor.levels)
    levels.insert(0, levels.pop(_level_position(factor, ref, "ref")))
    return co.with_levels(factor, tuple(levels))


def _add_na(x: Value, *, learn: Learn) -> Factor:
    return _factor(x, exclude=None, learn=learn)


def _with_contrasts(
    object_: Value,
    contr: Value | Coding | None = None,
    *,
    base: Value | None = None,
    levels: Value | None = None,
    learn: Learn,
) -> Factor:
    if levels is None:
        factor = _as_factor(object_, learn=learn)
    else:
        factor = _factor(object_, levels, learn=learn)
    if contr is None and base is None:
        return factor
    if contr is None or isinstance(contr, Factor):
        name = "treatment" if contr is None else co.word(contr, "contr")
        contr = CODINGS.get(name, Coding(name))
    if not isinstance(contr, Coding):
        return replace(factor, contrasts=np.atleast_2d(co.numbers(contr)).T)
    base = contr.base if base is None else base
    if base is None:
        return replace(factor, contrasts=contr.name)
    if contr.name != "contr.treatment":
        raise FormulaError("Only contr.treatment has a base.")
    return replace(factor, contrasts=(contr.name, _level_position(factor, base, "base") + 1))


def _patsy_treatment(reference: Value | None = None) -> Coding:
    """Here a number names a level, as text does."""
    return Coding("contr.treatment", None if reference is None else co.strings(co.texts(reference)))


def crossed_cells(factors: Sequence[Factor]) -> tuple[Ints, list[tuple[int, ...]]]:
    """Each row's cell, and the codes of each cell that occurs; the first factor varies fastest."""
    cells = np.zeros(co.common_length(*factors), dtype=np.int64)
    first_rows = cells[:1]
    for factor in reversed(factors):
        keys = cells * (len(factor.levels) + 1) + factor.codes + 1
        _, first_rows, cells = np.unique(keys, return_index=True, return_inverse=True)
    codes = (np.broadcast_to(f.codes, len(cells))[first_rows].tolist() for f in factors)
    return cells, list(zip(*codes, strict=True))


def _interaction(
    *values: Value, drop: Value | bool = False, sep: Value | str = ".", learn: Learn
) -> Factor:
    factors = [_as_factor(value, learn=learn) for value in values]
    separator = co.word(sep, "sep")
    cells, members = crossed_cells(factors)
    labels = [
        separator.join(f.levels[k] for f, k in zip(factors, cell, strict=True))
        if min(cell) >= 0
        else None
        for cell in members
    ]
    levels = [label for label in labels if label is not None]
    if len(set(levels)) < len(levels):
        raise FormulaError("Two combinations of levels get the same name. Choose another sep.")
    if math.prod(len(f.levels) for f in factors) > _MAX_LEVELS:
        return Factor(co.recode(cells, labels, levels), tuple(levels))
    every = product(*(factor.levels for factor in reversed(factors)))
    levels = list(dict.fromkeys(separator.join(reversed(cell)) for cell in every))
    crossed = Factor(co.recode(cells, labels, levels), tuple(levels))
    return _factor(crossed, learn=learn) if co.flag(drop) else crossed


def _as_numeric(x: Value, *, learn: Learn) -> Value:
    if isinstance(x, Strings):
        table = co.parsed(x.levels)
        if unread := [level for level, v in zip(x.levels, table, strict=True) if np.isnan(v)]:
            warn(f"Text that is not a number becomes missing: {co.listed(unread)}.")
        return co.per_level(x, table)
    if isinstance(x, Factor) and not isinstance(x, Logical):
        levels = learn(x, lambda _: x.levels)
        return co.per_level(co.with_known_levels(x, levels, "It"), range(1, len(levels) + 1))
    return co.vector(x)


def _equal_breaks(column: Reductions, count: int) -> Floats:
    lowest, highest = finite_extremes(column)
    margin = (highest - lowest or abs(lowest) or 1.0) / 1000
    if lowest == highest:
        return np.linspace(lowest - margin, highest + margin, count + 1)
    breaks = np.linspace(lowest, highest, count + 1)
    breaks[[0, -1]] = lowest - margin, highest + margin
    return breaks


def _interval_labels(breaks: Floats, digits: int, right: bool, closed: bool) -> list[str]:
    for precision in range(digits, max(digits, 12) + 1):
        ends = [f"{end + 0.0:.{precision}g}" for end in breaks]
        if len(set(ends)) == len(ends):
            break
    else:
        return [f"Range_{k}" for k in range(1, len(breaks))]
    infinities = {"-inf": "-Inf", "inf": " Inf" if "-inf" in ends else "Inf"}  # R pads them alike
    ends = [infinities.get(end, end) for end in ends]
    labels = [f"({a},{b}]" if right else f"[{a},{b})" for a, b in pairwise(ends)]
    if closed and right:
        labels[0] = "[" + labels[0][1:]
    elif closed:
        labels[-1] = labels[-1][:-1] + "]"
    return labels


def _cut(
    x: Value,
    breaks: Value,
    labels: Value | None = None,
    include_lowest: Value | bool = False,
    right: Value | bool = True,
    dig_lab: Value | int = 3,
    ordered_result: Value | bool = False,
    *,
    learn: Learn,
) -> Value:
    values, ends = co.vector(x), learn(breaks, lambda _: np.sort(co.vector(breaks)))
    if len(ends) == 1:
        count = co.whole(breaks, "The number of intervals", 2, _MAX_LEVELS)
        ends = learn(x, lambda column: _equal_breaks(column, count))
    if len(ends) < 2 or not (ends[1:] > ends[:-1]).all():
        raise FormulaError("The breaks must be distinct numbers.")
    is_right, closed, count = co.flag(right), co.flag(include_lowest), len(ends) - 1
    codes = ends.searchsorted(values, "left" if is_right else "right") - 1
    codes[codes == count] = -1
    if closed:
        codes[values == ends[0 if is_right else -1]] = 0 if is_right else count - 1
    if isinstance(labels, Logical) and len(labels) == 1:
        return np.where(codes < 0, np.nan, codes + 1)
    if labels is not None:
        return _labelled(codes, count, labels, co.flag(ordered_result))
    names = _interval_labels(ends, co.whole(dig_lab, "dig.lab", 1, 22), is_right, closed)
    return Factor(codes, tuple(names), co.flag(ordered_result))


def _coding(name: str) -> Function:
    return lambda n=None: Coding(name)


TABLE: dict[str, Function] = {
    # A bare sum or poly names a coding only as a value: called, it is the function of that name.
    **{name: _coding(c.name) for name, c in CODINGS.items() if c.name != f"contr.{name}"},
    "contr.treatment": lambda n=None, base=None: Coding("contr.treatment", base),
    "Treatment": _patsy_treatment,
    "C": _with_contrasts,
    "factor": _factor,
    "droplevels": lambda x, learn: _factor(x, learn=learn),
    "as.factor": _as_factor,
    "ordered": _ordered,
    "as.ordered": _ordered,
    "relevel": _relevel,
    "addNA": _add_na,
    "interaction": _interaction,
    "cut": _cut,
    "as.numeric": _as_numeric,
    "as.double": _as_numeric,
    "unclass": _as_numeric,
    "as.integer": lambda x, learn: np.trunc(co.vector(_as_numeric(x, learn=learn))),
}
