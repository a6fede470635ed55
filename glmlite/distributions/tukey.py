"""The studentized range, by the trapezoid rule, which converges fast on such smooth peaks."""

import math

import numpy as np
from scipy import special

from glmlite.arrays import Floats
from glmlite.distributions.law import Tails, is_positive
from glmlite.distributions.special import LOG_ROOT_2PI, Values, log_poisson

_MOST_SECANTS = 15
_STEP = 0.15
_NODES = np.arange(-8.5, 8.5, _STEP)


class StudentizedRange(Tails):
    """Parameters (nmeans, df, nranges)."""

    low = 0.0

    def is_regular(self) -> Values:
        means, df, ranges = self.parameters
        return is_positive(means) & (means >= 2) & (df >= 1) & (ranges >= 1)

    def tail(self, lower: bool, x: Values) -> Values:
        x = np.where(self.is_regular(), x, np.nan)
        return np.vectorize(_tail, otypes=[float])(lower, x, *self.parameters)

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
            before, miss_before, q = q, miss, q * np.exp(np.clip(step, -1, 1))
        return super().inverse(lower, p)


def _tail(lower: bool, q: float, means: float, df: float, ranges: float) -> float:
    if not 1e-100 < q < 1e100:
        return float((q > 1) == lower)
    if df > 1e12:
        return float(_range_tail(lower, np.array([q]), means, ranges)[0])
    # Average over t, the log of the estimated standard deviation, wherever the product has mass.
    width = 1 / math.sqrt(2 * df)
    step = min(0.6 * width, 0.25 / math.log(means * ranges + 5))
    shift = 0.0 if lower else -math.log(math.hypot(1, q * width))
    reach = 0.5 * math.log1p(means * ranges / df) if lower else 0.0
    shift = max(shift, -40 * width - 750 / df)  # further out the weight underflows
    t = np.arange(shift - 8 * width - 30 / df, min(reach, shift + reach + 2) + 8 * width, step)
    log_weight = df * (t - np.expm1(2 * t) / 2)
    scale = 2 * step * math.exp(log_poisson(np.float64(df / 2), np.float64(df / 2))) * df / 2
    return min(
        1.0, scale * float(np.exp(log_weight) @ _range_tail(lower, q * np.exp(t), means, ranges))
    )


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
