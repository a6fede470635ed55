"""An `mle` formula on its data, as a function of the parameters.

Each part of the formula without a parameter, such as `log(x)`, is a variable of the model frame.
It is evaluated once, loses its missing rows and is frozen for `predict`, as in any other model.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import inf, nan
from typing import cast

import numpy as np

from glmlite import formula as syntax
from glmlite.arrays import Floats
from glmlite.errors import FormulaError
from glmlite.formula import Name, Node
from glmlite.formula.tree import postorder
from glmlite.frame import Data, Evaluator, ModelFrame
from glmlite.frame import coercion as co
from glmlite.frame.values import Value
from glmlite.inference.mle.arithmetic import Arithmetic
from glmlite.inference.mle.densities import POSITIVE, Density, Range

Parameters = Mapping[str, float]

_NO_DATA = Data(None)


@dataclass(frozen=True, eq=False)
class Likelihood:
    """The log-likelihood of each row: a known `density` of the response, or else `expression`."""

    frame: ModelFrame
    expression: Node
    density: Density | None
    known: Mapping[str, Value]  # the variables and constants that the expression names
    weights: Floats | None

    @property
    def _evaluator(self) -> Evaluator:
        return evaluator_with(self.frame.data.functions)

    @property
    def y(self) -> Floats:
        return co.vector(self.known[self.frame.terms.response or ""])

    def arguments(self, parameters: Parameters) -> dict[str, Floats]:
        """The values of the density's arguments."""
        assert self.density is not None
        names, numbers = {**self.known, **parameters}, self._evaluator.numbers
        return {name: numbers(node, names) for name, node in self.density.arguments.items()}

    def by_row(self, parameters: Parameters) -> Floats:
        """Each row's log-likelihood, before weighting."""
        if self.density is None:
            return self._evaluator.numbers(self.expression, {**self.known, **parameters})
        return self.density.log(self.y, self.arguments(parameters))

    def total(self, parameters: Parameters) -> float:
        """NaN where the parameters are outside the domain of a user's function."""
        try:
            rows = self.by_row(parameters)
        except FormulaError as error:
            if not isinstance(error.__cause__, ValueError | ArithmeticError):
                raise
            return nan
        return float(self._sum(rows))

    @cached_property
    def arithmetic(self) -> dict[str, Arithmetic] | None:
        """The density's arguments, if they are all plain arithmetic."""
        if self.density is None:
            return None
        own, arguments = self.frame.data.functions, self.density.arguments
        found = {name: Arithmetic.of(node, self.known, own) for name, node in arguments.items()}
        return None if None in found.values() else cast(dict[str, Arithmetic], found)

    def totals(self, parameters: Mapping[str, Floats]) -> Floats:
        """`total` at many points, with each parameter as a column. It needs `arithmetic`."""
        assert self.density is not None and self.arithmetic is not None
        arguments = {name: argument(parameters) for name, argument in self.arithmetic.items()}
        return self._sum(self.density.log(self.y, arguments))

    def _sum(self, rows: Floats) -> Floats:
        return np.asarray(np.add.reduce(rows if self.weights is None else rows * self.weights, -1))

    def __getstate__(self) -> dict[str, object]:
        # Some of the functions in `arithmetic` cannot be pickled.
        return {name: value for name, value in vars(self).items() if name != "arithmetic"}

    def on(self, frame: ModelFrame) -> "Likelihood":
        """With the variables of another frame."""
        return replace(self, frame=frame, known={**self.known, **frame.values})

    def thinned(self, every: int) -> "Likelihood":
        """On one row in `every`."""
        frame = self.frame.keep(np.arange(self.frame.n) % every == 0)
        return replace(self.on(frame), weights=frame.weights)

    def ranges(self) -> dict[str, Range]:
        """The names whose place in the formula confines them, such as `s` in `sd = s`."""
        ranges = {
            node.args[0].name: POSITIVE
            for node, _ in postorder(self.expression)
            if isinstance(node, syntax.Call) and node.function in ("sqrt", "log")
            if node.args and isinstance(node.args[0], Name)
        }
        for argument, node in self.density.arguments.items() if self.density else ():
            if isinstance(node, Name) and self.density:
                low, high = ranges.get(node.name, (-inf, inf))
                own_low, own_high = self.density.range_of(argument)
                ranges[node.name] = max(low, own_low), min(high, own_high)
        return ranges


def evaluator_with(functions: Mapping[str, Callable[..., object]]) -> Evaluator:
    """An evaluator that has no data, only the user's functions."""
    return Evaluator(_NO_DATA, {name: partial(_on_scalars, f) for name, f in functions.items()})


def _on_scalars(function: Callable[..., object], /, *args: object, **keywords: object) -> object:
    """Call a user's function with each parameter as a number, not an array of one."""

    def plain(value: object) -> object:
        return value[0] if isinstance(value, np.ndarray) and value.shape == (1,) else value

    return function(*map(plain, args), **{name: plain(value) for name, value in keywords.items()})
