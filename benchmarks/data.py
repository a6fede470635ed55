"""Seeded data sets, written as raw columns that Python and R both load without parsing."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Shape:
    """Numeric columns x1, x2, ... that are correlated and not centred, and factors g1, g2, ..."""

    rows: int
    numeric: int
    levels: tuple[int, ...] = ()
    text: bool = False  # factors as plain strings, not categoricals

    def predictors(self) -> list[str]:
        factors = [f"g{index + 1}" for index in range(len(self.levels))]
        return [f"x{index + 1}" for index in range(self.numeric)] + factors

    def __str__(self) -> str:
        levels = ", ".join(map(str, self.levels))
        return f"{self.rows:,}; {self.numeric}" + (
            f"; {'text ' * self.text}{levels}" if levels else ""
        )


def generate(shape: Shape, responses: tuple[str, ...], seed: int = 1) -> pd.DataFrame:
    """The predictors, and those of the other columns that `responses` names."""
    rng, n = np.random.default_rng(seed), shape.rows
    common, eta = rng.normal(size=n), np.zeros(n)
    columns: dict[str, object] = {}
    for index in range(shape.numeric):
        standard = 0.6 * common + 0.8 * rng.normal(size=n)
        columns[f"x{index + 1}"] = 3 + index % 5 + standard * (1 + index % 3)
        eta += standard * rng.normal(scale=0.5 / np.sqrt(shape.numeric))
    for index, count in enumerate(shape.levels):
        codes = rng.permutation(np.arange(n) % count)
        eta += rng.normal(scale=0.2, size=count)[codes]
        columns[f"g{index + 1}"] = pd.Categorical.from_codes(codes, level_names(count))
    for name in responses:
        columns[name] = _RESPONSES[name](rng, eta).astype(float)
    return pd.DataFrame(columns)


def _repeated(rng: np.random.Generator, eta: np.ndarray) -> np.ndarray:
    """Errors that are autocorrelated within runs of ten rows."""
    errors = rng.normal(size=(-(-len(eta) // 10), 10))
    for visit in range(1, 10):
        errors[:, visit] = 0.6 * errors[:, visit - 1] + 0.8 * errors[:, visit]
    return eta + errors.ravel()[: len(eta)]


_RESPONSES = {
    "y": lambda rng, eta: 10 + eta + rng.normal(size=len(eta)),
    "count": lambda rng, eta: rng.poisson(np.exp(1 + eta)),
    "event": lambda rng, eta: rng.random(len(eta)) < 1 / (1 + np.exp(-eta)),
    "spread": lambda rng, eta: rng.poisson(rng.gamma(2, np.exp(1 + eta) / 2)),
    "cost": lambda rng, eta: rng.gamma(3, np.exp(1 + eta) / 3),
    "w": lambda rng, eta: rng.uniform(0.5, 2, len(eta)),
    "holes": lambda rng, eta: np.where(rng.random(len(eta)) < 0.1, np.nan, rng.random(len(eta))),
    "year": lambda rng, eta: rng.uniform(1990, 2020, len(eta)),
    "series": _repeated,
    "id10": lambda rng, eta: np.arange(len(eta)) // 10,
    "id5": lambda rng, eta: np.arange(len(eta)) // 5,
    "visit": lambda rng, eta: np.arange(len(eta)) % 5 + 1,
}
ALL_RESPONSES = tuple(_RESPONSES)


def level_names(count: int) -> list[str]:
    return [f"L{level:04d}" for level in range(count)]


def write(frame: pd.DataFrame, folder: Path, text: bool) -> None:
    """One file of doubles a column, and an index of name, number of levels and whether text."""
    index = []
    for name, column in frame.items():
        is_factor = isinstance(column.dtype, pd.CategoricalDtype)
        (column.cat.codes if is_factor else column).to_numpy(float).tofile(folder / str(name))
        index.append(f"{name}\t{len(column.cat.categories) if is_factor else 0}\t{int(text)}\n")
    (folder / "index.tsv").write_text("".join(index))


def read(folder: Path) -> pd.DataFrame:
    columns: dict[str, object] = {}
    for line in (folder / "index.tsv").read_text().splitlines():
        name, levels, text = line.split("\t")
        columns[name] = values = np.fromfile(folder / name)
        if int(levels):
            factor = pd.Categorical.from_codes(values.astype(int), level_names(int(levels)))
            columns[name] = factor.tolist() if int(text) else factor
    return pd.DataFrame(columns)
