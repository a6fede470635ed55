"""The right side of a formula expanded into terms, in the order that R finds them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate
from math import comb

from glmlite.errors import FormulaError, LimitError
from glmlite.formula.deparsing import deparse, label_of
from glmlite.formula.tree import Call, Chain, Constant, Name, Node, Number, Text, fold

MAX_TERMS = 20_000
_MAX_STEPS = 20_000_000  # variables handled while expanding; bounds the time for any formula

_OPERATORS = frozenset({"+", "-", "*", "/", ":", "^", "%in%"})

Term = frozenset[str]


@dataclass
class Expansion:
    """Terms as an ordered set, and the last word on the intercept, if there was any."""

    terms: dict[Term, None] = field(default_factory=dict)
    intercept: bool | None = None


def is_algebra(node: Node) -> bool:
    """Whether a formula reads this node as an operation on terms, rather than as a variable."""
    if isinstance(node, Chain):
        return _OPERATORS.issuperset(node.operators)
    return isinstance(node, Call) and node.function in ("(", "+", "-")


def is_offset(node: Node) -> bool:
    """Whether a variable is a call to offset()."""
    return isinstance(node, Call) and node.function in ("offset", "stats::offset")


def expand(right_side: Node, variables: dict[str, Node]) -> Expansion:
    """Expand a right side, adding its variables to `variables` in order of appearance."""
    expander = _Expander(variables)
    return fold(right_side, expander.combine, _has_term_arguments)


def _has_term_arguments(node: Node) -> bool:
    return is_algebra(node) and not (isinstance(node, Chain) and _bad_power(node))


def _bad_power(node: Chain) -> bool:
    power = node.args[1]
    return node.operators == ("^",) and not (isinstance(power, Number) and power.value >= 1)


def _is_random_effect(node: Node) -> bool:
    """Whether this is lme4's `1 | g` or `0 + x | g`, which R's lm reads as a logical or."""
    if not isinstance(node, Chain) or node.operators not in (("|",), ("||",)):
        return False
    left = node.args[0]
    is_sum = isinstance(left, Chain) and left.operators[0] == "+"
    return isinstance(left.args[0] if is_sum else left, Number)


def _brief(node: Node) -> str:
    text = deparse(node)
    return text if len(text) <= 80 else f"{text[:50]} ... {text[-25:]}"


def _arithmetic_error(node: Node, problem: str) -> FormulaError:
    text = _brief(node)
    return FormulaError(f"In '{text}', {problem}. For arithmetic, write I({text}).")


class _Expander:
    def __init__(self, variables: dict[str, Node]) -> None:
        self.variables = variables
        self.steps = 0

    def combine(self, node: Node, parts: list[Expansion]) -> Expansion:
        if not parts:
            return self.leaf(node)
        if isinstance(node, Chain) and node.operators == ("^",):
            return self.power(node, parts[0])
        if isinstance(node, Chain):
            result, operators, operands = parts[0], node.operators, parts[1:]
        else:
            is_minus = isinstance(node, Call) and node.function == "-"
            result, operators, operands = Expansion(), ("-" if is_minus else "+",), parts
        for arg in node.args:
            if isinstance(arg, Number) and (arg.value > 1 or operators[0] not in "+-"):
                raise _arithmetic_error(node, "a number cannot be a term")
        for operator, operand in zip(operators, operands, strict=True):
            self.apply(node, operator, result, operand)
        return result

    def leaf(self, node: Node) -> Expansion:
        if isinstance(node, Number):  # above 1 it is a power, or its parent refuses it
            if 0 < node.value < 1:
                raise _arithmetic_error(node, "a number cannot be a term")
            return Expansion(intercept=node.value != 0)
        if isinstance(node, Constant) and node.word in ("TRUE", "FALSE", "NULL"):
            return Expansion(intercept=None if node.word == "NULL" else node.word == "TRUE")
        if isinstance(node, Text):
            name = deparse(Name(node.value))
            raise FormulaError(f"Text cannot be a term. For a column, write {name}, unquoted.")
        if is_algebra(node):
            raise _arithmetic_error(node, "the power of a term must be a number from 1 up")
        if _is_random_effect(node):
            raise FormulaError(
                f"({_brief(node)}) is a random effect, which glmlite does not fit. For a random "
                "intercept, use gls with correlation='corCompSymm(form = ~ 1 | group)'."
            )
        label = label_of(node)
        self.variables.setdefault(label, node)
        return Expansion({frozenset([label]): None})

    def apply(self, node: Node, operator: str, left: Expansion, right: Expansion) -> None:
        """Change `left` in place, so that a long sum takes linear time."""
        if right.intercept is not None:
            left.intercept = right.intercept != (operator == "-")
        if operator == "-":
            self.remove(right, left)
        elif operator == "+":
            left.terms |= right.terms
        elif operator == ":":
            left.terms = self.product(node, left.terms, right.terms)
        elif operator == "%in%":
            left.terms = self.product(node, left.terms, [Term().union(*right.terms)])
        elif left.terms and operator == "*":
            left.terms |= right.terms | self.product(node, left.terms, right.terms)
        elif left.terms:  # the operator is "/"
            self.steps += sum(map(len, left.terms))
            left.terms |= self.product(node, [Term().union(*left.terms)], right.terms)
        self.check(node, len(left.terms))

    def remove(self, unwanted: Expansion, left: Expansion) -> None:
        for term in unwanted.terms:
            if term in left.terms:
                del left.terms[term]
            elif len(term) == 1 and is_offset(self.variables[min(term)]):
                raise FormulaError(
                    f"There is no {min(term)} to remove. To subtract a known amount, put the "
                    "minus sign inside: + offset(-x)."
                )

    def power(self, node: Node, base: Expansion) -> Expansion:
        exponent, factors = node.args[1], base.terms
        assert isinstance(exponent, Number)
        if isinstance(node.args[0], Number):
            raise _arithmetic_error(node, "a number cannot be a term")
        order = int(min(exponent.value, len(factors)))
        singles = sum(len(term) == 1 for term in factors)
        for at_least in accumulate(comb(singles, k + 1) for k in range(order)):
            self.check(node, at_least)
        for _ in range(order - 1):
            base.terms = self.product(node, factors, base.terms)
        return base

    def product(self, node: Node, left: Iterable[Term], right: Iterable[Term]) -> dict[Term, None]:
        terms: dict[Term, None] = {}
        size = sum(len(term) + 1 for term in right)
        count = sum(1 for _ in right)
        for first in left:
            self.steps += size + count * len(first)
            self.check(node, len(terms))
            terms |= dict.fromkeys(first | second for second in right)
        self.check(node, len(terms))
        return terms

    def check(self, node: Node, count: int) -> None:
        if count > MAX_TERMS or self.steps > _MAX_STEPS:
            raise LimitError(
                f"'{_brief(node)}' expands too far: the limit is {MAX_TERMS:,} terms. "
                "Use fewer variables or interactions of lower order."
            )
