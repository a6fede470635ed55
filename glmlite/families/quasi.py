"""Families given by their variance function alone."""

from math import inf

import numpy as np

from glmlite.arrays import Floats
from glmlite.errors import ModelError, check_choice
from glmlite.families.continuous import Gamma, Gaussian, InverseGaussian
from glmlite.families.counts import QuasiBinomial, QuasiPoisson
from glmlite.families.family import Family
from glmlite.families.links import Link

_BY_VARIANCE: dict[str, Family] = {
    "constant": Gaussian(),
    "mu(1-mu)": QuasiBinomial(),
    "mu": QuasiPoisson(),
    "mu^2": Gamma(),
    "mu^3": InverseGaussian(),
}


class Quasi(Family):
    """Any link with the variance "constant", "mu(1-mu)", "mu", "mu^2" or "mu^3".

    >>> Quasi("log", variance="mu^2")
    Family: quasi
    Link function: log
    """

    name = "quasi"

    def __init__(self, link: str | Link | None = None, variance: str = "constant") -> None:
        super().__init__(link)
        self.variance_name = str(variance).replace(" ", "")
        check_choice("variance", self.variance_name, _BY_VARIANCE)
        self._like = _BY_VARIANCE[self.variance_name]
        self.mean_range = self._like.mean_range
        self.response_reaches_range = self.variance_name != "mu^3"

    def variance(self, mu: Floats) -> Floats:
        return self._like.variance(mu)

    def unit_deviance(self, y: Floats, mu: Floats) -> Floats:
        if self.variance_name != "mu^2":
            return self._like.unit_deviance(y, mu)
        # A zero has no finite deviance here; R's figure for it is this one.
        zero = np.maximum(2 * (np.log(mu) - 1), 0)
        return np.where(y == 0, zero, self._like.unit_deviance(y, mu))

    def starting_mean(self, y: Floats, weights: Floats | float) -> Floats:
        return np.clip(y, 0.001, 0.999) if self.takes_trials else super().starting_mean(y, weights)

    def spelling(self) -> str:
        return f'quasi(link = "{self.link.name}", variance = "{self.variance_name}")'


class Tweedie(Family):
    """Variance mu ** power. Between 1 and 2 this suits a positive response with exact zeros.

    As in R's statmod, it has no likelihood, and so no AIC.

    >>> Tweedie(1.5)
    Family: Tweedie
    Link function: log
    """

    name, default_link, tested_by_default = "Tweedie", "log", False

    def __init__(self, power: float, link: str | Link | None = None) -> None:
        if not isinstance(power, int | float | np.number) or not (power == 0 or 1 <= power < inf):
            raise ModelError(f"A Tweedie power must be 0, or 1 or more, not {power!r}.")
        super().__init__(link)
        self.power = float(power)
        self.mean_range = (0 if power else -inf, inf)
        self.response_reaches_range = self.power < 2

    def variance(self, mu: Floats) -> Floats:
        return mu**self.power

    def unit_deviance(self, y: Floats, mu: Floats) -> Floats:
        if self.power in (1, 2):
            return _BY_VARIANCE["mu" if self.power == 1 else "mu^2"].unit_deviance(y, mu)
        one, two = 1 - self.power, 2 - self.power
        return np.asarray(2 * (y**two / (one * two) - mu**one * (y / one - mu / two)))

    def random(
        self, mu: Floats, weights: Floats | float, dispersion: float, rng: np.random.Generator
    ) -> Floats:
        if not 1 < self.power < 2:
            return super().random(mu, weights, dispersion, rng)
        scale, two = dispersion / weights, 2 - self.power
        claims = rng.poisson(mu**two / (scale * two))
        size = scale * (self.power - 1) * mu ** (self.power - 1)
        return rng.gamma(claims * two / (self.power - 1), size)

    @property
    def link_label(self) -> str:
        as_powers = {"log": "mu^0", "identity": "mu^1", "inverse": "mu^-1"}
        return as_powers.get(self.link.name, self.link.name)

    def spelling(self) -> str:
        return f'tweedie(var.power = {self.power:.15g}, link = "{self.link.name}")'
