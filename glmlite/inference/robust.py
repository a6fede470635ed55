"""Robust and clustered covariances."""

from math import sqrt

import pandas as pd

from glmlite.arrays import Floats
from glmlite.inference.protocol import LinearModel

Vcov = str | pd.DataFrame | Floats | None


def shifted_root(fit: LinearModel, vcov: Vcov, cluster: object) -> Floats:
    """A root of the chosen covariance, for the design's shifted columns."""
    if vcov is None and cluster is None:
        return fit.solution.root * sqrt(fit.dispersion)
    raise NotImplementedError


def describe_covariance(vcov: Vcov, cluster: object) -> str | None:
    """A line for a printout that used another covariance than the model's own."""
    if vcov is None and cluster is None:
        return None
    raise NotImplementedError
