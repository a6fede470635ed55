"""Cases that once differed from R, judged again against R's recorded answers.

To add one: python -m differential --seed S --only N --record tests/fixtures/against_r.jsonl
"""

import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import special, stats

from differential import __main__, recording
from differential.case import Record
from differential.closeness import same_words
from differential.draw import GROUPS, draw
from differential.judge import judge
from differential.ours import run_glmlite
from differential.verdict import Verdict, furthest
from glmlite import NegativeBinomial, glm, gls
from tests.support import large_path

RECORDED = {
    name: rest for name, *rest in recording.read(Path(__file__).parent / "fixtures/against_r.jsonl")
}


def kind(verdicts):
    """Another machine's rounding may turn identical text into noise."""
    return furthest(Verdict.EXACT, *verdicts.values())


@pytest.mark.parametrize("name", RECORDED)
def test_a_recorded_case_keeps_its_verdict(name):
    case, r, verdicts = RECORDED[name]
    assert kind(judge(case, run_glmlite(case), r)) == kind(verdicts) != Verdict.UNEXPLAINED


@pytest.mark.parametrize("key", ["coef", "se", "predict", "loglik"])
def test_a_wrong_number_is_unexplained(key):
    case, r, _ = RECORDED["1/172"]
    ours = run_glmlite(case)
    wrong = Record(ours | {key: " ".join(map(str, ours.numbers(key) * 1.01))})
    assert kind(judge(case, wrong, r)) == Verdict.UNEXPLAINED


@pytest.mark.parametrize(
    ("key", "text"),
    [
        ("fit.warnings", "because of separation"),
        ("fit.warnings", "The fit is on the boundary"),
        ("fit.error", "refused"),
        ("fault", "RuntimeWarning"),
        ("summary", "something else"),
    ],
)
def test_a_false_alarm_or_other_words_are_unexplained(key, text):
    case, r, _ = RECORDED["1/172"]
    assert kind(judge(case, Record(run_glmlite(case) | {key: text}), r)) == Verdict.UNEXPLAINED


def test_only_rounding_passes_as_noise():
    assert same_words("x 1.1e-16 0.52", "x 0.000 0.52", 1e-6)
    assert same_words("x 1.2345", "x  1.2346", 1e-6)
    assert not same_words("x 1.2345", "x 1.2347", 1e-6)
    assert not same_words("on 12 DF", "on 13 DF", 1e-6)


def test_cases_are_reproducible_and_fit_without_a_foreign_exception():
    for number in range(len(GROUPS)):
        case = draw(0, number)
        assert case.data.equals(draw(0, number).data)
        assert not run_glmlite(case)["fault"]


def test_it_says_when_r_is_missing(monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda _: None)
    monkeypatch.setattr(sys, "argv", ["differential"])
    with pytest.raises(SystemExit, match="Rscript is not on PATH"):
        __main__.main()


@pytest.mark.parametrize(
    ("link", "log_cdf"), [("logit", special.log_expit), ("probit", special.log_ndtr)]
)
def test_an_outcome_that_the_model_rules_out_counts_in_full(link, log_cdf):
    d = {"x": np.array([-1, 0, 1, -40.0]), "s": np.array([200, 5000, 9800, 1])}
    d["f"] = np.array([9800, 5000, 200, 0])
    fit = glm("cbind(s, f) ~ x", d, family=f"binomial('{link}')")
    eta = fit.predict().to_numpy()
    ways = stats.binom.logpmf(d["s"], d["s"] + d["f"], 0.5)
    ways += (d["s"] + d["f"]) * np.log(2)
    assert fit.loglik == pytest.approx(
        np.sum(ways + d["s"] * log_cdf(eta) + d["f"] * log_cdf(-eta))
    )
    assert np.square(fit.residuals()).sum() == pytest.approx(fit.deviance)
    with large_path(block_rows=2):
        assert fit.update().deviance == pytest.approx(fit.deviance)


def test_the_negative_binomial_deviance_keeps_its_digits_at_a_huge_mean():
    found = NegativeBinomial(0.5).unit_deviance(np.array([0.0]), np.array([1e30]))
    assert found == pytest.approx(np.log(2e30))


def test_gls_learns_bases_from_the_rows_that_it_keeps(d):
    formula, d.loc[:30, "y"] = "y ~ poly(x, 2) + ns(z, 3) + I(t - mean(t))", np.nan
    fit, on_complete_rows = gls(formula, d), gls(formula, d.dropna())
    np.testing.assert_allclose(fit.coef, on_complete_rows.coef)
    np.testing.assert_allclose(fit.predict(d), on_complete_rows.predict(d))
