import numpy as np
import pytest

from glmlite import anova, glm, glm_nb, gls, lm, mle
from glmlite.datasets import counts, line
from glmlite.errors import GlmliteWarning

DATA = line.assign(z=np.sin(np.arange(30)), w=[1, 2, 3] * 10, n=counts.n, u=counts.x)


def general(formula, **options):
    start = {
        name: 1 for name in "abcs" if name in formula.replace("(", " ").replace(")", " ").split()
    }
    return mle(formula, DATA, start=start, **options)


def ratio(*fits):
    return anova(*fits).lrt["L.Ratio"].iloc[1]


def test_an_mle_fit_stands_in_for_lm_on_either_side():
    fit, exact = general("y ~ dnorm(a + b * x, s)"), lm("y ~ x", DATA)
    for other in (lm("y ~ 1", DATA), lm("y ~ x + z", DATA)):
        assert ratio(other, fit) == pytest.approx(ratio(other, exact))
    empty = lm("y ~ 1", DATA, weights="w")
    weighted = general("y ~ dnorm(a + b * x, s / sqrt(w))")
    assert ratio(empty, weighted) == pytest.approx(ratio(empty, empty.update(". ~ x")))


def test_a_variance_function_is_within_the_same_one_written_out():
    empty = gls("y ~ 1", DATA, method="ML", weights="varPower(form = ~ w)")
    fit = general("y ~ dnorm(a + b * x, s * w ^ c)")
    assert ratio(empty, fit) == pytest.approx(ratio(empty, empty.update(". ~ x")))


def test_counts_of_successes_compare_with_proportions():
    fit = general("n ~ dbinom(100, plogis(a + b * u))")
    empty = glm("cbind(n, 100 - n) ~ 1", DATA, family="binomial")
    assert ratio(empty, fit) == pytest.approx(ratio(empty, empty.update(". ~ u")))


def test_poisson_is_within_the_negative_binomial():
    poisson = general("n ~ dpois(exp(a + b * u))")
    larger = general("n ~ dnbinom(s , mu = exp(a + b * u))")
    assert ratio(poisson, larger) == pytest.approx(ratio(poisson, glm_nb("n ~ u", DATA)), rel=1e-5)


@pytest.mark.parametrize(
    ("smaller", "larger", "reason"),
    [
        ("y ~ dnorm(a + b * z, s)", "y ~ dnorm(a + b * x + c * x^2, s)", "cannot reproduce"),
        ("y ~ dnorm(a , s)", "y ~ dnorm(a + b * x + c * z, 1)", "cannot reproduce"),
        ("y ~ dnorm(a , s)", "y ~ dlogis(a + b * x, s)", "distributions differ"),
    ],
)
def test_models_that_are_not_nested_get_no_test(smaller, larger, reason):
    with pytest.warns(GlmliteWarning, match=reason):
        assert np.isnan(ratio(general(smaller), general(larger)))


def test_nor_do_a_curve_and_a_plane_or_different_weights():
    with pytest.warns(GlmliteWarning, match="cannot reproduce"):
        assert np.isnan(ratio(general("y ~ dnorm(a * exp(b * x), s)"), lm("y ~ x + z", DATA)))
    with pytest.warns(GlmliteWarning, match="weights differ"):
        assert np.isnan(ratio(lm("y ~ 1", DATA), general("y ~ dnorm(a + b * x, s)", weights="w")))
