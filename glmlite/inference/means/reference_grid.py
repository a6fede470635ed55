"""The grid of predictor values that marginal means average over."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import prod

import numpy as np
import pandas as pd

from glmlite.arrays import Floats, Ints
from glmlite.errors import DataError, LimitError, ModelError, did_you_mean
from glmlite.formula import Name, Node, deparse, model_terms
from glmlite.formula.tree import Text, postorder
from glmlite.frame import Evaluator, Factor, Matrix, ModelFrame, Variable
from glmlite.frame import coercion as co
from glmlite.frame.columns import from_object
from glmlite.frame.options import total_offset
from glmlite.frame.values import Logical, Time, Value
from glmlite.inference.protocol import LinearModel

MOST_ENTRIES = 50_000_000


@dataclass(frozen=True)
class Cells:
    """One design row, in shifted columns, and one offset for each combination of some axes."""

    rows: Floats
    offsets: Floats
    levels: dict[str, list[str] | list[float]]  # each axis's value in each cell


class ReferenceGrid:
    """Axes named for the data's columns: a factor's levels, or a covariate's mean.

    A factor of the model that lumps a column's values together, such as cut(x, 3), is an axis in
    its own right unless the column is among the `named`; so is any factor that is itself named.
    """

    def __init__(self, fit: LinearModel, named: Sequence[str], at: Mapping[str, object]) -> None:
        frame = self._frame = fit.frame
        self._design = fit.rows.design
        named = [*named, *at]
        sources = {
            label: _columns_in(frame, frame.terms.variables[label])
            for label in (*frame.terms.predictors, *frame.terms.offsets)
        }
        option = frame.offset_option
        in_option = _columns_in(frame, option) if isinstance(option, Node) else {}
        self._offset_option = option if in_option.keys() & named else False
        nodes = {name: node for found in sources.values() for name, node in found.items()}
        nodes |= in_option if self._offset_option else {}
        columns = {name: _column(frame, node) for name, node in nodes.items()}

        self._factors: dict[str, Factor] = {}
        discrete: set[str] = set()
        for label, found in sources.items():
            factor = frame.values[label]
            if not isinstance(factor, Factor) or label.strip("`") in found:
                continue
            lumps = not isinstance(factor, Logical) and not found.keys() & named
            if label in named or (lumps and any(_finer(columns[n], factor) for n in found)):
                self._factors[label] = replace(factor, codes=np.arange(len(factor.levels)))
            elif not isinstance(factor, Logical):
                discrete |= found.keys()
        self._needs = {
            label: [label] if label in self._factors else list(found)
            for label, found in sources.items()
        }
        self._offset_needs = _union(self._needs[label] for label in frame.terms.offsets)
        self._offset_needs = _union([self._offset_needs, in_option if self._offset_option else ()])
        self.axes: dict[str, Value] = {
            name: self._factors[name]
            if name in self._factors
            else _reference_values(columns[name], name in discrete)
            for name in _union([*self._needs.values(), self._offset_needs])
        }
        for name in named:
            if name not in self.axes:
                advice = did_you_mean(str(name), self.axes)
                known = f" They are {co.listed(list(self.axes))}." if self.axes else ""
                raise ModelError(f"{name!r} is not one of the model's variables.{advice or known}")
        self.axes |= {name: self._chosen(name, values) for name, values in at.items()}

    def averaged_over(self, kept: Sequence[str]) -> list[str]:
        """The other axes that have more than one value."""
        return [name for name, axis in self.axes.items() if len(axis) > 1 and name not in kept]

    def splits_interaction(self, kept: Sequence[str]) -> bool:
        """Whether a term holds all of the `kept` axes and others too."""
        terms = self._design.terms
        needs = (_union(self._needs[label] for label in term.variables) for term in terms)
        return bool(kept) and any(set(kept) < set(names) for names in needs)

    def cells(self, kept: Sequence[str]) -> Cells:
        """Average over the other axes. The first of the `kept` varies fastest.

        Each term is averaged over the axes that it uses, so the whole grid is never laid out.
        """
        design = self._design
        needs = [_union(self._needs[label] for label in term.variables) for term in design.terms]
        needs.append(self._offset_needs)
        sizes = [self.size(names) for names in needs]
        entries = [size * len(term.names) for size, term in zip(sizes, design.terms, strict=False)]
        if max(*entries, self.size(kept) * design.width, sizes[-1]) > MOST_ENTRIES:
            raise LimitError(
                f"The reference grid needs over {MOST_ENTRIES:,} numbers. Ask for fewer "
                "variables, or for fewer of their values with at=."
            )
        starts = np.cumsum([0, *sizes])
        points = {name: np.zeros(starts[-1], dtype=np.intp) for name in self.axes}
        for names, start, stop in zip(needs, starts, starts[1:], strict=False):
            for name, positions in self._combinations(names).items():
                points[name][start:stop] = positions
        values, offset = self._evaluate(points)
        cells = self._combinations(kept)
        rows = np.ones((self.size(kept), design.width))
        for index, (term, span) in enumerate(zip(design.terms, design.spans, strict=True)):
            own = {
                label: values[label][starts[index] : starts[index + 1]] for label in term.variables
            }
            rows[:, span] = self._average(term.columns(own), needs[index], cells).T
        offsets = np.full(len(rows), self._fixed_offset())
        if offset is not None:
            offsets += self._average(offset[None, starts[-2] :], needs[-1], cells)[0]
        if not np.isfinite(rows.sum() + offsets.sum()):
            raise DataError("The model's terms are undefined on the grid. Choose values with at=.")
        levels = {name: _shown(self.axes[name][cells[name]]) for name in kept}
        return Cells(design.shifted_rows(rows), offsets, levels)

    def size(self, names: Sequence[str]) -> int:
        """How many combinations these axes have."""
        return prod(len(self.axes[name]) for name in names)

    def _combinations(self, names: Sequence[str]) -> dict[str, Ints]:
        shape = [len(self.axes[name]) for name in reversed(names)]
        return dict(zip(names, np.indices(shape).reshape(-1, prod(shape))[::-1], strict=True))

    def _average(self, columns: Floats, names: Sequence[str], cells: Mapping[str, Ints]) -> Floats:
        """From columns over all combinations of `names` to their means in the `cells`."""
        order = names[::-1]
        table = columns.reshape(-1, *(len(self.axes[name]) for name in order))
        table = table.mean(axis=tuple(i + 1 for i, name in enumerate(order) if name not in cells))
        picked = table[:, *(cells[name] for name in order if name in cells)]
        return np.asarray(picked.reshape(len(columns), -1))

    def _evaluate(self, points: Mapping[str, Ints]) -> tuple[dict[str, Variable], Floats | None]:
        frame, data = self._frame, {name: self.axes[name][rows] for name, rows in points.items()}
        values = {label: co.as_variable(data.pop(label)) for label in self._factors}
        if not data:
            return values, None
        rest = tuple(label for label in frame.terms.predictors if label not in values)
        terms = replace(frame.terms, predictors=rest)
        new = replace(frame.outline, terms=terms, offset_option=self._offset_option).for_new_data(
            data
        )
        return new.values | values, new.offset

    def _fixed_offset(self) -> float:
        """The mean of an offset that was given outside the formula and is not on the grid."""
        frame = self._frame
        if frame.offset is None or not frame.offset_option or self._offset_option:
            return 0.0
        in_formula = total_offset([frame.values[label] for label in frame.terms.offsets])
        return float(frame.offset.mean() - (0 if in_formula is None else in_formula.mean()))

    def _chosen(self, name: str, given: object) -> Value:
        """The user's values for an axis."""
        axis, what = self.axes[name], f"at[{name!r}]"
        value = from_object(list(given) if isinstance(given, range) else given, what)
        if not len(value) or co.is_missing(value).any():
            raise DataError(f"{what} needs one or more values, none of them missing.")
        if isinstance(axis, Factor):
            codes = co.with_known_levels(co.as_factor(value), axis.levels, f"'{name}'").codes
            return replace(axis, codes=pd.unique(codes))
        if isinstance(value, Factor) or isinstance(axis, Time) != isinstance(value, Time):
            raise DataError(f"{what} must be {co.kind_of(axis)}, not {co.kind_of(value)}.")
        return value


