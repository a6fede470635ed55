import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from glmlite import glm, glm_nb, lm
from glmlite.errors import GlmliteError, GlmliteWarning
from glmlite.report.base import to_text
from tests.support import large_path


def table(fit):
    return fit.summary().coefficients


def same(first, second):
    np.testing.assert_allclose(table(first), table(second), rtol=1e-7)


FITTERS = {
    "lm": lambda data, **options: lm("y ~ x + g", data, **options),
    "Gamma": lambda data, **options: glm("cost ~ x + g", data, family="Gamma", **options),
    "glm_nb": lambda data, **options: glm_nb("spread ~ x + g", data, **options),
}
each_fitter = pytest.mark.parametrize("fit", FITTERS.values(), ids=FITTERS)


@each_fitter
def test_zero_weights_are_absent_rows(d, fit):
    d["w"] *= d.g != "b"
    weighted, dropped = fit(d, weights="w"), fit(d[d.w > 0], weights="w")
    same(weighted, dropped)
    assert (weighted.aic, weighted.bic, weighted.nobs) == (dropped.aic, dropped.bic, dropped.nobs)


@each_fitter
def test_later_changes_to_the_inputs_do_not_reach_the_fit(d, fit):
    weights, before = d.w.to_numpy().copy(), d.copy()
    model = fit(d, weights=weights)
    pd.testing.assert_frame_equal(d, before)
    expected = fit(before, weights="w")
    d.loc[:, ["x", "y", "cost"]] = 1.0
    weights[:] = 1
    coefficients = model.coef
    coefficients.iloc[0] = 0
    same(model, expected)
    same(model.update(". ~ . + z"), expected.update(". ~ . + z"))
    pd.testing.assert_series_equal(model.residuals(), expected.residuals())


@each_fitter
@pytest.mark.parametrize(
    "convert", [pl.from_pandas, pa.Table.from_pandas, pd.DataFrame.convert_dtypes]
)
def test_other_kinds_of_table(d, fit, convert):
    d.loc[3, "x"] = np.nan
    same(fit(convert(d)), fit(d))


@each_fitter
def test_results_keep_the_index_and_exclude_pads_it(d, fit):
    d.index = pd.MultiIndex.from_arrays([d.g, d.h], names=["i", "j"])
    d["x"] = d.x.where(np.arange(len(d)) != 2)
    assert fit(d).fitted.index.equals(d.index.delete(2))
    assert list(np.flatnonzero(fit(d, na_action="exclude").residuals().isna())) == [2]


def test_a_fit_cannot_be_changed(d):
    with pytest.raises(AttributeError):
        lm("y ~ x", d).coef = 0


def test_a_pickled_fit_predicts_in_another_process(d):
    centre = 5.0  # noqa: F841
    fit = glm("count ~ I(x - centre) + ns(z, 2) + g", d, family="poisson", offset="log(t)")
    script = "import pickle, sys; m, d = pickle.load(sys.stdin.buffer); print(m.predict(d).sum())"
    printed = subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps((fit, d)))
    assert float(printed) == pytest.approx(fit.predict().sum(), rel=1e-12)


def test_every_spelling_of_a_binomial_response(d):
    d = d.assign(flag=d.event == 1, word=np.where(d.event, "yes", "no"), n=d.yes + d.no)
    d["reversed"] = pd.Categorical(d.word, ["yes", "no"])

    def fit(response, **options):
        return glm(f"{response} ~ x", d, family="binomial", **options)

    for response in ("flag", "word", "cbind(event, 1 - event)", "I(word == 'yes')"):
        same(fit(response), fit("event"))
    assert (fit("word").success, fit("reversed").success) == ("yes", "no")
    np.testing.assert_allclose(fit("reversed").coef, -fit("event").coef)
    same(fit("yes / n", weights="n"), fit("cbind(yes, no)"))
    assert fit("yes / n", weights="n").aic == pytest.approx(fit("cbind(yes, no)").aic)
    d.loc[0, ["yes", "no"]] = 0
    assert fit("cbind(yes, no)").nobs == len(d) - 1


def test_offsets_add_up_and_follow_into_predictions(d):
    both = glm("count ~ x + offset(log(t))", d, family="poisson", offset="w")
    single = glm("count ~ x + offset(log(t) + w)", d, family="poisson")
    np.testing.assert_allclose(both.predict(d.tail(3)), single.predict().tail(3))
    assert both.null_deviance == pytest.approx(both.update(". ~ . - x").deviance)


def test_intervals_for_a_mean_are_ordered_and_in_range(d):
    bands = glm("cost ~ x", d.head(8), family="Gamma").predict(
        {"x": [5, 1]}, type="response", interval="confidence"
    )
    assert ((bands.lwr > 0) & (bands.lwr < bands.fit) & (bands.fit < bands.upr)).all()
    assert bands.upr[1] == np.inf


def test_term_effects_add_up_to_the_prediction(d, either_path):
    fit = lm("y ~ x + h", d)
    np.testing.assert_allclose(fit.predict(d, type="terms").sum(axis=1) + d.y.mean(), fit.fitted)


