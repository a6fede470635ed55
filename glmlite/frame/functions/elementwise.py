"""Operators and functions whose result for a row depends on that row alone."""

from collections.abc import Callable
from functools import reduce

import numpy as np
import pandas as pd
from scipy import special

from glmlite.arrays import Floats
from glmlite.errors import FormulaError
from glmlite.frame import coercion as co
from glmlite.frame.functions.calling import Function
from glmlite.frame.functions.vectors import combine, sequence
from glmlite.frame.values import DAY, NA, Factor, Logical, Matrix, Strings, Time, Value

_Binary = Callable[[Floats, Floats], Floats]


def _shaped_like(result: Floats, *inputs: Value) -> Value:
    if result.ndim == 1:
        return result
    matrices = (value for value in inputs if isinstance(value, Matrix))
    return Matrix(result, max((matrix.suffixes for matrix in matrices), key=len))


def _unary(function: Callable[[Floats], Floats]) -> Function:
    def apply(x: Value) -> Value:
        return _shaped_like(function(co.numbers(x)), x)

    return apply


def _operands(x: Value, y: Value) -> tuple[Floats, Floats]:
    co.common_length(x, y)
    if isinstance(x, Time) and isinstance(y, Time):
        x, y = x.to(min(x.unit, y.unit)), y.to(min(x.unit, y.unit))
    return co.numbers(x), co.numbers(y)


def _binary(function: _Binary) -> Function:
    def apply(x: Value, y: Value) -> Value:
        return _shaped_like(function(*_operands(x, y)), x, y)

    return apply


def _is_categorical(value: Value) -> bool:
    return isinstance(value, Factor) and not isinstance(value, Logical)


def _ranks(x: Value, y: Value, needs_order: bool) -> tuple[Floats, Floats]:
    """Two vectors as numbers that compare as they do."""
    if isinstance(x, Time) or isinstance(y, Time):
        return _operands(*(as_time(v) if _is_categorical(v) else v for v in (x, y)))
    if not (_is_categorical(x) or _is_categorical(y)):
        return _operands(x, y)
    first, second = co.as_factor(x), co.as_factor(y)
    levels = tuple(sorted({*first.levels, *second.levels}, key=co.collation_key))
    if needs_order and (first.ordered or second.ordered):
        levels = first.levels if first.ordered else second.levels
        if strangers := sorted({*first.levels, *second.levels} - {*levels}):
            raise FormulaError(f"{co.listed(strangers)} is not a level: {co.listed(levels)}.")
    elif needs_order and not (isinstance(x, Strings) and isinstance(y, Strings)):
        raise FormulaError("Only numbers, text and ordered factors can be compared by order.")
    ranks = np.arange(len(levels), dtype=np.float64)
    return _operands(*(co.per_level(co.with_levels(f, levels), ranks) for f in (first, second)))


def _comparison(compare: np.ufunc) -> Function:
    def apply(x: Value, y: Value) -> Logical:
        a, b = _ranks(x, y, compare not in (np.equal, np.not_equal))
        if a.ndim > 1 or b.ndim > 1:
            raise FormulaError("A matrix cannot be compared. Choose one column, as in x[, 1].")
        return co.logical(compare(a, b), np.isnan(a) | np.isnan(b))

    return apply


def _connective(decisive: int) -> Function:
    """Three-valued `&` (FALSE decides) or `|` (TRUE decides)."""

    def apply(x: Value, y: Value) -> Logical:
        co.common_length(x, y)
        a, b = co.as_logical(x).codes, co.as_logical(y).codes
        decided = (a == decisive) | (b == decisive)
        return co.logical(decided == decisive, ~decided & ((a < 0) | (b < 0)))

    return apply


def _not(x: Value) -> Logical:
    codes = co.as_logical(x).codes
    return co.logical(codes == 0, codes < 0)


def _among(x: Value, table: Value) -> Logical:
    if _is_categorical(x) or (_is_categorical(table) and not isinstance(x, Time)):
        factor, wanted = co.as_factor(x), set(co.texts(table))
        return co.logical(np.array([v in wanted for v in (*factor.levels, None)])[factor.codes])
    if isinstance(x, Time) and isinstance(table, Time | Factor):
        table = as_time(table).to(x.unit)
    values, listed = co.vector(x), co.vector(table)
    return co.logical(np.isin(values, listed) | (np.isnan(values) & np.isnan(listed).any()))


def _ifelse(test: Value, yes: Value, no: Value) -> Value:
    rows = np.arange(co.common_length(test, yes, no))
    codes = co.as_logical(test).codes
    pool = combine(yes, no, NA)
    chosen = np.where(codes == 1, rows % max(len(yes), 1), len(yes) + rows % max(len(no), 1))
    result = pool[np.where(codes < 0, -1, chosen)]
    return co.with_levels(result, co.used_levels(result)) if isinstance(result, Strings) else result


def _log(x: Value, base: Value | None = None) -> Value:
    if base is None:
        return _shaped_like(np.log(co.numbers(x)), x)
    values, bases = _operands(x, base)
    exact = {2.0: np.log2, 10.0: np.log10}.get(float(bases.flat[0])) if bases.size == 1 else None
    return _shaped_like(exact(values) if exact else np.log(values) / np.log(bases), x, base)


def _power(x: Floats, y: Floats) -> Floats:
    # On some processors np.power misses an exact result by one unit; float_power does not.
    return x * x if y.shape == (1,) and y[0] == 2 else np.float_power(x, y)


