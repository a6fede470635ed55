"""Refusing numbers so far from 1 that their powers overflow or vanish."""

from math import inf, log10

import numpy as np

from glmlite.arrays import Floats
from glmlite.design import Block, Rows
from glmlite.errors import LimitError
from glmlite.frame import Factor
from glmlite.frame.coercion import numbers

# The powers of ten up to which a response's square, or its fourth power, is safe.
MOST_LINEAR_POWER = 130
MOST_GENERAL_POWER = 60
MOST_WEIGHTED_POWER = 145

_ADVICE = "Change its units, or look for a code for missing values."


def check_response(rows: Rows, largest: float, most_power: int) -> None:
    """Refuse a response whose `largest` absolute value is beyond the limit."""
    if _power(largest) > most_power:
        raise LimitError(
            f"The response {rows.frame.terms.response} is {_too(largest)} to fit: its largest "
            f"value must be between 1e-{most_power} and 1e{most_power} in size. {_ADVICE}"
        )


def check_linear_range(rows: Rows, size: float) -> None:
    """Name the cause if `size`, which a solve found for the weighted response, is extreme."""
    if _power(size) <= MOST_LINEAR_POWER - 10:
        return
    values = rows.frame.outline.values
    labels = [label for label, value in values.items() if not isinstance(value, Factor)]

    def largest(block: Block) -> Floats:
        columns = [*(numbers(block.values[label]) for label in labels), block.weights, block.offset]
        return np.array([0.0 if column is None else np.abs(column).max() for column in columns])

    names = [*labels, "weights", "offset"]
    sizes = dict(zip(names, rows.reduce(largest, np.maximum).tolist(), strict=True))
    check_response(rows, sizes[rows.frame.terms.response or ""], MOST_LINEAR_POWER)
    if _power(size) > MOST_WEIGHTED_POWER:
        name = max(sizes, key=lambda name: _power(sizes[name]))
        raise LimitError(
            f"'{name}' is {_too(sizes[name])} to fit, with values of size {sizes[name]:.3g}. "
            + _ADVICE
        )


def _power(size: float) -> float:
    """How many powers of ten lie between this and 1."""
    if not size:
        return 0.0
    return abs(log10(size)) if size < inf else inf


def _too(size: float) -> str:
    return "too small" if size < 1 else "too large"
