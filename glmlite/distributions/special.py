"""Poisson and binomial terms, and gamma and beta tails, accurate where SciPy's lose digits."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from scipy import special

Values: TypeAlias = Any  # a number or an array of numbers, as for a NumPy ufunc

LOG_ROOT_2PI = 0.5 * math.log(2 * math.pi)
HUGE_SHAPE = 1e5  # beyond this SciPy's series for the lower gamma tail stops too soon
FAR_TAIL = 1e-30  # below this SciPy's inverses of t and beta are unreliable
ENDLESS = 1e25  # a df or size this large gives the results of infinity to the last digit
_STIRLING_FROM = 300
_FRACTION_DEPTH = 40  # ample from four standard deviations out


def patch(values: Values, where: Values, function: Callable[..., Values], *args: Values) -> Values:
    """`values`, with `function(*args)` in its place where `where` holds; computed only there."""
    if not (np.count_nonzero(where) if where.ndim else where):
        return values
    if not where.ndim:
        return function(*args)
    values, where, *arrays = np.broadcast_arrays(values, where, *args)
    patched = values.copy()
    patched[where] = function(*(array[where] for array in arrays))
    return patched


def select(condition: Values, yes: Values, no: Values) -> Values:
    """np.where, without its cost on a single condition."""
    if condition.ndim:
        return np.where(condition, yes, no)
    return yes if condition else no


def capped(df: Values) -> Values:
    """With `ENDLESS` for infinity, so that the limit needs no formula of its own."""
    return select(df > ENDLESS, np.float64(ENDLESS), df)


def log_poisson(k: Values, mean: Values) -> Values:
    """log(mean^k exp(-mean) / k!) for real k."""
    direct = special.xlogy(k, mean) - mean - special.gammaln(k + 1)
    return patch(direct, (k > _STIRLING_FROM) & (mean > k / 2), _log_poisson_stirling, k, mean)


def _log_poisson_stirling(k: Values, mean: Values) -> Values:
    excess = (mean - k) / k
    remainder = (1 / 12 - 1 / (360 * k * k)) / k
    return k * (np.log1p(excess) - excess) - LOG_ROOT_2PI - 0.5 * np.log(k) - remainder


def log_binomial(a: Values, b: Values, p: Values, q: Values) -> Values:
    """log(choose(a + b, a) p^a q^b) for real a and b; q is 1 - p, to its own full precision."""
    n = a + b
    return log_poisson(a, n * p) + log_poisson(b, n * q) - log_poisson(n, n)


def gamma_tail(lower: bool, x: Values, shape: Values) -> Values:
    """A tail of the gamma distribution with unit scale."""
    value = special.gammainc(shape, x) if lower else special.gammaincc(shape, x)

    def from_fraction(x: Values, shape: Values) -> Values:
        log_lower = far_log_gamma_tail(True, x, shape)
        return np.exp(log_lower) if lower else -np.expm1(log_lower)

    return patch(
        value, (shape > HUGE_SHAPE) & (x < shape - 4 * shape**0.5), from_fraction, x, shape
    )


def far_log_gamma_tail(lower: bool, x: Values, shape: Values) -> Values:
    """The log of `gamma_tail` where that underflows, by continued fractions."""
    rest = 0.0
    for m in range(_FRACTION_DEPTH, 0, -1):
        if lower:
            rest = m * x / (shape + m - x + rest)
        else:
            rest = m * (shape - m) / (x - shape + 2 * m + 1 + rest)
    gap = shape - x if lower else x - shape + 1
    return log_poisson(shape, x) + np.log(shape) - np.log(gap + rest)


def beta_tail(lower: bool, x: Values, y: Values, a: Values, b: Values) -> Values:
    """A tail of the beta distribution at x; y is 1 - x, to its own full precision."""
    if not lower:
        x, y, a, b = y, x, b, a
    # Near 1, x has lost the digits that y keeps.
    return patch(special.betainc(a, b, x), y < 1e-3, special.betaincc, b, a, y)


def far_log_beta_tail(lower: bool, x: Values, y: Values, a: Values, b: Values) -> Values:
    """The log of `beta_tail` where that underflows, by a continued fraction."""
    if not lower:
        x, y, a, b = y, x, b, a
    fraction, odds = 1.0, x / y
    for m in range(_FRACTION_DEPTH, -1, -1):
        n = a + 2 * m
        even = (m + 1) * (a + b + m) / ((n + 1) * (n + 2)) * odds
        odd = (a + m) * (b - m - 1) / (n * (n + 1)) * odds
        fraction = 1 - odd / (1 + even / fraction)
    return log_binomial(a, b, x, y) + np.log(b / (a + b) / fraction / y)


def beta_inverse(lower: bool, p: Values, a: Values, b: Values) -> Values:
    """The x at which a tail of the beta distribution is p."""
    return special.betaincinv(a, b, p) if lower else special.betainccinv(a, b, p)
