"""Objects from their R spelling, such as `binomial(link = "probit")` or `corAR1(form = ~ t)`."""

import inspect
import operator
from collections.abc import Callable, Mapping
from typing import Any

from glmlite.errors import ModelError, did_you_mean
from glmlite.formula.deparsing import deparse
from glmlite.formula.parser import parse
from glmlite.formula.tree import Call, Chain, Constant, Name, Node, Number, Text, fold

Constructors = Mapping[str, Callable[..., object]]

_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_WORDS = {"TRUE": True, "T": True, "FALSE": False, "F": False, "NULL": None}


def construct(text: str, constructors: Constructors, what: str) -> object:
    """Call the constructor that `text` names, with its arguments as plain Python values.

    `c()` and `list()` give a list, or a dict when named. Whatever is neither a literal nor a
    constructor, such as a formula or a bare name, is passed as text.
    """
    root = parse(text)
    if isinstance(root, Name):
        root = Call(root.name, ())
    name = root.function.rpartition("::")[2] if isinstance(root, Call) else text
    if name not in constructors:
        raise ModelError(
            f"Unknown {what} {name!r}.{did_you_mean(name, constructors)} "
            f"The choices are {', '.join(constructors)}."
        )

    def combine(node: Node, args: list[Any]) -> object:
        if isinstance(node, Call) and (known := node.function.rpartition("::")[2]) in constructors:
            return _call(known, constructors[known], node.names, args)
        return _literal(node, args)

    return fold(root, combine)


def _call(
    name: str, constructor: Callable[..., object], names: tuple[str | None, ...], args: list[Any]
) -> object:
    positional = [arg for key, arg in zip(names, args, strict=True) if key is None]
    keywords = {key.replace(".", "_"): arg for key, arg in zip(names, args, strict=True) if key}
    try:
        inspect.signature(constructor).bind(*positional, **keywords)
    except TypeError as error:
        raise ModelError(f"In {name}(): {error}.") from None
    return constructor(*positional, **keywords)


def _literal(node: Node, args: list[Any]) -> object:
    numeric = all(isinstance(arg, float) for arg in args)
    match node:
        case Number(value) | Text(value):
            return value
        case Constant(word) | Name(word):
            return _WORDS.get(word, word)
        case Call("c" | "list", names):
            return dict(zip(names, args, strict=True)) if any(names) else args
        case Call("-") if numeric:
            return -args[0]
        case Call("("):
            return args[0]
        case Chain((sign,)) if numeric and sign in _ARITHMETIC and args[1]:
            return _ARITHMETIC[sign](*args)
    return deparse(node)
