"""Things that must not change a fit."""

from contextlib import nullcontext
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glmlite import glm, gls, lm
from glmlite.errors import LimitError
from tests.support import large_path, random_frame

quick = settings(max_examples=25, derandomize=True, deadline=None, database=None)
frames = st.integers(0, 10_000).map(random_frame)
models = st.sampled_from(
    [
        ("y", None),
        ("count", "poisson"),
        ("cbind(yes, no)", "binomial('probit')"),
        ("cost", "Gamma('log')"),
    ]
)


def fit(model, data, right="x * g + z + h", **options):
    response, family = model
    if family is None:
        return lm(f"{response} ~ {right}", data, weights="w", **options)
    return glm(f"{response} ~ {right}", data, family=family, weights="w", **options)


def assert_same_fit(first, second, rtol=1e-8):
    assert first.df_residual == second.df_residual
    np.testing.assert_allclose(first.loglik, second.loglik, rtol=rtol)
    bands = [model.predict(se_fit=True).sort_index() for model in (first, second)]
    np.testing.assert_allclose(*bands, rtol=rtol, atol=rtol)


@quick
@given(models, frames, st.integers(0, 100))
def test_row_order(model, d, seed):
    assert_same_fit(fit(model, d), fit(model, d.sample(frac=1, random_state=seed)))


@quick
@given(models, frames, st.integers(-12, 12))
def test_rescaling_a_predictor(model, d, exponent):
    assert_same_fit(fit(model, d), fit(model, d.assign(x=d.x * 10.0**exponent)))


@quick
@given(models, frames, st.integers(0, 9), st.sampled_from(["x * g + z", "0 + g + x", "x * z"]))
def test_shifting_a_predictor(model, d, exponent, right):
    d = d.assign(x=np.round(30 * d.x))
    shifted = d.assign(x=d.x + 1.75 * 10**exponent)
    assert_same_fit(fit(model, d, right), fit(model, shifted, right), rtol=1e-5)


@quick
@given(models, frames, st.sampled_from(["contr.sum", "contr.helmert", "contr.poly", "contr.SAS"]))
def test_choice_of_contrasts(model, d, scheme):
    assert_same_fit(fit(model, d), fit(model, d, contrasts={"g": scheme, "h": scheme}))


@quick
@given(models, frames, st.integers(20, 130), st.integers(1, 4), st.booleans())
def test_block_size_and_threads_change_nothing_printed(model, d, block_rows, threads, aliased):
    def printed():
        result = fit(model, d, "x * g + z + h" + " + I(x - z)" * aliased)
        return str(result.summary()), str(result.anova())

    plain = printed()
    with large_path(block_rows, threads):
        assert printed() == plain


@pytest.mark.parametrize("columns", [1, 50])
@pytest.mark.parametrize("unit", [1e-300, 1e-200, 1e-162, 1e200])
def test_a_predictor_too_small_or_large_to_square(unit, columns):
    rng = np.random.default_rng(1)
    d = {f"x{index}": rng.normal(size=200) for index in range(columns)}
    d["y"] = d["x0"] + rng.normal(size=200)
    expected = lm("y ~ .", d).summary().coefficients["t value"]
    for path in (nullcontext, large_path):
        with path():
            table = lm("y ~ .", {**d, "x0": d["x0"] * unit}).summary().coefficients
        np.testing.assert_allclose(table["t value"], expected, rtol=1e-10)


@pytest.mark.parametrize("fitter", [lm, gls, glm, partial(glm, family="Gamma('log')")])
@pytest.mark.parametrize(
    ("y", "cause"),
    [
        (np.array([1, 3, 2, 5]) * 1e-200, "too small"),
        (np.array([1, 3, 2, 5]) * 1e200, "too large"),
        ([1, 3, 2, np.finfo(float).max], "too large"),
    ],
)
def test_a_response_too_small_or_large_to_square_is_refused(fitter, y, cause):
    with pytest.raises(LimitError, match=f"response y is {cause}"):
        fitter("y ~ x", {"y": y, "x": [1, 2, 3, 4]})


def test_an_ordinary_response_is_not_blamed_for_other_extremes():
    d = {"y": [1, 3, 2, 5, 4, 7], "x": [1, 2, 3, 4, 5, 6], "u": [1.7e308, 2, 3, 4, 5, 6]}
    plain, weighted = (lm("y ~ x", d, weights=[w] * 6).summary().coefficients for w in (1, 1e-280))
    np.testing.assert_allclose(weighted, plain)
    with pytest.raises(LimitError, match="'u' is too large"):
        lm("y ~ u", d)
    with pytest.raises(LimitError, match="'offset' is too large"):
        lm("y ~ 1", d, offset="1e200 * x")


@pytest.mark.parametrize("family", ["gaussian('log')", "Gamma('log')", "Gamma", "inverse.gaussian"])
@pytest.mark.parametrize("unit", [1e-58, 1e58])
def test_the_units_of_a_response_within_the_limit(family, unit):
    d = random_frame(1)
    tables = (
        glm("cost ~ x", data, family=family).summary().coefficients
        for data in (d, d.assign(cost=d["cost"] * unit))
    )
    np.testing.assert_allclose(*(table.loc["x", "t value"] for table in tables), rtol=1e-3)
