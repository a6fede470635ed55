"""The array types used throughout, and the quickest ways to measure them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def least(values: Floats | Ints) -> float:
    """The minimum, or NaN if there is one. `argmin` has a third of the overhead of `min`."""
    return float(values.item(values.argmin()))


def greatest(values: Floats) -> float:
    """As `least`."""
    return float(values.item(values.argmax()))


def lengths(matrix: Floats, axis: int) -> Floats:
    """Euclidean lengths along an axis of a matrix."""
    if matrix.size < 2048:  # hypot has the least overhead, and the highest cost per entry
        return np.asarray(np.hypot.reduce(matrix, axis=axis, initial=0.0))
    return np.asarray(np.sqrt(np.einsum("ij,ij->i" if axis else "ij,ij->j", matrix, matrix)))
