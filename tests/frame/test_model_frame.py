import pickle

import numpy as np
import pandas as pd
import pytest

from glmlite.errors import DataError, GlmliteWarning
from glmlite.formula import model_terms, parse
from glmlite.frame import Data, model_frame

TABLE = pd.DataFrame(
    {
        "y": [1.0, 2, 3, 4, 5, 6],
        "x": [2.0, np.nan, 1, 8, 4, 7],
        "w": [1.0, 1, 0, 2, 3, 1],
        "g": ["a", "b", "c", "a", "d", "d"],
        "o": pd.Categorical(list("lhlhlh"), ["l", "h"], ordered=True),
    },
    index=list("uvwxyz"),
)


def frame_of(formula, table=TABLE, **options):
    data = Data.capture(table)
    return model_frame(model_terms(formula, data.columns), data, **options)


def test_missing_and_weightless_rows_go_and_then_their_levels():
    frame = frame_of("y ~ g + x - x", weights="w")
    assert (frame.n, frame.n_missing, frame.row_names()) == (4, 1, list("uxyz"))
    assert frame.values["g"].levels == ("a", "d")
    assert frame.weights.tolist() == [1, 2, 3, 1]


def test_complete_columns_are_not_copied():
    frame = frame_of("y ~ w")
    assert frame.positions is None
    assert np.shares_memory(frame.values["w"], frame.data.column("w"))


def test_exclude_pads_and_keep_drops_more():
    frame = frame_of("y ~ x + g", subset="y < 6", na_action="exclude")
    frame = frame.keep(frame.values["y"] != 3)
    expected = pd.Series([1, np.nan, np.nan, 4, 5], index=list("uvwxy"))
    pd.testing.assert_series_equal(frame.label(frame.values["y"]), expected)
    assert (frame.n_missing, frame.values["g"].levels) == (1, ("a", "d"))
    assert frame.evaluate("w").tolist() == [1, 2, 3]


def test_default_rows_are_numbered_from_one():
    assert frame_of("y ~ x", TABLE.reset_index(drop=True)).row_names() == list("13456")


@pytest.mark.parametrize(
    ("subset", "y", "n_missing"),
    [
        ("x > 3", [4, 5, 6], 1),
        ("1:2", [1, 2], 0),
        ("-c(1, 6)", [2, 3, 4, 5], 0),
        ([0, 0, 5], [1, 1, 6], 0),
        ((TABLE.y > 4).iloc[::-1], [5, 6], 0),
    ],
)
def test_subset(subset, y, n_missing):
    frame = frame_of("y ~ 1", subset=subset)
    assert (frame.values["y"].tolist(), frame.n_missing) == (y, n_missing)


def test_offsets_add_up_and_extras_lose_rows():
    frame = frame_of("y ~ offset(w)", offset=TABLE.y.iloc[::-1], extras={"t": parse("x")})
    assert frame.offset.tolist() == [2, 3, 6, 8, 7]
    assert frame.extras["t"].tolist() == [2, 1, 8, 4, 7]


def test_logicals_and_responses():
    frame = frame_of("y > 3 ~ I(y > 0)")
    assert frame.values["y > 3"].tolist() == [0, 0, 0, 1, 1, 1]
    assert frame.values["I(y > 0)"].levels == ("FALSE", "TRUE")
    assert frame_of("o ~ 1", subset="o == 'h'").values["o"].levels == ("l", "h")


def test_dates_compare_with_text():
    table = {"y": [1, 2, 3], "t": pd.date_range("2024-01-01", periods=3, tz="UTC")}
    frame = frame_of("y ~ I(t - min(t))", table, subset="t > '2024-01-01'")
    assert frame.values["I(t - min(t))"].tolist() == [86400, 172800]


def test_variables_from_the_caller():
    frame = frame_of("TABLE$y ~ TABLE[['x']]", None)
    assert frame.row_names() == list("uwxyz")
    assert frame.for_new_data({"x": 3}).values['TABLE[["x"]]'].tolist() == [3]
    frame = frame_of("y ~ I(y - mean(TABLE$y))", TABLE.head(2))
    assert frame.values["I(y - mean(TABLE$y))"].tolist() == [-2.5, -1.5]


