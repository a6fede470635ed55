import numpy as np
import pandas as pd
import pytest

from glmlite import glm, lm
from glmlite.errors import EstimabilityWarning

pytestmark = pytest.mark.usefixtures("either_path")


def aliased(fit):
    return list(fit.coef.index[fit.coef.isna()])


@pytest.mark.parametrize(
    ("right", "gone"),
    [
        ("x + z + I(x + z)", ["I(x + z)"]),
        ("I(x + z) + z + x + w", ["x"]),
        ("I(0 * x) + z", ["I(0 * x)"]),
        ("x + I(x/7 + 1 - x/7)", ["I(x/7 + 1 - x/7)"]),
        ("x + I(x + 1e-09 * z)", ["I(x + 1e-09 * z)"]),
        ("x + I(x + 1e-05 * z)", []),
        ("I(x + 1.7e+09) + I(x + 1.7e+09 + w) + w", ["w"]),
        ("g + I(g == 'b')", ['I(g == "b")TRUE']),
    ],
)
def test_the_later_of_dependent_columns_goes(d, right, gone):
    assert aliased(lm(f"y ~ {right}", d)) == gone
    assert aliased(glm(f"count ~ {right}", d, family="poisson")) == gone


def test_an_aliased_column_leaves_the_rest_of_the_fit_alone(d):
    full, reduced = lm("y ~ x + I(2 * x) + g", d), lm("y ~ x + g", d)
    pd.testing.assert_frame_equal(full.summary().coefficients, reduced.summary().coefficients)
    pd.testing.assert_frame_equal(full.anova().to_frame(), reduced.anova().to_frame())


def test_more_columns_than_rows(d):
    fit = lm("y ~ x + z + w + t", d.head(3))
    assert (aliased(fit), fit.df_residual) == (["w", "t"], 0)
    np.testing.assert_allclose(fit.fitted, d.y.head(3))


def test_only_predictions_for_an_empty_cell_are_not_estimable(d):
    empty = (d.g == "a") & (d.h == "u")
    fit = lm("y ~ g * h + x", d[~empty])
    with pytest.warns(EstimabilityWarning):
        assert fit.predict(d).isna().equals(empty)


def test_a_polynomial_with_large_residuals_is_recovered_to_full_precision():
    x = np.arange(21.0)
    # Sixth differences are orthogonal to every quintic, so the answer is exactly all ones.
    noise = np.convolve(np.arange(15) % 4 * 1e5, [1, -6, 15, -20, 15, -6, 1])
    fit = lm("y ~ poly(x, 5, raw = TRUE)", {"x": x, "y": np.polyval(np.ones(6), x) + noise})
    np.testing.assert_allclose(fit.coef, 1, rtol=1e-11)


def test_a_response_far_from_zero_keeps_its_digits(d):
    d = d.assign(y=np.round(d.y * 8) / 8)
    near, far = lm("y ~ g + x", d), lm("I(y + 1e12) ~ g + x", d)
    np.testing.assert_allclose([*far.coef[1:], far.sigma], [*near.coef[1:], near.sigma], rtol=1e-10)
