"""Linear functions of a fit's coefficients: their estimates and their covariance."""

from dataclasses import dataclass

import numpy as np

from glmlite.arrays import Floats
from glmlite.inference.protocol import LinearModel
from glmlite.inference.robust.sandwich import Vcov, describe_covariance, shifted_root
from glmlite.inference.wald import standard_errors
from glmlite.solvers.triangle import Aliasing


@dataclass(frozen=True)
class LinearFunctions:
    """Estimates, NaN where not estimable, with `root @ root.T` their covariance."""

    estimates: Floats
    root: Floats

    @property
    def errors(self) -> Floats:
        return standard_errors(self.estimates, self.root)

    def statistics(self, null: Floats | float = 0.0) -> Floats:
        """How many standard errors each estimate lies from its `null` value."""
        with np.errstate(all="ignore"):
            return (self.estimates - null) / self.errors


@dataclass(frozen=True)
class Estimator:
    """The little of a fit that its linear functions need, in the design's shifted columns."""

    beta: Floats
    root: Floats
    aliasing: Aliasing
    notes: tuple[str, ...]  # says how the covariance differs from the model's own

    @classmethod
    def of(cls, fit: LinearModel, vcov: Vcov, cluster: object) -> "Estimator":
        """With the model's own covariance, or the one that `vcov` and `cluster` choose."""
        root, note = shifted_root(fit, vcov, cluster), describe_covariance(vcov, cluster)
        return cls(fit.solution.beta, root, fit.solution.aliasing, (note,) if note else ())

    def functions(self, rows: Floats, constants: Floats | float = 0.0) -> LinearFunctions:
        """Each row times the coefficients, plus its constant."""
        estimates = np.where(self.aliasing.estimable(rows), rows @ self.beta + constants, np.nan)
        return LinearFunctions(estimates, rows @ self.root)
