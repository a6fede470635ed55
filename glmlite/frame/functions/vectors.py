"""Building vectors and taking them apart."""

from dataclasses import replace

import numpy as np

from glmlite.arrays import Ints
from glmlite.errors import FormulaError, LimitError
from glmlite.frame import coercion as co
from glmlite.frame.functions.calling import Function
from glmlite.frame.values import Factor, Logical, Matrix, Value

MAX_LENGTH = 20_000_000


def _length(count: float) -> int:
    if count > MAX_LENGTH:
        raise LimitError(f"This makes {count:.3g} values, and the limit is {MAX_LENGTH:,}.")
    if not count >= 0:
        raise FormulaError("A length or count cannot be negative or missing.")
    return int(count)


def combine(*values: Value | None) -> Value:
    """R's c(): the result has the most general type among the parts."""
    parts = [value for value in values if value is not None]
    factors = [part for part in parts if isinstance(part, Factor)]
    if any(not isinstance(factor, Logical) for factor in factors):
        factors = [co.as_factor(part) for part in parts]
        levels = co.strings([level for f in factors for level in co.used_levels(f)]).levels
        codes = np.concatenate([co.with_levels(factor, levels).codes for factor in factors])
        return co.strings(levels, codes)
    if factors and len(factors) == len(parts):
        return Logical(np.concatenate([factor.codes for factor in factors]))
    return np.concatenate([np.empty(0), *(co.numbers(part).ravel() for part in parts)])


def column_bind(values: list[Value], names: list[str]) -> Matrix:
    """R's cbind()."""
    if not values:
        raise FormulaError("There must be at least one column.")
    n = co.common_length(*values)
    blocks = [np.atleast_2d(co.numbers(value)) for value in values]
    suffixes: list[str] = []
    for value, name in zip(values, names, strict=True):
        suffixes += value.suffixes if isinstance(value, Matrix) else [name]
    if not any(suffixes):
        suffixes = [str(j + 1) for j in range(len(suffixes))]
    return Matrix(np.vstack([np.broadcast_to(b, (len(b), n)) for b in blocks]), tuple(suffixes))


def sequence(
    from_: Value | None = None,
    to: Value | None = None,
    by: Value | None = None,
    length_out: Value | None = None,
) -> Value:
    """R's seq()."""
    if from_ is not None and to is None and by is None and length_out is None:
        to = from_ if len(from_) == 1 else np.array([len(from_)])
        from_ = None
    start = 1.0 if from_ is None else co.scalar(from_, "from")
    step = 1.0 if by is None else co.scalar(by, "by")
    if length_out is not None:
        count = _length(np.ceil(co.scalar(length_out, "length.out")))
        if to is None:
            return start + step * np.arange(count)
        if from_ is None:
            return co.scalar(to, "to") - step * np.arange(count)[::-1]
        return np.linspace(start, co.scalar(to, "to"), count)
    end = co.scalar(to, "to")
    if by is None and end < start:
        step = -1.0
    if step == 0 or (end - start) / step < 0:
        raise FormulaError("'by' must lead from 'from' towards 'to'.")
    values = start + step * np.arange(_length((end - start) / step + 1 + 1e-10))
    return np.minimum(values, end) if step > 0 else np.maximum(values, end)


def _repeat(
    x: Value, times: Value | int = 1, length_out: Value | None = None, each: Value | int = 1
) -> Value:
    copies = _length(co.scalar(each, "each"))
    _length(len(x) * copies)
    rows = np.repeat(np.arange(len(x)), copies)
    if length_out is not None:
        return x[np.resize(rows, _length(co.scalar(length_out, "length.out")))]
    if isinstance(times, int) or len(times) == 1:
        return x[np.resize(rows, _length(len(rows) * _length(co.scalar(times, "times"))))]
    _length(np.abs(co.vector(times)).sum())
    return x[np.repeat(rows, co.vector(times).astype(np.intp))]


def _generate_levels(
    n: Value, k: Value, length: Value | None = None, labels: Value | None = None
) -> Factor:
    count = co.whole(n, "n", 1, 100_000)
    numbers = np.arange(1, count + 1)
    names = co.texts(numbers if labels is None else labels)
    if len(names) != count:
        raise FormulaError(f"There must be {count} labels.")
    return co.merged(co.as_factor(_repeat(numbers, 1, length, k)).codes, list(map(str, names)))


def positions(index: Value, n: int) -> Ints:
    """The rows, from 0, that an R index selects: logical, from 1, or negative to leave out."""
    if isinstance(index, Logical):
        if len(index) not in (1, n):
            raise FormulaError(f"A logical index needs {n} values, not {len(index)}.")
        return np.flatnonzero(np.broadcast_to(index.codes, n))
    wanted = np.trunc(co.vector(index))
    if ((wanted >= 1) & (wanted <= n)).all():
        return wanted.astype(np.intp) - 1
    if ((wanted <= -1) & (wanted >= -n)).all():
        return np.delete(np.arange(n), -wanted.astype(np.intp) - 1)
    raise FormulaError(f"Positions must all be from 1 to {n}, or all from -1 to -{n}.")


