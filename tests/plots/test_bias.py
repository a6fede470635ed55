import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy.special import gamma

from glmlite import estimator_bias
from glmlite.errors import GlmliteError


def test_the_means_are_near_their_expectations():
    n = np.array([3, 6, 20])
    means = estimator_bias(n, sigma=2, coefficients=2, replicates=100_000, seed=1).to_frame()
    root = 2 * np.sqrt(2) * gamma((n - 1) / 2) / gamma((n - 2) / 2)
    expected = [n, root / np.sqrt(n), root / np.sqrt(n - 2), 4 * (n - 2) / n, [4, 4, 4]]
    assert_allclose(means.T, expected, rtol=0.015)


@pytest.mark.parametrize(("which", "true_value"), [("sigma", 3), ("sigma^2", 9)])
def test_the_plot_shows_both_estimates_and_the_truth(which, true_value):
    bias = estimator_bias([2, 5], sigma=3, seed=1)
    truth, corrected, ml = bias.plot(which, Figure().add_subplot()).lines
    assert truth.get_ydata()[0] == true_value
    assert_allclose(ml.get_xydata(), bias.to_frame()[["n", f"ML {which}"]])
    assert_allclose(corrected.get_ydata(), bias.to_frame()[f"corrected {which}"])


@pytest.mark.parametrize(
    "options", [{"sizes": [1]}, {"sizes": [2.5]}, {"sigma": 0}, {"replicates": 0}]
)
def test_bad_options_are_named(options):
    with pytest.raises(GlmliteError, match=next(iter(options))):
        estimator_bias(**options)
