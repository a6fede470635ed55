"""The one-sided formula of a covariance structure: `~ covariates | groups`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from glmlite.arrays import Floats, Ints
from glmlite.errors import DataError, FormulaError
from glmlite.formula import Call, Chain, Node, Number, deparse, parse, sides
from glmlite.frame import Factor, Matrix, Variable
from glmlite.frame.coercion import level_text


@dataclass(frozen=True)
class Form:
    """What a structure measures, and what splits the rows into groups or strata."""

    text: str
    covariates: tuple[Node, ...]
    groups: tuple[Node, ...]

    @property
    def covariate_text(self) -> str:
        return " + ".join(map(deparse, self.covariates))

    @property
    def group_text(self) -> str:
        return "/".join(map(deparse, self.groups))


def read_form(text: object) -> Form:
    """Parse a structure's `form`."""
    if not isinstance(text, str):
        raise FormulaError(f"form must be text such as '~ time | group', not {text!r}.")
    return _read(text)


@lru_cache(maxsize=256)
def _read(text: str) -> Form:
    root = parse(text)
    both = sides(root)
    if both is None or both[0] is not None:
        raise FormulaError(f"form must be a one-sided formula such as '~ time | group': {text}")
    left, *right = _split(both[1], {"|"})
    if len(right) > 1:
        raise FormulaError(f"form takes one '|'. Write nested groups as '| a/b': {text}")
    covariates = [node for node in _split(left, {"+"}) if not isinstance(node, Number)]
    groups = [node for part in right for node in _split(part, {"/", "*", ":", "+"})]
    return Form(deparse(root), tuple(covariates), tuple(groups))


def _split(node: Node, operators: set[str]) -> list[Node]:
    if isinstance(node, Call) and node.function == "(":
        return _split(node.args[0], operators)
    if isinstance(node, Chain) and operators.issuperset(node.operators):
        return [part for arg in node.args for part in _split(arg, operators)]
    return [node]


def group_codes(variables: Sequence[Variable], n: int) -> Ints:
    """A code for each combination of values, rising in the order of their levels."""
    combined: Ints = np.zeros(n, dtype=np.intp)
    for variable in variables:
        if isinstance(variable, Matrix):
            raise DataError("A group or stratum must be one column, not a matrix.")
        codes = variable.codes + np.intp(1) if isinstance(variable, Factor) else _ranks(variable)
        combined = _ranks(combined * (codes.max() + 1) + codes) if combined.any() else codes
    return combined


def _ranks(values: Floats | Ints) -> Ints:
    if (values[1:] >= values[:-1]).all():
        return np.append(0, np.cumsum(values[1:] > values[:-1]))
    return np.unique(values, return_inverse=True)[1]


def label_at(variables: Sequence[Variable], row: int, separator: str = "/") -> str:
    """The values in one row, as R spells a combination of levels."""
    return separator.join(
        value.levels[value.codes[row]]
        if isinstance(value, Factor)
        else level_text(value[row].item())
        for value in variables
        if not isinstance(value, Matrix)
    )
