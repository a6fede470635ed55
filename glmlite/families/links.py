"""Links. Throughout, mu is the mean, eta = g(mu) the linear predictor, and slope d mu / d eta."""

from abc import ABC, abstractmethod
from math import inf

import numpy as np
from scipy import special

from glmlite.arrays import Floats
from glmlite.errors import ModelError, did_you_mean

# Probabilities stay this far inside (0, 1), as in R, so that weights and deviances are finite.
EPSILON = float(np.finfo(float).eps)
# Means can be tiny in the user's units; this is only small enough to cube.
SMALLEST_MEAN = 1e-100


class Link(ABC):
    """A link function. To add one, give it a `name`, `link` and `inverse`.

    >>> class LogLog(Link):
    ...     name = "loglog"
    ...     def link(self, mu):
    ...         return -np.log(-np.log(mu))
    ...     def inverse(self, eta):
    ...         mu = np.exp(-np.exp(-eta))
    ...         return mu, mu * np.exp(-eta)
    >>> LogLog().inverse(np.array([0.0]))[0]
    array([0.36787944])
    """

    name: str
    lowest_eta = -inf  # eta must stay above this

    @abstractmethod
    def link(self, mu: Floats) -> Floats:
        """eta from mu."""

    @abstractmethod
    def inverse(self, eta: Floats) -> tuple[Floats, Floats]:
        """mu and its slope, from eta."""

    def tail(self, eta: Floats) -> tuple[Floats, Floats] | None:
        """Where `inverse` rounds a probability off: log min(mu, 1 - mu), and its steepness."""
        return None

    def __repr__(self) -> str:
        return self.name


def _probability(mu: Floats, slope: Floats) -> tuple[Floats, Floats]:
    return np.minimum(np.maximum(mu, EPSILON), 1 - EPSILON), np.maximum(slope, EPSILON)


class Identity(Link):
    name = "identity"

    def link(self, mu: Floats) -> Floats:
        return mu

    def inverse(self, eta: Floats) -> tuple[Floats, Floats]:
        return eta, np.ones_like(eta)


class Log(Link):
    name = "log"

    def link(self, mu: Floats) -> Floats:
        return np.log(mu)

    def inverse(self, eta: Floats) -> tuple[Floats, Floats]:
        mu = np.maximum(np.exp(eta), SMALLEST_MEAN)
        return mu, mu


class Logit(Link):
    name = "logit"

    def link(self, mu: Floats) -> Floats:
        return np.log(mu / (1 - mu))

    def inverse(self, eta: Floats) -> tuple[Floats, Floats]:
        odds = np.exp(np.clip(eta, -36.0, 36.0))  # 36 is about -log(EPSILON)
        failure = 1 / (1 + odds)
        mu = odds * failure
        return mu, mu * failure

    def tail(self, eta: Floats) -> tuple[Floats, Floats]:
        return -np.abs(eta), np.ones_like(eta)


class Probit(Link):
    name = "probit"

    def link(self, mu: Floats) -> Floats:
        return np.asarray(special.ndtri(mu))

    def inverse(self, eta: Floats) -> tuple[Floats, Floats]:
        return _probability(special.ndtr(eta), np.exp(-0.5 * eta * eta) / np.sqrt(2 * np.pi))

    def tail(self, eta: Floats) -> tuple[Floats, Floats]:
        size = np.abs(eta)
        return special.log_ndtr(-size), np.sqrt(2 / np.pi) / special.erfcx(size / np.sqrt(2))


class Cauchit(Link):
    name = "cauchit"

    def link(self, mu: Floats) -> Floats:
        return np.tan(np.pi * (mu - 0.5))

    def inverse(self, eta: Floats) -> tuple[Floats, Floats]:
        return _probability(np.arctan2(1, -eta) / np.pi, 1 / (np.pi * (1 + eta * eta)))


class CLogLog(Link):
    name = "cloglog"

    def link(self, mu: Floats) -> Floats:
        return np.log(-np.log1p(-mu))

    def inverse(self, eta: Floats) -> tuple[Floats, Floats]:
        hazard = np.exp(np.minimum(eta, 700.0))
        return _probability(-np.expm1(-hazard), hazard * np.exp(-hazard))

    def tail(self, eta: Floats) -> tuple[Floats, Floats]:
        hazard = np.exp(np.maximum(eta, 0))
        return np.where(eta > 0, -hazard, eta), hazard


class Inverse(Link):
    name = "inverse"

    def link(self, mu: Floats) -> Floats:
        return 1 / mu

    def inverse(self, eta: Floats) -> tuple[Floats, Floats]:
        mu = 1 / eta
        return mu, -mu * mu


class Power(Link):
    """eta = mu ** exponent, for positive eta."""

    lowest_eta = 0.0

    def __init__(self, exponent: float, name: str | None = None) -> None:
        self.exponent = exponent
        self.name = name or f"mu^{round(exponent, 3):g}"

    def link(self, mu: Floats) -> Floats:
        return mu**self.exponent

    def inverse(self, eta: Floats) -> tuple[Floats, Floats]:
        mu = eta ** (1 / self.exponent)
        return mu, mu / (self.exponent * eta)


LINKS = {
    link.name: link
    for link in (
        Identity(),
        Log(),
        Logit(),
        Probit(),
        Cauchit(),
        CLogLog(),
        Inverse(),
        Power(0.5, "sqrt"),
        Power(-2, "1/mu^2"),
    )
}


def power(exponent: float = 1) -> Link:
    """R's `power()` link: eta = mu ** exponent, with 0 meaning the log.

    >>> power(1 / 3), power(0)
    (mu^0.333, log)
    """
    if not isinstance(exponent, int | float) or not np.isfinite(exponent):
        raise ModelError(f"The exponent of a power link must be a number, not {exponent!r}.")
    plain = {0.0: "log", 1.0: "identity", -1.0: "inverse"}
    return LINKS[plain[exponent]] if exponent in plain else Power(exponent)


def as_link(link: str | Link) -> Link:
    """The link of that name, or the link itself."""
    if isinstance(link, Link):
        return link
    if not isinstance(link, str) or link not in LINKS:
        raise ModelError(
            f"Unknown link {link!r}.{did_you_mean(str(link), LINKS)} "
            f"The links are {', '.join(LINKS)}, power(exponent), or a Link of your own."
        )
    return LINKS[link]
