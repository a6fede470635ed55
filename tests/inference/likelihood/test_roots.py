from math import expm1, inf, isnan, log, log1p, nan, tanh

import pytest

from glmlite.inference.likelihood.roots import profile_end, profile_interval


def test_a_nearly_straight_root_needs_few_tries():
    tried = []

    def root(x):
        tried.append(x)
        return expm1(x / 100) * 100

    expected = 100 * log1p(-0.02), 100 * log1p(0.02)
    assert profile_interval(root, 0, 1, 2) == pytest.approx(expected, rel=1e-8)
    assert len(tried) <= 6


@pytest.mark.parametrize("error", [1e-4, 1, 1e6])
def test_the_standard_error_only_sets_the_first_step(error):
    def root(x):
        return log(x) if x > 0 else nan

    assert profile_interval(root, 1, error, 2) == pytest.approx((0.13533528, 7.3890561))


def test_a_root_that_levels_off_leaves_the_side_open():
    assert profile_interval(tanh, 0, 1, 2) == (-inf, inf)


def test_the_edge_of_the_range_ends_the_interval():
    assert profile_end(lambda x: x if x > -0.5 else inf, 0, -1, 2) == pytest.approx(-0.5)


def test_no_estimate_gives_no_interval():
    assert isnan(profile_end(tanh, nan, nan, 2))
