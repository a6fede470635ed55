"""Maximise any log-likelihood within bounds, from its values alone."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import copysign, inf

import numpy as np

from glmlite.arrays import Bools, Floats
from glmlite.solvers.mle.box import Box
from glmlite.solvers.mle.curvature import FLAT, Cost, at_minimum, measure

Loglik = Callable[[Floats], Floats]  # its value at each row of points

MOST_ITERATIONS = 300
MOST_HALVINGS = 60
SMALL_GAIN = 1e-7
SAME_HEIGHT = 1e-6
SADDLE = -0.05  # a curvature below this leads downhill even where there is no slope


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


def maximise(loglik: Loglik, start: Floats, box: Box) -> Maximum:
    """Newton's method by two routes. SciPy's searches join in unless they meet on a proper peak.

    The second route first keeps each parameter's sign. That finds its order of magnitude, and
    does not leap over a pole as a plain step can.
    """
    cost = _cost(loglik)
    with np.errstate(all="ignore"):
        first = second = _descend(cost, start, box)
        if not (signed := box.on_the_side_of(start)).has_bounds_of(box):
            second = _descend(cost, _descend(cost, start, signed)[0], box)
        elif not box.is_open:  # starting afresh frees a parameter that overshot onto a bound
            second = _descend(cost, first[0], box)
        advantage = first[1] - second[1]
        best = _finish(cost, *(second if advantage > SAME_HEIGHT else first), box)
        if abs(advantage) < SAME_HEIGHT and best.is_proper:
            return best
        for method in ("BFGS", "Powell", "Nelder-Mead") if len(start) else ():
            origin = best.x if method == "Nelder-Mead" else start
            other = _finish(cost, *_descend(cost, _search(cost, origin, box, method), box), box)
            margin = -1e-9 if other.is_proper > best.is_proper else SAME_HEIGHT
            best = other if other.value > best.value + margin else best
    return best


def maximise_nearby(loglik: Loglik, start: Floats, box: Box) -> Maximum:
    """As `maximise`, but quicker from a start that is already on the right peak."""
    cost = _cost(loglik)
    with np.errstate(all="ignore"):
        found = _finish(cost, *_descend(cost, start, box), box)
    return found if found.is_proper else maximise(loglik, start, box)


def climb(loglik: Loglik, start: Floats, box: Box) -> tuple[Floats, float]:
    """The maximum's place and height only, from a start that is near it."""
    cost = _cost(loglik)
    with np.errstate(all="ignore"):
        x, value = _descend(cost, start, box)
    return x, -value


def point_by_point(loglik: Callable[[Floats], float]) -> Loglik:
    """For a function that takes only one point."""
    return lambda points: np.array([loglik(x) for x in points], dtype=float)


def holding(function: Loglik, x: Floats, free: Bools) -> Loglik:
    """As a function of the `free` parameters, with the others as they are in `x`."""

    def of_part(parts: Floats) -> Floats:
        points = x[None].repeat(len(parts), axis=0)
        points[:, free] = parts
        return function(points)

    return of_part


def _cost(loglik: Loglik) -> Cost:
    def cost(points: Floats) -> Floats:
        values = loglik(points)
        return np.where(np.isfinite(values), -values, inf)

    return cost


def _at(cost: Cost, x: Floats) -> float:
    return float(cost(x[None]).item())


def _first_scales(x: Floats) -> Floats:
    return np.where(x == 0, 0.1, 0.1 * np.abs(x))


def _search(cost: Cost, start: Floats, box: Box, method: str) -> Floats:
    from scipy.optimize import minimize

    origin, best = box.free(start), (_at(cost, start), start)
    scales = np.maximum(np.abs(origin), 1.0)

    def scaled(z: Floats) -> float:
        nonlocal best
        x = box.inside(scales * z)
        value = _at(cost, x)
        best = (value, x) if value < best[0] else best
        return float(np.arcsinh(min(value, 1e300)))  # tames the cliffs far from the maximum

    options = {"BFGS": {}, "Powell": {"maxfev": 300 * len(start)}}.get(
        method, {"xatol": 1e-10, "fatol": 1e-12, "adaptive": len(start) > 2}
    )
    minimize(scaled, origin / scales, method=method, options=options)
    return best[1]


