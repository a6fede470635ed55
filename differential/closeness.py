"""When two printouts, or two sets of numbers, differ only by rounding."""

import re
from decimal import Decimal

import numpy as np

from glmlite.arrays import Floats

# A number this small beside the largest on its line is an exact zero, printed with its rounding.
ZERO = 1e-9
_NUMBER = re.compile(r"(?<![\w.])(-?\d+\.?\d*(?:e[-+]\d+)?)(?![\w.])")
_RESIDUALS = re.compile(r"(?<=Residuals:\n).*?(?=\n\n)", flags=re.DOTALL)
_CALL = re.compile(
    r"Call:.*?\n\n| +\(\d+ observations? deleted due to missingness\)", flags=re.DOTALL
)


def lines_of(text: str) -> list[str]:
    """Without trailing spaces, or blank lines at either end."""
    return [line.rstrip() for line in text.strip("\n").rstrip().splitlines()]


def without_call(text: str) -> str:
    """Also without the count of missing rows, which a change of subset alters too."""
    return _CALL.sub("", text)


def without_iterations(text: str) -> str:
    return re.sub(r"(?<=Fisher Scoring iterations:) \d+", "", text)


def words_only(text: str) -> list[str]:
    """The words, without numbers and the stars and signs that go with them."""
    text = re.sub(r"Signif\. codes.*|-?Inf|NaN|[<*.]|---", " ", _NUMBER.sub(" ", text))
    return text.split()


def same_words(ours: str, theirs: str, tolerance: float, floor: float = 0) -> bool:
    """Equal but for spacing, with numbers within the tolerance plus one in the last digit."""
    ours, theirs = (_RESIDUALS.sub(_unwrapped, text) for text in (ours, theirs))
    first, second = _tokens(_without_untested(ours, theirs)), _tokens(theirs)
    return len(first) == len(second) and all(
        _same_token(a, b, tolerance, ZERO * size, floor)
        for (a, size), (b, _) in zip(first, second, strict=True)
    )


def close(ours: Floats, theirs: Floats, allowed: Floats | float) -> bool:
    """Equal in length, in NaNs and in infinities, and otherwise within `allowed`."""
    if ours.shape != theirs.shape:
        return False
    with np.errstate(invalid="ignore"):
        near = (np.abs(ours - theirs) <= allowed) & np.isfinite(theirs)
    return bool((near | (ours == theirs) | (np.isnan(ours) & np.isnan(theirs))).all())


def _unwrapped(residuals: re.Match[str]) -> str:
    """One line of names and one of values: a zero that prints as 1e-16 moves the line breaks."""
    lines = residuals[0].splitlines()
    return f"{' '.join(lines[::2])}\n{' '.join(lines[1::2])}"


def _without_untested(ours: str, theirs: str) -> str:
    """R leaves a test blank when its statistic, an exact zero, rounds to below zero."""
    lines, others = lines_of(ours), lines_of(theirs)
    for index, other in enumerate(others[: len(lines)]):
        numbers = [float(number) for number in _NUMBER.findall(other)]
        if numbers and 0 < -numbers[-1] < ZERO * max(numbers):
            lines[index] = " ".join(lines[index].split()[: len(other.split())])
    return "\n".join(lines)


def _tokens(text: str) -> list[tuple[str, float]]:
    """Each word or number, with the largest number on its line."""
    tokens = []
    for line in text.splitlines():
        size = max((abs(float(number)) for number in _NUMBER.findall(line)), default=0.0)
        tokens += [(token, size) for token in _NUMBER.sub(r" \1 ", line).split()]
    return tokens


def _same_token(first: str, second: str, tolerance: float, zero: float, floor: float) -> bool:
    if first == second or not (_NUMBER.fullmatch(first) and _NUMBER.fullmatch(second)):
        return first == second
    a, b = float(first), float(second)
    size = max(abs(a), abs(b))
    digit = max(10.0 ** int(Decimal(text).as_tuple().exponent) for text in (first, second))
    if first.isdigit() and second.isdigit() and size < 1000:
        return False  # a count
    return size <= zero or abs(a - b) <= tolerance * size + digit * 1.001 + floor
