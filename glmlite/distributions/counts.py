"""R's functions for the distributions of counts."""

import numpy as np

from glmlite.distributions.count_laws import Binomial, NegativeBinomial, Poisson
from glmlite.distributions.law import Seed, as_floats
from glmlite.distributions.special import Values
from glmlite.errors import ModelError


def _negative_binomial(size: Values, prob: Values, mu: Values) -> NegativeBinomial:
    if (prob is None) == (mu is None):
        raise ModelError("Give the negative binomial distribution either prob or mu.")
    if mu is None:
        prob = as_floats(prob)
        with np.errstate(all="ignore"):
            mu = as_floats(size) * (1 - prob) / prob
    return NegativeBinomial(size, mu)


def dpois(x: Values, lambda_: Values, log: bool = False) -> Values:
    """Probability mass of the Poisson distribution.

    >>> round(dpois(3, lambda_=2.5), 4)
    0.2138
    """
    return Poisson(lambda_).d(x, log)


def ppois(q: Values, lambda_: Values, lower_tail: bool = True, log_p: bool = False) -> Values:
    """Tail probability of the Poisson distribution.

    >>> round(ppois(3, lambda_=2.5), 4)
    0.7576
    """
    return Poisson(lambda_).p(q, lower_tail, log_p)


def qpois(p: Values, lambda_: Values, lower_tail: bool = True, log_p: bool = False) -> Values:
    """Quantile of the Poisson distribution.

    >>> round(qpois(0.95, lambda_=2.5), 4)
    5.0
    """
    return Poisson(lambda_).q(p, lower_tail, log_p)


def rpois(n: int, lambda_: Values, *, seed: Seed = None) -> Values:
    """Random values of the Poisson distribution.

    >>> rpois(5, lambda_=2.5, seed=1).shape
    (5,)
    """
    return Poisson(lambda_).r(n, seed)


def dbinom(x: Values, size: Values, prob: Values, log: bool = False) -> Values:
    """Probability mass of the binomial distribution.

    >>> round(dbinom(3, size=10, prob=0.2), 4)
    0.2013
    """
    return Binomial(size, prob).d(x, log)


def pbinom(
    q: Values, size: Values, prob: Values, lower_tail: bool = True, log_p: bool = False
) -> Values:
    """Tail probability of the binomial distribution.

    >>> round(pbinom(3, size=10, prob=0.2), 4)
    0.8791
    """
    return Binomial(size, prob).p(q, lower_tail, log_p)


def qbinom(
    p: Values, size: Values, prob: Values, lower_tail: bool = True, log_p: bool = False
) -> Values:
    """Quantile of the binomial distribution.

    >>> round(qbinom(0.95, size=10, prob=0.2), 4)
    4.0
    """
    return Binomial(size, prob).q(p, lower_tail, log_p)


def rbinom(n: int, size: Values, prob: Values, *, seed: Seed = None) -> Values:
    """Random values of the binomial distribution.

    >>> rbinom(5, size=10, prob=0.2, seed=1).shape
    (5,)
    """
    return Binomial(size, prob).r(n, seed)


def dnbinom(
    x: Values, size: Values, prob: Values = None, mu: Values = None, log: bool = False
) -> Values:
    """Probability mass of the negative binomial distribution.

    >>> round(dnbinom(4, size=2, mu=3), 4)
    0.1037
    """
    return _negative_binomial(size, prob, mu).d(x, log)


def pnbinom(
    q: Values,
    size: Values,
    prob: Values = None,
    mu: Values = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Values:
    """Tail probability of the negative binomial distribution.

    >>> round(pnbinom(4, size=2, mu=3), 4)
    0.7667
    """
    return _negative_binomial(size, prob, mu).p(q, lower_tail, log_p)


def qnbinom(
    p: Values,
    size: Values,
    prob: Values = None,
    mu: Values = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Values:
    """Quantile of the negative binomial distribution.

    >>> round(qnbinom(0.95, size=2, mu=3), 4)
    8.0
    """
    return _negative_binomial(size, prob, mu).q(p, lower_tail, log_p)


def rnbinom(
    n: int, size: Values, prob: Values = None, mu: Values = None, *, seed: Seed = None
) -> Values:
    """Random values of the negative binomial distribution.

    >>> rnbinom(5, size=2, mu=3, seed=1).shape
    (5,)
    """
    return _negative_binomial(size, prob, mu).r(n, seed)
