"""What `mle` maximises, over all its parameters or with some held."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isfinite, nan

import numpy as np

from glmlite.arrays import Floats
from glmlite.models.mle_likelihood import Likelihood, Parameters
from glmlite.solvers.maximise import Box, Maximum, climb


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
        with np.errstate(all="ignore"):
            return self.likelihood.total(self.parameters(x))


class Profile:
    """The highest log-likelihood with some parameters held. Each search starts from the last."""

    def __init__(self, objective: Objective, maximum: Maximum, held: Sequence[int]) -> None:
        self.objective, self.peak, self.held = objective, maximum.x, list(held)
        self.others = ~np.isin(np.arange(len(self.peak)), self.held)
        self.box = objective.box[self.others]
        self.drift = maximum.root @ np.linalg.pinv(maximum.root[self.held])
        self.last = self.peak

    def __call__(self, values: Floats, refit: bool = True) -> float:
        x, others = self.peak.copy(), self.others
        x[self.held] = values
        if not self.objective.box.holds(x):
            return nan

        def at(part: Floats) -> float:
            x[others] = part
            return self.objective(x)

        if not refit or not others.any():
            return self.objective(x)
        predicted = self.last + self.drift @ (values - self.last[self.held])
        starts = [start[others] for start in (self.peak, self.last, predicted)]
        heights = [at(start) if self.box.holds(start) else nan for start in starts]
        best = int(np.argmax(np.nan_to_num(heights, nan=-np.inf)))
        x[others], height = climb(at, starts[best], self.box)
        if isfinite(height):
            self.last = x
        return float(np.fmax(height, heights[best]))
