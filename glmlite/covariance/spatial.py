"""Correlations that fall with distance."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from math import log
from typing import ClassVar

import numpy as np
from scipy.special import expit, logit

from glmlite.arrays import Floats, Ints
from glmlite.covariance.correlation import Correlation
from glmlite.covariance.groups import METRICS, Groups
from glmlite.covariance.whitening import Markov, Whitener
from glmlite.errors import check_choice
from glmlite.frame import ModelFrame


def log_ranges(groups: Groups, count: int) -> Floats:
    """Ranges from next to none to long, as logs of multiples of the least distance."""
    nearest, farthest = groups.extent
    return np.append(-2.0, np.linspace(-0.7, log(farthest / nearest) + 1.2, count))


@dataclass(frozen=True, repr=False)
class Spatial(Correlation):
    """A correlation that depends on distance / range, with coordinates as in `"~ x + y | site"`.

    With `nugget=True`, a share of the variance is independent noise, and `value` is the range and
    that share. `metric` is "euclidean", "maximum" or "manhattan".

    >>> CorExp(form="~ x + y", nugget=True)
    corExp(form='~ x + y', nugget=True)
    """

    nugget: bool = False
    metric: str = "euclidean"

    domain = "a positive range, then any nugget between 0 and 1"
    coordinates = None
    # Whether the correlation ends at the range. The likelihood then has many modes.
    compact: ClassVar[bool] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("nugget", self.nugget, (True, False))
        check_choice("metric", self.metric, METRICS)
        if self.nugget and not self.fixed and np.size(self.value or ()) == 1:
            object.__setattr__(self, "value", (*np.ravel(self.value or ()).tolist(), 0.1))

    @staticmethod
    @abstractmethod
    def decay(distance: Floats) -> Floats:
        """The correlation at each distance, in units of the range."""

    def located(self, frame: ModelFrame, codes: Ints) -> Groups:
        return replace(super().located(frame, codes), metric=self.metric)

    def names(self, groups: Groups) -> list[str]:
        return ["range", "nugget"] if self.nugget else ["range"]

    def values(self, theta: Floats, groups: Groups) -> Floats:
        return np.append((np.exp(theta[0]) + self.compact) * groups.extent[0], expit(theta[1:]))

    def theta(self, values: Floats, groups: Groups) -> Floats:
        return np.append(np.log(values[0] / groups.extent[0] - self.compact), logit(values[1:]))

    def scans(self, groups: Groups) -> list[Floats]:
        ranges = log_ranges(groups, 40 if self.compact else 12)[:, None]
        if not self.nugget:
            return [ranges]
        return [np.insert(ranges, 1, nugget, axis=1) for nugget in (-3.0, -1.0, 1.0)]

    def correlations(self, theta: Floats, groups: Groups, separations: Floats) -> Floats:
        correlations = self.decay(separations / self.values(theta, groups)[0])
        if self.nugget:
            correlations *= expit(-theta[1])
            correlations[separations == 0] = 1
        return correlations


@dataclass(frozen=True, repr=False)
class CorExp(Spatial):
    """Exponential: exp(-distance / range).

    >>> CorExp(form="~ x + y")
    corExp(form='~ x + y')
    """

    title = "Exponential spatial correlation"

    @staticmethod
    def decay(distance: Floats) -> Floats:
        return np.exp(-distance)

    def whitener(self, theta: Floats, groups: Groups) -> Whitener:
        if self.nugget or len(groups.positions) > 1:
            return super().whitener(theta, groups)
        return Markov(groups, -1 / self.values(theta, groups)[0])


@dataclass(frozen=True, repr=False)
class CorGaus(Spatial):
    """Gaussian: exp(-(distance / range) ** 2).

    >>> CorGaus([2, 0.1], "~ x + y", nugget=True)
    corGaus(value=(2.0, 0.1), form='~ x + y', nugget=True)
    """

    title = "Gaussian spatial correlation"

    @staticmethod
    def decay(distance: Floats) -> Floats:
        return np.exp(-np.square(distance))


@dataclass(frozen=True, repr=False)
class CorRatio(Spatial):
    """Rational quadratic: 1 / (1 + (distance / range) ** 2).

    >>> CorRatio(form="~ x + y")
    corRatio(form='~ x + y')
    """

    title = "Rational quadratic spatial correlation"

    @staticmethod
    def decay(distance: Floats) -> Floats:
        return np.asarray(1 / (1 + np.square(distance)))


@dataclass(frozen=True, repr=False)
class CorSpher(Spatial):
    """Spherical: 1 - 1.5 d + 0.5 d ** 3 for d = distance / range, and 0 beyond the range.

    >>> CorSpher(form="~ x + y | field")
    corSpher(form='~ x + y | field')
    """

    title = "Spherical spatial correlation"
    domain = "a range above the least distance, then any nugget between 0 and 1"
    compact = True

    @staticmethod
    def decay(distance: Floats) -> Floats:
        return np.asarray(np.square(np.maximum(1 - distance, 0)) * (1 + distance / 2))
