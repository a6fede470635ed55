import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from glmlite import corAR1, gls, lm, varIdent
from glmlite.errors import ConvergenceWarning, GlmliteError, LimitError
from glmlite.solvers.least_squares import fit_linear
from tests.support import random_frame

FIXTURES = Path(__file__).parents[1] / "fixtures"
RECORDED = dict(case.split("\n", 1) for case in (FIXTURES / "gls.txt").read_text().split("## ")[1:])
NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]\d+)?")
AR1 = "corAR1(form = ~ t | id)"


@pytest.fixture
def d():
    return pd.read_csv(FIXTURES / "gls.csv")


def assert_same_printout(result, text, **tolerance):
    assert NUMBER.sub("#", str(result)).split() == NUMBER.sub("#", text).split()
    ours, theirs = (np.array(NUMBER.findall(each), dtype=float) for each in (str(result), text))
    np.testing.assert_allclose(ours, theirs, **tolerance)


@pytest.mark.parametrize("case", RECORDED)
def test_agrees_with_nlme(d, case):
    correlation, weights, method = case.split(";")
    numbers, printouts = RECORDED[case].split("\n", 1)
    loglik, *residuals = map(float, numbers.split())
    summary, title, intervals = printouts.partition("Approximate")
    fit = gls("y ~ x", d, correlation=correlation or None, weights=weights or None, method=method)
    assert fit.loglik == pytest.approx(loglik, rel=1e-7)
    np.testing.assert_allclose(fit.residuals("normalized")[:8], residuals, atol=1e-4)
    assert_same_printout(fit.summary(), summary, rtol=1e-3, atol=1e-4)
    # nlme takes its curvature from coarse differences.
    assert_same_printout(fit.intervals(), title + intervals, rtol=0.03, atol=0.003)


def test_independent_errors_agree_with_statsmodels(d, either_path):
    reference = smf.ols("y ~ arm + x", d).fit()
    ml, reml = (gls("y ~ arm + x", d, method=method) for method in ("ML", "REML"))
    for fit in (ml, reml):
        np.testing.assert_allclose(fit.coef, reference.params)
        np.testing.assert_allclose(fit.vcov(), reference.cov_params())
    assert (ml.loglik, ml.aic) == pytest.approx((reference.llf, reference.aic + 2))
    assert (ml.sigma**2, reml.sigma**2) == pytest.approx((reference.ssr / len(d), reference.scale))


def test_row_order_does_not_matter(d):
    options = {"correlation": "corSymm(form = ~ t | id)", "weights": "varPower(form = ~ x)"}
    shuffled = d.sample(frac=1, random_state=0)
    first, second = gls("y ~ x", d, **options), gls("y ~ x", shuffled, **options)
    assert second.loglik == pytest.approx(first.loglik, rel=1e-11)
    expected = first.residuals("pearson")[shuffled.index]
    pd.testing.assert_series_equal(second.residuals("pearson"), expected, atol=1e-6)


@pytest.mark.parametrize("structure", ["corAR1", "corCAR1", "corSymm"])
def test_dropped_rows_leave_gaps(d, structure):
    full = d[d.groupby("id").t.transform("size") == 4].reset_index(drop=True)
    gone = full.index.isin([1, 6, 8, 30])
    expected = gls("y ~ x", full[~gone], correlation=f"{structure}(form = ~ t | id)").loglik
    by_position = f"{structure}(form = ~ 1 | id)"
    missing = full.assign(y=full.y.mask(gone))
    fit = gls("y ~ x", missing, correlation=by_position, na_action="exclude")
    assert fit.loglik == pytest.approx(expected)
    assert fit.residuals("normalized").isna().tolist() == gone.tolist()
    assert fit.get_var_cov().index.tolist() == [0, 2, 3]
    assert gls("y ~ x", full, correlation=by_position, subset=~gone).loglik == fit.loglik


