"""Families for a continuous response."""

from math import inf

import numpy as np

from glmlite.arrays import Floats
from glmlite.distributions import dgamma
from glmlite.families.family import Family


class Gaussian(Family):
    """Normal errors with constant variance.

    >>> Gaussian("log")
    Family: gaussian
    Link function: log
    """

    name = "gaussian"

    def variance(self, mu: Floats) -> Floats:
        return np.ones_like(mu)

    def unit_deviance(self, y: Floats, mu: Floats) -> Floats:
        return np.square(y - mu)

    def likelihood_dispersion(self, deviance: float, n: int, total_weight: float) -> float:
        return deviance / n

    def log_density(
        self, y: Floats, mu: Floats, weights: Floats | float, dispersion: float
    ) -> Floats:
        variance = dispersion / weights
        return -0.5 * (np.log(2 * np.pi * variance) + np.square(y - mu) / variance)

    def random(
        self, mu: Floats, weights: Floats | float, dispersion: float, rng: np.random.Generator
    ) -> Floats:
        noise = rng.standard_normal(np.broadcast(mu, weights).shape)
        return np.asarray(mu + np.sqrt(dispersion / weights) * noise)


class Gamma(Family):
    """A positive response whose standard deviation is proportional to its mean.

    >>> Gamma()
    Family: Gamma
    Link function: inverse
    """

    name, default_link, mean_range = "Gamma", "inverse", (0, inf)
    response_reaches_range = False

    def variance(self, mu: Floats) -> Floats:
        return mu * mu

    def unit_deviance(self, y: Floats, mu: Floats) -> Floats:
        ratio = y / mu
        return 2 * (ratio - 1 - np.log(ratio))

    def log_density(
        self, y: Floats, mu: Floats, weights: Floats | float, dispersion: float
    ) -> Floats:
        return np.asarray(weights * dgamma(y, 1 / dispersion, scale=mu * dispersion, log=True))

    def random(
        self, mu: Floats, weights: Floats | float, dispersion: float, rng: np.random.Generator
    ) -> Floats:
        return rng.gamma(weights / dispersion, mu * dispersion / weights)


class InverseGaussian(Family):
    """A positive response whose variance grows as the cube of its mean.

    >>> InverseGaussian()
    Family: inverse.gaussian
    Link function: 1/mu^2
    """

    name, default_link, mean_range = "inverse.gaussian", "1/mu^2", (0, inf)
    response_reaches_range = False

    def variance(self, mu: Floats) -> Floats:
        return mu * mu * mu

    def unit_deviance(self, y: Floats, mu: Floats) -> Floats:
        return np.square(y / mu - 1) / y

    def log_density(
        self, y: Floats, mu: Floats, weights: Floats | float, dispersion: float
    ) -> Floats:
        constant = np.log(2 * np.pi * dispersion) + 3 * np.log(y)
        return np.asarray(-0.5 * weights * (constant + self.unit_deviance(y, mu) / dispersion))

    def random(
        self, mu: Floats, weights: Floats | float, dispersion: float, rng: np.random.Generator
    ) -> Floats:
        return rng.wald(mu, weights / dispersion)
