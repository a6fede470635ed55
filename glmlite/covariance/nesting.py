"""Whether one covariance is a special case of another.

The rule is the definition: take the smaller at parameters with nothing special about them, and see
if any parameters of the larger give the same correlations and the same ratios of variances.
"""

from collections.abc import Callable, Sequence

import numpy as np

from glmlite.arrays import Floats, Ints
from glmlite.covariance.groups import Groups, distinct_rows
from glmlite.covariance.model import Covariance, Errors
from glmlite.covariance.probes import unremarkable

AGREEMENT = 1e-7
MOST_PAIRS = 2_000_000
MOST_CASES = 5000


def is_within(smaller: Errors, larger: Covariance, fitted: Floats) -> bool:
    """`fitted` are the values, by row, that both take as the covariate `fitted(.)`."""
    inner = smaller.covariance
    theta = 0.9 + 0.3 * unremarkable(len(smaller.theta))
    # The sign stays, because a negative Phi is no case of corExp and a positive one is.
    theta = np.copysign(theta, smaller.theta)
    inner, outer = (model.at_fitted(fitted[model.groups.rows]) for model in (inner, larger))
    with np.errstate(all="ignore"):
        return _variances_within(inner, theta, outer) and _correlations_within(inner, theta, outer)


def _variances_within(inner: Covariance, theta: Floats, outer: Covariance) -> bool:
    target = inner.log_sd(theta)[inner.groups.places[outer.groups.rows]]
    cases = _cases([target, *outer.marks], [strata.codes for strata in outer.variances])
    variances = [strata.take(cases) for strata in outer.variances]
    first = outer.spans[0].stop

    def misfit(own: Floats) -> Floats:
        rest = target[cases].copy()
        for strata, span in zip(variances, outer.spans[1:], strict=True):
            rest -= strata.log_sd(own[span.start - first : span.stop - first])
        return np.asarray(rest - rest.mean())

    scans = outer.scans()[1:]
    starts = [
        np.concatenate([[], *(paths[index % len(paths)][0] for paths in scans)])
        for index in range(max(map(len, scans), default=1))
    ]
    return _can_vanish(misfit, starts)


def _correlations_within(inner: Covariance, theta: Floats, outer: Covariance) -> bool:
    if inner.correlation is None and (outer.correlation is None or not outer.correlation.fixed):
        return True
    first, second = np.hstack([_pairs(inner.groups), _pairs(outer.groups)])
    apart = [_separations(model.groups, first, second) for model in (inner, outer)]
    cases = _cases(apart, [apart[1]] if outer.groups.visits else [])
    target = _correlations(inner, theta, apart[0][cases])
    starts = np.concatenate(outer.scans()[0])
    return _can_vanish(lambda own: _correlations(outer, own, apart[1][cases]) - target, [*starts])


def _pairs(groups: Groups) -> Ints:
    """Pairs of rows in one group: all of them, or as many of the nearest as is affordable."""
    reach = max(min(groups.largest - 1, MOST_PAIRS // len(groups.rows)), 3)
    return groups.rows.take(np.array(groups.neighbours(reach)))


def _separations(groups: Groups, first: Ints, second: Ints) -> Floats:
    """Between those rows; -1 if they are in different groups."""
    places, number = groups.places, groups.numbers
    first, second = places[first], places[second]
    return np.where(number[first] == number[second], groups.separation(first, second), -1)


def _correlations(model: Covariance, theta: Floats, separations: Floats) -> Floats:
    if model.correlation is None:
        return np.zeros(len(separations))
    own, together = model.correlation_theta(theta), separations >= 0
    return together * model.correlation.correlations(own, model.groups, separations * together)


def _cases(marks: Sequence[Floats | Ints], categories: Sequence[Floats | Ints]) -> Ints:
    """One entry of each kind. If there are too many, an even sample with every category in it."""
    cases = distinct_rows(np.nan_to_num(np.column_stack(marks), neginf=-1e300))[1]
    firsts = [np.unique(category, return_index=True)[1] for category in categories]
    return np.unique(np.concatenate([cases[:: len(cases) // MOST_CASES + 1], *firsts]))


def _can_vanish(misfit: Callable[[Floats], Floats], starts: list[Floats]) -> bool:
    sizes = np.nan_to_num([np.abs(misfit(start)).max() for start in starts], nan=np.inf)
    if sizes.min() < AGREEMENT or not len(starts[0]):
        return bool(sizes.min() < AGREEMENT)
    from scipy.optimize import least_squares

    def finite(theta: Floats) -> Floats:
        try:
            return np.nan_to_num(misfit(theta), nan=1e3, posinf=1e3, neginf=-1e3)
        except np.linalg.LinAlgError:
            return misfit(starts[0]) + 1e3

    ends = (
        least_squares(finite, starts[index], ftol=1e-6, xtol=1e-14, gtol=None, max_nfev=100)
        for index in np.argsort(sizes)[:6]
    )
    return any(np.abs(end.fun).max() < AGREEMENT for end in ends)
