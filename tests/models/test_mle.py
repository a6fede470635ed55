import math
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import curve_fit

from glmlite import glm, lm, mle
from glmlite.datasets import counts, line
from glmlite.distributions import dnorm
from glmlite.errors import ConvergenceWarning, EstimabilityWarning, GlmliteError

LINE, START = "y ~ dnorm(a + b * x, s)", {"a": 0, "b": 1, "s": 1}
RECORDED = (Path(__file__).parents[1] / "fixtures" / "mle.tsv").read_text().splitlines()


def errors(fit):
    return np.sqrt(np.diag(fit.vcov()))


def line_loglik(a, b, s, x, y):
    return dnorm(y, a + b * x, s, log=True)


@pytest.mark.parametrize("record", RECORDED, ids=lambda record: record.partition("(")[0])
def test_each_density_agrees_with_optim_and_with_its_own_draws(record):
    density, names, *numbers = record.split("\t")
    y, estimates, std_errors, loglik = (np.array(text.split(), float) for text in numbers)
    data = {"x": np.arange(1, 41) / 40, "y": y}
    fit = mle(f"y ~ {density}", data, start=dict.fromkeys(names.split(), 0.5))
    assert_allclose(fit.coef, estimates, atol=1e-4 * std_errors.min())
    assert_allclose(errors(fit), std_errors, rtol=1e-3)
    assert_allclose(fit.loglik, loglik, rtol=1e-9)
    mean, variance = fit.moments(fit.estimates)
    standardised = (fit.simulate(2000, seed=1).to_numpy().T - mean) / np.sqrt(variance)
    assert abs(standardised.mean()) < 0.02
    assert standardised.var() == pytest.approx(
        1, abs=0.3 if density[:3] in ("dt(", "df(") else 0.05
    )


@pytest.mark.parametrize(("shift", "x_unit", "y_unit"), [(0, 1e-6, 1e7), (1.7e6, 1e3, 1e-8)])
def test_units_and_offsets_do_not_matter(shift, x_unit, y_unit):
    data = {"x": (line.x + shift) * x_unit, "y": line.y * y_unit}
    fit, exact = mle(LINE, data, start=START), lm("y ~ x", data)
    assert_allclose(fit.coef[:2], exact.coef, rtol=1e-6)
    assert_allclose(errors(fit)[:2], errors(exact) * math.sqrt(28 / 30), rtol=1e-3)


def test_a_start_far_off_in_scale_does_not_end_beyond_a_pole():
    x = line.x * 1e-3
    y = 6000 * (x / (2e-4 + x) + 0.02 * np.sin(np.arange(30)))
    fit = mle("y ~ dnorm(v * x / (k + x), s)", start={"v": 1, "k": 1, "s": 1})
    exact = curve_fit(lambda x, v, k: v * x / (k + x), x, y, [6000, 2e-4], xtol=1e-13, ftol=1e-13)
    assert_allclose(fit.coef[:2], exact[0], rtol=1e-5)
    assert (fit.fitted + fit.residuals()).tolist() == pytest.approx(y.tolist())


def test_rows_weights_and_predictions_are_those_of_glm():
    data = counts.assign(x=counts.x.mask(counts.index == 3), w=[1, 2, 0] * 10)
    options = {"subset": "n < 50", "weights": "w", "na_action": "exclude"}
    fit = mle("n ~ dpois(exp(a + b * scale(x)))", data, start={"a": 9, "b": -9}, **options)
    exact = glm("n ~ scale(x)", data, family="poisson", **options)
    assert_allclose([fit.loglik, fit.aic, fit.bic], [exact.loglik, exact.aic, exact.bic])
    pd.testing.assert_series_equal(fit.residuals("pearson"), exact.residuals("pearson"), atol=1e-4)
    new = {"x": [0.2, np.nan]}
    assert_allclose(fit.predict(new), exact.predict(new, type="response"))
    assert "1 observation deleted" in str(fit.summary())


