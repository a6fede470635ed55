"""Formulas for the distributions of counts."""

import numpy as np

from glmlite.distributions.law import CountLaw, is_positive, is_whole
from glmlite.distributions.special import (
    Values,
    beta_tail,
    capped,
    far_log_beta_tail,
    far_log_gamma_tail,
    gamma_tail,
    log_binomial,
    log_poisson,
)


class Poisson(CountLaw):
    """Parameter (mean,)."""

    def is_regular(self) -> Values:
        return is_positive(self.parameters[0])

    def atom(self) -> Values:
        (mean,) = self.parameters
        return np.where(mean >= 0, mean, np.nan)

    def log_density(self, x: Values) -> Values:
        return log_poisson(np.rint(x), *self.parameters)

    def tail(self, lower: bool, x: Values) -> Values:
        return gamma_tail(not lower, self.parameters[0], x + 1)

    def far_log_tail(self, lower: bool, x: Values) -> Values:
        return far_log_gamma_tail(not lower, self.parameters[0], x + 1)

    def draw(self, rng: np.random.Generator, n: int) -> Values:
        return rng.poisson(self.parameters[0], n)


class Binomial(CountLaw):
    """Parameters (size, prob)."""

    def __init__(self, *parameters: Values) -> None:
        super().__init__(*parameters)
        self.high = np.rint(self.parameters[0])

    def is_regular(self) -> Values:
        size, prob = self.parameters
        return is_whole(size) & (size > 0) & (prob > 0) & (prob < 1)

    def atom(self) -> Values:
        size, prob = self.parameters
        valid = is_whole(size) & (size >= 0) & (prob >= 0) & (prob <= 1)
        return np.where(valid, self.high * prob, np.nan)

    def log_density(self, x: Values) -> Values:
        x, prob = np.rint(x), self.parameters[1]
        if np.all(self.high == 1):
            return np.where(x == 1, np.log(prob), np.log1p(-prob))
        return log_binomial(x, self.high - x, prob, 1 - prob)

    def _as_beta(self, x: Values) -> tuple[Values, ...]:
        prob = self.parameters[1]
        return 1 - prob, prob, self.high - x, x + 1

    def tail(self, lower: bool, x: Values) -> Values:
        return beta_tail(lower, *self._as_beta(x))

    def far_log_tail(self, lower: bool, x: Values) -> Values:
        return far_log_beta_tail(lower, *self._as_beta(x))

    def draw(self, rng: np.random.Generator, n: int) -> Values:
        return rng.binomial(self.high.astype(np.int64), self.parameters[1], n)


class NegativeBinomial(CountLaw):
    """Parameters (size, mean)."""

    def is_regular(self) -> Values:
        size, mean = self.parameters
        return (size > 0) & is_positive(mean)

    def atom(self) -> Values:
        size, mean = self.parameters
        return np.where((size >= 0) & (mean >= 0) & (mean < np.inf), 0.0, np.nan)

    def _as_beta(self, x: Values) -> tuple[Values, ...]:
        size, mean = capped(self.parameters[0]), self.parameters[1]
        return size / (size + mean), mean / (size + mean), size, x + 1

    def log_density(self, x: Values) -> Values:
        x = np.rint(x)
        p, q, size, _ = self._as_beta(x)
        return log_binomial(size, x, p, q) - np.log1p(x / size)

    def tail(self, lower: bool, x: Values) -> Values:
        return beta_tail(lower, *self._as_beta(x))

    def far_log_tail(self, lower: bool, x: Values) -> Values:
        return far_log_beta_tail(lower, *self._as_beta(x))

    def draw(self, rng: np.random.Generator, n: int) -> Values:
        size, mean = capped(self.parameters[0]), self.parameters[1]
        return rng.poisson(rng.gamma(size, mean / size, n))
