"""The columns of data behind a model's terms, as plots need them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from glmlite.arrays import Floats
from glmlite.errors import ModelError, did_you_mean
from glmlite.formula import Name, Node, Text
from glmlite.formula.tree import postorder
from glmlite.frame import Factor, Matrix, ModelFrame
from glmlite.frame.coercion import as_factor, level_text
from glmlite.frame.values import DAY, Time, Value

# A time of more seconds than this is taken for an instant rather than a duration.
LONGEST_DURATION = 3e8


@dataclass(frozen=True, eq=False)
class Predictor:
    """A column on the fit's rows, as numbers; those of a factor are its codes."""

    name: str
    numbers: Floats
    prototype: Value  # its kind in the data
    discrete: bool  # whether the model treats it as a factor
    only_offset: bool = False

    @cached_property
    def distinct(self) -> Floats:
        """The values that occur, in order."""
        return np.unique(self.numbers[~np.isnan(self.numbers)])

    def typical(self) -> float:
        """The commonest level, or the mean."""
        if not self.discrete:
            return float(np.nanmean(self.numbers))
        places = np.searchsorted(self.distinct, self.numbers)
        return float(self.distinct[np.bincount(places)[: len(self.distinct)].argmax()])

    def text(self, number: float) -> str:
        """One of its values, for a label."""
        if isinstance(self.prototype, Factor):
            return self.prototype.levels[int(number)]
        if self._is_date:
            return as_factor(self.column(np.array([number]))).levels[0]
        return level_text(number) if self.discrete else f"{number:.4g}"

    def column(self, numbers: Floats) -> Value:
        """Other values of the same kind, for new data."""
        if isinstance(self.prototype, Factor):
            return replace(self.prototype, codes=numbers.astype(np.intp))
        if isinstance(self.prototype, Time):
            return Time(numbers, self.prototype.unit)
        return numbers

    def days(self) -> float | None:
        """The days in one of its units, if it holds dates."""
        return (
            self.prototype.unit / DAY
            if isinstance(self.prototype, Time) and self._is_date
            else None
        )

    @cached_property
    def _is_date(self) -> bool:
        kind = self.prototype
        return isinstance(kind, Time) and (
            kind.unit == DAY or np.nanmax(np.abs(self.numbers)) * kind.unit > LONGEST_DURATION
        )


def predictors_of(frame: ModelFrame) -> dict[str, Predictor]:
    """The columns that the terms use, in order, and then those that only an offset uses."""
    terms = frame.terms
    trees = [(terms.variables[k], frame.values[k]) for k in (*terms.predictors, *terms.offsets)]
    if isinstance(frame.offset_option, Node):
        trees.append((frame.offset_option, np.empty(0)))
    found: dict[str, Predictor] = {}
    for position, (tree, value) in enumerate(trees):
        for node, _ in postorder(tree):
            if node in frame.memory.prototypes:
                name = _column_name(node)
                own = found.get(name) or replace(
                    _read(frame, node, name, frame.memory.prototypes[node]),
                    only_offset=position >= len(terms.predictors),
                )
                if isinstance(value, Factor) and len(own.distinct) <= len(value.levels):
                    own = replace(own, discrete=True)
                found[name] = own
    return found


def chosen_predictor(
    frame: ModelFrame, known: dict[str, Predictor], name: str, argument: str
) -> Predictor:
    """One of the model's own columns, or any other in the data."""
    if isinstance(name, str) and name in known:
        return known[name]
    if not isinstance(name, str) or name not in frame.data:
        advice = did_you_mean(str(name), [*known, *frame.data.columns])
        raise ModelError(f"{argument} must name a column of the data, not {name!r}.{advice}")
    return _read(frame, Name(name), name, frame.data.column(name))


def _column_name(node: Node) -> str:
    if node.args and isinstance(member := node.args[-1], Text):
        return member.value
    assert isinstance(node, Name)
    return node.name


def _read(frame: ModelFrame, node: Node, name: str, prototype: Value) -> Predictor:
    value = frame.evaluate(node)
    if isinstance(value, Matrix):
        raise ModelError(f"'{name}' is a matrix, which cannot be drawn. Fit with its columns.")
    if isinstance(value, Factor):
        return Predictor(name, np.where(value.codes < 0, np.nan, value.codes), value, True)
    return Predictor(name, value, prototype, False)
