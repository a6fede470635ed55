"""The errors and warnings that glmlite raises."""

import difflib
import sys
import warnings
from collections.abc import Collection, Iterable
from functools import lru_cache
from types import FrameType
from typing import TypeVar, cast

T = TypeVar("T")


class GlmliteError(ValueError):
    """Any input that glmlite refuses."""


class FormulaError(GlmliteError):
    """A formula or R expression that cannot be read or evaluated."""


class DataError(GlmliteError):
    """Data that cannot be read or modelled."""


class ModelError(GlmliteError):
    """A model, option or comparison that has no answer."""


class LimitError(GlmliteError):
    """Input beyond a stated limit."""


class GlmliteWarning(UserWarning):
    """Any result that needs the user's attention."""


class ConvergenceWarning(GlmliteWarning):
    """A fit that did not converge, or that stopped on a boundary."""


class SeparationWarning(GlmliteWarning):
    """Coefficients whose maximum-likelihood estimate is infinite."""


class EstimabilityWarning(GlmliteWarning):
    """A quantity that the data do not determine."""


def user_frame() -> tuple[FrameType, int]:
    """The nearest stack frame outside glmlite, and how many frames above the caller it is."""
    frame, depth = sys._getframe(1), 0
    while frame.f_back and _is_internal(frame.f_globals.get("__name__"), frame.f_code.co_name):
        frame, depth = frame.f_back, depth + 1
    return frame, depth


@lru_cache(maxsize=256)
def _is_internal(module: str | None, function: str) -> bool:
    # cached_property puts functools between two of our frames; a doctest borrows our __name__.
    module = str(module)
    is_script = function == "<module>" or module.startswith("glmlite.examples")
    return module.partition(".")[0] in ("glmlite", "functools") and not is_script


def warn(message: str, category: type[GlmliteWarning] = GlmliteWarning) -> None:
    """Warn, pointing at the user's line."""
    warnings.warn(message, category, stacklevel=user_frame()[1] + 1)


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence, with its leading space, that offers the nearest known names; or nothing."""
    by_lower = {candidate.lower(): candidate for candidate in known}
    nearest = difflib.get_close_matches(name.lower(), by_lower, n=3, cutoff=0.5)
    if not nearest:
        return ""
    return f" Did you mean {' or '.join(repr(by_lower[match]) for match in nearest)}?"


def check_choice(argument: str, value: object, choices: Iterable[object]) -> None:
    """Refuse an option whose value is not one of `choices`."""
    if value not in choices:
        listed = ", ".join(map(repr, choices))
        raise ModelError(f"{argument} must be one of {listed}, not {value!r}.")


def match_choice(argument: str, value: T, choices: Collection[object]) -> T:
    """The choice that `value` is or, as in R, that it alone abbreviates."""
    if isinstance(value, str) and value not in choices:
        begun = [each for each in choices if isinstance(each, str) and each.startswith(value)]
        if value and len(begun) == 1:
            return cast(T, begun[0])
    check_choice(argument, value, choices)
    return value
