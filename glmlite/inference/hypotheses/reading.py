"""Hypotheses about the coefficients, from equations, a matrix or comparisons of levels."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from glmlite.arrays import Floats, Ints
from glmlite.errors import LimitError, ModelError, check_choice, did_you_mean, warn
from glmlite.formula import Call, Node, Text, parse
from glmlite.frame import Factor
from glmlite.frame.coercion import listed
from glmlite.inference.hypotheses.equations import Equation, EquationReader
from glmlite.inference.protocol import LinearModel
from glmlite.inference.wald import coefficient_positions

MOST_PAIRS = 20_000

Equations = str | Sequence[str]
Weights = Floats | pd.DataFrame | Sequence[float] | Sequence[Sequence[float]]
Hypothesis = Equations | Weights | Mapping[str, Equations | Weights]
Numbers = float | Sequence[float] | Floats


@dataclass(frozen=True)
class Hypotheses:
    """Each row of `weights` times the user's coefficients, against `rhs`. All are estimable."""

    labels: list[str]
    weights: Floats
    rhs: Floats
    relations: frozenset[str]
    comparisons: tuple[str, ...]  # the kinds of comparison of levels, such as "Tukey"


def read_hypotheses(fit: LinearModel, hypothesis: Hypothesis, rhs: Numbers | None) -> Hypotheses:
    """Read any way of writing hypotheses, and refuse those that cannot be tested."""
    if isinstance(hypothesis, str) and re.match(r"\s*(multcomp::)?mcp\(", hypothesis):
        hypothesis = _mcp(hypothesis)
    comparisons: tuple[str, ...] = ()
    if isinstance(hypothesis, Mapping):
        equations, comparisons = _level_comparisons(fit, hypothesis)
    else:
        equations = _equations(hypothesis, fit.names, "coefficient")
    if not equations:
        raise ModelError("Give at least one hypothesis, such as 'a - b = 0'.")
    labels = [equation.label for equation in equations]
    weights = np.array([equation.weights for equation in equations])
    values = np.array([equation.rhs for equation in equations])
    if rhs is not None:
        given = _numbers(rhs, "rhs").ravel()
        if len(given) not in (1, len(values)) or values.any():
            raise ModelError(
                f"rhs needs one number for each of the {len(values)} hypotheses, and cannot be "
                "used with equations that have their own."
            )
        values += given
    finite = np.isfinite(weights).all(axis=1) & np.isfinite(values)
    if not finite.all():
        raise ModelError(f"The hypothesis {labels[finite.argmin()]!r} has a non-finite number.")
    if not (involved := weights.any(axis=1)).all():
        raise ModelError(f"Hypothesis {involved.argmin() + 1} involves no coefficient.")
    aliasing = fit.solution.aliasing
    if not (estimable := aliasing.estimable(fit.rows.design.shifted_rows(weights))).all():
        raise ModelError(
            f"The hypothesis {labels[estimable.argmin()]!r} is not estimable: the data cannot "
            f"separate it from the aliased {listed(np.delete(fit.names, aliasing.kept).tolist())}."
        )
    relations = frozenset(equation.relation for equation in equations)
    return Hypotheses(labels, weights, values, relations, comparisons)


