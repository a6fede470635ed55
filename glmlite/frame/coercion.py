"""One kind of value seen as another, by R's rules."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import repeat
from typing import cast

import numpy as np
import pandas as pd

from glmlite.arrays import Bools, Floats, Ints
from glmlite.errors import DataError, FormulaError
from glmlite.formula import number_text
from glmlite.frame.values import Factor, Logical, Matrix, Strings, Time, Value, Variable

_PUNCTUATION = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"
_BEFORE_DIGITS = {ord(mark): rank for rank, mark in enumerate(_PUNCTUATION)}


def collation_key(text: str) -> tuple[str, str, str]:
    """Sorts by letter, then by accent, then lower case first: R's order in an English locale."""
    letters = accented = text.casefold()
    if not text.isascii():
        accented = unicodedata.normalize("NFKD", accented)
        letters = "".join(c for c in accented if not unicodedata.combining(c))
    if not letters.isalnum():
        letters = letters.translate(_BEFORE_DIGITS)
    return letters, accented, text.swapcase()


def level_text(level: object) -> str:
    """A value as R spells it in a level."""
    if isinstance(level, str):
        return str(level)
    if isinstance(level, bool | np.bool_):
        return "TRUE" if level else "FALSE"
    return number_text(float(level)) if isinstance(level, float | np.floating) else str(level)


def recode(codes: Ints, labels: Iterable[str | None], levels: Sequence[str]) -> Ints:
    """Codes into `labels` as codes into `levels`, and -1 where a label is not among those."""
    position: dict[str | None, int] = {level: code for code, level in enumerate(levels)}
    return np.array([*map(position.get, labels, repeat(-1)), -1], dtype=np.int32)[codes]


def strings(labels: Sequence[str | None], codes: Ints | None = None) -> Strings:
    """Text, given in full or as `codes` into `labels`."""
    levels = tuple(sorted([label for label in set(labels) if label is not None], key=collation_key))
    return Strings(
        recode(np.arange(len(labels)) if codes is None else codes, labels, levels), levels
    )


def merged(codes: Ints, labels: Sequence[str], ordered: bool = False) -> Factor:
    """A factor in which equal labels are one level."""
    levels = tuple(dict.fromkeys(labels))
    if len(levels) < len(labels):
        codes = recode(codes, labels, levels)
    return Factor(codes, levels, ordered)


def with_levels(factor: Factor, levels: tuple[str, ...]) -> Factor:
    """The same values under other levels; those left out become missing."""
    if factor.levels == levels:
        return factor
    contrasts = factor.contrasts
    if isinstance(contrasts, tuple):  # the base is a position, which must follow its level
        name, base = contrasts[0], factor.levels[contrasts[1] - 1]
        contrasts = (name, levels.index(base) + 1) if base in levels else name
    codes = recode(factor.codes, factor.levels, levels)
    return replace(factor, codes=codes, levels=levels, contrasts=contrasts)


def all_levels(left: tuple[str, ...], right: tuple[str, ...]) -> tuple[str, ...]:
    """The levels of two parts of a column: sorted if both are, and otherwise in the order met."""
    levels = tuple(dict.fromkeys(left + right))
    if len(levels) == len(left):
        return left
    orders: list[Callable[[str], float | str]] = (
        [str] if np.isnan(parsed(levels)).any() else [float, str]
    )
    for order in orders:
        if all(tuple(sorted(part, key=order)) == part for part in (left, right)):
            return tuple(sorted(levels, key=order))
    return right if len(levels) == len(right) else levels


