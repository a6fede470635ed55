"""Families for counts and proportions."""

from math import inf

import numpy as np

from glmlite.arrays import Floats
from glmlite.distributions import dbinom, dnbinom, dpois
from glmlite.errors import ModelError
from glmlite.families.family import Family, y_log_ratio
from glmlite.families.links import Link


class QuasiPoisson(Family):
    """Poisson's mean and variance, with the dispersion estimated.

    >>> QuasiPoisson()
    Family: quasipoisson
    Link function: log
    """

    name, default_link, mean_range = "quasipoisson", "log", (0, inf)

    def variance(self, mu: Floats) -> Floats:
        return mu

    def unit_deviance(self, y: Floats, mu: Floats) -> Floats:
        return 2 * (y_log_ratio(y, mu) - (y - mu))

    def starting_mean(self, y: Floats, weights: Floats | float) -> Floats:
        return y + 0.1


class Poisson(QuasiPoisson):
    """Counts.

    >>> Poisson("sqrt")
    Family: poisson
    Link function: sqrt
    """

    name, dispersion_is_known, likelihood_parameters, discrete = "poisson", True, 0, True

    def log_density(
        self, y: Floats, mu: Floats, weights: Floats | float, dispersion: float
    ) -> Floats:
        return np.asarray(weights * dpois(y, mu, log=True))

    def random(
        self, mu: Floats, weights: Floats | float, dispersion: float, rng: np.random.Generator
    ) -> Floats:
        return rng.poisson(mu).astype(float)

    def within(self, other: Family) -> bool:
        return super().within(other) or _estimates_theta(other, self.link)


class QuasiBinomial(Family):
    """The binomial's mean and variance, with the dispersion estimated.

    >>> QuasiBinomial()
    Family: quasibinomial
    Link function: logit
    """

    name, default_link, mean_range = "quasibinomial", "logit", (0, 1)

    def variance(self, mu: Floats) -> Floats:
        return mu * (1 - mu)

    def unit_deviance(self, y: Floats, mu: Floats) -> Floats:
        return 2 * (y_log_ratio(y, mu) + y_log_ratio(1 - y, 1 - mu))

    def starting_mean(self, y: Floats, weights: Floats | float) -> Floats:
        return (weights * y + 0.5) / (weights + 1)


class Binomial(QuasiBinomial):
    """Successes in trials: y is the proportion, and its weight the number of trials.

    >>> Binomial("probit")
    Family: binomial
    Link function: probit
    """

    name, dispersion_is_known, likelihood_parameters, discrete = "binomial", True, 0, True

    def log_density(
        self, y: Floats, mu: Floats, weights: Floats | float, dispersion: float
    ) -> Floats:
        return np.asarray(dbinom(np.rint(weights * y), np.rint(weights), mu, log=True))

    def random(
        self, mu: Floats, weights: Floats | float, dispersion: float, rng: np.random.Generator
    ) -> Floats:
        trials = np.rint(weights)
        if not np.allclose(trials, weights):
            raise ModelError("A binomial fit can simulate only when its weights are whole trials.")
        return np.asarray(rng.binomial(trials.astype(np.int64), mu) / trials)


class NegativeBinomial(Family):
    """Counts with variance mu + mu^2 / theta, for a known theta; `glm_nb` estimates it.

    As in R, `glm` still estimates a dispersion for this family's standard errors.

    >>> NegativeBinomial(1.5)
    Family: Negative Binomial(1.5)
    Link function: log
    """

    default_link, mean_range = "log", (0, inf)
    likelihood_parameters, discrete, tested_by_default = 0, True, False

    def __init__(self, theta: float, link: str | Link | None = None) -> None:
        if not isinstance(theta, int | float | np.number) or not 0 < theta < inf:
            raise ModelError(f"theta must be a positive number, not {theta!r}.")
        super().__init__(link)
        self.theta = float(theta)
        self.name = f"Negative Binomial({round(self.theta, 4):.7g})"

    def variance(self, mu: Floats) -> Floats:
        return mu * (1 + mu / self.theta)

    def unit_deviance(self, y: Floats, mu: Floats) -> Floats:
        # log((y + theta) / (mu + theta)), which keeps its digits however near or far the two are.
        gap = y - mu
        log_ratio = np.copysign(np.log1p(np.abs(gap) / (np.minimum(y, mu) + self.theta)), gap)
        return np.asarray(2 * (y_log_ratio(y, mu) - (y + self.theta) * log_ratio))

    def starting_mean(self, y: Floats, weights: Floats | float) -> Floats:
        return np.where(y == 0, 1 / 6, y)

    def log_density(
        self, y: Floats, mu: Floats, weights: Floats | float, dispersion: float
    ) -> Floats:
        return np.asarray(weights * dnbinom(y, self.theta, mu=mu, log=True))

    def random(
        self, mu: Floats, weights: Floats | float, dispersion: float, rng: np.random.Generator
    ) -> Floats:
        return rng.poisson(rng.gamma(self.theta, mu / self.theta)).astype(float)

    def within(self, other: Family) -> bool:
        same = super().within(other) and not self.likelihood_parameters
        return same or _estimates_theta(other, self.link)

    def spelling(self) -> str:
        link = "" if self.link.name == self.default_link else f', link = "{self.link.name}"'
        return f"negative.binomial({self.theta:.15g}{link})"


class EstimatedNegativeBinomial(NegativeBinomial):
    """With theta estimated, no further dispersion is, and the likelihood counts theta."""

    dispersion_is_known, likelihood_parameters, tested_by_default = True, 1, True


def _estimates_theta(family: Family, link: Link) -> bool:
    return isinstance(family, EstimatedNegativeBinomial) and family.link.name == link.name