def all_pairs(count: int, families: int = 1) -> tuple[Ints, Ints]:
    """The earlier and the later member of every pair, in R's order."""
    if (total := families * count * (count - 1) // 2) > MOST_PAIRS:
        raise LimitError(f"That makes {total:,} pairs, over the limit of {MOST_PAIRS:,}.")
    earlier, later = np.triu_indices(count, 1)
    return earlier, later


def _equations(given: Equations | Weights, names: Sequence[str], noun: str) -> list[Equation]:
    if isinstance(given, pd.Series) and pd.api.types.is_numeric_dtype(given):
        given = given.to_frame(given.name or "1").T
    if not isinstance(given, pd.DataFrame):
        items = np.array(given, dtype=object).ravel().tolist()
        if all(isinstance(item, str) for item in items):
            return list(map(EquationReader(names, noun).read, items))
    weights = np.atleast_2d(_numbers(given, "A hypothesis that is not text"))
    labels = [str(number + 1) for number in range(len(weights))]
    if isinstance(given, pd.DataFrame):
        if not isinstance(given.index, pd.RangeIndex):
            labels = list(map(str, given.index))
        if not isinstance(given.columns, pd.RangeIndex):
            columns = coefficient_positions(names, list(map(str, given.columns)))
            named, weights = weights, np.zeros((len(weights), len(names)))
            np.add.at(weights.T, columns, named.T)
    if weights.shape[1:] != (len(names),):
        raise ModelError(
            f"The matrix needs {len(names)} columns, one for each {noun} ({listed(names)}), "
            f"but its shape is {weights.shape}."
        )
    return [Equation(label, row, "==", 0.0) for label, row in zip(labels, weights, strict=True)]


def _numbers(given: object, what: str) -> Floats:
    try:
        return np.array(given, dtype=float)
    except (TypeError, ValueError):
        raise ModelError(f"{what} must be numbers, in rows of equal length.") from None


def _mcp(text: str) -> dict[str, Equations]:
    """R's `mcp(f = "Tukey", g = c("b - a = 0"))` as a mapping."""
    problem = ModelError(f"Write comparisons as \"mcp(factor = 'Tukey')\", not {text!r}.")

    def texts(node: Node) -> Equations:
        if isinstance(node, Text):
            return node.value
        if isinstance(node, Call) and node.function == "c":
            return [str(texts(arg)) for arg in node.args]
        raise problem

    call = parse(text)
    if not isinstance(call, Call) or None in call.names:
        raise problem
    return {str(name): texts(arg) for name, arg in zip(call.names, call.args, strict=True)}


def _level_comparisons(
    fit: LinearModel, wanted: Mapping[str, Equations | Weights]
) -> tuple[list[Equation], tuple[str, ...]]:
    design = fit.rows.design
    main_effects = {
        term.label.strip("`"): (term, span)
        for term, span in zip(design.terms, design.spans, strict=True)
        if len(term.variables) == 1 and term.codings
    }
    equations, kinds = [], []
    for name, given in wanted.items():
        if name not in main_effects:
            raise ModelError(
                f"{name!r} is not a factor with a main effect in the model."
                + did_you_mean(str(name), main_effects)
            )
        term, span = main_effects[name]
        if sum(term.label in other.variables for other in design.terms) > 1:
            warn(
                f"{name} is in an interaction, so its main effect compares levels only where the "
                f"other variables' columns are zero. emmeans({name!r}).pairs() averages over them."
            )
        factor = fit.frame.outline.values[term.label]
        assert isinstance(factor, Factor)
        coding = term.codings[term.label].columns(np.arange(len(factor.levels)))
        kind, contrasts = _contrasts(given, factor.levels)
        kinds.append(kind)
        for contrast in contrasts:
            weights = np.zeros(design.width)
            weights[span] = coding @ contrast.weights
            label = f"{name}: {contrast.label}" if len(wanted) > 1 else contrast.label
            equations.append(replace(contrast, label=label, weights=weights))
    return equations, tuple(kinds)


def _contrasts(given: Equations | Weights, levels: Sequence[str]) -> tuple[str, list[Equation]]:
    """The kind of comparison, and its equations in the levels."""
    if not (isinstance(given, str) and given.isalpha()):
        contrasts = _equations(given, levels, "level")
        for contrast in contrasts:
            if abs(contrast.weights.sum()) > 1e-8 * np.abs(contrast.weights).sum():
                raise ModelError(f"The weights of the levels in {contrast.label!r} must sum to 0.")
        return "User-defined", contrasts
    check_choice("A comparison of levels", given, ("Tukey", "Dunnett", "Sequen"))
    later: Ints = np.arange(1, len(levels))
    earlier = later - 1 if given == "Sequen" else 0 * later
    if given == "Tukey":
        earlier, later = all_pairs(len(levels))
    unit = np.eye(len(levels))
    return given, [
        Equation(f"{levels[j]} - {levels[i]}", unit[j] - unit[i], "==", 0.0)
        for i, j in zip(earlier.tolist(), later.tolist(), strict=True)
    ]
