import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import glmlite
from glmlite import anova, glm, gls, lm
from glmlite.errors import DataError, GlmliteWarning, ModelError

FIXTURES = Path(__file__).parents[2] / "fixtures"
d = pd.read_csv(FIXTURES / "selection.csv")
gappy = d.assign(z=d.z.mask(d.index < 5), u=d.u.mask(d.index > 44))


def recorded():
    for block in ("\n" + (FIXTURES / "selection.txt").read_text()).split("\n## ")[1:]:
        code, _, text = block.partition("\n")
        if code.startswith("m = "):
            model = code.removeprefix("m = ")
        else:
            yield pytest.param(model, code, text, id=f"{model}{code[1:]}")


def lines(text):
    return [line.rstrip() for line in text.rstrip().splitlines()]


@pytest.mark.parametrize(("model", "code", "text"), list(recorded()))
def test_prints_as_r_does(model, code, text, capsys):
    print(eval(code, {"m": eval(model, {**vars(glmlite), "d": d})}))
    assert lines(capsys.readouterr().out) == lines(text)


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_large_tables_equal_separate_fits(family):
    rng = np.random.default_rng(1)
    n = 12_000
    data = pd.DataFrame({"x": rng.normal(size=n), "t": 1.7e9 + rng.uniform(0, 60, n)})
    data["a"], data["b"] = rng.choice(list("pqrs"), n), rng.choice(list("uvwxyz"), n)
    data["k"] = rng.poisson(np.exp(data.x / 2 + (data.a == "q")))
    fit = glm("k ~ x + t + a", data, family=family)
    for sign, table in (("-", fit.drop1()), ("+", fit.add1("~ . + b + x:a + t:a"))):
        frame = table.to_frame().iloc[1:]
        refits = [fit.update(f". ~ . {sign} {term}") for term in frame.index]
        assert frame["AIC"].tolist() == pytest.approx([refit.aic for refit in refits], abs=1e-4)


@pytest.mark.parametrize(("formula", "terms"), [("y ~ 0 + x", ["a", "b"]), ("y ~ x:a", ["x", "b"])])
def test_a_candidate_is_coded_as_if_it_alone_were_added(formula, terms):
    expected = [lm(f"{formula} + {term}", d).deviance for term in terms]
    assert lm(formula, d).add1(terms).to_frame()["RSS"][terms].tolist() == pytest.approx(expected)


def test_the_score_for_an_added_term_allows_for_an_offset():
    fit = glm("k ~ x + offset(log(u))", d, family="poisson")
    pair = anova(fit, fit.update(". ~ . + z"), test="Rao").to_frame()
    score = fit.add1("z", test="Rao").to_frame().loc["z", "Rao score"]
    assert score == pytest.approx(pair.loc["2", "Rao"])


def test_more_candidates_than_rows():
    few = d.head(8)
    terms = [f"sin({i} * z)" for i in range(1, 12)]
    expected = [lm(f"y ~ x + {term}", few).deviance for term in terms]
    assert lm("y ~ x", few).add1(terms).to_frame()["RSS"][terms].tolist() == pytest.approx(expected)


@pytest.mark.parametrize("fitter", [lm, glm, gls])
@pytest.mark.filterwarnings("ignore:The models were refitted")
@pytest.mark.filterwarnings("ignore:Rows that lack")
def test_a_dropped_variable_does_not_bring_back_its_missing_rows(fitter):
    full = fitter("y ~ x + a + u", gappy, na_action="exclude")
    chosen = full.step(k=8, trace=False)
    assert "u" not in chosen.formula
    assert chosen.nobs == chosen.update().nobs == full.nobs == 45
    assert chosen.residuals().isna().sum() == 3
    assert anova(chosen, full).lrt["p-value"].notna().any()
    assert pickle.loads(pickle.dumps(chosen)).coef.equals(chosen.coef)


