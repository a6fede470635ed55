import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import solve_triangular
from statsmodels.tsa.arima_process import arma_acf

from glmlite.covariance.groups import Groups
from glmlite.covariance.kalman import Innovations, Process


@pytest.mark.parametrize("theta", [0.1, 0.4, -0.99], ids=["forgets", "nearly", "remembers"])
def test_the_filter_equals_a_cholesky_factor(theta):
    rng = np.random.default_rng(0)
    times, columns = np.sort(rng.choice(650, 600, replace=False)), rng.normal(size=(2, 600))
    correlations = arma_acf([1, -0.7], [1, theta], 650)[abs(times[:, None] - times)]
    factor = np.linalg.cholesky(correlations)
    groups = Groups.of(np.zeros(600, np.intp), times[None].astype(float))
    whitener = Innovations(groups, Process(np.array([0.7]), np.array([theta])))
    assert_allclose(whitener.log_scales, np.log(factor.diagonal()), atol=1e-12)
    expected = solve_triangular(factor, columns.T, lower=True).T
    assert_allclose(whitener.whiten(columns), expected, atol=1e-10)
