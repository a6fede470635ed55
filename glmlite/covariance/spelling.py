"""Covariance structures by their names in R."""

from functools import lru_cache

from glmlite.covariance.correlation import Correlation
from glmlite.covariance.serial import CorAR1, CorARMA, CorCAR1
from glmlite.covariance.spatial import CorExp, CorGaus, CorRatio, CorSpher
from glmlite.covariance.symmetric import CorCompSymm, CorSymm
from glmlite.covariance.variance import (
    VarComb,
    VarConstPower,
    VarExp,
    VarFixed,
    Variance,
    VarIdent,
    VarPower,
)
from glmlite.errors import ModelError
from glmlite.formula.construction import Constructors, construct

_CORRELATIONS: Constructors = {
    "corAR1": CorAR1,
    "corARMA": CorARMA,
    "corCAR1": CorCAR1,
    "corCompSymm": CorCompSymm,
    "corSymm": CorSymm,
    "corExp": CorExp,
    "corGaus": CorGaus,
    "corRatio": CorRatio,
    "corSpher": CorSpher,
}
_VARIANCES: Constructors = {
    "varIdent": VarIdent,
    "varFixed": lambda value=None, form=None: VarFixed(value or form),
    "varPower": VarPower,
    "varExp": VarExp,
    "varConstPower": VarConstPower,
    "varComb": VarComb,
}


def as_correlation(correlation: object) -> Correlation | None:
    """The structure that an object or R's spelling stands for."""
    found = _correlation(correlation) if isinstance(correlation, str) else correlation
    if isinstance(found, Variance | VarComb):
        raise ModelError("That is a variance function: pass it as weights=, not correlation=.")
    if isinstance(found, type):
        raise ModelError("Call the structure, as in correlation=corAR1(form='~ time | id').")
    if not isinstance(found, Correlation | None):
        raise ModelError(
            "correlation must be a structure such as corAR1(form='~ time | id'), or R's spelling "
            f"of one in quotes, not {type(found).__name__}."
        )
    return found


def as_variances(weights: object) -> list[tuple[str, Variance]]:
    """The variance functions in `weights`, each with what prefixes its parameters' names."""
    found = _variance(weights) if isinstance(weights, str) else weights
    if isinstance(found, Correlation):
        raise ModelError("That is a correlation structure: pass it as correlation=, not weights=.")
    if isinstance(found, VarComb):
        return [(f"{name}.", function) for name, function in found.parts]
    if not isinstance(found, Variance | None):
        raise ModelError(
            "The weights of gls are a variance function such as varIdent(form='~ 1 | arm'), or "
            "R's spelling of one in quotes. For lm's weights w, write weights='~ 1/w'."
        )
    return [] if found is None else [("", found)]


@lru_cache(maxsize=64)
def _correlation(text: str) -> object:
    return construct(text, _CORRELATIONS, "correlation structure")


@lru_cache(maxsize=64)
def _variance(text: str) -> object:
    if text.lstrip().startswith("~"):
        return VarFixed(text)
    if text.partition("(")[0].strip() in _CORRELATIONS:
        return _correlation(text)
    is_call = "var" in text and "(" in text
    return construct(text, _VARIANCES, "variance function") if is_call else text
