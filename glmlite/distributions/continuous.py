"""R's functions for the continuous distributions that model a response."""

import numpy as np

from glmlite.distributions.continuous_laws import (
    Beta,
    Gamma,
    Logistic,
    LogNormal,
    Normal,
    Uniform,
    Weibull,
)
from glmlite.distributions.law import Seed, as_floats
from glmlite.distributions.special import Values
from glmlite.errors import ModelError


def _reciprocal(rate: Values) -> Values:
    with np.errstate(all="ignore"):
        return 1 / as_floats(rate)


def _gamma(shape: Values, rate: Values, scale: Values) -> Gamma:
    if rate is None:
        return Gamma(shape, 1 if scale is None else scale)
    if scale is not None:
        raise ModelError("Give the gamma distribution rate or scale, not both.")
    return Gamma(shape, _reciprocal(rate))


def dnorm(x: Values, mean: Values = 0, sd: Values = 1, log: bool = False) -> Values:
    """Density of the normal distribution.

    >>> round(dnorm(112, mean=100, sd=15), 4)
    0.0193
    """
    return Normal(mean, sd).d(x, log)


def pnorm(
    q: Values, mean: Values = 0, sd: Values = 1, lower_tail: bool = True, log_p: bool = False
) -> Values:
    """Tail probability of the normal distribution.

    >>> round(pnorm(112, mean=100, sd=15), 4)
    0.7881
    """
    return Normal(mean, sd).p(q, lower_tail, log_p)


def qnorm(
    p: Values, mean: Values = 0, sd: Values = 1, lower_tail: bool = True, log_p: bool = False
) -> Values:
    """Quantile of the normal distribution.

    >>> round(qnorm(0.95, mean=100, sd=15), 4)
    124.6728
    """
    return Normal(mean, sd).q(p, lower_tail, log_p)


def rnorm(n: int, mean: Values = 0, sd: Values = 1, *, seed: Seed = None) -> Values:
    """Random values of the normal distribution.

    >>> rnorm(5, mean=100, sd=15, seed=1).shape
    (5,)
    """
    return Normal(mean, sd).r(n, seed)


def dlnorm(x: Values, meanlog: Values = 0, sdlog: Values = 1, log: bool = False) -> Values:
    """Density of the log-normal distribution.

    >>> round(dlnorm(2, sdlog=0.5), 4)
    0.1526
    """
    return LogNormal(meanlog, sdlog).d(x, log)


def plnorm(
    q: Values, meanlog: Values = 0, sdlog: Values = 1, lower_tail: bool = True, log_p: bool = False
) -> Values:
    """Tail probability of the log-normal distribution.

    >>> round(plnorm(2, sdlog=0.5), 4)
    0.9172
    """
    return LogNormal(meanlog, sdlog).p(q, lower_tail, log_p)


def qlnorm(
    p: Values, meanlog: Values = 0, sdlog: Values = 1, lower_tail: bool = True, log_p: bool = False
) -> Values:
    """Quantile of the log-normal distribution.

    >>> round(qlnorm(0.95, sdlog=0.5), 4)
    2.276
    """
    return LogNormal(meanlog, sdlog).q(p, lower_tail, log_p)


def rlnorm(n: int, meanlog: Values = 0, sdlog: Values = 1, *, seed: Seed = None) -> Values:
    """Random values of the log-normal distribution.

    >>> rlnorm(5, sdlog=0.5, seed=1).shape
    (5,)
    """
    return LogNormal(meanlog, sdlog).r(n, seed)


def dlogis(x: Values, location: Values = 0, scale: Values = 1, log: bool = False) -> Values:
    """Density of the logistic distribution.

    >>> round(dlogis(1, scale=2), 4)
    0.1175
    """
    return Logistic(location, scale).d(x, log)


def plogis(
    q: Values, location: Values = 0, scale: Values = 1, lower_tail: bool = True, log_p: bool = False
) -> Values:
    """Tail probability of the logistic distribution.

    >>> round(plogis(1, scale=2), 4)
    0.6225
    """
    return Logistic(location, scale).p(q, lower_tail, log_p)


def qlogis(
    p: Values, location: Values = 0, scale: Values = 1, lower_tail: bool = True, log_p: bool = False
) -> Values:
    """Quantile of the logistic distribution.

    >>> round(qlogis(0.95, scale=2), 4)
    5.8889
    """
    return Logistic(location, scale).q(p, lower_tail, log_p)


def rlogis(n: int, location: Values = 0, scale: Values = 1, *, seed: Seed = None) -> Values:
    """Random values of the logistic distribution.

    >>> rlogis(5, scale=2, seed=1).shape
    (5,)
    """
    return Logistic(location, scale).r(n, seed)


def dunif(x: Values, min: Values = 0, max: Values = 1, log: bool = False) -> Values:
    """Density of the uniform distribution.

    >>> round(dunif(3, min=2, max=10), 4)
    0.125
    """
    return Uniform(min, max).d(x, log)


def punif(
    q: Values, min: Values = 0, max: Values = 1, lower_tail: bool = True, log_p: bool = False
) -> Values:
    """Tail probability of the uniform distribution.

    >>> round(punif(3, min=2, max=10), 4)
    0.125
    """
    return Uniform(min, max).p(q, lower_tail, log_p)


