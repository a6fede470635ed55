"""A Pratt parser for R expressions."""

from collections.abc import Generator
from functools import lru_cache

from glmlite.errors import FormulaError, LimitError
from glmlite.formula.syntax import CONSTANTS, UNARY, Token, precedence, syntax_error, tokenize
from glmlite.formula.tree import Call, Chain, Constant, Name, Node, Number, Text, call

MAX_DEPTH = 200

# A rule asks for a subexpression by yielding the precedence that its operators must exceed and
# its depth. `_parse` keeps the waiting rules in a list, so that nesting needs no Python stack.
_Rule = Generator[tuple[int, int], Node, Node]

_ARGUMENT = precedence("=")
_PYTHON_CONSTANTS = {"True": "TRUE", "False": "FALSE", "None": "NULL"}


def parse(text: str) -> Node:
    """The tree of an R expression or formula."""
    if not isinstance(text, str):
        raise FormulaError(f"A formula is text, such as 'y ~ x', not {type(text).__name__}.")
    return _parse(text)


@lru_cache(maxsize=512)
def _parse(text: str) -> Node:
    parser = _Parser(text)
    waiting = [parser.expression(0, 0)]
    node: Node | None = None
    while waiting:
        try:
            request = next(waiting[-1]) if node is None else waiting[-1].send(node)
        except StopIteration as finished:
            waiting.pop()
            node = finished.value
        else:
            waiting.append(parser.expression(*request))
            node = None
    if parser.next.kind != "end" or node is None:
        raise parser.unexpected("an operator such as '+'")
    return node


class _Parser:
    def __init__(self, source: str) -> None:
        self.source = source
        self.ahead = tokenize(source)[::-1]

    @property
    def next(self) -> Token:
        return self.ahead[-1]

    def accept(self, kind: str) -> bool:
        found = self.next.kind == kind
        if found:
            self.ahead.pop()
        return found

    def unexpected(self, wanted: str) -> FormulaError:
        kind, text, position = self.next
        found = "the end" if kind == "end" else repr(text[:40])
        if kind == "name" and wanted.startswith("an operator"):
            found += "; a name with spaces needs `backticks`"
        return syntax_error(self.source, position, f"Expected {wanted} but found {found}")

    def close(self, bracket: str) -> None:
        if not self.accept(bracket):
            raise self.unexpected(repr(bracket))

    def check_depth(self, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise LimitError(
                f"The formula is nested too deeply at position {self.next.position + 1}: the "
                f"limit on nesting depth is {MAX_DEPTH}. Compute part of it as a column first."
            )

    def expression(self, floor: int, depth: int) -> _Rule:
        self.check_depth(depth)
        left = yield from self.operand(depth)
        while (level := precedence(self.next.kind)) > floor:
            operators: list[str] = []
            operands = [left]
            while precedence(self.next.kind) == level:
                if operators and level == precedence("=="):
                    problem = "Comparisons cannot be chained; join them with '&'"
                    raise syntax_error(self.source, self.next.position, problem)
                operators.append(self.ahead.pop().kind)
                from_right = operators[-1] == "^"
                operands.append((yield level - from_right, depth + from_right))
            left = Chain(tuple(operators), args=tuple(operands))
        return left

    def operand(self, depth: int) -> _Rule:
        if self.next.kind in UNARY:
            operator = self.ahead.pop().kind
            return call(operator, (yield UNARY[operator], depth + 1))
        node: Node
        if self.accept("("):
            node = call("(", (yield _ARGUMENT, depth + 1))
            self.close(")")
        elif self.next.kind == "name" and self.ahead[-2].kind == "(":
            function = self.ahead.pop().text
            self.ahead.pop()
            node = yield from self.arguments(call(function), ")", depth)
        else:
            node = self.atom()
        while self.next.kind in ("$", "[", "[["):
            symbol = self.ahead.pop().kind
            self.check_depth(depth + 1)
            if symbol != "$":
                node = yield from self.arguments(call(symbol, node), "]" * len(symbol), depth)
            elif self.next.kind in ("name", "quoted", "text"):
                node = call("$", node, Text(self.ahead.pop().text))
            else:
                raise self.unexpected("a column name")
            depth += 1
        return node

    def arguments(self, head: Call, closing: str, depth: int) -> _Rule:
        names, args = list(head.names), list(head.args)
        more = self.next.kind != ")"
        while more:
            name = None
            if self.next.kind in ("name", "quoted", "text") and self.ahead[-2].kind == "=":
                name = self.ahead.pop().text
                self.ahead.pop()
            names.append(name)
            is_empty = closing == "]" and self.next.kind in (",", "]")
            args.append(Constant("") if is_empty else (yield _ARGUMENT, depth + 1))
            more = self.accept(",")
        for bracket in closing:
            self.close(bracket)
        return Call(head.function, tuple(names), args=tuple(args))

    def atom(self) -> Node:
        kind, text, _ = self.next
        if kind not in ("number", "text", "name", "quoted"):
            raise self.unexpected("a name, a number or '('")
        self.ahead.pop()
        if kind == "number":
            digits = text.removesuffix("L")
            value = float.fromhex(digits) if "x" in digits.lower() else float(digits)
            return Number(value, digits != text and value.is_integer() and value < 2**31)
        if kind == "text":
            return Text(text)
        word = _PYTHON_CONSTANTS.get(text, text)
        return Constant(word) if kind == "name" and word in CONSTANTS else Name(text)
