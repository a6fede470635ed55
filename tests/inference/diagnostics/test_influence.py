"""Diagnostics and sandwiches against R's recorded answers, statsmodels and their definitions."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

from glmlite import glm, glm_nb, gls, lm, model_matrix
from glmlite.errors import GlmliteWarning, ModelError
from glmlite.plots.points import lowess

FIXTURES = Path(__file__).parents[2] / "fixtures"
D = pd.read_csv(FIXTURES / "diagnostics.csv")
RECORDS = [line.split("\t") for line in (FIXTURES / "diagnostics.tsv").read_text().splitlines()]
FITS = {
    "plain": lambda: lm("y ~ x + f", D),
    "weighted": lambda: lm("y ~ x + offset(h)", D, weights="w"),
    "awkward": lambda: lm("y ~ x + I(2 * x) + gap + lone", D, na_action="exclude"),
    "origin": lambda: lm("y ~ 0 + x", D),
    "poisson": lambda: glm("k ~ x + w", D, family="poisson"),
    "trials": lambda: glm("cbind(k, h) ~ x", D, family="binomial('probit')"),
    "gamma": lambda: glm("w ~ x", D, family="Gamma('log')", weights="h"),
    "negbin": lambda: glm_nb("k ~ x", D),
}
VERBS = {
    "dfbetas": lambda fit: fit.dfbetas().head(4),
    "other": lambda fit: fit.rstandard("pearson" if fit.kind == "glm" else "predictive").head(6),
    "glance": lambda fit: fit.glance(),
    "augment": lambda fit: fit.augment().loc[:3, ".fitted":],
    "cluster": lambda fit: fit.vcov(cluster="g"),
    "F": lambda fit: float(str(fit.summary(vcov="HC3")).split("F-statistic:")[1].split()[0]),
    "vif": lambda fit: fit.vif(),
    "lowess": lambda _: np.interp(np.unique(D.x), *lowess(D.x.to_numpy(), D.y.to_numpy())),
}


@pytest.mark.parametrize(
    ("name", "verb", "values"), RECORDS, ids=[" ".join(r[:2]) for r in RECORDS]
)
def test_agrees_with_r(name, verb, values):
    fit = FITS[name]()
    if verb in VERBS:
        ours = VERBS[verb](fit)
    elif verb.startswith("HC"):
        ours = fit.vcov(verb[:3], cluster=verb[4:] or None)
    else:
        ours = getattr(fit, verb.replace(".", "_"))().head(6)
    expected = np.array(values.replace("NA", "nan").split(), dtype=float)
    # R stops its search for theta early, and F is read from a printout.
    rtol = 3e-4 if name == "negbin" or verb == "F" else 1e-6
    assert_allclose(np.ravel(ours).astype(float), expected, rtol=rtol, atol=1e-12)


@pytest.fixture(scope="module")
def wide():
    """Large enough for factors to stay as codes, with two levels that have one row each."""
    rng = np.random.default_rng(5)
    n = 700
    d = pd.DataFrame({"x": rng.normal(size=n), "w": rng.uniform(1, 2, n)})
    d["a"], d["b"] = np.append([70, 71], np.arange(n - 2) % 70), rng.integers(0, 14, n)
    return d.assign(y=d.x + rng.normal(size=n), k=rng.poisson(6, n))


def test_influence_agrees_with_statsmodels(wide):
    d = wide.iloc[2:202]
    fit = lm("y ~ x + w", d)
    peer = sm.OLS(d.y, sm.add_constant(d[["x", "w"]])).fit().get_influence()
    assert_allclose(fit.hatvalues(), peer.hat_matrix_diag)
    assert_allclose(fit.cooks_distance(), peer.cooks_distance[0])
    assert_allclose(fit.rstandard(), peer.resid_studentized_internal)
    assert_allclose(fit.rstudent(), peer.resid_studentized_external)
    assert_allclose(fit.dffits(), peer.dffits[0])
    assert_allclose(fit.dfbetas(), peer.dfbetas, atol=1e-10)
    assert fit.dfbetas().index.equals(d.index)


def test_glm_influence_agrees_with_statsmodels(wide):
    fit = glm("k ~ x + w", wide, family="poisson")
    peer = sm.GLM(wide.k, sm.add_constant(wide[["x", "w"]]), sm.families.Poisson()).fit()
    assert_allclose(fit.hatvalues(), peer.get_influence().hat_matrix_diag, rtol=1e-4)
    assert_allclose(fit.cooks_distance(), peer.get_influence().cooks_distance[0], rtol=1e-4)


def test_leverages_from_codes_equal_those_from_columns(wide):
    formula = "y ~ factor(a) + factor(b) * x"
    fit = lm(formula, wide, weights="w")
    q = np.linalg.qr(model_matrix(formula, wide).to_numpy() * np.sqrt(wide[["w"]].to_numpy()))[0]
    assert len(fit.rows.design.pieces) > 1
    assert_allclose(fit.hatvalues(), np.square(q).sum(axis=1))
    assert fit.hatvalues().head(2).tolist() == [1, 1]
    assert fit.rstudent().isna().tolist() == [True] * 2 + [False] * 698


def test_a_huge_offset_changes_nothing():
    near, far = lm("y ~ h + x", D), lm("y ~ I(h + 1.7e9) + x", D)
    assert_allclose(far.cooks_distance(), near.cooks_distance())
    assert_allclose(far.dfbetas().iloc[:, 1:], near.dfbetas().iloc[:, 1:])
    assert_allclose(far.vif(), near.vif())


def test_a_far_outlier_is_not_mistaken_for_leverage_one():
    fit = lm("y ~ x", D.assign(x=np.append(1e6, D.x[1:])))
    assert np.isfinite(fit.cooks_distance()[0])


@pytest.mark.parametrize("rows", [2, 3])
def test_too_few_rows_give_nan_quietly(rows):
    fit = lm("y ~ x", D.head(rows))
    assert fit.rstudent().isna().all()
    assert fit.dffits().isna().all()


def test_gls_with_independent_errors_is_lm():
    assert_allclose(gls("y ~ x", D, method="ML").rstudent(), lm("y ~ x", D).rstudent())


def test_results_do_not_share_memory_with_the_fit():
    fit = lm("y ~ x", D)
    first = fit.hatvalues()
    first.iloc[0] = 9
    assert pickle.loads(pickle.dumps(fit)).hatvalues()[0] < 1


def test_refusals():
    with pytest.raises(ModelError, match=r"aliased coefficients \(.?I\(2 \* x\)"):
        FITS["awkward"]().vif()
    with pytest.raises(ModelError, match="two terms"):
        lm("y ~ x", D).vif()
    with pytest.raises(ModelError, match="'deviance' or 'pearson'"):
        FITS["poisson"]().rstandard("predictive")
    with pytest.warns(GlmliteWarning, match="no intercept"):
        lm("y ~ 0 + x + w", D).vif()
