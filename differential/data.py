"""Random predictors: unbalanced, incomplete, and on any scale."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
import pandas as pd
from numpy.random import Generator

from glmlite.arrays import Floats

T = TypeVar("T")


def pick(rng: Generator, choices: Sequence[T]) -> T:
    return choices[int(rng.integers(len(choices)))]


def rounded(values: Floats) -> Floats:
    """To six significant digits, as if read from a file."""
    return np.array([float(f"{value:.6g}") for value in values])


def row_count(rng: Generator) -> int:
    """3 to 500, evenly on a log scale, with most of the tiniest drawn again."""
    low = 3 if rng.random() < 0.3 else 15
    return int(np.exp(rng.uniform(np.log(low), np.log(501))))


def unit(rng: Generator) -> float:
    """Usually 1, and otherwise a power of ten from 1e-8 to 1e8."""
    return 1.0 if rng.random() < 0.7 else 10.0 ** int(rng.integers(-8, 9))


def predictors(rng: Generator, n: int) -> pd.DataFrame:
    """Numbers x, z, p and k; their sum s; factors g, h, o and b; weights w and m; exposure t."""

    def levels(names: Sequence[str]) -> list[str]:
        used = names[: int(rng.integers(2, len(names) + 1))]
        return list(rng.choice(used, n, p=rng.dirichlet(np.full(len(used), 5.0))))

    z, k = rng.normal(size=n).round(3), rng.integers(0, 7, n).astype(float)
    doses, sites = ["low", "mid", "high", "top"], ["west", "east", "north", "far south"]
    frame = pd.DataFrame(
        {
            "x": rounded((rng.normal(pick(rng, [0, 0, 3, 20]), 1, n) + z / 2) * unit(rng)),
            "z": z,
            "p": rounded(rng.lognormal(0.5, 0.6, n)),
            "k": k,
            "s": (z + k).round(3),
            "g": levels(["ctl", "Drug", "b2", "a10", "Zinc"]),
            "h": pd.Categorical(levels(sites), sites),
            "o": pd.Categorical(levels(doses), doses, ordered=True),
            "b": rng.random(n) < rng.uniform(0.25, 0.75),
            "w": rounded(rng.lognormal(0, 0.7, n)),
            "m": rng.integers(1, 5, n).astype(float),
            "t": rng.uniform(0.8, 1.6, n).round(2),
        }
    )
    if rng.random() < 0.2:
        frame.loc[frame["g"] == frame["g"][0], "h"] = frame["h"][0]
    return frame


def signal(rng: Generator, frame: pd.DataFrame) -> Floats:
    """A linear predictor of about unit size."""
    total = np.zeros(len(frame))
    for name in ("x", "z", "p", "k"):
        column = frame[name].to_numpy()
        total += rng.normal() * (column - column.mean()) / (column.std() or 1)
    for name in ("g", "h", "o", "b"):
        total += rng.normal(size=5)[pd.factorize(frame[name])[0]]
    return total / 3


def with_gaps(rng: Generator, frame: pd.DataFrame) -> pd.DataFrame:
    """In a third of the frames, some values go missing."""
    if rng.random() < 2 / 3:
        return frame
    names = [name for name in ("y", "z", "p", "g", "o", "w") if frame[name].dtype != bool]
    return frame.assign(**{name: frame[name].mask(rng.random(len(frame)) < 0.04) for name in names})


def new_rows(rng: Generator, frame: pd.DataFrame) -> pd.DataFrame:
    """Each column drawn on its own, so that new combinations arise."""
    columns = {name: frame[name].iloc[rng.integers(len(frame), size=4)] for name in frame}
    new = pd.DataFrame({name: column.reset_index(drop=True) for name, column in columns.items()})
    return new.assign(x=rounded(new["x"].to_numpy() * 1.01))