def _descend(cost: Cost, start: Floats, box: Box) -> tuple[Floats, float]:
    free, value = _newton(lambda free: cost(box.inside(free)), box.free(start))
    return box.inside(free), value


def _newton(cost: Cost, x: Floats) -> tuple[Floats, float]:
    value, scales = _at(cost, x), _first_scales(x)
    for _ in range(MOST_ITERATIONS if value < inf and len(x) else 0):
        local, scales = measure(cost, x, value, scales)
        curvatures, slopes, basis = local.principal
        steps = np.array(list(map(_newton_step, curvatures.tolist(), slopes.tolist())))
        fall, before = -float(steps.dot(slopes)), value
        last = fall < SMALL_GAIN and curvatures[0] >= SADDLE
        x, value = _along(cost, x, value, basis.dot(steps), fall / 2)
        if last or before - value < 1e-12 + 1e-15 * abs(value):
            break
    return x, value


def _newton_step(curvature: float, slope: float) -> float:
    """Downhill along one principal direction, whatever the sign of its curvature."""
    if abs(curvature) < FLAT and abs(slope) < 1e-5:
        return 0.0
    length = abs(slope) / max(abs(curvature), 1e-9)
    return -copysign(max(length, 1) if curvature < SADDLE else length, slope)


def _along(cost: Cost, x: Floats, value: float, move: Floats, gain: float) -> tuple[Floats, float]:
    """The best of the move and its halves or doubles. `gain` is what the move should bring."""
    length, reached = 1.0, _at(cost, x + move)
    if abs(value - reached - gain) > 0.1 * gain + 1e-10:
        factor = 2.0 if value - reached > gain else 0.5
        for _ in range(MOST_HALVINGS):
            further = _at(cost, x + factor * length * move)
            if reached < value and not further < reached:
                break
            length, reached = factor * length, further
    return (x + length * move, reached) if reached < value else (x, value)


def _finish(cost: Cost, x: Floats, value: float, box: Box) -> Maximum:
    """Put parameters that reach a bound on it, and polish the others on their own scale."""
    on_bound = np.zeros(len(x), dtype=bool)
    nearer = np.where(x - box.low < box.high - x, box.low, box.high)
    for index in np.isfinite(nearer).nonzero()[0]:
        moved = np.where(np.arange(len(x)) == index, nearer, x)
        if (reached := _at(cost, moved)) <= value + 1e-9:
            x, value, on_bound[index] = moved, reached, True
    free, singular = ~on_bound, np.zeros(len(x), dtype=bool)
    if not free.any():
        return Maximum(x, -value, np.zeros((len(x), 0)), on_bound, singular, True)

    inner = cost if box.is_open else partial(_within, holding(cost, x, free), box[free])
    part = x[free]
    for _ in range(4):
        move, inner_root, singular[free] = at_minimum(inner, part, value, _first_scales(part))
        distance = np.max(
            np.abs(move) / np.maximum(np.hypot.reduce(inner_root, 1, initial=0), 1e-300)
        )
        reached = _at(inner, part + move)
        if not reached <= value + 1e-9 + 1e-13 * abs(value):
            break
        part, value = part + move, reached
        if distance < 1e-5:
            break
    root = np.zeros((len(x), inner_root.shape[1]))
    root[free] = inner_root
    x = x.copy()
    x[free] = part
    return Maximum(x, -value, root, on_bound, singular, bool(distance < 1e-2))


def _within(cost: Cost, box: Box, points: Floats) -> Floats:
    values, allowed = np.full(len(points), inf), box.holds(points)
    if allowed.any():
        values[allowed] = cost(points[allowed])
    return values
