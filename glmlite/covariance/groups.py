"""Rows arranged by group and time, and batches of groups that share a pattern."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from glmlite.arrays import Floats, Ints
from glmlite.covariance.probes import unremarkable
from glmlite.errors import LimitError

# A fit holds about eight arrays of this many correlations, 3 GB in all.
MOST_DENSE_ENTRIES = 50_000_000
METRICS = ("euclidean", "maximum", "manhattan")


@dataclass(frozen=True)
class Batch:
    """The groups of one size. Those with the same pattern share a correlation matrix."""

    members: Ints  # groups x size: places in the arrangement
    pattern: Ints  # of each group
    span: slice  # where its patterns' matrices are among all entries

    def matrices(self, entries: Floats) -> Floats:
        """Its share of the entries, as patterns x size x size."""
        size = self.members.shape[1]
        return entries[self.span].reshape(-1, size, size)


@dataclass(frozen=True)
class Blocks:
    """All batches, and the separation behind each entry of each pattern's matrix."""

    batches: list[Batch]
    separations: Floats


@dataclass(frozen=True, eq=False)
class Groups:
    """An arrangement of rows: group after group, each in order of its first coordinate.

    With `visits`, a position is a visit's number and a separation is a pair's place in the
    visits x visits matrix. Otherwise a separation is a distance.
    """

    rows: Ints  # the model's row at each place
    sizes: Ints
    positions: Floats  # coordinates x places
    metric: str = "euclidean"
    visits: tuple[str, ...] = ()

    @classmethod
    def of(cls, codes: Ints, positions: Floats) -> "Groups":
        """Arrange rows, given the group and the coordinates of each."""
        steps = np.diff(codes)
        rows: Ints = np.arange(len(codes))
        if (steps < 0).any() or ((steps == 0) & (np.diff(positions[0]) <= 0)).any():
            rows = np.lexsort((*positions[::-1], codes))
        sizes = np.bincount(codes)
        return cls(rows, sizes[sizes > 0], positions.take(rows, axis=1))

    def take(self, kept: Ints) -> tuple["Groups", Ints]:
        """Only the groups numbered `kept`, with the places that they had."""
        places = np.flatnonzero(np.repeat(np.bincount(kept, minlength=len(self.sizes)), self.sizes))
        rows, positions = self.rows[places], self.positions.take(places, axis=1)
        return replace(self, rows=rows, sizes=self.sizes[kept], positions=positions), places

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def largest(self) -> int:
        return int(self.sizes.max())

    @cached_property
    def ranks(self) -> Ints:
        """How many places of its own group come before each place."""
        return np.arange(len(self.rows)) - np.repeat(self.starts, self.sizes)

    @property
    def numbers(self) -> Ints:
        """The number of the group that each place is in."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    @property
    def places(self) -> Ints:
        """The place of each row: the inverse of `rows`."""
        places = np.empty_like(self.rows)
        places[self.rows] = np.arange(len(places))
        return places

    @cached_property
    def gaps(self) -> tuple[Floats, Ints]:
        """The distinct times since the place before, and which each place has.

        The first is infinite, and belongs to the first place of every group.
        """
        gaps = np.diff(self.positions[0], prepend=0.0)
        gaps[self.starts] = np.inf
        which, distinct = pd.factorize(gaps)
        return distinct, which

    @cached_property
    def in_data_order(self) -> bool:
        """Whether the data list the rows of each group in the order they have here."""
        return bool((np.diff(self.rows) > 0)[self.ranks[1:] > 0].all())

    @cached_property
    def extent(self) -> tuple[float, float]:
        """The least and the greatest distance within a group."""
        if len(self.positions) == 1:
            times = self.positions[0]
            spans = times[self.starts + self.sizes - 1] - times[self.starts]
            return float(self.gaps[0].min()), float(spans.max())
        distances = self.blocks.separations
        return float(distances.min(where=distances > 0, initial=np.inf)), float(distances.max())

    def separation(self, first: Ints, second: Ints) -> Floats:
        """What decides the correlation between those places of one group."""
        if self.visits:
            visit = self.positions[0]
            return np.asarray(visit[first] * len(self.visits) + visit[second])
        combine = {"euclidean": np.hypot, "maximum": np.maximum, "manhattan": np.add}[self.metric]
        distance = np.abs(self.positions[0][first] - self.positions[0][second])
        for axis in self.positions[1:]:
            combine(distance, np.abs(axis[first] - axis[second]), out=distance)
        return np.asarray(distance)

    def neighbours(self, reach: int) -> tuple[Ints, Ints]:
        """The pairs of places in one group that are at most `reach` places apart."""
        later = [np.flatnonzero(self.ranks >= lag) for lag in range(1, reach + 1)]
        earlier = [places - lag for lag, places in enumerate(later, start=1)]
        return np.concatenate(earlier), np.concatenate(later)

    def by_size(self) -> Iterator[tuple[Ints, Ints]]:
        """For each size, the numbers of its groups and their places, one group to a row."""
        for size in np.flatnonzero(np.bincount(self.sizes)):
            chosen = np.flatnonzero(self.sizes == size)
            yield chosen, self.starts[chosen, None] + np.arange(size)

    def patterns(self, members: Ints, marks: Floats | None = None) -> tuple[Ints, Ints]:
        """`distinct_rows` of groups, by their relative positions and any further `marks`."""
        keys = self.positions[:, members]
        if not self.visits:
            keys = keys - keys[..., :1]
        if marks is not None:
            keys = np.concatenate([keys, marks[:, members]])
        return distinct_rows(np.concatenate(list(keys), axis=1))

    @cached_property
    def dense_entries(self) -> float:
        """How many correlations there are within groups."""
        return float(np.square(self.sizes, dtype=float).sum())

    @cached_property
    def blocks(self) -> Blocks:
        return self._blocks([members for _, members in self.by_size()])

    def blocks_in_data_order(self) -> Blocks:
        """With each group's places in the order that the data list them."""
        return self._blocks(
            [
                np.take_along_axis(members, self.rows[members].argsort(axis=1), axis=1)
                for _, members in self.by_size()
            ]
        )

    def _blocks(self, by_size: list[Ints]) -> Blocks:
        patterns = [self.patterns(members) for members in by_size]
        # Where patterns differ, whitening takes a copy of the matrix for each group.
        entries = sum(
            members.shape[1] * (members.shape[1] if len(examples) == 1 else members.size)
            for members, (_, examples) in zip(by_size, patterns, strict=True)
        )
        check_dense(entries, self.largest)
        batches, separations, start = [], [], 0
        for members, (pattern, examples) in zip(by_size, patterns, strict=True):
            places = members[examples]
            separations.append(self.separation(places[:, :, None], places[:, None, :]).ravel())
            batches.append(Batch(members, pattern, slice(start, start + len(separations[-1]))))
            start = batches[-1].span.stop
        return Blocks(batches, np.concatenate(separations))


def check_dense(entries: float, largest: int) -> None:
    """Refuse correlation matrices that would not fit in memory."""
    if entries > MOST_DENSE_ENTRIES:
        raise LimitError(
            f"Groups of up to {largest:,} rows need {entries:,.0f} correlations in memory, and the "
            f"limit is {MOST_DENSE_ENTRIES:,}. Use smaller groups, as in form = ~ x | group. "
            "corAR1, corCAR1, corARMA and corCompSymm fit groups of any size."
        )


def distinct_rows(keys: Floats) -> tuple[Ints, Ints]:
    """A number for each row that equal rows share, and the first row with each number."""
    # Hashing one number a row is quicker than sorting rows. A collision falls back to the sort.
    digest = (keys * (2 + unremarkable(keys.shape[1]))).sum(axis=1)
    codes: Ints = pd.factorize(digest)[0]
    firsts = first_appearances(codes)
    if len(firsts) == len(keys) or np.array_equal(keys, keys[firsts[codes]]):
        return codes, firsts
    _, firsts, codes = np.unique(keys, return_index=True, return_inverse=True, axis=0)
    return codes.ravel(), firsts


def first_appearances(codes: Ints) -> Ints:
    """Where each code first occurs, given codes that are numbered in that order."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))
