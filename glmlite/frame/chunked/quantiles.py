"""Exact quantiles in bounded memory.

Floats map to integers in the same order. A pass counts the values by the leading bits of those
integers, and the next looks only inside the bins that hold the wanted ranks.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from glmlite.arrays import Floats, Ints

MOST_BINS = 1 << 15
_MAGNITUDE = np.int64((1 << 63) - 1)


@dataclass(frozen=True)
class Tally:
    """How many values have each key, once its last `shift` bits are dropped."""

    keys: Ints  # ascending
    counts: Ints
    shift: int

    @classmethod
    def of(cls, keys: Ints, counts: Ints, shift: int, most: int) -> "Tally":
        """From ascending keys that may repeat, dropping bits until at most `most` bins are left."""
        changes = (keys[1:] ^ keys[:-1]).view(np.uint64)
        dropped = 0
        if np.count_nonzero(changes) >= most:
            dropped = int(np.partition(changes, -most)[-most]).bit_length()
        firsts = np.flatnonzero(np.append(True, changes >> np.uint64(dropped))[: len(keys)])
        return cls(keys[firsts] >> dropped, np.add.reduceat(counts, firsts), shift + dropped)


# One pass: apply a function to the values of each chunk, and add up the results.
Pass = Callable[[Callable[[Floats], Tally], Callable[[Tally, Tally], Tally]], Tally]


def exact_quantiles(passed: Pass, count: int, probabilities: Floats) -> Floats:
    """R's default quantiles of `count` values."""
    if not len(probabilities):
        return np.empty(0)
    at = probabilities * (count - 1)
    below = at.astype(np.int64)
    share = at - below
    low, high = np.split(_ranked(passed, np.append(below, below + (share > 0))), 2)
    with np.errstate(invalid="ignore"):
        return np.where(low == high, low, (1 - share) * low + share * high)


def _ranked(passed: Pass, ranks: Ints) -> Floats:
    most = max(MOST_BINS, 16 * len(ranks))  # so that every pass narrows the bins
    wanted, shift = None, 0
    while True:
        tally = passed(
            partial(_tally, wanted=wanted, shift=shift, most=most), partial(_add, most=most)
        )
        ends = tally.counts.cumsum()
        bins = ends.searchsorted(ranks, "right")
        if not tally.shift:
            return _flipped(tally.keys[bins]).view(np.float64)
        kept, places = np.unique(bins, return_inverse=True)
        ranks = ranks - ends[bins] + tally.counts[kept].cumsum()[places]
        wanted, shift = tally.keys[kept], tally.shift


def _flipped(bits: Ints) -> Ints:
    """A float's bits as an integer in the same order, or the reverse."""
    return np.asarray(bits ^ ((bits >> 63) & _MAGNITUDE))


def _tally(values: Floats, wanted: Ints | None, shift: int, most: int) -> Tally:
    keys = _flipped(values.view(np.int64))
    if wanted is not None:
        keys = keys[np.isin(keys >> shift, wanted)]
    keys.sort()
    return Tally.of(keys, np.ones(len(keys), np.int64), 0, most)


def _add(left: Tally, right: Tally, most: int) -> Tally:
    shift = max(left.shift, right.shift)
    keys = np.concatenate([tally.keys >> (shift - tally.shift) for tally in (left, right)])
    order = keys.argsort(kind="stable")
    return Tally.of(keys[order], np.append(left.counts, right.counts)[order], shift, most)
