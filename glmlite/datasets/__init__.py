"""Four small data sets, as printed in two lectures. Each access gives a fresh DataFrame.

`dataIQ`
    IQ (`iq`) and job performance (`perf`), 5 rows. From Jihong Zhang's ESRM 64503, lecture 5,
    University of Arkansas.
`line`
    A straight line with normal noise (`x`, `y`), 30 rows. From NJIT's MATH 615, class 3, rebuilt
    from the printed design matrix, fitted values and residuals.
`counts`
    Counts (`n`) that grow exponentially with `x`, 30 rows. From NJIT's MATH 615, class 3.
`heights`
    Heights (`height`), 18 rows. From NJIT's MATH 615, class 3.

>>> from glmlite.datasets import dataIQ
>>> dataIQ.head(2)
    iq  perf
0  112    10
1  113    12
"""

from pathlib import Path

import pandas as pd

__all__ = ["counts", "dataIQ", "heights", "line"]

counts: pd.DataFrame
dataIQ: pd.DataFrame
heights: pd.DataFrame
line: pd.DataFrame


def __getattr__(name: str) -> pd.DataFrame:
    if name not in __all__:
        raise AttributeError(f"glmlite.datasets has no {name!r}. It has {', '.join(__all__)}.")
    return pd.read_csv(Path(__file__).with_name(f"{name}.csv"))


def __dir__() -> list[str]:
    return __all__
