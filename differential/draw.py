"""Random models of the kind that people fit."""

from typing import Any

import numpy as np
from numpy.random import Generator

from differential import data, formulas, responses
from differential.case import Case
from differential.data import pick
from differential.hard import draw_hard
from differential.structures import add_structures

GROUPS = ["lm"] * 5 + ["glm"] * 7 + ["glm_nb"] * 2 + ["gls"] * 3 + ["hard"] * 3
STRUCTURES = ("correlation", "weights")
SUBSETS = ["k > 0", "z < 1 & k != 3", 'g != "b2"', "-c(1, 3)", "b | p > 1"]


def draw(seed: int, number: int) -> Case:
    """A case that depends on nothing but the seed and its number."""
    rng = np.random.default_rng([seed, number])
    group = GROUPS[number % len(GROUPS)]
    return draw_hard(rng) if group == "hard" else _draw_ordinary(rng, group)


def _draw_ordinary(rng: Generator, function: str) -> Case:
    frame = data.predictors(rng, data.row_count(rng))
    eta = data.signal(rng, frame)
    larger, smaller, variables = formulas.right_sides(rng, len(frame))
    response, test = "y", None
    options: dict[str, Any] = {}
    if function == "glm":
        kind = pick(rng, list(responses.FAMILIES))
        if kind == "binomial":
            response, options = responses.add_binomial(rng, frame, eta)
        elif kind == "count":
            frame["y"] = responses.counts(rng, eta, pick(rng, [5, 1000]))
        else:
            frame["y"] = responses.positive(rng, eta, pick(rng, [3, 20, 200]))
        options["family"] = pick(rng, responses.FAMILIES[kind])
        test = pick(rng, [None, None, None, "Chisq", "LRT", "F", "Rao"])
    elif function == "glm_nb":
        frame["y"] = responses.counts(rng, eta, pick(rng, [0.5, 2, 2, 10]))
        if rng.random() < 0.2:
            options["link"] = pick(rng, ["sqrt", "identity"])
    else:
        frame["y"] = responses.normal(rng, eta)
        response = pick(rng, [*["y"] * 8, "log(abs(y) + p)", "I(y/p)"])
    if function == "gls":
        options = add_structures(rng, frame)
        # nlme drops a row whose p is missing even where ifelse does not use it.
        larger, smaller = (
            side.replace("ifelse(b, p, 0)", "I(b * p)") for side in (larger, smaller)
        )
    else:
        if rng.random() < 0.3:
            options.setdefault("weights", pick(rng, ["m", "m", "w", "w", "1/p", "k"]))
        if rng.random() < 0.12:
            larger, smaller = (f"{side} + offset(log(t))" for side in (larger, smaller))
        if rng.random() < 0.05 and function != "glm_nb":
            options["offset"] = "t/10"
        if codings := formulas.contrasts(rng, variables, smaller):
            options["contrasts"] = codings
    if rng.random() < 0.15:
        options["subset"] = pick(rng, SUBSETS)
    if rng.random() < 0.1:
        options["na_action"] = "exclude"
    new = data.new_rows(rng, frame)
    dropped: tuple[str, ...] = ()
    if function == "gls" and options.keys() & STRUCTURES and rng.random() < 0.5:
        smaller, dropped = larger, STRUCTURES
    pair = f"{response} ~ {larger}", f"{response} ~ {smaller}"
    return Case(function, *pair, data.with_gaps(rng, frame), new, options, test, dropped=dropped)
