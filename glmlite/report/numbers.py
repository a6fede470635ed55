"""R's rounding and number formats.

R tells a missing value from an undefined one. Here `None` is R's NA and `nan` is R's NaN.
"""

import math
import sys
from collections.abc import Iterable, Sequence

from glmlite.arrays import Floats, Ints

Number = float | None
Numbers = Sequence[Number] | Floats | Ints

DIGITS = 7
_EPSILON = sys.float_info.epsilon
_MAX_POWER = sys.float_info.max_10_exp


def as_list(values: Numbers) -> list[Number]:
    """Plain floats, which format several times faster than NumPy's scalars."""
    return [None if value is None else float(value) for value in values]


def finite(values: Iterable[Number]) -> list[float]:
    """The values that are neither missing, undefined nor infinite."""
    return [value for value in values if value is not None and math.isfinite(value)]


def nan_as_na(values: Numbers) -> list[Number]:
    """Read NaN as a missing value, the way arrays store one."""
    return [None if value != value else value for value in as_list(values)]


def round_to(value: Number, decimals: int) -> Number:
    """R's `round`: the nearer neighbour in double arithmetic, the even one in a tie."""
    if not value or not math.isfinite(value):
        return value
    size = abs(value)
    if decimals + (math.frexp(size)[1] - 0.5) * math.log10(2) > sys.float_info.dig:
        return value
    if not 0 < decimals <= _MAX_POWER:
        return round(value, decimals)
    scale = 10.0**decimals
    below = math.floor(size * scale)
    down, up = below / scale, math.ceil(size * scale) / scale
    goes_down = size - down < up - size or (size - down == up - size and below % 2 == 0)
    return math.copysign(down if goes_down else up, value)


def signif(value: Number, digits: int) -> Number:
    """R's `signif`: round to significant digits."""
    if not value or not math.isfinite(value):
        return value
    decimals = digits - 1 - math.floor(math.log10(abs(value)))
    if abs(decimals) >= _MAX_POWER:
        return round(value, decimals)
    scale = 10.0 ** abs(decimals)
    return round(value * scale) / scale if decimals > 0 else round(value / scale) * scale


def zapsmall(values: Sequence[Number], digits: int = DIGITS) -> list[Number]:
    """R's `zapsmall`: round so that values negligible beside the largest become zero."""
    largest = max((abs(x) for x in values if x is not None and x == x), default=0.0)
    decimals = math.floor(max(0, digits - math.log10(largest)) + 0.5) if largest else digits
    return [round_to(value, decimals) for value in values]


def format_numbers(values: Sequence[Number], digits: int = DIGITS, nsmall: int = 0) -> list[str]:
    """R's `format`: one width and one layout that shows `digits` digits of every value."""
    layout = _common_layout(finite(values), digits, nsmall)
    # Adding zero turns -0.0 into 0.0.
    cells = [layout % (x + 0.0) if x is not None and math.isfinite(x) else _word(x) for x in values]
    width = max(map(len, cells), default=0)
    return [cell.rjust(width) for cell in cells]


def format_number(value: Number, digits: int = DIGITS, nsmall: int = 0) -> str:
    """R's `format` of a single value."""
    return format_numbers([value], digits, nsmall)[0]


def format_rounded(values: Sequence[Number], decimals: int, digits: int = DIGITS) -> list[str]:
    """R's `format(round(values, decimals))`."""
    return format_numbers([round_to(value, decimals) for value in values], digits)


def format_c(value: float, digits: int) -> str:
    """R's `formatC(value, digits = digits)`: C's %g, padded to one more than `digits`."""
    return (f"{value + 0.0:.{digits}g}" if math.isfinite(value) else _word(value)).rjust(digits + 1)


def format_pvalues(values: Sequence[Number], digits: int) -> list[str]:
    """R's `format.pval`: fixed and scientific values apart, and a bound for the negligible."""
    least_fixed = -4 if digits > 1 else -3
    fixed: dict[int, float] = {}
    scientific: dict[int, float] = {}
    negligible = []
    for index, value in enumerate(values):
        if value is None or value != value:
            continue
        if value < _EPSILON:
            negligible.append(index)
        else:
            (fixed if math.log10(value) >= least_fixed else scientific)[index] = value
    cells: dict[int, str] = {}
    for group in (fixed, scientific):
        cells.update(zip(group, format_numbers(list(group.values()), digits), strict=True))
    if negligible:
        bound = _pvalue_bound(digits, max(map(len, cells.values()), default=0))
        cells.update(dict.fromkeys(negligible, bound))
    return [cells.get(index, "NA") for index in range(len(values))]


def _pvalue_bound(digits: int, width: int) -> str:
    """`< 2.2e-16`, shortened towards the `width` of its neighbours (0 when it has none)."""
    digits = max(1, digits - 2)
    if width and digits + 6 > width:
        digits = max(1, min(digits, width - 7))
    return ("<" if digits == 1 and width <= 6 else "< ") + format_number(_EPSILON, digits)


def _word(value: Number) -> str:
    if value is None:
        return "NA"
    return "NaN" if value != value else "Inf" if value > 0 else "-Inf"


def _common_layout(values: list[float], digits: int, nsmall: int) -> str:
    """The % format for a vector: fixed, unless scientific is narrower."""
    whole, decimals, most_digits, exponent_width, sign_width = 1, 0, 1, 4, 0
    probe = f"%.{digits - 1}e"
    for value in values:
        mantissa, _, exponent = (probe % abs(value)).partition("e")
        power = int(exponent)
        needed = max(1, len(mantissa.rstrip("0")) - 1)
        before_point = power + 1 if power > 0 else 1
        if power >= digits and needed == 1 and abs(value) < 10.0**power - 0.5:
            before_point -= 1  # 99999 has the digits of 1e+05 but prints in full
        if value < 0:
            before_point += 1
            sign_width = 1
        whole = max(whole, before_point)
        decimals = max(decimals, needed - power - 1)
        most_digits = max(most_digits, needed)
        if len(exponent) > 3:
            exponent_width = 5
    fixed_width = whole + decimals + (decimals > 0)
    scientific_width = sign_width + most_digits + (most_digits > 1) + exponent_width
    if fixed_width <= scientific_width:
        return f"%{fixed_width}.{max(decimals, nsmall)}f"
    return f"%{scientific_width}.{most_digits - 1}e"
