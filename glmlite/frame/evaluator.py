"""Evaluating a tree against data."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from glmlite.arrays import Floats
from glmlite.errors import FormulaError, GlmliteError, LimitError, did_you_mean
from glmlite.formula import Call, Chain, Constant, Name, Node, Number, Text, deparse, fold
from glmlite.frame import coercion as co
from glmlite.frame.columns import from_object
from glmlite.frame.data import Data, Functions
from glmlite.frame.functions import TABLE, summaries, vectors
from glmlite.frame.functions.calling import invoke
from glmlite.frame.functions.elementwise import OPERATORS
from glmlite.frame.functions.factors import CODINGS
from glmlite.frame.reductions import Reductions, State
from glmlite.frame.values import NA, Factor, Logical, Matrix, Time, Value

_SHORT = 100_000  # a vector may be this long even when the data is shorter

_TRUE, _FALSE = Logical(np.array([1])), Logical(np.array([0]))
_CONSTANTS: dict[str, Value] = {"TRUE": _TRUE, "FALSE": _FALSE, "NA": NA}
_CONSTANTS |= {"Inf": np.array([np.inf]), "NaN": np.array([np.nan])}
_PREDEFINED = {
    "T": _TRUE,
    "F": _FALSE,
    **dict.fromkeys(["pi", "np.pi"], np.array([np.pi])),
    "np.e": np.exp([1.0]),
    "np.inf": np.array([np.inf]),
    "np.nan": np.array([np.nan]),
    **CODINGS,
}
_NUMPY_NAMES = {"ceil": "ceiling", "where": "ifelse", "minimum": "pmin", "maximum": "pmax"}
_NUMPY_NAMES |= {"absolute": "abs", "isnan": "is.na", "var": ""}  # np.var divides by n

# A value, and whether it varies with the rows of the data.
Result = tuple[Any, bool]


@dataclass
class Memory:
    """What evaluation learned from the data of a fit."""

    states: dict[tuple[Node, int], Any] = field(default_factory=dict)
    constants: dict[Node, Any] = field(default_factory=dict)  # such as mean(x), or the caller's k
    prototypes: dict[Node, Value] = field(default_factory=dict)  # each column, without its rows
    # For each call of a user's function: its arguments and its result, in a few of the rows.
    samples: dict[Node, tuple[list[Any], Value]] = field(default_factory=dict)


class Evaluator:
    """Evaluates expressions on `data`, and records in `memory` what they learn from it.

    `functions` come before the data's own and the built-in ones. They are called with arrays.
    """

    def __init__(self, data: Data, functions: Functions | None = None) -> None:
        self.data = data
        self.n = data.n
        self.memory = Memory()
        self.made_nan = False  # whether the last evaluation did something like log(-1)
        self._functions = {**data.functions, **functions} if functions else data.functions
        self._names: Mapping[str, Value | float] = {}

    def evaluate(self, node: Node, names: Mapping[str, Value | float] | None = None) -> Value:
        """The value of an expression, in which `names` come before the columns."""
        self._names, self.made_nan = names or {}, False
        if isinstance(node, Name):
            value = self._combine(node, [])[0]
        else:
            with np.errstate(all="ignore", invalid="call", call=self._note_nan):
                value = fold(node, self._combine, self._descend)[0]
        if not isinstance(value, np.ndarray | Factor | Matrix | Time):
            raise FormulaError(f"'{deparse(node)}' is not a column: it is {co.kind_of(value)}.")
        return value

    def numbers(self, node: Node, names: Mapping[str, Value | float] | None = None) -> Floats:
        """As `evaluate`, for one column of numbers; a scalar has length 1."""
        value = self.evaluate(node, names)
        try:
            return co.vector(value)
        except FormulaError as error:
            raise FormulaError(f"In {deparse(node)}: {error}") from None

    def learn(
        self, key: tuple[Node, int], column: Value, learner: Callable[[Reductions], State]
    ) -> State:
        """The state that a call needs; `key` is the call and how many it has asked for before."""
        state = self.memory.states[key] = learner(Reductions(column))
        return state

    def _note_nan(self, *_: object) -> None:
        self.made_nan = True

    def _descend(self, node: Node) -> bool:
        if isinstance(node, Call) and not self._knows(node.function):
            return False  # the missing function is the error, whatever its arguments are
        return self._reference(node) is None

    def _knows(self, function: str) -> bool:
        name = builtin_name(function)
        return function in self._functions or name in TABLE or name == "cbind"

    def _reference(self, node: Node) -> tuple[str, str | None] | None:
        """The names in `x`, `d$x`, `d[["x"]]`, `d[, "x"]` or patsy's `Q("x")`."""
        if isinstance(node, Name):
            return node.name, None
        if isinstance(node, Call) and node.args and isinstance(last := node.args[-1], Text):
            table, *rows = node.args[:-1] or (None,)
            if table is None and node.function == "Q":
                return last.value, None
            is_whole = rows in ([], [Constant("")])
            if node.function in ("$", "[", "[[") and isinstance(table, Name) and is_whole:
                return table.name, last.value
        return None

    def _combine(self, node: Node, args: list[Result]) -> Result:
        if not args:
            if reference := self._reference(node):
                return self._variable(node, *reference)
            if isinstance(node, Number):
                return np.array([node.value], np.int64 if node.integer else np.float64), False
            if isinstance(node, Text):
                return co.strings([node.value]), False
            if isinstance(node, Constant):
                return _CONSTANTS.get(node.word), False
        try:
            value = self._apply(node, [value for value, _ in args])
        except (ValueError, TypeError, LookupError, ArithmeticError, AttributeError) as error:
            kind = type(error) if isinstance(error, GlmliteError) else FormulaError
            raise kind(f"In {deparse(node)[:200]}: {error}") from error
        length = len(value) if hasattr(value, "__len__") else 1
        if self.n is not None and length > max(self.n, self.data.n or 0, _SHORT):
            raise LimitError(
                f"{deparse(node)[:200]} has {length:,} values: the limit is the number of rows."
            )
        is_summary = isinstance(node, Call) and builtin_name(node.function) in summaries.TABLE
        varies = any(v for _, v in args) and not is_summary and (length != 1 or self.n == 1)
        if varies and isinstance(node, Call) and node.function in self._functions:
            self._keep_sample(node, args, value)
        return self._remember(node, value, varies)

    def _keep_sample(self, node: Call, args: list[Result], value: Value) -> None:
        if not isinstance(self._functions[node.function], np.ufunc) and len(value) > 1:
            rows = np.arange(1, len(value), max(len(value) // 5, 2))
            few = [arg[rows] if varies and len(arg) == len(value) else arg for arg, varies in args]
            self.memory.samples[node] = few, value[rows]

    def _remember(self, node: Node, value: Any, varies: bool) -> Result:
        if not varies:
            self.memory.constants[node] = value
        return value, varies

    def _variable(self, node: Node, name: str, member: str | None) -> Result:
        value: Any
        if member is None and name in self._names:
            value = self._names[name]
            return (np.array([value]) if isinstance(value, int | float) else value), True
        if member is None and name in self.data:
            value = self.data.column(name)
        elif (value := self.data.from_caller(name, member)) is None:
            if name not in _PREDEFINED:
                raise self.data.unknown(name)
            return self._remember(node, _PREDEFINED[name], False)
        elif len(value) == 1 or self.n not in (None, len(value)):
            return self._remember(node, value, False)
        self.memory.prototypes[node] = value[:0]
        return value, True

    def _apply(self, node: Node, values: list[Any]) -> Any:
        if isinstance(node, Chain):
            result = values[0]
            for operator, operand in zip(node.operators, values[1:], strict=True):
                if operator not in OPERATORS:
                    advice = f"; use '{operator[0]}'" if operator in ("&&", "||") else ""
                    advice = "; to compare, use '=='" if operator == "=" else advice
                    raise FormulaError(f"The operator '{operator}' cannot be used here{advice}.")
                result = OPERATORS[operator](result, operand)
            return result
        assert isinstance(node, Call)
        if node.function in self._functions:
            return _call_own(self._functions[node.function], node, values)
        name = builtin_name(node.function)
        if name == "cbind":
            labels = [a.name if isinstance(a, Name) else "" for a in node.args]
            return vectors.column_bind(
                values, [n or a for n, a in zip(node.names, labels, strict=True)]
            )
        if name == "~":
            raise FormulaError("An expression is needed here, not a formula. Leave out the '~'.")
        if name not in TABLE:
            raise FormulaError(
                f"There is no function named '{node.function}'."
                f"{did_you_mean(name, [*TABLE, 'cbind', *self._functions])} "
                "Pass your own with functions={'name': function}, or compute the values in Python "
                "and write the name of that variable."
            )
        asked = 0

        def learn(column: Value, learner: Callable[[Reductions], State], /) -> State:
            nonlocal asked
            asked += 1
            return self.learn((node, asked), column, learner)

        return invoke(
            TABLE[name], (None,) * len(values) if name == "c" else node.names, values, learn
        )


def builtin_name(function: str) -> str:
    """Without its R package, and in R's spelling if it was in NumPy's."""
    if function in TABLE:
        return function
    name = function.rpartition("::")[2]
    if name.startswith(("np.", "numpy.")):
        name = name.partition(".")[2]
        return (
            f"np.{name}"
            if f"np.{name}" in TABLE
            else _NUMPY_NAMES.get(name, re.sub("^arc", "a", name))
        )
    return name


def _call_own(function: Callable[..., object], node: Call, values: list[Any]) -> Value:
    """Call a function of the user's, on arrays that it cannot change."""

    def plain(value: Any, source: Node) -> object:
        if value is None:
            return None
        if isinstance(value, Factor) and not isinstance(value, Logical):
            array = np.array([*value.levels, None], dtype=object)[value.codes]
        elif isinstance(value, Logical) and (value.codes >= 0).all():
            array = value.codes == 1
        else:
            array = co.numbers(value).T.view()
        if not isinstance(source, Number | Text | Constant):
            array.flags.writeable = False
            return array
        item = array.item()
        return int(item) if isinstance(source, Number) and item.is_integer() else item

    arguments = list(zip(node.names, map(plain, values, node.args), strict=True))
    positional = [value for name, value in arguments if name is None]
    keywords = {name.replace(".", "_"): value for name, value in arguments if name is not None}
    return from_object(function(*positional, **keywords), node.function)