def _round_to(x: Floats, digits: Floats | int) -> Floats:
    """The nearer of the two candidates as doubles, and the even one in a tie, as in R 4."""
    scale = 10.0 ** np.abs(digits)
    up, down = np.where(np.less(digits, 0), 1, scale), np.where(np.less(digits, 0), scale, 1)
    floor = np.floor(x * up / down)
    below, above = floor * down / up, np.ceil(x * up / down) * down / up
    is_below = (x - below < above - x) | ((x - below == above - x) & (floor % 2 == 0))
    return np.where(np.abs(floor) < 1e15, np.where(is_below, below, above), x)


def _round(x: Value, digits: Value | int = 0) -> Value:
    return _shaped_like(_round_to(co.numbers(x), co.whole(digits, "digits", -300, 300)), x)


def _signif(x: Value, digits: Value | int = 6) -> Value:
    values = co.numbers(x)
    places = co.whole(digits, "digits", 1, 22) - 1 - np.floor(np.log10(np.abs(values)))
    scale = 10.0 ** np.abs(places)
    rounded = np.where(places < 0, np.rint(values / scale) * scale, np.rint(values * scale) / scale)
    return _shaped_like(np.where(np.isfinite(scale), rounded, values), x)


def _parallel(strict: _Binary, skipping: _Binary) -> Function:
    def apply(*values: Value, na_rm: Value | bool = False) -> Value:
        result: Value = reduce(_binary(skipping if co.flag(na_rm) else strict), values)
        return result

    return apply


def _row_wise(strict: Function, skipping: Function) -> Function:
    def apply(x: Value, na_rm: Value | bool = False) -> Value:
        return np.asarray((skipping if co.flag(na_rm) else strict)(np.atleast_2d(co.numbers(x)), 0))

    return apply


def as_time(x: Value) -> Time:
    """Dates written as 2024-01-31, with or without a time of day."""
    if not isinstance(x, Factor):
        return x if isinstance(x, Time) else Time(co.vector(x), DAY)
    moments = pd.to_datetime(list(x.levels), format="ISO8601", utc=True).tz_convert(None)
    return Time(
        co.per_level(x, (moments.to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "s")), 1.0
    )


def _as_date(x: Value) -> Time:
    return Time(np.floor(as_time(x).to(DAY).values), DAY)


def _colon(x: Value, y: Value) -> Value:
    if _is_categorical(x) and _is_categorical(y):
        raise FormulaError("To combine factors inside a function, use interaction().")
    return sequence(co.vector(x), co.vector(y))


def _identity(x: Value) -> Value:
    return x


def _between(x: Value, left: Value, right: Value) -> Value:
    result: Value = OPERATORS["&"](OPERATORS[">="](x, left), OPERATORS["<="](x, right))
    return result


ARITHMETIC: dict[str, _Binary] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": _power,
    "%%": np.mod,
    "%/%": np.floor_divide,
}

OPERATORS: dict[str, Function] = {
    **{name: _binary(function) for name, function in ARITHMETIC.items()},
    "==": _comparison(np.equal),
    "!=": _comparison(np.not_equal),
    "<": _comparison(np.less),
    "<=": _comparison(np.less_equal),
    ">": _comparison(np.greater),
    ">=": _comparison(np.greater_equal),
    "&": _connective(0),
    "|": _connective(1),
    "%in%": _among,
    ":": _colon,
}

_SAME_IN_NUMPY = "abs sqrt exp expm1 log2 log10 log1p sign floor trunc sin cos tan sinh cosh tanh"
MATHS: dict[str, Function] = {
    **{name: getattr(np, name) for name in _SAME_IN_NUMPY.split()},
    **{f"a{f}": getattr(np, f"arc{f}") for f in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    "-": np.negative,
    "+": np.positive,
    "log": np.log,
    "ceiling": np.ceil,
    "sinpi": lambda x: np.sin(np.pi * x),
    "cospi": lambda x: np.cos(np.pi * x),
    "gamma": special.gamma,
    "lgamma": special.gammaln,
    "digamma": special.digamma,
    "trigamma": lambda x: special.polygamma(1, x),
    "factorial": lambda x: special.gamma(x + 1),
    "lfactorial": lambda x: special.gammaln(x + 1),
    "plogis": special.expit,
    "qlogis": special.logit,
    "pnorm": special.ndtr,
    "qnorm": special.ndtri,
    "np.square": np.square,
    "np.cbrt": np.cbrt,
    "np.reciprocal": np.reciprocal,
}

TABLE: dict[str, Function] = {
    **{name: _unary(function) for name, function in MATHS.items()},
    **dict.fromkeys(["(", "I", "offset", "identity", "as.vector", "as.matrix"], _identity),
    "!": _not,
    "log": _log,  # which also takes a base
    "round": _round,
    "signif": _signif,
    "atan2": _binary(np.arctan2),
    "choose": _binary(special.binom),
    "beta": _binary(special.beta),
    "lbeta": _binary(special.betaln),
    "np.power": OPERATORS["^"],
    "pmin": _parallel(np.minimum, np.fmin),
    "pmax": _parallel(np.maximum, np.fmax),
    "rowSums": _row_wise(np.sum, np.nansum),
    "rowMeans": _row_wise(np.mean, lambda x, axis: np.nansum(x, axis) / np.sum(x == x, axis)),
    "ifelse": _ifelse,
    "if_else": _ifelse,
    "between": _between,
    "xor": lambda x, y: OPERATORS["!="](co.as_logical(x), co.as_logical(y)),
    "is.element": _among,
    "is.na": lambda x: co.logical(co.is_missing(x)),
    "is.finite": lambda x: co.logical(np.isfinite(co.vector(x))),
    "is.infinite": lambda x: co.logical(np.isinf(co.vector(x))),
    "as.logical": lambda x: co.as_logical(x),
    "as.Date": _as_date,
    "as.POSIXct": lambda x: as_time(x).to(1.0),
}
