"""Whether models can be compared: the same rows and response, and one within the other."""

from collections.abc import Callable, Sequence
from typing import cast

import numpy as np

from glmlite.arrays import Floats
from glmlite.design import Block, Rows
from glmlite.design.rows import carried, response_of
from glmlite.errors import ModelError
from glmlite.frame import Factor, Matrix, ModelFrame, Variable
from glmlite.frame.chunked.frame import holds
from glmlite.inference.comparing.reproduction import reproduction_obstacle, trials_of
from glmlite.inference.protocol import LinearModel, Model
from glmlite.solvers.least_squares import factorise

# A vector lies in a column space when less than this share of it is left over.
LEFT_OVER = 1e-6


def check_same_data(fits: Sequence[Model], names: Sequence[str]) -> None:
    """Refuse likelihoods that are not of the same observations."""
    first = fits[0].frame
    for fit, name in zip(fits[1:], names[1:], strict=True):
        pair, frame = f"Models {names[0]} and {name}", fit.frame
        advice = (
            "Fit them to the same rows, such as those with no missing value in any model's "
            "variables."
        )
        if frame.n != first.n:
            raise ModelError(f"{pair} used different rows: {first.n:,} and {frame.n:,}. {advice}")
        same_response = holds(lambda a, b: _same(_response(a), _response(b)), first, frame)
        responses = first.terms.response, frame.terms.response
        if "mle" in (fits[0].kind, fit.kind):  # it counts successes; a function names no response
            same_response = None in responses or _same(
                *(_response(each.frame) * trials_of(each) for each in (fits[0], fit))
            )
        if not holds(_same_positions, first, frame) or not (
            same_response or len(set(responses)) > 1
        ):
            raise ModelError(f"{pair} used different rows or response values. {advice}")
        if not same_response:
            raise ModelError(
                f"{pair} have different responses ({responses[0]} and {responses[1]}), so their "
                "likelihoods cannot be compared."
            )


def _response(frame: ModelFrame) -> Floats:
    return response_of(frame.values.get(frame.terms.response or ""))[0]


def _same_positions(first: ModelFrame, second: ModelFrame) -> bool:
    """Positions can be compared only in tables of the same length."""
    if first.n_data != second.n_data or (first.positions is None and second.positions is None):
        return True
    kept = [np.arange(f.n) if f.positions is None else f.positions for f in (first, second)]
    return bool(np.array_equal(kept[0], kept[1]))


def _same(first: Variable | None, second: Variable | None) -> bool:
    if isinstance(first, Factor) and isinstance(second, Factor):
        return first.levels == second.levels and bool(np.array_equal(first.codes, second.codes))
    if isinstance(first, Matrix) and isinstance(second, Matrix):
        first, second = first.columns, second.columns
    if not isinstance(first, np.ndarray) or not isinstance(second, np.ndarray):
        return first is second
    return first.shape == second.shape and bool(
        (first == second).all() or np.allclose(first, second, rtol=1e-12, atol=0)
    )


def obstacle(smaller: Model, larger: Model) -> str | None:
    """Why `smaller` is not a special case of `larger`; None if it is, as far as can be told."""
    if not smaller.errors_within(larger):
        return "their families, links or covariance structures differ"
    if "mle" in (smaller.kind, larger.kind):
        return reproduction_obstacle(smaller, larger)
    inner, outer = cast(LinearModel, smaller).rows, cast(LinearModel, larger).rows
    # A gls fit has no prior weights, and `errors_within` has set any against its variances.
    if "gls" not in (smaller.kind, larger.kind) and not _same_weights(inner, outer):
        return "their weights differ"
    if not spans_within(cast(LinearModel, smaller), cast(LinearModel, larger)):
        return "the smaller has a term or offset that the larger cannot express"
    return None


def _same_weights(first: Rows, second: Rows) -> bool:
    def differ(block: Block) -> bool:
        return not _same(block.prior_weights, carried(block))

    unweighted = all(
        frame.weights is None and not isinstance(frame.values[frame.terms.response or ""], Matrix)
        for frame in (first.frame.outline, second.frame.outline)
    )
    if unweighted:
        return True
    return not first.carrying(second, lambda block: block.prior_weights).reduce(differ)


def spans_within(smaller: LinearModel, larger: LinearModel) -> bool:
    """Whether every linear predictor of `smaller`, offset and all, is one of `larger`."""
    inner, outer = smaller.rows, larger.rows
    has_offset = any(rows.frame.outline.offset is not None for rows in (inner, outer))
    same_offset = not has_offset or holds(_same_offset, inner.frame, outer.frame)
    if same_offset and _columns_repeat(inner, outer):
        return True
    # One arbitrary combination of the columns stands for them all.
    direction = smaller.solution.root @ (2 + np.sin(np.arange(smaller.solution.rank)))
    both = outer.carrying(inner, lambda block: np.array([block.times(direction), _offset(block)]))
    vectors: list[Callable[[Block], Floats]] = [lambda block: carried(block)[0]]
    if not same_offset:
        vectors.append(lambda block: carried(block)[1] - _offset(block))
    root = factorise(outer).root
    return all(_is_explained(both, root, vector) for vector in vectors)


def _same_offset(first: ModelFrame, second: ModelFrame) -> bool:
    return _same(first.offset, second.offset)


def _offset(block: Block) -> Floats:
    return np.zeros(len(block)) if block.offset is None else block.offset


def _columns_repeat(inner: Rows, outer: Rows) -> bool:
    """Whether each column of `inner` is, by name and by its variables, a column of `outer`."""
    theirs = {term.label: term for term in outer.design.terms}
    labels = {label for term in inner.design.terms for label in term.variables}

    def same_values(first: ModelFrame, second: ModelFrame) -> bool:
        return all(_same(first.values[label], second.values[label]) for label in labels)

    same_names = inner.design.intercept <= outer.design.intercept and all(
        term.label in theirs
        and term.codings.keys() == theirs[term.label].codings.keys()
        and all(coding is theirs[term.label].codings[key] for key, coding in term.codings.items())
        for term in inner.design.terms
    )
    return same_names and (not labels or holds(same_values, inner.frame, outer.frame))


def _is_explained(rows: Rows, root: Floats, vector: Callable[[Block], Floats]) -> bool:
    beta, squares = np.zeros(len(root)), []

    def score_and_square(block: Block) -> Floats:
        rest = vector(block) - block.times(beta)
        return np.append(block.transposed_times(rest), rest @ rest)

    for _ in range(3):  # the second round removes the first one's rounding; the third measures
        sums = rows.reduce(score_and_square)
        beta += root @ (sums[:-1] @ root)
        squares.append(sums[-1])
    return bool(squares[-1] <= LEFT_OVER**2 * squares[0])


def same_fixed_effects(first: LinearModel, second: LinearModel) -> bool:
    """Whether two REML likelihoods are of the same contrasts, and on the same scale."""
    if not (spans_within(first, second) and spans_within(second, first)):
        return False
    diagonals = [factorise(fit.rows).triangle.diagonal()[:-1] for fit in (first, second)]
    volumes = [np.log(np.abs(diagonal)).sum() for diagonal in diagonals]
    return bool(abs(volumes[0] - volumes[1]) < 1e-6)
