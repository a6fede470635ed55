"""Row and column labels for pandas results."""

from collections.abc import Sequence
from functools import lru_cache

import pandas as pd


def as_index(names: Sequence[str]) -> "pd.Index[str]":
    """An index of names. Building one costs as much as a small fit, so recent ones are reused."""
    return _index(tuple(names)).view()  # a view, because the user may set its name


@lru_cache(maxsize=128)
def _index(names: tuple[str, ...]) -> "pd.Index[str]":
    return pd.Index(names)
