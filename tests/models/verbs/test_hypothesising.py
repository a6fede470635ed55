import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from glmlite import glm, gls, lm
from glmlite.errors import GlmliteError, GlmliteWarning, LimitError

FIXTURES = Path(__file__).parents[2] / "fixtures"
RECORDED = dict(
    case.split("\n", 1) for case in (FIXTURES / "hypotheses.txt").read_text().split(">>> ")[1:]
)
ROUGHLY = "roughly: "
d = pd.read_csv(FIXTURES / "hypotheses.csv")
FITS = {
    "add": lm("y ~ a + b + x", d),
    "cross": lm("y ~ a * b + factor(k) + poly(x, 2) + z", d, weights="w"),
    "logged": lm("log(y) ~ p + log(x)", d),
    "rate": glm("s ~ p + b + offset(log(w))", d, family="poisson"),
    "exposed": glm("s ~ p", d, family="quasipoisson", offset="log(w)"),
    "odds": glm("cbind(s, w - s) ~ p + b + x", d, family="binomial"),
    "gamma": glm("y ~ b + x", d, family="Gamma"),
    "general": gls("s ~ p + x", d),
    "grouped": gls("s ~ p + b + x", d, correlation="corCompSymm(form = ~ 1 | w)"),
    "unequal": gls("s ~ p + b + x", d, weights="varIdent(form = ~ 1 | p)"),
    "holed": lm("y ~ p * q", d, subset="p != 'p1' | q != 'q1'"),
    "even": lm("s ~ p * q", d),
}
add, cross, holed = FITS["add"], FITS["cross"], FITS["holed"]


def lines(text):
    return [line.rstrip() for line in text.strip("\n").splitlines()]


def means(fit, *args, **options):
    return fit.emmeans(*args, **options).to_frame()[["emmean", "SE"]].to_numpy()


@pytest.mark.parametrize("call", [call for call in RECORDED if ROUGHLY not in call])
def test_prints_as_r_does(call):
    result = pickle.loads(pickle.dumps(eval(call, dict(FITS))))
    assert lines(str(result)) == lines(RECORDED[call])
    assert len(result.to_frame())
    assert "<table" in result._repr_html_()


@pytest.mark.parametrize("call", [call for call in RECORDED if ROUGHLY in call])
def test_satterthwaite_is_close_to_r(call):
    texts = str(eval(call.removeprefix(ROUGHLY), dict(FITS))), RECORDED[call]
    ours, theirs = (re.split(r"(-?\d+\.\d+)", " ".join(text.split())) for text in texts)
    assert ours[::2] == theirs[::2]
    np.testing.assert_allclose(np.double(ours[1::2]), np.double(theirs[1::2]), rtol=0.02)


@pytest.mark.parametrize("kind", ["nonrobust", "HC1", "HC3", "cluster"])
def test_wald_tests_agree_with_statsmodels(kind):
    smf = pytest.importorskip("statsmodels.formula.api")
    options = {"cov_kwds": {"groups": d.w}} if kind == "cluster" else {}
    peer = smf.ols("s ~ p + x", d).fit(cov_type=kind, **options)
    chosen = {"nonrobust": {}, "cluster": {"cluster": "w"}}.get(kind, {"vcov": kind})
    rows, rhs = np.array([[0, 1, -1, 0], [1, 0, 0, 2.0]]), np.array([0.5, 1])
    fit = lm("s ~ p + x", d)
    joint = fit.linear_hypothesis(rows, rhs, test="Chisq", **chosen).to_frame().iloc[1]
    expected = peer.wald_test((rows, rhs), use_f=False, scalar=True)
    assert joint.iloc[-2:].tolist() == pytest.approx([expected.statistic, expected.pvalue])
    each = fit.glht(rows, rhs, **chosen).to_frame()
    assert each["t value"].tolist() == pytest.approx(peer.t_test((rows, rhs)).tvalue)


