"""Formulas for the distributions of test statistics."""

import numpy as np
from scipy import special

from glmlite.distributions.law import Law
from glmlite.distributions.special import (
    ENDLESS,
    FAR_TAIL,
    LOG_ROOT_2PI,
    Values,
    beta_inverse,
    beta_tail,
    capped,
    far_log_beta_tail,
    log_binomial,
    log_poisson,
    patch,
    select,
)


class StudentT(Law):
    """Parameter (df,)."""

    def is_regular(self) -> Values:
        return self.parameters[0] > 0

    def log_density(self, x: Values) -> Values:
        half = capped(self.parameters[0]) / 2
        # log(gamma(half + 1/2) / gamma(half) / sqrt(half)), in terms that do not cancel
        ratio = log_poisson(half, half) - log_poisson(half - 0.5, half)
        return ratio - LOG_ROOT_2PI - (half + 0.5) * np.log1p(x * x / (2 * half))

    def tail(self, lower: bool, x: Values) -> Values:
        return special.stdtr(capped(self.parameters[0]), x if lower else -x)

    def far_log_tail(self, lower: bool, x: Values) -> Values:
        df = capped(self.parameters[0])
        total = df + x * x
        value = far_log_beta_tail(True, df / total, x * x / total, df / 2, np.float64(0.5))
        value = select(df == ENDLESS, special.log_ndtr(-abs(x)), value - np.log(2))
        return select(abs(x) > 1e100, _log_power_tail(x, df), value)

    def inverse(self, lower: bool, p: Values) -> Values:
        x = special.stdtrit(capped(self.parameters[0]), p)
        return self._patch(x if lower else 0.0 - x, p < FAR_TAIL, Law.inverse, lower, p)

    def draw(self, rng: np.random.Generator, n: int) -> Values:
        return rng.standard_t(capped(self.parameters[0]), n)


def two_sided(statistics: Values, df: float) -> Values:
    """2 * pt(-abs(statistics), df), without the checks that would show in a small fit's time."""
    return 2 * special.stdtr(min(df, ENDLESS) or np.nan, -np.abs(statistics))


def _log_power_tail(x: Values, df: Values) -> Values:
    """The log tail of t where x * x would overflow."""
    return df * (np.log(df) / 2 - np.log(abs(x))) - special.betaln(df / 2, 0.5) - np.log(df)


class FisherF(Law):
    """Parameters (df1, df2)."""

    low = 0.0

    def is_regular(self) -> Values:
        df1, df2 = self.parameters
        return (df1 > 0) & (df2 > 0)

    def _halves(self) -> tuple[Values, Values]:
        df1, df2 = self.parameters
        return capped(df1) / 2, capped(df2) / 2

    def _as_beta(self, x: Values) -> tuple[Values, ...]:
        a, b = self._halves()
        total = x + b / a
        return x / total, b / a / total, a, b

    def log_density(self, x: Values) -> Values:
        p, q, a, b = self._as_beta(x)
        value = log_binomial(a, b, p, q) + np.log(a * b / (a + b)) - np.log(x)
        return select(x == 0, special.xlogy(a - 1, 0), value)

    def tail(self, lower: bool, x: Values) -> Values:
        return beta_tail(lower, *self._as_beta(x))

    def far_log_tail(self, lower: bool, x: Values) -> Values:
        return far_log_beta_tail(lower, *self._as_beta(x))

    def inverse(self, lower: bool, p: Values) -> Values:
        a, b = self._halves()
        x = beta_inverse(lower, p, a, b)
        rest = patch(1 - x, x > 0.99, lambda *args: beta_inverse(not lower, *args), p, b, a)
        # SciPy's inverse is also unreliable for endless degrees of freedom.
        return self._patch(b / a * x / rest, (p < FAR_TAIL) | (a + b > 1e12), Law.inverse, lower, p)

    def draw(self, rng: np.random.Generator, n: int) -> Values:
        a, b = self._halves()
        return rng.f(2 * a, 2 * b, n)


class Noncentral(Law):
    """A law from scipy.stats whose parameters are degrees of freedom, then ncp."""

    name: str
    low = 0.0

    def _scipy(self, method: str, *args: Values, **options: Values) -> Values:
        from scipy import stats

        *dfs, ncp = self.parameters
        # Beyond this the series behind these laws lose more digits than the limit gains.
        shapes = (*(np.minimum(df, 1e10) for df in dfs), ncp)
        return getattr(getattr(stats, self.name), method)(*args, *shapes, **options)

    def is_regular(self) -> Values:
        *dfs, ncp = self.parameters
        return (np.minimum(dfs[0], dfs[-1]) > 0) & (ncp >= self.low) & np.isfinite(ncp)

    def log_density(self, x: Values) -> Values:
        return np.log(self._scipy("pdf", x))

    def tail(self, lower: bool, x: Values) -> Values:
        return self._scipy("cdf" if lower else "sf", x)

    def inverse(self, lower: bool, p: Values) -> Values:
        return self._scipy("ppf" if lower else "isf", p)

    def draw(self, rng: np.random.Generator, n: int) -> Values:
        return self._scipy("rvs", size=n, random_state=rng)


class NoncentralT(Noncentral):
    """Parameters (df, ncp)."""

    name, low = "nct", -np.inf


class NoncentralChiSquare(Noncentral):
    """Parameters (df, ncp)."""

    name = "ncx2"


class NoncentralF(Noncentral):
    """Parameters (df1, df2, ncp)."""

    name = "ncf"
