"""Which terms may leave or join a model without leaving an interaction short of its margins."""

from collections.abc import Iterable, Mapping, Sequence
from typing import cast

from glmlite.errors import ModelError, did_you_mean
from glmlite.formula import Terms, model_terms, update_formula
from glmlite.formula.construction import construct
from glmlite.frame.coercion import listed
from glmlite.inference.protocol import Model

Variables = tuple[str, ...]  # those of one term
Scope = str | Sequence[str] | Model  # a formula, the labels of terms, or a fit for its formula
Range = Scope | Mapping[str, Scope]


def changed(formula: str, sign: str, terms: Iterable[Variables]) -> str:
    """The formula with these terms added ("+") or removed ("-")."""
    changes = (f" {sign} " + ":".join(f"({label})" for label in term) for term in terms)
    return update_formula(formula, "~ ." + "".join(changes))


def is_formula(scope: Scope) -> bool:
    """Whether the scope describes a model, and does not merely list terms."""
    return "~" in scope if isinstance(scope, str) else hasattr(scope, "formula")


def terms_of(scope: Scope, model: Terms) -> Sequence[Variables]:
    """The terms of a scope, in which `.` stands for the model's."""
    text = getattr(scope, "formula", scope)
    if isinstance(text, list | tuple) and all(isinstance(label, str) for label in text):
        text = " + ".join(text) or "1"
    if not isinstance(text, str):
        raise ModelError(f"A scope is a formula such as '~ . + x', not {type(scope).__name__}.")
    return model_terms(
        update_formula(model.formula, text if "~" in text else f"~ {text}"), ()
    ).terms


def limits(scope: Range | None, model: Terms) -> tuple[Sequence[Variables], Sequence[Variables]]:
    """The terms of the smallest and of the largest model that a search may visit."""
    if scope is None:
        return (), model.terms
    if isinstance(scope, str) and scope.lstrip().startswith("list("):
        scope = cast(Range, construct(scope, {"list": lambda **ends: ends}, "scope"))
    ends: Mapping[str, Scope] = scope if isinstance(scope, Mapping) else {"upper": scope}
    if unknown := ends.keys() - {"lower", "upper"}:
        raise ModelError(f"A scope has a 'lower' and an 'upper' formula, not {unknown.pop()!r}.")
    lower = terms_of(ends.get("lower", "~ 1"), model)
    positions(lower, model)
    if "upper" not in ends:
        return lower, ()
    upper = terms_of(ends["upper"], model)
    check_contains(upper, model)
    return lower, upper


def check_contains(upper: Sequence[Variables], model: Terms) -> None:
    """Refuse a largest model that lacks a term of the present one."""
    if lacking := absent(model.terms, upper):
        raise ModelError(
            f"The scope lacks the model's {listed([':'.join(term) for term in lacking])}. "
            "Start it with a dot, as in '~ . + x', to include the model's terms."
        )


def absent(terms: Iterable[Variables], others: Iterable[Variables]) -> list[Variables]:
    """Those terms that are not among the others, in any order of their variables."""
    present = set(map(frozenset, others))
    return [term for term in terms if frozenset(term) not in present]


def positions(terms: Sequence[Variables], model: Terms) -> list[int]:
    """Where these terms are in the model."""
    if unknown := absent(terms, model.terms):
        label = ":".join(unknown[0])
        raise ModelError(f"The model has no term {label!r}.{did_you_mean(label, model.labels)}")
    known = list(map(frozenset, model.terms))
    return [known.index(frozenset(term)) for term in terms]


def droppable(model: Terms, lower: Sequence[Variables] = ()) -> list[Variables]:
    """The model's terms that are neither in `lower` nor within another of its terms."""
    sets = list(map(set, model.terms))
    return [
        term for term in absent(model.terms, lower) if not any(set(term) < other for other in sets)
    ]


def addable(model: Terms, upper: Sequence[Variables]) -> list[Variables]:
    """The terms of `upper` that the model lacks, and that contain no other such term."""
    lacking = absent(upper, model.terms)
    sets = list(map(set, lacking))
    return [term for term in lacking if not any(other < set(term) for other in sets)]
