"""The search for a covariance's parameters: quasi-Newton descents from the dips of some scans."""

from dataclasses import dataclass
from math import inf

import numpy as np

from glmlite.arrays import Floats
from glmlite.solvers.gls_deviance import Deviance, Point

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


def search(deviance: Deviance) -> Minimum:
    """The lowest minimum found. A dip that leads straight down to a known one is passed over."""
    model = deviance.covariance
    scans = list(zip(model.spans, model.scans(), strict=True))
    theta = np.concatenate([paths[0][len(paths[0]) // 2] for _, paths in scans])
    deviance.confine(theta)
    dips: list[tuple[float, Floats]] = []
    for span, paths in scans:
        if span.stop > span.start:
            dips += _dips(deviance, theta, span, paths)
            theta = min(dips, key=_height, default=(inf, theta))[1]
    best = descend(deviance, theta)
    if best.point.value == inf:
        return best
    if sum(span.stop > span.start for span, _ in scans) > 1:
        # One structure's best start may change once the others are right.
        dips += [
            dip
            for span, paths in scans
            if sum(map(len, paths)) > 1
            for dip in _dips(deviance, best.point.theta, span, paths)
        ]
    found = [(best.point.value, best.point.theta)]
    costly = deviance.columns.size > 100_000
    for dip in sorted(dips, key=_height)[: 3 if costly else None]:
        if len(found) == MOST_DESCENTS:
            break
        if dip[1] is not theta and not any(_slides(deviance, dip, end) for end in found):
            other = descend(deviance, dip[1])
            found.append((other.point.value, other.point.theta))
            if other.point.value < best.point.value - NEGLIGIBLE / 10:
                best = other
    return best


def _height(dip: tuple[float, Floats]) -> float:
    return dip[0]


def _dips(
    deviance: Deviance, theta: Floats, span: slice, paths: list[Floats]
) -> list[tuple[float, Floats]]:
    dips = []
    for path in paths:
        thetas = np.tile(theta, (len(path), 1))
        thetas[:, span] = path
        values = [inf, *(deviance(row).value for row in thetas), inf]
        dips += [
            (values[index + 1], row)
            for index, row in enumerate(thetas)
            if values[index] > values[index + 1] <= values[index + 2]
        ]
    return dips


def _slides(deviance: Deviance, start: tuple[float, Floats], end: tuple[float, Floats]) -> bool:
    """Whether the deviance falls all along the line from `start` to `end`."""
    value = start[0]
    for share in (0.05, 0.2, 0.4, 0.6, 0.8):
        previous, value = value, deviance(start[1] + share * (end[1] - start[1])).value
        if not end[0] - NEGLIGIBLE <= value <= previous + NEGLIGIBLE:
            return False
    return True


def descend(deviance: Deviance, theta: Floats) -> Minimum:
    """BFGS, with the Hessian measured at the start, now and then, and to confirm the end."""
    point, age = deviance(theta), 0
    if point.value == inf or not len(theta):
        return Minimum(point, np.eye(len(theta)), point.value < inf)
    tolerance = TOLERANCE + 1e-14 * deviance.n
    hessian = measure_hessian(point)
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
        hessian, age = measure_hessian(point), 0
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


def measure_hessian(point: Point, *, central: bool = False) -> Floats:
    """By differences of the gradient."""
    size = 1e-4 if central else 1e-5
    rows = []
    for step in size * np.eye(len(point.theta)):
        above = point.deviance(point.theta + step).gradient
        below = point.deviance(point.theta - step).gradient if central else point.gradient
        rows.append((above - below) / (size * (1 + central)))
    hessian = np.reshape(rows, (len(rows), len(rows)))
    return np.asarray(hessian + hessian.T) / 2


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
