"""What every distribution shares: invalid parameters, the two tails and the log scale."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sized
from functools import partial
from numbers import Real
from typing import TypeAlias

import numpy as np

from glmlite.distributions.special import Values, patch, select
from glmlite.errors import ModelError

Seed: TypeAlias = int | np.random.Generator | None

_TINY = 1e-280  # below this a probability is about to lose digits to underflow
_LOG_HALF = math.log(0.5)
_NAN = np.float64("nan")


class Tails(ABC):
    """A distribution at given parameters. Subclasses supply formulas for the regular case."""

    low: Values = -np.inf
    high: Values = np.inf
    parameters: tuple[Values, ...]

    def __init__(self, *parameters: Values) -> None:
        self.parameters = tuple(map(as_floats, parameters))

    @abstractmethod
    def is_regular(self) -> Values:
        """Where the parameters are valid and the distribution is more than one point."""

    def atom(self) -> Values:
        """Where the parameters are not regular: the point that holds all the mass, or NaN."""
        return _NAN

    @abstractmethod
    def tail(self, lower: bool, x: Values) -> Values:
        """P(X <= x) or P(X > x), for x between the ends of the support."""

    def far_log_tail(self, lower: bool, x: Values) -> Values:
        """The log of a tail that underflows."""
        return np.log(self.tail(lower, x))

    def inverse(self, lower: bool, p: Values) -> Values:
        """The x at which a tail is p."""
        return self.search(lower, np.log(p))

    def p(self, q: Values, lower: bool, log: bool) -> Values:
        """R's p function."""
        q = as_floats(q)
        with np.errstate(all="ignore"):
            value = self._log_tail(lower, q) if log else self._whole_tail(lower, q)
            never, always = (-np.inf, 0.0) if log else (0.0, 1.0)
            return _plain(
                self._finish(value, q, lambda at: np.where((q >= at) == lower, always, never))
            )

    def q(self, p: Values, lower: bool, log: bool) -> Values:
        """R's q function."""
        p = as_floats(p)
        never, always = (-np.inf, 0.0) if log else (0.0, 1.0)
        with np.errstate(all="ignore"):
            p = select((p >= never) & (p <= always), p, _NAN)
            value = self.log_inverse(lower, p) if log else self.inverse(lower, p)
            value = select(p == never, self.low if lower else self.high, value)
            value = select(p == always, self.high if lower else self.low, value)
            return _plain(self._finish(value, p, lambda at: at))

    def log_inverse(self, lower: bool, log_p: Values) -> Values:
        """The x at which the log of a tail is log_p."""
        near = self.inverse(lower, np.exp(log_p))
        near = select(log_p > _LOG_HALF, self.inverse(not lower, -np.expm1(log_p)), near)
        return self._patch(near, log_p < math.log(_TINY), type(self).search, lower, log_p)

    def search(self, lower: bool, log_p: Values) -> Values:
        """The least x at which a tail passes exp(log_p), by halving the range of all floats."""
        shape = np.broadcast(log_p, *self.parameters).shape
        left, right = (_mirror(np.full(shape, end).view(np.int64)) for end in (-np.inf, np.inf))
        for _ in range(64):
            middle = (left >> 1) + (right >> 1) + (left & right & 1)
            passed = self._passes(lower, _mirror(middle).view(np.float64), log_p)
            left, right = np.where(passed, left, middle), np.where(passed, middle, right)
        least = _mirror(right).view(np.float64)
        return np.where(least == np.finfo(float).min, -np.inf, least)

    def _passes(self, lower: bool, x: Values, log_p: Values) -> Values:
        log_tail = self._log_tail(lower, x)
        return log_tail >= log_p if lower else log_tail <= log_p

    def _whole_tail(self, lower: bool, x: Values) -> Values:
        value = select(x < self.low, float(not lower), self.tail(lower, x))
        return select(x >= self.high, float(lower), value)

    def _log_tail(self, lower: bool, x: Values) -> Values:
        p = np.asarray(self._whole_tail(lower, x))
        value = self._patch(np.log(p), p > 0.5, Tails._log_complement, lower, x)
        far = (p < _TINY) & (x >= self.low) & (x < self.high) & np.isfinite(x)
        return self._patch(value, far, type(self).far_log_tail, lower, x)

    def _log_complement(self, lower: bool, x: Values) -> Values:
        return np.log1p(-self._whole_tail(not lower, x))

    def _patch(
        self, values: Values, where: Values, method: Callable[..., Values], lower: bool, x: Values
    ) -> Values:
        """`values`, with `method` in their place where `where` holds."""

        def on_part(x: Values, *parameters: Values) -> Values:
            return method(type(self)(*parameters), lower, x)

        return patch(values, where, on_part, x, *self.parameters)

    def _finish(self, value: Values, x: Values, at_atom: Callable[[Values], Values]) -> Values:
        """`value`, but NaN for invalid input, and `at_atom` of the point that has all the mass."""
        regular = self.is_regular() & (x == x)
        if not regular.ndim and regular:
            return value
        if np.count_nonzero(regular) == regular.size and np.shape(value) == regular.shape:
            return value.copy()
        atom = self.atom()
        irregular = np.where(np.isnan(atom) | np.isnan(x), np.nan, at_atom(atom))
        return np.where(regular, value, irregular)


