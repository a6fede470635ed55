"""Families by their names in R."""

from functools import lru_cache

from glmlite.errors import ModelError
from glmlite.families.continuous import Gamma, Gaussian, InverseGaussian
from glmlite.families.counts import (
    Binomial,
    NegativeBinomial,
    Poisson,
    QuasiBinomial,
    QuasiPoisson,
)
from glmlite.families.family import Family
from glmlite.families.links import Link, power
from glmlite.families.quasi import Quasi, Tweedie
from glmlite.formula.construction import Constructors, construct


def _tweedie(
    var_power: float = 0, link_power: float | None = None, link: str | Link | None = None
) -> Tweedie:
    """statmod's spelling, whose default is the canonical link."""
    family = Tweedie(var_power)
    return Tweedie(var_power, link or power(1 - family.power if link_power is None else link_power))


_CONSTRUCTORS: Constructors = {
    "gaussian": Gaussian,
    "poisson": Poisson,
    "binomial": Binomial,
    "Gamma": Gamma,
    "inverse.gaussian": InverseGaussian,
    "quasipoisson": QuasiPoisson,
    "quasibinomial": QuasiBinomial,
    "quasi": Quasi,
    "negative.binomial": NegativeBinomial,
    "tweedie": _tweedie,
    "power": power,
}


def as_family(family: "str | Family | type[Family] | None") -> Family:
    """The family that an object, a class or R's spelling stands for. None is the Gaussian."""
    found: object = family
    if family is None or isinstance(family, str):
        found = _spelled(family or "gaussian")
    elif isinstance(family, type) and issubclass(family, Family):
        found = family()
    if not isinstance(found, Family):
        raise ModelError(
            f"family must be a glmlite family such as Poisson(), or R's spelling of one such as "
            f"\"binomial(link = 'probit')\", not {family!r}."
        )
    return found


@lru_cache(maxsize=64)
def _spelled(text: str) -> object:
    return construct(text, _CONSTRUCTORS, "family")
