"""The plan of a design matrix: its columns, and how to build any block of its rows."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from glmlite.arrays import Floats, Ints, greatest, least
from glmlite.design.coding import Contrasts, Term, Values, code_terms
from glmlite.design.layout import Piece, Span, lay_out
from glmlite.errors import warn
from glmlite.frame import ModelFrame
from glmlite.frame.values import Factor, Matrix

# From this many entries on, factors stay as codes and the solver tries cross-products.
LARGE_ENTRIES = 30_000
SAMPLE_ROWS = 1024

Coded = tuple[Ints, Floats | None]  # a piece's cell and numeric multiplier in each row


def exact_shift(column: Floats) -> float:
    """The middle of a column that lies far from zero, or else 0.

    Within a factor of two of the middle, subtracting it is exact in floating point.
    """
    low, high = least(column), greatest(column)
    middle = low / 2 + high / 2
    return middle if high - low < abs(middle) else 0.0


class Design:
    """The columns of a model, in R's order.

    Beside an intercept, a column far from zero is held less its `shift`, which keeps its digits.
    Blocks and solvers work with these shifted columns; `unshift` gives the user's coefficients.
    """

    def __init__(
        self,
        terms: Sequence[Term],
        intercept: bool,
        sample: Values,
        n: int,
        term_shifts: dict[str, list[float]] | None = None,
    ) -> None:
        self.terms = tuple(terms)
        self.intercept = intercept
        self.sample = sample  # a few rows, enough to judge each variable's location and spread
        self.n = n
        self.names = ["(Intercept)"] * intercept
        self.spans: list[slice] = []
        starts: list[Span] = []
        for term in terms:
            first = len(self.names)
            self.names += term.names
            self.spans.append(slice(first, len(self.names)))
            starts.append((term, first))
        self.width = len(self.names)
        self.large = n * self.width >= LARGE_ENTRIES
        self.pieces: list[Piece]
        self._dense, self.pieces = lay_out(starts) if self.large else (starts, [])
        self.dense_columns: Ints | slice = slice(0, self.width)
        self.dense_width = self.width - sum(len(piece.columns) for piece in self.pieces)
        if self.pieces:
            coded = np.concatenate([piece.columns for piece in self.pieces])
            self.dense_columns = np.delete(np.arange(self.width), coded)
        self.shift = np.zeros(self.width)
        self._term_shifts = dict(term_shifts or {})  # which a design of fewer terms inherits
        self._dense_shifts = self._find_shifts() if intercept else {}
        self.is_shifted = bool(self._dense_shifts)

    def _find_shifts(self) -> dict[int, float]:
        """Fill `shift`, and give those that are not zero by their place among the dense columns."""
        shifts, row = {}, 1
        for term, first in self._dense:
            if term.label not in self._term_shifts:
                columns = np.ascontiguousarray(term.columns(self.sample))
                self._term_shifts[term.label] = [
                    exact_shift(columns[i]) for i in range(len(columns))
                ]
            for index, shift in enumerate(self._term_shifts[term.label]):
                if shift:
                    shifts[row + index] = self.shift[first + index] = shift
            row += len(term.names)
        return shifts

    @classmethod
    def of(cls, frame: ModelFrame, contrasts: Contrasts | None = None) -> "Design":
        """The design that a frame's formula asks for."""
        if frame.terms.repeats_response:
            warn(f"The response {frame.terms.response} is also on the right, and left out there.")
        outline = frame.outline
        sample = outline.values
        if outline.n > SAMPLE_ROWS:
            every = slice(None, None, -(-outline.n // SAMPLE_ROWS))
            sample = {label: value[every] for label, value in sample.items()}
        terms = code_terms(frame.terms, outline.values, contrasts)
        return cls(terms, frame.terms.intercept, sample, frame.n)

    def select(self, terms: Iterable[int], intercept: bool | None = None) -> "Design":
        """The design of some of these terms, coded as they are here."""
        intercept = self.intercept if intercept is None else intercept
        chosen = [self.terms[index] for index in terms]
        return Design(chosen, intercept, self.sample, self.n, self._term_shifts)

    def dense(self, values: Values, n: int) -> Floats:
        """The columns that are not held as codes, one to a row."""
        columns = np.empty((self.dense_width, n))
        columns[: self.intercept] = 1
        if self._dense:
            parts = [term.columns(values) for term, _ in self._dense]
            np.concatenate(parts, out=columns[self.intercept :])
        for row, shift in self._dense_shifts.items():
            columns[row] -= shift
        return columns

    def unshifted_columns(self, values: Values, n: int) -> Floats:
        """The whole matrix as R would build it, one column to a row."""
        constant = np.ones((int(self.intercept), n))
        return np.concatenate([constant, *(term.columns(values) for term in self.terms)])

    def coded(self, values: Values) -> list[Coded]:
        """The columns that are held as codes."""
        return [
            (
                piece.codes(values),
                piece.slope and piece.slope[0].columns(values, factors=False)[piece.slope[1]],
            )
            for piece in self.pieces
        ]

    def unshift(self, coefficients: Floats) -> Floats:
        """Coefficients of the shifted columns (along the first axis), as the user's."""
        coefficients = coefficients.copy()
        if self.is_shifted:
            coefficients[0] = self.unshifted_intercept(coefficients)
        return coefficients

    def unshifted_intercept(self, coefficients: Floats) -> Floats:
        """The only one that `unshift` changes."""
        return np.asarray(coefficients[0] - self.shift @ coefficients)

    def shifted(self, coefficients: Floats) -> Floats:
        """The inverse of `unshift`."""
        coefficients = coefficients.copy()
        if self.is_shifted:
            coefficients[0] += self.shift @ coefficients
        return coefficients

    def shifted_rows(self, rows: Floats) -> Floats:
        """Rows of the user's design, or linear functions of its coefficients, once shifted."""
        return rows - rows[..., :1] * self.shift

    @cached_property
    def relative_spread(self) -> Floats:
        """How much smaller each column would be if its numeric variables were centred."""
        spreads = np.ones(self.width)
        for term, span in zip(self.terms, self.spans, strict=True):
            product: Floats = np.ones(1)
            for label, width in zip(term.variables, term.widths, strict=True):
                value, spread = self.sample[label], np.ones(width)
                if not isinstance(value, Factor):
                    columns = value.columns if isinstance(value, Matrix) else value[None]
                    span_of_values = np.ptp(columns, axis=1)
                    size = np.abs(columns).max(axis=1)
                    np.divide(span_of_values, size, out=spread, where=span_of_values > 0)
                product = np.outer(np.minimum(spread, 1), product).ravel()
            spreads[span] = product
        return spreads
