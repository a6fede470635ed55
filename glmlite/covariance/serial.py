"""Correlation structures for series in time."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import expit

from glmlite.arrays import Bools, Floats, Ints
from glmlite.covariance.correlation import Correlation
from glmlite.covariance.groups import MOST_DENSE_ENTRIES, Groups
from glmlite.covariance.kalman import Innovations, Process
from glmlite.covariance.spatial import log_ranges
from glmlite.covariance.whitening import Markov, Whitener
from glmlite.errors import DataError, LimitError, ModelError
from glmlite.frame import ModelFrame

MOST_ORDER = 24
# Up to this length, a Cholesky factor for each pattern is quicker than the filter.
SHORT_SERIES = 150


@dataclass(frozen=True, repr=False)
class CorARMA(Correlation):
    """An ARMA(p, q) process over whole-numbered times. `value` lists the Phis, then the Thetas.

    >>> CorARMA(form="~ year", p=1, q=1)
    corARMA(form='~ year', p=1, q=1)
    """

    p: int = 0
    q: int = 0

    domain = "those of a stationary and invertible process"

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.p in range(MOST_ORDER + 1) and self.q in range(MOST_ORDER + 1)):
            raise ModelError(f"In corARMA(), p and q must be whole numbers from 0 to {MOST_ORDER}.")
        if self.p + self.q == 0:
            raise ModelError("corARMA needs an order: give p, q or both, as in corARMA(p = 2).")
        object.__setattr__(self, "p", int(self.p))
        object.__setattr__(self, "q", int(self.q))

    def located(self, frame: ModelFrame, codes: Ints) -> Groups:
        groups = super().located(frame, codes)
        gaps = groups.gaps[0][1:]
        if (gaps % 1).any() or (gaps > 2.0**53).any():
            raise DataError(
                f"{self.name} needs whole-numbered times, but {self.parsed.covariate_text} has a "
                f"step of {gaps[(gaps % 1).argmax()]:g}. Use corCAR1 for continuous time."
            )
        if (order := max(self.p, self.q + 1)) > 2 and frame.n * order**2 > 2 * MOST_DENSE_ENTRIES:
            raise LimitError(
                f"ARMA({self.p},{self.q}) takes at most {2 * MOST_DENSE_ENTRIES // order**2:,} "
                "rows. Use a lower order."
            )
        return groups

    def heading(self, groups: Groups) -> str:
        return "AR(1)" if self._is_called_ar1(groups) else f"ARMA({self.p},{self.q})"

    def names(self, groups: Groups) -> list[str]:
        if self._is_called_ar1(groups):
            return ["Phi"]
        orders = {"Phi": self.p, "Theta": self.q}
        return [f"{name}{lag + 1}" for name, order in orders.items() for lag in range(order)]

    def values(self, theta: Floats, groups: Groups) -> Floats:
        partials = np.tanh(theta / 2)
        return np.append(_coefficients(partials[: self.p]), -_coefficients(-partials[self.p :]))

    def theta(self, values: Floats, groups: Groups) -> Floats:
        partials = np.append(_partials(values[: self.p]), -_partials(-values[self.p :]))
        return np.log((1 + partials) / (1 - partials))

    def scans(self, groups: Groups) -> list[Floats]:
        # Over long gaps, only a Phi close to 1 leaves any correlation.
        rising = 2 * np.arctanh(np.exp(-np.exp(-log_ranges(groups, 6)[1:]) / groups.extent[0]))
        first = np.concatenate([rising[::-1], -rising[:4]]) if self.p else np.arange(3.0, -4, -1)
        axes = np.eye(self.p + self.q)
        scans: list[Floats] = [np.outer(first, axes[0])]
        if self.q and len(axes) > 1:
            # Roots that nearly cancel make modes on either side of white noise.
            corners = [(2, -1.5), (-2, 1.5), (4, -3.5), (-4, 3.5), (1, 2), (-1, -2)]
            scans += [(a * axes[0] + b * axes[max(self.p, 1)])[None] for a, b in corners]
        elif len(axes) > 1 and (groups.gaps[0][1:] > 1).any():
            scans += [(a * axes[0] + b * axes[1])[None] for a in (1, -1) for b in (1, -1)]
        return scans

    def correlations(self, theta: Floats, groups: Groups, separations: Floats) -> Floats:
        return self._process(theta, groups).autocorrelations(separations)

    def whitener(self, theta: Floats, groups: Groups) -> Whitener:
        if (self.p, self.q) == (1, 0):
            return Markov(groups, -2 * np.arctanh(np.exp(-abs(theta[0]))), negative=theta[0] < 0)
        if groups.largest <= SHORT_SERIES and groups.dense_entries <= MOST_DENSE_ENTRIES / 10:
            return super().whitener(theta, groups)
        return Innovations(groups, self._process(theta, groups))

    def nearly_singular(self, theta: Floats, groups: Groups) -> Ints:
        # Even a random walk's estimate stays about one over its length short of 1.
        gaps, which = groups.gaps
        length = gaps[which[which > 0]].sum()
        return np.flatnonzero(1 - np.tanh(np.abs(theta[: self.p]) / 2) < 0.01 / length)

    def to_interval_scale(self, theta: Floats, groups: Groups) -> Floats:
        return np.where(self._is_bounded(), theta, self.values(theta, groups))

    def from_interval_scale(self, scaled: Floats, groups: Groups) -> Floats:
        return np.where(self._is_bounded(), np.tanh(scaled / 2), scaled)

    def _is_bounded(self) -> Bools:
        """Only the last Phi and the last Theta are partial autocorrelations, between -1 and 1."""
        return np.isin(np.arange(1, self.p + self.q + 1), (self.p, self.p + self.q))

    def _process(self, theta: Floats, groups: Groups) -> Process:
        values = self.values(theta, groups)
        return Process(values[: self.p], values[self.p :])

    def _is_called_ar1(self, groups: Groups) -> bool:
        """nlme speaks of ARMA(1,0) unless the times go up by one from row to row."""
        regular = groups.in_data_order and (groups.gaps[0][1:] == 1).all()
        return (self.p, self.q) == (1, 0) and bool(regular or not self.parsed.covariates)


def _coefficients(partials: Floats) -> Floats:
    """Autoregressive coefficients from partial autocorrelations (Durbin and Levinson)."""
    coefficients = partials.copy()
    for lag in range(1, len(partials)):
        coefficients[:lag] -= partials[lag] * coefficients[:lag][::-1]
    return coefficients


def _partials(coefficients: Floats) -> Floats:
    partials = coefficients.copy()
    for lag in range(len(partials) - 1, 0, -1):
        last = partials[lag]
        partials[:lag] = (partials[:lag] + last * partials[:lag][::-1]) / (1 - last**2)
    return partials


@dataclass(frozen=True, repr=False)
class CorAR1(CorARMA):
    """First-order autoregression: rows k whole steps apart have correlation Phi ** k.

    >>> CorAR1(form="~ week | subject")
    corAR1(form='~ week | subject')
    """

    p: int = field(default=1, init=False)
    q: int = field(default=0, init=False)

    domain = "between -1 and 1"


@dataclass(frozen=True, repr=False)
class CorCAR1(Correlation):
    """Autoregression in continuous time: rows t apart have correlation Phi ** t.

    >>> CorCAR1(form="~ days | subject")
    corCAR1(form='~ days | subject')
    """

    title = "Continuous AR(1)"
    domain = "between 0 and 1"

    def names(self, groups: Groups) -> list[str]:
        return ["Phi"]

    def values(self, theta: Floats, groups: Groups) -> Floats:
        return np.exp(self._log_phi(theta, groups))

    def theta(self, values: Floats, groups: Groups) -> Floats:
        return -np.log(-np.log(values) * groups.extent[0])

    def scans(self, groups: Groups) -> list[Floats]:
        return [log_ranges(groups, 10)[:, None]]

    def correlations(self, theta: Floats, groups: Groups, separations: Floats) -> Floats:
        return np.exp(self._log_phi(theta, groups) * separations)

    def whitener(self, theta: Floats, groups: Groups) -> Whitener:
        return Markov(groups, self._log_phi(theta, groups)[0])

    def to_interval_scale(self, theta: Floats, groups: Groups) -> Floats:
        log_phi = self._log_phi(theta, groups)
        return np.asarray(log_phi - np.log(-np.expm1(log_phi)))

    def from_interval_scale(self, scaled: Floats, groups: Groups) -> Floats:
        return np.asarray(expit(scaled))

    @staticmethod
    def _log_phi(theta: Floats, groups: Groups) -> Floats:
        return np.asarray(-np.exp(-theta) / groups.extent[0])
