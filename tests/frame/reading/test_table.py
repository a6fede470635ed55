import pickle

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from glmlite.errors import DataError
from glmlite.frame.reading.opening import open_table, read_data


def save(frame, path):
    (frame.to_csv if path.suffix == ".csv" else frame.to_parquet)(path, index=False)
    return path


@pytest.fixture
def frame():
    rows = np.arange(5000)
    return pd.DataFrame(
        {
            "x": rows / 7,
            "X": pd.array([*rows[:-1], None], dtype="Int64"),
            'it\'s "g"': ["b'"] * 4998 + [None, "a"],
            "ok": pd.array([True, False] * 2499 + [True, None], dtype="boolean"),
        }
    )


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize("rows", [700, 2048])
def test_chunks_of_many_files_keep_values_and_order(tmp_path, frame, suffix, rows):
    save(frame[:3000], tmp_path / f"part2.{suffix}")
    save(frame.iloc[3000:, ::-1], tmp_path / f"part10.{suffix}")
    table = pickle.loads(pickle.dumps(open_table(tmp_path / f"*.{suffix}")))
    assert table.streamable
    assert table.columns == tuple(frame.columns)
    assert table.size_bytes == sum(path.stat().st_size for path in tmp_path.iterdir())
    expected = frame.astype({"X": float})
    assert_frame_equal(table.read(), expected, check_exact=True)
    assert table.read(["ok", "x"]).columns.tolist() == ["ok", "x"]
    chunks = list(table.chunks(table.columns, rows))
    assert max(map(len, chunks)) <= rows
    assert_frame_equal(pd.concat(chunks).astype(expected.dtypes), expected)
    assert sum(map(len, table.chunks([], rows))) == len(frame)


def test_fault_in_an_unused_column_does_not_matter(tmp_path):
    (tmp_path / "d.csv").write_text("x,y\n1,2\n3,oops\n")
    assert open_table(tmp_path / "d.csv").read(["x"])["x"].tolist() == [1, 3]


def test_change_after_opening_is_refused(tmp_path, frame):
    table = open_table(save(frame, tmp_path / "d.parquet"))
    save(frame[:10], tmp_path / "d.parquet")
    with pytest.raises(DataError, match=r"d\.parquet has changed"):
        next(table.chunks(["x"], 100))


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize(
    ("other", "message"), [({"y": [1]}, "'x' is in only one"), ({"x": ["a"]}, "not of one type")]
)
def test_files_that_disagree(tmp_path, suffix, other, message):
    save(pd.DataFrame({"x": [1]}), tmp_path / f"a.{suffix}")
    save(pd.DataFrame(other), tmp_path / f"b.{suffix}")
    with pytest.raises(DataError, match=message):
        read_data(tmp_path / "*")


def test_bad_paths(tmp_path, frame):
    save(frame, tmp_path / "trial.csv")
    (tmp_path / "old.xls").touch()
    for path, message in [
        (f"file://{tmp_path}/trial.csv", "Only local files"),
        (tmp_path, "folder"),
        (tmp_path / "trail.csv", "Did you mean 'trial.csv'"),
        (tmp_path / "old.xls", "must end in"),
    ]:
        with pytest.raises(DataError, match=message):
            read_data(path)


@pytest.mark.parametrize("title", ["Trial\n", "Trial,\n,\n"])
def test_titled_file_streams(tmp_path, title):
    (tmp_path / "d.csv").write_text(title + "x,y\n1,2\n3,4\n")
    table = open_table(tmp_path / "d.csv")
    assert table.streamable
    assert table.read()["x"].tolist() == [1, 3]
