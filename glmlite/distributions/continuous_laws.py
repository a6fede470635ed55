"""Formulas for the continuous distributions that model a response."""

from abc import abstractmethod

import numpy as np
from scipy import special

from glmlite.distributions.law import Law, is_positive
from glmlite.distributions.special import (
    FAR_TAIL,
    HUGE_SHAPE,
    LOG_ROOT_2PI,
    Values,
    beta_inverse,
    beta_tail,
    far_log_beta_tail,
    far_log_gamma_tail,
    gamma_tail,
    log_poisson,
    select,
)


class Symmetric(Law):
    """A symmetric law with parameters (location, scale), given by its standard form."""

    cdf: np.ufunc
    log_cdf: np.ufunc
    inverse_cdf: np.ufunc

    @abstractmethod
    def standard_log_density(self, z: Values) -> Values:
        """The log density at location 0 and scale 1."""

    def standardise(self, lower: bool, x: Values) -> Values:
        """The z whose lower tail is the tail wanted."""
        location, scale = self.parameters
        return (x - location if lower else location - x) / scale

    def is_regular(self) -> Values:
        location, scale = self.parameters
        return (scale > 0) & (location == location)

    def atom(self) -> Values:
        location, scale = self.parameters
        return np.where(scale == 0, location, np.nan)

    def log_density(self, x: Values) -> Values:
        return self.standard_log_density(self.standardise(True, x)) - np.log(self.parameters[1])

    def tail(self, lower: bool, x: Values) -> Values:
        return self.cdf(self.standardise(lower, x))

    def far_log_tail(self, lower: bool, x: Values) -> Values:
        return self.log_cdf(self.standardise(lower, x))

    def inverse(self, lower: bool, p: Values) -> Values:
        location, scale = self.parameters
        return location + (scale if lower else -scale) * self.inverse_cdf(p)


class Normal(Symmetric):
    """Parameters (mean, sd)."""

    cdf, log_cdf, inverse_cdf = special.ndtr, special.log_ndtr, special.ndtri

    def standard_log_density(self, z: Values) -> Values:
        return -0.5 * z * z - LOG_ROOT_2PI

    def draw(self, rng: np.random.Generator, n: int) -> Values:
        return rng.normal(self.parameters[0], self.parameters[1], n)


class Logistic(Symmetric):
    """Parameters (location, scale)."""

    cdf, log_cdf, inverse_cdf = special.expit, special.log_expit, special.logit

    def standard_log_density(self, z: Values) -> Values:
        return -abs(z) - 2 * np.log1p(np.exp(-abs(z)))

    def draw(self, rng: np.random.Generator, n: int) -> Values:
        return rng.logistic(self.parameters[0], self.parameters[1], n)


class LogNormal(Normal):
    """Parameters (meanlog, sdlog)."""

    low = 0.0

    def standardise(self, lower: bool, x: Values) -> Values:
        return super().standardise(lower, np.log(x))

    def atom(self) -> Values:
        return np.exp(super().atom())

    def excludes(self, x: Values) -> Values:
        return ~is_positive(x)

    def log_density(self, x: Values) -> Values:
        return super().log_density(x) - np.log(x)

    def inverse(self, lower: bool, p: Values) -> Values:
        return np.exp(super().inverse(lower, p))

    def draw(self, rng: np.random.Generator, n: int) -> Values:
        return np.exp(super().draw(rng, n))


class Uniform(Law):
    """Parameters (min, max)."""

    def __init__(self, *parameters: Values) -> None:
        super().__init__(*parameters)
        self.low, self.high = self.parameters

    def is_regular(self) -> Values:
        return is_positive(self.high - self.low)

    def atom(self) -> Values:
        return np.where(self.low == self.high, self.low, np.nan)

    def log_density(self, x: Values) -> Values:
        return -np.log(self.high - self.low)

    def tail(self, lower: bool, x: Values) -> Values:
        return (x - self.low if lower else self.high - x) / (self.high - self.low)

    def inverse(self, lower: bool, p: Values) -> Values:
        width = p * (self.high - self.low)
        return self.low + width if lower else self.high - width

    def draw(self, rng: np.random.Generator, n: int) -> Values:
        return rng.uniform(self.low, self.high, n)


class Gamma(Law):
    """Parameters (shape, scale)."""

    low = 0.0

    def is_regular(self) -> Values:
        shape, scale = self.parameters
        return is_positive(shape) & (scale > 0)

    def atom(self) -> Values:
        shape, scale = self.parameters
        return np.where((shape == 0) & (scale > 0), 0.0, np.nan)

    def log_density(self, x: Values) -> Values:
        shape, scale = self.parameters
        value = log_poisson(shape, x / scale) + np.log(shape) - np.log(x)
        return select(x == 0, special.xlogy(shape - 1, 0) - np.log(scale), value)

    def tail(self, lower: bool, x: Values) -> Values:
        shape, scale = self.parameters
        return gamma_tail(lower, x / scale, shape)

    def far_log_tail(self, lower: bool, x: Values) -> Values:
        shape, scale = self.parameters
        return far_log_gamma_tail(lower, x / scale, shape)

    def inverse(self, lower: bool, p: Values) -> Values:
        shape, scale = self.parameters
        x = scale * (special.gammaincinv if lower else special.gammainccinv)(shape, p)
        return self._patch(x, shape > HUGE_SHAPE, Law.inverse, lower, p)

    def draw(self, rng: np.random.Generator, n: int) -> Values:
        return rng.gamma(self.parameters[0], self.parameters[1], n)


class Weibull(Law):
    """Parameters (shape, scale). Shape 1 is the exponential distribution."""

    low = 0.0

    def is_regular(self) -> Values:
        shape, scale = self.parameters
        return is_positive(shape) & (scale > 0)

    def log_density(self, x: Values) -> Values:
        shape, scale = self.parameters
        z = x / scale
        return np.log(shape / scale) + special.xlogy(shape - 1, z) - z**shape

    def tail(self, lower: bool, x: Values) -> Values:
        shape, scale = self.parameters
        hazard = (x / scale) ** shape
        return -np.expm1(-hazard) if lower else np.exp(-hazard)

    def far_log_tail(self, lower: bool, x: Values) -> Values:
        shape, scale = self.parameters
        return shape * np.log(x / scale) if lower else -((x / scale) ** shape)

    def inverse(self, lower: bool, p: Values) -> Values:
        shape, scale = self.parameters
        return scale * (-np.log1p(-p) if lower else -np.log(p)) ** (1 / shape)

    def draw(self, rng: np.random.Generator, n: int) -> Values:
        shape, scale = self.parameters
        return scale * rng.weibull(shape, n)


class Beta(Law):
    """Parameters (shape1, shape2)."""

    low, high = 0.0, 1.0

    def is_regular(self) -> Values:
        a, b = self.parameters
        return is_positive(a) & is_positive(b)

    def log_density(self, x: Values) -> Values:
        a, b = self.parameters
        return special.xlogy(a - 1, x) + special.xlog1py(b - 1, -x) - special.betaln(a, b)

    def tail(self, lower: bool, x: Values) -> Values:
        return beta_tail(lower, x, 1 - x, *self.parameters)

    def far_log_tail(self, lower: bool, x: Values) -> Values:
        return far_log_beta_tail(lower, x, 1 - x, *self.parameters)

    def inverse(self, lower: bool, p: Values) -> Values:
        x = beta_inverse(lower, p, *self.parameters)
        return self._patch(x, p < FAR_TAIL, Law.inverse, lower, p)

    def draw(self, rng: np.random.Generator, n: int) -> Values:
        return rng.beta(self.parameters[0], self.parameters[1], n)
