import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import optimize

from glmlite import Binomial, Gamma, Gaussian, Poisson, glm, glm_nb, model_matrix
from glmlite.errors import ConvergenceWarning, ModelError, SeparationWarning
from glmlite.solvers.glm import irls

pytestmark = pytest.mark.filterwarnings("error")


def assert_is_minimum(fit, y, weights=1.0):
    """No derivative-free search from the fit finds a lower deviance."""
    matrix, family = model_matrix(fit.formula, fit.frame.data).to_numpy(), fit.family
    low, high = family.mean_range

    def deviance(beta):
        with np.errstate(all="ignore"):
            mu = family.link.inverse(matrix @ beta)[0]
            inside = ((low < mu) & (mu < high)).all()
            return np.sum(weights * family.unit_deviance(np.asarray(y), mu)) if inside else 1e300

    best = optimize.minimize(deviance, fit.coef, method="Nelder-Mead", tol=1e-10)
    assert fit.deviance <= best.fun + 1e-5


def test_an_overshooting_path_still_reaches_the_maximum(either_path):
    d = pd.DataFrame({"s": [0, 60, 1, 25, 3, 0], "f": [70, 1, 1, 2, 3, 6]})
    d["x"] = [-3, -2, 0, 1, 2, 75]
    fit = glm("cbind(s, f) ~ x", d, family="binomial")
    assert fit.converged
    assert_is_minimum(fit, d.s / (d.s + d.f), d.s + d.f)


@pytest.mark.parametrize("family", [Gaussian("log"), Gaussian("inverse")])
def test_a_start_is_found_when_the_response_is_outside_the_links_domain(family):
    d = {"y": np.array([0, -0.3, 0.9, 1.4, 2.8, 3.9]), "x": np.arange(6.0)}
    assert_is_minimum(glm("y ~ x", d, family=family), d["y"])


@pytest.mark.parametrize("family", [Gaussian("log"), Gamma("log"), "quasipoisson"])
@pytest.mark.parametrize("unit", [1e-7, 1e-20, 1e12])
def test_the_units_of_the_response_do_not_matter(d, family, unit):
    usual, rescaled = (
        glm("cost ~ x + g", d.assign(cost=d.cost * k), family=family).summary().coefficients[1:]
        for k in (1, unit)
    )
    np.testing.assert_allclose(rescaled.iloc[:, :2], usual.iloc[:, :2], rtol=1e-3)


@pytest.mark.parametrize(
    ("family", "y"),
    [
        (Binomial("log"), [0, 0, 1, 0, 1, 0, 1, 1, 1, 1]),
        (Poisson("identity"), [0, 0, 0, 1, 0, 3, 2, 6, 9, 12]),
    ],
)
def test_a_maximum_on_the_boundary_is_found_and_reported(family, y):
    with pytest.warns(ConvergenceWarning, match="boundary"):
        fit = glm("y ~ x", {"y": y, "x": range(10)}, family=family)
    assert_is_minimum(fit, np.array(y, dtype=float))


def test_no_valid_coefficients_is_an_error():
    with pytest.raises(ModelError, match="start="):
        glm("y ~ 0 + x", {"y": [1, 2, 3], "x": [-1, 1, 2]}, family=Poisson("identity"))


def test_a_fit_that_does_not_converge_says_so_twice(d, monkeypatch):
    monkeypatch.setattr(irls, "PLAIN_ITERATIONS", 1)
    monkeypatch.setattr(irls, "MOST_ITERATIONS", 2)
    with pytest.warns(ConvergenceWarning, match="did not converge") as caught:
        fit = glm("count ~ x", d, family="poisson", start=[9, 0])
        fit = glm("I(count^4) ~ x", d, family="poisson", start=[-9, 0])
    assert caught[0].filename == __file__
    assert not fit.converged
    assert "did not converge" in str(fit)
    assert "did not converge" in str(fit.summary())


def is_separated(matrix, y):
    """The textbook linear programme, on all rows at once."""
    signed = matrix * np.where(y == 1, 1, -1)[:, None]
    result = optimize.linprog(-signed.sum(axis=0), -signed, np.zeros(len(y)), bounds=(-1, 1))
    return -result.fun > 1e-6


@pytest.mark.parametrize("link", ["logit", "probit", "cloglog", "cauchit"])
def test_separation_is_reported_exactly_when_there_is_some(link):
    rng, verdicts = np.random.default_rng(5), []
    for _ in range(40):
        n = rng.integers(8, 30)
        d = pd.DataFrame({"x": rng.normal(size=n).round(1), "g": rng.permutation(np.arange(n) % 3)})
        d["y"] = (rng.logistic(size=n) < 2 * d.x).astype(int)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            glm("y ~ x + factor(g)", d, family=Binomial(link))
        verdicts.append(is_separated(model_matrix("~ x + factor(g)", d).to_numpy(), d.y))
        assert [w.category for w in caught] == [SeparationWarning] * int(verdicts[-1])
    assert 5 < sum(verdicts) < 35


@pytest.mark.parametrize("fitter", [lambda *args: glm(*args, family="poisson"), glm_nb])
def test_levels_with_only_zero_counts_are_named(d, fitter, either_path):
    d.loc[d.h.isin(["v", "y"]), "spread"] = 0
    with pytest.warns(SeparationWarning, match="of hv, hy are"):
        assert not fitter("spread ~ x + h + I(2 * x)", d).converged


def test_one_separated_row_among_many_is_found():
    rng = np.random.default_rng(1)
    d = pd.DataFrame({"y": rng.integers(2, size=60_000), "rare": np.arange(60_000) == 7})
    with pytest.warns(SeparationWarning, match="of rareTRUE are"):
        glm("y ~ rare", d, family="binomial")


def test_extreme_but_overlapping_data_raise_no_alarm(either_path):
    x = np.array([-900, -40, -2, -1, -0.1, 0.1, 1, 2, 50, 800])
    assert glm("y ~ x", {"x": x, "y": [0, 0, 0, 0, 1, 0, 1, 1, 1, 1]}, family="binomial").converged


@pytest.mark.parametrize("family", ["poisson", "gaussian", "Gamma", "quasipoisson"])
def test_a_saturated_fit_raises_no_alarm(family):
    fit = glm("y ~ g", {"y": [3, 11, 7], "g": list("abc")}, family=family)
    np.testing.assert_allclose(fit.fitted, [3, 11, 7], rtol=1e-8)


def test_theta_without_overdispersion_is_reported():
    with pytest.warns(ConvergenceWarning, match="theta"):
        fit = glm_nb("y ~ 1", {"y": [4, 5, 5, 6, 5, 4, 6]})
    np.testing.assert_allclose(fit.coef, np.log(5))