def test_glm_wald_test_agrees_with_statsmodels():
    sm = pytest.importorskip("statsmodels.api")
    peer = sm.GLM.from_formula("s ~ p + x", d, family=sm.families.Poisson()).fit()
    table = glm("s ~ p + x", d, family="poisson").linear_hypothesis(["pp2 = pp3", "x = 0.1"])
    expected = peer.wald_test(([[0, 1, -1, 0], [0, 0, 0, 1]], [0, 0.1]), scalar=True).statistic
    assert table.to_frame()["Chisq"].iloc[1] == pytest.approx(expected, rel=1e-4)


def test_redundant_hypotheses_count_once():
    plain = add.linear_hypothesis(["x = 1", "bv = 2"]).to_frame()
    padded = add.linear_hypothesis(["x = 1", "3 * x = 3", "bv = 2", "bv - x = 1"]).to_frame()
    pd.testing.assert_frame_equal(padded, plain)


def test_a_frame_is_matched_by_name():
    named = add.glht(pd.DataFrame({"x": [2], "bv": [-1]}, ["mine"])).to_frame()
    assert named.loc["mine"].tolist() == add.glht("2 x - bv").to_frame().iloc[0].tolist()


@pytest.mark.parametrize("coding", ["contr.sum", "contr.poly"])
def test_comparisons_do_not_depend_on_the_coding(coding):
    recoded = add.update(contrasts={"a": coding})
    for linfct in ({"a": "Tukey"}, {"a": "Sequen"}, {"a": ["(hi-fi + low) / 2 - mid range = 1"]}):
        pd.testing.assert_frame_equal(recoded.glht(linfct).to_frame(), add.glht(linfct).to_frame())
    np.testing.assert_allclose(means(recoded, "a"), means(add, "a"))


def test_a_main_effect_inside_an_interaction_warns():
    with pytest.warns(GlmliteWarning, match="interaction"):
        cross.glht({"a": "Tukey"})


def test_a_huge_offset_loses_nothing():
    far = lm("y ~ a + b + x", d.assign(x=d.x * 10 + 1.7e9))
    np.testing.assert_allclose(means(far, "a"), means(add, "a"), rtol=1e-7)
    joint = far.linear_hypothesis(["(Intercept)", "x"]).to_frame()["F"].iloc[1]
    expected = add.linear_hypothesis(["(Intercept)", "x"]).to_frame()["F"].iloc[1]
    assert joint == pytest.approx(expected, rel=1e-5)


def test_an_estimable_function_of_aliased_coefficients_is_tested():
    twice = lm("y ~ x + I(2 * x)", d).glht("x + 2 * I(2*x)").to_frame().iloc[0]
    np.testing.assert_allclose(twice, lm("y ~ x", d).summary().coefficients.loc["x"])


def test_unbalanced_tukey_differences_do_not_depend_on_the_order_of_terms():
    first, last = (lm(f"y ~ {terms}", d).tukey_hsd("a")["a"] for terms in ("a + b", "b + a"))
    pd.testing.assert_frame_equal(first, last)
    assert first["diff"].iloc[0] == pytest.approx(lm("y ~ a + b", d).coef["alow"])


def test_a_cut_is_averaged_over_its_own_levels():
    banded = d.assign(band=pd.cut(d.x, [0, 2, 5, 10]).astype(str))
    fit, plain = lm("y ~ b + cut(x, c(0, 2, 5, 10))", d), lm("y ~ b + band", banded)
    np.testing.assert_allclose(means(fit, "b"), means(plain, "b"))
    np.testing.assert_allclose(means(fit, "cut(x, c(0, 2, 5, 10))"), means(plain, "band"))
    np.testing.assert_allclose(means(fit, "x", at={"x": [1, 3, 7]}), means(plain, "band"))


