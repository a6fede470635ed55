"""The seam: a solver maps a function over a model's row blocks and adds up the small results."""

import operator
from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any, TypeVar

import numpy as np

from glmlite import progress
from glmlite.arrays import Floats
from glmlite.design.block import Block
from glmlite.design.coding import Values
from glmlite.design.design import Design
from glmlite.design.threads import map_in_order, serial_blas
from glmlite.frame import ModelFrame
from glmlite.frame.values import Factor, Matrix, Variable

T = TypeVar("T")

# Blocks are small enough for the cache, and large enough to hide the interpreter.
BLOCK_ENTRIES = 1 << 19
FEWEST_BLOCK_ROWS = 4096
MOST_BLOCK_ROWS = 1 << 15
# A design with at most this many dense entries keeps its blocks between passes.
MOST_KEPT_ENTRIES = 1 << 22


class Rows:
    """A model frame seen through a design, a block at a time."""

    def __init__(self, frame: ModelFrame, design: Design) -> None:
        self.frame = frame
        self.design = design
        self.n = frame.n
        self._bounds = _block_bounds(frame.n, design) if design.large else [(0, frame.n)]
        self._kept: dict[tuple[int, int], Block] = {}

    def __reduce__(self) -> tuple[type["Rows"], tuple[ModelFrame, Design]]:
        return Rows, (self.frame, self.design)

    def through(self, design: Design) -> "Rows":
        """The same rows under another design."""
        return Rows(self.frame, design)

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

        if not self.design.large:
            return visit(self._bounds[0])
        with serial_blas, np.errstate(all="ignore"):
            if len(self._bounds) == 1:
                return next(self._counted(map(visit, self._bounds)))
            return reduce(add, self._counted(map_in_order(visit, self._bounds)))

    def collect(self, function: Callable[[Block], Floats]) -> Floats:
        """Join `function`'s results for all blocks along their last axis, which runs over rows."""
        return np.concatenate(self.reduce(lambda block: [function(block)]), axis=-1)

    def matrix(self) -> Floats:
        """The whole shifted design, one column to a row."""
        return self.collect(lambda block: np.hstack([part for _, part in block.stretches()]))

    def _counted(self, results: Iterator[T]) -> Iterator[T]:
        for result, (start, stop) in zip(results, self._bounds, strict=True):
            progress.advance(stop - start)
            yield result

    def _block(self, bounds: tuple[int, int]) -> Block:
        block = self._kept.get(bounds)
        if block is None:
            block = self._build(*bounds)
            if self.n * self.design.dense_width <= MOST_KEPT_ENTRIES:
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
        return Block(design, rows, values, y, weights, offset, trials, extras)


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


def _block_bounds(n: int, design: Design) -> list[tuple[int, int]]:
    rows = min(max(BLOCK_ENTRIES // max(design.dense_width, 1), FEWEST_BLOCK_ROWS), MOST_BLOCK_ROWS)
    # Every block fills a table for each pair of codes, so it should have rows to match.
    cells = sorted({piece.factors: piece.cells for piece in design.pieces}.values())
    if len(cells) > 1:
        rows = max(rows, cells[-1] * cells[-2] // 2)
    count = max(-(-n // rows), 1)
    return [(n * index // count, n * (index + 1) // count) for index in range(count)]
