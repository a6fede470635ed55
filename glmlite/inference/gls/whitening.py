"""A gls fit's rows with independent errors, on which least-squares methods work."""

from dataclasses import replace

import numpy as np

from glmlite.arrays import Floats
from glmlite.covariance.model import Errors
from glmlite.design import Design, Rows
from glmlite.design.coding import Values
from glmlite.frame import Matrix
from glmlite.frame.coercion import numbers

_WHITENED = "(whitened)"


class _WhitenedDesign(Design):
    """A design whose columns are all dense, and come ready-made among the variables."""

    def __init__(self, design: Design) -> None:
        vars(self).update(vars(design))
        self.pieces, self.dense_columns, self.dense_width = [], slice(0, self.width), self.width

    def dense(self, values: Values, n: int) -> Floats:
        return numbers(values[_WHITENED])


def whiten_rows(rows: Rows, errors: Errors) -> Rows:
    """The same rows, with the design and the response (less any offset) whitened."""
    frame = rows.frame
    response = rows.collect(lambda b: b.y if b.offset is None else b.y - b.offset)
    white = errors.whiten(np.vstack([rows.matrix(), response]))
    values = frame.values | {
        _WHITENED: Matrix(white[:-1], tuple(rows.design.names)),
        frame.terms.response or "": white[-1],
    }
    return Rows(replace(frame, values=values, offset=None), _WhitenedDesign(rows.design))
