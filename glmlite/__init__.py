"""R's modelling workflow in Python: paste the formula, get R's numbers and R's printout.

>>> from glmlite import lm
>>> from glmlite.datasets import dataIQ
>>> round(lm("perf ~ iq", dataIQ).sigma, 4)
0.6244
"""

import importlib
import typing

from glmlite import advice
from glmlite.families import (
    Binomial,
    Family,
    Gamma,
    Gaussian,
    InverseGaussian,
    Link,
    NegativeBinomial,
    Poisson,
    Quasi,
    QuasiBinomial,
    QuasiPoisson,
    Tweedie,
)
from glmlite.models.functions import anova, summary, update
from glmlite.models.glm import glm
from glmlite.models.lm import lm
from glmlite.models.matrix import model_matrix

if typing.TYPE_CHECKING:
    from glmlite.covariance import (
        corAR1,
        corARMA,
        corCAR1,
        corCompSymm,
        corExp,
        corGaus,
        corRatio,
        corSpher,
        corSymm,
        varComb,
        varConstPower,
        varExp,
        varFixed,
        varIdent,
        varPower,
    )
    from glmlite.frame.reading.opening import open_table, read_data
    from glmlite.models.criteria import aic, bic
    from glmlite.models.glm_nb import glm_nb
    from glmlite.models.gls import gls
    from glmlite.models.mle import mle
    from glmlite.models.tabulating import model_table
    from glmlite.plots.bias import estimator_bias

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
    "aic",
    "anova",
    "bic",
    "corAR1",
    "corARMA",
    "corCAR1",
    "corCompSymm",
    "corExp",
    "corGaus",
    "corRatio",
    "corSpher",
    "corSymm",
    "estimator_bias",
    "glm",
    "glm_nb",
    "gls",
    "lm",
    "mle",
    "model_matrix",
    "model_table",
    "open_table",
    "read_data",
    "summary",
    "update",
    "varComb",
    "varConstPower",
    "varExp",
    "varFixed",
    "varIdent",
    "varPower",
]

# These load on first use, so that a script with only lm and glm does not wait for them.
_HOMES = {
    "open_table": "frame.reading.opening",
    "read_data": "frame.reading.opening",
    "aic": "models.criteria",
    "bic": "models.criteria",
    "glm_nb": "models.glm_nb",
    "gls": "models.gls",
    "mle": "models.mle",
    "model_table": "models.tabulating",
    "estimator_bias": "plots.bias",
    **{name: "covariance" for name in __all__ if name.startswith(("cor", "var"))},
}


def __dir__() -> list[str]:
    return __all__


if not typing.TYPE_CHECKING:  # which would take every misspelling for a name

    def __getattr__(name: str) -> object:
        if name in ("covariance", "plots"):
            return importlib.import_module(f"glmlite.{name}")
        if name not in _HOMES:
            raise advice.no_attribute("glmlite", name, __all__)
        globals()[name] = getattr(importlib.import_module(f"glmlite.{_HOMES[name]}"), name)
        return globals()[name]
