"""The seam: a solver maps a function over a model's row blocks and adds up the small results."""

import operator
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from functools import cache, partial, reduce
from typing import Any, TypeVar

import numpy as np

from glmlite import progress
from glmlite.arrays import Floats
from glmlite.design.blas import serial_blas
from glmlite.design.block import Block
from glmlite.design.coding import Values
from glmlite.design.design import Design
from glmlite.design.threads import inside_same_threads, map_in_order, same_threads
from glmlite.frame import ModelFrame, is_chunked
from glmlite.frame.coercion import numbers
from glmlite.frame.values import Factor, Matrix, Variable

T = TypeVar("T")

# Blocks are small enough for the cache, and large enough to hide the interpreter.
BLOCK_ENTRIES = 1 << 19
FEWEST_BLOCK_ROWS = 4096
MOST_BLOCK_ROWS = 1 << 15
# A design with at most this many dense entries keeps its blocks between passes.
MOST_KEPT_ENTRIES = 1 << 21
# A lone pass over fewer entries than this is done before new threads would pay for themselves.
FEWEST_THREADED_ENTRIES = 1 << 19
# Waking BLAS's threads costs more than they save on a triangle narrower than this.
WIDE_TRIANGLE = 2000
CARRIED = "(carried)"


class Rows:
    """A model frame seen through a design, a block at a time.

    If the frame comes in chunks, each chunk is ordinary `Rows`, whose `first` row is given.
    """

    def __init__(
        self, frame: ModelFrame, design: Design, first: int | None = None, threaded: bool = True
    ) -> None:
        self.frame = frame
        self.design = design
        self.n = frame.n
        self.first = first
        self._threaded = threaded
        self._bounds = _block_bounds(frame.n, design) if design.large else [(0, frame.n)]
        self._kept: dict[tuple[int, int], Block] = {}
        self._keeps = first is None and frame.n * design.dense_width <= MOST_KEPT_ENTRIES

    def __reduce__(self) -> tuple[type["Rows"], tuple[ModelFrame, Design]]:
        return Rows, (self.frame, self.design)

    def through(self, design: Design) -> "Rows":
        """The same rows under another design."""
        return Rows(self.frame, design, self.first, self._threaded)

    def for_one_pass(self) -> "Rows":
        """The same, but without holding on to several blocks for a later pass."""
        if len(self._bounds) == 1:
            return self
        rows = self.through(self.design)
        rows._keeps = False
        return rows

    def solving(self) -> AbstractContextManager[object]:
        """Start threads and limit BLAS once, for all the passes and the solves between them."""
        if not self.design.large or inside_same_threads():
            return nullcontext()
        return _solving(self.design.width)

    def without_predictors(self) -> "Rows":
        """For a pass that needs only the response, weights and offset, and so reads no more."""
        return self.through(self.design.select([])) if is_chunked(self.frame) else self

    def carrying(self, other: "Rows", function: Callable[[Block], Floats]) -> "Rows":
        """With `function` of the other's same rows at hand in each block, as `carried(block)`."""
        frame, theirs = self.frame, other.frame
        if is_chunked(frame) and frame.shares_chunks(theirs):
            assert is_chunked(theirs)
            design = other.design

            def join(chunk: ModelFrame, beside: ModelFrame) -> ModelFrame:
                return _with_carried(chunk, Rows(beside, design, 0, False).collect(function))

            return Rows(frame.joined(theirs, join), self.design)
        return Rows(_with_carried(frame.whole, other.collect(function)), self.design)

    def by_chunk(
        self, function: Callable[["Rows"], T], add: Callable[[T, T], T], *, in_order: bool = False
    ) -> T:
        """Apply `function` to as many rows at a time as are in memory, and `add` the results."""
        frame, design = self.frame, self.design
        if not is_chunked(frame):
            return function(self)
        visit = partial(_visit_chunk, function, design, not frame.data.supplier.is_parallel)
        labels = {label for term in design.terms for label in term.variables}
        with serial_blas, np.errstate(all="ignore"):
            return frame.reduce(visit, add, labels, in_order=in_order)

    def reduce(
        self, function: Callable[[Block], T], add: Callable[[Any, Any], T] = operator.add
    ) -> T:
        """Apply `function` to each block, and `add` the results in row order.

        The fixed order makes the total independent of the number of threads. Floating-point
        warnings are off: callers judge the values that come out.
        """

        def visit(bounds: tuple[int, int]) -> T:
            with np.errstate(all="ignore"):
                return function(self._block(bounds))

        if is_chunked(self.frame):
            total: T = self.by_chunk(lambda rows: rows.reduce(function, add), add)
            return total
        if not self.design.large:
            return visit(self._bounds[0])
        with serial_blas, np.errstate(all="ignore"):
            results = (map_in_order if self._gains_from_threads() else map)(visit, self._bounds)
            return reduce(add, self._counted(results) if self.first is None else results)

    def collect(self, function: Callable[[Block], Floats]) -> Floats:
        """Join `function`'s results for all blocks along their last axis, which runs over rows."""
        if is_chunked(self.frame):
            part = partial(_collect_part, function=function, n=self.n, verb=progress.verb())
            return np.concatenate(self.by_chunk(part, operator.add, in_order=True), axis=-1)
        return np.concatenate(self.reduce(lambda block: [function(block)]), axis=-1)

    def matrix(self) -> Floats:
        """The whole shifted design, one column to a row."""
        return self.collect(lambda block: np.hstack([part for _, part in block.stretches()]))

    def _gains_from_threads(self) -> bool:
        is_long = self.n * self.design.width >= FEWEST_THREADED_ENTRIES
        return self._threaded and len(self._bounds) > 1 and (is_long or inside_same_threads())

    def _counted(self, results: Iterator[T]) -> Iterator[T]:
        for result, (start, stop) in zip(results, self._bounds, strict=True):
            progress.advance(stop - start)
            yield result

    def _block(self, bounds: tuple[int, int]) -> Block:
        block = self._kept.get(bounds)
        if block is None:
            block = self._build(*bounds)
            if block.reused:
                self._kept[bounds] = block
        return block

    def _build(self, start: int, stop: int) -> Block:
        frame, design = self.frame, self.design
        values: Values = frame.values
        extras: Values = frame.extras
        weights, offset = frame.weights, frame.offset
        rows = slice(start, stop)
        if stop - start < frame.n:
            values = {label: value[rows] for label, value in values.items()}
            extras = {label: value[rows] for label, value in extras.items()}
            weights = None if weights is None else weights[rows]
            offset = None if offset is None else offset[rows]
        y, trials = response_of(values.get(frame.terms.response or ""))
        if trials is not None:
            weights = trials if weights is None else weights * trials
        if self.first:
            rows = slice(self.first + start, self.first + stop)
        return Block(design, rows, values, y, weights, offset, trials, extras, self._keeps)