def test_a_subset_of_every_other_row_is_one_series(d):
    chosen = d.index % 2 == 0
    fit = gls("y ~ x", d, correlation="corAR1()", subset=chosen)
    assert fit.loglik == pytest.approx(gls("y ~ x", d[chosen], correlation="corAR1()").loglik)


@pytest.mark.parametrize("weights", ["varConstPower(form = ~ x)", "varExp(form = ~ x)"])
@pytest.mark.parametrize("unit", [1e-9, 1e9])
@pytest.mark.filterwarnings("ignore::glmlite.errors.ConvergenceWarning")
def test_units_do_not_matter(d, weights, unit):
    options = {"correlation": "corCAR1(form = ~ u | id)", "weights": weights, "method": "ML"}
    scaled = gls("y ~ x", d.assign(y=d.y * unit, x=d.x * unit, u=d.u * unit), **options)
    assert scaled.loglik + len(d) * np.log(unit) == pytest.approx(gls("y ~ x", d, **options).loglik)


@pytest.mark.filterwarnings("error")
def test_a_variance_covariate_may_be_far_from_zero(d):
    near, far = (gls("y ~ x", d, weights=f"varExp(form = ~ I(x + {k}))") for k in (0, 2000))
    assert far.loglik == pytest.approx(near.loglik)
    np.testing.assert_allclose(far.vcov(), near.vcov(), rtol=1e-6)
    assert gls("y ~ x", d, weights="varExp(form = ~ I(x + 2000) | arm)").loglik > far.loglik


def test_aliased_columns_and_offsets(d, either_path):
    fit = gls("y ~ x + I(2 * x) + id + offset(u)", d, correlation=AR1)
    plain = gls("I(y - u) ~ x + id", d, correlation=AR1)
    assert np.isnan(fit.coef["I(2 * x)"])
    np.testing.assert_allclose(fit.coef.dropna(), plain.coef, rtol=1e-6)
    assert fit.aic == pytest.approx(plain.aic)
    assert "NaN" not in str(fit.summary())
    whitened = fit_linear(fit.whitened_rows)
    np.testing.assert_allclose(whitened.beta, fit.solution.beta, rtol=1e-8)
    assert whitened.rss == pytest.approx(fit.deviance)


def test_a_fixed_variance_is_weighted_least_squares(d):
    fit, weighted = gls("y ~ x", d, weights="~ x"), lm("y ~ x", d, weights="1 / x")
    np.testing.assert_allclose(fit.confint().mean(axis=1), weighted.coef)
    np.testing.assert_allclose(fit.sums_of_squares, weighted.sums_of_squares)
    assert fit.sigma == pytest.approx(weighted.sigma)


def test_structures_are_reusable_and_fits_pickle(d):
    correlation, weights = corAR1(form="~ t | id"), varIdent(form="~ 1 | arm")
    fit = gls("y ~ x", d, correlation=correlation, weights=weights)
    gls("y ~ 1", d[:40], correlation=correlation, weights=weights)
    spelled = gls("y ~ x", d).update(correlation=AR1, weights="varIdent(form = ~ 1 | arm)")
    assert str(pickle.loads(pickle.dumps(fit)).summary()) == str(spelled.summary())
    assert fit.variance_parameters.index.tolist() == ["b", "a", "c"]
    assert fit.update(correlation=None, weights=None).df_loglik == 3


