"""Satterthwaite's degrees of freedom, which allow for having estimated a gls covariance."""

from dataclasses import dataclass, replace

import numpy as np

from glmlite.arrays import Floats
from glmlite.design.blas import serial_blas
from glmlite.inference.hypotheses.linear_functions import LinearFunctions
from glmlite.inference.protocol import LinearModel
from glmlite.solvers.gls.estimate import Estimate, parameter_root
from glmlite.solvers.least_squares import fit_linear

_STEP = 1e-4  # in standard errors of the covariance parameters


def variance_slopes(fit: LinearModel, estimate: Estimate) -> Floats | None:
    """How the coefficients' covariance moves with each independent error in its parameters.

    There is one matrix for each, in units where the covariance is the identity. None if the
    parameters have no standard errors.
    """
    moves = parameter_root(fit.rows, fit_linear(fit.rows, fit.tol), estimate, fit.restricted)
    if not np.isfinite(moves).all():
        return None
    errors, root = estimate.errors, fit.solution.root
    columns = fit.rows.collect(lambda block: block.times(root))

    def information(theta: Floats) -> Floats:
        white = replace(errors, theta=theta).whiten(columns)
        return white @ white.T

    with serial_blas:
        slopes = [
            (information(errors.theta - step) - information(errors.theta + step)) / (2 * _STEP)
            for step in _STEP * moves[:-1].T
        ]
    return np.array(slopes) + 2 * moves[-1, :, None, None] * np.eye(len(columns))


@dataclass(frozen=True)
class DegreesOfFreedom:
    """Satterthwaite's where there are `slopes`, and otherwise the `residual` ones."""

    residual: float
    slopes: Floats | None

    def of(self, functions: LinearFunctions) -> Floats:
        """For each function: 2 over the relative variance of its estimated variance."""
        if self.slopes is None:
            return np.full(len(functions.root), float(self.residual))
        with np.errstate(all="ignore"):
            units = functions.root / functions.errors[:, None]
            df = 2 / sum(((units @ slope) * units).sum(axis=1) ** 2 for slope in self.slopes)
        return np.where(np.isnan(df), self.residual, df)
