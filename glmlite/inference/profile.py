"""Not written yet."""

from collections.abc import Sequence

from glmlite.arrays import Floats
from glmlite.inference.protocol import LinearModel


def profile_coefficients(fit: LinearModel, chosen: Sequence[int], level: float) -> Floats:
    raise NotImplementedError
