"""One model to fit, and what either program made of it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from glmlite.arrays import Floats

PRINTOUTS = ("print", "summary", "anova", "pair")
NUMBERS = ("coef", "se", "loglik", "predict")


@dataclass(frozen=True)
class Case:
    """A call, the formula of a model nested in it, and rows to predict."""

    function: str
    formula: str
    smaller: str
    data: pd.DataFrame
    new: pd.DataFrame
    options: dict[str, Any] = field(default_factory=dict)
    test: str | None = None  # for anova
    hard: bool = False
    dropped: tuple[str, ...] = ()  # the options that the nested model goes without

    @property
    def models(self) -> list[tuple[str, dict[str, Any]]]:
        """The formula and options of the model, and of the one nested in it."""
        fewer = {name: value for name, value in self.options.items() if name not in self.dropped}
        return [(self.formula, self.options), (self.smaller, fewer)]

    @property
    def group(self) -> str:
        return "hard" if self.hard else self.function


class Record(dict[str, str]):
    """Texts by key: "summary", "coef", "summary.error", "fit.warnings", "smaller.deviance"."""

    def __missing__(self, key: str) -> str:
        return ""

    def numbers(self, key: str) -> Floats:
        return np.array(self[key].replace("NA", "nan").split(), dtype=float)

    def number(self, key: str) -> float:
        return float(self.numbers(key)[0]) if self[key] else np.nan

    def under(self, prefix: str) -> "Record":
        """The same keys for another fit, such as "smaller." for the nested model."""
        return Record({k.removeprefix(prefix): v for k, v in self.items() if k.startswith(prefix)})