@pytest.mark.parametrize(
    ("structure", "message"),
    [
        ("corAR1(form = ~ t | arm)", "t = 1 is repeated in group 'a' of arm"),
        ("corAR1(form = ~ t | idd)", "'idd'"),
        ("corAR1(form = ~ u | id)", "whole-numbered.*corCAR1"),
        ("corAR1(form = ~ arm | id)", "arm to be a column of numbers"),
        ("corAR1(form = ~ 1 | id/t)", "has one row"),
        ("corAR1(1.5)", "between -1 and 1"),
        ("corAR1(~ t | id)", "Write form ="),
        ("corAR2()", "Did you mean 'corAR1'"),
        ("corARMA(form = ~ t | id)", "needs an order"),
        ("corARMA(form = ~ t | id, p = 2, q = 2)", "cannot identify the 4 parameters"),
        ("corCompSymm()", "cannot identify 'Rho'"),
        ("corSymm(form = ~ I(t + (arm == 'a')) | id)", r"cor\(1,5\).*no group has both"),
        ("corSymm()", "at most 40 visits"),
        ("corGaus(1e4, fixed = TRUE)", "singular"),
        ("varPower(form = ~ I(t - 1))", "zero or undefined"),
        ("varPower(form = ~ I(0 * x + 2))", "cannot identify 'power'"),
        ("varPower(1, form = ~ x, fixed = TRUE)", "the value itself"),
        ("varComb(varIdent(form = ~ 1 | t), varExp(form = ~ t))", "cannot identify"),
        ("varIdent(form = ~ 1 | arm, fixed = c(z = 2))", "no stratum 'z'"),
        ("varIdent(form = ~ arm)", "strata alone"),
        ("x", "variance function"),
    ],
)
def test_bad_structures_are_named(d, structure, message):
    with pytest.raises(GlmliteError, match=message):
        gls("y ~ x", d, **{"correlation" if structure.startswith("cor") else "weights": structure})


def test_a_block_too_large_is_refused():
    d = {"y": np.sin(np.arange(1e5) ** 2), "a": np.arange(1e5), "b": np.zeros(100_000)}
    with pytest.raises(LimitError, match="100,000 rows"):
        gls("y ~ 1", d, correlation="corGaus(form = ~ a + b)")


def test_an_estimate_on_the_boundary_warns_and_has_no_interval(d):
    walk = d.assign(y=np.sin(d.index / 3) + np.sin(d.index / 1.7))
    with pytest.warns(ConvergenceWarning, match="'nugget' of corExp is on the boundary"):
        fit = gls("y ~ 1", walk, correlation="corExp(nugget = TRUE)", method="ML")
    assert fit.converged
    assert fit.intervals().to_frame()["lower"].isna().tolist() == [False, False, True, False]


def test_a_likelihood_without_a_maximum_warns(d):
    with pytest.warns(ConvergenceWarning, match="did not converge.*'Rho'"):
        fit = gls("y ~ x", d, correlation="corCompSymm()", method="ML")
    assert not fit.converged
    assert str(fit).endswith("The fit did not converge.")


def test_the_interval_of_an_early_arma_coefficient_surrounds_it():
    from scipy.signal import lfilter

    y = lfilter([1], [1, -1.3, 0.5], np.random.default_rng(0).normal(size=100))
    fit = gls("y ~ 1", {"y": y}, correlation="corARMA(p = 2)", method="ML")
    bounds = fit.intervals().to_frame()
    lower, estimate, upper = bounds.loc["Phi1"]
    error = np.sqrt((1 - bounds.loc["Phi2", "est."] ** 2) / 100)  # an AR(2)'s, in large samples
    np.testing.assert_allclose([estimate - lower, upper - estimate], 1.96 * error, rtol=0.05)


def test_an_all_but_singular_autoregression_warns():
    y = np.sin(np.arange(30) / 2) + 1e-4 * np.random.default_rng(0).normal(size=30)
    with pytest.warns(ConvergenceWarning, match="'Phi2' of corARMA is all but on the boundary"):
        gls("y ~ 1", {"y": y}, correlation="corARMA(p = 2)", method="ML")


def test_means_when_a_structure_has_nothing_to_estimate():
    d = random_frame(1)
    plain = gls("y ~ g", d).emmeans("g").to_frame()
    fixed = gls("y ~ g", d.assign(one=1), weights="varFixed(~ one)").emmeans("g").to_frame()
    pd.testing.assert_frame_equal(fixed, plain, check_dtype=False, rtol=1e-4)
