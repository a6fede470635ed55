"""What `mle` maximises, and its maximum."""

from dataclasses import dataclass, replace
from math import nan

import numpy as np

from glmlite import progress
from glmlite.arrays import Floats
from glmlite.inference.mle.likelihood import Likelihood, Parameters
from glmlite.solvers.mle.box import Box
from glmlite.solvers.mle.maximise import Maximum, maximise, maximise_nearby

SAMPLE_ROWS = 5000  # on much more data than this, a sample finds the start


@dataclass(frozen=True, eq=False)
class Objective:
    """The log-likelihood as a function of a vector of the free parameters."""

    likelihood: Likelihood
    names: tuple[str, ...]
    fixed: Parameters
    box: Box

    def parameters(self, x: Floats) -> Parameters:
        return {**self.fixed, **dict(zip(self.names, x.tolist(), strict=True))}

    def __call__(self, x: Floats) -> float:
        progress.advance(self.likelihood.frame.n)
        with np.errstate(all="ignore"):
            return self.likelihood.total(self.parameters(x))


def find_maximum(objective: Objective, start: Floats) -> Maximum:
    """Climb from `start`, or on large data from the maximum of a sample."""
    likelihood, box = objective.likelihood, objective.box
    if likelihood.density is not None and likelihood.frame.n >= 4 * SAMPLE_ROWS:
        sample = likelihood.thinned(likelihood.frame.n // SAMPLE_ROWS | 1)
        rough = maximise(replace(objective, likelihood=sample), start, box)
        if rough.is_proper and objective(rough.x) > objective(start):
            return maximise_nearby(objective, rough.x, box)
    return maximise(objective, start, box)


def covariance_root(maximum: Maximum) -> Floats:
    """A square root of the covariance; NaN for a parameter that has no standard error."""
    root = np.zeros((len(maximum.x), len(maximum.x)))
    root[:, : maximum.root.shape[1]] = maximum.root
    root[maximum.singular | maximum.on_bound] = nan
    return root