def _index(x: Value, i: Value | None = None, j: Value | None = None) -> Value:
    if j is not None:
        matrix = x if isinstance(x, Matrix) else Matrix(co.numbers(x)[None], ("1",))
        chosen = positions(j, len(matrix.columns))
        x = Matrix(matrix.columns[chosen], tuple(matrix.suffixes[k] for k in chosen))
        x = co.as_variable(x) if len(chosen) else np.empty(0)
    if i is None:
        return x
    if type(i) is Factor:  # R indexes by the codes, not the labels
        rows, unknown = positions(np.maximum(i.codes, 0) + 1, len(x)), i.codes < 0
    elif isinstance(i, Logical):
        rows = positions(i, len(x))
        unknown = np.broadcast_to(i.codes, len(x))[rows] < 0
    else:
        return x[positions(i, len(x))]
    if not unknown.any():
        return x[rows]
    if isinstance(x, Factor):
        return replace(x, codes=np.where(unknown, -1, x.codes[rows]))
    return np.where(unknown, np.nan, co.vector(x)[rows])


def _difference(x: Value, lag: Value | int = 1) -> Value:
    values, step = co.vector(x), co.whole(lag, "lag", 1, MAX_LENGTH)
    return values[step:] - values[:-step]


def _end(last: bool) -> Function:
    def apply(x: Value, n: Value | int = 6) -> Value:
        count = co.whole(n, "n", -MAX_LENGTH, MAX_LENGTH)
        return x[::-1][:count][::-1] if last else x[:count]

    return apply


def _sort(x: Value, decreasing: Value | bool = False) -> Value:
    x = x[~co.is_missing(x)]
    order = np.argsort(x.codes if isinstance(x, Factor) else co.vector(x), kind="stable")
    return x[order[::-1] if co.flag(decreasing) else order]


def unique(x: Value) -> Value:
    keys = x.codes if isinstance(x, Factor) else co.vector(x)
    return x[np.sort(np.unique(keys, return_index=True)[1])]


def _rank(x: Value) -> Value:
    values = co.vector(x.codes if isinstance(x, Factor) else x)
    missing = co.is_missing(x)
    ordered = np.sort(values[~missing])
    ranks = (ordered.searchsorted(values) + ordered.searchsorted(values, "right") + 1) / 2
    return np.where(missing, np.nan, ranks)


def _group_means(*values: Value) -> Value:
    x, *groups = values
    keys = [co.as_factor(group).codes for group in groups] or [np.zeros(len(x), np.intp)]
    codes = np.unique(np.array(keys), axis=1, return_inverse=True)[1].ravel()
    means = (np.bincount(codes, co.vector(x)) / np.bincount(codes))[codes]
    return np.where(np.min(keys, axis=0) < 0, np.nan, means)


def _matrix(
    data: Value, nrow: Value | None = None, ncol: Value | None = None, byrow: Value | bool = False
) -> Matrix:
    rows = -1 if nrow is None else co.whole(nrow, "nrow", 1, MAX_LENGTH)
    width = (-1 if rows > 0 else 1) if ncol is None else co.whole(ncol, "ncol", 1, MAX_LENGTH)
    columns = co.vector(data).reshape((rows, width), order="C" if co.flag(byrow) else "F").T
    return Matrix(columns, tuple(str(j + 1) for j in range(len(columns))))


TABLE: dict[str, Function] = {
    "c": combine,
    "seq": sequence,
    "seq_len": lambda length_out: sequence(length_out=length_out),
    "rep": _repeat,
    "gl": _generate_levels,
    "matrix": _matrix,
    "[": _index,
    "[[": _index,
}

# A row's result depends on the other rows in a way that no small state can carry to new data.
POSITIONAL: dict[str, Function] = {
    "seq_along": lambda x: np.arange(1, len(x) + 1),
    "cumsum": lambda x: np.cumsum(co.vector(x)),
    "cumprod": lambda x: np.cumprod(co.vector(x)),
    "cummax": lambda x: np.maximum.accumulate(co.vector(x)),
    "cummin": lambda x: np.minimum.accumulate(co.vector(x)),
    "diff": _difference,
    "rev": lambda x: x[::-1],
    "head": _end(last=False),
    "tail": _end(last=True),
    "sort": _sort,
    "which": lambda x: np.flatnonzero(co.as_logical(x).codes == 1) + 1,
    "rank": _rank,
    "ave": _group_means,
}
