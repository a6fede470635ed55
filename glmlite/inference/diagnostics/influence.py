"""What leaving out each row would change."""

from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import numpy as np

from glmlite.arrays import Floats
from glmlite.design import Block
from glmlite.errors import match_choice
from glmlite.inference.diagnostics.leverage import leverage_function
from glmlite.inference.diagnostics.residuals import residual_function
from glmlite.inference.protocol import LinearModel


@dataclass(frozen=True, eq=False)
class Influence:
    """Each row's leverage and weighted residuals, and the measures that follow from them.

    A row of leverage 1 is fitted exactly whatever its response, so its measures are NaN.
    """

    hat: Floats
    deviance: Floats
    pearson: Floats
    rank: int
    dispersion: float
    studentises: bool  # whether `rstudent` estimates a scale
    unit: float

    @classmethod
    def of(cls, fit: LinearModel) -> "Influence":
        """Take one pass over the rows; for gls, over the whitened ones."""
        rows, linearisation = fit.whitened_rows, fit.linearisation
        leverages = leverage_function(rows.design, fit.solution)
        types = ("pearson", "deviance") if fit.kind == "glm" else ("pearson",)
        residuals = [residual_function(linearisation, type) for type in types]
        iterated = fit.kind == "glm"

        def measure(block: Block) -> Floats:
            weights = linearisation(block).weights if iterated else block.prior_weights
            return np.array([leverages(block, weights), *(of(block) for of in residuals)])

        measures = rows.collect(measure)
        studentises = fit.family.name not in ("binomial", "poisson")
        return cls(
            measures[0],
            measures[-1],
            measures[1],
            fit.solution.rank,
            fit.dispersion,
            studentises,
            _residual_unit(fit),
        )

    @cached_property
    def room(self) -> Floats:
        """1 - leverage, or NaN where that is 0."""
        return np.where(self.hat < 1, 1 - self.hat, np.nan)

    @cached_property
    def sigma(self) -> Floats:
        """The residual standard error without each row."""
        df = len(self.hat) - self.rank - 1
        if df < 1:
            return np.full_like(self.hat, np.nan)
        squares = np.square(self.deviance)
        left = squares.sum() - np.where(self.hat < 1, squares / self.room, 0)
        return np.asarray(np.sqrt(np.maximum(left, 0) / df))

    def standardised(self, type: str = "deviance") -> Floats:
        """R's `rstandard`."""
        type = match_choice("type", type, ("deviance", "pearson", "sd.1", "predictive"))
        if type == "predictive":
            return self.unit * self.deviance / self.room
        residuals = self.pearson if type == "pearson" else self.deviance
        return _ratio(residuals, np.sqrt(self.dispersion * self.room))

    def studentised(self) -> Floats:
        """R's `rstudent`."""
        squares = np.square(self.deviance) + self.hat * np.square(self.pearson) / self.room
        residuals = np.sign(self.deviance) * np.sqrt(squares)
        return _ratio(residuals, self.sigma) if self.studentises else residuals

    def cooks_distance(self) -> Floats:
        """R's `cooks.distance`."""
        return _ratio(np.square(self.pearson / self.room) * self.hat, self.dispersion * self.rank)

    def dffits(self) -> Floats:
        """R's `dffits`."""
        return _ratio(self.deviance * np.sqrt(self.hat), self.sigma * self.room)


def _residual_unit(fit: LinearModel) -> float:
    """What turns a weighted residual into the units of `sigma`; gls scales its weights freely."""
    if fit.kind != "gls" or fit.has_independent_normal_errors:
        return 1.0
    return fit.sigma / sqrt(fit.deviance / (fit.df_residual if fit.restricted else fit.nobs))


def _ratio(top: Floats, bottom: Floats | float) -> Floats:
    """The quotient, or NaN where it is not finite."""
    with np.errstate(all="ignore"):
        ratio = top / bottom
    ratio[np.isinf(ratio)] = np.nan
    return ratio


def dfbetas(fit: LinearModel, influence: Influence) -> Floats:
    """Rows x estimated coefficients: each row's pull on each, in standard errors."""
    rows, solution, linearisation = fit.whitened_rows, fit.solution, fit.linearisation
    own = rows.design.unshift(solution.root)[solution.kept]
    change = solution.root @ (own / np.hypot.reduce(own, axis=1, initial=0.0)[:, None]).T
    pull = _ratio(influence.deviance, influence.sigma * influence.room)
    pull[influence.hat == 1] = 0

    def changes(block: Block) -> Floats:
        product = block.times(change)
        product *= pull[block.rows] * np.sqrt(linearisation(block).weights)
        return product

    return rows.collect(changes).T
