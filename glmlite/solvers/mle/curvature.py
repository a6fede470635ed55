"""Numerical derivatives of a negative log-likelihood, in steps measured in standard errors.

Steps along the parameters' own axes lose every digit when parameters differ in size or are
strongly correlated. Steps along a basis in which the Hessian is about the identity do not.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from math import inf, isfinite, sqrt

import numpy as np

from glmlite.arrays import Bools, Floats

Cost = Callable[[Floats], float]  # infinite outside its domain

FLAT = 1e-3  # a curvature below this, where 1 was aimed at, is none
MOST_STRETCH = 1e3  # in one rotation; its cube in all, past which a direction counts as flat
MOST_ROTATIONS = 8
MOST_RESCALINGS = 30


@dataclass(frozen=True)
class Quadratic:
    """The cost's gradient and Hessian along the columns of `basis`."""

    basis: Floats
    gradient: Floats
    hessian: Floats

    @property
    def is_finite(self) -> bool:
        return bool(np.isfinite(self.hessian).all())


def measure(cost: Cost, x: Floats, value: float, scales: Floats) -> tuple[Quadratic, Floats]:
    """The local quadratic, and each parameter's own scale, of which `scales` is a guess."""
    step = _step(value)
    axes = [_axis(cost, x, value, step * axis) for axis in np.diag(scales)]
    lengths, ahead, behind = np.array(axes).T
    scales = lengths / step
    local = _differences(cost, x, value, np.diag(scales), step, (ahead, behind))
    parts = (np.where(np.isfinite(part), part, 0.0) for part in (local.gradient, local.hessian))
    local = Quadratic(local.basis, *parts)
    for _ in range(MOST_ROTATIONS * (len(x) > 1)):
        curvatures, directions = np.linalg.eigh(local.hessian)
        sizes, basis = np.abs(curvatures), local.basis @ directions
        room = MOST_STRETCH**3 / np.abs(basis / scales[:, None]).max(axis=0)
        stretches = np.minimum(1 / np.maximum(np.sqrt(sizes), 1 / MOST_STRETCH), room)
        if stretches.max() < 10 and stretches.min() > 0.03:
            break
        rotated = _differences(cost, x, value, basis * stretches, step)
        if not rotated.is_finite:
            break
        local = rotated
    return local, scales


def at_minimum(cost: Cost, x: Floats, value: float, scales: Floats) -> tuple[Floats, Floats, Bools]:
    """An accurate last Newton step, the inverse Hessian's root, and the parameters that have none.

    Differences at two step lengths are extrapolated to zero. Where they disagree, the cost is not
    a quadratic bowl: it is a ridge, a kink or a slope that never ends.
    """
    local, scales = measure(cost, x, value, scales)
    best = inf, np.zeros(len(x)), np.zeros((len(x), 0)), np.ones(len(x), dtype=bool)
    for step in _step(value) * np.array([10, 1, 0.1, 100]):
        near, far = (_differences(cost, x, value, local.basis, h) for h in (step, 2 * step))
        if not (near.is_finite and far.is_finite):
            continue
        curvatures, directions = np.linalg.eigh((4 * near.hessian - far.hessian) / 3)
        drift = np.abs(np.diag(directions.T @ (far.hessian - near.hessian) @ directions))
        doubts = np.where(curvatures > FLAT, drift / np.maximum(curvatures, FLAT), 1.0)
        sound = doubts < 0.1
        doubt = float(np.where(sound, doubts, 1.0).sum())
        if doubt < best[0]:
            whitening = directions[:, sound] / np.sqrt(curvatures[sound])
            root = local.basis @ whitening
            move = -root @ ((4 * near.gradient - far.gradient) / 3 @ whitening)
            loose = np.abs(local.basis @ directions[:, ~sound]) / scales[:, None]
            best = doubt, move, root, (loose > 1e-3 * loose.max(axis=0)).any(axis=1)
        if doubt < 1e-3:
            break
    return best[1:]


def _step(value: float) -> float:
    """A step, in standard errors, that changes the cost by far more than its rounding."""
    return sqrt(max(1e-6, 1e-10 * abs(value)))


def _axis(cost: Cost, x: Floats, value: float, guess: Floats) -> tuple[float, float, float]:
    """The length of a step along `guess` that bends the cost enough, and the cost at its ends."""
    wanted = _step(value) ** 2
    factor, short, long = 1.0, 0.0, inf
    found = float(guess.sum()), value, value
    for _ in range(MOST_RESCALINGS):
        ahead, behind = cost(x + factor * guess), cost(x - factor * guess)
        bend = abs(ahead + behind - 2 * value) / wanted
        if isfinite(bend) and not ahead == behind == value:
            found = factor * float(guess.sum()), ahead, behind
        if 0.1 < bend < 10:
            break
        short, long = (factor, long) if bend < 1 else (short, factor)
        factor *= min(max(bend, 1e-4), 1e6) ** -0.5
        if not short < factor < long or (short and long < inf):
            factor = sqrt(short * long)
        if long < 1.1 * short:
            break
    return found


def _differences(
    cost: Cost,
    x: Floats,
    value: float,
    basis: Floats,
    step: float,
    ends: tuple[Floats, Floats] | None = None,
) -> Quadratic:
    moves = step * basis.T
    ahead, behind = ends or (np.array([cost(x + sign * m) for m in moves]) for sign in (1, -1))
    hessian = np.diag((ahead - value) + (behind - value))
    for i, j in combinations(range(len(moves)), 2):
        move = moves[i] + moves[j]
        bend = (cost(x + move) - value) + (cost(x - move) - value)
        hessian[i, j] = hessian[j, i] = (bend - hessian[i, i] - hessian[j, j]) / 2
    return Quadratic(basis, (ahead - behind) / (2 * step), hessian / step**2)
