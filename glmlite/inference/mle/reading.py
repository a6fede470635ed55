"""From an `mle` formula, or a Python function, to its likelihood."""

import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from glmlite import formula as syntax
from glmlite.errors import FormulaError, ModelError, did_you_mean
from glmlite.formula import Name, Node, Terms, deparse, fold, free_names, parse, sides
from glmlite.formula.tree import call as applied
from glmlite.formula.tree import postorder, with_args
from glmlite.frame import Data, Evaluator, model_frame
from glmlite.inference.mle.densities import MOMENTS, Density
from glmlite.inference.mle.likelihood import Likelihood, Parameters, evaluator_with


def formula_of(function: Callable[..., object], given: Collection[str]) -> tuple[str, str]:
    """A Python log-likelihood's name, and the one-sided formula that calls it."""
    name = getattr(function, "__name__", "")
    name = name if name.isidentifier() else "loglik"
    names: list[str | None] = []
    arguments: list[Node] = []
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        is_wanted = each.default is each.empty or each.name in given
        if each.kind == each.VAR_KEYWORD:
            others = [other for other in given if Name(other) not in arguments]
            names, arguments = [*names, *others], [*arguments, *map(Name, others)]
        elif each.kind != each.VAR_POSITIONAL and is_wanted:
            in_order = each.kind != each.KEYWORD_ONLY and position == len(names)
            names.append(None if in_order else each.name)
            arguments.append(Name(each.name))
    return name, deparse(applied("~", syntax.Call(name, tuple(names), args=tuple(arguments))))


def likelihood_of(
    formula: str, data: Data, parameters: Parameters, options: Mapping[str, Any]
) -> Likelihood:
    """Read the formula and evaluate its variables.

    `parameters` are the starting and fixed values, and `options` are those of `model_frame`.
    """
    left, right = _sides(formula, data.functions)
    evaluator = Evaluator(data)
    variables: dict[str, Node] = {}
    response = None
    if left is not None:
        if clashing := parameters.keys() & set(free_names(left)):
            raise ModelError(f"'{min(clashing)}' is in the response, so it cannot be a parameter.")
        response = deparse(left)
        variables[response] = left
        evaluator.n = len(evaluator.evaluate(left))
    _check_names(right, parameters, data)
    parts: dict[str, Node] = {}
    expression = _with_parts_named(right, parameters, parts)
    values = {label: evaluator.evaluate(node) for label, node in parts.items()}
    n = evaluator.n or max(map(len, values.values()), default=None)
    variables |= {label: parts[label] for label, value in values.items() if len(value) == n}
    if n is None:  # a function that holds its own data
        rows = evaluator_with(data.functions).numbers(expression, parameters)
        data = Data.capture({"row": np.arange(len(rows))}, data.functions)
    predictors = tuple(label for label in variables if label in parts)
    terms = Terms(deparse(parse(formula)), response, variables, (), (), False, (), predictors)
    frame = model_frame(terms, data, **options)
    density = None
    if response is not None:
        if right.function in data.functions:
            expression = _own_density(expression, response, data.functions[right.function])
        else:
            Density.of(right)  # so that a complaint quotes the formula as it was written
            density = Density.of(expression)
    return Likelihood(frame, expression, density, {**values, **frame.values}, frame.weights)


def _sides(formula: str, own: Collection[str]) -> tuple[Node | None, syntax.Call]:
    left, right = sides(parse(formula)) or (None, None)
    if isinstance(right, syntax.Call):
        if right.function in own or (left is not None and right.function in MOMENTS):
            return left, right
        if left is not None and right.function.startswith("d"):
            raise FormulaError(
                f"There is no density named '{right.function}'."
                f"{did_you_mean(right.function, [*MOMENTS, *own])} "
                "Pass your own with functions={'name': function}."
            )
    raise FormulaError(
        "mle needs a response and its distribution, as in 'y ~ dnorm(mean = a + b * x, sd = s)', "
        f"not {formula[:80]!r}. The densities are {', '.join(MOMENTS)}."
    )


def _check_names(right: syntax.Call, parameters: Parameters, data: Data) -> None:
    """Refuse a parameter that is unused, and a name that looks like a forgotten parameter."""
    used = free_names(right)
    tables = {
        node.args[0].name
        for node, _ in postorder(right)
        if isinstance(node, syntax.Call) and node.function in ("$", "[", "[[")
        if isinstance(node.args[0], Name)
    }
    trials = free_names(Density.of(right).arguments["size"]) if right.function == "dbinom" else []
    for name in used:
        if name in parameters or name in data or name in {*tables, "pi", "np.pi"}:
            continue
        value = data.from_caller(name)
        if value is None and name not in ("T", "F"):
            raise ModelError(
                f"'{name}' is not in start, in fixed or in the data."
                f"{did_you_mean(name, [*(p for p in parameters if p not in used), *data.columns])}"
                f" To estimate it, add it to start, as in start={{'{name}': 1}}."
            )
        if value is not None and len(value) == 1 and name not in trials:
            raise ModelError(
                f"'{name}' is not in start or fixed. You have a number of that name, but it could "
                f"be a forgotten parameter: add it to start to estimate it, or write "
                f"fixed={{'{name}': {name}}}."
            )
    for name in parameters:
        if name not in used:
            raise ModelError(f"The parameter '{name}' is not in the likelihood: {deparse(right)}")


def _with_parts_named(
    right: syntax.Call, parameters: Parameters, parts: dict[str, Node]
) -> syntax.Call:
    """With a name for each largest part that has no parameter. Those are added to `parts`."""

    def has_parameter(node: Node) -> bool:
        return node is right or not parameters.keys().isdisjoint(free_names(node))

    def combine(node: Node, args: list[Node]) -> Node:
        if args or not (node.args or isinstance(node, Name)) or has_parameter(node):
            return with_args(node, args)
        parts[deparse(node)] = node
        return Name(deparse(node))

    return replace(right, args=fold(right, combine, has_parameter).args)


def _own_density(call: syntax.Call, response: str, function: Callable[..., object]) -> syntax.Call:
    names, args = (None, *call.names), (Name(response), *call.args)
    if "log" in inspect.signature(function).parameters:
        return syntax.Call(call.function, (*names, "log"), args=(*args, syntax.Constant("TRUE")))
    return applied("log", syntax.Call(call.function, names, args=args))
