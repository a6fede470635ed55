"""How a chunk of data becomes a model frame, and the first pass, which surveys them all."""

import zlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate
from typing import TypeVar

import numpy as np

from glmlite.arrays import Bools
from glmlite.errors import DataError
from glmlite.formula import Node, Terms
from glmlite.frame import coercion as co
from glmlite.frame.building import complete_frame
from glmlite.frame.chunked.data import UNSTEADY
from glmlite.frame.chunked.joining import compact, concatenated
from glmlite.frame.chunked.learning import ChunkEvaluator, check_levels
from glmlite.frame.data import Data, Functions
from glmlite.frame.evaluator import Memory
from glmlite.frame.model_frame import ModelFrame
from glmlite.frame.values import Factor, Logical, Variable

T = TypeVar("T")

SAMPLE_ROWS = 1024


@dataclass(frozen=True)
class Recipe:
    """All that a worker needs to make a frame of its chunk. It holds no data."""

    terms: Terms
    options: Mapping[str, Node | None]  # weights, subset and offset
    extras: Mapping[str, Node]
    na_action: str
    functions: Functions
    memory: Memory = field(default_factory=Memory)
    keep: Callable[[ModelFrame], Bools] | None = None
    # What the survey found, once there has been one.
    clean: frozenset[str] = frozenset()
    levels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @property
    def nodes(self) -> list[Node]:
        """Every expression that is evaluated."""
        options = (node for node in self.options.values() if node)
        return [*self.terms.variables.values(), *self.extras.values(), *options]

    def only(self, labels: Collection[str | None]) -> "Recipe":
        """With no variables but these, the response and the offsets."""
        terms = self.terms
        wanted = {*labels, terms.response, *terms.offsets}
        variables = {label: node for label, node in terms.variables.items() if label in wanted}
        return replace(self, terms=replace(terms, variables=variables))

    def __call__(self, chunk: Data) -> ModelFrame:
        frame = self.evaluated(chunk)[0]
        for variables in (frame.values, frame.extras):
            for label in variables.keys() & self.levels.keys():
                variables[label] = co.with_levels(
                    co.as_factor(variables[label]), self.levels[label]
                )
        return frame

    def evaluated(self, chunk: Data) -> tuple[ModelFrame, dict[str, bool]]:
        """As `complete_frame` gives it."""
        evaluator = ChunkEvaluator(chunk, self.memory, self.functions)
        frame, gaps = complete_frame(
            evaluator,
            self.terms,
            extras=self.extras,
            na_action=self.na_action,
            clean=self.clean,
            **self.options,
        )
        return frame.take(np.flatnonzero(self.keep(frame))) if self.keep else frame, gaps


@dataclass
class Survey:
    """What a pass over the chunks found."""

    n_data: int
    n_missing: int
    counts: dict[int, int]  # of each chunk's kept rows
    checksums: dict[int, int]
    gaps: dict[str, bool]
    used: dict[str, set[str]]  # levels
    sample: ModelFrame  # about one row in every `stride`
    stride: int

    @classmethod
    def of(cls, recipe: Recipe, number: int, chunk: Data) -> "Survey":
        """The survey of one chunk."""
        frame, gaps = recipe.evaluated(chunk)
        used = {
            label: set(co.used_levels(value))
            for label, value in (frame.values | frame.extras).items()
            if isinstance(value, Factor) and not isinstance(value, Logical)
        }
        stride = 1 << (frame.n // SAMPLE_ROWS).bit_length()
        sample = replace(_thinned(frame, stride), data=Data(None), memory=Memory())
        counts, checksums = {number: frame.n}, {number: checksum(frame)}
        return cls(frame.n_data, frame.n_missing, counts, checksums, gaps, used, sample, stride)

    def add(self, other: "Survey") -> "Survey":
        """Take in the survey of the chunks that follow."""
        self.n_data += other.n_data
        self.n_missing += other.n_missing
        self.counts |= other.counts
        self.checksums |= other.checksums
        self.gaps |= {
            label: made or self.gaps.get(label, False) for label, made in other.gaps.items()
        }
        for label, levels in self.used.items():
            levels |= other.used[label]
            check_levels(len(levels), label)
        stride = max(self.stride, other.stride)
        sample = stacked([_thinned(s.sample, stride // s.stride) for s in (self, other)])
        halving = 1 + (sample.n > SAMPLE_ROWS)
        self.sample, self.stride = _thinned(sample, halving), stride * halving
        return self


@dataclass(frozen=True)
class CheckedChunks:
    """Makes each chunk's frame, and checks it against the survey."""

    make: Callable[[Data], ModelFrame]
    counts: Mapping[int, int]
    checksums: Mapping[int, int] | None  # if the order of the rows matters

    @cached_property
    def starts(self) -> dict[int, int]:
        return dict(zip(self.counts, accumulate(self.counts.values(), initial=0), strict=False))

    def frame(self, number: int, chunk: Data) -> ModelFrame:
        frame = self.make(chunk)
        if frame.n != self.counts.get(number) or (
            self.checksums and checksum(frame) != self.checksums[number]
        ):
            raise DataError(UNSTEADY)
        return frame

    def visit(self, function: Callable[[ModelFrame, int], T], number: int, chunk: Data) -> T | None:
        frame = self.frame(number, chunk)
        return function(frame, self.starts[number]) if frame.n else None


def checksum(frame: ModelFrame) -> int:
    """A number that shows whether the response comes in the same order, however it is coded."""
    response = frame.values[frame.terms.response or ""]
    if isinstance(response, Factor):
        return zlib.crc32((response.codes == response.codes[:1]).tobytes())
    with np.errstate(all="ignore"):  # single precision, since workers may round differently
        return zlib.crc32(co.numbers(response).astype(np.float32).tobytes())


def stacked(frames: list[ModelFrame]) -> ModelFrame:
    """The rows of these frames, without their places in the data."""

    def joined(parts: list[dict[str, Variable]]) -> dict[str, Variable]:
        return {label: concatenated([part[label] for part in parts]) for label in parts[0]}

    weights = [frame.weights for frame in frames if frame.weights is not None]
    offsets = [frame.offset for frame in frames if frame.offset is not None]
    return replace(
        frames[0],
        n=sum(frame.n for frame in frames),
        values=joined([frame.values for frame in frames]),
        extras=joined([frame.extras for frame in frames]),
        weights=concatenated(weights) if weights else None,
        offset=concatenated(offsets) if offsets else None,
    )


def _thinned(frame: ModelFrame, stride: int) -> ModelFrame:
    frame = frame.take(np.arange(0, frame.n, stride))
    values, extras = ({k: compact(v) for k, v in d.items()} for d in (frame.values, frame.extras))
    return replace(frame, values=values, extras=extras, positions=None, padded=None)
