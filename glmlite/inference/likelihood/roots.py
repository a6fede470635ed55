"""The ends of a profile-likelihood interval, by root-finding on the signed root deviance."""

from collections.abc import Callable
from math import copysign, inf, isfinite, nan, sqrt

# At a value of the parameter: the root of the rise in scaled deviance once the other parameters
# are refitted. Its sign is ignored. It is infinite or NaN outside the parameter's range.
SignedRoot = Callable[[float], float]

# The last secant step is taken unchecked, so the error left is far smaller than this.
CLOSE_ENOUGH = 1e-6
FARTHEST = 1e9  # standard errors
MOST_GROWTH = 10
MOST_TRIES = 200


def profile_interval(
    signed_root: SignedRoot, estimate: float, error: float, cutoff: float
) -> tuple[float, float]:
    """Where the root reaches `cutoff` below and above the estimate. See `profile_end`."""
    return (
        profile_end(signed_root, estimate, -error, cutoff),
        profile_end(signed_root, estimate, error, cutoff),
    )


def profile_end(signed_root: SignedRoot, estimate: float, error: float, cutoff: float) -> float:
    """Where the root reaches `cutoff`, on the side of the estimate that `error` points to.

    `error` is a standard error, and only sets the first step. The result is infinite if the root
    never gets there, and the edge of the parameter's range if that comes first.
    """
    if not (isfinite(estimate) and isfinite(error) and isfinite(cutoff)):
        return nan
    if error == 0:
        return estimate
    inside, outside = 0.0, inf
    last = last_root = 0.0
    distance = cutoff
    steps = (inf, inf)  # the last two; bisection takes over unless they keep shrinking
    for _ in range(MOST_TRIES):
        root = abs(signed_root(estimate + distance * error))
        if root < cutoff:
            inside = distance
        else:
            outside = distance
        guess = nan
        if isfinite(root) and root != last_root:
            guess = distance + (cutoff - root) * (distance - last) / (root - last_root)
            if abs(root - cutoff) < CLOSE_ENOUGH * cutoff and inside <= guess <= outside:
                return estimate + guess * error
            last, last_root = distance, root
        if outside == inf:
            if distance > FARTHEST:
                return copysign(inf, error)
            if not distance < guess < MOST_GROWTH * distance:
                guess = MOST_GROWTH * distance
        elif outside - inside < 1e-12 * max(outside, 1):
            break
        elif not inside < guess < outside or abs(guess - distance) > steps[0] / 2:
            far_apart = outside > MOST_GROWTH * inside > 0
            guess = sqrt(inside * outside) if far_apart else (inside + outside) / 2
        distance, steps = guess, (steps[1], abs(guess - distance) if outside < inf else inf)
    return estimate + inside * error
