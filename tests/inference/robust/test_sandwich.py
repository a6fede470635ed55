import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

from glmlite import glm, gls, lm, model_matrix
from glmlite.errors import DataError, GlmliteWarning, ModelError

TYPES = ["HC0", "HC1", "HC2", "HC3"]


def sample(n, levels):
    rng = np.random.default_rng(n)
    d = pd.DataFrame(
        {"x": rng.normal(size=n), "w": rng.uniform(1, 3, n), "f": np.arange(n) % levels}
    )
    d["g"], d["h"] = rng.integers(0, 12, n), rng.integers(0, n // 3, n)
    return d.assign(y=d.x + d.g / 5 + d.w * rng.normal(size=n), k=rng.poisson(3 * d.w))


D = sample(90, 3)
SIZES = {"small": D, "codes": sample(900, 60), "blocks": sample(34_000, 3)}
FORMULA = "y ~ x + factor(f)"


@pytest.mark.parametrize("size", SIZES)
def test_least_squares_agrees_with_statsmodels(size):
    d = SIZES[size]
    fit, peer = lm(FORMULA, d, weights="w"), sm.WLS(d.y, model_matrix(FORMULA, d), d.w)
    for type in TYPES if size != "blocks" else TYPES[:2]:
        assert_allclose(fit.vcov(type), peer.fit(cov_type=type).cov_params(), atol=1e-12)
    for name in "ghf":
        expected = peer.fit(cov_type="cluster", cov_kwds={"groups": d[name]}).cov_params()
        assert_allclose(fit.vcov(cluster=name), expected, atol=1e-12)


def test_two_ways_agree_with_statsmodels():
    d = SIZES["codes"]
    groups = {"groups": d[["g", "f"]].to_numpy()}
    peer = sm.OLS(d.y, sm.add_constant(d.x)).fit(cov_type="cluster", cov_kwds=groups)
    for cluster in ("g + f", "~ g + f", d[["g", "f"]]):
        assert_allclose(lm("y ~ x", d).vcov(cluster=cluster), peer.cov_params())


def test_glm_agrees_with_statsmodels():
    peer = sm.GLM(D.k, sm.add_constant(D.x), sm.families.Poisson()).fit(cov_type="HC0")
    assert_allclose(glm("k ~ x", D, family="poisson").vcov("HC0"), peer.cov_params(), rtol=1e-3)


@pytest.mark.parametrize(("size", "cluster"), [("small", "g"), ("small", "h"), ("codes", "g")])
def test_clustered_hc3_is_the_jackknife_even_with_weights(size, cluster):
    d = SIZES[size]
    fit = lm(FORMULA, d, weights="w")
    moves = [lm(FORMULA, d[d[cluster] != g], weights="w").coef - fit.coef for g in set(d[cluster])]
    assert_allclose(fit.vcov("HC3", cluster=cluster), np.transpose(moves) @ moves, atol=1e-12)


@pytest.mark.parametrize("type", TYPES[1:])
def test_clusters_of_one_row_are_no_clusters(type):
    fit = glm("k ~ x", D, family="poisson")
    assert_allclose(fit.vcov(type, cluster=np.arange(90)), fit.vcov(type))


def test_cluster_intercepts_leave_hc2_defined():
    within = D[["x", "y"]] - D.groupby("g")[["x", "y"]].transform("mean")
    expected = lm("y ~ 0 + x", within).vcov("HC2", cluster=D.g).loc["x", "x"]
    assert lm("y ~ x + factor(g)", D).vcov("HC2", cluster="g").loc["x", "x"] == pytest.approx(
        expected
    )


def test_a_row_of_leverage_one_is_left_out():
    with pytest.warns(GlmliteWarning, match="leverage 1"):
        ours = lm("y ~ x + lone", D.assign(lone=D.index == 0)).vcov("HC3")
    assert_allclose(ours.iloc[:2, :2], lm("y ~ x", D[1:]).vcov("HC3"))


@pytest.mark.parametrize("cluster", [None, "g"])
def test_aliasing_and_huge_offsets_cost_no_digits(cluster):
    ours = lm("y ~ I(h + 1.7e9) + x + I(2 * x)", D).vcov("HC3", cluster=cluster)
    assert_allclose(
        ours.iloc[1:3, 1:3], lm("y ~ h + x", D).vcov("HC3", cluster=cluster).iloc[1:, 1:]
    )
    assert ours.iloc[3].isna().all()


def test_gls_with_independent_errors_is_lm():
    assert_allclose(gls("y ~ x", D).vcov("HC2"), lm("y ~ x", D).vcov("HC2"))


def test_a_variance_function_acts_as_weights():
    fit = gls("y ~ x", D, weights="varPower(form = ~ w)")
    peer = lm("y ~ x", D, weights=D.w ** (-2 * fit.variance_parameters.iloc[0]))
    assert_allclose(fit.vcov("HC3"), peer.vcov("HC3"))
    assert_allclose(fit.dfbetas(), peer.dfbetas())
    assert_allclose(fit.rstandard("predictive"), peer.rstandard("predictive"))
    assert_allclose(fit.augment().loc[:, ".fitted":], peer.augment().loc[:, ".fitted":])


@pytest.mark.parametrize("structure", ["corCompSymm", "corAR1"])
def test_correlated_errors_are_clustered_by_their_groups(structure):
    fit = gls("y ~ x", D, correlation=f"{structure}(form = ~ 1 | g)")
    x, rho = model_matrix("~ x", D).to_numpy(), fit.correlation_parameters.iloc[0]
    information, scores = 0, []
    for rows in D.groupby("g").indices.values():
        lags = np.abs(np.subtract.outer(*[np.arange(len(rows))] * 2))
        solved = np.linalg.solve(rho ** (lags if structure == "corAR1" else lags > 0), x[rows])
        information += solved.T @ x[rows]
        scores.append(solved.T @ fit.residuals().to_numpy()[rows])
    moves = np.linalg.solve(information, np.transpose(scores))
    assert_allclose(fit.vcov(cluster="g"), moves @ moves.T * 12 / 11)


def test_correlated_errors_refuse_what_takes_rows_alone():
    fit = gls("y ~ x", D, correlation="corAR1(form = ~ 1 | g)")
    with pytest.raises(ModelError, match="HC1 takes each row alone"):
        fit.vcov("HC1")
    with pytest.raises(ModelError, match="hatvalues takes each row alone"):
        fit.hatvalues()
    with pytest.raises(ModelError, match="splits rows"):
        fit.vcov(cluster="f")
    assert list(fit.augment().columns[-2:]) == [".fitted", ".resid"]


def test_a_cluster_may_be_missing_only_in_unused_rows():
    d = D.assign(g=D.g.mask(D.index == 7))
    with pytest.raises(DataError, match=r"'g' is missing in 1 .* index 7"):
        lm("y ~ x", d).vcov(cluster="g")
    kept = lm("y ~ x", d, subset="!is.na(g)").vcov(cluster="g")
    assert_allclose(kept, lm("y ~ x", D.drop(7)).vcov(cluster="g"))


def test_own_matrix_is_matched_by_name():
    fit = lm("y ~ I(x + 100) + w", D)
    robust = fit.vcov("HC1")
    for given in (robust.iloc[::-1, ::-1], robust.to_numpy()):
        assert_allclose(fit.summary(vcov=given).coefficients, fit.summary(vcov="HC1").coefficients)


def test_summary_tests_f_with_the_chosen_covariance():
    fit = lm("y ~ x", D)
    summary = fit.summary(cluster="g")
    assert f"F-statistic: {summary.coefficients.loc['x', 't value'] ** 2:5.4g} on" in str(summary)
    assert "clustered by g" in str(summary)
    assert "F-statistic:   NaN" in str(lm("y ~ x + w + h", D).summary(cluster="f"))


def test_two_ways_that_are_not_a_covariance_are_mended():
    with pytest.warns(GlmliteWarning, match="positive semi-definite"):
        matrix = lm("y ~ x + factor(g)", D).vcov(cluster="g + f")
    assert np.linalg.eigvalsh(matrix).min() > -1e-12


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vcov": "HC9"}, "HC3"),
        ({"vcov": np.eye(3)}, "2 x 2"),
        ({"vcov": -np.eye(2)}, "positive semi-definite"),
        ({"vcov": np.full((2, 2), np.nan)}, "missing"),
        ({"vcov": pd.DataFrame({"x": [1.0]}, ["x"])}, "Intercept"),
        ({"vcov": np.eye(2), "cluster": "g"}, "not both"),
        ({"cluster": np.ones(90)}, "two groups"),
        ({"cluster": [1, 2, 3]}, "lengths differ"),
    ],
)
def test_refusals(options, message):
    with pytest.raises((ModelError, DataError), match=message):
        lm("y ~ x", D).summary(**options)


def test_clustered_hc2_is_unbiased_when_the_weights_are_right():
    d = D[:30].assign(w=D.w**5, g=D.g % 6)
    # The estimate is quadratic in the errors, so its mean is a sum over one error at a time.
    fits = [lm("y ~ x", d.assign(y=error), weights="w") for error in np.diag(d.w**-0.5)]
    mean = sum(fit.vcov("HC2", cluster="g") for fit in fits)
    assert_allclose(mean, fits[0].vcov() / fits[0].dispersion)


def test_ids_too_long_for_a_float_stay_apart():
    long = D.assign(g=D.g + 2**60)
    assert_allclose(lm("y ~ x", long).vcov(cluster="g"), lm("y ~ x", D).vcov(cluster="g"))
    for structure in ({"correlation": "corAR1(form=~1|g)"}, {"weights": "varIdent(form=~1|g)"}):
        ours, short = (gls("y ~ x", data, subset="w > 1.1", **structure) for data in (long, D))
        assert ours.loglik == pytest.approx(short.loglik)