def test_nan_from_a_function_is_reported():
    with pytest.warns(GlmliteWarning, match=r"log\(y - 2.5\)"):
        assert frame_of("w ~ log(y - 2.5)").n_missing == 2


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("y ~ log(w)", {}, r"'log\(w\)' is infinite in the row with index 'w'"),
        ("y ~ 1", {"weights": "w - 1"}, "weights must not be negative"),
        ("y ~ 1", {"weights": "1 / w"}, "'weights' is infinite"),
        ("y ~ 1", {"weights": "g"}, "weights.*text"),
        ("y ~ 1", {"weights": [1, 2]}, "'weights' has 2 values"),
        ("y ~ 1", {"weights": pd.Series(1.0, list("abcdef"))}, "index of 'weights'"),
        ("y ~ 1", {"weights": "0"}, "no complete rows"),
        ("y ~ x", {"na_action": "fail"}, "'x' is missing"),
        ("y ~ x", {"subset": "y == 2"}, "no complete rows.*'x'"),
        ("y ~ x", {"subset": "y > 9"}, "no rows"),
        ("y ~ x", {"subset": [0, 1, 1, 0, 1, 1]}, "Make it logical"),
        ("y ~ x", {"subset": [6]}, "from 0 to 5"),
    ],
)
def test_refusals(formula, options, message):
    with pytest.raises(DataError, match=message):
        frame_of(formula, **options)


def test_huge_values_are_not_taken_for_infinite():
    assert frame_of("y ~ I(w * 1e300)").n == 6


@pytest.mark.parametrize(
    "term",
    [
        "I(y - mean(y[w > 0]))",
        "I(scale(log(y))^2)",
        "poly(scale(y), 3)[, 2]",
        "ns(y, 3)[, 1]",
        "bs(y, 4)[, 4]",
        "as.numeric(cut(y, quantile(y), include.lowest = TRUE))",
        "as.numeric(cut(y, 3))",
        "as.numeric(factor(g, levels = rev(unique(g))))",
        "as.numeric(factor(w))",
        "as.numeric(o)",
    ],
)
def test_new_data_gets_the_state_of_the_fit(term):
    frame = pickle.loads(pickle.dumps(frame_of(f"w ~ {term}")))
    new = frame.for_new_data(TABLE.tail(2).astype({"o": str, "w": int}))
    np.testing.assert_allclose(new.values[term], frame.values[term][-2:])


def test_new_data_keeps_every_row_and_needs_only_the_predictors():
    frame = frame_of("y ~ . - o - w", offset="log(y)")
    new = frame.for_new_data({"x": [np.nan, 1], "g": ["d", None], "y": 1})
    assert (new.n, new.values["g"].codes.tolist(), new.offset.tolist()) == (2, [2, -1], [0, 0])


@pytest.mark.parametrize(
    ("formula", "new", "message"),
    [
        ("y ~ g", {"g": ["zeta"]}, "'g'.*zeta"),
        ("y ~ g + x", {"g": ["b"], "x": [1]}, "new levels.*'b'"),
        ("y ~ as.numeric(factor(w))", {"w": [9]}, "new levels.*'9'"),
        ("y ~ I(o > 'l')", {"o": ["m"]}, "new levels.*'m'"),
        ("y ~ g", {"g": [1]}, "'g' has changed type"),
        ("y ~ x", {"x": ["1"]}, "'x' has changed type"),
        ("y ~ x + w", {"x": [1]}, "no column 'w'"),
        ("y ~ TABLE$w", {"x": range(6)}, "no column 'w'"),
        ("y ~ cumsum(w)", {"w": [1]}, "other rows"),
        ("y ~ I(1:6)", {"w": range(6)}, "no column"),
    ],
)
def test_new_data_refusals(formula, new, message):
    with pytest.raises(DataError, match=message):
        frame_of(formula).for_new_data(new)


def test_an_array_offset_cannot_apply_to_new_data():
    with pytest.raises(DataError, match="offset was given as an array"):
        frame_of("y ~ w", offset=np.ones(6)).for_new_data(TABLE)


def test_a_base_level_stays_the_base_when_earlier_levels_go():
    factor = frame_of("y ~ C(g, base = 3)", subset="g != 'a'").values["C(g, base = 3)"]
    assert (factor.levels, factor.contrasts) == (("b", "c", "d"), ("contr.treatment", 2))
