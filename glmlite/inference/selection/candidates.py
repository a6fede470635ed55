"""Terms that a fit might gain, evaluated on its rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from glmlite.design import Contrasts, Design, Rows
from glmlite.design.coding import code_terms
from glmlite.errors import DataError
from glmlite.formula import Terms, deparse, model_terms
from glmlite.frame import Data, Factor, ModelFrame, Variable, is_chunked
from glmlite.frame import coercion as co
from glmlite.frame.values import Logical
from glmlite.inference.protocol import LinearModel
from glmlite.inference.selection.scope import Variables, changed, positions


def candidate_values(frame: ModelFrame, terms: Sequence[Variables]) -> dict[str, Variable]:
    """The variables of the frame and of these terms, which must be known in all of its rows."""
    joint = _joint_terms(frame, terms)
    if is_chunked(frame) and (wide := frame.widened(joint)):
        if lost := frame.n - wide.n:
            label = next(label for label in wide.survey.gaps if label not in frame.terms.variables)
            raise _incomplete(label, deparse(joint.variables[label]), True, lost, frame.n)
        return wide.outline.values
    frame = frame.whole
    # A fresh capture keeps the names that are looked up now out of the fit.
    frame = replace(frame, data=Data.capture(frame.data, frame.data.functions))
    values = dict(frame.values)
    for label in joint.predictors:
        if label in values:
            continue
        code = deparse(joint.variables[label])
        value = frame.evaluate(code, label)
        unusable = co.is_missing(value)
        if not isinstance(value, Factor):
            unusable = unusable | np.atleast_2d(np.isinf(co.numbers(value))).any(axis=0)
        if unusable.any():
            raise _incomplete(label, code, isinstance(value, Factor), int(unusable.sum()), frame.n)
        if isinstance(value, Factor) and not isinstance(value, Logical):
            value = co.with_levels(value, co.used_levels(value))
        values[label] = value
    return values


def _incomplete(label: str, code: str, only_missing: bool, count: int, n: int) -> DataError:
    test = f"!is.na({code})" if only_missing else f"is.finite({code})"
    return DataError(
        f"'{label}' is missing or infinite in {count:,} of the {n:,} rows "
        "that the model used, and models on different rows cannot be compared. Leave it "
        f"out of the scope, or first refit with subset={test!r}."
    )


def with_candidates(
    fit: LinearModel,
    terms: Sequence[Variables],
    values: Mapping[str, Variable],
    contrasts: Contrasts | None,
) -> Rows:
    """The fit's columns, then those of each term as it would be coded if it alone were added."""
    design, joint = fit.rows.design, _joint_terms(fit.frame, terms)
    frame = _joint_frame(fit.frame, joint, terms, values)
    contrasts = contrasts_within(contrasts, joint)
    present, coded = positions(fit.frame.terms.terms, joint), list(design.terms)
    for position in positions(terms, joint):
        earlier = sorted(index for index in present if index < position)
        alone = replace(
            joint,
            terms=tuple(joint.terms[index] for index in (*earlier, position)),
            labels=tuple(joint.labels[index] for index in (*earlier, position)),
        )
        coded.append(code_terms(alone, frame.outline.values, contrasts)[-1])
    sample = Design.of(frame, contrasts).sample
    return Rows(frame, Design(coded, design.intercept, sample, frame.n))


def _joint_frame(
    frame: ModelFrame, joint: Terms, terms: Sequence[Variables], values: Mapping[str, Variable]
) -> ModelFrame:
    if is_chunked(frame):
        if wide := frame.widened(joint):
            return wide
        values = candidate_values(frame.whole, terms)
    return replace(frame.whole, terms=joint, values={key: values[key] for key in joint.variables})


def contrasts_within(contrasts: Contrasts | None, terms: Terms) -> Contrasts | None:
    """The contrasts of those factors that a formula has."""
    return {
        key: value for key, value in (contrasts or {}).items() if key in terms.variables
    } or None


def _joint_terms(frame: ModelFrame, terms: Sequence[Variables]) -> Terms:
    return model_terms(changed(frame.terms.formula, "+", terms), ())
