"""R's words and operators, and text cut into tokens."""

import re
from typing import NamedTuple

from glmlite.errors import FormulaError

CONSTANTS = frozenset({"TRUE", "FALSE", "NA", "NULL", "Inf", "NaN"})
NAME = r"(?:[^\W\d_]|\.(?!\d))[\w.]*"
ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\"}

UNARY = {"~": 2, "!": 5, "+": 11, "-": 11}
_BINARY = {
    operator: level
    for level, operators in {
        1: "=",
        2: "~",
        3: "| ||",
        4: "& &&",
        6: "== != < <= > >=",
        7: "+ -",
        8: "* /",
        9: "%",
        10: ":",
        12: "^",
    }.items()
    for operator in operators.split()
}

_TOKEN = re.compile(
    rf"""\s+|\#[^\n]*
    |(?P<number>(?:0[xX][0-9a-fA-F]{{1,200}}|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)L?)
    |(?P<name>(?:{NAME}::)?(?:{NAME}|_[\w.]*))
    |(?P<quoted>`(?:[^`\\]|\\.)+`)
    |(?P<text>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
    |(?P<symbol>%[^%\s]*%|\*\*|\|\||&&|<-|[=!<>]=|\[\[|[-+*/^:~=<>!&|$,()\[\]])
    |(?P<stray>.)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(.))", re.DOTALL)


class Token(NamedTuple):
    """A piece of the text. The `kind` of an operator or bracket is the symbol itself."""

    kind: str
    text: str
    position: int


def precedence(operator: str) -> int:
    """How tightly a binary operator binds; 0 for anything else."""
    return _BINARY.get("%" if operator[0] == "%" else operator, 0)


def tokenize(source: str) -> list[Token]:
    """The tokens of `source`, closed by one of kind "end"."""
    tokens = []
    for match in _TOKEN.finditer(source):
        kind, text, position = match.lastgroup, match.group(), match.start()
        if kind == "stray":
            problem = f"This {text} is never closed" if text in "\"'`" else f"Unexpected {text!r}"
            raise syntax_error(source, position, problem)
        if text == "<-":
            raise syntax_error(source, position, "A formula cannot assign; to compare, write '< -'")
        if kind == "symbol":
            kind = "^" if text == "**" else text
        elif kind in ("quoted", "text"):
            text = _ESCAPE.sub(_unescape, text[1:-1])
        if kind:
            tokens.append(Token(kind, text, position))
    return [*tokens, Token("end", "", len(source.rstrip()))]


def syntax_error(source: str, position: int, problem: str) -> FormulaError:
    """An error that shows the text around `position`, with a caret under it."""
    start = max(0, position - 60)
    excerpt = re.sub(r"\s", " ", source[start : position + 30])
    caret = " " * (position - start) + "^"
    return FormulaError(f"{problem} (position {position + 1}):\n  {excerpt}\n  {caret}")


def _unescape(match: re.Match[str]) -> str:
    return chr(int(match[1], 16)) if match[1] else ESCAPES.get(match[2], match[2])