def variable_names(specs: str | Sequence[str] | None) -> tuple[list[str], list[str]]:
    """The names before and after the bar of "~ a * b | c"; or a name or a list as it is."""
    if not isinstance(specs, str | list | tuple | None):
        raise ModelError(f"Name variables as in 'a', ['a', 'b'] or '~ a | b', not {specs!r}.")
    if not isinstance(specs, str) or "~" not in specs:
        return [specs] if isinstance(specs, str) else list(map(str, specs or ())), []
    left, _, right = specs.partition("~")
    if left.strip():
        raise ModelError(f"Leave out {left.strip()!r}, and call .pairs() on the means instead.")

    def names(text: str) -> list[str]:
        terms = model_terms(f"~ {text or 1}", ())
        return [n.name if isinstance(n, Name) else k for k, n in terms.variables.items()]

    before, _, after = right.partition("|")
    return names(before), names(after)


def _union(groups: Iterable[Iterable[str]]) -> list[str]:
    return list(dict.fromkeys(name for group in groups for name in group))


def _columns_in(frame: ModelFrame, root: Node) -> dict[str, Node]:
    """The data's columns that an expression reads row by row, by name."""
    memory, found = frame.memory, {}
    for node, _ in postorder(root, lambda node: node not in memory.constants):
        if node in memory.prototypes:
            last = node.args[-1] if node.args else node  # d$x and d[["x"]] end in the name
            found[last.value if isinstance(last, Text) else deparse(last).strip("`")] = node
    return found


