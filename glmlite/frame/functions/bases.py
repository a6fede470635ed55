"""Scaling, orthogonal polynomials and splines."""

from functools import partial
from itertools import combinations_with_replacement
from math import comb
from typing import Any

import numpy as np

from glmlite.arrays import Floats
from glmlite.errors import FormulaError, LimitError, warn
from glmlite.frame import coercion as co
from glmlite.frame.functions.calling import Function
from glmlite.frame.reductions import Learn, Reductions, finite_extremes, mean, mean_square
from glmlite.frame.values import Logical, Matrix, Value

MAX_DEGREE = 50
MAX_COLUMNS = 1000

_Recurrence = dict[str, dict[int, float]]


def _numbered(columns: Floats) -> Matrix:
    return Matrix(np.ascontiguousarray(columns), tuple(str(j + 1) for j in range(len(columns))))


def _scale(
    x: Value, center: Value | bool = True, scale: Value | bool = True, *, learn: Learn
) -> Value:
    if isinstance(x, Matrix):
        columns = [_scale(column, center, scale, learn=learn) for column in x.columns]
        return Matrix(np.array(columns), x.suffixes)

    def learner(column: Reductions) -> tuple[float, float]:
        finite_extremes(column)
        shift = co.scalar(center, "center")
        if isinstance(center, bool | Logical) and shift:
            shift = mean(column)
        spread = co.scalar(scale, "scale")
        if isinstance(scale, bool | Logical):
            spread = mean_square(column, shift) ** 0.5 if spread else 1.0
        if not abs(spread) > 0:
            raise FormulaError("A constant cannot be scaled. Remove the term.")
        return shift, spread

    shift, spread = learn(x, learner)
    return (co.vector(x) - shift) / spread


def _learn_polynomials(column: Reductions, degree: int) -> tuple[float, float, _Recurrence]:
    """The three-term recurrence of the monic orthogonal polynomials of x, centred and scaled."""
    lowest, highest = finite_extremes(column)
    if degree >= (distinct := len(column.least_distinct(degree + 1))):
        raise FormulaError(f"The degree must be less than the {distinct} unique values.")
    centre, spread = mean(column), (highest - lowest) / 4
    alpha: dict[int, float] = {}
    norms2: dict[int, float] = {}

    def moment(power: int, x: Floats) -> Floats:
        z = (x - centre) / spread
        previous, current = np.zeros(1), np.ones(len(z))
        for k, shift in alpha.items():
            step = norms2[k] / norms2[k - 1] if k else 0.0
            previous, current = current, (z - shift) * current - step * previous
        return current**2 * z if power else current**2

    for k in range(degree + 1):
        norms2[k] = column.total(partial(moment, 0))
        if k < degree:
            alpha[k] = column.total(partial(moment, 1)) / norms2[k]
    return centre, spread, {"alpha": alpha, "norms2": norms2}


def _powers(x: Value, degree: int, raw: bool, learn: Learn) -> Floats:
    from formulaic.transforms import poly  # type: ignore[import-untyped]

    values = co.vector(x)
    if raw:
        return np.float_power(values, np.arange(1, degree + 1)[:, None])
    centre, spread, state = learn(x, partial(_learn_polynomials, degree=degree))
    return np.asarray(poly((values - centre) / spread, degree, _state=dict(state))).T


def _poly(
    *values: Value, degree: Value | int = 1, raw: Value | bool = False, learn: Learn
) -> Matrix:
    # Learned, because one row of a second variable would look like a degree.
    is_pair = len(values) == 2 and isinstance(degree, int)
    if is_pair and learn(values[1], lambda _: len(values[1]) == 1):
        degree, values = values[1], values[:1]
    order = co.whole(degree, "degree", 1, MAX_DEGREE)
    xs = [column for value in values for column in np.atleast_2d(co.numbers(value))]
    if len({len(x) for x in xs}) != 1:
        raise FormulaError("Give variables of one length, and name the options: degree =, raw =.")
    if comb(len(xs) + order, order) > MAX_COLUMNS:
        raise LimitError(f"This makes more columns than the limit of {MAX_COLUMNS:,}.")
    bases = [_powers(x, order, co.flag(raw), learn) for x in xs]
    if len(bases) == 1:
        return _numbered(bases[0])
    choices = combinations_with_replacement(range(len(xs) + 1), order)
    exponents = sorted(([c.count(j) for j in range(len(xs))] for c in choices), key=_backwards)[1:]
    columns = [
        np.prod([basis[k - 1] for basis, k in zip(bases, powers, strict=True) if k], axis=0)
        for powers in exponents
    ]
    return Matrix(np.array(columns), tuple(".".join(map(str, powers)) for powers in exponents))