def test_dates_odd_names_and_no_intercept():
    days = (d.x * 10).round()
    odd = d.assign(x=pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D"))
    fit = lm("y ~ 0 + `my a` + SE + x", odd.rename(columns={"a": "my a", "b": "SE"}))
    np.testing.assert_allclose(means(fit, "~ `my a`"), means(add, "a"), rtol=1e-7)
    assert str(fit.emmeans("SE")).startswith(" SE emmean    SE")
    assert fit.tukey_hsd("my a").to_frame().shape == (3, 4)
    assert len(fit.glht({"my a": "Tukey"}).to_frame()) == 3


def test_an_offset_argument_follows_at():
    at_one = means(FITS["exposed"], "p", at={"w": 1})
    assert at_one[0, 0] == pytest.approx(FITS["exposed"].coef.iloc[0])


def test_many_factors_need_no_full_grid():
    random = np.random.default_rng(0)
    data = {f"f{i}": random.choice(list("abcd"), 2000) for i in range(30)}
    fit = lm("y ~ .", {**data, "y": random.normal(size=2000)})
    expected = fit.coef.iloc[0] + fit.coef.iloc[1:].sum() / 4
    assert means(fit, "f7")[:, 0].mean() == pytest.approx(expected)
    with pytest.raises(LimitError):
        fit.emmeans(list(data))


def test_satterthwaite_gives_welchs_test_for_two_groups():
    fit = gls("s ~ b", d, weights="varIdent(form = ~ 1 | b)")
    pair = fit.emmeans("b").pairs().to_frame().iloc[0]
    welch = stats.ttest_ind(d.s[d.b == "u"], d.s[d.b == "v"], equal_var=False)
    assert [pair["df"], pair["p.value"]] == pytest.approx([welch.df, welch.pvalue], rel=1e-5)


def test_satterthwaite_gives_the_exact_df_of_randomised_blocks():
    fit = gls("s ~ p", d.assign(block=d.index // 3), correlation="corCompSymm(form = ~ 1 | block)")
    assert fit.emmeans("p").pairs().to_frame()["df"].tolist() == pytest.approx([38] * 3, rel=1e-4)


def test_a_saturated_fit_has_estimates_but_no_tests():
    fit = lm("y ~ g", {"y": [1, 2, 4], "g": list("abc")})
    for result in (fit.glht({"g": "Tukey"}), fit.emmeans("g").pairs(), fit.tukey_hsd()):
        assert result.to_frame().iloc[:, -1].isna().all()
        assert "3" in str(result)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("add.glht('alw = 0')", "Did you mean 'alow'"),
        ("add.glht([])", "at least one"),
        ("add.glht('x = x')", "no coefficient"),
        ("add.glht('x / 0')", "non-finite"),
        ("add.glht([1, 0])", "5 columns"),
        ("add.glht([[1, 0], [1]])", "equal length"),
        ("add.glht(['x', 'bv'], [1, 2, 3])", "one number for each"),
        ("add.glht(['x >= 0', 'bv <= 0'])", "same one"),
        ("add.glht('x >= 0', alternative='greater')", "contradicts"),
        ("add.glht({'x': 'Tukey'})", "not a factor"),
        ("add.glht({'a': 'tukey'})", "'Tukey'"),
        ("add.glht({'a': 'low = 0'})", "sum to 0"),
        ("add.glht('mcp(a)')", "Write comparisons"),
        ("add.glht('x').confint(95)", "between 0 and 1"),
        ("add.linear_hypothesis('x <= 0')", "use glht"),
        ("add.linear_hypothesis(['x = 1', 'bv = 1', 'x = bv + 1'])", "contradicts"),
        ("add.linear_hypothesis(['x', 'bv', 'alow'], cluster='q')", "rank 1"),
        ("holed.linear_hypothesis('pp3:qq2')", "not estimable"),
        ("holed.glht('qq2')", "not estimable"),
        ("add.emmeans('y')", "not one of the model's variables"),
        ("add.emmeans('pairwise ~ a')", r"\.pairs\(\)"),
        ("add.emmeans('a', at={'b': 'w'})", "'w'"),
        ("add.emmeans('a', at={'x': 'high'})", "must be"),
        ("add.emmeans('a', at={'x': []})", "one or more"),
        ("logged.emmeans('p', at={'x': -1})", "undefined"),
        ("add.emmeans('x').pairs()", "only one mean"),
        ("add.tukey_hsd('x')", "not a term made of factors"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(GlmliteError, match=message):
        eval(call, dict(FITS))
