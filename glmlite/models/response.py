"""What a model accepts as its response."""

import numpy as np

from glmlite.arrays import Bools, Floats, greatest, least
from glmlite.design import Block, Rows
from glmlite.errors import DataError, warn
from glmlite.families import Family
from glmlite.frame import Factor, Matrix, ModelFrame
from glmlite.frame.coercion import numbers
from glmlite.solvers.magnitudes import MOST_GENERAL_POWER, MOST_LINEAR_POWER, check_response


def response_label(frame: ModelFrame) -> str:
    """The response as the formula writes it."""
    return frame.terms.response or ""


def require_numbers(frame: ModelFrame) -> None:
    """Refuse a response that is text or has several columns."""
    label = response_label(frame)
    value = frame.outline.values[label]
    if isinstance(value, Factor):
        raise DataError(
            f"The response {label} is text or a factor, with values such as "
            f"{', '.join(map(repr, value.levels[:3]))}. It must be numeric; for two outcomes, "
            "use glm with family='binomial'."
        )
    if isinstance(value, Matrix) and len(value.columns) > 1:
        raise DataError(
            f"The response {label} has {len(value.columns)} columns. Fit one at a time; "
            "cbind(successes, failures) is for glm with family='binomial'."
        )


def with_trials(frame: ModelFrame) -> ModelFrame:
    """Check a binomial response's form, and leave out rows with no trials."""
    label = response_label(frame)
    value = frame.outline.values[label]
    if isinstance(value, Factor) and len(value.levels) == 1:
        raise DataError(
            f"The binomial response {label} is always {value.levels[0]!r}, so it is not known "
            "whether that is the success. It needs two outcomes."
        )
    if isinstance(value, Factor) and len(value.levels) > 2:
        warn(
            f"The binomial response {label} has {len(value.levels)} levels. As in R, "
            f"{value.levels[0]!r} is the failure and all the others are successes."
        )
    if not isinstance(value, Matrix) or len(value.columns) == 1:
        return frame
    return frame.where(_has_trials)


def _has_trials(frame: ModelFrame) -> Bools:
    label = response_label(frame)
    counts = numbers(frame.values[label])
    if len(counts) > 2 or (counts < 0).any():
        raise DataError(
            f"The binomial response {label} must be two columns, of successes and of failures, "
            "with no negative count."
        )
    return np.asarray(counts[0] + counts[1] > 0)


def check_range(rows: Rows, family: Family) -> None:
    """Refuse values that the family cannot produce, and warn of fractional counts."""
    low, high = family.mean_range
    discrete, takes_trials = family.discrete, family.takes_trials

    def extremes(block: Block) -> Floats:
        counts, fraction = block.y, 0.0
        if takes_trials and block.weights is not None:
            counts = counts * (block.weights if block.trials is None else block.trials)
        if discrete:
            fraction = greatest(np.abs(counts - np.rint(counts)))
        return np.array([-least(block.y), greatest(block.y), fraction])

    lowest, highest, fraction = rows.without_predictors().reduce(extremes, np.maximum).tolist()
    lowest, label = -lowest, response_label(rows.frame)
    if takes_trials and (lowest < 0 or highest > 1):
        raise DataError(
            f"A {family.name} response must be between 0 and 1, but {label} runs from {lowest:g} "
            f"to {highest:g}. For counts, write cbind(successes, failures)."
        )
    on_edge = lowest == low or highest == high
    if lowest < low or highest > high or (on_edge and not family.response_reaches_range):
        found = "negative values" if lowest < 0 == low else "values"
        raise DataError(
            f"The {family.name} family cannot fit {label}, which has {found} such as "
            f"{lowest if lowest <= low else highest:g}. Its mean lies between {low} and {high}."
        )
    is_linear = (family.name, family.link.name) == ("gaussian", "identity")
    most_power = MOST_LINEAR_POWER if is_linear else MOST_GENERAL_POWER
    check_response(rows, max(-lowest, highest), most_power)
    if fraction > (1e-3 if takes_trials else 1e-7):
        advice = (
            "Give the number of trials as weights, or use family='quasibinomial'."
            if takes_trials
            else "For rates, use an offset; otherwise use family='quasipoisson'."
        )
        warn(f"{label} gives non-integer counts, which a {family.name} likelihood cannot. {advice}")
