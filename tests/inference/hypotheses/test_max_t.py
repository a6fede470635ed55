import numpy as np
import pytest

from glmlite.distributions import pnorm, pt, ptukey, qtukey
from glmlite.errors import LimitError
from glmlite.inference.hypotheses.max_t import MaxT

POINTS = np.array([0, 0.5, 1, 2, 2.5, 3, 4, 6])


@pytest.mark.parametrize("means", [2, 3, 4, 5, 9])
def test_all_pairs_give_the_studentized_range(means):
    first, second = np.triu_indices(means, 1)
    largest = MaxT(np.eye(means)[first] - np.eye(means)[second], 12, two_sided=True)
    exact = ptukey(POINTS * np.sqrt(2), means, 12, lower_tail=False)
    np.testing.assert_allclose(largest.upper_tail(POINTS), exact, rtol=0, atol=1e-4)
    np.testing.assert_allclose(largest.upper_tail(POINTS), exact, rtol=1e-3)
    assert largest.quantile(0.95) == pytest.approx(qtukey(0.95, means, 12) / np.sqrt(2), rel=1e-4)


@pytest.mark.parametrize("count", [2, 3, 7])
@pytest.mark.parametrize("correlation", [0, 0.5, 0.999])
def test_one_sided_equicorrelated_normals(count, correlation):
    shared, own = np.sqrt([correlation, 1 - correlation])
    root = np.column_stack([np.full(count, shared), own * np.eye(count)])
    z, points = np.arange(-9, 9, 0.005), POINTS - 1
    below = pnorm((points[:, None] - shared * z) / own) ** count
    exact = 1 - np.average(below, axis=1, weights=np.exp(-z * z / 2))
    np.testing.assert_allclose(MaxT(root, np.inf, False).upper_tail(points), exact, atol=1.5e-4)


def test_repeated_statistics_count_once():
    largest = MaxT(np.array([[1.0, 2], [-2, -4], [3, 6]]), 5, two_sided=True)
    np.testing.assert_allclose(largest.upper_tail(POINTS), 2 * pt(-POINTS, 5))


def test_results_repeat():
    root = np.random.default_rng(0).normal(size=(6, 5))
    assert MaxT(root, 9, True).quantile(0.9) == MaxT(root, 9, True).quantile(0.9)


def test_too_many_are_refused():
    with pytest.raises(LimitError, match="holm"):
        MaxT(np.ones((1001, 2)), 9, True)
