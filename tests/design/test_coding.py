import numpy as np
import pandas as pd
import pytest

from glmlite import lm, model_matrix
from glmlite.errors import DataError, LimitError, ModelError


@pytest.mark.parametrize(
    ("formula", "names"),
    [
        ("~ g", "(Intercept) gb gc"),
        ("~ 0 + g + ordered(g)", "ga gb gc ordered(g).L ordered(g).Q"),
        ("~ g:x", "(Intercept) ga:x gb:x gc:x"),
        ("~ x + x:g", "(Intercept) x x:gb x:gc"),
        ("~ g / I(x>5)", "(Intercept) gb gc ga:I(x>5)TRUE gb:I(x>5)TRUE gc:I(x>5)TRUE"),
    ],
)
def test_columns_are_named_and_coded_as_in_r(d, formula, names):
    assert [name.replace(" ", "") for name in model_matrix(formula, d)] == names.split()


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ("contr.sum", [[1, 0], [0, 1], [-1, -1]]),
        ("contr.helmert", [[-1, -1], [1, -1], [0, 2]]),
        ("contr.SAS", [[1, 0], [0, 1], [0, 0]]),
        ("contr.poly", np.array([[-1, 1], [0, -2], [1, 1]]) / np.sqrt([2, 6])),
        ([[1], [0], [-1]], [[1], [0], [-1]]),
    ],
)
def test_contrasts(request_, expected):
    matrix = model_matrix("~ g", {"g": list("abc")}, contrasts={"g": request_})
    np.testing.assert_allclose(matrix.iloc[:, 1:], expected, atol=1e-15)


def test_polynomial_contrasts_stay_orthonormal_with_many_levels():
    matrix = model_matrix("~ ordered(k)", {"k": range(80)}).iloc[:, 1:].to_numpy()
    np.testing.assert_allclose(matrix.T @ matrix, np.eye(79), atol=1e-13)


def test_a_frame_of_contrasts_names_the_columns():
    coding = pd.DataFrame({"_trend": [-1, 0, 1], "_bend": [1, -2, 1]})
    assert list(model_matrix("~ g", {"g": list("abc")}, contrasts={"g": coding}))[1] == "g_trend"


@pytest.mark.parametrize(
    ("contrasts", "message"),
    [
        ({"gg": "contr.sum"}, "Did you mean 'g'"),
        ({"x": "contr.sum"}, "not a factor"),
        ({"g": "contr.summ"}, "Unknown contrasts"),
        ({"g": np.eye(2)}, "3 levels"),
        ("contr.sum", "must map factors"),
    ],
)
def test_bad_contrasts_are_named(d, contrasts, message):
    with pytest.raises(ModelError, match=message):
        lm("y ~ g + x", d, contrasts=contrasts)


def test_a_factor_with_one_level_is_refused(d):
    with pytest.raises(DataError, match="g has only one level"):
        lm("y ~ g", d, subset="g == 'a'")


@pytest.mark.parametrize("term", ["id", "ordered(id)", "a:b"])
def test_too_many_columns_are_refused_by_term(term):
    k = np.arange(30_000)
    data = {"y": k, "id": k.astype(str), "a": (k % 199).astype(str), "b": (k % 211).astype(str)}
    with pytest.raises(LimitError) as refusal:
        lm(f"y ~ {term}", data)
    assert f"the term {term} " in str(refusal.value)


def test_the_response_on_the_right_is_dropped_with_a_warning(d):
    with pytest.warns(UserWarning, match="response y is also on the right"):
        assert list(lm("y ~ y + x", d).coef.index) == ["(Intercept)", "x"]


def test_polynomial_contrasts_of_many_levels_are_orthonormal_polynomials():
    level = np.arange(400.0)
    columns = model_matrix("~ ordered(k)", {"k": level}).to_numpy()[:, 1:]
    np.testing.assert_allclose(columns.T @ columns, np.eye(399), atol=1e-11)
    cubic = model_matrix("~ poly(k, 3)", {"k": level}).to_numpy()[:, 1:]
    np.testing.assert_allclose(columns[:, :3], cubic, atol=1e-11)


def test_full_contrasts_of_many_levels_give_the_same_fit():
    rng = np.random.default_rng(0)
    d = {"k": np.arange(1000) % 200, "x": rng.normal(size=1000), "y": rng.normal(size=1000)}
    ordered, plain = (lm(f"y ~ {kind}(k) * x", d) for kind in ("ordered", "factor"))
    np.testing.assert_allclose(ordered.fitted, plain.fitted, atol=1e-8)