def used_levels(factor: Factor) -> tuple[str, ...]:
    """The levels that occur."""
    some_rows = factor.codes[:: len(factor.codes) // 256 + 1]  # which usually show them all
    if len(set(some_rows.tolist()) - {-1}) == len(factor.levels):
        return factor.levels
    occurs = np.zeros(len(factor.levels) + 1, dtype=bool)
    occurs[factor.codes] = True
    return tuple(level for level, used in zip(factor.levels, occurs.tolist(), strict=False) if used)


def with_known_levels(factor: Factor, levels: tuple[str, ...], what: str) -> Factor:
    """As `with_levels`, but a value that is left out is an error."""
    if factor.levels == levels:
        return factor
    known = set(levels)
    unseen = [level for level in used_levels(factor) if level not in known]
    if unseen:
        raise DataError(
            f"{what} has new levels that the fit has not seen: {listed(unseen)}. "
            f"Use only {listed(levels)}."
        )
    return with_levels(factor, levels)


def listed(items: Sequence[str], limit: int = 8) -> str:
    """The first few items, quoted, for a message."""
    return ", ".join(map(repr, items[:limit])) + (", ..." if len(items) > limit else "")


def kind_of(value: object) -> str:
    """What a value is, in words for a message."""
    kinds = {np.ndarray: "numeric", Strings: "text", Logical: "logical", Factor: "a factor"}
    kinds |= {Time: "a date or time", Matrix: "a matrix", type(None): "NULL"}
    return kinds.get(type(value), "a contrast, which belongs in C()")


def numbers(value: object) -> Floats:
    """As float64, with one row per column for a matrix."""
    if isinstance(value, np.ndarray):
        return value.astype(np.float64, copy=False)
    if isinstance(value, Logical):
        return per_level(value, [0.0, 1.0])
    if isinstance(value, Matrix):
        return value.columns
    if isinstance(value, Time):
        return value.values
    advice = " Convert it with as.numeric()." if isinstance(value, Factor) else ""
    raise FormulaError(f"Numbers are needed, but this is {kind_of(value)}.{advice}")


def vector(value: object) -> Floats:
    """As one column of float64."""
    result = numbers(value)
    if result.ndim > 1 and len(result) > 1:
        raise FormulaError(f"One column is needed, but this has {len(result)}.")
    return result[0] if result.ndim > 1 else result


def width(value: Value) -> int:
    """The number of values in each row."""
    return len(value.columns) if isinstance(value, Matrix) else 1


def per_level(factor: Factor, table: Sequence[float] | Floats) -> Floats:
    """The entry of `table` for each row's level, and NaN where that is missing."""
    return np.append(np.asarray(table, dtype=np.float64), np.nan)[factor.codes]


def parsed(levels: Sequence[str]) -> Floats:
    """Text as numbers, with NaN for what is not one."""
    return np.asarray(pd.to_numeric(np.array(levels, dtype=object), errors="coerce"), np.float64)


def logical(truth: Bools, missing: Bools | None = None) -> Logical:
    """A logical that is NA where `missing`."""
    codes = truth.astype(np.int8)
    return Logical(codes if missing is None else np.where(missing, np.int8(-1), codes))


def as_logical(value: object) -> Logical:
    """Zero is FALSE and any other number is TRUE."""
    if isinstance(value, Logical):
        return value
    x = vector(value)
    return logical(x != 0, np.isnan(x))


def as_factor(value: object) -> Factor:
    """A factor as it is, and numbers with a level for each distinct value."""
    if isinstance(value, Factor):
        return value
    x = value if isinstance(value, np.ndarray) else vector(value)
    distinct = np.unique(x)
    distinct = distinct[~np.isnan(distinct)]
    codes = np.where(np.isnan(x), -1, np.searchsorted(distinct, x))
    if isinstance(value, Time):
        moments = np.datetime_as_string((distinct * value.unit).astype("datetime64[s]")).tolist()
        return merged(codes, [m.removesuffix("T00:00:00").replace("T", " ") for m in moments])
    return merged(codes, [level_text(level) for level in distinct.tolist()])


def texts(value: object) -> list[str | None]:
    """Each element as text; for short vectors, such as arguments."""
    factor = as_factor(value)
    return [factor.levels[code] if code >= 0 else None for code in factor.codes.tolist()]


def is_missing(value: Value) -> Bools:
    """For each row, whether anything in it is missing."""
    if isinstance(value, Factor):
        return value.codes < 0
    missing = np.isnan(numbers(value))
    return missing if missing.ndim == 1 else np.asarray(missing.any(axis=0))


def as_variable(value: object) -> Variable:
    """As a model holds it."""
    if isinstance(value, Factor) or (isinstance(value, Matrix) and len(value.columns) > 1):
        return value
    return vector(value)


def as_group(value: object) -> Variable:
    """`as_variable`, but IDs too long for float64 to tell apart stay integers."""
    is_whole = isinstance(value, np.ndarray) and value.dtype.kind in "iu"
    variable = as_variable(value)
    return cast(Floats, value) if is_whole and (np.abs(vector(value)) >= 2**53).any() else variable


def scalar(value: object, name: str) -> float:
    """An argument that is one number."""
    if isinstance(value, int | float):
        return value
    x = vector(value)
    if len(x) != 1 or not np.isfinite(x[0]):
        raise FormulaError(f"{name} must be one finite number.")
    return float(x[0])


def flag(value: object) -> bool:
    """An argument that is TRUE or FALSE."""
    return bool(scalar(value, "An option that is TRUE or FALSE"))


def whole(value: object, name: str, lowest: int, highest: int) -> int:
    """An argument that is a whole number within limits."""
    number = scalar(value, name)
    if number != int(number) or not lowest <= number <= highest:
        raise FormulaError(
            f"{name} must be a whole number within the limits {lowest:,} and {highest:,}, "
            f"not {number:g}."
        )
    return int(number)


def word(value: object, name: str) -> str:
    """An argument that is one piece of text."""
    words = [value] if isinstance(value, str) else texts(value)
    if len(words) != 1 or words[0] is None:
        raise FormulaError(f"{name} must be one string.")
    return words[0]


def common_length(*values: Value) -> int:
    """The length of an elementwise result. Only scalars are recycled."""
    lengths = {len(value) for value in values} - {1}
    if len(lengths) > 1:
        raise FormulaError(
            f"The lengths differ: {' and '.join(map(str, sorted(lengths)))}. To match any of "
            "several values, use %in%; to repeat some, use rep()."
        )
    return lengths.pop() if lengths else 1
