"""The studentized range, by the trapezoid rule, which converges fast on such smooth peaks."""

import math
from collections.abc import Callable
from functools import cached_property, lru_cache

import numpy as np
from scipy import special

from glmlite.arrays import Floats
from glmlite.distributions.law import Tails, is_positive
from glmlite.distributions.special import LOG_ROOT_2PI, Values, log_poisson

_MOST_SECANTS = 15
_MOST_KEPT = 100_000
_STEP = 0.15
_NODES = np.arange(-8.5, 8.5, _STEP)


class StudentizedRange(Tails):
    """Parameters (nmeans, df, nranges)."""

    low = 0.0

    def is_regular(self) -> Values:
        means, df, ranges = self.parameters
        return is_positive(means) & (means >= 2) & (df >= 1) & (ranges >= 1)

    def tail(self, lower: bool, x: Values) -> Values:
        cases = np.broadcast(np.where(self.is_regular(), x, np.nan), *self.parameters)
        tails = [self._integral(lower, *parameters)(q) for q, *parameters in cases]
        return np.array(tails, dtype=float).reshape(cases.shape)

    @cached_property
    def _integral(self) -> Callable[..., "_Integral"]:
        return lru_cache(maxsize=16)(_Integral)

    def inverse(self, lower: bool, p: Values) -> Values:
        """By secants, as each tail is a double integral; by bisection where they do not settle."""
        q = np.full(np.broadcast(p, *self.parameters).shape, 3.5)
        before, miss_before = 1.1 * q, np.log(self.tail(lower, 1.1 * q) / p)
        for _ in range(_MOST_SECANTS):
            miss = np.log(self.tail(lower, q) / p)
            if (np.abs(miss) < 1e-12 * (1 - p)).all():
                return q
            step = np.where(
                miss == miss_before, 0, miss * np.log(before / q) / (miss - miss_before)
            )
            before, miss_before, q = q, miss, q * np.exp(step.clip(-1, 1))
        return super().inverse(lower, p)


class _Integral:
    """A tail, as an average over the log of the estimated standard deviation.

    The nodes lie on one lattice for every q, so that they share the costly inner integrals.
    """

    def __init__(self, lower: bool, means: float, df: float, ranges: float) -> None:
        self.lower, self.means, self.df, self.ranges = lower, float(means), float(df), float(ranges)
        self._inner: dict[int, float] = {}

    def __call__(self, q: float) -> float:
        lower, df, count = self.lower, self.df, self.means * self.ranges
        if not 1e-100 < q < 1e100:
            return float((q > 1) == lower)
        if df > 1e12:
            return float(_range_tail(lower, np.array([q]), self.means, self.ranges)[0])
        width, centre = 1 / math.sqrt(2 * df), math.log(q)
        # With few bits in the step, its multiples are exact.
        fraction, power = math.frexp(min(0.6 * width, 0.25 / math.log(count + 5)))
        step = math.ldexp(math.floor(fraction * 256), power - 8)
        shift = 0.0 if lower else -math.log(math.hypot(1, q * width))
        reach = 0.5 * math.log1p(count / df) if lower else 0.0
        shift = max(shift, -40 * width - 750 / df)  # further out the weight underflows
        ends = shift - 8 * width - 30 / df, min(reach, shift + reach + 2) + 8 * width
        first, last = (round((centre + end) / step) for end in ends)
        t = np.arange(first, last + 1) * step - centre
        weights = np.exp(df * (t - np.expm1(2 * t) / 2))
        inner = self._at(range(first, last + 1), step)
        return min(1.0, step * self._peak * float(weights.dot(inner)))

    @cached_property
    def _peak(self) -> float:
        half = np.float64(self.df / 2)
        return math.exp(log_poisson(half, half)) * self.df

    def _at(self, nodes: range, step: float) -> list[float]:
        inner = self._inner
        if len(inner) > _MOST_KEPT:
            inner.clear()
        if new := [node for node in nodes if node not in inner]:
            tails = _range_tail(self.lower, np.exp(np.array(new) * step), self.means, self.ranges)
            inner.update(zip(new, tails.tolist(), strict=True))
        return [inner[node] for node in nodes]


def _range_tail(lower: bool, spans: Floats, means: float, ranges: float) -> Values:
    """A tail of the widest of several ranges of standard normals, given the largest value z."""
    spans = spans[:, None]
    z = _NODES + np.minimum(spans / 2, 2 if lower else 40)
    below = special.ndtr(z)
    log_within = (means - 1) * np.log1p(-np.minimum(special.ndtr(z - spans) / below, 1))
    largest = _STEP * means * np.exp((means - 1) * np.log(below) - z * z / 2 - LOG_ROOT_2PI)
    if lower:
        return (largest * np.exp(log_within)).sum(axis=1) ** ranges
    beyond = np.minimum((largest * -np.expm1(log_within)).sum(axis=1), 1)
    return -np.expm1(ranges * np.log1p(-beyond))
