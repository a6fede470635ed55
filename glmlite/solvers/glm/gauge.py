"""Whether a scoring step is too short to matter."""

from dataclasses import dataclass

import numpy as np

from glmlite.design import Rows
from glmlite.families import Family
from glmlite.solvers.glm.scoring import Step


@dataclass(slots=True)
class Gauge:
    """Measures one model's steps in standard errors."""

    rows: Rows
    family: Family
    floor: float = 0.0  # a gain in deviance that is negligible whatever the dispersion

    def is_short(self, step: Step, standard_errors: float) -> bool:
        """Whether it moves no combination of coefficients by more than that."""
        allowed = standard_errors**2 * self._dispersion(step) + 1e-14 * step.origin.deviance
        return step.gain <= max(allowed, self.floor) or self.is_rounding(step)

    def moves_each_little(self, step: Step, standard_errors: float) -> bool:
        """Whether it moves no single coefficient by more than that, and gains little."""
        allowed, unshift = standard_errors**2 * self._dispersion(step), self.rows.design.unshift
        variances = np.square(unshift(step.solution.root)).sum(axis=1)
        each = np.square(unshift(step.change)) <= allowed * variances
        return bool(each.all()) and step.gain <= 100 * allowed

    def is_rounding(self, step: Step) -> bool:
        """Whether it is lost in the rounding of the linear predictor, as in an exact fit."""
        solution, beta = step.solution, step.origin.beta
        assert beta is not None
        size = np.abs(solution.triangle[:-1, :-1]) @ np.abs(beta[solution.kept])
        return bool(step.gain <= 1e-26 * (np.dot(size, size) + solution.rss) < np.inf)

    def _dispersion(self, step: Step) -> float:
        rows, deviance = self.rows, step.origin.deviance
        if not self.family.dispersion_is_known:
            return deviance / max(rows.n - step.solution.rank, 1)
        if deviance >= 1:
            return 1.0
        # Tiny weights inflate the standard errors, but should not loosen the estimates.
        return min(rows.reduce(lambda block: float(block.prior_weights.sum())) / rows.n, 1)
