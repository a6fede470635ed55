"""The search for a covariance's parameters: quasi-Newton descents from the dips of some scans."""

from dataclasses import dataclass
from math import inf
from typing import NamedTuple

import numpy as np

from glmlite.arrays import Floats
from glmlite.covariance.probes import STEP, central_differences
from glmlite.solvers.gls.deviance import Deviance, Point

MOST_ITERATIONS = 1000
LONGEST_STEP = 2.0
# A descent ends when the deviance can fall by no more than about this.
TOLERANCE = 1e-9
# Deviances this close are as good as each other.
NEGLIGIBLE = 1e-5
MOST_DESCENTS = 10


@dataclass(frozen=True)
class Minimum:
    """Where a descent ended."""

    point: Point
    hessian: Floats
    converged: bool


class Spot(NamedTuple):
    """A theta and its deviance, without the large arrays that a `Point` holds."""

    value: float
    theta: Floats


def central_theta(scans: list[list[Floats]]) -> Floats:
    """The middle of each structure's first path."""
    return np.concatenate([paths[0][len(paths[0]) // 2] for paths in scans])


def search(deviance: Deviance) -> Minimum:
    """The lowest minimum found. A dip that leads straight down to a known one is passed over."""
    model = deviance.covariance
    scans = model.scans()
    theta = central_theta(scans)
    deviance.confine(theta)
    dips: list[Spot] = []
    free = [
        (span, paths)
        for span, paths in zip(model.spans, scans, strict=True)
        if span.stop > span.start
    ]
    for span, paths in free:
        dips += _dips(deviance, theta, span, paths)
        theta = min(dips, default=Spot(inf, theta), key=_height).theta
    best = descend(deviance, theta)
    if best.point.value == inf:
        return best
    if len(free) > 1:
        # One structure's best start may change once the others are right.
        dips += [
            dip
            for span, paths in free
            if sum(map(len, paths)) > 1
            for dip in _dips(deviance, best.point.theta, span, paths)
        ]
    found = [Spot(best.point.value, best.point.theta)]
    costly = deviance.columns.size > 100_000
    for dip in sorted(dips, key=_height)[: 3 if costly else None]:
        if len(found) == MOST_DESCENTS:
            break
        if dip.theta is not theta and not any(_slides(deviance, dip, end) for end in found):
            other = descend(deviance, dip.theta)
            found.append(Spot(other.point.value, other.point.theta))
            if other.point.value < best.point.value - NEGLIGIBLE / 10:
                best = other
    return best


def _height(dip: Spot) -> float:
    return dip.value


def _dips(deviance: Deviance, theta: Floats, span: slice, paths: list[Floats]) -> list[Spot]:
    dips = []
    for path in paths:
        thetas = np.tile(theta, (len(path), 1))
        thetas[:, span] = path
        values = [inf, *(deviance(row).value for row in thetas), inf]
        dips += [
            Spot(values[index + 1], row)
            for index, row in enumerate(thetas)
            if values[index] > values[index + 1] <= values[index + 2]
        ]
    return dips


def _slides(deviance: Deviance, start: Spot, end: Spot) -> bool:
    """Whether the deviance falls all along the line from `start` to `end`."""
    value = start.value
    for share in (0.05, 0.2, 0.4, 0.6, 0.8):
        previous, value = value, deviance(start.theta + share * (end.theta - start.theta)).value
        if not end.value - NEGLIGIBLE <= value <= previous + NEGLIGIBLE:
            return False
    return True


def descend(deviance: Deviance, theta: Floats) -> Minimum:
    """BFGS, with the Hessian measured at the start, now and then, and to confirm the end."""
    point, age = deviance(theta), 0
    if point.value == inf or not len(theta):
        return Minimum(point, np.eye(len(theta)), point.value < inf)
    tolerance = TOLERANCE + 1e-14 * deviance.n
    hessian = _quick_hessian(point)
    for _ in range(MOST_ITERATIONS):
        if not (np.isfinite(hessian).all() and np.isfinite(point.gradient).all()):
            break
        curvatures, directions = np.linalg.eigh(hessian)
        slopes = point.gradient @ directions
        bends = np.maximum(np.abs(curvatures), np.abs(slopes) / LONGEST_STEP + 1e-9)
        step, fall = directions @ (-slopes / bends), float(slopes @ (slopes / bends))
        following = _backtrack(point, step, fall) if fall > tolerance else None
        if following is None and not age and curvatures[0] < -1e-3:
            following = _leave_saddle(point, directions[:, 0])
        if following is None and not age:
            last = deviance(point.theta + step)
            point = last if last.value <= point.value + tolerance else point
            return Minimum(point, hessian, fall < 10 * NEGLIGIBLE)
        if following is not None:
            moved, change = following.theta - point.theta, following.gradient - point.gradient
            point, age = following, age + 1
            if moved @ change > 0 and age < 6 + 2 * len(theta):
                hessian = (directions * bends) @ directions.T
                bent = hessian @ moved
                hessian += np.outer(change, change / (moved @ change))
                hessian -= np.outer(bent, bent / (moved @ bent))
                continue
        hessian, age = _quick_hessian(point), 0
    return Minimum(point, hessian, False)


def _backtrack(point: Point, step: Floats, fall: float) -> Point | None:
    length = 1.0
    while length * fall > TOLERANCE / 10 and length > 1e-7:
        trial = point.deviance(point.theta + length * step)
        if trial.value < point.value - 1e-4 * length * fall:
            return trial
        length /= 3
    return None


def _leave_saddle(point: Point, direction: Floats) -> Point | None:
    trials = (point.deviance(point.theta + length * direction) for length in (1, -1, 0.1, -0.1))
    return next((trial for trial in trials if trial.value < point.value - NEGLIGIBLE), None)


def _quick_hessian(point: Point) -> Floats:
    """By forward differences of the gradient, which are good enough to steer by."""
    moves = STEP * np.eye(len(point.theta))
    gradients = np.array([point.deviance(point.theta + move).gradient for move in moves])
    return _symmetric((gradients - point.gradient) / STEP)


def accurate_derivatives(deviance: Deviance, theta: Floats) -> tuple[Floats, Floats]:
    """The Hessian, and the slopes of log sigma, by central differences. They are for intervals."""

    def both(at: Floats) -> Floats:
        point = deviance(at)
        return np.append(point.gradient, point.log_sigma if point.value < inf else np.nan)

    rows = central_differences(both, theta, step=1e-4).reshape(len(theta), len(theta) + 1)
    return _symmetric(rows[:, :-1]), rows[:, -1]


def _symmetric(matrix: Floats) -> Floats:
    return np.asarray(matrix + matrix.T) / 2


def flat_directions(minimum: Minimum) -> Floats:
    """The directions, one to a row, in which a long step leaves the deviance no worse."""
    point = minimum.point
    if not (minimum.converged and len(point.theta)):
        return np.empty((0, len(point.theta)))
    curvatures, directions = np.linalg.eigh(minimum.hessian)
    flat = [
        curvature < 1e-3
        or (
            curvature < 1e-5 * point.deviance.n
            and min(point.deviance(point.theta + side * direction).value for side in (1, -1))
            < point.value + NEGLIGIBLE
        )
        for curvature, direction in zip(curvatures, directions.T, strict=True)
    ]
    return np.asarray(directions.T[flat])
