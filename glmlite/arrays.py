"""The array types used throughout, and the quickest ways to measure them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

LEAST_SQUARE = 1e-280  # a sum of squares below this may have lost digits to underflow


def least(values: Floats | Ints) -> float:
    """The minimum; NaN if any value is. `argmin` has a third of the overhead of `min`."""
    return float(values.item(values.argmin()))


def greatest(values: Floats) -> float:
    """As `least`."""
    return float(values.item(values.argmax()))


def lengths(matrix: Floats, axis: int) -> Floats:
    """Euclidean lengths along an axis of a matrix."""
    if matrix.size < 2048:  # hypot has the least overhead, and the highest cost per entry
        return np.asarray(np.hypot.reduce(matrix, axis=axis, initial=0.0))
    squares = np.einsum("ij,ij->i" if axis else "ij,ij->j", matrix, matrix)
    result, unsafe = np.sqrt(squares), (squares < LEAST_SQUARE) | (squares == np.inf)
    if np.count_nonzero(unsafe):
        result[unsafe] = np.hypot.reduce(matrix[unsafe] if axis else matrix[:, unsafe], axis=axis)
    return np.asarray(result)
