"""Models chosen to break IRLS. R often fails on them, so the referee decides."""

from typing import Any

import numpy as np
from numpy.random import Generator

from differential import data, responses
from differential.case import Case
from differential.data import pick, rounded

SIDES = [("z", "1"), ("z + g", "z"), ("x + z", "x"), ("z * b", "z + b"), ("g + p", "p")]
TROUBLES = ["steep", "steep", "outlier", "start", "offset", "epoch", "units", "weights"]


def draw_hard(rng: Generator) -> Case:
    """Strong effects or wild dispersion, and one more kind of trouble."""
    n = pick(rng, [6, 10, 20, 40, 150])
    frame, (larger, smaller) = data.predictors(rng, n), pick(rng, SIDES)
    trouble, kind = pick(rng, TROUBLES), pick(rng, [*responses.FAMILIES, "binomial", "theta"])
    steepness = pick(rng, [3, 6]) if trouble == "steep" else 1.5
    eta = steepness * (frame["z"].to_numpy() + data.signal(rng, frame) / 2)
    response = "y"
    options: dict[str, Any] = {}
    if kind == "binomial":
        response, options = responses.add_binomial(rng, frame, eta)
    elif kind == "positive":
        frame["y"] = responses.positive(rng, eta, pick(rng, [0.5, 2, 20]))
    else:
        frame["y"] = responses.counts(rng, eta - pick(rng, [0, 4]), pick(rng, [0.03, 0.3, 1e6]))
    if kind != "theta":
        options["family"] = pick(rng, responses.FAMILIES[kind])
    if trouble == "outlier":
        frame.loc[0, "z"] = pick(rng, [-30, 15, 1000])
    elif trouble == "start":
        larger, smaller = "z", "0 + z"
        options["start"] = [pick(rng, [-20, -1, 0, 5, 50]), pick(rng, [-10, 0, 3])]
    elif trouble == "offset":
        size = pick(rng, [3, 30, 500])
        frame["t"] = (size + rng.normal(size=n) * pick(rng, [0, 1, 3])).round(2)
        larger, smaller = f"{larger} + offset(t)", f"{smaller} + offset(t)"
    elif trouble == "epoch":
        frame["z"] = 1.7e9 + (frame["z"] * pick(rng, [10, 1000])).round()
    elif trouble == "units" and kind == "positive":
        frame["y"] = rounded(frame["y"].to_numpy() / frame["y"].mean() * pick(rng, [1e-12, 1e12]))
    elif trouble == "units":
        frame["z"] = rounded(frame["z"].to_numpy() * pick(rng, [1e-15, 1e15]))
    elif trouble == "weights":
        frame["w"] = 10.0 ** pick(rng, [rng.integers(0, 7, n), np.full(n, 9), np.full(n, -9)])
        options.setdefault("weights", "w")
    function = "glm_nb" if kind == "theta" else "glm"
    pair = f"{response} ~ {larger}", f"{response} ~ {smaller}"
    return Case(function, *pair, frame, data.new_rows(rng, frame), options, hard=True)
