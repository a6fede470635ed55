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
MOST_ENTRIES = 1 << 16  # rows times the points that are evaluated together


@dataclass(frozen=True, eq=False)
class Objective:
    """The log-likelihood as a function of the free parameters."""

    likelihood: Likelihood
    names: tuple[str, ...]
    fixed: Parameters
    box: Box

    def parameters(self, x: Floats) -> Parameters:
        return {**self.fixed, **dict(zip(self.names, x.tolist(), strict=True))}

    def __call__(self, points: Floats) -> Floats:
        """The value at each row of `points`."""
        likelihood, values = self.likelihood, np.empty(len(points))
        n = likelihood.frame.n
        together = max(MOST_ENTRIES // n, 1) if likelihood.arithmetic else 1
        with np.errstate(all="ignore"):
            for start in range(0, len(points), together):
                batch = points[start : start + together]
                values[start : start + together] = self._totals(batch)
                progress.advance(n * len(batch))
        return values

    def _totals(self, points: Floats) -> Floats | float:
        if not self.likelihood.arithmetic:
            return self.likelihood.total(self.parameters(points[0]))
        columns = dict(zip(self.names, np.ascontiguousarray(points.T)[:, :, None], strict=True))
        fixed = {name: np.array([value], dtype=float) for name, value in self.fixed.items()}
        return self.likelihood.totals(fixed | columns)


def find_maximum(objective: Objective, start: Floats) -> Maximum:
    """Climb from `start`, or on large data from the maximum of a sample."""
    likelihood, box = objective.likelihood, objective.box
    if likelihood.density is not None and likelihood.frame.n >= 4 * SAMPLE_ROWS:
        sample = likelihood.thinned(likelihood.frame.n // SAMPLE_ROWS | 1)
        rough = maximise(replace(objective, likelihood=sample), start, box)
        if rough.is_proper and objective(rough.x[None]) > objective(start[None]):
            return maximise_nearby(objective, rough.x, box)
    return maximise(objective, start, box)


def covariance_root(maximum: Maximum) -> Floats:
    """A square root of the covariance; NaN for a parameter that has no standard error."""
    root = np.zeros((len(maximum.x), len(maximum.x)))
    root[:, : maximum.root.shape[1]] = maximum.root
    root[maximum.singular | maximum.on_bound] = nan
    return root