@pytest.mark.parametrize("method", ["add1", "step"])
def test_a_candidate_with_missing_values_is_refused_with_advice_that_works(method):
    fit = lm("y ~ x", gappy)
    with pytest.raises(DataError, match=r"'z' is missing .* 5 of the 48 .*'is.finite\(z\)'"):
        getattr(fit, method)("~ . + z")
    getattr(fit.update(subset="is.finite(z)"), method)("~ . + z")


def test_step_returns_an_ordinary_fit_with_its_options():
    options = {"family": "poisson", "subset": "u > 1.1"}
    full = glm("k ~ x + b", d, start=[0, 0, 0, 0], contrasts={"b": "contr.sum"}, **options)
    assert str(full.step(k=10, trace=False).summary()) == str(glm("k ~ x", d, **options).summary())


def test_step_takes_fits_as_limits_and_stops_when_told():
    empty, full = lm("y ~ 1", d), lm("y ~ x + a + (z > 0)", d)
    assert empty.step({"lower": empty, "upper": full}, steps=1, trace=False).formula == "y ~ x"
    assert "(z > 0)" in empty.step(full, k=0, trace=False).formula
    assert full.step(steps=0, trace=False) is full


def test_a_reml_fit_is_compared_by_ml_and_stays_reml():
    fit = gls("y ~ x + u", d)
    with pytest.warns(GlmliteWarning, match="refitted by ML"):
        table = fit.drop1(test="Chisq")
    assert table.to_frame().equals(fit.update(method="ML").drop1(test="Chisq").to_frame())
    assert "refitted by ML" in str(table)
    with pytest.warns(GlmliteWarning, match="refitted by ML"):
        assert fit.step(k=8, trace=False).loglik == gls("y ~ x", d).loglik


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: m.drop1("~ zz"), "no term 'zz'"),
        (lambda m: m.drop1(test="Rao"), "test must be"),
        (lambda m: m.drop1(k=-1), "penalty"),
        (lambda m: m.add1("~ x"), "no term that the model lacks"),
        (lambda m: m.add1(3), "A scope is a formula"),
        (lambda m: m.step("~ a"), "lacks the model's"),
        (lambda m: m.step({"lower": "~ a"}), "no term 'a'"),
        (lambda m: m.step({"top": "~ a"}), "not 'top'"),
        (lambda m: m.step(direction="up"), "direction"),
        (lambda m: glm("k ~ x", d, family="quasipoisson").step(), "no likelihood"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ModelError, match=message):
        call(lm("y ~ x + z", d))


@pytest.mark.parametrize("fitter", [lm, glm, gls])
@pytest.mark.filterwarnings("ignore:The models were refitted")
def test_step_says_when_rows_stay_out(fitter):
    with pytest.warns(GlmliteWarning, match="lack u stay out.* 48 rows rather than 45"):
        chosen = fitter("y ~ x + a + u", gappy).step(k=8, trace=False)
    assert "Rows that lack u stay out" in str(chosen)
    assert "Rows that lack u stay out" in str(chosen.summary())
    assert chosen.update(". ~ .").nobs == 48


@pytest.mark.filterwarnings("error")
def test_step_is_silent_when_the_dropped_variable_costs_no_rows():
    chosen = lm("y ~ x + a + u", gappy.assign(y=d.y.mask(d.index > 44))).step(k=8, trace=False)
    assert "u" not in chosen.formula
    assert "stay out" not in str(chosen)


def test_deletions_from_a_wide_model_equal_refits():
    rng = np.random.default_rng(0)
    wide = pd.DataFrame(rng.normal(50, 1, (300, 111))).add_prefix("v").assign(g=list("abc") * 100)
    fit = lm("v0 ~ .", wide, weights="v1")
    dropped, marginal = fit.drop1().to_frame(), fit.anova(type=2).to_frame()
    for term in ("v1", "v110", "g"):
        rss = fit.update(f". ~ . - {term}").deviance
        assert dropped.loc[term, "RSS"] == pytest.approx(rss, rel=1e-10)
        assert marginal.loc[term, "Sum Sq"] == pytest.approx(rss - fit.deviance)