def carried(block: Block) -> Floats:
    """What `Rows.carrying` put in a block."""
    return numbers(block.extras[CARRIED])


@contextmanager
def _solving(width: int) -> Iterator[None]:
    with serial_blas if width < WIDE_TRIANGLE else nullcontext(), same_threads():
        yield


def _with_carried(frame: ModelFrame, values: Floats) -> ModelFrame:
    value = values if values.ndim == 1 else Matrix(values, ())
    return replace(frame, extras={**frame.extras, CARRIED: value})


def _visit_chunk(
    function: Callable[[Rows], T], design: Design, threaded: bool, frame: ModelFrame, first: int
) -> T:
    return function(Rows(frame, design, first, threaded))


def _collect_part(
    rows: Rows, function: Callable[[Block], Floats], n: int, verb: str
) -> list[Floats]:
    from glmlite.frame.chunked.data import check_room

    values = rows.collect(function)
    check_room(n, values.size // rows.n, verb)
    return [values]


def response_of(value: Variable | None) -> tuple[Floats, Floats | None]:
    """The response as numbers, with the trials behind each when it is cbind(yes, no)."""
    if isinstance(value, Factor):
        return (value.codes > 0).astype(float), None
    if isinstance(value, Matrix):
        if len(value.columns) == 1:
            return value.columns[0], None
        trials = value.columns[0] + value.columns[1]
        return value.columns[0] / trials, trials
    return (np.empty(0) if value is None else value), None


@cache
def _reuse_block_memory() -> None:
    # glibc hands a block's temporaries back to the system, to fault them in again for the next,
    # until it has seen a larger array freed. This one is never touched, so it costs nothing.
    np.empty(30_000_000, dtype=np.uint8)


def _block_bounds(n: int, design: Design) -> list[tuple[int, int]]:
    _reuse_block_memory()
    rows = min(max(BLOCK_ENTRIES // max(design.dense_width, 1), FEWEST_BLOCK_ROWS), MOST_BLOCK_ROWS)
    # Every block fills a table for each pair of codes, so it should have rows to match.
    cells = sorted({piece.factors: piece.cells for piece in design.pieces}.values())
    if len(cells) > 1:
        rows = max(rows, cells[-1] * cells[-2] // 2)
    count = max(-(-n // rows), 1)
    if count > 1:
        count += count % 2  # an even number keeps two cores busy to the end
    return [(n * index // count, n * (index + 1) // count) for index in range(count)]
