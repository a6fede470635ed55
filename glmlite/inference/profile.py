"""Profile-likelihood intervals for the coefficients of a glm."""

from collections.abc import Sequence
from math import inf, sqrt

import numpy as np

from glmlite.arrays import Floats
from glmlite.errors import ModelError
from glmlite.inference.protocol import LinearModel
from glmlite.inference.roots import profile_end
from glmlite.inference.wald import critical_value, standard_errors, wald_bounds
from glmlite.solvers.irls import irls
from glmlite.solvers.least_squares import factorise
from glmlite.solvers.scoring import constrain
from glmlite.solvers.separation import open_sides

MOST_DETOURS = 8


def profile_coefficients(fit: LinearModel, chosen: Sequence[int], level: float) -> Floats:
    """Lower and upper bounds, one row each. As in R, a glm's cut-off is the normal's."""
    chosen = list(chosen)
    if fit.kind == "gls":
        raise ModelError("Profile intervals are for lm, glm and mle fits. Use method='wald'.")
    estimates, root = fit.estimates[chosen], fit.covariance_root[chosen]
    if fit.has_independent_normal_errors:  # the signed root is a straight line
        return wald_bounds(estimates, root, fit.df_test if fit.kind == "lm" else inf, level)
    cutoff, errors = critical_value(level, inf), standard_errors(estimates, root)
    is_open = np.zeros((len(chosen), 2), dtype=bool)
    if not fit.converged:
        # Under separation the fit's own standard errors say nothing of the scale.
        is_open = open_sides(fit.rows, fit.family, fit.solution, chosen)
        unweighted = fit.rows.design.unshift(factorise(fit.rows).root)[chosen]
        errors = np.where(is_open.any(axis=1), standard_errors(estimates, unweighted), errors)
    bounds = np.where(is_open, [-inf, inf], np.nan)
    for row, column in enumerate(chosen):
        if is_open[row].all() or not np.isfinite(errors[row]):
            continue
        profile, origin = _Profile(fit, column), estimates[row]
        if is_open[row].any():
            origin = profile.moderate_value(origin, errors[row], cutoff)
        for side in np.flatnonzero(~is_open[row]):
            bounds[row, side] = profile_end(profile, origin, (2 * side - 1) * errors[row], cutoff)
    return bounds


class _Profile:
    """The root of the rise in scaled deviance when one coefficient is held at a value."""

    def __init__(self, fit: LinearModel, column: int) -> None:
        self.fit = fit
        design = fit.rows.design
        self.row = design.unshift(np.eye(design.width))[[column]]
        self.solved = {float(fit.estimates[column]): fit.solution}

    def __call__(self, value: float) -> float:
        deviance, target = inf, value
        for _ in range(MOST_DETOURS):
            # A start that leaves the family's range may stay inside it from nearer by.
            reached = self._deviance(target)
            if target == value:
                deviance = min(deviance, reached)
            if deviance < inf:
                break
            target = value if reached < inf else (target + self._nearest(target)) / 2
        return sqrt(max(deviance - self.fit.deviance, 0) / self.fit.dispersion)

    def moderate_value(self, estimate: float, error: float, cutoff: float) -> float:
        """A value inside the interval, far enough from infinity for refits to be well behaved."""
        value = 0.0
        while abs(value) < abs(estimate):
            if self(value) < cutoff:
                return value
            value = 2 * value or float(np.copysign(error, estimate))
        return estimate

    def _nearest(self, value: float) -> float:
        return min(self.solved, key=lambda known: abs(known - value))

    def _deviance(self, value: float) -> float:
        fit, constraint = self.fit, (self.row, np.array([value]))
        near = self.solved[self._nearest(value)]
        start = constrain(near.beta, near.root, constraint) if fit.converged else None
        try:
            refit = irls(
                *(fit.rows, fit.family),
                start=start,
                tol=fit.tol,
                constraint=constraint,
                diagnose=False,
            )
        except ModelError:
            return inf
        if refit.converged:
            self.solved[value] = refit.solution
        return refit.deviance
