"""Links and families."""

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

__all__ = [
    "Binomial",
    "Family",
    "Gamma",
    "Gaussian",
    "InverseGaussian",
    "Link",
    "NegativeBinomial",
    "Poisson",
    "Quasi",
    "QuasiBinomial",
    "QuasiPoisson",
    "Tweedie",
    "power",
]
