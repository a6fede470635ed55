"""Bounds on parameters."""

import numpy as np
from scipy import special

from glmlite.arrays import Bools, Floats


class Box:
    """Bounds on each parameter, and a smooth map from all numbers to the inside of them."""

    def __init__(self, low: Floats, high: Floats) -> None:
        self.low, self.high = low, high
        self._both = np.isfinite(low) & np.isfinite(high)
        self._one = np.isfinite(low) ^ np.isfinite(high)
        self._has_one, self._has_both = bool(self._one.any()), bool(self._both.any())
        self.is_open = not (self._has_one or self._has_both)
        self._end = np.where(np.isfinite(low), low, high)
        self._inward = np.where(np.isfinite(low), 1.0, -1.0)

    def __getitem__(self, kept: Bools) -> "Box":
        return Box(self.low[kept], self.high[kept])

    def on_the_side_of(self, x: Floats) -> "Box":
        """The part where each parameter has the sign that it has in `x`."""
        low = np.where(x > 0, np.maximum(self.low, 0), self.low)
        return Box(low, np.where(x < 0, np.minimum(self.high, 0), self.high))

    def has_bounds_of(self, other: "Box") -> bool:
        return np.array_equal(self.low, other.low) and np.array_equal(self.high, other.high)

    def holds(self, x: Floats) -> Bools:
        """Whether a point, or each row of points, is within the bounds."""
        return np.asarray(((self.low <= x) & (x <= self.high)).all(axis=-1))

    def inside(self, free: Floats) -> Floats:
        x = free
        if self._has_one:
            x = np.where(self._one, self._end + self._inward * np.exp(free), x)
        if self._has_both:
            x = np.where(self._both, self.low + (self.high - self.low) * special.expit(free), x)
        return x

    def free(self, x: Floats) -> Floats:
        """The inverse of `inside`. A value on a bound is moved a little off it."""
        if self.is_open:
            return x
        free = np.where(self._one, np.log(np.abs(x - self._end)), x)
        free = np.where(self._both, special.logit((x - self.low) / (self.high - self.low)), free)
        return np.nan_to_num(free, neginf=-7.0, posinf=7.0)
