"""R's functions for the distributions of test statistics."""

from glmlite.distributions.continuous_laws import Gamma
from glmlite.distributions.law import Law, Seed, as_floats
from glmlite.distributions.special import Values
from glmlite.distributions.statistic_laws import (
    FisherF,
    NoncentralChiSquare,
    NoncentralF,
    NoncentralT,
    StudentT,
)
from glmlite.distributions.tukey import StudentizedRange


def _is_central(ncp: Values) -> bool:
    return isinstance(ncp, float | int) and ncp == 0


def _t(df: Values, ncp: Values) -> Law:
    return StudentT(df) if _is_central(ncp) else NoncentralT(df, ncp)


def _chisq(df: Values, ncp: Values) -> Law:
    return Gamma(as_floats(df) / 2, 2) if _is_central(ncp) else NoncentralChiSquare(df, ncp)


def _f(df1: Values, df2: Values, ncp: Values) -> Law:
    return FisherF(df1, df2) if _is_central(ncp) else NoncentralF(df1, df2, ncp)


def dt(x: Values, df: Values, ncp: Values = 0, log: bool = False) -> Values:
    """Density of the t distribution.

    >>> round(dt(1.5, df=7), 4)
    0.1263
    """
    return _t(df, ncp).d(x, log)


def pt(
    q: Values, df: Values, ncp: Values = 0, lower_tail: bool = True, log_p: bool = False
) -> Values:
    """Tail probability of the t distribution.

    >>> round(pt(1.5, df=7), 4)
    0.9114
    """
    return _t(df, ncp).p(q, lower_tail, log_p)


def qt(
    p: Values, df: Values, ncp: Values = 0, lower_tail: bool = True, log_p: bool = False
) -> Values:
    """Quantile of the t distribution.

    >>> round(qt(0.95, df=7), 4)
    1.8946
    """
    return _t(df, ncp).q(p, lower_tail, log_p)


def rt(n: int, df: Values, ncp: Values = 0, *, seed: Seed = None) -> Values:
    """Random values of the t distribution.

    >>> rt(5, df=7, seed=1).shape
    (5,)
    """
    return _t(df, ncp).r(n, seed)


def dchisq(x: Values, df: Values, ncp: Values = 0, log: bool = False) -> Values:
    """Density of the chi-square distribution.

    >>> round(dchisq(6, df=3), 4)
    0.0487
    """
    return _chisq(df, ncp).d(x, log)


def pchisq(
    q: Values, df: Values, ncp: Values = 0, lower_tail: bool = True, log_p: bool = False
) -> Values:
    """Tail probability of the chi-square distribution.

    >>> round(pchisq(6, df=3), 4)
    0.8884
    """
    return _chisq(df, ncp).p(q, lower_tail, log_p)


def qchisq(
    p: Values, df: Values, ncp: Values = 0, lower_tail: bool = True, log_p: bool = False
) -> Values:
    """Quantile of the chi-square distribution.

    >>> round(qchisq(0.95, df=3), 4)
    7.8147
    """
    return _chisq(df, ncp).q(p, lower_tail, log_p)


def rchisq(n: int, df: Values, ncp: Values = 0, *, seed: Seed = None) -> Values:
    """Random values of the chi-square distribution.

    >>> rchisq(5, df=3, seed=1).shape
    (5,)
    """
    return _chisq(df, ncp).r(n, seed)


def df(x: Values, df1: Values, df2: Values, ncp: Values = 0, log: bool = False) -> Values:
    """Density of the F distribution.

    >>> round(df(4, df1=2, df2=10), 4)
    0.0294
    """
    return _f(df1, df2, ncp).d(x, log)


def pf(
    q: Values,
    df1: Values,
    df2: Values,
    ncp: Values = 0,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Values:
    """Tail probability of the F distribution.

    >>> round(pf(4, df1=2, df2=10), 4)
    0.9471
    """
    return _f(df1, df2, ncp).p(q, lower_tail, log_p)


def qf(
    p: Values,
    df1: Values,
    df2: Values,
    ncp: Values = 0,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Values:
    """Quantile of the F distribution.

    >>> round(qf(0.95, df1=2, df2=10), 4)
    4.1028
    """
    return _f(df1, df2, ncp).q(p, lower_tail, log_p)


def rf(n: int, df1: Values, df2: Values, ncp: Values = 0, *, seed: Seed = None) -> Values:
    """Random values of the F distribution.

    >>> rf(5, df1=2, df2=10, seed=1).shape
    (5,)
    """
    return _f(df1, df2, ncp).r(n, seed)


def ptukey(
    q: Values,
    nmeans: Values,
    df: Values,
    nranges: Values = 1,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Values:
    """Tail probability of the studentized range distribution.

    >>> round(ptukey(3.5, nmeans=3, df=12), 4)
    0.93
    """
    return StudentizedRange(nmeans, df, nranges).p(q, lower_tail, log_p)


def qtukey(
    p: Values,
    nmeans: Values,
    df: Values,
    nranges: Values = 1,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Values:
    """Quantile of the studentized range distribution.

    >>> round(qtukey(0.95, nmeans=3, df=12), 4)
    3.7729
    """
    return StudentizedRange(nmeans, df, nranges).q(p, lower_tail, log_p)
