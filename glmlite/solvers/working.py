"""A generalised linear model's quantities on one block, at given coefficients."""

from dataclasses import dataclass

import numpy as np

from glmlite.arrays import Floats
from glmlite.design import Block
from glmlite.families import Family

# Nearer than this to 0 or 1, a probability is taken from the link's tail.
FAR_TAIL = 1e-10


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
    return working_at(block, family, eta)


def working_at(block: Block, family: Family, eta: Floats) -> Working:
    """Linearise at a linear predictor."""
    mu, slope = family.link.inverse(eta)
    weights = slope / family.variance(mu)
    weights *= slope
    if block.weights is not None:
        weights *= block.weights
    residuals = block.y - mu
    residuals /= slope
    return Working(eta, mu, residuals, weights)


def mend_tails(block: Block, family: Family, local: Working) -> Floats | float:
    """Each row's deviance that is hidden because its probability was rounded off near 0 or 1.

    That happens when a model all but rules out what was observed. It would cap the row's
    deviance and weaken its pull, so its working residual is mended here too.
    """
    if not family.takes_trials:
        return 0.0
    high = local.mu > 0.5
    rounded, missed = np.minimum(local.mu, 1 - local.mu), np.where(high, 1 - block.y, block.y)
    rows = np.flatnonzero((rounded < FAR_TAIL) & (missed > 0))
    if not len(rows) or (tail := family.link.tail(local.eta[rows])) is None:
        return 0.0
    pull = np.where(high[rows], -1, 1) * missed[rows] * tail[1]
    local.residuals[rows] = pull * block.prior_weights[rows] / local.weights[rows]
    hidden = np.zeros(len(block))
    hidden[rows] = 2 * missed[rows] * (np.log(rounded[rows]) - tail[0])
    return hidden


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
