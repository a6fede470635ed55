import datetime
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from glmlite.errors import DataError
from glmlite.frame.reading.opening import read_data

FIXTURES = Path(__file__).parents[2] / "fixtures"


def workbook(folder, merge=None, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        if merge:
            sheet.merge_cells(merge)
    book.save(folder / "book.xlsx")
    return folder / "book.xlsx"


def test_sheet_is_cleaned_like_a_text_file(tmp_path):
    rows = [
        ["Trial"],
        [],
        ["g", "x", "ok", "day"],
        ["a", 0.1 + 0.7, True, datetime.date(2024, 2, 1)],
        [None, " 2.5 ", False, "NA"],
        [],
    ]
    expected = pd.DataFrame(
        {"g": ["a", "a"], "x": [0.1 + 0.7, 2.5], "ok": [True, False], "day": ["2024-02-01", None]}
    )
    assert_frame_equal(read_data(workbook(tmp_path, merge="A4:A5", data=rows)), expected)


@pytest.mark.parametrize(("cell", "message"), [("#DIV/0!", "'x'.*#DIV/0!"), ("=A2", "A3.*formula")])
def test_bad_cell(tmp_path, cell, message):
    with pytest.raises(DataError, match=message):
        read_data(workbook(tmp_path, data=[["x", "y"], [1, 2], [cell, 3]]))


def test_several_sheets_need_a_choice(tmp_path):
    path = workbook(tmp_path, one=[["x"], [1]], notes=[["Read me"]], two=[["x"], [2]])
    with pytest.raises(DataError, match=r"sheet=.*'one', 'two'"):
        read_data(path)
    assert read_data(path, sheet="two")["x"].tolist() == [2]


@pytest.mark.parametrize(("file", "write"), [("d.dta", "to_stata"), ("d.parquet", "to_parquet")])
def test_an_option_that_cannot_apply_is_not_ignored(tmp_path, file, write):
    getattr(pd.DataFrame({"x": [1, -99]}), write)(tmp_path / file)
    with pytest.raises(DataError, match=f"na_values= does not apply to .*{file}"):
        read_data(tmp_path / file, na_values=-99)


def test_stata_labels(tmp_path):
    labels = {"dose": {1: "low", 2: "high"}, "age": {99: "refused"}}
    frame = pd.DataFrame({"dose": [2, 1], "age": [30, 99], "g": ["a", ""]})
    frame.to_stata(tmp_path / "d.dta", value_labels=labels, write_index=False)
    data = read_data(tmp_path / "d.dta")
    assert data["dose"].dtype == pd.CategoricalDtype(["low", "high"])
    assert data["dose"].cat.categories.tolist() == ["low", "high"]
    assert data["age"].tolist() == [30, 99]
    assert data["g"].isna().tolist() == [False, True]


@pytest.mark.parametrize(("file", "name"), [("saved.rds", None), ("saved.RData", "trial")])
def test_r_data_frame(file, name):
    data = read_data(FIXTURES / file, name=name)
    assert data["dose"].cat.categories.tolist() == ["low", "mid", "high"]
    assert data["dose"].cat.codes.tolist() == [0, 2, -1]
    assert data["grade"].dtype == pd.CategoricalDtype(["b", "a"], ordered=True)
    np.testing.assert_array_equal(data[["n", "k", "y"]].iloc[1], [np.nan, 2, np.nan])
    assert data[["ok", "site", "day"]].iloc[1].isna().all()
    assert data[["site", "day"]].iloc[0].tolist() == ["Zürich", pd.Timestamp("2020-02-01")]
    assert data.index.equals(pd.RangeIndex(3))


def test_r_workspace_with_several_frames():
    with pytest.raises(DataError, match=r"name=.*'trial', 'named'\."):
        read_data(FIXTURES / "saved.RData")
    assert read_data(FIXTURES / "saved.RData", name="named").index.tolist() == ["first", "second"]


@pytest.mark.parametrize("suffix", ["xlsx", "dta", "parquet", "rds"])
def test_truncated_file_is_named(tmp_path, suffix):
    path, frame = tmp_path / f"cut.{suffix}", pd.DataFrame({"x": np.arange(300.0)})
    writers = {"xlsx": frame.to_excel, "dta": frame.to_stata, "parquet": frame.to_parquet}
    if suffix in writers:
        writers[suffix](path)
    whole = (path if suffix in writers else FIXTURES / "saved.rds").read_bytes()
    path.write_bytes(whole[:-120])
    with pytest.raises(DataError, match=rf"cut\.{suffix}.*truncated"):
        read_data(path)


def test_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "rdata", None)
    with pytest.raises(DataError, match=r"glmlite\[rdata\]"):
        read_data(FIXTURES / "saved.rds")
