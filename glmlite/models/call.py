"""What the user asked for: enough to echo it as R does, and to fit it again with changes."""

import copy
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from glmlite import formula as syntax
from glmlite.errors import FormulaError, ModelError, did_you_mean
from glmlite.families import Family
from glmlite.formula import Node, Terms, deparse_lines, model_terms, parse, update_formula
from glmlite.frame import Data, ModelFrame, caller_name, model_frame
from glmlite.frame.data import Functions


@dataclass(frozen=True, eq=False)
class Call:
    """A fitting function's arguments, safe from later changes by the user."""

    fitter: Callable[["Call"], Any]
    formula: str
    data: Data
    has_data: bool
    options: Mapping[str, Any]  # every keyword the function takes, in R's order
    option_names: Mapping[str, str]  # what the user calls the options that are arrays
    extras: Mapping[str, Node] = field(default_factory=dict)  # their missing rows go too

    @classmethod
    def of(
        cls,
        fitter: Callable[["Call"], Any],
        formula: str,
        data: object,
        functions: Functions | None,
        **options: Any,
    ) -> "Call":
        """Take a snapshot of the arguments."""
        if not isinstance(formula, str):
            raise FormulaError(
                f"The formula comes first, as text such as 'y ~ x', not {type(formula).__name__}."
            )
        names = _snapshot(options)
        return cls(fitter, formula, Data.capture(data, functions), data is not None, options, names)

    def updated(self, formula: str | None, changes: dict[str, Any]) -> "Call":
        """R's `update`."""
        new_data = changes.pop("data", None)
        functions = {**self.data.functions, **(changes.pop("functions", None) or {})}
        if unknown := changes.keys() - self.options.keys():
            name = min(unknown)
            advice = did_you_mean(name, [*self.options, "data", "functions"])
            raise ModelError(f"This model has no option {name!r}.{advice}")
        names = {key: name for key, name in self.option_names.items() if key not in changes}
        names |= _snapshot(changes)
        expanded = self.terms().formula
        return replace(
            self,
            formula=expanded if formula is None else update_formula(expanded, formula),
            data=Data.capture(self.data if new_data is None else new_data, functions),
            has_data=self.has_data or new_data is not None,
            options={**self.options, **changes},
            option_names=names,
            extras=self.extras if formula is None and new_data is None else {},
        )

    def fit(self) -> Any:
        """Fit the model."""
        return self.fitter(self)

    def terms(self) -> Terms:
        """The formula's terms."""
        return model_terms(self.formula, self.data.columns)

    def frame(self, **overrides: Any) -> ModelFrame:
        """The variables, on the rows that the model uses."""
        terms, option = self.terms(), self.options.get
        if terms.response is None:
            raise FormulaError(f"The formula needs a response before '~': {terms.formula}")
        build: Callable[..., ModelFrame] = model_frame
        if self.data.in_chunks:
            from glmlite.frame.chunked.frame import chunked_frame

            build = chunked_frame
        return build(
            terms,
            self.data,
            weights=overrides.get("weights", option("weights")),
            subset=option("subset"),
            offset=option("offset"),
            extras={**self.extras, **overrides.get("extras", {})},
            na_action=option("na_action", "omit"),
        )

    def shown(self, option: str) -> Node | None:
        """An option as R code; None if it has its default."""
        value = self.options[option]
        if value is None or (option == "na_action" and value == "omit"):
            return None
        if option in self.option_names:
            return syntax.Name(self.option_names[option])
        if option == "na_action":
            return syntax.Name(f"na.{value}")
        if inspect.isclass(value):
            value = value()
        if isinstance(value, Family):
            value = value.spelling()
        return _as_code(value, quoted=False)

    def lines(self, function: str, **added: Node) -> list[str]:
        """R's `Call:` block. A family comes before the data."""
        arguments: dict[str, Node | None] = {"formula": parse(self.formula), "family": None}
        arguments["data"] = syntax.Name(self.data.name) if self.has_data else None
        arguments |= {name: self.shown(name) for name in self.options} | added
        given = {name.replace("_", "."): node for name, node in arguments.items() if node}
        lines = deparse_lines(syntax.Call(function, tuple(given), args=tuple(given.values())))
        return [*lines, f"# {note}"] if (note := self.rows_note()) else lines

    def rows_note(self) -> str | None:
        """Which rows are left out that the arguments do not account for."""
        lacking = " or ".join(self.extras)
        return f"Rows that lack {lacking} stay out, as they were before step." if lacking else None


def _snapshot(options: dict[str, Any]) -> dict[str, str]:
    """Copy the options that the user could change in place, and find their names."""
    names = {}
    for option, value in options.items():
        if value is not None and not isinstance(value, str | int | float | type):
            if hasattr(value, "__len__") and not isinstance(value, Mapping):
                if name := caller_name(value):
                    names[option] = name
                elif len(value) > 8:
                    names[option] = option
            options[option] = copy.deepcopy(value)
        elif option == "na_action" and isinstance(value, str):
            options[option] = value.removeprefix("na.")
    return names


def _as_code(value: object, *, quoted: bool = True) -> Node:
    if isinstance(value, str):
        try:
            return syntax.Text(value) if quoted else parse(value)
        except FormulaError:
            return syntax.Name(value)
    if isinstance(value, bool | np.bool_):
        return syntax.Constant(str(value).upper())
    if isinstance(value, int | float | np.number):
        return parse(syntax.number_text(float(value)))
    if isinstance(value, Mapping):
        return syntax.Call(
            "list", tuple(map(str, value)), args=tuple(map(_as_code, value.values()))
        )
    if np.ndim(value) == 1:  # type: ignore[arg-type]
        items = tuple(map(_as_code, np.asarray(value).tolist()))
        return syntax.Call("c", (None,) * len(items), args=items)
    return syntax.Name("matrix") if np.ndim(value) else _as_code(repr(value), quoted=False)  # type: ignore[arg-type]
