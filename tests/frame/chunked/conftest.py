from unittest.mock import patch

import dask
import dask.dataframe as dd
import numpy as np
import pytest

from tests.support import random_frame


@pytest.fixture
def table():
    """Gaps, zero weights, a level only in the last rows, and one only in rows that are dropped."""
    d = random_frame(3, 300).assign(k=np.arange(300) % 4 * 100_000, firm=np.arange(300) % 23)
    d["h"] = d["h"].astype(str)
    d.loc[295:, "g"] = "Last"
    d.loc[[7, 150], ["g", "x"]] = "dropped", np.nan
    d.loc[[20, 21], "g"] = None
    d.loc[[30, 200], "w"] = 0
    d.loc[40, ["yes", "no"]] = 0
    return d


@pytest.fixture
def streaming():
    """Treat any file as large, and read it 128 rows at a time."""
    with (
        patch("glmlite.frame.reading.table.LARGE_BYTES", 0),
        patch("glmlite.frame.chunked.suppliers.MOST_CHUNK_ROWS", 128),
    ):
        yield


@pytest.fixture
def supply(tmp_path, streaming):
    def supplied(d, kind):
        if kind == "dask":
            return dd.from_pandas(d, npartitions=3)
        if kind == "csv":
            d.to_csv(tmp_path / "d.csv", index=False)
            return tmp_path / "d.csv"
        d[:100].to_parquet(tmp_path / "part2.parquet", index=False, row_group_size=70)
        d[100:].to_parquet(tmp_path / "part10.parquet", index=False)
        return str(tmp_path / "*.parquet")

    with dask.config.set(scheduler="synchronous"):
        yield supplied


@pytest.fixture
def no_loading():
    """Make it an error to bring even one whole column into memory."""
    with patch("glmlite.frame.chunked.data.MOST_LOADED_VALUES", 299):
        yield
