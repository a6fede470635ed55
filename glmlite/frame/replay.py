"""Evaluating on new rows, with all that was learned at the fit frozen."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from glmlite.errors import DataError, did_you_mean
from glmlite.formula import Call, Constant, Node, deparse
from glmlite.frame import coercion as co
from glmlite.frame.data import Data, Functions
from glmlite.frame.evaluator import Evaluator, Memory, Result, builtin_name
from glmlite.frame.functions import vectors
from glmlite.frame.reductions import Reductions, State
from glmlite.frame.values import Factor, Matrix, Strings, Time, Value


class Replay(Evaluator):
    """Evaluates on new rows what an `Evaluator` has evaluated before. It learns nothing."""

    def __init__(self, data: Data, memory: Memory, functions: Functions) -> None:
        super().__init__(data, functions)
        self.memory = memory

    def learn(
        self, key: tuple[Node, int], column: Value, learner: Callable[[Reductions], State]
    ) -> State:
        """The state from the fit."""
        state: State = self.memory.states[key]
        return state

    def _descend(self, node: Node) -> bool:
        return node not in self.memory.constants and super()._descend(node)

    def _combine(self, node: Node, args: list[Result]) -> Result:
        if node in self.memory.constants:
            return self.memory.constants[node], False
        is_builtin = isinstance(node, Call) and node.function not in self._functions
        moves_values = is_builtin and args and uses_other_rows(node, args[0][1])
        if moves_values or not self._repeats_its_sample(node):
            raise DataError(
                f"{deparse(node)} depends on the other rows, so it has no value for new "
                "data. Compute it as a column, and fit with that."
            )
        return super()._combine(node, args)

    def _repeats_its_sample(self, node: Node) -> bool:
        """Whether a user's function gives a few rows alone what it gave them among all."""
        if node not in self.memory.samples:
            return True
        args, expected = self.memory.samples[node]
        try:
            found = self._apply(node, args)
        except (ValueError, LookupError, ArithmeticError):
            return False
        if isinstance(expected, Factor):
            return co.texts(found) == co.texts(expected)
        ours, theirs = co.numbers(found), co.numbers(expected)
        slack = 1e-6 * np.abs(theirs).max(initial=0, where=np.isfinite(theirs))
        return ours.shape == theirs.shape and np.allclose(ours, theirs, 0, slack, equal_nan=True)

    def _keep_sample(self, node: Call, args: list[Result], value: Value) -> None:
        """The samples are the fit's."""

    def _remember(self, node: Node, value: Any, varies: bool) -> Result:
        return value, True

    def _variable(self, node: Node, name: str, member: str | None) -> Result:
        column = member or name
        if column not in self.data:
            advice = did_you_mean(column, self.data.columns)
            raise DataError(
                f"The new data has no column '{column}', which the model needs.{advice}"
            )
        return _conform(self.data.column(column), self.memory.prototypes[node], column), True


def uses_other_rows(node: Node, first_varies: bool) -> bool:
    """Whether a call of a built-in function, on columns, moves values between rows."""
    assert isinstance(node, Call)
    name = builtin_name(node.function)
    picks_rows = name in ("[", "[[") and first_varies and node.args[1:2] != (Constant(""),)
    return name in vectors.POSITIONAL or picks_rows or name in ("c", "seq", "rep", "matrix")


def _conform(value: Value, prototype: Value, name: str) -> Value:
    """A new column as the kind of column, and with the levels, that the fit had."""
    if isinstance(prototype, Factor) and co.is_missing(value).all():
        return replace(prototype, codes=np.full(len(value), -1))
    if type(prototype) is Factor and not isinstance(value, Matrix):
        factor = co.as_factor(value)
        if isinstance(value, Factor) or not np.isnan(co.parsed(prototype.levels)).any():
            if prototype.ordered:  # a new level would have no place in the order
                factor = co.with_known_levels(factor, prototype.levels, f"'{name}'")
            levels = tuple(dict.fromkeys(prototype.levels + co.used_levels(factor)))
            return replace(prototype, codes=co.with_levels(factor, levels).codes, levels=levels)
    if isinstance(prototype, Strings) and type(value) in (Factor, Strings):
        return co.strings(co.as_factor(value).levels, co.as_factor(value).codes)
    if isinstance(prototype, Time) and isinstance(value, Time):
        return value.to(prototype.unit)
    if isinstance(prototype, Matrix) and isinstance(value, Matrix):
        if len(value.suffixes) == len(prototype.suffixes):
            return value
    elif type(value) is type(prototype):
        return value
    raise DataError(
        f"The column '{name}' has changed type or shape: it was {co.kind_of(prototype)} in the "
        f"fit and is {co.kind_of(value)} in the new data. Convert it to match."
    )
