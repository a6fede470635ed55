"""Row and column labels, to and from pandas."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import pandas as pd


def as_index(names: Sequence[str]) -> "pd.Index[str]":
    """An index of names. Building one costs as much as a small fit, so recent ones are reused."""
    return _index(tuple(names)).view()  # a view, because the user may set its name


@lru_cache(maxsize=128)
def _index(names: tuple[str, ...]) -> "pd.Index[str]":
    return pd.Index(names, dtype=str)


def items_of(values: Any) -> list[Any]:
    """An index or array as a list. For text held in Arrow, `tolist` takes five times as long."""
    array: Any = values.array if type(values) is pd.Index else values
    is_arrow = isinstance(array, pd.arrays.ArrowStringArray)
    items: list[Any] = array.__arrow_array__().to_pylist() if is_arrow else values.tolist()
    return items
