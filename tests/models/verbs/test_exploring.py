import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

from glmlite import Gamma, glm, gls, lm, mle
from glmlite.datasets import counts, line
from glmlite.distributions import dnorm, dpois
from glmlite.errors import GlmliteError

DATA = line.assign(t=line.x + 2000, z=np.sin(np.arange(30)), w=[1, 2, 3] * 10, n=counts.n)


@pytest.mark.parametrize(
    "fit",
    [
        lambda formula: lm(formula, DATA, weights="w"),
        lambda formula: gls(formula, DATA, method="ML"),
        lambda formula: gls(formula, DATA, method="ML", correlation="corAR1()"),
        lambda formula: gls(formula, DATA, method="ML", weights="varPower(form = ~ w)"),
        lambda formula: glm(formula, DATA, family="Gamma(link = 'log')"),
        lambda formula: glm(formula, DATA, family="gaussian(link = 'log')"),
        lambda formula: glm(formula.replace("y", "n"), DATA, family="poisson", weights="w"),
    ],
)
def test_a_profile_is_the_fit_with_that_coefficient_as_an_offset(fit):
    expected = [fit(f"y ~ z + I(2 * z) + offset({slope} * t)").loglik for slope in (0.5, 1.5)]
    surface = fit("y ~ z + I(2 * z) + t").surface(t=[0.5, 1.5])
    assert_allclose(surface.to_frame()["logLik"], expected, rtol=1e-7)


def test_held_parameters_stay_at_their_ml_estimates():
    fit = lm("y ~ t", DATA)
    intercept, slope = fit.coef
    frame = gls("y ~ t", DATA).surface(t=[slope, 2.77], sigma=[-1, 2], profile=False).to_frame()
    expected = [dnorm(DATA.y, intercept + b * DATA.t, 2, log=True).sum() for b in (slope, 2.77)]
    assert_allclose(frame["logLik"], [-np.inf, expected[0], -np.inf, expected[1]])
    assert fit.surface(t=[0, slope], profile=False).maximum.tolist() == pytest.approx(
        [slope, fit.loglik]
    )
    poisson = glm("n ~ x", counts, family="poisson")
    height = poisson.surface({"(Intercept)": [1]}, profile=False).maximum["logLik"]
    assert height == pytest.approx(
        dpois(counts.n, np.exp(1 + poisson.coef["x"] * counts.x), log=True).sum()
    )


def test_mle_and_lm_have_one_surface_even_over_a_fixed_parameter():
    general = mle("y ~ dnorm(a + b * x, s)", line, start={"a": 0, "b": 0, "s": 1})
    exact = lm("y ~ x", line)
    assert_allclose(
        general.surface(a=[0, 5], b=[1, 3]).heights,
        exact.surface({"(Intercept)": [0, 5]}, x=[1, 3]).heights,
    )
    surface = pickle.loads(pickle.dumps(general.update(fixed={"s": 1}).surface(s=[0, 0.5, 2])))
    assert_allclose(surface.heights, exact.surface(sigma=[0, 0.5, 2]).heights)


@pytest.mark.parametrize(
    ("grids", "message"),
    [
        ({}, "one or two parameters"),
        ({"sigm": [1]}, "Did you mean 'sigma'"),
        ({"x": [np.nan]}, "grid of 'x'"),
        ({"I(2 * x)": [1]}, "aliased"),
        ({"x": range(2000), "sigma": range(2000)}, "limit"),
    ],
)
def test_bad_grids_are_refused(grids, message):
    with pytest.raises(GlmliteError, match=message):
        lm("y ~ x + I(2 * x)", line).surface(grids)


def test_a_quasi_family_has_no_surface_and_no_draws():
    fit = glm("n ~ x", counts, family="quasipoisson")
    with pytest.raises(GlmliteError, match="no likelihood"):
        fit.surface(x=[1])
    with pytest.raises(GlmliteError, match="no distribution"):
        fit.simulate()


def test_draws_have_the_fitted_mean_and_weighted_variance():
    fit = lm("y ~ x", DATA, weights="w")
    draws = fit.simulate(4000, seed=1)
    assert draws.equals(fit.simulate(4000, seed=1))
    assert_allclose(draws.mean(axis=1), fit.fitted, atol=0.1)
    assert_allclose(draws.var(axis=1), fit.sigma**2 / DATA.w, rtol=0.1)


def test_a_gls_profile_of_sigma_refits_the_variance_function():
    fit = gls("y ~ x", DATA, weights="varPower(form = ~ w)")
    start = {"a": 0, "b": 0, "s": 1, "p": 0}
    general = mle("y ~ dnorm(a + b * x, s * w^p)", DATA, start=start)
    for profile in (True, False):
        expected = general.surface(s=[0.5, 2], profile=profile).heights
        assert_allclose(fit.surface(sigma=[0.5, 2], profile=profile).heights, expected, rtol=1e-5)


def test_gls_draws_are_correlated():
    fit = gls("y ~ x", DATA, correlation="corAR1(0.7, fixed = TRUE)")
    covariance = np.cov(fit.simulate(20_000, seed=1).to_numpy()[:3])
    assert_allclose(covariance[0] / fit.sigma**2, [1, 0.7, 0.49], atol=0.03)


def test_binomial_draws_take_the_form_of_the_response():
    fit = glm("cbind(n, 100 - n) ~ x", counts, family="binomial")
    draws = fit.simulate(500, seed=1)
    assert (draws % 1 == 0).all(axis=None)
    assert_allclose(draws.mean(axis=1), 100 * fit.fitted, atol=0.8)
    data = DATA.assign(side=np.where(DATA.z > 0, "up", "down"), x=DATA.x.mask(DATA.index == 2))
    sides = glm("side ~ x", data, family="binomial", na_action="exclude").simulate(seed=1)["sim_1"]
    assert set(sides.dropna()) == {"down", "up"}
    assert sides.index[sides.isna()].tolist() == [2]


def test_your_family_may_take_the_shape_of_its_draws_from_the_weights():
    class Scaled(Gamma):
        def random(self, mu, weights, dispersion, rng):
            return rng.gamma(weights / dispersion) * mu * dispersion / weights

    data = {"y": [1, 3, 2, 5, 4.5], "x": [1, 2, 3, 4, 5], "w": [1, 2, 1, 2, 3]}
    own, built_in = (
        glm("y ~ x", data, family=family("log"), weights="w").simulate(3, seed=1)
        for family in (Scaled, Gamma)
    )
    np.testing.assert_allclose(own, built_in)
