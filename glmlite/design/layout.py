"""Which terms of a large design stay as integer codes, and how codes map to its columns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from math import prod

import numpy as np
from scipy import sparse

from glmlite.arrays import Floats, Ints
from glmlite.design.coding import Term, Values
from glmlite.frame.values import Factor

# Narrower factors are cheaper as dummy columns, which BLAS handles, than as codes.
FEWEST_CODED_COLUMNS = 5
FEWEST_CODED_SLOPES = 12
# Factors share one code while its cells, and any table of two codes, stay in cache.
MOST_CELLS_ALONE = 4096
MOST_CELLS_CROSSED = 300
MOST_DENSE_CODING = 30_000

Span = tuple[Term, int]  # a term and its first column


@dataclass(frozen=True, slots=True)
class Piece:
    """Design columns that equal `coding[cell]`, times one numeric column if `slope` names one."""

    factors: tuple[tuple[str, int], ...]  # label and number of levels; the first varies fastest
    cells: int
    coding: Floats | sparse.csr_array  # cells x columns
    columns: Ints
    slope: tuple[Term, int] | None = None

    def codes(self, values: Values) -> Ints:
        """The cell of each row."""
        cell: Ints | None = None
        for label, levels in reversed(self.factors):
            factor = values[label]
            assert isinstance(factor, Factor)
            if cell is None:
                cell = factor.codes.astype(np.intp)
            else:
                cell *= levels
                cell += factor.codes
        assert cell is not None
        return cell


def lay_out(spans: Sequence[Span]) -> tuple[list[Span], list[Piece]]:
    """Split a design's terms into those held as columns and those held as codes."""
    dense: list[Span] = []
    pure: list[Span] = []
    pieces: list[Piece] = []
    for term, first in spans:
        width = prod(len(coding.suffixes) for coding in term.codings.values())
        if not term.codings or _cells([term]) > max(8 * width, MOST_CELLS_CROSSED):
            dense.append((term, first))
        elif len(term.codings) == len(term.variables):
            pure.append((term, first))
        elif width >= FEWEST_CODED_SLOPES:
            pieces += _slope_pieces(term, first)
        else:
            dense.append((term, first))
    if sum(len(term.names) for term, _ in pure) < FEWEST_CODED_COLUMNS:
        return sorted(dense + pure, key=lambda span: span[1]), pieces
    return dense, [_shared_piece(group) for group in _group(pure)] + pieces


def _levels(terms: Iterable[Term]) -> dict[str, int]:
    return {label: coding.levels for term in terms for label, coding in term.codings.items()}


def _cells(terms: Iterable[Term]) -> int:
    return prod(_levels(terms).values())


def _group(spans: list[Span]) -> list[list[Span]]:
    """Pack terms into few groups, since each group costs a `bincount` per numeric column."""
    if _cells(term for term, _ in spans) <= MOST_CELLS_ALONE:
        return [spans]
    groups: list[list[Span]] = []
    for span in sorted(spans, key=lambda span: -_cells([span[0]])):
        for group in groups:
            members = [term for term, _ in group]
            if _cells([*members, span[0]]) <= max(_cells(members), MOST_CELLS_CROSSED):
                group.append(span)
                break
        else:
            groups.append([span])
    return groups


def _shared_piece(group: list[Span]) -> Piece:
    levels = _levels(term for term, _ in group)
    cells = prod(levels.values())
    columns = np.concatenate([first + np.arange(len(term.names)) for term, first in group])
    grid = np.unravel_index(np.arange(cells), tuple(levels.values()), order="F")
    level_of = dict(zip(levels, grid, strict=True))
    if cells * len(columns) <= MOST_DENSE_CODING:
        values = {label: Factor(codes, ()) for label, codes in level_of.items()}
        coding = np.vstack([term.columns(values) for term, _ in group]).T
    else:
        parts = [_cell_coding(term)[_own_cell(term, level_of)] for term, _ in group]
        coding = _dense_if_full(sparse.hstack(parts, format="csr"))
    return Piece(tuple(levels.items()), cells, coding, columns)


def _dense_if_full(coding: sparse.csr_array) -> Floats | sparse.csr_array:
    """Sparse products of polynomial or Helmert contrasts are far slower than BLAS's."""
    is_full = coding.nnz > max(MOST_DENSE_CODING, prod(coding.shape) // 10)
    return coding.toarray() if is_full else coding


def _own_cell(term: Term, level_of: Mapping[str, Ints]) -> Ints:
    own = _levels([term])
    codes = tuple(level_of[label] for label in own)
    return np.asarray(np.ravel_multi_index(codes, tuple(own.values()), order="F"))


def _cell_coding(term: Term) -> sparse.csr_array:
    matrices = [coding.matrix() for coding in term.codings.values()]
    return reduce(lambda fast, slow: sparse.csr_array(sparse.kron(slow, fast)), matrices)


def _slope_pieces(term: Term, first: int) -> list[Piece]:
    """One piece for each numeric column of a term such as `g:x` or `g:poly(x, 3)`."""
    coding = _dense_if_full(_cell_coding(term))
    cells, width = coding.shape
    factors_first = np.argsort(
        [label not in term.codings for label in term.variables], kind="stable"
    )
    grid = (first + np.arange(len(term.names))).reshape(term.widths, order="F")
    columns = grid.transpose(factors_first).reshape(width, -1, order="F")
    factors = tuple(_levels([term]).items())
    return [
        Piece(factors, cells, coding, own, (term, index)) for index, own in enumerate(columns.T)
    ]
