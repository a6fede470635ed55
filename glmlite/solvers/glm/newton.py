"""Newton's method with halved steps, for the two searches that stay behind log barriers."""

from collections.abc import Callable

from glmlite.arrays import Floats

MOST_HALVINGS = 40


def damped_newton(
    height: Callable[[Floats], float],
    propose: Callable[[Floats], tuple[Floats, float]],
    beta: Floats,
    *,
    enough: float,
    most_steps: int,
) -> tuple[Floats, int]:
    """The lowest point of `height`, which is infinite outside its domain, and the steps taken.

    `propose` gives a step and the fall that it promises. A promise of `enough` or less is the end.
    """
    value = height(beta)
    for steps in range(most_steps):
        step, gain = propose(beta)
        if not gain > enough:
            return beta, steps
        for _ in range(MOST_HALVINGS):
            if (trial := height(beta + step)) < value - gain / 4:
                break
            step, gain = step / 2, gain / 2
        else:
            return beta, steps
        beta, value = beta + step, trial
    return beta, most_steps
