"""The scale on which a variance function is searched, whatever its covariate's units and origin.

Tables are kinds x strata. The last kind multiplies the covariate; any before it is a log const.
"""

from dataclasses import dataclass

import numpy as np

from glmlite.arrays import Bools, Floats


@dataclass(frozen=True)
class Scale:
    """A step of 1 in any entry of theta changes the ratios of standard deviations about e-fold."""

    free: Bools
    middle: float  # a const is searched relative to the power term at this covariate
    common: float  # the unit of a change to every stratum's multiplier
    own: float  # the unit of a change to one's alone, which also moves it against the others
    positive: bool  # whether a zero covariate rules out any other power

    @classmethod
    def of(cls, x: Floats, free: Bools) -> "Scale":
        """For a transformed covariate, which is minus infinity where the log is of zero."""
        finite = x[np.isfinite(x)]
        middle, spread = (finite.mean(), finite.std()) if len(finite) else (0, 0)
        own = 1 / (np.hypot(middle, spread) or 1)
        common = 1 / spread if spread * own > 1e-13 and free[-1:].all() else own
        return cls(free, float(middle), float(common), float(own), len(finite) < len(x))

    def parameters(self, theta: Floats, fixed: Floats) -> Floats:
        """The parameters that a table of theta stands for, beside the `fixed` ones."""
        table = np.where(self.free, theta, fixed)
        if len(table):
            free = (
                np.exp(theta[-1]) if self.positive else _stretch(theta[-1], self.common, self.own)
            )
            table[-1] = np.where(self.free[-1], free, fixed[-1])
            table[:-1] += self.free[:-1] * self.middle * table[-1]
        return table

    def theta(self, parameters: Floats) -> Floats:
        """The inverse of `parameters`."""
        table = parameters.copy()
        table[:-1] -= self.middle * table[-1]
        if self.positive:
            table[-1] = np.log(np.maximum(table[-1], 0.01))
        else:
            table[-1] = _stretch(table[-1], 1 / self.common, 1 / self.own)
        return table

    def chain(self, theta: Floats, slopes: Floats) -> Floats:
        """Derivatives by theta, from those by the parameters, which are overwritten."""
        if len(slopes):
            last = slopes[-1] + self.middle * (self.free[:-1] * slopes[:-1]).sum(axis=0)
            stretched = _stretch(last, self.common, self.own)
            slopes[-1] = last * np.exp(theta[-1]) if self.positive else stretched
        return slopes


def _stretch(values: Floats, of_mean: float, of_rest: float) -> Floats:
    mean = values.sum() / len(values)
    return np.asarray(mean * of_mean + (values - mean) * of_rest)
