"""Standard errors, tests and intervals from a covariance matrix's root."""

from collections.abc import Sequence
from math import inf

import numpy as np
import pandas as pd

from glmlite.arrays import Floats, lengths
from glmlite.distributions import qt
from glmlite.distributions.statistic_laws import two_sided
from glmlite.errors import ModelError, did_you_mean
from glmlite.labels import as_index
from glmlite.report.summaries import Coefficients


def standard_errors(estimates: Floats, root: Floats) -> Floats:
    """The root of the covariance's diagonal; NaN where the estimate is."""
    return np.asarray(lengths(root, 1) + 0 * estimates)


def coefficient_tests(
    names: Sequence[str], estimates: Floats, errors: Floats, df: float
) -> Coefficients:
    """Each coefficient against zero."""
    with np.errstate(all="ignore"):
        statistics = estimates / errors
    pvalues = two_sided(statistics, df)
    return Coefficients(names, estimates, errors, statistics, pvalues, "z" if df == inf else "t")


def covariance_frame(names: Sequence[str], estimates: Floats, root: Floats) -> pd.DataFrame:
    """R's `vcov`, with NaN for aliased coefficients."""
    aliased = 0 * estimates
    return pd.DataFrame(
        root @ root.T + np.outer(aliased, aliased), as_index(names), as_index(names)
    )


def critical_value(level: float, df: float) -> float:
    """The multiple of a standard error that gives a two-sided interval."""
    if not isinstance(level, int | float) or not 0 < level < 1:
        raise ModelError(f"level must be between 0 and 1, such as 0.95, not {level!r}.")
    return float(qt((1 + level) / 2, df))


def interval_frame(names: Sequence[str], bounds: Floats, level: float) -> pd.DataFrame:
    """Lower and upper bounds, one row each, under R's percentages."""
    lower = 50 * (1 - level)
    decimals = len(np.format_float_positional(float(f"{lower:.3g}")).partition(".")[2])
    header = [f"{percent:.{decimals}f} %" for percent in (lower, 100 - lower)]
    return pd.DataFrame(bounds, as_index(names), as_index(header))


def wald_bounds(estimates: Floats, root: Floats, df: float, level: float) -> Floats:
    """Estimate plus or minus a multiple of its standard error, one row each."""
    reach = critical_value(level, df) * standard_errors(estimates, root)
    return np.column_stack([estimates - reach, estimates + reach])


def coefficient_positions(names: Sequence[str], wanted: str | Sequence[str] | None) -> list[int]:
    """Where the wanted coefficients are; all of them for None."""
    if wanted is None:
        return list(range(len(names)))
    position = {name: index for index, name in enumerate(names)}
    if isinstance(wanted, int | float):
        raise ModelError(
            f"Choose coefficients by name, not as {wanted!r}. For a confidence level, write level=."
        )
    wanted = [wanted] if isinstance(wanted, str) else wanted
    for name in wanted:
        if name not in position:
            raise ModelError(f"There is no coefficient {name!r}.{did_you_mean(str(name), names)}")
    return [position[name] for name in wanted]