def test_many_rows():
    x = np.random.default_rng(1).normal(size=(2, 20_000))
    data = {"x": x[0], "y": 500 + x.sum(axis=0)}
    assert_allclose(mle(LINE, data, start=START).coef[:2], lm("y ~ x", data).coef, rtol=1e-8)


def test_the_profile_interval_of_a_slope_has_its_closed_form():
    exact = lm("y ~ x", line)
    reach = errors(exact)[1] * math.sqrt(28 * math.expm1(3.841458820694124 / 30))
    bounds = mle(LINE, line, start=START).confint("b").to_numpy()[0]
    assert_allclose(bounds, exact.coef["x"] + np.array([-reach, reach]), rtol=1e-6)


def test_bounds_hold():
    with pytest.warns(ConvergenceWarning, match="'b' is on the boundary, at 2"):
        fit = mle(LINE, line, start=START, bounds={"b": (None, 2)})
    assert fit.coef["a"] == pytest.approx((line.y - 2 * line.x).mean())
    assert fit.confint("b").iloc[0, 1] == 2
    with pytest.warns(ConvergenceWarning, match="'p' is on the boundary, at 0"):
        fit = mle("y ~ dbinom(5, p)", {"y": [0, 0, 0]}, start={"p": 0.5})
    assert_allclose(fit.confint().iloc[0], [0, -math.expm1(-3.8414588 / 30)], rtol=1e-6)


@pytest.mark.parametrize("mean", ["a + c + b * x", "a * c + b * x"])
def test_a_singular_hessian_names_its_parameters_and_spares_the_others(mean):
    with pytest.warns(EstimabilityWarning, match="singular in 'a', 'c':"):
        fit = mle(f"y ~ dnorm({mean}, s)", line, start=START | {"c": 1})
    assert not fit.converged
    assert_allclose(errors(fit), [np.nan, 0.650824, 0.124569, np.nan], rtol=1e-5)


def test_an_estimate_at_infinity_has_a_finite_lower_limit():
    data = {"y": [3, 4, 3, 5, 4]}
    with pytest.warns(EstimabilityWarning, match="singular in 'k'"):
        fit = mle("y ~ dnbinom(k, mu = m)", data, start={"k": 1, "m": 1})
    low, high = fit.confint("k").iloc[0]
    assert high == math.inf
    assert 2 * (fit.loglik - fit.update(fixed={"k": low}).loglik) == pytest.approx(3.841459)


def test_python_functions_and_own_densities():
    expected = mle(LINE, line, start=START)
    by_columns = pickle.loads(pickle.dumps(mle(line_loglik, line, start=START)))
    own = mle("y ~ bell(a + b * x, s)", line, start=START, functions={"bell": dnorm})
    for fit in (by_columns, own):
        assert_allclose([*fit.coef, fit.bic], [*expected.coef, expected.bic])
    y = line.y.to_numpy()
    closed = mle(
        lambda m, v: -15 * math.log(v) - ((y - m) ** 2).sum() / 2 / v, start={"m": 0, "v": 50}
    )
    assert_allclose(closed.coef, [y.mean(), y.var()])
    assert math.isnan(closed.bic)
    with pytest.raises(GlmliteError, match="your own function"):
        closed.simulate()


def test_a_pickled_fit_updates():
    fit = pickle.loads(pickle.dumps(mle(LINE, line, start=START)))
    assert_allclose(fit.update(". ~ dnorm(a, s)").coef, [line.y.mean(), line.y.std(ddof=0)])
    assert fit.update(fixed=START).loglik == pytest.approx(
        line_loglik(0, 1, 1, line.x, line.y).sum()
    )


