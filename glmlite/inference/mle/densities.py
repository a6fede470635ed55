"""The distributions that the right side of an `mle` formula can name."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from math import inf, pi

import numpy as np
from scipy.special import gammaln

from glmlite import distributions
from glmlite.arrays import Floats
from glmlite.distributions.law import is_whole
from glmlite.errors import FormulaError
from glmlite.formula import Call, Node, deparse

Range = tuple[float, float]
Moments = tuple[Floats | float, Floats | float]  # the mean and the variance

POSITIVE: Range = (0.0, inf)
_RANGES = dict.fromkeys(["sd", "sdlog", "scale", "rate", "shape", "shape1", "shape2"], POSITIVE)
_RANGES |= dict.fromkeys(["lambda_", "size", "mu", "df", "df1", "df2"], POSITIVE)
_RANGES |= {"prob": (0.0, 1.0)}
_signature = cache(inspect.signature)
_UNBOUNDED = ("dnorm", "dlogis", "dt", "dunif")


@dataclass(frozen=True)
class Density:
    """One of R's d functions, with its arguments matched to the expressions in a formula."""

    name: str
    arguments: Mapping[str, Node]

    @classmethod
    def of(cls, call: Call) -> "Density":
        """Match as R does: by name, then by position."""
        signature = _signature(getattr(distributions, call.function))
        known = [name for name in signature.parameters if name not in ("x", "log")]
        usage = f"The arguments of {call.function} are {', '.join(known).replace('_', '')}."
        arguments: dict[str, Node] = {}
        for name, node in zip(call.names, call.args, strict=True):
            if name is not None:
                keyword = "lambda_" if name == "lambda" else name
                if keyword not in known or keyword in arguments:
                    raise FormulaError(f"Unexpected argument '{name}' in {deparse(call)}. {usage}")
                arguments[keyword] = node
        unnamed = [node for name, node in zip(call.names, call.args, strict=True) if name is None]
        unfilled = [name for name in known if name not in arguments]
        if len(unnamed) > len(unfilled):
            raise FormulaError(f"{deparse(call)} has too many arguments. {usage}")
        arguments |= zip(unfilled, unnamed, strict=False)
        for name in known:
            if name not in arguments and signature.parameters[name].default is signature.empty:
                raise FormulaError(f"{deparse(call)} lacks '{name.strip('_')}'. {usage}")
        return cls(call.function, arguments)

    def range_of(self, argument: str) -> Range:
        """The values that an argument can take."""
        return _RANGES.get(argument, (-inf, inf))

    def admits(self, y: float) -> bool:
        """Whether some parameters could give this response."""
        if self.name in ("dpois", "dbinom", "dnbinom"):
            return bool(y >= 0 and is_whole(y))
        if self.name == "dbeta":
            return 0 < y < 1
        return y > 0 or self.name in _UNBOUNDED or (y == 0 and self.name == "dexp")

    def log(self, y: Floats, values: Mapping[str, Floats]) -> Floats:
        return np.asarray(getattr(distributions, self.name)(y, **values, log=True))

    def moments(self, values: Mapping[str, Floats]) -> Moments:
        """NaN where the distribution has none."""
        return MOMENTS[self.name](**values)

    def draw(self, n: int, values: Mapping[str, Floats], rng: np.random.Generator) -> Floats:
        """`n` values, over which the arguments are recycled."""
        return np.asarray(getattr(distributions, f"r{self.name[1:]}")(n, **values, seed=rng))


def _lognormal(meanlog: float = 0, sdlog: float = 1) -> Moments:
    mean = np.exp(meanlog + sdlog**2 / 2)
    return mean, mean**2 * np.expm1(sdlog**2)


def _gamma(shape: float, rate: float = 1, scale: float = 1) -> Moments:
    return shape * scale / rate, shape * (scale / rate) ** 2


def _weibull(shape: float, scale: float = 1) -> Moments:
    mean = scale * np.exp(gammaln(1 + 1 / shape))
    return mean, scale**2 * np.exp(gammaln(1 + 2 / shape)) - mean**2


def _beta(shape1: float, shape2: float) -> Moments:
    mean = shape1 / (shape1 + shape2)
    return mean, mean * (1 - mean) / (shape1 + shape2 + 1)


def _negative_binomial(size: float, prob: float = 0.5, mu: float | None = None) -> Moments:
    mean = size * (1 - prob) / prob if mu is None else mu
    return mean, mean + mean**2 / size


def _t(df: float, ncp: float = 0) -> Moments:
    ratio = np.sqrt(df / 2) * np.exp(gammaln((df - 1) / 2) - gammaln(df / 2))
    mean = np.where(df > 1, ncp * ratio, np.nan)
    return mean, np.where(df > 2, df * (1 + ncp**2) / (df - 2) - mean**2, np.nan)


def _f(df1: float, df2: float, ncp: float = 0) -> Moments:
    mean = np.where(df2 > 2, df2 * (df1 + ncp) / (df1 * (df2 - 2)), np.nan)
    excess = 1 + (df1 + 2 * ncp) * (df2 - 2) / (df1 + ncp) ** 2
    return mean, np.where(df2 > 4, 2 * mean**2 * excess / (df2 - 4), np.nan)


MOMENTS: dict[str, Callable[..., Moments]] = {
    "dnorm": lambda mean=0, sd=1: (mean, sd**2),
    "dlnorm": _lognormal,
    "dlogis": lambda location=0, scale=1: (location, (pi * scale) ** 2 / 3),
    "dunif": lambda min=0, max=1: ((min + max) / 2, (max - min) ** 2 / 12),
    "dexp": lambda rate=1: (1 / rate, 1 / rate**2),
    "dgamma": _gamma,
    "dweibull": _weibull,
    "dbeta": _beta,
    "dpois": lambda lambda_: (lambda_, lambda_),
    "dbinom": lambda size, prob: (size * prob, size * prob * (1 - prob)),
    "dnbinom": _negative_binomial,
    "dt": _t,
    "dchisq": lambda df, ncp=0: (df + ncp, 2 * (df + 2 * ncp)),
    "df": _f,
}
