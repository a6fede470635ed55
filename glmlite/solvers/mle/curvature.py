"""Numerical derivatives of a negative log-likelihood, in steps measured in standard errors.

Steps along the parameters' own axes lose every digit when parameters differ in size or are
strongly correlated. Steps along a basis in which the Hessian is about the identity do not.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from math import inf, isfinite, sqrt

import numpy as np
from scipy.linalg import lapack

from glmlite.arrays import Bools, Floats, Ints, greatest, least

# The cost at each row of points, infinite outside its domain. Many take little longer than one.
Cost = Callable[[Floats], Floats]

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
        return bool(np.count_nonzero(np.isfinite(self.hessian)) == self.hessian.size)

    @cached_property
    def principal(self) -> tuple[Floats, Floats, Floats]:
        """The curvatures, the slopes and the basis along the Hessian's eigenvectors."""
        curvatures, directions, _ = lapack.dsyevd(self.hessian, lower=True)
        return curvatures, self.gradient.dot(directions), self.basis.dot(directions)


def measure(cost: Cost, x: Floats, value: float, scales: Floats) -> tuple[Quadratic, Floats]:
    """The local quadratic, and each parameter's own scale, of which `scales` is a guess."""
    step = _step(value)
    axes = _axes(cost, x, value, step * scales)
    scales = axes[0] / step
    local = _differences(cost, x, value, np.diag(scales), step, axes[1:])
    if not local.is_finite:
        parts = (np.where(np.isfinite(part), part, 0.0) for part in (local.gradient, local.hessian))
        local = Quadratic(local.basis, *parts)
    for _rotation in range(MOST_ROTATIONS * (len(x) > 1)):
        curvatures, _, basis = local.principal
        room = MOST_STRETCH**3 / np.maximum.reduce(np.abs(basis.T / scales), axis=1)
        stretches = np.minimum(np.minimum(np.abs(curvatures) ** -0.5, MOST_STRETCH), room)
        if greatest(stretches) < 10 and least(stretches) > 0.03:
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


@dataclass(slots=True)
class _Axis:
    """The search along one parameter for a step that bends the cost enough."""

    trial: float
    found: tuple[float, float, float]  # a step's length, and the cost at its two ends
    short: float = 0.0
    long: float = inf

    def settles(self, value: float, ahead: float, behind: float) -> bool:
        """Take the cost at the ends of the trial step, and choose the next if one is needed."""
        trial, bend = self.trial, abs(ahead + behind - 2 * value) / _step(value) ** 2
        if isfinite(bend) and not ahead == behind == value:
            self.found = trial, ahead, behind
        if 0.1 < bend < 10:
            return True
        short, long = (trial, self.long) if bend < 1 else (self.short, trial)
        trial *= min(max(bend, 1e-4), 1e6) ** -0.5
        if not short < trial < long or (short and long < inf):
            trial = sqrt(short) * sqrt(long)
        self.trial, self.short, self.long = trial, short, long
        return long < 1.1 * short


def _axes(cost: Cost, x: Floats, value: float, guesses: Floats) -> Floats:
    """Each parameter's step, the costs ahead and the costs behind."""
    axes = [_Axis(guess, (guess, value, value)) for guess in guesses.tolist()]
    pending = list(range(len(axes)))
    for _ in range(MOST_RESCALINGS):
        moves = np.zeros((len(pending), len(x)))
        for row, index in enumerate(pending):
            moves[row, index] = axes[index].trial
        ends = zip(pending, *_both_ways(cost, x, moves).tolist(), strict=True)
        pending = [index for index, *costs in ends if not axes[index].settles(value, *costs)]
        if not pending:
            break
    return np.array([axis.found for axis in axes]).T


def _both_ways(cost: Cost, x: Floats, moves: Floats) -> Floats:
    """The costs ahead and the costs behind."""
    if not len(moves):
        return np.empty((2, 0))
    return cost(np.concatenate((x + moves, x - moves))).reshape(2, -1)


@cache
def _pairs(count: int) -> tuple[Ints, ...]:
    return np.triu_indices(count, 1)


def _differences(
    cost: Cost, x: Floats, value: float, basis: Floats, step: float, ends: Floats | None = None
) -> Quadratic:
    """`ends` are the costs a step either way along each column of `basis`, if they are known."""
    moves, (first, second), count = step * basis.T, _pairs(len(x)), len(x)
    across = moves[first] + moves[second]
    if ends is None:
        ends = _both_ways(cost, x, np.concatenate((moves, across)))
    else:
        ends = np.concatenate((ends, _both_ways(cost, x, across)), axis=1)
    ahead, behind = ends - value
    bends = (ahead + behind) / step**2
    hessian = np.empty((count, count))
    hessian.flat[:: count + 1] = bends[:count]
    mixed = (bends[count:] - bends[first] - bends[second]) / 2
    hessian[first, second] = hessian[second, first] = mixed
    return Quadratic(basis, (ahead[:count] - behind[:count]) / (2 * step), hessian)
