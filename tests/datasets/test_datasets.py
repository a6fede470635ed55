import pandas as pd
import pytest

from glmlite import datasets


@pytest.mark.parametrize(
    ("name", "columns", "rows"),
    [
        ("dataIQ", ["iq", "perf"], 5),
        ("line", ["x", "y"], 30),
        ("counts", ["x", "n"], 30),
        ("heights", ["height"], 18),
    ],
)
def test_layout(name, columns, rows):
    data = getattr(datasets, name)
    assert list(data.columns) == columns
    assert data.index.equals(pd.RangeIndex(rows))
    assert name in dir(datasets)


def test_each_access_is_fresh():
    first = datasets.dataIQ
    first["iq"] = 0
    assert datasets.dataIQ["iq"].mean() == pytest.approx(114.4)


def test_unknown_name_lists_the_sets():
    with pytest.raises(AttributeError, match="dataIQ"):
        _ = datasets.iris
