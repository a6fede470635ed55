"""A tree back to text, spaced and broken into lines as R does it."""

import math
import re
from collections.abc import Iterator

from glmlite.formula.syntax import CONSTANTS, ESCAPES, NAME, UNARY
from glmlite.formula.tree import Call, Chain, Constant, Name, Node, Number, Text

_SYNTACTIC = re.compile(rf"(?:{NAME}::)?{NAME}")
_RESERVED = CONSTANTS | {"if", "else", "for", "in", "while", "repeat", "break", "next", "function"}
_RESERVED |= {"True", "False", "None"}
_ESCAPED = str.maketrans({character: "\\" + letter for letter, character in ESCAPES.items()})
_TIGHT = frozenset({"/", "^", ":", "%%", "%/%"})

# Between the pieces of text: a scope opens, may be broken at, and closes. A scope that was broken
# stays indented until it closes.
_OPEN, _BREAK, _CLOSE = range(3)
_Piece = Node | str | int


def deparse(node: Node) -> str:
    """The expression on one line."""
    return "".join(piece for piece in _flatten(node) if isinstance(piece, str))


def label_of(node: Node) -> str:
    """The expression as it names a variable, where R writes `2L` as `2`."""
    pieces = _flatten(node, integer_suffix="")
    return "".join(piece for piece in pieces if isinstance(piece, str))


def deparse_lines(node: Node, cutoff: int = 60) -> list[str]:
    """The expression, broken at the first chance after each line has passed `cutoff`."""
    lines: list[str] = []
    line, broken = "", []
    for piece in _flatten(node):
        if isinstance(piece, str):
            line += piece
        elif piece == _OPEN:
            broken.append(False)
        elif piece == _CLOSE:
            broken.pop()
        elif len(line) > cutoff:
            lines.append(line)
            broken[-1] = True
            indent = sum(broken)
            line = "  " * (indent + min(indent, 4))
    return [*lines, line]


def number_text(value: float, digits: int = 15) -> str:
    """R's as.character: the fewest digits needed, in fixed notation unless that is longer."""
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Inf" if value > 0 else "-Inf"
    mantissa, exponent = f"{value + 0.0:.{digits - 1}e}".split("e")
    whole, _, fraction = mantissa.rstrip("0").partition(".")
    scientific = f"{whole}{'.' if fraction else ''}{fraction}e{exponent}"
    fixed = f"{value + 0.0:.{max(0, len(fraction) - int(exponent))}f}"
    return fixed if len(fixed) <= len(scientific) else scientific


def quote_name(name: str) -> str:
    """A name as a formula spells it: in backticks if R would need them."""
    return name if _SYNTACTIC.fullmatch(name) and name not in _RESERVED else _quote(name, "`")


def _quote(text: str, mark: str) -> str:
    return mark + text.translate(_ESCAPED).replace(mark, "\\" + mark) + mark


def _flatten(root: Node, integer_suffix: str = "L") -> Iterator[str | int]:
    pending: list[_Piece] = [root]
    while pending:
        piece = pending.pop()
        if isinstance(piece, Number) and piece.integer:
            yield f"{piece.value:.0f}{integer_suffix}"
        elif isinstance(piece, Node):
            pending += reversed(_pieces(piece))
        else:
            yield piece


def _pieces(node: Node) -> list[_Piece]:
    match node:
        case Name(name):
            return [quote_name(name)]
        case Number(value):
            return [number_text(value)]
        case Text(text):
            return [_quote(text, '"')]
        case Constant(word):
            return [word]
        case Chain(operators):
            pieces: list[_Piece] = [node.args[0]]
            for operator, operand in zip(operators, node.args[1:], strict=True):
                if operator in _TIGHT:
                    pieces += [operator, operand]
                elif operator == "=":
                    pieces += [" = ", operand]
                else:
                    pieces += [f" {operator} ", _OPEN, _BREAK, operand, _CLOSE]
            return pieces
    assert isinstance(node, Call)
    return _call_pieces(node)


def _call_pieces(node: Call) -> list[_Piece]:
    function, args = node.function, node.args
    if function in UNARY:
        return [function, args[0]]
    if function == "(":
        return ["(", args[0], ")"]
    if function == "$" and isinstance(args[1], Text):
        return [args[0], "$", quote_name(args[1].value)]
    skip = int(function[0] == "[")
    pieces: list[_Piece] = [args[0], function, _OPEN] if skip else [function, "(", _OPEN]
    for position, (name, arg) in enumerate(zip(node.names[skip:], args[skip:], strict=True)):
        if position:
            pieces += [", ", _BREAK]
        pieces += [arg] if name is None else [quote_name(name), " = ", arg]
    return [*pieces, _CLOSE, "]" * len(function) if skip else ")"]
