"""P-values and critical values that hold for a whole family of tests."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import expm1, log, sqrt

import numpy as np

from glmlite.arrays import Floats
from glmlite.distributions import pf, pt, ptukey, qf, qt, qtukey
from glmlite.inference.hypotheses.max_t import MaxT
from glmlite.inference.wald import critical_value

FROM_PVALUES = ("bonferroni", "holm", "sidak", "BH", "fdr", "none")


@dataclass(frozen=True)
class Adjustment:
    """A `method` for a family of statistics whose covariance has this `root`."""

    method: str
    root: Floats
    df: float
    two_sided: bool = True
    means: int = 2  # for "tukey" and "scheffe": how many means are being compared

    @property
    def interval_method(self) -> str:
        """Stepwise methods have no intervals of their own, and take Bonferroni's."""
        return "bonferroni" if self.method in ("holm", "BH", "fdr") else self.method

    @cached_property
    def _largest(self) -> MaxT | None:
        varies = self.root.any(axis=1) & np.isfinite(self.root).all(axis=1)
        if self.method not in ("single-step", "mvt") or not varies.any():
            return None
        return MaxT(self.root[varies], self.df, self.two_sided)

    def pvalues(self, statistics: Floats, own_df: Floats | None = None) -> Floats:
        """Adjusted p-values. One-sided statistics count against the null when they are large."""
        sizes = np.abs(statistics) if self.two_sided else statistics
        df = self.df if own_df is None else own_df
        if self._largest:
            return self._largest.upper_tail(sizes)
        if self.method == "tukey" and self.means > 2:
            return np.asarray(ptukey(sqrt(2) * sizes, self.means, df, lower_tail=False))
        if self.method == "scheffe":
            rank = self.means - 1
            return np.asarray(pf(sizes**2 / rank, rank, df, lower_tail=False))
        return adjusted(np.asarray(pt(-sizes, df)) * (1 + self.two_sided), self.method)

    def critical_value(self, level: float) -> float:
        """The multiple of a standard error at which all intervals cover with chance `level`."""
        critical_value(level, self.df)  # refuses a bad level
        method, alpha, count = self.interval_method, 1 - level, max(len(self.root), 1)
        if self._largest:
            return self._largest.quantile(level)
        if method == "tukey" and self.means > 2:
            return float(qtukey(alpha, self.means, self.df, lower_tail=False)) / sqrt(2)
        if method == "scheffe":
            return sqrt((self.means - 1) * qf(level, self.means - 1, self.df))
        if method == "bonferroni":
            alpha /= count
        elif method == "sidak":
            alpha = -expm1(log(level) / count)
        return -float(qt(alpha / (1 + self.two_sided), self.df))

    def critical_values(self, level: float, own_df: Floats) -> Floats:
        """As `critical_value`, for statistics that each have their own degrees of freedom."""
        distinct, positions = np.unique(own_df, return_inverse=True)
        each = (self if df == self.df else replace(self, df=df) for df in distinct.tolist())
        return np.array([adjustment.critical_value(level) for adjustment in each])[positions]


def adjusted(pvalues: Floats, method: str) -> Floats:
    """R's `p.adjust`, with Sidak's method too."""
    count, order = len(pvalues), np.argsort(pvalues)
    result = pvalues.copy()
    if method == "bonferroni":
        result *= count
    elif method == "sidak":
        with np.errstate(divide="ignore"):
            result = -np.expm1(count * np.log1p(-pvalues))
    elif method == "holm":
        result[order] = np.maximum.accumulate(pvalues[order] * np.arange(count, 0, -1))
    elif method in ("BH", "fdr"):
        falling = order[::-1]
        result[falling] = np.fmin.accumulate(pvalues[falling] * count / np.arange(count, 0, -1))
    return np.minimum(result, 1)
