"""Every family and link, and a response to suit each."""

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy import special

from differential.data import pick, rounded, unit
from glmlite.arrays import Floats

_BINOMIAL = ["logit", "probit", "cloglog", "cauchit", "log"]
_COUNT = ["log", "sqrt", "identity"]
_POSITIVE = ["inverse", "log", "identity"]


def _linked(name: str, links: list[str]) -> list[str]:
    return [name, name, *(f'{name}(link = "{link}")' for link in links[1:])]


FAMILIES = {
    "binomial": _linked("binomial", _BINOMIAL) * 2 + _linked("quasibinomial", _BINOMIAL),
    "count": [
        *_linked("poisson", _COUNT) * 2,
        *_linked("quasipoisson", _COUNT),
        *("negative.binomial(2)", 'negative.binomial(0.7, link = "sqrt")'),
        'quasi(link = power(1/3), variance = "mu")',
        "tweedie(var.power = 1.5, link.power = 0)",
    ],
    "positive": [
        *_linked("Gamma", _POSITIVE),
        *_linked("inverse.gaussian", ["1/mu^2", *_POSITIVE]),
        *_linked("gaussian", ["identity", "log", "inverse"]),
        *('quasi(link = "log", variance = "mu^2")', 'quasi(link = "sqrt", variance = "constant")'),
        "tweedie(var.power = 2.5, link.power = 0)",
    ],
}


def normal(rng: Generator, eta: Floats) -> Floats:
    noise = rng.normal(size=len(eta)) * pick(rng, [0.01, 0.3, 1, 1, 3])
    y = pick(rng, [0, 10, 100]) + eta + noise
    return (y * 5).round() if rng.random() < 0.15 else rounded(y * unit(rng))


def counts(rng: Generator, eta: Floats, theta: float) -> Floats:
    mean = pick(rng, [1, 5, 5, 30, 1000]) * np.exp(eta / 2)
    return np.asarray(rng.poisson(rng.gamma(theta, mean / theta)), dtype=float)


def positive(rng: Generator, eta: Floats, shape: float) -> Floats:
    return rounded(rng.gamma(shape, 4 * np.exp(eta / 4) / shape) * unit(rng))


def add_binomial(rng: Generator, frame: pd.DataFrame, eta: Floats) -> tuple[str, dict[str, str]]:
    """Add successes in one of the ways that users write them. Gives the response and options."""
    form = pick(rng, ["binary", "logical", "factor", "cbind", "cbind", "proportion"])
    grouped = form in ("cbind", "proportion")
    trials = rng.integers(1, 30, len(eta)) if grouped else np.ones(len(eta), dtype=int)
    y = rng.binomial(trials, special.expit(eta - 0.5))
    frame["n"], frame["y"] = trials.astype(float), y.astype(float)
    if form == "logical":
        frame["y"] = y > 0
    if form == "factor":
        frame["y"] = pd.Categorical.from_codes(y, pd.Index(["well", "ill"]))
    if form == "proportion":
        return "y/n", {"weights": "n"}
    return "cbind(y, n - y)" if grouped else "y", {}