def test_a_missing_level_predicts_nan(d, either_path):
    predicted = lm("y ~ g + h", d).predict({"g": ["a", None], "h": ["v", "v"]}, se_fit=True)
    assert predicted.isna().to_numpy().tolist() == [[False, False], [True, True]]


def test_the_call_is_echoed_as_r_would(d):
    wt = d.w.to_numpy()
    fit = lm("y~g", d, weights=wt, subset="x>4", contrasts={"g": "contr.sum"}, na_action="exclude")
    assert to_text(fit.parts()[2:4]) == (
        "lm(formula = y ~ g, data = d, subset = x > 4, weights = wt, na.action = na.exclude, \n"
        '    contrasts = list(g = "contr.sum"))'
    )


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda d: lm(d, "y ~ x"), "formula comes first"),
        (lambda d: lm("~ x", d), "needs a response"),
        (lambda d: lm("g ~ x", d), "response g is text"),
        (lambda d: lm("cbind(y, z) ~ x", d), "2 columns"),
        (lambda d: lm("y ~ x", d, tol=-1), "tol"),
        (lambda d: lm("y ~ x", d).update(wieghts="w"), "Did you mean 'weights'"),
        (lambda d: lm("y ~ x", d).confint("xx"), "Did you mean 'x'"),
        (lambda d: lm("y ~ x", d).confint(level=95), "between 0 and 1"),
        (lambda d: lm("y ~ x", d).residuals("raw"), "'pearson'"),
        (lambda d: glm("z ~ x", d, family="poisson"), "z, which has negative"),
        (lambda d: glm("event ~ x", d, family="Gamma"), "event, which has values such as 0"),
        (lambda d: glm("yes ~ x", d, family="binomial"), "between 0 and 1"),
        (lambda d: glm("cbind(yes, -no) ~ x", d, family="binomial"), "negative count"),
        (lambda d: glm("count ~ x", d, family="poisson", start=[1]), "2 coefficients"),
        (lambda d: glm("count ~ x", d, family="poisson").predict(interval="prediction"), "normal"),
    ],
)
def test_bad_input_is_named(d, attempt, message):
    with pytest.raises(GlmliteError, match=message):
        attempt(d)


@pytest.mark.parametrize(("response", "family"), [("cost", "poisson"), ("w / 2", "binomial")])
def test_fractional_counts_are_pointed_out(d, response, family):
    with pytest.warns(GlmliteWarning, match="non-integer"):
        glm(f"{response} ~ x", d, family=family)


@pytest.mark.filterwarnings("error")
def test_bs_warns_only_beyond_its_boundary_knots(d):
    fit = lm("y ~ bs(x, 4)", d)
    fit.predict({"x": [d.x.min(), d.x.max(), np.nan]})
    with pytest.warns(GlmliteWarning, match="beyond the boundary knots"):
        fit.predict({"x": [d.x.max() + 1]})


@pytest.mark.parametrize("f", [lambda x: x - x.mean(), np.cumsum, lambda x: x / x.max()])
def test_an_own_function_of_other_rows_is_refused_for_new_data(d, f):
    with pytest.raises(GlmliteError, match=r"f\(x\) depends on the other rows"):
        lm("y ~ f(x)", d.sort_values("x", ascending=False), functions={"f": f}).predict(d[:2])


def test_an_own_function_may_take_a_frozen_summary(d):
    fit = lm("y ~ f(x, mean(x))", d, functions={"f": lambda x, centre: x - centre})
    np.testing.assert_allclose(fit.predict(d[:2]), fit.fitted[:2])


@pytest.mark.parametrize("table", [pl.DataFrame, pa.table])
def test_writing_to_the_array_under_a_table_does_not_reach_the_fit(d, table):
    x = d.x.to_numpy(copy=True)
    fit = lm("y ~ x", table({"y": d.y.to_numpy(), "x": x}))
    before = fit.fitted
    x[:] = 0
    assert fit.fitted.equals(before)


def test_names_and_estimates_cannot_be_written_to(d):
    fit = lm("y ~ x", d)
    with pytest.raises(ValueError, match="read-only"):
        fit.estimates[0] = 0
    with pytest.raises(TypeError):
        fit.names[0] = "a"


def test_a_name_in_the_index_is_pointed_out(d):
    with pytest.raises(GlmliteError, match="reset_index"):
        lm("y ~ x + g", d.set_index(["g", "h"]))


def test_prediction_errors_on_codes_equal_those_on_dummy_columns(d):
    d["k"] = (np.arange(len(d)) % 40).astype(str)
    new = d.head(6).assign(k=["3", None, "7", "0", "39", "3"], g=["a", None, None, "b", "c", "c"])
    expected = lm("y ~ k + g + x", d).predict(new, se_fit=True)
    with large_path():
        pd.testing.assert_frame_equal(lm("y ~ k + g + x", d).predict(new, se_fit=True), expected)
