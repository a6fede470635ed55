"""The scale of a linear predictor, and the way back from it to the response."""

from dataclasses import dataclass, replace
from math import inf, log

import numpy as np

from glmlite.arrays import Floats
from glmlite.families.links import LINKS, Link
from glmlite.formula import Call, Chain, Name, Number, number_text
from glmlite.frame.evaluator import builtin_name
from glmlite.inference.prediction import as_means
from glmlite.inference.protocol import LinearModel

_LOG_BASES = {"log": 1.0, "log1p": 1.0, "log2": log(2), "log10": log(10)}


@dataclass(frozen=True)
class Scale:
    """The response is `link.inverse(eta * stretch) - shift`, and `noun` heads its column."""

    name: str
    link: Link
    noun: str = "response"
    mean_range: tuple[float, float] = (-inf, inf)
    stretch: float = 1.0
    shift: float = 0.0

    def back(self, columns: dict[str, Floats]) -> tuple[dict[str, Floats], Floats]:
        """`fit`, and any `lwr` and `upr`, as responses; and what multiplies a standard error."""
        stretched = {name: column * self.stretch for name, column in columns.items()}
        means, slope = as_means(self.link, self.mean_range, stretched)
        shifted = {name: column - self.shift for name, column in means.items()}
        return shifted, np.abs(slope) * self.stretch

    def of_differences(self) -> "Scale | None":
        """The scale on which differences turn back into ratios, if there is one."""
        if self.link.name == "logit":
            return Scale("log odds ratio", LINKS["log"], "odds.ratio")
        return replace(self, noun="ratio") if self.link.name == "log" and not self.shift else None


def scale_of(fit: LinearModel) -> Scale | None:
    """The link, or else a log or square root that the formula takes of the response."""
    family, terms = fit.family, fit.frame.terms
    if family.link.name != "identity":
        noun = {"binomial": "prob", "poisson": "rate"}.get(family.name.removeprefix("quasi"))
        return Scale(family.link.name, family.link, noun or "response", family.mean_range)
    node = terms.variables[terms.response or ""]
    if not isinstance(node, Call) or len(node.args) != 1:
        return None
    name, inner, shift = builtin_name(node.function), node.args[0], 0.0
    if isinstance(inner, Chain) and inner.operators == ("+",):
        number, other = sorted(inner.args, key=lambda arg: not isinstance(arg, Number))
        if isinstance(number, Number) and isinstance(other, Name):
            shift = number.value
    label = f"{name}(mu + {number_text(shift)})" if shift else name
    if name in _LOG_BASES:
        return Scale(label, LINKS["log"], stretch=_LOG_BASES[name], shift=shift + (name == "log1p"))
    return Scale(label, LINKS["sqrt"], shift=shift) if name == "sqrt" else None
