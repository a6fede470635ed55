"""A formula as ordered terms, and one formula updated by another."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from glmlite.errors import FormulaError
from glmlite.formula.algebra import expand, is_algebra, is_offset
from glmlite.formula.deparsing import deparse, label_of
from glmlite.formula.parser import parse
from glmlite.formula.syntax import UNARY, precedence
from glmlite.formula.tree import (
    Call,
    Chain,
    Name,
    Node,
    Number,
    call,
    fold,
    free_names,
    join,
    postorder,
    sides,
    with_args,
)

_DOT = Name(".")


@dataclass(frozen=True)
class Terms:
    """What a formula asks for. Variables are known by their labels, as in "log(x)"."""

    formula: str
    response: str | None
    variables: dict[str, Node] = field(compare=False, repr=False)
    terms: tuple[tuple[str, ...], ...] = field(compare=False)
    labels: tuple[str, ...] = field(compare=False)
    intercept: bool
    offsets: tuple[str, ...]
    predictors: tuple[str, ...] = field(compare=False)  # the variables that some term uses
    repeats_response: bool = field(default=False, compare=False)  # as a term, which is left out


def model_terms(formula: str, columns: Sequence[str]) -> Terms:
    """The terms of a formula, in which `.` stands for the `columns` not in the response."""
    parse(formula)  # refuses what is not text, before a cache tries to hash it
    return _model_terms(formula, tuple(columns) if _has_dot(formula) else ())


def update_formula(old: str, new: str) -> str:
    """`new`, with each `.` standing for the same side of `old`, simplified as in R."""
    (old_left, old_right), (left, right) = _sides(old), _sides(new)
    left = _substitute(left, old_left) if left and old_left else left or old_left
    terms = _terms(left, _substitute(right, old_right))
    offset_terms = [(label,) for label in terms.offsets]
    summands = [
        join(":", [_as_operand(terms.variables[label]) for label in term])
        for term in (*terms.terms, *offset_terms)
    ]
    simplified = _text(left, join("+", summands or [Number(1.0)]))
    return simplified if terms.intercept else f"{simplified} - 1"


def _sides(formula: str) -> tuple[Node | None, Node]:
    both = sides(parse(formula))
    if both is None:
        raise FormulaError(
            f"A formula needs exactly one '~', as in 'y ~ x', but this is {formula[:80]!r}."
        )
    return both


@lru_cache(maxsize=512)
def _has_dot(formula: str) -> bool:
    return any(node == _DOT for node, _ in postorder(_sides(formula)[1], is_algebra))


@lru_cache(maxsize=512)
def _model_terms(formula: str, columns: tuple[str, ...]) -> Terms:
    left, right = _sides(formula)
    if _has_dot(formula):
        if not columns:
            raise FormulaError("'.' stands for the other columns of the data, so pass the data.")
        taken = set(free_names(left) if left else ())
        others: list[Node] = [Name(column) for column in columns if column not in taken]
        right = _substitute(right, join("+", others or [Number(1.0)]), is_algebra)
    return _terms(left, right)


def _terms(left: Node | None, right: Node) -> Terms:
    response = label_of(left) if left else None
    variables = {label_of(left): left} if left else {}
    expansion = expand(call("(", right) if isinstance(right, Number) else right, variables)
    appearance = {label: position for position, label in enumerate(variables)}
    offsets = {label for label, node in variables.items() if is_offset(node)}
    terms = tuple(
        tuple(sorted(term, key=appearance.__getitem__))
        for term in sorted(expansion.terms, key=len)
        if offsets.isdisjoint(term) and term != {response}
    )
    return Terms(
        formula=_text(left, right),
        response=response,
        variables=variables,
        terms=terms,
        labels=tuple(":".join(term) for term in terms),
        intercept=expansion.intercept is not False,
        offsets=tuple(sorted(offsets & set().union(*expansion.terms), key=appearance.__getitem__)),
        predictors=tuple(sorted(set().union(*terms), key=appearance.__getitem__)),
        repeats_response=frozenset([response]) in expansion.terms,
    )


def _text(left: Node | None, right: Node) -> str:
    return deparse(join("~", [left, right]) if left else call("~", right))


def _as_operand(node: Node) -> Node:
    """In parentheses, if its own operators could mix with those around it."""
    is_negation = isinstance(node, Call) and node.function == "!"
    return call("(", node) if isinstance(node, Chain) or is_negation else node


def _substitute(root: Node, value: Node, descend: Callable[[Node], bool] | None = None) -> Node:
    """Put `value` in the place of each dot."""
    wrapped = _as_operand(value)
    is_sum = isinstance(value, Chain) and precedence(value.operators[0]) == precedence("+")

    def combine(node: Node, args: list[Node]) -> Node:
        if isinstance(node, Chain) and args:
            bare = is_sum and node.operators[0] == "+"
            for position, arg in enumerate(args):
                if arg is value and not (bare and position == 0):
                    args[position] = wrapped
        elif isinstance(node, Call) and node.function in UNARY and args and args[0] is value:
            args = [wrapped]
        return value if node == _DOT else with_args(node, args)

    return fold(root, combine, descend)
