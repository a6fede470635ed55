"""From terms to columns: which factors get contrasts, and what the columns are called."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from glmlite.arrays import Floats
from glmlite.design.contrasts import Coding, contrast_coding, full_coding
from glmlite.errors import DataError, LimitError, ModelError, did_you_mean
from glmlite.formula import Terms
from glmlite.frame.values import Factor, Matrix, Variable

MOST_COLUMNS = 20_000

Values = Mapping[str, Variable]
Contrasts = Mapping[str, object]


@dataclass(frozen=True, slots=True)
class Term:
    """One term of a design: the product of its variables' columns, the first varying fastest."""

    label: str
    variables: tuple[str, ...]
    codings: dict[str, Coding]  # for the variables that are factors
    widths: tuple[int, ...]
    names: list[str]

    def columns(self, values: Values, *, factors: bool = True) -> Floats:
        """The term's columns, one to a row; without `factors`, only their numeric part."""
        product: Floats | None = None
        for label in self.variables:
            value = values[label]
            if isinstance(value, Factor):
                if not factors:
                    continue
                part = self.codings[label].columns(value.codes)
            else:
                part = value.columns if isinstance(value, Matrix) else value[None]
            if product is not None:
                part = (part[:, None] * product).reshape(len(part) * len(product), -1)
            product = part
        assert product is not None
        return product


def code_terms(terms: Terms, values: Values, contrasts: Contrasts | None = None) -> list[Term]:
    """Code every term as R does."""
    contrasts = contrasts or {}
    if contrasts:
        _check_contrasts(contrasts, terms, values)
    contrasted = _contrasted_factors(terms, values)
    _check_size(terms, values, contrasted)
    coded = []
    for label, variables, reduced in zip(terms.labels, terms.terms, contrasted, strict=True):
        codings: dict[str, Coding] = {}
        names: list[str] = []
        widths = []
        for variable in variables:
            value = values[variable]
            if isinstance(value, Factor):
                coding = codings[variable] = (
                    contrast_coding(variable, value, contrasts.get(variable))
                    if variable in reduced
                    else full_coding(value)
                )
                own = [variable + suffix for suffix in coding.suffixes]
            elif isinstance(value, Matrix) and len(value.suffixes) > 1:
                own = [variable + suffix for suffix in value.suffixes]
            else:
                own = [variable]
            widths.append(len(own))
            names = [f"{left}:{right}" for right in own for left in names] if names else own
        coded.append(Term(label, variables, codings, tuple(widths), names))
    return coded


def _contrasted_factors(terms: Terms, values: Values) -> list[list[str]]:
    """For each term, the factors whose removal leaves something within an earlier term."""
    earlier: defaultdict[str, set[int]] = defaultdict(set)
    needs_constant = not terms.intercept
    contrasted = []
    for position, variables in enumerate(terms.terms):
        reduced = []
        for variable in variables:
            if not isinstance(values[variable], Factor):
                continue
            rest = [earlier[other] for other in variables if other != variable]
            if needs_constant:
                needs_constant = False
            elif not rest or rest[0].intersection(*rest[1:]):
                reduced.append(variable)
        for variable in variables:
            earlier[variable].add(position)
        contrasted.append(reduced)
    return contrasted


def _check_contrasts(contrasts: Contrasts, terms: Terms, values: Values) -> None:
    if not isinstance(contrasts, Mapping):
        raise ModelError("contrasts must map factors to codings, as in {'dose': 'contr.sum'}.")
    for label in contrasts:
        if label not in terms.variables:
            raise ModelError(
                f"contrasts names {label!r}, which is not in the formula."
                + did_you_mean(str(label), terms.variables)
            )
        if not isinstance(values[label], Factor):
            raise ModelError(f"contrasts names {label!r}, which is not a factor.")


def _check_size(terms: Terms, values: Values, contrasted: list[list[str]]) -> None:
    widths = []
    for variables, reduced in zip(terms.terms, contrasted, strict=True):
        width = 1
        for label in variables:
            width *= _width(label, values[label]) - (label in reduced)
        widths.append(width)
    total = sum(widths) + terms.intercept
    if total > MOST_COLUMNS:
        widest = int(np.argmax(np.array(widths, dtype=object)))
        raise LimitError(
            f"The design would have {total:,} columns, over the limit of {MOST_COLUMNS:,}; "
            f"the term {terms.labels[widest]} alone has {widths[widest]:,}. "
            "Is it an ID, or a numeric column that was read as text?"
        )


def _width(label: str, value: Variable) -> int:
    if not isinstance(value, Factor):
        return len(value.suffixes) if isinstance(value, Matrix) else 1
    if len(value.levels) < 2:
        raise DataError(
            f"The factor {label} has only one level ({', '.join(value.levels)}) in the rows "
            "used, so it cannot be a predictor. Remove it from the formula."
        )
    return len(value.levels)
