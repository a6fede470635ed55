"""Seeded data, and a switch for the large-data path."""

from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import numpy as np
import pandas as pd


def random_frame(seed, n=120):
    """Predictors x, z, g and h; weights w; exposure t; and a response for each kind of family."""
    rng = np.random.default_rng(seed)
    g, h = rng.integers(3, size=n), rng.integers(6, size=n)
    x = rng.normal(5, 1, n)
    z = 0.5 * x + rng.normal(size=n)
    eta = 0.2 * (x - 5) - 0.1 * (z - 2.5) + 0.15 * (g - 1)
    trials = rng.integers(5, 20, n)
    yes = rng.binomial(trials, 0.35 * np.exp(eta / 2))
    return pd.DataFrame(
        {
            "x": x,
            "z": z,
            "g": np.array(["a", "b", "c"])[g],
            "h": pd.Categorical.from_codes(h, list("uvwxyz")),
            "w": rng.uniform(0.5, 2, n),
            "t": rng.uniform(1, 3, n),
            "y": 10 + 3 * eta + rng.normal(size=n),
            "count": rng.poisson(8 * np.exp(eta)),
            "spread": rng.poisson(rng.gamma(3, 3 * np.exp(eta))),
            "cost": rng.gamma(20, 0.2 * np.exp(eta / 2)),
            "event": (rng.random(n) < 1 / (1 + np.exp(-2 * eta))).astype(int),
            "yes": yes,
            "no": trials - yes,
        }
    )


@contextmanager
def large_path(block_rows=16, threads=2):
    """Treat any data as large: codes, cross-products, many blocks, threads, nothing kept."""
    settings = {
        "block.LONG_COLUMN": 0,
        "design.LARGE_ENTRIES": 0,
        "layout.FEWEST_CODED_COLUMNS": 1,
        "layout.FEWEST_CODED_SLOPES": 2,
        "rows.MOST_BLOCK_ROWS": block_rows,
        "rows.FEWEST_THREADED_ENTRIES": 0,
        "rows.MOST_KEPT_ENTRIES": 0,
        "threads.thread_count": lambda: threads,
    }
    with ExitStack() as stack:
        for name, value in settings.items():
            stack.enter_context(patch(f"glmlite.design.{name}", value))
        yield
