"""Functions that reduce a column to a few numbers, which prediction then keeps."""

from collections.abc import Callable

import numpy as np

from glmlite.arrays import Floats
from glmlite.errors import FormulaError
from glmlite.frame import coercion as co
from glmlite.frame.functions.calling import Function
from glmlite.frame.functions.vectors import combine, unique
from glmlite.frame.reductions import Learn, Reductions, has_missing, mean, mean_square
from glmlite.frame.values import Factor, Value

_Statistic = Callable[[Reductions], float | tuple[float, float] | Floats]


def _summarise(learn: Learn, x: Value, statistic: _Statistic, na_rm: Value | bool) -> Floats:
    def learner(column: Reductions) -> Floats:
        result = np.array(statistic(column), dtype=np.float64, ndmin=1)
        return result if co.flag(na_rm) or not has_missing(column) else result * np.nan

    return learn(combine(x) if co.numbers(x).ndim > 1 else x, learner)


def _of_one(statistic: _Statistic) -> Function:
    def apply(x: Value, *, na_rm: Value | bool = False, learn: Learn) -> Floats:
        return _summarise(learn, x, statistic, na_rm)

    return apply


def _of_all(statistic: _Statistic) -> Function:
    def apply(*values: Value, na_rm: Value | bool = False, learn: Learn) -> Floats:
        return _summarise(learn, combine(*values), statistic, na_rm)

    return apply


def _quantile(
    x: Value, probs: Value | None = None, na_rm: Value | bool = False, *, learn: Learn
) -> Floats:
    wanted = np.linspace(0, 1, 5) if probs is None else co.vector(probs)
    if not ((wanted >= 0) & (wanted <= 1)).all():
        raise FormulaError("probs must be between 0 and 1.")
    if not co.flag(na_rm) and learn(x, has_missing):
        raise FormulaError("There are missing values. Add na.rm = TRUE.")
    return _summarise(learn, x, lambda column: column.quantiles(wanted), True)


def _length(x: Value, *, learn: Learn) -> Value:
    return np.array([learn(x, lambda column: column.size())])


def _levels(x: Value) -> Value:
    if not isinstance(x, Factor):
        raise FormulaError(f"Only a factor has levels, and this is {co.kind_of(x)}.")
    return co.strings(x.levels)


def _variance(column: Reductions) -> float:
    return mean_square(column, mean(column))


TABLE: dict[str, Function] = {
    "mean": _of_one(mean),
    "var": _of_one(_variance),
    "sd": _of_one(lambda column: _variance(column) ** 0.5),
    "median": _of_one(lambda column: column.quantiles(np.array([0.5]))),
    "IQR": _of_one(lambda column: np.diff(column.quantiles(np.array([0.25, 0.75])))),
    "np.std": _of_one(lambda column: (_variance(column) * (1 - 1 / column.count())) ** 0.5),
    "sum": _of_all(lambda column: column.total(lambda x: x)),
    "min": _of_all(lambda column: column.extremes()[0]),
    "max": _of_all(lambda column: column.extremes()[1]),
    "range": _of_all(lambda column: column.extremes()),
    "quantile": _quantile,
    "length": _length,
    "unique": unique,
    "levels": _levels,
    "nlevels": lambda x: np.array([len(_levels(x))]),
}
