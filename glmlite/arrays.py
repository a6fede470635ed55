"""The array types used throughout, and the lengths of their rows and columns."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def lengths(matrix: Floats, axis: int) -> Floats:
    """Euclidean lengths along an axis of a matrix."""
    if matrix.size < 2048:  # hypot has the least overhead, and the highest cost per entry
        return np.asarray(np.hypot.reduce(matrix, axis=axis, initial=0.0))
    return np.asarray(np.sqrt(np.einsum("ij,ij->i" if axis else "ij,ij->j", matrix, matrix)))
