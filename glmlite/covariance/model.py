"""The covariance of a model's errors: sigma^2 S C S, for a diagonal S and a correlation C."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from glmlite.arrays import Floats, Ints
from glmlite.covariance.correlation import Correlation
from glmlite.covariance.groups import Groups
from glmlite.covariance.strata import Strata
from glmlite.covariance.variance import VarFixed, Variance
from glmlite.covariance.whitening import Uncorrelated, Whitener
from glmlite.errors import ModelError
from glmlite.frame import ModelFrame
from glmlite.frame.coercion import listed


@dataclass(frozen=True, eq=False)
class Covariance:
    """Structures on a model's rows, in the order of `groups`.

    `theta` holds the free parameters of the correlation, then those of each variance function.
    """

    correlation: Correlation | None
    groups: Groups
    variances: tuple[Strata, ...]

    @classmethod
    def of(
        cls,
        correlation: Correlation | None,
        functions: Sequence[tuple[str, Variance]],
        frame: ModelFrame,
        fitted: Floats,
    ) -> "Covariance":
        """Apply the structures to a frame that has their variables."""
        if correlation is None:
            appearing: Ints = np.arange(frame.n)
            groups = Groups(appearing, np.ones(frame.n, dtype=np.intp), np.zeros((1, frame.n)))
        else:
            groups = correlation.arrange(frame)
            _check_enough_distances(correlation, groups)
            appearing = groups.rows
            if functions and not groups.in_data_order:
                # nlme sorts by group but not by time, and that order picks the reference stratum.
                appearing = appearing[np.lexsort((appearing, groups.numbers))]
        variances = (
            Strata.of(part, prefix, frame, appearing, fitted) for prefix, part in functions
        )
        return cls(correlation, groups, tuple(strata.take(groups.rows) for strata in variances))

    @classmethod
    def of_weights(cls, frame: ModelFrame) -> "Covariance":
        """The covariance that a frame's prior weights, if any, stand for."""
        function = VarFixed("~ variance")
        variance = np.ones(frame.n) if frame.weights is None else 1 / frame.weights
        return cls.of(
            None, [("", function)], replace(frame, extras={"variance": variance}), variance
        )

    def take(self, kept: Ints) -> tuple["Covariance", Ints]:
        """On only the groups numbered `kept`, with the places that they had."""
        groups, places = self.groups.take(kept)
        variances = tuple(strata.take(places) for strata in self.variances)
        return replace(self, groups=groups, variances=variances), places

    @property
    def uses_fitted(self) -> bool:
        return any(strata.function.uses_fitted for strata in self.variances)

    @property
    def marks(self) -> list[Floats | Ints]:
        """Everything that a place's variance depends on."""
        return [mark for strata in self.variances for mark in (strata.codes, strata.x)]

    def at_fitted(self, fitted: Floats) -> "Covariance":
        """With new fitted values, given by place."""
        return replace(self, variances=tuple(strata.at_fitted(fitted) for strata in self.variances))

    @cached_property
    def names(self) -> list[list[str]]:
        """The free parameters of the correlation, and of each variance function."""
        free = self.correlation is not None and not self.correlation.fixed
        return [
            self.correlation.names(self.groups) if self.correlation and free else [],
            *(np.array(s.names, dtype=str)[s.free.ravel()].tolist() for s in self.variances),
        ]

    @cached_property
    def spans(self) -> list[slice]:
        """Where each list of `names` is in theta."""
        return [slice(*ends) for ends in pairwise(accumulate(map(len, self.names), initial=0))]

    def describe(self, chosen: Ints) -> str:
        """Some entries of theta, in words for a message."""
        owners = [self.correlation.name if self.correlation else ""]
        for strata in self.variances:
            reference = "" if strata.function.covariates else f" (relative to {strata.labels[0]!r})"
            owners.append(strata.function.name + reference)
        phrases = []
        for owner, names, span in zip(owners, self.names, self.spans, strict=True):
            if own := [names[i - span.start] for i in chosen if span.start <= i < span.stop]:
                phrases.append(f"{listed(own)} of {owner}")
        return " and ".join(phrases)

    @cached_property
    def given(self) -> Floats | None:
        return None if self.correlation is None else self.correlation.given(self.groups)

    def scans(self) -> list[list[Floats]]:
        """For each of `spans`, paths through its likely values."""
        paths: list[Floats] = [np.empty((1, 0))]
        if self.correlation is not None and not self.correlation.fixed:
            paths = self.correlation.scans(self.groups)
            if self.given is not None:
                paths.insert(0, self.given[None])
        return [paths, *(strata.scans() for strata in self.variances)]

    def correlation_theta(self, theta: Floats) -> Floats:
        """The correlation's parameters, free or fixed."""
        return theta[self.spans[0]] if self.names[0] or self.given is None else self.given

    def variance_thetas(self, theta: Floats) -> list[tuple[Strata, Floats]]:
        return [(s, theta[span]) for s, span in zip(self.variances, self.spans[1:], strict=True)]

    def nearly_singular(self, theta: Floats) -> Ints:
        """The entries of theta that leave the correlation all but singular."""
        if self.correlation is None or not self.names[0]:
            return np.empty(0, dtype=np.intp)
        return self.correlation.nearly_singular(theta[self.spans[0]], self.groups)

    def whitener(self, theta: Floats) -> Whitener:
        if self.correlation is None:
            return Uncorrelated(len(self.groups.rows))
        return self.correlation.whitener(self.correlation_theta(theta), self.groups)

    def log_sd(self, theta: Floats) -> Floats:
        """The logs of S."""
        total = np.zeros(len(self.groups.rows))
        for strata, own in self.variance_thetas(theta):
            total += strata.log_sd(own)
        return total


def _check_enough_distances(correlation: Correlation, groups: Groups) -> None:
    count = len(correlation.names(groups))
    if correlation.fixed or groups.visits or groups.largest > count:
        return
    distances = len(np.unique(groups.separation(*groups.neighbours(groups.largest))))
    if distances < count:
        raise ModelError(
            f"The data cannot identify the {count} parameters of {correlation.name}: rows of a "
            f"group lie at only {distances} distinct distance(s). Use a simpler structure."
        )


@dataclass(frozen=True, eq=False)
class Errors:
    """A covariance at its estimates. Arrays are in the model's row order, along the last axis.

    `whiten` and `colour` work with S / exp(`log_unit`), which stays within floating point.
    """

    covariance: Covariance
    theta: Floats
    log_unit: float

    @cached_property
    def sd(self) -> Floats:
        return self._by_row(np.exp(self.covariance.log_sd(self.theta) - self.log_unit))

    def whiten(self, columns: Floats) -> Floats:
        arranged = (columns / self.sd).take(self.covariance.groups.rows, axis=-1)
        return self._by_row(self._whitener().whiten(arranged))

    def colour(self, columns: Floats) -> Floats:
        arranged = columns.take(self.covariance.groups.rows, axis=-1)
        return self._by_row(self._whitener().colour(arranged)) * self.sd

    def _whitener(self) -> Whitener:
        model = self.covariance
        if model.correlation is None:
            return model.whitener(self.theta)
        with np.errstate(all="ignore"):
            theta = model.correlation_theta(self.theta)
            return model.correlation.whitener_in_data_order(theta, model.groups)

    def _by_row(self, arranged: Floats) -> Floats:
        values = np.empty(arranged.shape)
        values[..., self.covariance.groups.rows] = arranged
        return values
