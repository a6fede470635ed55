"""Learning the state of mean(), poly() and the like from all the chunks.

Expressions are evaluated on no rows. One that asks about a column stops there; a single pass then
answers the questions of all that stopped, and they start again.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from operator import add
from typing import Any, TypeVar, cast

import numpy as np

from glmlite.arrays import Floats
from glmlite.errors import FormulaError, LimitError
from glmlite.formula import Call, Chain, Node, deparse
from glmlite.frame import coercion as co
from glmlite.frame.chunked.data import ChunkedData
from glmlite.frame.chunked.joining import compact, concatenated
from glmlite.frame.chunked.quantiles import exact_quantiles
from glmlite.frame.data import Data, Functions
from glmlite.frame.evaluator import Evaluator, Memory, Result, builtin_name
from glmlite.frame.functions import bases, factors, summaries, text
from glmlite.frame.functions.vectors import unique
from glmlite.frame.reductions import Reductions, State
from glmlite.frame.replay import Replay, uses_other_rows
from glmlite.frame.values import Factor, Logical, Value

T = TypeVar("T")
Key = tuple[Node, int]

MOST_LEVELS = 1_000_000
_OF_WHOLE_COLUMNS = ("unique", "levels", "nlevels")
_OF_ONE_COLUMN = {*bases.TABLE, *factors.TABLE, *summaries.TABLE, *text.TABLE}
_OF_ONE_COLUMN -= {"poly", "polym", "interaction", "paste", "paste0", "min", "max", "range"}


class NeedsAllRows(Exception):
    """Names something that cannot be worked out a chunk at a time."""


def check_levels(count: int, label: str) -> None:
    """Refuse a factor whose levels would themselves fill the memory."""
    if count > MOST_LEVELS:
        raise LimitError(f"{label} has more levels than the limit of {MOST_LEVELS:,}. Is it an ID?")


class ChunkEvaluator(Replay):
    """Evaluates on a chunk, whose columns already have the types and levels of the whole."""

    def _variable(self, node: Node, name: str, member: str | None) -> Result:
        return self.data.column(name), True


def learned(data: ChunkedData, nodes: Sequence[Node]) -> tuple[Memory, list[Value]]:
    """What these expressions learn from all of `data`, and their values on no rows."""
    learner = _Learner(data.without_rows(data.used_by(nodes)))
    while True:
        values, questions = [], {}
        for node in nodes:
            try:
                values.append(learner.evaluate(node))
            except _Question as question:
                questions[question.key] = question.ask, question.add
            except (FormulaError, LimitError) as error:
                # A vector of the caller's cannot be matched with no rows, but may be with all.
                lengths = {len(v) for v in learner.memory.constants.values() if _is_vector(v)}
                if isinstance(error, LimitError) or (lengths and data.n in lengths):
                    raise NeedsAllRows(deparse(node)) from None
                raise
        if not questions:
            for node, value in zip(nodes, values, strict=True):
                # A factor with no levels yet would find its own in each chunk.
                if len(value) or (type(value) is Factor and not value.levels):
                    raise NeedsAllRows(deparse(node))
            return learner.memory, values
        asks = {key: ask for key, (ask, _) in questions.items()}
        answers = data.reduce(
            data.used_by(node for node, _ in asks),
            partial(_answers, asks, learner.memory, data.functions),
            partial(_add_answers, [add for _, add in questions.values()]),
        )
        for key, answer in zip(asks, answers, strict=True):
            learner.answers.setdefault(key, []).append(answer)


def _is_vector(value: object) -> bool:
    return hasattr(value, "__len__") and len(value) > 1


@dataclass(eq=False)
class _Question(Exception):
    key: Key
    ask: Callable[[Reductions], Any]
    add: Callable[[Any, Any], Any]


class _Learner(Evaluator):
    def __init__(self, empty: Data) -> None:
        super().__init__(empty)
        self.answers: dict[Key, list[Any]] = {}
        self._varies = False

    def learn(self, key: Key, column: Value, learner: Callable[[Reductions], State]) -> State:
        if not self._varies:
            return super().learn(key, column, learner)
        if key not in self.memory.states:
            self.memory.states[key] = learner(_Asking(key, self.answers.get(key, [])))
        return cast(State, self.memory.states[key])

    def _combine(self, node: Node, args: list[Result]) -> Result:
        varying = [varies for _, varies in args]
        self._varies = any(varying)
        if self._varies and not self._goes_by_row(node, varying):
            raise NeedsAllRows(deparse(node))
        return super()._combine(node, args)

    def _goes_by_row(self, node: Node, varying: list[bool]) -> bool:
        if isinstance(node, Chain):
            return not any(
                v for v, o in zip(varying[1:], node.operators, strict=True) if o == "%in%"
            )
        assert isinstance(node, Call)
        if node.function in self._functions:  # only a ufunc is known to take each row alone
            return isinstance(self._functions[node.function], np.ufunc)
        name = builtin_name(node.function)
        if name in _OF_WHOLE_COLUMNS or uses_other_rows(node, varying[0]):
            return False
        if name == "sum":
            return node.names.count(None) == 1
        return not (any(varying[1:]) and (name in _OF_ONE_COLUMN or name == "is.element"))


class _Asking(Reductions):
    """Gives the answers found so far, in the order asked for, and then raises the next question."""

    def __init__(self, key: Key, answers: list[Any]) -> None:
        self._key, self._answers = key, list(answers)
        self._basics: Floats | None = None

    def _ask(self, ask: Callable[[Reductions], T], add: Callable[[T, T], T]) -> T:
        if self._answers:
            return cast(T, self._answers.pop(0))
        raise _Question(self._key, ask, add)

    def _basic(self, position: int) -> float:
        if self._basics is None:
            self._basics = self._ask(_basics, _add_basics)
        return float(self._basics[position])

    def size(self) -> int:
        return int(self._basic(0))

    def count(self) -> int:
        return int(self._basic(1))

    def extremes(self) -> tuple[float, float]:
        return -self._basic(2), self._basic(3)

    def total(self, of: Callable[[Floats], Floats]) -> float:
        return float(self._ask(lambda column: column.total(of), add))

    def quantiles(self, probabilities: Floats) -> Floats:
        if not (count := self.count()):
            return np.full(len(probabilities), np.nan)
        return exact_quantiles(
            lambda tally, add: self._ask(lambda column: tally(co.vector(column.present)), add),
            *(count, probabilities),
        )

    def least_distinct(self, count: int) -> Floats:
        return self._ask(
            lambda column: column.least_distinct(count).copy(),
            lambda left, right: np.union1d(left, right)[:count],
        )

    def levels(self) -> tuple[str, ...]:
        label = deparse(self._key[0])

        def union(left: Value, right: Value) -> Value:
            both = unique(concatenated([left, right]))
            check_levels(len(both), label)
            return both

        return Reductions(self._ask(lambda c: compact(unique(c.present)), union)).levels()


def _basics(column: Reductions) -> Floats:
    """The size, the count, minus the least value (so that maxima combine it) and the greatest."""
    has_order = not isinstance(column.present, Factor) or isinstance(column.present, Logical)
    lowest, highest = column.extremes() if has_order else (np.nan, np.nan)
    return np.array([column.size(), column.count(), -lowest, highest])


def _add_basics(left: Floats, right: Floats) -> Floats:
    return np.append(left[:2] + right[:2], np.maximum(left[2:], right[2:]))


@dataclass(eq=False)
class _Found(Exception):
    column: Value


class _Probe(ChunkEvaluator):
    """Evaluates as far as the first state that is not yet known."""

    def learn(self, key: Key, column: Value, learner: Callable[[Reductions], State]) -> State:
        if key not in self.memory.states:
            raise _Found(column)
        return super().learn(key, column, learner)


def _answers(
    asks: dict[Key, Callable[[Reductions], Any]],
    memory: Memory,
    functions: Functions,
    _: int,
    chunk: Data,
) -> list[Any]:
    answers = []
    for (node, _), ask in asks.items():
        try:
            _Probe(chunk, memory, functions).evaluate(node)
        except _Found as found:
            with np.errstate(all="ignore"):
                answers.append(ask(Reductions(found.column)))
    return answers


def _add_answers(
    adds: list[Callable[[Any, Any], Any]], left: list[Any], right: list[Any]
) -> list[Any]:
    return [add(*pair) for add, *pair in zip(adds, left, right, strict=True)]
