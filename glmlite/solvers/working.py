"""A generalised linear model's quantities on one block, at given coefficients."""

from dataclasses import dataclass

import numpy as np

from glmlite.arrays import Floats
from glmlite.design import Block
from glmlite.families import Family


@dataclass(slots=True)
class Working:
    """The local linear problem that IRLS solves."""

    eta: Floats
    mu: Floats
    residuals: Floats  # (y - mu) / slope
    weights: Floats


def working(block: Block, family: Family, beta: Floats | None) -> Working:
    """Linearise at `beta`, or at the family's starting means when there is none yet."""
    if beta is None:
        trials = block.weights if block.trials is None else block.trials
        eta = family.link.link(family.starting_mean(block.y, 1.0 if trials is None else trials))
    else:
        eta = block.linear_predictor(beta)
    mu, slope = family.link.inverse(eta)
    weights = slope / family.variance(mu)
    weights *= slope
    if block.weights is not None:
        weights *= block.weights
    residuals = block.y - mu
    residuals /= slope
    return Working(eta, mu, residuals, weights)


@dataclass(frozen=True)
class Linearisation:
    """A finished fit on any block: its final residuals, with the weights of its last solve.

    R pairs them so in the dispersion, the leverages and the score test.
    """

    family: Family
    beta: Floats
    weights_at: Floats | None

    def __call__(self, block: Block) -> Working:
        local = working(block, self.family, self.beta)
        if self.weights_at is not self.beta:
            local.weights = working(block, self.family, self.weights_at).weights
        return local


def weighted_sum(block: Block, values: Floats) -> float:
    """The sum of `values` under the block's prior weights."""
    return float(np.add.reduce(values) if block.weights is None else np.dot(values, block.weights))


def distance_to_edge(family: Family, mu: Floats) -> Floats:
    """How far each mean is from the nearer end of its range."""
    low, high = family.mean_range
    return np.asarray(np.minimum(mu - low, high - mu))


def edge_side(family: Family, y: Floats) -> Floats:
    """-1 where y is at the bottom of the range of means, 1 at the top, and 0 between."""
    low, high = family.mean_range
    return np.asarray((y == high).astype(float) - (y == low))