def qunif(
    p: Values, min: Values = 0, max: Values = 1, lower_tail: bool = True, log_p: bool = False
) -> Values:
    """Quantile of the uniform distribution.

    >>> round(qunif(0.95, min=2, max=10), 4)
    9.6
    """
    return Uniform(min, max).q(p, lower_tail, log_p)


def runif(n: int, min: Values = 0, max: Values = 1, *, seed: Seed = None) -> Values:
    """Random values of the uniform distribution.

    >>> runif(5, min=2, max=10, seed=1).shape
    (5,)
    """
    return Uniform(min, max).r(n, seed)


def dexp(x: Values, rate: Values = 1, log: bool = False) -> Values:
    """Density of the exponential distribution.

    >>> round(dexp(1, rate=2), 4)
    0.2707
    """
    return Weibull(1, _reciprocal(rate)).d(x, log)


def pexp(q: Values, rate: Values = 1, lower_tail: bool = True, log_p: bool = False) -> Values:
    """Tail probability of the exponential distribution.

    >>> round(pexp(1, rate=2), 4)
    0.8647
    """
    return Weibull(1, _reciprocal(rate)).p(q, lower_tail, log_p)


def qexp(p: Values, rate: Values = 1, lower_tail: bool = True, log_p: bool = False) -> Values:
    """Quantile of the exponential distribution.

    >>> round(qexp(0.95, rate=2), 4)
    1.4979
    """
    return Weibull(1, _reciprocal(rate)).q(p, lower_tail, log_p)


def rexp(n: int, rate: Values = 1, *, seed: Seed = None) -> Values:
    """Random values of the exponential distribution.

    >>> rexp(5, rate=2, seed=1).shape
    (5,)
    """
    return Weibull(1, _reciprocal(rate)).r(n, seed)


def dgamma(
    x: Values, shape: Values, rate: Values = None, scale: Values = None, log: bool = False
) -> Values:
    """Density of the gamma distribution.

    >>> round(dgamma(2, shape=3, rate=2), 4)
    0.2931
    """
    return _gamma(shape, rate, scale).d(x, log)


def pgamma(
    q: Values,
    shape: Values,
    rate: Values = None,
    scale: Values = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Values:
    """Tail probability of the gamma distribution.

    >>> round(pgamma(2, shape=3, rate=2), 4)
    0.7619
    """
    return _gamma(shape, rate, scale).p(q, lower_tail, log_p)


def qgamma(
    p: Values,
    shape: Values,
    rate: Values = None,
    scale: Values = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Values:
    """Quantile of the gamma distribution.

    >>> round(qgamma(0.95, shape=3, rate=2), 4)
    3.1479
    """
    return _gamma(shape, rate, scale).q(p, lower_tail, log_p)


def rgamma(
    n: int, shape: Values, rate: Values = None, scale: Values = None, *, seed: Seed = None
) -> Values:
    """Random values of the gamma distribution.

    >>> rgamma(5, shape=3, rate=2, seed=1).shape
    (5,)
    """
    return _gamma(shape, rate, scale).r(n, seed)


def dweibull(x: Values, shape: Values, scale: Values = 1, log: bool = False) -> Values:
    """Density of the Weibull distribution.

    >>> round(dweibull(2, shape=2, scale=3), 4)
    0.285
    """
    return Weibull(shape, scale).d(x, log)


def pweibull(
    q: Values, shape: Values, scale: Values = 1, lower_tail: bool = True, log_p: bool = False
) -> Values:
    """Tail probability of the Weibull distribution.

    >>> round(pweibull(2, shape=2, scale=3), 4)
    0.3588
    """
    return Weibull(shape, scale).p(q, lower_tail, log_p)


def qweibull(
    p: Values, shape: Values, scale: Values = 1, lower_tail: bool = True, log_p: bool = False
) -> Values:
    """Quantile of the Weibull distribution.

    >>> round(qweibull(0.95, shape=2, scale=3), 4)
    5.1925
    """
    return Weibull(shape, scale).q(p, lower_tail, log_p)


def rweibull(n: int, shape: Values, scale: Values = 1, *, seed: Seed = None) -> Values:
    """Random values of the Weibull distribution.

    >>> rweibull(5, shape=2, scale=3, seed=1).shape
    (5,)
    """
    return Weibull(shape, scale).r(n, seed)


def dbeta(x: Values, shape1: Values, shape2: Values, log: bool = False) -> Values:
    """Density of the beta distribution.

    >>> round(dbeta(0.3, shape1=2, shape2=5), 4)
    2.1609
    """
    return Beta(shape1, shape2).d(x, log)


def pbeta(
    q: Values, shape1: Values, shape2: Values, lower_tail: bool = True, log_p: bool = False
) -> Values:
    """Tail probability of the beta distribution.

    >>> round(pbeta(0.3, shape1=2, shape2=5), 4)
    0.5798
    """
    return Beta(shape1, shape2).p(q, lower_tail, log_p)


def qbeta(
    p: Values, shape1: Values, shape2: Values, lower_tail: bool = True, log_p: bool = False
) -> Values:
    """Quantile of the beta distribution.

    >>> round(qbeta(0.95, shape1=2, shape2=5), 4)
    0.5818
    """
    return Beta(shape1, shape2).q(p, lower_tail, log_p)


def rbeta(n: int, shape1: Values, shape2: Values, *, seed: Seed = None) -> Values:
    """Random values of the beta distribution.

    >>> rbeta(5, shape1=2, shape2=5, seed=1).shape
    (5,)
    """
    return Beta(shape1, shape2).r(n, seed)
