"""Weights, offsets and subsets, given as R code or as arrays."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from glmlite.arrays import Bools, Floats, Ints
from glmlite.errors import DataError, FormulaError
from glmlite.formula import Node, parse
from glmlite.frame import coercion as co
from glmlite.frame.evaluator import Evaluator
from glmlite.frame.functions.vectors import positions as index_positions
from glmlite.frame.values import Logical, Value


def option_value(evaluator: Evaluator, option: object, name: str) -> Value:
    """An option given as R code, as a tree or as an array."""
    if isinstance(option, str):
        return evaluator.evaluate(parse(option))
    if isinstance(option, Node):
        return evaluator.evaluate(option)
    if name == "subset" and isinstance(option, pd.Series) and option.dtype.kind in "iu":
        option = option.to_numpy()  # positions, which have no business with the index
    return evaluator.data.adopt(option, name)


def length_error(label: str, length: int, n: int) -> DataError:
    """The error for a variable that does not fit the others."""
    return DataError(f"The lengths differ: '{label}' has {length:,} values for {n:,} rows.")


def full_length(value: Value, label: str, n: int) -> Value:
    """With a value for each of `n` rows; only a scalar is repeated."""
    if len(value) not in (1, n):
        raise length_error(label, len(value), n)
    return value if len(value) == n else value[np.zeros(n, dtype=np.intp)]


def numeric_column(value: Value, label: str, n: int) -> Floats:
    """One number for each of `n` rows."""
    try:
        return co.vector(full_length(value, label, n))
    except FormulaError as error:
        raise DataError(f"In {label}: {error}") from None


def total_offset(offsets: Sequence[Value]) -> Floats | None:
    """The sum of the offsets, if there are any."""
    if len(offsets) < 2:
        return co.vector(offsets[0]) if offsets else None
    with np.errstate(all="ignore"):
        return np.asarray(np.sum([co.vector(offset) for offset in offsets], axis=0))


def subset_rows(value: Value, is_r_code: bool, n: int) -> tuple[Ints, Bools | None]:
    """The chosen rows, and those of them for which the condition is NA."""
    rows: Ints
    undecided = None
    if isinstance(value, Logical):
        codes = co.as_factor(full_length(value, "subset", n)).codes
        rows = np.flatnonzero(codes)
        undecided = codes[rows] < 0
    elif not isinstance(value, np.ndarray):
        raise DataError(f"subset must be logical or positions, but it is {co.kind_of(value)}.")
    elif len(value) == n > 2 and np.isin(value, (0, 1)).all():
        raise DataError("subset holds only 0 and 1. Make it logical, as in 'flag == 1'.")
    else:
        first = int(is_r_code)
        if not (np.abs(value) <= n - 1 + first).all() or (value % 1).any():
            raise DataError(f"Positions in subset must be whole, from {first} to {n - 1 + first}.")
        if not is_r_code and (value < 0).any():
            raise DataError("To leave rows out, write subset as R code, as in '-c(1, 5)'.")
        rows = index_positions(value, n) if is_r_code else value.astype(np.intp)
    return rows, undecided
