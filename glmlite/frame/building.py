"""From a formula's terms and data in memory to a model frame."""

from collections.abc import Collection, Mapping

from glmlite.errors import DataError, check_choice, warn
from glmlite.formula import Node, Terms, parse
from glmlite.frame import coercion as co
from glmlite.frame.data import Data
from glmlite.frame.evaluator import Evaluator, Memory
from glmlite.frame.model_frame import ModelFrame
from glmlite.frame.options import (
    full_length,
    length_error,
    numeric_column,
    option_value,
    subset_rows,
    total_offset,
)
from glmlite.frame.values import Logical, Variable

NA_ACTIONS = ("omit", "exclude", "fail")


def model_frame(
    terms: Terms,
    data: Data,
    *,
    weights: object = None,
    subset: object = None,
    offset: object = None,
    extras: Mapping[str, Node] | None = None,
    na_action: str = "omit",
) -> ModelFrame:
    """Evaluate; then drop rows outside the subset, missing or of no weight; then unused levels."""
    check_choice("na_action", na_action, NA_ACTIONS)
    if data.n == 0:
        raise DataError("The data has no rows.")
    frame, gaps = complete_frame(Evaluator(data), terms, weights, subset, offset, extras, na_action)
    if gaps or not frame.n:
        report_gaps(frame, gaps, has_subset=subset is not None)
    return frame.without_unused_levels()


def report_gaps(frame: ModelFrame, gaps: Mapping[str, bool], *, has_subset: bool) -> None:
    """Warn of the rows that a function made missing, and refuse a frame with none left."""
    for label, made_nan in gaps.items():
        if made_nan:
            warn(f"NaNs produced in {label}; those rows are dropped as missing.")
    if frame.n:
        return
    if has_subset and not gaps:
        weighted = "" if frame.weights is None else " that have any weight"
        raise DataError(f"There are no rows in the subset{weighted}.")
    cause = f"values are missing in {co.listed(list(gaps))}" if gaps else "all weights are 0"
    raise DataError(f"There are no complete rows to fit: {cause}.")


def complete_frame(
    evaluator: Evaluator,
    terms: Terms,
    weights: object,
    subset: object,
    offset: object,
    extras: Mapping[str, Node] | None,
    na_action: str,
    clean: Collection[str] = (),
) -> tuple[ModelFrame, dict[str, bool]]:
    """The usable rows, if any; and for each variable that cost rows, whether it made the NaNs.

    The variables in `clean` are known to cost none.
    """
    data = evaluator.data
    values: dict[str, Variable] = {}
    made_nan = []
    for label, node in terms.variables.items():
        value = evaluator.evaluate(node)
        if not values and len(value) != data.n and (len(value) > 1 or data.n is None):
            evaluator.n, evaluator.memory = len(value), Memory()
            value = evaluator.evaluate(node)  # now it is known which names vary by row
        if label == terms.response and isinstance(value, Logical):
            value = co.numbers(value)
        if len(value) != evaluator.n:
            raise length_error(label, len(value), evaluator.n or 0)
        if evaluator.made_nan:
            made_nan.append(label)
        values[label] = co.as_variable(value)
    if not (n := evaluator.n):
        raise DataError("There are no rows: pass the data, or name a variable that has some.")

    offsets = [numeric_column(values[label], label, n) for label in terms.offsets]
    if offset is not None:
        offsets.append(numeric_column(option_value(evaluator, offset, "offset"), "offset", n))
    prior_weights = None
    if weights is not None:
        prior_weights = numeric_column(option_value(evaluator, weights, "weights"), "weights", n)
    groups = {
        label: co.as_group(full_length(evaluator.evaluate(node), label, n))
        for label, node in (extras or {}).items()
    }
    frame = ModelFrame(
        terms=terms,
        data=data,
        n=n,
        values=values,
        weights=prior_weights,
        offset=total_offset(offsets),
        extras=groups,
        n_data=n,
        memory=evaluator.memory,
        offset_option=parse(offset) if isinstance(offset, str) else offset is not None,
    )
    undecided = None
    if subset is not None:
        rows, undecided = subset_rows(
            option_value(evaluator, subset, "subset"), isinstance(subset, str), n
        )
        frame = frame.take(rows)
    return frame.complete(undecided, na_action, made_nan, clean)
