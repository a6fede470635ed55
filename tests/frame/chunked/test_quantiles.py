from functools import reduce
from unittest.mock import patch

import numpy as np
import pytest
from numpy.testing import assert_allclose

from glmlite.frame.chunked.quantiles import exact_quantiles

rng = np.random.default_rng(0)
SAMPLES = {
    "normal": rng.normal(size=20_000),
    "epoch seconds": 1.7e9 + rng.normal(size=20_000) * 1e-3,
    "mostly zero": rng.normal(size=20_000) * (rng.random(20_000) < 0.3),
    "every magnitude": rng.normal(size=20_000) * 10.0 ** rng.integers(-300, 300, 20_000),
    "sorted": np.arange(20_001.0),
    "one": np.array([-2.5]),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_quantiles_are_exact_with_small_summaries(name):
    values, probabilities, sizes = SAMPLES[name], np.array([0, 0.1, 0.25, 0.5, 0.9, 1]), []

    def passed(tally, add):
        total = reduce(add, map(tally, np.array_split(values, 7)))
        sizes.append(len(total.keys))
        return total

    with patch("glmlite.frame.chunked.quantiles.MOST_BINS", 256):
        found = exact_quantiles(passed, len(values), probabilities)
    assert_allclose(found, np.quantile(values, probabilities), rtol=1e-15)
    assert max(sizes) <= 256
    assert len(sizes) <= 5
