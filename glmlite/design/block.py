"""Some rows of a model, and the products that solvers take with them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import sparse

from glmlite.arrays import Floats, Ints
from glmlite.design.coding import Values
from glmlite.design.design import Coded, Design
from glmlite.design.layout import Piece

# A stretch of the full matrix, dummy columns and all, has at most about this many entries.
STRETCH_ENTRIES = 1 << 18
# A product over this many rows is still in cache when it is read back.
CACHED_ROWS = 1536
# BLAS multiplies in panels of about eight columns. Fewer, if long, are quicker one at a time.
PANEL_COLUMNS = 8
LONG_COLUMN = 1500


@dataclass(slots=True)
class Block:
    """Consecutive rows of the design X, with the response and what goes with it."""

    design: Design
    rows: slice  # its place among all the rows of the model
    values: Values
    y: Floats
    weights: Floats | None
    offset: Floats | None
    trials: Floats | None  # of a cbind() response; `weights` includes them
    extras: Values
    reused: bool = True  # whether a later pass, or another thread, may see this block
    # Built when first used, since some passes want only the response.
    _dense: Floats | None = None
    _coded: list[Coded] | None = None

    def __len__(self) -> int:
        return int(self.rows.stop - self.rows.start)

    @property
    def dense(self) -> Floats:
        """The columns that are not held as codes, one to a row."""
        if self._dense is None:
            self._dense = self.design.dense(self.values, len(self))
        return self._dense

    @property
    def coded(self) -> list[Coded]:
        if self._coded is None:
            self._coded = self.design.coded(self.values)
        return self._coded

    @property
    def prior_weights(self) -> Floats:
        """`weights`, or ones."""
        return np.ones(len(self)) if self.weights is None else self.weights

    def times(self, beta: Floats) -> Floats:
        """X @ beta. For a matrix `beta`, the result has one row for each of its columns."""
        if not self.design.pieces:
            return np.asarray(beta.T.dot(self.dense))
        product: Floats = np.dot(beta[self.design.dense_columns].T, self.dense)
        for piece, (codes, slope) in zip(self.design.pieces, self.coded, strict=True):
            effect = (piece.coding @ beta[piece.columns]).T.take(codes, axis=-1, mode="clip")
            product += effect if slope is None else effect * slope
        return product

    def linear_predictor(self, beta: Floats) -> Floats:
        """X @ beta plus the offset."""
        eta = self.times(beta)
        if self.offset is not None:
            eta += self.offset
        return eta

    def transposed_times(self, vector: Floats) -> Floats:
        """X' @ vector."""
        product = np.empty(self.design.width)
        product[self.design.dense_columns] = np.dot(self.dense, vector)
        for piece, (codes, slope) in zip(self.design.pieces, self.coded, strict=True):
            sums = np.bincount(codes, _product(vector, slope), piece.cells)
            product[piece.columns] = sums @ piece.coding
        return product

    def stretches(self) -> Iterator[tuple[slice, Floats]]:
        """The full matrix, one column to a row, a bounded number of rows at a time."""
        width = self.design.width
        step = max(STRETCH_ENTRIES // max(width, 1), 4 * width)
        for start in range(0, max(len(self), 1), step):
            rows = slice(start, start + step)
            columns = dense = self.dense[:, rows]
            if self.coded:
                columns = np.empty((width, dense.shape[1]))
                columns[self.design.dense_columns] = dense
            for piece, (codes, slope) in zip(self.design.pieces, self.coded, strict=True):
                part = _as_array(piece.coding[np.maximum(codes[rows], 0)]).T
                columns[piece.columns] = part if slope is None else part * slope[rows]
            yield rows, columns

    def squared_norms(self, root: Floats) -> Floats:
        """The squared length of each row of X @ root."""
        norms = np.empty(len(self))
        for rows, columns in self.stretches():
            for start in range(0, columns.shape[1], CACHED_ROWS):
                part = slice(start, start + CACHED_ROWS)
                product = root.T @ columns[:, part]
                np.einsum("ij,ij->j", product, product, out=norms[rows][part])
        return norms

    def cross_products(self, z: Floats, weights: Floats | None) -> list[Floats]:
        """The weighted sums behind [X z]'[X z]; add them over blocks, then `assemble` them."""
        columns = self.dense
        if weights is not None:
            root = np.sqrt(weights)
            columns, z = self._scaled(root), z * root
        # np.dot, unlike @, lets other threads run however small its result is.
        sums = [_square(columns), np.dot(columns, z), np.asarray(np.dot(z, z))]
        if weights is not None and self.design.pieces:
            columns *= root
            z *= root
        pieces = list(zip(self.design.pieces, self.coded, strict=True))
        for piece, (codes, slope) in pieces:
            table = np.empty((len(columns) + 2, piece.cells))
            for row, column in enumerate([*columns, z]):
                table[row] = np.bincount(codes, _product(column, slope), piece.cells)
            if self.design.intercept and slope is None:
                table[-1] = table[0]
            else:
                table[-1] = np.bincount(codes, _product(weights, slope, slope), piece.cells)
            sums.append(table)
        for (left, (codes, slope)), (right, (other_codes, other_slope)) in combinations(pieces, 2):
            cells = left.cells
            if left.factors != right.factors:
                codes, cells = codes * right.cells + other_codes, cells * right.cells
            sums.append(np.bincount(codes, _product(weights, slope, other_slope), cells))
        return sums

    def _scaled(self, factors: Floats) -> Floats:
        """The dense columns times `factors`; in place if possible, which halves the cache used."""
        if self.reused:
            return self.dense * factors
        columns, self._dense = self.dense, None
        columns *= factors
        return columns


def assemble(design: Design, sums: list[Floats]) -> Floats:
    """The matrix [X z]'W[X z], from the sums that `Block.cross_products` gives."""
    width, pieces = design.width, design.pieces
    dense = np.arange(width)[design.dense_columns]
    gram = np.zeros((width + 1, width + 1))

    def place(rows: Ints, columns: Ints, part: Floats | sparse.sparray) -> None:
        if isinstance(part, np.ndarray):
            rows, entries = rows[:, None], part
        else:
            filled = part.tocoo()
            rows, columns, entries = rows[filled.row], columns[filled.col], filled.data
        gram[rows, columns] = gram[columns, rows] = entries

    square, with_z, gram[width, width], *tables = sums
    if pieces:
        gram[dense[:, None], dense] = square
    else:
        gram[:width, :width] = square
    gram[dense, width] = gram[width, dense] = with_z
    for piece, table in zip(pieces, tables, strict=False):
        place(np.append(dense, width), piece.columns, table[:-1] @ piece.coding)
        place(piece.columns, piece.columns, _between(piece, table[-1], piece))
    for (left, right), table in zip(combinations(pieces, 2), tables[len(pieces) :], strict=True):
        place(left.columns, right.columns, _between(left, table, right))
    return gram


def _square(columns: Floats) -> Floats:
    """columns @ columns.T"""
    width, n = columns.shape
    if width >= PANEL_COLUMNS or n < LONG_COLUMN:
        return np.asarray(np.dot(columns, columns.T))
    square = np.empty((width, width))
    for end, column in enumerate(columns, 1):
        square[end - 1, :end] = square[:end, end - 1] = np.dot(columns[:end], column)
    return square


def _between(left: Piece, table: Floats, right: Piece) -> Floats | sparse.sparray:
    """Cross-products of two pieces' columns, from the weight in each pair of their cells."""
    if left.factors == right.factors:
        return (left.coding.T * table) @ right.coding
    return left.coding.T @ table.reshape(left.cells, right.cells) @ right.coding


def _as_array(matrix: Floats | sparse.sparray) -> Floats:
    return matrix if isinstance(matrix, np.ndarray) else np.asarray(matrix.toarray())


def _product(*factors: Floats | None) -> Floats | None:
    """The product of those factors that are present."""
    product = None
    for factor in factors:
        if factor is not None:
            product = factor if product is None else product * factor
    return product
