import datetime
import decimal
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from glmlite.errors import DataError
from glmlite.frame import Data, caller_name
from glmlite.frame.coercion import numbers, texts

COLUMNS = {
    "x": [1.5, None, 3.0],
    "k": [1, None, 3],
    "flag": [True, None, False],
    "money": [decimal.Decimal("1.5"), None, decimal.Decimal("3.0")],
    "day": [datetime.date(1970, 1, 3), None, datetime.date(1971, 1, 1)],
    "moment": [datetime.datetime(1970, 1, 1, 1), None, datetime.datetime(1970, 1, 2)],
    "lapse": [datetime.timedelta(minutes=1), None, datetime.timedelta(0)],
    "g": ["Banana", None, "apple"],
}
SOURCES = {
    "dict": dict,
    "pandas": pd.DataFrame,
    "objects": lambda columns: pd.DataFrame(columns, dtype=object),
    "nullable": lambda columns: pd.DataFrame(columns).convert_dtypes(),
    "arrow-backed": lambda columns: pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": pl.DataFrame,
    "lazy": pl.LazyFrame,
    "polars series": lambda columns: pl.DataFrame(columns).to_dict(),
    "arrow": pa.table,
}


@pytest.mark.parametrize("copies", [1, 100])
@pytest.mark.parametrize("source", SOURCES)
def test_every_source_gives_the_same_columns(source, copies):
    table = SOURCES[source]({name: column * copies for name, column in COLUMNS.items()})
    data = pickle.loads(pickle.dumps(Data.capture(table)))
    expected = {"x": (1.5, 3), "k": (1, 3), "flag": (1, 0), "money": (1.5, 3), "day": (2, 365)}
    for name, (first, last) in (expected | {"moment": (3600, 86400), "lapse": (60, 0)}).items():
        np.testing.assert_equal(numbers(data.column(name))[:3], [first, np.nan, last])
    assert data.column("g").levels == ("apple", "Banana")
    assert texts(data.column("g")[:3]) == COLUMNS["g"]


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame({"g": pd.Categorical(["a", None, "z"], ["z", "m", "a"])}),
        pl.DataFrame({"g": ["a", None, "z"]}, schema={"g": pl.Enum(["z", "m", "a"])}),
        pa.table({"g": pa.DictionaryArray.from_arrays([2, None, 0], ["z", "m", "a"])}),
    ],
)
def test_declared_levels_keep_their_order(table):
    factor = Data.capture(table).column("g")
    assert (factor.levels, factor.codes.tolist()) == (("z", "m", "a"), [2, -1, 0])


def test_later_changes_do_not_reach_the_snapshot():
    array = np.arange(3.0)
    table = pd.DataFrame({"x": array.copy()})
    snapshots = [Data.capture(table), Data.capture({"x": array})]
    table.loc[0, "x"] = array[0] = 9
    assert [data.column("x")[0] for data in snapshots] == [0, 0]


def test_names_are_found_by_identity():
    trial = pd.DataFrame({"x": [1.0]})
    assert Data.capture(trial).name == "trial"
    assert Data.capture(trial.copy()).name == "data"
    assert caller_name(object()) is None


def test_kept_values_win_and_new_names_come_from_the_new_caller():
    def first(k):
        data = Data.capture(None)
        data.from_caller("k")
        return data

    def second(data, k, j):
        again = Data.capture(data)
        return again.from_caller("k")[0], again.from_caller("j")[0]

    data = first(k=2)
    assert second(data, k=3, j=4) == (2, 4)
    assert data.from_caller("j") is None
    assert data.from_caller("np") is None


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ([1, 2], "not list"),
        ({"x": [1, 2], "y": [1]}, "'y' has 1"),
        (pd.DataFrame({"x": [1, "n/a"]}), "'x' holds.*n/a"),
        (pd.DataFrame({"x": [1j]}), "'x' holds"),
        (pl.DataFrame({"x": [[1], [2, 3]]}), "'x' holds"),
        (pd.DataFrame([[1, 2]], columns=["x", "x"]), "several columns"),
    ],
)
def test_refusals(table, message):
    with pytest.raises(DataError, match=message):
        Data.capture(table).column("x")


@pytest.mark.parametrize("rows", [30, 3000])
@pytest.mark.parametrize("convert", [pl.DataFrame, pa.table])
def test_text_and_nulls_read_the_same_at_any_length(convert, rows):
    columns = {"g": ["b", None, "a"] * (rows // 3), "x": [1.0, 2.0, None] * (rows // 3)}
    data = Data.capture(convert(columns))
    assert data.column("g").levels == ("a", "b")
    assert data.column("g").codes[:3].tolist() == [1, -1, 0]
    np.testing.assert_array_equal(data.column("x")[:3], [1, 2, np.nan])


@pytest.mark.parametrize("column", [pl.Series, lambda ids: pd.array(ids, "Int64")])
def test_long_integers_that_merge_as_floats_give_a_warning(column):
    with pytest.warns(UserWarning, match="'id' has missing values, and integers too long"):
        Data.capture({"id": column([2**60, 2**60 + 1, None])})
