import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose

from glmlite import glm, gls, lm, mle, model_table
from glmlite.datasets import counts, dataIQ, line
from glmlite.errors import ModelError


def test_tidy_takes_confint_and_exponentiates_only_estimates_and_bounds():
    fit = glm("n ~ x", counts, family="poisson")
    table = fit.tidy(conf_int=True, conf_level=0.9, exponentiate=True)
    assert_allclose(table["estimate"], np.exp(fit.coef))
    assert_allclose(table[["conf.low", "conf.high"]], np.exp(fit.confint(level=0.9)))
    assert_allclose(table.iloc[:, 2:5], fit.summary().coefficients.iloc[:, 1:])


def test_tidy_with_a_robust_covariance_keeps_aliased_rows():
    fit = lm("y ~ x + I(2 * x)", line)
    table = fit.tidy(conf_int=True, vcov="HC3")
    assert_allclose(table[["conf.low", "conf.high"]], fit.confint(vcov="HC3"))
    assert table.iloc[2, 1:].isna().all()


def test_glance_of_gls():
    fit = gls("y ~ x", line)
    assert fit.glance().loc[0, ["sigma", "BIC", "nobs"]].tolist() == [fit.sigma, fit.bic, 30]


def test_an_mle_fit_tidies_and_tabulates():
    fit = mle("y ~ dnorm(a + b * x, s)", line, start={"a": 0, "b": 0, "s": 1})
    assert_allclose(fit.tidy()["estimate"], fit.coef)
    assert fit.glance().loc[0, "AIC"] == pytest.approx(lm("y ~ x", line).aic)
    assert model_table(fit).to_frame().loc[("b", "estimate"), "fit"] == fit.coef["b"]


@pytest.mark.parametrize(("na_action", "index"), [("omit", "aacde"), ("exclude", "aabcde")])
def test_augment_keeps_the_index_even_if_labels_repeat(na_action, index):
    d = pd.DataFrame({"y": [1, 3, None, 2, 5, 9], "f": [*"uvuvuv"], "x": range(6)}, [*"aabcde"])
    fit = lm("y ~ f + I(x > 3)", d, weights="x + 1", na_action=na_action)
    table = fit.augment(se_fit=True, interval="confidence")
    assert "".join(table.index) == index
    assert list(table.columns[:8]) == [
        *("y", "f", "I(x > 3)", "(weights)"),
        *(".fitted", ".lower", ".upper", ".se.fit"),
    ]
    assert table["f"].dropna().tolist() == [*"uvvuv"]
    assert_allclose(table[".fitted"] + table[".resid"], table["y"])
    assert_allclose(table[".cooksd"], fit.cooks_distance())


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, dict])
def test_augment_new_data(kind):
    fit = lm("log(perf) ~ iq", dataIQ)
    new = kind({"iq": [110, 120], "perf": [9, 17], "who": ["p", "q"]})
    table = fit.augment(new)
    assert list(table) == ["iq", "perf", "who", ".fitted", ".resid"]
    assert_allclose(table[".resid"], np.log([9, 17]) - fit.predict(new))
    assert len(getattr(new, "columns", new)) == 3
    assert list(fit.augment(kind({"iq": [110]}))) == ["iq", ".fitted"]


def test_augment_glm_types():
    fit = glm("n ~ x", counts, family="poisson")
    table = fit.augment(type_predict="response", type_residuals="pearson")
    assert_allclose(table[".fitted"], fit.fitted)
    assert_allclose(table[".std.resid"], fit.rstandard("pearson"))


def test_model_table_names_models_and_notes_what_differs():
    simple, restricted = lm("y ~ x", line), gls("y ~ 1", line)
    table = model_table(simple, restricted, robust=simple.summary(vcov="HC3"))
    frame = table.to_frame()
    assert list(frame) == ["simple", "restricted", "robust"]
    errors = [simple.vcov().loc["x", "x"] ** 0.5, np.nan, simple.vcov("HC3").loc["x", "x"] ** 0.5]
    assert_allclose(frame.loc[("x", "std.error")], errors)
    for text in (str(table), table.to_html(), table.to_markdown(), table.to_latex()):
        assert "robust (HC3)" in text
        assert "by REML" in text


def test_model_table_shows_tiny_and_aliased_estimates():
    table = model_table(lm("perf ~ I(iq * 1e6) + iq", dataIQ))
    assert "9.6e-07**" in str(table)
    assert r"$9.6 \times 10^{-7}$" in table.to_latex()
    assert "iq & NA &" in table.to_latex()


def test_model_table_keeps_text_as_text():
    level = "<b>|*_$%&\\{x}\n[1]"
    fit = lm("y ~ f", {"y": [1, 2, 4, 7], "f": ["!", "!", level, level]})
    table = model_table(**{"<i>#": fit})
    assert "<b>" not in table.to_html()
    assert "&lt;i&gt;" in table.to_html()
    assert r"f\<b\>\|\*\_\$%\&\\{x} \[1\]" in table.to_markdown()
    escaped = r"f\textless{}b\textgreater{}\textbar{}{*}\_\$\%\&\textbackslash{}\{x\} {[}1{]}"
    assert escaped in table.to_latex()
    assert r"\textgreater{}\#" in table.to_latex()


def test_model_table_refusals():
    with pytest.raises(ModelError, match="at least one"):
        model_table()
    with pytest.raises(ModelError, match="digits"):
        model_table(lm("y ~ x", line), digits=-1)