def _backwards(powers: list[int]) -> list[int]:
    return powers[::-1]


def _knots(
    x: Value,
    df: Value | None,
    knots: Value | None,
    boundary: Value | None,
    spent: int,
    learn: Learn,
) -> tuple[Floats, float, float]:
    """The interior and boundary knots, given that `spent` degrees of freedom need no knot."""
    values = co.vector(x)
    if boundary is None:
        lowest, highest = learn(values, finite_extremes)
    elif len(boundary) == 2:
        lowest, highest = np.sort(co.vector(boundary)).tolist()
        values = np.where((values >= lowest) & (values <= highest), values, np.nan)
    else:
        raise FormulaError("Boundary.knots must be two numbers.")
    if not lowest < highest:
        raise FormulaError("A spline needs at least two distinct values.")
    if knots is not None or df is None:
        interior = np.empty(0) if knots is None else np.sort(co.vector(knots))
    else:
        count = max(0, co.whole(df, "df", 1, MAX_COLUMNS) - spent)
        probabilities = np.linspace(0, 1, count + 2)[1:-1]
        interior = learn(values, lambda column: column.quantiles(probabilities))
        interior = _off_boundary(interior, lowest, highest)
    if len(interior) > MAX_COLUMNS:
        raise LimitError(f"There are more knots than the limit of {MAX_COLUMNS:,}.")
    if not ((interior >= lowest) & (interior <= highest)).all():
        raise FormulaError(f"The knots must lie between {lowest:g} and {highest:g}.")
    return interior, lowest, highest


def _off_boundary(knots: Floats, lowest: float, highest: float) -> Floats:
    """Ties can put a quantile on the boundary; R moves it an eighth of the way to the next knot."""
    inside = knots[(knots > lowest) & (knots < highest)]
    if len(inside) == len(knots):
        return knots
    first, last = (inside[0], inside[-1]) if len(inside) else (highest, lowest)
    return np.asarray(np.clip(knots, lowest + (first - lowest) / 8, highest - (highest - last) / 8))


def _b_splines(interior: Floats, lowest: float, highest: float, degree: int) -> Any:
    """SciPy's splines: faster than formulaic's, and with the derivatives that `ns` needs."""
    from scipy.interpolate import BSpline

    knots = np.concatenate([[lowest] * (degree + 1), interior, [highest] * (degree + 1)])
    return BSpline(knots, np.eye(len(knots) - degree - 1), degree)


def _bs(
    x: Value,
    df: Value | None = None,
    knots: Value | None = None,
    degree: Value | int = 3,
    intercept: Value | bool = False,
    boundary_knots: Value | None = None,
    *,
    learn: Learn,
) -> Matrix:
    order, has_intercept = co.whole(degree, "degree", 1, MAX_DEGREE), co.flag(intercept)
    interior, lowest, highest = _knots(x, df, knots, boundary_knots, order + has_intercept, learn)
    values = co.vector(x)
    if ((values < lowest) | (values > highest)).any():
        warn(
            f"Some values lie beyond the boundary knots of bs ({lowest:g} and {highest:g}), where "
            "it extrapolates a polynomial. Widen Boundary.knots, or use ns."
        )
    return _numbered(_b_splines(interior, lowest, highest, order)(values).T[not has_intercept :])


def _ns(
    x: Value,
    df: Value | None = None,
    knots: Value | None = None,
    intercept: Value | bool = False,
    boundary_knots: Value | None = None,
    *,
    learn: Learn,
) -> Matrix:
    skip = int(not co.flag(intercept))
    interior, lowest, highest = _knots(x, df, knots, boundary_knots, 2 - skip, learn)
    splines = _b_splines(interior, lowest, highest, 3)
    values = co.vector(x)
    nearest = np.clip(values, lowest, highest)
    basis = splines(nearest)
    beyond = np.flatnonzero(values != nearest)
    basis[beyond] += (values - nearest)[beyond, None] * splines(nearest[beyond], nu=1)
    curvature = splines([lowest, highest], nu=2)[:, skip:]
    straight_at_ends = np.linalg.qr(curvature.T, mode="complete")[0][:, 2:]
    return _numbered(straight_at_ends.T @ basis[:, skip:].T)


TABLE: dict[str, Function] = {
    "scale": _scale,
    "center": lambda x, learn: _scale(x, scale=False, learn=learn),
    "poly": _poly,
    "polym": _poly,
    "bs": _bs,
    "ns": _ns,
}
