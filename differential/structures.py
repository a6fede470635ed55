"""Random variance functions and correlation structures for gls."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from differential.data import pick, rounded

CORRELATIONS = [
    *("corAR1(form = ~1 | id)", "corAR1(form = ~visit | id)", "corAR1()"),
    *("corCompSymm(form = ~1 | id)", "corCompSymm(0.3, form = ~1 | id, fixed = TRUE)"),
    *("corCAR1(form = ~time | id)", "corSymm(form = ~visit | id)"),
    *("corARMA(form = ~visit | id, p = 2)", "corARMA(form = ~1 | id, q = 1)"),
    *("corExp(form = ~time | id)", "corGaus(form = ~time | id)"),
    "corExp(form = ~time | id, nugget = TRUE)",
]
VARIANCES = [
    *("varIdent(form = ~1 | g)", "varIdent(form = ~1 | b)", "varIdent(form = ~1 | visit)"),
    *("varPower(form = ~p)", "varExp(form = ~z)", "varFixed(~p)", "varPower(form = ~p | b)"),
    "varComb(varIdent(form = ~1 | b), varExp(form = ~k))",
]


def add_structures(rng: Generator, frame: pd.DataFrame) -> dict[str, str]:
    """Make the rows repeated measures, with errors to match, and choose gls's options."""
    n, visits = len(frame), int(rng.integers(3, 5))
    slots = np.sort(rng.choice(n + n // 6, n, replace=False))
    frame["id"], frame["visit"] = (slots // visits).astype(float), slots % visits + 1.0
    frame["time"] = (frame["visit"] + rng.uniform(0, 0.6, n)).round(2)
    errors = rng.normal(size=n)
    for row in np.flatnonzero(np.diff(slots // visits) == 0):
        errors[row + 1] = 0.6 * errors[row] + 0.8 * errors[row + 1]
    y = frame["y"].to_numpy()
    frame["y"] = rounded(y + 2 * y.std() * errors * frame["p"].to_numpy() ** 0.3)
    options = {"method": "ML"} if rng.random() < 0.5 else {}
    if rng.random() < 0.65 and n >= 12:
        options["correlation"] = pick(rng, CORRELATIONS)
    if rng.random() < 0.45 and n >= 12:
        options["weights"] = pick(rng, VARIANCES)
    return options
