"""The tree of an R expression. Nothing here recurses, so no tree can exhaust the stack."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

T = TypeVar("T")
_Flat = list[tuple[type["Node"], dict[str, Any], int]]


@dataclass(frozen=True, eq=False)
class Node:
    """Any expression. Nodes are equal when they have the same structure."""

    args: tuple["Node", ...] = field(default=(), kw_only=True)
    _hash: int = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_hash", hash(tuple(vars(self).values())))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Node) and self._hash == other._hash and _flat(self) == _flat(other)
        )

    def __reduce__(self) -> tuple[Callable[[_Flat], "Node"], tuple[_Flat]]:
        return _rebuild, (_flat(self),)


@dataclass(frozen=True, eq=False)
class Name(Node):
    """A variable, without its backticks."""

    name: str


@dataclass(frozen=True, eq=False)
class Number(Node):
    """A number without a sign; `integer` marks the suffix in `2L`."""

    value: float
    integer: bool = False


@dataclass(frozen=True, eq=False)
class Text(Node):
    """A quoted string."""

    value: str


@dataclass(frozen=True, eq=False)
class Constant(Node):
    """TRUE, FALSE, NA, NULL, Inf or NaN; or "" for the empty argument in `x[, 1]`."""

    word: str


@dataclass(frozen=True, eq=False)
class Call(Node):
    """A function applied to `args`, where `names` has one entry each, None if unnamed.

    As in R, `(x)`, `x[i]`, `x[[i]]`, `d$x` and the unary operators are calls too.
    """

    function: str
    names: tuple[str | None, ...]


@dataclass(frozen=True, eq=False)
class Chain(Node):
    """`args` with binary `operators` of one precedence between them, applied left to right."""

    operators: tuple[str, ...]


def call(function: str, *args: Node) -> Call:
    """A call whose arguments are unnamed."""
    return Call(function, (None,) * len(args), args=args)


def join(operator: str, operands: Sequence[Node]) -> Node:
    """One or more operands with the same operator between them."""
    if len(operands) == 1:
        return operands[0]
    return Chain((operator,) * (len(operands) - 1), args=tuple(operands))


def sides(node: Node) -> tuple[Node | None, Node] | None:
    """The left (if any) and right side of a formula; None for any other expression."""
    if isinstance(node, Chain) and node.operators == ("~",):
        return node.args[0], node.args[1]
    if isinstance(node, Call) and node.function == "~":
        return None, node.args[0]
    return None


def postorder(root: Node, descend: Callable[[Node], bool] | None = None) -> list[tuple[Node, int]]:
    """Each node after its arguments, with the number of its arguments that were visited."""
    order, pending = [], [root]
    while pending:
        node = pending.pop()
        args = node.args if node.args and (descend is None or descend(node)) else ()
        order.append((node, len(args)))
        pending += args
    return order[::-1]


def fold(
    root: Node,
    combine: Callable[[Node, list[T]], T],
    descend: Callable[[Node], bool] | None = None,
) -> T:
    """Combine each node with the results of its arguments, which `descend` may choose to skip."""
    results: list[T] = []
    for node, count in postorder(root, descend):
        start = len(results) - count
        results[start:] = [combine(node, results[start:])]
    return results[0]


def free_names(node: Node) -> list[str]:
    """The variables that an expression mentions, in order and once each."""
    names = (part.name for part, _ in postorder(node) if isinstance(part, Name))
    return list(dict.fromkeys(names))


def with_args(node: Node, args: Sequence[Node]) -> Node:
    """The same node over other arguments; none means no change."""
    return replace(node, args=tuple(args)) if args else node


def _flat(root: Node) -> _Flat:
    return [
        (type(node), {k: v for k, v in vars(node).items() if k not in ("args", "_hash")}, count)
        for node, count in postorder(root)
    ]


def _rebuild(flat: _Flat) -> Node:
    nodes: list[Node] = []
    for kind, fields, count in flat:
        start = len(nodes) - count
        nodes[start:] = [kind(**fields, args=tuple(nodes[start:]))]
    return nodes[0]