def _column(frame: ModelFrame, node: Node) -> Value:
    """A column of the data, on the rows that the fit used."""
    is_time = isinstance(frame.memory.prototypes[node], Time)  # the frame holds it as numbers
    if isinstance(node, Name) and node.name in frame.values and not is_time:
        return frame.values[node.name]
    evaluator = Evaluator(frame.data)
    evaluator.n = frame.n_data
    value = evaluator.evaluate(node)
    return value if frame.positions is None else value[frame.positions]


def _finer(column: Value, factor: Factor) -> bool:
    if isinstance(column, Factor):
        return False
    return len(pd.unique(co.numbers(column).ravel())) > len(factor.levels)


def _reference_values(column: Value, discrete: bool) -> Value:
    """The levels in use; the values of a discrete or two-valued number; or else the mean."""
    if isinstance(column, Factor):
        used = np.bincount(column.codes[column.codes >= 0])
        return replace(column, codes=np.flatnonzero(used))
    if isinstance(column, Matrix):
        return replace(column, columns=np.nanmean(column.columns, axis=1, keepdims=True))
    x = co.vector(column)
    x = x[~np.isnan(x)] if np.isnan(x.sum()) else x
    values = np.array([x.mean()])
    if discrete or len(set(x[:50].tolist())) <= 2:
        distinct = np.sort(pd.unique(x))
        values = distinct if discrete or len(distinct) <= 2 else values
    return replace(column, values=values) if isinstance(column, Time) else values


def _shown(value: Value) -> list[str] | list[float]:
    if isinstance(value, Matrix):
        raise ModelError("A matrix of columns cannot label the means.")
    if isinstance(value, np.ndarray):
        return [float(number) for number in value]
    return [str(text) for text in co.texts(co.as_factor(value))]
