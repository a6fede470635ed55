from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glmlite.errors import FormulaError, GlmliteError, LimitError
from glmlite.formula import model_terms, parse
from glmlite.frame import Data, Evaluator, Factor, Matrix, model_frame
from glmlite.frame.functions import TABLE
from glmlite.frame.functions.elementwise import OPERATORS

FIXTURE = Path(__file__).parents[1] / "fixtures" / "formulas.tsv"
ROWS = [line.split("\t") for line in FIXTURE.read_text().splitlines()]
TABLE_OF_R = pd.DataFrame(
    {
        "x": [2.5, 0.15, 7, 3.25, 1200, 4, 9.5, 6],
        "k": [3, 1, 1, 100000, 2, 1, 1, 1],
        "z": [-1, None, 0, 2, 5, -3, 1, 1],
        "g": ["b", "B", "a b", "_c", "b", "A", "10", "9"],
        "o": pd.Categorical.from_codes([0, 2, 1, 0, 2, 2, 1, 0], ["lo", "mid", "hi"], ordered=True),
    }
)


def evaluate(text, functions=None):
    return Evaluator(Data.capture(TABLE_OF_R, functions)).evaluate(parse(text))


def flat(value):
    if isinstance(value, Factor):
        return np.where(value.codes < 0, np.nan, value.codes + 1)
    return value.columns.ravel() if isinstance(value, Matrix) else value


@pytest.mark.parametrize(("text", "numbers", "levels"), [r[1:] for r in ROWS if r[0] == "value"])
def test_values_match_r(text, numbers, levels):
    value = evaluate(text)
    assert ";".join(getattr(value, "levels", ())) == levels
    expected = [float(number) for number in numbers.replace("NA", "nan").split()]
    np.testing.assert_allclose(flat(value), expected, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("C(g)", None),
        ("C(g, contr.sum)", "contr.sum"),
        ("C(k, Sum)", "contr.sum"),
        ("C(o, helmert)", "contr.helmert"),
        ("C(o, 'contr.SAS')", "contr.SAS"),
        ("C(o, contr.treatment(3, base = 2))", ("contr.treatment", 2)),
        ("C(o, base = 3)", ("contr.treatment", 3)),
        ("C(o, Treatment(reference = 'hi'))", ("contr.treatment", 3)),
        ("C(o, cbind(c(1, -1, 0), c(0, 1, -1)))", [[1, 0], [-1, 1], [0, -1]]),
    ],
)
def test_contrasts_are_recorded(text, expected):
    np.testing.assert_equal(evaluate(text).contrasts, expected)


def test_numpy_spellings():
    np.testing.assert_equal(
        evaluate("np.arctan(np.ceil(x))"), np.arctan(np.ceil(TABLE_OF_R.x.values))
    )
    assert evaluate("np.std(x)")[0] == pytest.approx(np.std(TABLE_OF_R.x.values))


def test_own_functions_get_arrays_that_they_cannot_change():
    shifted = evaluate("f(x, by = 2)", {"f": lambda x, by: np.roll(x, by)})
    np.testing.assert_equal(shifted, np.roll(TABLE_OF_R.x, 2))
    with pytest.raises(FormulaError, match="read-only"):
        evaluate("f(x)", {"f": lambda x: x.sort()})


def test_parameters_come_before_columns_and_are_never_frozen():
    evaluator, node = Evaluator(Data.capture(TABLE_OF_R)), parse("max(x * k)")
    assert [evaluator.numbers(node, {"k": k})[0] for k in (1.0, 2.0)] == [1200, 2400]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("xx", "Did you mean 'x'"),
        ("lgo(x)", "'log'"),
        ("__import__('math')", "no function"),
        ("np.load('file')", "no function"),
        ("log(g)", r"log\(g\).*text"),
        ("g == c('a', 'b')", "%in%"),
        ("x > 1 && z > 1", "use '&'"),
        ("poly(k, 4)", "4 unique"),
        ("poly(x, 1e9)", "degree"),
        ("poly(x, 2, TRUE)", "name the options"),
        ("ns(x, 1e9)", "df"),
        ("cut(x, 1e9)", "intervals"),
        ("cut(x, 2, colour = 1)", "colour"),
        ("relevel(factor(g), 'zz')", "'zz' is not"),
        ("scale(x * 0)", "constant"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(FormulaError, match=message):
        evaluate(text)


@pytest.mark.parametrize(
    "text", ["1:1e12", "rep(x, 1e12)", "rep(x, each = 1e9)", "seq(0, 1, 1e-300)"]
)
def test_huge_vectors_are_refused(text):
    with pytest.raises(LimitError):
        evaluate(text)


def test_deep_and_long_expressions():
    np.testing.assert_equal(evaluate("abs(1 + " * 200 + "k" + ")" * 200), TABLE_OF_R.k.values + 200)
    np.testing.assert_equal(evaluate(" + ".join(["k"] * 5000)), TABLE_OF_R.k.values * 5000)


LEAVES = "x k z g o 0 1 2 -1 0.5 1e300 Inf NA NULL TRUE 'b' sum x[FALSE] cbind(x,z)"
FUNCTIONS = st.sampled_from([name for name in TABLE if name[0].isalpha()])
EXPRESSIONS = st.recursive(
    st.sampled_from(LEAVES.split()),
    lambda inner: (
        st.builds("{}({})".format, FUNCTIONS, st.lists(inner, max_size=3).map(", ".join))
        | st.builds("({} {} {})".format, inner, st.sampled_from(list(OPERATORS)), inner)
        | st.builds("{}[{}]".format, inner, inner)
    ),
    max_leaves=4,
)


@pytest.mark.filterwarnings("ignore::glmlite.errors.GlmliteWarning")
@settings(derandomize=True, max_examples=400, deadline=None)
@given(EXPRESSIONS)
def test_any_expression_is_refused_or_predicts_what_it_fitted(text):
    try:
        frame = model_frame(model_terms(f"x ~ I({text})", []), Data.capture(TABLE_OF_R))
        rows = np.arange(frame.n) if frame.positions is None else frame.positions
        new = frame.for_new_data(TABLE_OF_R.iloc[rows[:2]])
    except GlmliteError:
        return
    for label, value in new.values.items():
        np.testing.assert_allclose(flat(value), flat(frame.values[label][:2]), atol=1e-12)
