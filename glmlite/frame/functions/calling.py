"""R's matching of arguments to parameters, for functions written in Python."""

import inspect
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

from glmlite.errors import FormulaError
from glmlite.frame.reductions import Learn

Function = Callable[..., Any]


class _Parameters(NamedTuple):
    known: list[str]
    positional: list[str]
    required: list[str]
    variadic: bool
    learns: bool


@cache
def _parameters(function: Function) -> _Parameters:
    every = inspect.signature(function).parameters
    named = [p for p in every.values() if p.kind != p.VAR_POSITIONAL and p.name != "learn"]
    return _Parameters(
        [p.name for p in named],
        [p.name for p in named if p.kind != p.KEYWORD_ONLY],
        [p.name for p in named if p.default is p.empty],
        any(p.kind == p.VAR_POSITIONAL for p in every.values()),
        "learn" in every,
    )


def invoke(
    function: Function, names: Sequence[str | None], values: Sequence[object], learn: Learn
) -> Any:
    """Match by name, then by the start of a name, then by position.

    R's `na.rm` is the parameter `na_rm`. A parameter called `learn` is given that.
    """
    known, positional, required, variadic, learns = _parameters(function)
    keywords: dict[str, object] = {}
    unnamed = []
    for name, value in zip(names, values, strict=True):
        if name is None:
            unnamed.append(value)
            continue
        spelled = name.lower().replace(".", "_")
        matches = [spelled] if spelled in known else [p for p in known if p.startswith(spelled)]
        if len(matches) != 1 or matches[0] in keywords:
            options = ", ".join(p.strip("_").replace("_", ".") for p in known) or "unnamed"
            raise FormulaError(f"Unexpected argument '{name}'. The arguments are {options}.")
        keywords[matches[0]] = value
    if not variadic:
        free = [name for name in positional if name not in keywords]
        if len(unnamed) > len(free):
            raise FormulaError(f"There are too many arguments: it takes {len(positional)}.")
        keywords.update(zip(free, unnamed, strict=False))
        unnamed = []
    absent = [name for name in required if keywords.get(name) is None]
    if absent:
        raise FormulaError(f"The argument '{absent[0]}' is missing.")
    if learns:
        keywords["learn"] = learn
    return function(*unnamed, **keywords)
