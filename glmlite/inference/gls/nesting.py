"""Nesting of covariances, when either of two models is a gls fit."""

import numpy as np

from glmlite.covariance.model import Covariance, Errors
from glmlite.covariance.nesting import is_within
from glmlite.inference.protocol import LinearModel, errors_of
from glmlite.solvers.gls.estimate import fitted_values


def covariance_within(smaller: LinearModel, larger: LinearModel) -> bool:
    """Whether the smaller's variances and correlations are a special case of the larger's."""
    if all(
        errors_of(fit) is None and fit.frame.outline.weights is None for fit in (smaller, larger)
    ):
        return True
    fitted = fitted_values(smaller.rows, smaller.solution.beta)
    return is_within(_errors(smaller), _errors(larger).covariance, fitted)


def _errors(fit: LinearModel) -> Errors:
    """The fit's structure or, for lm and glm, its prior weights as one."""
    return errors_of(fit) or Errors(Covariance.of_weights(fit.frame.whole), np.empty(0), 0.0)
