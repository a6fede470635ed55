"""Putting together what was made of separate chunks."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar, cast

import numpy as np

from glmlite.arrays import Floats
from glmlite.errors import DataError
from glmlite.frame import coercion as co
from glmlite.frame.values import Factor, Matrix, Strings, Value

T = TypeVar("T")
V = TypeVar("V", bound=Value)


def concatenated(parts: Sequence[V]) -> V:
    """Values of one kind, end to end. Only text may differ in its levels."""
    first = parts[0]
    if len(parts) == 1:
        return first
    if isinstance(first, Factor):
        factors = cast(Sequence[Factor], parts)
        if any(factor.levels != first.levels for factor in factors):
            if not isinstance(first, Strings):
                raise DataError("A factor's levels differ from one part of the data to another.")
            levels = co.strings([level for factor in factors for level in factor.levels]).levels
            factors = [co.with_levels(factor, levels) for factor in factors]
        return cast(V, replace(factors[0], codes=np.concatenate([f.codes for f in factors])))
    if isinstance(first, np.ndarray):
        return cast(V, np.concatenate(cast(Sequence[Floats], parts)))
    joined = np.concatenate([co.numbers(part) for part in parts], axis=-1)
    if isinstance(first, Matrix):
        return cast(V, Matrix(joined, first.suffixes))
    return cast(V, replace(first, values=joined))


def compact(value: V) -> V:
    """Text without the levels that it does not use; anything else as it is."""
    if isinstance(value, Strings):
        return cast(V, co.with_levels(value, co.used_levels(value)))
    return value


def add_present(add: Callable[[T, T], T], left: T | None, right: T | None) -> T | None:
    """`add`, where None stands for a chunk with nothing to say."""
    if left is None or right is None:
        return right if left is None else left
    return add(left, right)
