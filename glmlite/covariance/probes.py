"""Ways to probe a function of theta."""

from collections.abc import Callable

import numpy as np

from glmlite.arrays import Floats

STEP = 1e-5


def central_differences(
    function: Callable[[Floats], Floats | float], theta: Floats, step: float = STEP
) -> Floats:
    """The derivative by each entry of theta, one to a row."""
    moves = step * np.eye(len(theta))
    changes = [function(theta + move) - function(theta - move) for move in moves]
    return np.asarray(np.array(changes) / (2 * step))


def unremarkable(count: int) -> Floats:
    """Numbers between -1 and 1, always the same, with no simple relation between them."""
    return np.sin(np.arange(1.0, count + 1) ** 2)
