"""What IRLS and the tests need to know about a response distribution."""

from abc import ABC, abstractmethod
from math import inf

import numpy as np

from glmlite.arrays import Floats
from glmlite.errors import ModelError
from glmlite.families.links import Link, as_link


class Family(ABC):
    """A variance function, a deviance and a link.

    To add a family, give it a `name`, `variance` and `unit_deviance`. With `log_density` it also
    has a likelihood and an AIC, and with `random` it can simulate.

    >>> class Quartic(Family):
    ...     name, default_link, mean_range = "quartic", "log", (0, np.inf)
    ...     def variance(self, mu):
    ...         return mu**4
    ...     def unit_deviance(self, y, mu):
    ...         return 1 / (3 * y**2) - 1 / mu**2 + 2 * y / (3 * mu**3)
    >>> Quartic()
    Family: quartic
    Link function: log
    """

    name: str
    default_link = "identity"
    mean_range = (-inf, inf)  # open: a mean stays strictly inside
    response_reaches_range = True  # whether y may equal an end of `mean_range`
    dispersion_is_known = False  # it is 1, so tests use z and chi-square, not t and F
    likelihood_parameters = 1  # estimated by the likelihood, besides the coefficients
    tested_by_default = True  # R's anova adds no test for the families of its add-on packages
    discrete = False  # the likelihood needs whole numbers

    def __init__(self, link: str | Link | None = None) -> None:
        self.link = as_link(self.default_link if link is None else link)

    @abstractmethod
    def variance(self, mu: Floats) -> Floats:
        """The variance of y, up to the dispersion."""

    @abstractmethod
    def unit_deviance(self, y: Floats, mu: Floats) -> Floats:
        """Each row's deviance, before weighting."""

    def starting_mean(self, y: Floats, weights: Floats | float) -> Floats:
        """Where IRLS starts."""
        return np.where(y == self.mean_range[0], y + 0.1, y)

    def log_density(
        self, y: Floats, mu: Floats, weights: Floats | float, dispersion: float
    ) -> Floats:
        """Each row's weighted log-likelihood; NaN for a family without one."""
        return np.full_like(y, np.nan)

    def likelihood_dispersion(self, deviance: float, n: int, total_weight: float) -> float:
        """The dispersion at which R evaluates the likelihood."""
        return deviance / total_weight

    def random(
        self, mu: Floats, weights: Floats | float, dispersion: float, rng: np.random.Generator
    ) -> Floats:
        """One draw of the response for each mean."""
        raise ModelError(f"The {self.name} family has no distribution to simulate from.")

    @property
    def has_likelihood(self) -> bool:
        """Whether `log_density` is defined."""
        return type(self).log_density is not Family.log_density

    @property
    def takes_trials(self) -> bool:
        """Whether the response is a proportion, so that factors and cbind(yes, no) fit."""
        return self.mean_range == (0, 1)

    @property
    def link_label(self) -> str:
        """The link as R's anova names it."""
        return self.link.name

    def within(self, other: "Family") -> bool:
        """Whether this family and link are `other`'s, or a special case of them."""
        return self.spelling() == other.spelling()

    def spelling(self) -> str:
        """The family as a `Call:` line shows it."""
        default = self.link.name == self.default_link
        return self.name if default else f'{self.name}(link = "{self.link.name}")'

    def __repr__(self) -> str:
        return f"Family: {self.name}\nLink function: {self.link.name}"


def y_log_ratio(y: Floats, mu: Floats) -> Floats:
    """y * log(y / mu), which is 0 where y is."""
    return y * np.log(np.fmax(y / mu, 1e-300))
