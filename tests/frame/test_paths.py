import pickle

import duckdb
import pytest
from pandas.testing import assert_series_equal

from glmlite import lm, open_table
from glmlite.errors import DataError


def test_a_path_goes_wherever_data_does(d, tmp_path):
    path = tmp_path / "d.csv"
    d.to_csv(path, index=False)
    expected = lm("y ~ x + g", d)
    for data in (path, str(path), str(tmp_path / "*.csv"), open_table(path)):
        fit = lm("y ~ x + g", data)
        assert_series_equal(fit.predict(data), expected.fitted)
    path.unlink()
    assert_series_equal(pickle.loads(pickle.dumps(fit)).update(". ~ z").coef, lm("y ~ z", d).coef)


def test_a_small_file_of_very_many_cells_is_streamed(tmp_path):
    path = tmp_path / "d.parquet"
    duckdb.sql("SELECT 1 AS a, 2 AS b, 3 AS c, 4 AS d FROM range(5000000)").to_parquet(str(path))
    assert path.stat().st_size < 1e6
    assert open_table(path).is_large


def test_an_ambiguous_column_matters_only_when_used(tmp_path):
    path = tmp_path / "d.csv"
    path.write_text("x,y,z\n1,2,1\n2,4,2\n3,5,oops\n")
    assert lm("y ~ x", path).coef["x"] == pytest.approx(1.5)
    with pytest.raises(DataError, match=r"'z'.*'oops'"):
        lm("y ~ z", path)
