"""A model frame whose rows stay in their chunks."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import cached_property, partial
from itertools import accumulate
from operator import add, and_
from typing import Any, TypeVar, cast

import numpy as np

from glmlite.arrays import Bools, Floats, Ints
from glmlite.errors import check_choice
from glmlite.formula import Node, Terms, parse
from glmlite.frame import coercion as co
from glmlite.frame.building import NA_ACTIONS, model_frame, report_gaps
from glmlite.frame.chunked.data import ChunkedData, check_room
from glmlite.frame.chunked.joining import add_present
from glmlite.frame.chunked.learning import ChunkEvaluator, NeedsAllRows, learned
from glmlite.frame.chunked.recipe import CheckedChunks, Recipe, Survey, stacked
from glmlite.frame.data import Data
from glmlite.frame.model_frame import ModelFrame
from glmlite.frame.values import Logical, Strings, Value, Variable

T = TypeVar("T")
# Further expressions whose columns a chunk needs, and what then becomes of its frame.
Extension = tuple[list[Node], Callable[[ModelFrame], ModelFrame]]


def chunked_frame(
    terms: Terms,
    data: ChunkedData,
    *,
    extras: Mapping[str, Node],
    na_action: str = "omit",
    **options: object,
) -> ModelFrame:
    """As `model_frame`. What cannot be done by chunks is done in memory, if the columns fit."""
    check_choice("na_action", na_action, NA_ACTIONS)
    given = {name: parse(v) if isinstance(v, str) else v for name, v in options.items()}
    nodes = {name: node if isinstance(node, Node) else None for name, node in given.items()}
    recipe = Recipe(terms, nodes, extras, na_action, data.functions)
    try:
        for name, option in given.items():
            if option is not nodes[name]:
                raise NeedsAllRows(f"An array as {name}")
        return ChunkedFrame.of(data, recipe)
    except NeedsAllRows as cause:
        data.prepare(recipe.nodes, str(cause))
        return model_frame(terms, data, extras=extras, na_action=na_action, **options)


class ChunkedFrame(ModelFrame):
    """`reduce` passes over ordinary frames, one for each chunk, and `outline` describes them.

    Code that asks for whole columns still gets them, exactly: they are loaded if they fit.
    """

    in_chunks = True

    data: ChunkedData
    recipe: Recipe
    survey: Survey
    extension: Extension | None

    def __init__(
        self,
        data: ChunkedData,
        recipe: Recipe,
        survey: Survey,
        extension: Extension | None = None,
    ) -> None:
        vars(self).update(
            data=data,
            recipe=recipe,
            survey=survey,
            extension=extension,
            terms=recipe.terms,
            memory=recipe.memory,
            offset_option=recipe.options["offset"] or False,
            n=sum(survey.counts.values()),
            n_data=survey.n_data,
            n_missing=survey.n_missing,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return ChunkedFrame, (self.data, self.recipe, self.survey, self.extension)

    def __repr__(self) -> str:
        return f"<ChunkedFrame of {self.n:,} rows>"

    @classmethod
    def of(cls, data: ChunkedData, recipe: Recipe, *, quiet: bool = False) -> "ChunkedFrame":
        """Learn the recipe's state, then survey the rows."""
        memory, values = learned(data, recipe.nodes)
        subset = recipe.options["subset"]
        if subset and not isinstance(values[recipe.nodes.index(subset)], Logical):
            raise NeedsAllRows("A subset by position")
        return cls._surveyed(data, replace(recipe, memory=memory), quiet)

    @classmethod
    def _surveyed(cls, data: ChunkedData, recipe: Recipe, quiet: bool) -> "ChunkedFrame":
        recipe = replace(recipe, levels={}, clean=frozenset())
        survey = data.reduce(data.used_by(recipe.nodes), partial(Survey.of, recipe), Survey.add)
        data.n = survey.n_data
        gaps = dict.fromkeys(survey.gaps, False) if quiet else survey.gaps
        report_gaps(survey.sample, gaps, has_subset=recipe.options["subset"] is not None)
        levels = {}
        for variables in (survey.sample.values, survey.sample.extras):
            for label in variables.keys() & survey.used.keys():
                factor, used = co.as_factor(variables[label]), survey.used[label]
                is_text = isinstance(factor, Strings)
                every = co.strings(list(used)).levels if is_text else factor.levels
                # As in memory, a response left with one level must say whether that is the success.
                if len(used) > 1 or label != recipe.terms.response:
                    every = tuple(level for level in every if level in used)
                levels[label], variables[label] = every, co.with_levels(factor, every)
        survey.used = {}
        clean = frozenset(recipe.terms.variables.keys() - survey.gaps.keys())
        return cls(data, replace(recipe, levels=levels, clean=clean), survey)

    @cached_property
    def outline(self) -> ModelFrame:
        return replace(self.survey.sample, data=self.data, memory=self.memory)

    def reduce(
        self,
        function: Callable[[ModelFrame, int], T],
        add: Callable[[T, T], T],
        labels: Collection[str] | None = None,
        *,
        in_order: bool = False,
    ) -> T:
        """Apply `function` to each chunk's frame and its first row's number, and add the results.

        Only the predictors in `labels` are sure to be there. `in_order` makes sure that the rows
        come as they did in other passes.
        """
        names, chunks = self._plan(labels, in_order)
        visit: Callable[[int, Data], T | None] = partial(chunks.visit, function)
        total: T | None = self.data.reduce(names, visit, partial(add_present, add))
        assert total is not None
        return total

    def _plan(
        self, labels: Collection[str] | None, in_order: bool
    ) -> tuple[list[str], CheckedChunks]:
        recipe, survey = self.recipe, self.survey
        recipe = recipe if labels is None else recipe.only([*labels, *survey.gaps])
        make: Callable[[Data], ModelFrame] = recipe
        nodes = recipe.nodes
        if self.extension:
            more, extend = self.extension
            make, nodes = partial(_extended, recipe, extend), nodes + more
        checksums = survey.checksums if in_order else None
        return self.data.used_by(nodes), CheckedChunks(make, survey.counts, checksums)

    def shares_chunks(self, other: ModelFrame) -> bool:
        """Whether one pass can serve both frames."""
        return (
            isinstance(other, ChunkedFrame)
            and self.data.supplier.identity == other.data.supplier.identity
        )

    def joined(
        self, other: "ChunkedFrame", join: Callable[[ModelFrame, ModelFrame], ModelFrame]
    ) -> "ChunkedFrame":
        """A frame whose every chunk is made by `join` from that chunk of these two."""
        theirs = other.recipe
        extension = theirs.nodes, lambda frame: join(frame, theirs(frame.data))
        return ChunkedFrame(self.data, self.recipe, self.survey, extension)

    def with_extras(self, nodes: Mapping[str, Node]) -> "ChunkedFrame | None":
        """With these as each chunk's `extras`, costing no rows; None if they need all the rows."""
        data = self._fresh_data()
        try:
            memory, functions = learned(data, list(nodes.values()))[0], data.functions
        except NeedsAllRows:
            return None

        def extend(frame: ModelFrame) -> ModelFrame:
            evaluate = ChunkEvaluator(frame.data, memory, functions).evaluate
            rows = slice(None) if frame.positions is None else frame.positions
            extras = {label: _as_key(evaluate(node))[rows] for label, node in nodes.items()}
            return replace(frame, extras=extras)

        return ChunkedFrame(data, self.recipe, self.survey, (list(nodes.values()), extend))

    def _fresh_data(self) -> ChunkedData:
        """A copy, which keeps the names that are looked up now out of the fit."""
        return cast(ChunkedData, Data.capture(self.data))

    def widened(self, terms: Terms) -> "ChunkedFrame | None":
        """With the further variables of `terms`; None if they need all the rows in memory."""
        extras = {k: v for k, v in self.terms.variables.items() if k not in terms.variables}
        recipe = replace(self.recipe, terms=terms, extras={**self.recipe.extras, **extras})
        try:
            return ChunkedFrame.of(self._fresh_data(), recipe, quiet=True)
        except NeedsAllRows:
            return None

    def where(self, test: Callable[[ModelFrame], Bools]) -> ModelFrame:
        kept = self.reduce(lambda frame, _: int(test(frame).sum()), add, ())
        if kept == self.n:
            return self
        if not kept:
            return self.outline.where(test)  # which refuses
        return self._surveyed(self.data, replace(self.recipe, keep=test), quiet=True)

    def keep(self, mask: Bools) -> ModelFrame:
        return self.whole.keep(mask)

    def for_new_data(self, newdata: object) -> ModelFrame:
        return self.outline.for_new_data(newdata)

    @cached_property
    def whole(self) -> ModelFrame:
        check_room(self.n, sum(co.width(value) for value in self.outline.values.values()))
        frames = self.reduce(lambda frame, _: [replace(frame, data=Data(None))], add, in_order=True)
        return replace(
            stacked(frames),
            data=self.data,
            memory=self.memory,
            n_data=self.n_data,
            n_missing=self.n_missing,
            positions=self.positions,
            padded=self.padded,
        )

    @cached_property
    def _places(self) -> tuple[Ints | None, tuple[Ints, Ints] | None]:
        check_room(self.n, 1)
        names, chunks = self._plan((), in_order=True)
        parts = self.data.reduce(names, lambda *chunk: [_places(chunks.frame(*chunk))], add)
        if self.n == self.n_data:
            return None, None
        starts = accumulate((size for size, _, _ in parts), initial=0)
        shifted = [
            [start + (np.arange(size) if rows is None else rows) for rows in (kept, padded)]
            for (size, kept, padded), start in zip(parts, starts, strict=False)
        ]
        kept, padded = map(np.concatenate, zip(*shifted, strict=True))
        is_padded = self.recipe.na_action == "exclude"
        return kept, (padded, padded.searchsorted(kept)) if is_padded else None

    @property
    def positions(self) -> Ints | None:
        return self._places[0]

    @property
    def padded(self) -> tuple[Ints, Ints] | None:
        return self._places[1]

    @property
    def values(self) -> dict[str, Variable]:
        return self.whole.values

    @property
    def extras(self) -> dict[str, Variable]:
        return self.whole.extras if self.outline.extras else {}

    @property
    def weights(self) -> Floats | None:
        return None if self.outline.weights is None else self.whole.weights

    @property
    def offset(self) -> Floats | None:
        return None if self.outline.offset is None else self.whole.offset


def holds(
    test: Callable[[ModelFrame, ModelFrame], bool], one: ModelFrame, other: ModelFrame
) -> bool:
    """Whether two frames pass a test that takes each of their rows alone."""
    if not (isinstance(one, ChunkedFrame) and isinstance(other, ChunkedFrame)):
        return test(one.whole, other.whole)
    if not one.shares_chunks(other):
        return test(one.whole, other.whole)
    first, second = one.recipe, other.recipe
    names = one.data.used_by(first.nodes + second.nodes)
    return bool(one.data.reduce(names, lambda _, chunk: test(first(chunk), second(chunk)), and_))


def _extended(
    recipe: Recipe, extend: Callable[[ModelFrame], ModelFrame], chunk: Data
) -> ModelFrame:
    frame = recipe(chunk)
    return extend(frame) if frame.n else frame


def _places(frame: ModelFrame) -> tuple[int, Ints | None, Ints | None]:
    return frame.n_data, frame.positions, frame.padded[0] if frame.padded else frame.positions


def _as_key(value: Value) -> Variable:
    """Integers stay so in every chunk, since float64 would merge long IDs."""
    return cast(Floats, value) if isinstance(value, np.ndarray) else co.as_variable(value)
