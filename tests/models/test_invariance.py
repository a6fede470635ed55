"""Things that must not change a fit."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from glmlite import glm, lm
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
