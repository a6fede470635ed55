"""How far maximum likelihood underestimates a normal variance in small samples."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from glmlite.distributions.law import Seed
from glmlite.errors import LimitError, ModelError, check_choice
from glmlite.plots.axes import ACCENT, GUIDE, MAIN, axes_for
from glmlite.report.base import Report
from glmlite.report.layout import Part
from glmlite.report.table import Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_SAMPLES = 100_000_000
_SYMBOLS = {"sigma": r"$\sigma$", "sigma^2": r"$\sigma^2$"}


@dataclass(frozen=True, repr=False, eq=False)
class EstimatorBias(Report):
    """What `estimator_bias` returns.

    >>> estimator_bias([2, 5], sigma=3, seed=1).sigma
    3.0
    """

    table: Table
    sigma: float
    coefficients: int

    def parts(self) -> Sequence[Part]:
        return self.table.parts()

    def to_frame(self) -> pd.DataFrame:
        """The mean of each estimate, one row for each sample size.

        >>> list(estimator_bias([2, 5], seed=1).to_frame())
        ['n', 'ML sigma', 'corrected sigma', 'ML sigma^2', 'corrected sigma^2']
        """
        return self.table.to_frame()

    def plot(self, which: str = "sigma^2", ax: "Axes | None" = None) -> "Axes":
        """Draw the mean estimates of "sigma^2" or "sigma" against n, beside the true value.

        >>> estimator_bias(seed=1).plot().get_xlabel()
        'Sample size n'
        """
        from matplotlib.ticker import MaxNLocator

        check_choice("which", which, _SYMBOLS)
        ax, means = axes_for(ax), self.to_frame().sort_values("n")
        truth = self.sigma if which == "sigma" else self.sigma**2
        corrected = f"Corrected: divides by n \N{MINUS SIGN} {self.coefficients}"
        ax.axhline(truth, color=GUIDE, linestyle="--", label="True value")
        ax.plot(means["n"], means[f"corrected {which}"], "s-", color=MAIN, ms=4, label=corrected)
        ax.plot(
            means["n"], means[f"ML {which}"], "o-", color=ACCENT, ms=4, label="ML: divides by n"
        )
        ax.set(xlabel="Sample size n", ylabel=f"Mean estimate of {_SYMBOLS[which]}")
        ax.set_title(f"Bias in estimates of {_SYMBOLS[which]}")
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        ax.legend(loc="lower right")
        return ax


def estimator_bias(
    sizes: ArrayLike | None = None,
    *,
    sigma: float = 1.0,
    coefficients: int = 1,
    replicates: int = 10_000,
    seed: Seed = None,
) -> EstimatorBias:
    """Simulate the mean ML and corrected estimates of sigma and sigma^2 for normal samples.

    Args:
        sizes: The sample sizes; by default the 29 smallest that leave a residual.
        sigma: The true standard deviation.
        coefficients: How many the model fits: 1 for a mean, 2 for a straight line.
        replicates: The number of samples of each size.
        seed: Makes the result repeatable.

    >>> estimator_bias([2, 10], replicates=100_000, seed=1).to_frame().round(1)
        n  ML sigma  corrected sigma  ML sigma^2  corrected sigma^2
    0   2       0.6              0.8         0.5                1.0
    1  10       0.9              1.0         0.9                1.0
    """
    for name, count, least in (("coefficients", coefficients, 0), ("replicates", replicates, 1)):
        if not isinstance(count, int | np.integer) or count < least:
            raise ModelError(f"{name} must be a whole number, {least} or more, not {count!r}.")
    if not (isinstance(sigma, Real) and 0 < sigma < inf):
        raise ModelError(f"sigma must be a positive number, not {sigma!r}.")
    n = np.arange(1, 30) + coefficients if sizes is None else np.ravel(sizes)
    if (
        not len(n)
        or n.dtype.kind not in "iuf"
        or not ((n > coefficients) & (n == np.rint(n))).all()
    ):
        raise ModelError(
            f"sizes must be whole numbers above {coefficients}, the coefficients fitted."
        )
    if len(n) * int(replicates) > MOST_SAMPLES:
        raise LimitError(f"That is {len(n) * replicates:,} samples: the limit is {MOST_SAMPLES:,}.")
    # A sample matters only through its residual sum of squares, which is sigma^2 times chi-square.
    df = n - coefficients
    rss = sigma**2 * np.random.default_rng(seed).chisquare(df[:, None], (len(n), replicates))
    mean_root, mean = np.sqrt(rss).mean(axis=1), rss.mean(axis=1)
    columns = {
        "n": n,
        "ML sigma": mean_root / np.sqrt(n),
        "corrected sigma": mean_root / np.sqrt(df),
        "ML sigma^2": mean / n,
        "corrected sigma^2": mean / df,
    }
    heading = [f"Mean estimates from {replicates:,} samples of each size, with sigma = {sigma:g}"]
    return EstimatorBias(Table(columns, None, heading, style="frame"), float(sigma), coefficients)
