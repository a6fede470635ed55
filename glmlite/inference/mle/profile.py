"""An `mle` likelihood with some parameters held: its intervals and surfaces."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import isclose, isfinite, nan, sqrt

import numpy as np

from glmlite.arrays import Floats
from glmlite.errors import (
    ConvergenceWarning,
    warn,
)
from glmlite.inference.likelihood.roots import SignedRoot, profile_interval
from glmlite.inference.mle.objective import Objective, covariance_root
from glmlite.inference.wald import coefficient_positions
from glmlite.solvers.mle.box import Box
from glmlite.solvers.mle.maximise import Maximum, climb, holding


class Profile:
    """The highest log-likelihood with some parameters held. Each search starts from the last."""

    def __init__(self, objective: Objective, maximum: Maximum, held: Sequence[int]) -> None:
        self.objective, self.peak, self.held = objective, maximum.x, list(held)
        self.others = ~np.isin(np.arange(len(self.peak)), self.held)
        self.box = objective.box[self.others]
        self.drift = maximum.root @ np.linalg.pinv(maximum.root[self.held])
        self.last = self.peak

    def __call__(self, values: Floats, refit: bool = True) -> float:
        x, others = self.peak.copy(), self.others
        x[self.held] = values
        if not self.objective.box.holds(x):
            return nan
        if not refit or not others.any():
            return float(self.objective(x[None])[0])
        at = holding(self.objective, x, others)
        predicted = self.last + self.drift @ (values - self.last[self.held])
        starts = np.array([self.peak, self.last, predicted])[:, others]
        starts = starts[self.box.holds(starts)]
        heights = at(starts)
        best = int(np.argmax(np.nan_to_num(heights, nan=-np.inf)))
        x[others], height = climb(at, starts[best], self.box)
        if isfinite(height):
            self.last = x
        return float(np.fmax(height, heights[best]))


def parameter_interval(
    objective: Objective, maximum: Maximum, index: int, cutoff: float
) -> list[float]:
    """Where the profile's signed root reaches `cutoff`, or else the parameter's own limits."""
    profile, highest = Profile(objective, maximum, [index]), maximum.value

    def root(value: float) -> float:
        nonlocal highest
        height = profile(np.array([value]))
        highest = max(highest, height)
        return sqrt(max(2 * (maximum.value - height), 0))

    estimate = float(maximum.x[index])
    error = float(np.hypot.reduce(covariance_root(maximum)[index]))
    error = error if error > 0 else 0.1 * (abs(estimate) or 1)
    if maximum.singular[index]:
        ends = _wide_interval(
            root, objective.box[np.arange(len(maximum.x)) == index], estimate, cutoff
        )
    else:
        ends = profile_interval(root, estimate, error, cutoff)
    if highest > maximum.value + 1e-3:
        warn(
            f"Profiling '{objective.names[index]}' found a higher log-likelihood, {highest:.7g}, "
            "than the fit's. Fit again from another start.",
            ConvergenceWarning,
        )
    limits = float(objective.box.low[index]), float(objective.box.high[index])
    return [
        limit if isclose(end, limit, abs_tol=1e-9 * min(error, 1)) else end
        for end, limit in zip(ends, limits, strict=True)
    ]


def _wide_interval(
    root: SignedRoot, box: Box, estimate: float, cutoff: float
) -> tuple[float, float]:
    """Search by orders of magnitude, since the estimate may have run off towards infinity."""

    def value(free: float) -> float:
        return float(box.inside(np.array([free]))[0])

    with np.errstate(all="ignore"):
        centre = float(box.free(np.array([estimate]))[0])
        step = 0.1 * max(abs(centre), 1)
        low, high = sorted(
            map(value, profile_interval(lambda free: root(value(free)), centre, step, cutoff))
        )
    return low, high


def grid_logliks(
    objective: Objective, maximum: Maximum, grid: Mapping[str, Floats], profile: bool
) -> Floats:
    """The log-likelihood at each point of `grid`. A parameter in `fixed` can be varied too."""
    if freed := [name for name in grid if name in objective.fixed]:
        ranges = objective.likelihood.ranges()
        low, high = np.array([ranges.get(name, (-np.inf, np.inf)) for name in freed]).T
        box = Box(np.append(objective.box.low, low), np.append(objective.box.high, high))
        maximum = replace(
            maximum,
            x=np.append(maximum.x, [objective.fixed[name] for name in freed]),
            root=np.pad(maximum.root, ((0, len(freed)), (0, 0))),
        )
        objective = replace(objective, names=(*objective.names, *freed), box=box)
    height = Profile(objective, maximum, coefficient_positions(objective.names, list(grid)))
    return np.array([height(point, profile) for point in np.column_stack(list(grid.values()))])