class Law(Tails):
    """A distribution that also has a density and can be sampled."""

    log_atom_density = np.inf

    @abstractmethod
    def log_density(self, x: Values) -> Values:
        """The log density at a finite x within the support."""

    @abstractmethod
    def draw(self, rng: np.random.Generator, n: int) -> Values:
        """n random values."""

    def excludes(self, x: Values) -> Values:
        """Where x is outside the support."""
        return (x < self.low) | (x > self.high) | np.isinf(x)

    def d(self, x: Values, log: bool) -> Values:
        """R's d function."""
        x = as_floats(x)
        with np.errstate(all="ignore"):
            value = select(self.excludes(x), -np.inf, self.log_density(x))
            value = self._finish(
                value, x, lambda at: np.where(x == at, self.log_atom_density, -np.inf)
            )
            return _plain(value if log else np.exp(value))

    def r(self, n: int | Sized, seed: Seed) -> Values:
        """R's r function. As in R, parameters are recycled and a sequence stands for its length."""
        count = len(n) if isinstance(n, Sized) else n
        if not (isinstance(count, Real) and 0 <= float(count) < math.inf):
            raise ModelError(f"n must be the number of values to draw, not {n!r}.")
        count = int(count)
        law = type(self)(*(np.resize(value, count) for value in self.parameters))
        with np.errstate(all="ignore"):
            regular = law.is_regular()
            values = np.full(count, law.atom())
            part = type(self)(*(value[regular] for value in law.parameters))
            values[regular] = part.draw(np.random.default_rng(seed), int(regular.sum()))
        return values


class CountLaw(Law):
    """A distribution on 0, 1, 2 and so on."""

    low = 0.0
    log_atom_density = 0.0

    def excludes(self, x: Values) -> Values:
        return super().excludes(x) | ~is_whole(x)

    def p(self, q: Values, lower: bool, log: bool) -> Values:
        q = as_floats(q)
        return super().p(np.floor(q + 1e-7 * (q > 0)), lower, log)

    def log_inverse(self, lower: bool, log_p: Values) -> Values:
        return self.search(lower, log_p)

    def inverse(self, lower: bool, p: Values) -> Values:
        # The slack lets a rounded P(X <= k) lead back to k.
        slack = np.minimum(p * 1e-15, (1 - p) / 2)
        return self.search(lower, np.log(p - slack if lower else p + slack))

    def search(self, lower: bool, log_p: Values) -> Values:
        passes = partial(self._passes, lower, log_p=log_p * (1 + 1e-14 if lower else 1 - 1e-14))
        wanted = self.is_regular() & (log_p < 0) & (log_p > -np.inf)
        left, right = np.full(wanted.shape, -1.0), np.zeros(wanted.shape)
        while (short := wanted & ~passes(right) & (right < np.inf)).any():
            left, right = np.where(short, right, left), np.where(short, 2 * right + 1, right)
        while ((middle := np.floor((left + right) / 2)) > left).any(where=middle < right):
            passed = passes(middle)
            left, right = np.where(passed, left, middle), np.where(passed, middle, right)
        return right


def as_floats(value: Values) -> Values:
    """A NumPy float or an array of floats."""
    if isinstance(value, float | int):
        return np.float64(value)
    try:
        return np.asarray(value, dtype=np.float64)
    except (TypeError, ValueError):
        raise ModelError(f"A distribution function needs numbers, not {value!r:.60}.") from None


def is_whole(x: Values) -> Values:
    """Where x is an integer, rounding error aside."""
    return abs(x - np.rint(x)) <= 1e-9 * np.maximum(1, abs(x))


def is_positive(x: Values) -> Values:
    """Where x is above zero and finite."""
    return (x > 0) & (x < np.inf)


def _plain(value: Values) -> Values:
    return value if isinstance(value, np.ndarray) and value.ndim else float(value)


def _mirror(bits: Values) -> Values:
    """Turn the bits of floats into integers in the same order, or back."""
    return np.asarray(bits ^ ((bits >> 63) & np.iinfo(np.int64).max))
