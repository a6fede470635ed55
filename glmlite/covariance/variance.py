"""Variance functions: each row's standard deviation, as a multiple of sigma.

A function has one parameter of each of its `kinds` in each stratum. In `log_sd` and `slopes`,
`parameters` has one entry for each kind, by row or common to all, and those in `positive` are logs.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import ClassVar

import numpy as np
from scipy.special import expit

from glmlite.arrays import Floats
from glmlite.covariance.structure import Structure
from glmlite.errors import ModelError, check_choice
from glmlite.formula import Node

FITTED = "fitted(.)"
Setting = float | Sequence[float] | Mapping[str, float] | None  # for all strata, or by name


@dataclass(frozen=True, repr=False)
class Variance(Structure):
    """How the standard deviation of the errors changes from row to row.

    `form` is `"~ covariate | stratum"`, where the covariate may be `fitted(.)`. `value` starts the
    search and `fixed` holds parameters out of it; each is a number, or a dict by stratum.

    >>> VarPower(form="~ dose | arm", fixed={"placebo": 0})
    varPower(form='~ dose | arm', fixed={'placebo': 0})
    """

    kinds: ClassVar[tuple[str, ...]] = ()
    positive: ClassVar[tuple[str, ...]] = ()
    covariates: ClassVar[int] = 1
    allows_zero: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if len(self.parsed.covariates) != self.covariates:
            wanted = "one covariate" if self.covariates else "strata alone, as in ~ 1 | group"
            raise ModelError(f"The form of {self.name} takes {wanted}, not {self.parsed.text}.")
        if "resid(." in self.parsed.text or "residuals(." in self.parsed.text:
            raise ModelError(f"{self.name} cannot depend on the residuals. Use fitted(.) instead.")

    @property
    def uses_fitted(self) -> bool:
        return FITTED in self.parsed.covariate_text

    def variables(self) -> dict[str, Node]:
        return {label: node for label, node in super().variables().items() if FITTED not in label}

    def settings(self) -> list[tuple[Setting, Setting]]:
        """The starting and the fixed values of each kind of parameter."""
        return [(vars(self)["value"], vars(self)["fixed"]) for _ in self.kinds]

    def transform(self, covariate: Floats) -> Floats:
        """The covariate as `log_sd` takes it."""
        return np.log(np.abs(covariate))

    @property
    def starts(self) -> list[tuple[float, ...]]:
        """Where searches may start, on the scale of theta. The first is the default."""
        return [(0.0,) * len(self.kinds)]

    def log_sd(self, parameters: Floats, x: Floats) -> Floats:
        return np.asarray(parameters[0] * x)

    def slopes(self, parameters: Floats, x: Floats) -> list[Floats]:
        """The derivatives of `log_sd` by each kind of parameter."""
        return [x] * len(self.kinds)


@dataclass(frozen=True, repr=False)
class VarFixed(Variance):
    """Variance proportional to a covariate, with nothing to estimate.

    >>> VarFixed("~ speed")
    varFixed(form='~ speed')
    """

    form: str

    title = "fixed weights"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.parsed.groups:
            raise ModelError("varFixed takes no strata. Combine it with varIdent in varComb.")

    def log_sd(self, parameters: Floats, x: Floats) -> Floats:
        return x / 2


@dataclass(frozen=True, repr=False)
class VarIdent(Variance):
    """A standard deviation for each stratum, as a multiple of the first one's.

    >>> VarIdent(form="~ 1 | arm")
    varIdent(form='~ 1 | arm')
    """

    value: Setting = None
    form: str = "~ 1"
    fixed: Setting = None

    title = "Different standard deviations per stratum"
    kinds = positive = ("ratio",)
    covariates = 0


@dataclass(frozen=True, repr=False)
class VarPower(Variance):
    """Standard deviation proportional to abs(covariate) ** power.

    >>> VarPower(form="~ speed")
    varPower(form='~ speed')
    """

    value: Setting = None
    form: str = f"~ {FITTED}"
    fixed: Setting = None

    title = "Power of variance covariate"
    kinds = ("power",)


@dataclass(frozen=True, repr=False)
class VarExp(Variance):
    """Standard deviation proportional to exp(expon * covariate).

    >>> VarExp(form="~ age | sex")
    varExp(form='~ age | sex')
    """

    value: Setting = None
    form: str = f"~ {FITTED}"
    fixed: Setting = None

    title = "Exponential of variance covariate"
    kinds = ("expon",)

    def transform(self, covariate: Floats) -> Floats:
        return covariate


@dataclass(frozen=True, repr=False)
class VarConstPower(Variance):
    """Standard deviation proportional to const + abs(covariate) ** power.

    >>> VarConstPower(form="~ dose", fixed={"power": 1})
    varConstPower(form='~ dose', fixed={'power': 1})
    """

    const: Setting = None
    power: Setting = None
    form: str = f"~ {FITTED}"
    fixed: Mapping[str, Setting] | None = None

    title = "Constant plus power of variance covariate"
    kinds = ("const", "power")
    positive = ("const",)
    allows_zero = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.fixed, Mapping | None):
            raise ModelError("In varConstPower(), fixed names its values, as in list(power = 1).")
        for name in self.fixed or ():
            check_choice("A name in fixed", name, self.kinds)

    def settings(self) -> list[tuple[Setting, Setting]]:
        fixed = self.fixed or {}
        return [(self.const, fixed.get("const")), (self.power, fixed.get("power"))]

    @property
    def starts(self) -> list[tuple[float, ...]]:
        return [(0, 0.25), (0, 1), (1, 3), (-3, 0.25), (0, -0.25), (1, -3)]

    def log_sd(self, parameters: Floats, x: Floats) -> Floats:
        return np.asarray(np.logaddexp(parameters[0], parameters[1] * x))

    def slopes(self, parameters: Floats, x: Floats) -> list[Floats]:
        share = expit(parameters[1] * x - parameters[0])
        return [1 - share, np.where(share > 0, share * x, 0)]


@dataclass(frozen=True, init=False)
class VarComb:
    """The product of several variance functions. Keywords name them; otherwise A, B and so on do.

    >>> VarComb(VarIdent(form="~ 1 | arm"), VarPower())
    varComb(A=varIdent(form='~ 1 | arm'), B=varPower())
    """

    parts: tuple[tuple[str, Variance], ...]

    def __init__(self, *functions: Variance, **named: Variance) -> None:
        parts = (*zip(ascii_uppercase, functions, strict=False), *named.items())
        if not 0 < len(parts) == len(functions) + len(named) or not all(
            isinstance(function, Variance) for _, function in parts
        ):
            raise ModelError("varComb takes 1 to 26 variance functions, such as varIdent(...).")
        object.__setattr__(self, "parts", parts)

    def __repr__(self) -> str:
        return f"varComb({', '.join(f'{name}={part!r}' for name, part in self.parts)})"
