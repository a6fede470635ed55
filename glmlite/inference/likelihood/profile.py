"""Profile-likelihood intervals for the coefficients of a glm."""

from collections.abc import Sequence
from contextlib import suppress
from math import copysign, inf, sqrt

import numpy as np

from glmlite.arrays import Floats
from glmlite.errors import ModelError
from glmlite.inference.likelihood.roots import profile_end
from glmlite.inference.protocol import LinearModel
from glmlite.inference.wald import critical_value, standard_errors, wald_bounds
from glmlite.solvers.glm.edges import edges_of, room_range
from glmlite.solvers.glm.farthest import farthest
from glmlite.solvers.glm.irls import IrlsFit, irls
from glmlite.solvers.glm.scoring import constrain
from glmlite.solvers.glm.separation import open_sides

# Scoring is not trusted once a row has less than this share of the most room that any has.
NEAR_EDGE = 1e-2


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
        is_open = open_sides(fit.rows, fit.family, fit.solution, chosen)
    bounds = np.where(is_open, [-inf, inf], np.nan)
    for row, column in enumerate(chosen):
        if np.isnan(errors[row]):
            continue
        profile = _Profile(fit, column, cutoff)
        for side in np.flatnonzero(~is_open[row]):
            bounds[row, side] = profile.end((2 * side - 1) * errors[row])
    return bounds


class _StalledError(Exception):
    """Scoring did not converge, or came too close to the end of the link's range to be trusted."""


class _Profile:
    """The deviance as one coefficient is held at different values."""

    def __init__(self, fit: LinearModel, column: int, cutoff: float) -> None:
        self.fit, self.cutoff = fit, cutoff
        design = fit.rows.design
        self.row = design.unshift(np.eye(design.width))[[column]]
        self.estimate = float(fit.estimates[column])
        self.solved = {self.estimate: fit.solution}
        self.edges = edges_of(fit.family)

    def end(self, error: float) -> float:
        """The bound on the side that `error` points to."""
        fit = self.fit
        with suppress(_StalledError):
            self._check(fit.solution.beta, converged=fit.converged)
            return profile_end(self._root, self.estimate, error, self.cutoff)
        way, budget = copysign(1, error), fit.deviance + self.cutoff**2 * fit.dispersion
        return way * farthest(fit.rows, fit.family, fit.solution, way * self.row[0], budget)

    def _root(self, value: float) -> float:
        fit, constraint = self.fit, (self.row, np.array([value]))
        near = self.solved[min(self.solved, key=lambda known: abs(known - value))]
        start = constrain(near.beta, near.root, constraint)
        self._check(start)
        try:
            refit = refit_holding(fit, constraint, start)
        except ModelError:
            raise _StalledError from None
        self._check(refit.solution.beta, converged=refit.converged)
        self.solved[value] = refit.solution
        return sqrt(max(refit.deviance - fit.deviance, 0) / fit.dispersion)

    def _check(self, beta: Floats, *, converged: bool = True) -> None:
        least, most = room_range(self.fit.rows, self.edges, beta) if self.edges else (1, 1)
        if not (converged and least > NEAR_EDGE * most):
            raise _StalledError


def refit_holding(fit: LinearModel, constraint: tuple[Floats, Floats], start: Floats) -> IrlsFit:
    """The glm with some linear functions of its coefficients held at given values."""
    return irls(
        fit.rows, fit.family, start=start, tol=fit.tol, constraint=constraint, diagnose=False
    )
