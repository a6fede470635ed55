"""New responses drawn from a fitted linear or generalised linear model."""

from typing import cast

import numpy as np

from glmlite.arrays import Floats
from glmlite.design import Block
from glmlite.errors import ModelError
from glmlite.inference.protocol import GlsModel, LinearModel


def draw_responses(fit: LinearModel, count: int, rng: np.random.Generator) -> Floats:
    """`count` simulations, one to a row."""
    family, beta = fit.family, fit.solution.beta
    if not (family.discrete or fit.df_residual):
        raise ModelError("The fit has no residual degrees of freedom to estimate its noise.")

    def describe(block: Block) -> Floats:
        mu = family.link.inverse(block.linear_predictor(beta))[0]
        if block.trials is None:
            return np.array([mu, block.prior_weights, np.ones(len(block))])
        return np.array([mu, block.trials, block.trials])

    mu, weights, trials = fit.rows.collect(describe)
    shape = count, len(mu)
    if fit.kind == "gls":
        noise = cast(GlsModel, fit).colour_noise(rng.standard_normal(shape).T)
        return np.asarray(mu + noise.T)
    draws = family.random(
        np.broadcast_to(mu, shape), np.broadcast_to(weights, shape), fit.dispersion, rng
    )
    return draws if (trials == 1).all() else np.rint(draws * trials)
