from math import inf, log
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special

from glmlite import glm, glm_nb, gls, lm, model_matrix
from glmlite.errors import ConvergenceWarning, ModelError, SeparationWarning

d = pd.read_csv(Path(__file__).parents[2] / "fixtures" / "selection.csv")
CUTOFF = special.chdtri(1, 0.05)


@pytest.mark.parametrize(
    ("response", "family"),
    [
        ("s", "binomial"),
        ("s", "binomial(link = cloglog)"),
        ("k", "quasipoisson"),
        ("g", "Gamma"),
        ("g", "Gamma(link = identity)"),
    ],
)
def test_holding_a_coefficient_at_a_bound_raises_the_deviance_by_the_cutoff(response, family):
    fit = glm(f"{response} ~ z + b", d, family=family, weights="ceiling(u)")
    for bound in fit.confint("z", level=0.9).iloc[0]:
        held = fit.update(". ~ . - z", offset=bound * d.z)
        rise = (held.deviance - fit.deviance) / fit.dispersion
        assert rise == pytest.approx(special.chdtri(1, 0.1), rel=1e-4)


def test_glm_nb_holds_theta_fixed():
    fit = glm_nb("k ~ x", d)
    fixed = glm("k ~ x", d, family=f"negative.binomial({fit.theta})")
    for bound in fit.confint("x").iloc[0]:
        held = fixed.update(". ~ 1", offset=bound * d.x)
        assert held.deviance - fit.deviance == pytest.approx(CUTOFF, rel=1e-4)


def test_aliased_and_shifted_columns():
    plain = glm("k ~ x + z", d, family="poisson").confint()
    awkward = glm("k ~ x + I(2 * x) + I(z + 1e7)", d, family="poisson").confint()
    assert awkward.iloc[2].isna().all()
    np.testing.assert_allclose(awkward.iloc[[1, 3]], plain.iloc[1:], rtol=1e-5)
    np.testing.assert_allclose(awkward.iloc[0] / -1e7, plain.iloc[2, ::-1], rtol=1e-4)


def test_a_level_of_zero_counts_has_an_open_lower_side():
    data = {"k": [0, 0, 0, 0, 2, 5], "a": list("pppqqq")}
    with pytest.warns(SeparationWarning):
        bounds = glm("k ~ 0 + a", data, family="poisson").confint()
    assert bounds.loc["ap"].tolist() == pytest.approx([-inf, log(CUTOFF / 6)])
    alone = glm("k ~ 1", {"k": [0, 2, 5]}, family="poisson").confint()
    assert bounds.loc["aq"].tolist() == pytest.approx(alone.iloc[0].tolist())


def logistic_deviance(columns, y, column, value):
    """The least deviance with one coefficient held, by a general optimiser."""
    signed = columns * (1 - 2 * y)[:, None]
    free, offset = np.delete(signed, column, axis=1), signed[:, column] * value

    def deviance(beta):
        eta = free @ beta + offset
        return 2 * np.logaddexp(0, eta).sum(), 2 * special.expit(eta) @ free

    return optimize.minimize(deviance, np.zeros(free.shape[1]), jac=True, tol=1e-9).fun


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("complete", [True, False])
def test_separated_bounds_agree_with_a_general_optimiser(seed, complete):
    rng = np.random.default_rng(seed)
    x, z, a = rng.normal(size=24), rng.normal(size=24), np.arange(24) % 3
    y = 1.0 * (x + z / 3 > 0.2 if complete else (rng.random(24) < 0.5) | (a == seed % 3))
    data = {"y": y, "x": x, "z": z, "a": a}
    with pytest.warns(SeparationWarning):
        fit = glm("y ~ x + z + factor(a)", data, family="binomial")
    columns = np.asarray(model_matrix("~ x + z + factor(a)", data))
    bounds = fit.confint().to_numpy()
    assert np.isinf(bounds).any()
    for (column, _), bound in np.ndenumerate(bounds):
        rise = logistic_deviance(columns, y, column, np.clip(bound, -1e3, 1e3)) - fit.deviance
        assert rise < CUTOFF if np.isinf(bound) else rise == pytest.approx(CUTOFF, abs=2e-3)


def test_an_estimate_on_the_boundary_ends_its_interval():
    data = {"k": [0, 0, 0, 1, 2, 5], "a": list("pppqqq")}
    with pytest.warns(ConvergenceWarning):
        fit = glm("k ~ 0 + a", data, family="poisson(link = identity)")
    assert fit.confint("ap").iloc[0].tolist() == pytest.approx([0, CUTOFF / 6], abs=1e-5)


@pytest.mark.filterwarnings("ignore:The fit is on the boundary")
@pytest.mark.parametrize("seed", range(3))
def test_a_profile_that_runs_along_the_boundary(seed):
    rng = np.random.default_rng(seed)
    x, z = rng.random((2, 25))
    y, columns = rng.poisson(4 * x**2), np.column_stack([np.ones(25), x, z])
    fit = glm("y ~ x + z", {"y": y, "x": x, "z": z}, family="poisson(link = identity)")

    def deviance(beta):
        return 2 * special.kl_div(y, np.maximum(columns @ beta, 1e-12)).sum()

    for (column, _), bound in np.ndenumerate(fit.confint()):
        limits = [
            optimize.LinearConstraint(columns, 0),
            optimize.LinearConstraint(np.eye(3)[column], bound, bound),
        ]
        least = optimize.minimize(deviance, [2, 0, 0], constraints=limits, tol=1e-10).fun
        assert least - fit.deviance == pytest.approx(CUTOFF, abs=1e-3)


def test_a_deviance_that_levels_off_leaves_the_side_open():
    fit = glm("y ~ 1", {"y": [0.1, 20, 1, 0.3]}, family="inverse.gaussian(link = log)", start=[1.7])
    assert fit.confint().iloc[0, 1] == inf


def test_lm_profiles_are_its_t_intervals_and_gls_refuses():
    fit = lm("y ~ x", d)
    assert fit.confint(method="profile").equals(fit.confint())
    with pytest.raises(ModelError, match="wald"):
        gls("y ~ x", d).confint(method="profile")
