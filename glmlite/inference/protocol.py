"""All that tests, intervals and plots may ask of a fit."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, Protocol, cast

from glmlite.arrays import Floats, Ints
from glmlite.design import Rows
from glmlite.families import Family
from glmlite.frame import ModelFrame
from glmlite.solvers.triangle import Solution
from glmlite.solvers.working import Linearisation

if TYPE_CHECKING:
    from glmlite.covariance.model import Errors

Kind = Literal["lm", "glm", "gls", "mle"]


class Model(Protocol):
    """Any fit."""

    @property
    def kind(self) -> Kind: ...
    @property
    def formula(self) -> str: ...
    @property
    def frame(self) -> ModelFrame: ...
    @property
    def names(self) -> Sequence[str]: ...
    @property
    def estimates(self) -> Floats:
        """The coefficients, NaN where aliased."""

    @property
    def covariance_root(self) -> Floats:
        """A matrix B with B @ B.T the covariance of `estimates`; zero in aliased rows."""

    @property
    def df_test(self) -> float:
        """The degrees of freedom of t and F tests; infinite where they are z and chi-square."""

    @property
    def nobs(self) -> int: ...
    @property
    def loglik(self) -> float: ...
    @property
    def df_loglik(self) -> int:
        """The number of parameters that the likelihood was maximised over."""

    @property
    def aic(self) -> float: ...
    @property
    def bic(self) -> float: ...
    @property
    def converged(self) -> bool: ...
    @property
    def restricted(self) -> bool:
        """Whether `loglik` is a REML likelihood."""

    def by_maximum_likelihood(self) -> "Model":
        """This model, refitted by ML if it was fitted by REML."""

    def errors_within(self, other: "Model") -> bool:
        """Whether its distribution about the mean is a special case of the other's."""


class LinearModel(Model, Protocol):
    """A fit with a linear predictor: lm, glm or gls."""

    @property
    def rows(self) -> Rows: ...
    @property
    def whitened_rows(self) -> Rows:
        """Rows with independent errors: for gls, the design and response once whitened.

        `solution` is their least-squares fit. They keep the order and labels of `rows`.
        """

    @property
    def correlated_groups(self) -> Ints | None:
        """Each row's group, if the errors within a group are correlated."""

    @property
    def solution(self) -> Solution:
        """The last weighted (for gls, whitened) solve, in the design's shifted columns."""

    @property
    def family(self) -> Family: ...
    @property
    def linearisation(self) -> Linearisation: ...
    @property
    def tol(self) -> float: ...
    @property
    def dispersion(self) -> float:
        """What multiplies `solution.root @ solution.root.T` to give the covariance."""

    @property
    def deviance(self) -> float: ...
    @property
    def sigma(self) -> float: ...
    @property
    def df_residual(self) -> int: ...
    @property
    def has_independent_normal_errors(self) -> bool:
        """Whether it is ordinary or weighted least squares, whichever function fitted it."""


class GlsModel(LinearModel, Protocol):
    """A gls fit."""

    @property
    def errors(self) -> "Errors | None": ...
    def colour_noise(self, noise: Floats) -> Floats: ...


def errors_of(fit: Model) -> "Errors | None":
    """The fitted covariance structure, if it is a gls fit with one."""
    return cast(GlsModel, fit).errors if fit.kind == "gls" else None
