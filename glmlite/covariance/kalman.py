"""A stationary ARMA process, and its exact whitening in linear time when the series has gaps."""

from math import isqrt

import numpy as np

from glmlite.arrays import Floats
from glmlite.covariance.groups import Groups
from glmlite.covariance.whitening import solve_band

MOST_TABULATED_LAG = 4096
# A start that is carried on by less than this factor is lost in rounding, for it enters squared.
FORGOTTEN = 1e-12


class Process:
    """In state-space form: the error is the first entry of a state that moves by `transition`."""

    def __init__(self, ar: Floats, ma: Floats) -> None:
        order = max(len(ar), len(ma) + 1)
        self.transition = np.eye(order, k=1)
        self.transition[: len(ar), 0] = ar
        shock = np.zeros(order)
        shock[0], shock[1 : len(ma) + 1] = 1, ma
        twice = np.einsum("ij,kl->ikjl", self.transition, self.transition).reshape(order**2, -1)
        covariance = np.linalg.solve(np.eye(order**2) - twice, np.outer(shock, shock).ravel())
        self.covariance = covariance.reshape(order, order) / covariance[0]

    def powers(self, lags: Floats) -> Floats:
        """The transition over each lag; zero over an infinite one."""
        finite = np.isfinite(lags)
        remaining = np.where(finite, lags, 0).astype(np.int64)
        powers, square = finite[:, None, None] * np.eye(len(self.transition)), self.transition
        while remaining.any():
            powers[remaining % 2 == 1] @= square
            remaining, square = remaining // 2, square @ square
        return np.asarray(powers)

    def autocorrelations(self, lags: Floats) -> Floats:
        """The correlation at each whole lag."""
        longest = lags.max(initial=0)
        if longest > MOST_TABULATED_LAG:
            distinct, which = np.unique(lags, return_inverse=True)
            correlations: Floats = self.powers(distinct)[:, 0] @ self.covariance[0]
            return correlations[which.reshape(lags.shape)]
        table, leap = self.covariance[:, :1], self.transition
        while table.shape[1] <= longest:
            table, leap = np.concatenate([table, leap @ table], axis=1), leap @ leap
        return np.asarray(table[0][lags.astype(np.intp)])


class Innovations:
    """The Kalman filter as a whitener. Its predicted states solve one banded system."""

    def __init__(self, groups: Groups, process: Process) -> None:
        gaps, which = groups.gaps
        n = len(which)
        length = isqrt(n - 1) + 1
        # The move from each place to the next, in stretches that are filtered side by side.
        following = np.append(which[1:], np.zeros(-n % length + 1, np.intp)).reshape(-1, length)
        powers = process.powers(gaps)
        by_entry = np.ascontiguousarray(powers.transpose(1, 2, 0))
        moves = [np.asarray(by_entry.take(step, axis=2)) for step in following.T]
        gains, variances = _filter(moves, process.covariance)
        self._gains = gains.transpose(2, 0, 1).reshape(-1, len(process.covariance))[:n]
        self._scales = np.sqrt(variances.T.ravel()[:n])
        self._powers, self._following = powers, following.ravel()[:n]
        self._band = self._recursion(feedback=True)
        self.log_scales: Floats = np.log(self._scales)

    def whiten(self, columns: Floats) -> Floats:
        return (columns - self._predictions(self._band, columns)) / self._scales

    def whiten_transposed(self, columns: Floats) -> Floats:
        scaled: Floats = columns / self._scales
        for column in scaled:
            states: Floats = np.zeros(self._gains.shape)
            states[:, 0] = column
            states = solve_band(self._band, states.reshape(1, -1), True).reshape(states.shape)
            column[:-1] -= np.einsum("ij,ij->i", states[1:], self._gains[:-1])
        return scaled

    def colour(self, columns: Floats) -> Floats:
        shocks = columns * self._scales
        return shocks + self._predictions(self._recursion(feedback=False), shocks)

    def _recursion(self, feedback: bool) -> Floats:
        order = self._gains.shape[1]
        bands = np.zeros((len(self._powers), order, 2 * order))
        for entry in range(order):
            bands[:, entry, order - entry : 2 * order - entry] = -self._powers[:, :, entry]
        band = bands.take(self._following, axis=0)
        if feedback:
            band[:, 0, order:] += self._gains
        return band.reshape(-1, 2 * order)

    def _predictions(self, band: Floats, columns: Floats) -> Floats:
        predictions, inputs = np.empty(columns.shape), np.zeros(self._gains.shape)
        order = self._gains.shape[1]
        for index, column in enumerate(columns):
            np.multiply(self._gains[:-1], column[:-1, None], out=inputs[1:])
            predictions[index] = solve_band(band, inputs.reshape(1, -1))[0][::order]
        return predictions


def _filter(moves: list[Floats], stationary: Floats) -> tuple[Floats, Floats]:
    """The gain and the innovation variance at each step of each stretch (the last axis).

    `known` is the part of the state's covariance that the past explains. A first pass starts every
    stretch knowing nothing, and finds how its end depends on its start. A second starts it right,
    and redoes the steps that remember the start: usually a few dozen.
    """
    order, _, count = moves[0].shape
    gains, variances = np.empty((len(moves), order, count)), np.empty((len(moves), count))
    known: Floats = np.zeros((order, order, count))
    information = known
    carried: Floats = known + np.eye(order)[:, :, None]
    remembering = 0
    for index, move in enumerate(moves):
        known, gains[index], variances[index] = _step(known, move, stationary)
        if remembering == index and np.abs(carried).max() > FORGOTTEN:
            information = information + carried[0, :, None] * (carried[0] / variances[index])
            carried = _product(move, carried) - gains[index][:, None] * carried[0]
            remembering += 1
    if remembering < len(moves):
        known = np.concatenate([np.zeros((order, order, 1)), known[..., :-1]], axis=2)
    else:
        known = _starts(known, carried, information)
    for index, move in enumerate(moves[:remembering]):
        known, gains[index], variances[index] = _step(known, move, stationary)
    return gains, variances


def _starts(ends: Floats, carried: Floats, information: Floats) -> Floats:
    """What is known at the start of each stretch, where it depends on all those before."""
    order, _, count = ends.shape
    starts = np.zeros_like(ends)
    for index in range(count - 1):
        start, through = starts[..., index], carried[..., index]
        kept = np.linalg.solve(np.eye(order) - start @ information[..., index], start)
        starts[..., index + 1] = ends[..., index] + through @ kept @ through.T
    return starts


def _step(known: Floats, move: Floats, stationary: Floats) -> tuple[Floats, Floats, Floats]:
    with_error = stationary[0, :, None] - known[0]
    gain = with_error / with_error[0]
    moved = _product(move, known + gain[:, None] * with_error)
    known = _product(moved, move.transpose(1, 0, 2))
    return known, np.einsum("ijs,js->is", move, gain), with_error[0]


def _product(left: Floats, right: Floats) -> Floats:
    return np.asarray(np.einsum("ijs,jks->iks", left, right))
