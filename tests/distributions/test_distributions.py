import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from glmlite import distributions as dist
from glmlite.errors import ModelError

RECORDED = (Path(__file__).parents[1] / "fixtures" / "distributions.tsv").read_text().splitlines()
LAWS = {
    "norm": (3, 2),
    "lnorm": (1, 0.5),
    "logis": (1, 2),
    "unif": (1, 4),
    "exp": (3,),
    "gamma": (3, 2),
    "weibull": (1.5, 3),
    "beta": (2, 5),
    "t": (7,),
    "chisq": (3,),
    "f": (3, 12),
    "pois": (2.5,),
    "binom": (10, 0.3),
    "nbinom": (2, 0.4),
}
COUNTS = ["pois", "binom", "nbinom"]


def keywords(r_arguments):
    pairs = (pair.split("=") for pair in r_arguments.replace("lambda", "lambda_").split(", "))
    return {
        name.replace(".", "_"): value == "TRUE" if value.isupper() else float(value)
        for name, value in pairs
    }


@pytest.mark.parametrize("line", RECORDED, ids=lambda line: " ".join(line.split("\t")[:2]))
def test_equals_r_on_arrays_and_scalars(line):
    name, arguments, first, expected = line.split("\t")
    function, options = getattr(dist, name), keywords(arguments)
    first, expected = (np.array(text.split(", "), dtype=float) for text in (first, expected))
    # R itself computes these to fewer digits.
    rtol = 1e-5 if "tukey" in name or "ncp" in options else 1e-9
    assert_allclose(function(first, **options), expected, rtol=rtol, atol=1e-300)
    singly = [function(float(value), **options) for value in first]
    assert {type(value) for value in singly} == {float}
    assert_allclose(singly, expected, rtol=rtol, atol=1e-300)


@pytest.mark.parametrize("name", ["norm", "lnorm", "logis", "exp", "gamma", "t", "chisq", "f"])
def test_upper_log_quantile_inverts_the_tail_past_underflow(name):
    log_p = np.array([-1e-40, -0.1, -5, -100, -900])
    options = {"lower_tail": False, "log_p": True}
    x = getattr(dist, "q" + name)(log_p, *LAWS[name], **options)
    assert_allclose(getattr(dist, "p" + name)(x, *LAWS[name], **options), log_p, rtol=1e-9)


@pytest.mark.parametrize("name", COUNTS)
@pytest.mark.parametrize("lower_tail", [True, False])
def test_count_quantile_leads_back_to_the_count(name, lower_tail):
    counts = np.arange(10)
    p = getattr(dist, "p" + name)(counts, *LAWS[name], lower_tail=lower_tail)
    assert_array_equal(getattr(dist, "q" + name)(p, *LAWS[name], lower_tail=lower_tail), counts)


@pytest.mark.parametrize("name", LAWS)
def test_draws_repeat_and_follow_the_law(name):
    draw = getattr(dist, "r" + name)
    values = draw(20_000, *LAWS[name], seed=1)
    assert_array_equal(values, draw(20_000, *LAWS[name], seed=1))
    for cut in getattr(dist, "q" + name)([0.1, 0.5, 0.9], *LAWS[name]):
        expected = getattr(dist, "p" + name)(cut, *LAWS[name])
        assert np.mean(values <= cut) == pytest.approx(expected, abs=0.015)


@pytest.mark.parametrize("name", LAWS)
@pytest.mark.parametrize("prefix", "dpq")
def test_bad_values_give_nan_only_where_they_are(prefix, name):
    function, (*others, last) = getattr(dist, prefix + name), LAWS[name]
    values = function([0.5, 0.5, 0.5, np.nan], *others, [last, -1, np.nan, last])
    assert np.isnan(values).tolist() == [False, True, True, True]


def test_single_points():
    assert dist.dpois([0, 1], 0).tolist() == [1, 0]
    assert dist.dbinom([2, 3], 3, 1).tolist() == [0, 1]
    assert dist.pnorm([0, 1, 2], 1, 0).tolist() == [0, 1, 1]
    assert dist.rnorm(4, mean=[1, 2], sd=0).tolist() == [1, 2, 1, 2]


def test_huge_parameters_keep_their_digits():
    assert dist.dpois(1e12, 1e12) == pytest.approx((2e12 * math.pi) ** -0.5, rel=1e-12, abs=0)
    assert dist.qchisq(1e-20, 1e7) == pytest.approx(9958634.06501, rel=1e-11)


@pytest.mark.parametrize("df", [1, 2, 10, 500, math.inf])
def test_range_of_two_means_is_t(df):
    q = np.array([0.1, 3, 12, 30])
    expected = 2 * dist.pt(q / math.sqrt(2), df, lower_tail=False)
    assert_allclose(dist.ptukey(q, 2, df, lower_tail=False), expected, rtol=1e-8)


@pytest.mark.parametrize("lower", [True, False])
def test_a_range_has_one_tail_whatever_is_asked_beside_it(lower):
    q, means, df = np.array([3.1, 3.2, 0.4, 3.1, 3.1]), [4, 4, 4, 5, 4], [20, 20, 20, 20, 1e9]
    alone = [dist.ptukey(*case, lower_tail=lower) for case in zip(q, means, df, strict=True)]
    assert_allclose(dist.ptukey(q, means, df, lower_tail=lower), alone, rtol=1e-14)


def test_broadcasts_and_takes_series():
    assert dist.pt(pd.Series([1, 2, 3]), [[4], [5]], log_p=True).shape == (2, 3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: dist.dgamma(1, 2, rate=2, scale=2), "rate or scale"),
        (lambda: dist.dnbinom(1, 2), "prob or mu"),
        (lambda: dist.pnorm("high"), "numbers"),
        (lambda: dist.rnorm(-1), "number of values"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ModelError, match=message):
        call()
