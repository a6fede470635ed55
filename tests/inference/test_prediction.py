"""Standard errors of each term's share of a prediction, against R's `predict`."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from glmlite import glm, lm
from glmlite.errors import ModelError

D = {
    "y": [2, 3, 6, 7, 8, 9, 10, 12, 15, 4],
    "x": np.array([1, 4, 2, 8, 5, 7, 3, 9, 6, 2]) + 1000,
    "g": list("abcabcabcc"),
    "w": [1, 2, 1, 3, 1, 2, 1, 1, 2, 1],
}


@pytest.mark.parametrize(
    ("fit", "effects", "errors"),
    [
        (lm("y ~ x + g", D, weights="w"), [-1.06696231, -1.44781966], [0.570271696, 1.84711730]),
        (lm("y ~ 0 + x + g", D), [1032.40741, -1027.31276], [464.309473, 465.470855]),
        (
            glm("y ~ x * g", D, family="poisson"),
            [-0.0843455537, -46.7917625, 46.3848684],
            [0.0907971818, 76.3567938, 76.0615084],
        ),
    ],
)
def test_terms_with_standard_errors(fit, effects, errors):
    found = fit.predict({"x": [1003.5], "g": ["b"]}, type="terms", se_fit=True)
    assert_allclose(found["fit"].iloc[0], effects, rtol=1e-7)
    assert_allclose(found["se.fit"].iloc[0], errors, rtol=1e-4 if fit.kind == "glm" else 1e-8)


def test_a_term_with_no_effect_has_no_standard_error():
    found = lm("y ~ x + g", D).predict({"x": [1, 2], "g": ["a", None]}, type="terms", se_fit=True)
    assert found.isna().sum(axis=1).tolist() == [0, 4]


def test_terms_have_no_intervals():
    with pytest.raises(ModelError, match="no intervals"):
        lm("y ~ x", D).predict(type="terms", interval="confidence")
