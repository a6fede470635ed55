"""Maximise any log-likelihood within bounds, from its values alone."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf, isfinite

import numpy as np

from glmlite.arrays import Bools, Floats
from glmlite.solvers.mle.box import Box
from glmlite.solvers.mle.curvature import FLAT, Cost, at_minimum, measure

MOST_ITERATIONS = 300
MOST_HALVINGS = 60
SMALL_GAIN = 1e-7
SAME_HEIGHT = 1e-6


@dataclass(frozen=True)
class Maximum:
    """Where a search ended."""

    x: Floats
    value: float
    root: Floats  # root @ root.T is the inverse of the observed information
    on_bound: Bools
    singular: Bools  # the parameters along which the log-likelihood is not a quadratic peak
    converged: bool

    @property
    def is_proper(self) -> bool:
        return self.converged and not self.singular.any()


def maximise(loglik: Callable[[Floats], float], start: Floats, box: Box) -> Maximum:
    """Newton's method by two routes. SciPy's searches join in unless they meet on a proper peak.

    The second route first keeps each parameter's sign. That finds its order of magnitude, and
    does not leap over a pole as a plain step can.
    """
    cost = _cost(loglik)
    with np.errstate(all="ignore"):
        signed = _descend(cost, start, box.on_the_side_of(start))
        first, second = _descend(cost, start, box), _descend(cost, signed, box)
        advantage = cost(first) - cost(second)
        best = _finish(cost, second if advantage > SAME_HEIGHT else first, box)
        if abs(advantage) < SAME_HEIGHT and best.is_proper:
            return best
        for method in ("BFGS", "Powell", "Nelder-Mead") if len(start) else ():
            origin = best.x if method == "Nelder-Mead" else start
            other = _finish(cost, _descend(cost, _search(cost, origin, box, method), box), box)
            margin = -1e-9 if other.is_proper > best.is_proper else SAME_HEIGHT
            best = other if other.value > best.value + margin else best
    return best


def maximise_nearby(loglik: Callable[[Floats], float], start: Floats, box: Box) -> Maximum:
    """As `maximise`, but quicker from a start that is already on the right peak."""
    cost = _cost(loglik)
    with np.errstate(all="ignore"):
        found = _finish(cost, _descend(cost, start, box), box)
    return found if found.is_proper else maximise(loglik, start, box)


def climb(loglik: Callable[[Floats], float], start: Floats, box: Box) -> tuple[Floats, float]:
    """The maximum's place and height only, from a start that is near it."""
    cost = _cost(loglik)
    with np.errstate(all="ignore"):
        x = _descend(cost, start, box)
        return x, -cost(x)


def _cost(loglik: Callable[[Floats], float]) -> Cost:
    def cost(x: Floats) -> float:
        value = loglik(x)
        return -float(value) if isfinite(value) else inf

    return cost


def _first_scales(x: Floats) -> Floats:
    return np.where(x == 0, 0.1, 0.1 * np.abs(x))


def _search(cost: Cost, start: Floats, box: Box, method: str) -> Floats:
    from scipy.optimize import minimize

    origin, best = box.free(start), (cost(start), start)
    scales = np.maximum(np.abs(origin), 1.0)

    def scaled(z: Floats) -> float:
        nonlocal best
        x = box.inside(scales * z)
        value = cost(x)
        best = (value, x) if value < best[0] else best
        return float(np.arcsinh(min(value, 1e300)))  # tames the cliffs far from the maximum

    options = {"BFGS": {}, "Powell": {"maxfev": 300 * len(start)}}.get(
        method, {"xatol": 1e-10, "fatol": 1e-12, "adaptive": len(start) > 2}
    )
    minimize(scaled, origin / scales, method=method, options=options)
    return best[1]


def _descend(cost: Cost, start: Floats, box: Box) -> Floats:
    if not len(start):
        return start
    return box.inside(_newton(lambda free: cost(box.inside(free)), box.free(start)))


def _newton(cost: Cost, x: Floats) -> Floats:
    value, scales = cost(x), _first_scales(x)
    for _ in range(MOST_ITERATIONS if value < inf else 0):
        local, scales = measure(cost, x, value, scales)
        curvatures, directions = np.linalg.eigh(local.hessian)
        slopes = local.gradient @ directions
        lengths = np.abs(slopes) / np.maximum(np.abs(curvatures), 1e-9)
        lengths[(np.abs(curvatures) < FLAT) & (np.abs(slopes) < 1e-5)] = 0
        saddle = curvatures < -0.05
        lengths[saddle] = np.maximum(lengths[saddle], 1)
        move = local.basis @ directions @ -np.copysign(lengths, slopes)
        last = lengths @ np.abs(slopes) < SMALL_GAIN and not saddle.any()
        before = value
        x, value = _along(cost, x, value, move, lengths @ np.abs(slopes) / 2)
        if last or before - value < 1e-12 + 1e-15 * abs(value):
            break
    return x


def _along(cost: Cost, x: Floats, value: float, move: Floats, gain: float) -> tuple[Floats, float]:
    """The best of the move and its halves or doubles. `gain` is what the move should bring."""
    length, reached = 1.0, cost(x + move)
    if abs(value - reached - gain) > 0.1 * gain + 1e-10:
        factor = 2.0 if value - reached > gain else 0.5
        for _ in range(MOST_HALVINGS):
            further = cost(x + factor * length * move)
            if reached < value and not further < reached:
                break
            length, reached = factor * length, further
    return (x + length * move, reached) if reached < value else (x, value)


def _finish(cost: Cost, x: Floats, box: Box) -> Maximum:
    """Put parameters that reach a bound on it, and polish the others on their own scale."""
    value, on_bound = cost(x), np.zeros(len(x), dtype=bool)
    for index, bound in enumerate(np.where(x - box.low < box.high - x, box.low, box.high)):
        moved = np.where(np.arange(len(x)) == index, bound, x)
        if isfinite(bound) and (reached := cost(moved)) <= value + 1e-9:
            x, value, on_bound[index] = moved, reached, True
    free, singular = ~on_bound, np.zeros(len(x), dtype=bool)
    if not free.any():
        return Maximum(x, -value, np.zeros((len(x), 0)), on_bound, singular, True)

    def whole(part: Floats) -> Floats:
        full = x.copy()
        full[free] = part
        return full

    def inner(part: Floats) -> float:
        return cost(full) if box.holds(full := whole(part)) else inf

    part = x[free]
    for _ in range(4):
        move, inner_root, singular[free] = at_minimum(inner, part, value, _first_scales(part))
        distance = np.max(
            np.abs(move) / np.maximum(np.hypot.reduce(inner_root, 1, initial=0), 1e-300)
        )
        reached = inner(part + move)
        if not reached <= value + 1e-9 + 1e-13 * abs(value):
            break
        part, value = part + move, reached
        if distance < 1e-5:
            break
    root = np.zeros((len(x), inner_root.shape[1]))
    root[free] = inner_root
    return Maximum(whole(part), -value, root, on_bound, singular, bool(distance < 1e-2))