def test_a_number_in_scope_is_never_taken_for_a_parameter():
    slope, trials = 2.0, 100
    with pytest.raises(GlmliteError, match="'slope' is not in start or fixed"):
        mle("y ~ dnorm(slope * x, s)", line, start={"s": slope})
    fit = mle("n ~ dbinom(trials, p)", counts, start={"p": 0.5})
    assert fit.coef["p"] == pytest.approx(counts.n.mean() / trials)


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        (LINE, {"start": {"a": 0, "s": 1}}, "'b' is not in start"),
        (LINE, {"start": START | {"e": 1}}, "'e' is not in the likelihood"),
        (LINE, {"start": START | {"s": 0}}, "not finite.*than s = 0"),
        (LINE, {"start": START | {"s": -1}}, "'s' must be between 0 and inf"),
        (LINE, {"start": START | {"a": math.nan}}, "'a' must be one finite number"),
        (LINE, {"start": [0, 1, 1]}, "by name"),
        (LINE, {"start": START, "bounds": {"b": (3, 1)}}, "bounds of 'b'"),
        (LINE, {"start": START, "bounds": {"q": (0, 1)}}, "'q', which is not a parameter"),
        ("y ~ dnorm(a, b * x - s)", {"start": START}, "sd = b \\* x - s.*than b = 1, s = 1"),
        ("y ~ dpois(a)", {"start": {"a": 1}}, "dpois cannot give y = 1.95924"),
        ("y - a ~ dnorm(b, s)", {"start": START}, "'a' is in the response"),
        ("y ~ dnrom(a)", {"start": {"a": 1}}, "Did you mean 'dnorm'"),
        ("y ~ dnorm(a, sigma = b * s)", {"start": START}, "arguments of dnorm are mean, sd"),
        ("y ~ a + b * x", {"start": START}, "a response and its distribution"),
    ],
)
def test_refusals_name_the_cause(formula, options, message):
    with pytest.raises(GlmliteError, match=message):
        mle(formula, line, **options)


@pytest.mark.parametrize(
    ("density", "is_arithmetic"),
    [
        ("dnorm(a - b * x^2 / 2 + (x > 0.5) * a, exp(-b))", True),
        ("dlogis(I(a) + log(b + x) %% 3, 2^b)", True),
        ("dt(3 + a^2, ncp = b * x)", True),
        ("dchisq(1 + a^2, ncp = b^2 * x)", True),
        ("df(2 + a^2, 5, ncp = b^2 * x)", True),
        ("dgamma(a * 400, scale = b)", True),
        ("dunif(-a, 40 * b)", True),
        ("dnorm(ifelse(x > a, b, 0))", False),
        ("dnorm(a + log(x + 2, base = b + 2))", False),
        ("dnorm(a + b * x - mean(b * x))", False),
    ],
)
def test_points_taken_together_have_the_values_that_they_have_alone(density, is_arithmetic):
    data = {"x": np.linspace(0.1, 1, 6), "y": [0.5, 2, 1, 3, 2.5, 4], "w": [1, 2, 1, 3, 1, 1]}
    fit = mle(f"y ~ {density}", data, fixed={"a": 0.5, "b": 1}, weights="w")
    likelihood = fit.objective.likelihood
    objective = replace(fit.objective, names=("a", "b"), fixed={})
    # As many points as rows, so that a mix-up of the two would not be an error.
    points = np.random.default_rng(1).uniform(-0.3, 1.5, (6, 2))
    with np.errstate(all="ignore"):
        alone = [likelihood.total({"a": a, "b": b}) for a, b in points.tolist()]
    assert_allclose(objective(points), alone, rtol=1e-13)
    assert np.isfinite(alone).any()
    assert bool(likelihood.arithmetic) == is_arithmetic


def test_your_function_comes_before_a_built_in_one_of_its_name():
    data = {"y": [1.0, 2, 6]}
    fit = mle("y ~ dnorm(exp(a))", data, start={"a": 0}, functions={"exp": lambda a: 2 * a})
    assert_allclose(fit.coef, [1.5])


def test_a_fit_with_any_built_in_function_can_be_pickled():
    fit = mle("y ~ dnorm(sinpi(a), s)", {"y": [0.1, 0.2, 0.6]}, start={"a": 0, "s": 1})
    assert_allclose(pickle.loads(pickle.dumps(fit)).confint(), fit.confint())
