"""Residuals of each type, and their quartiles for a summary."""

from collections.abc import Callable

import numpy as np

from glmlite.arrays import Floats, greatest, least
from glmlite.design import Block, Rows
from glmlite.errors import match_choice
from glmlite.frame import is_chunked
from glmlite.report.summaries import Residuals
from glmlite.solvers.working import FAR_TAIL, Linearisation, mend_tails, working_at

TYPES = ("deviance", "pearson", "working", "response")


def residual_function(linearisation: Linearisation, type: str) -> Callable[[Block], Floats]:
    """A block's residuals of that type."""
    type = match_choice("type", type, TYPES)
    family, beta = linearisation.family, linearisation.beta

    def residuals(block: Block) -> Floats:
        eta = block.linear_predictor(beta)
        mu, slope = family.link.inverse(eta)
        raw = block.y - mu
        if type in ("response", "working"):
            return raw / slope if type == "working" else raw
        if type == "pearson":
            scaled = raw / np.sqrt(family.variance(mu))
        else:
            deviances = family.unit_deviance(block.y, mu)
            if family.takes_trials and min(least(mu), 1 - greatest(mu)) < FAR_TAIL:
                deviances += mend_tails(block, family, working_at(block, family, eta))
            scaled = np.copysign(np.sqrt(np.maximum(deviances, 0)), raw)
        return scaled if block.weights is None else scaled * np.sqrt(block.weights)

    return residuals


def describe_residuals(rows: Rows, of: Callable[[Block], Floats], *, listed: bool) -> Residuals:
    """All the residuals by name if `listed`, or else their five quartiles."""
    if is_chunked(rows.frame) and not listed:
        from glmlite.frame.chunked.quantiles import exact_quantiles

        return Residuals(
            exact_quantiles(
                lambda tally, add: rows.by_chunk(lambda part: tally(part.collect(of)), add),
                *(rows.n, np.linspace(0, 1, 5)),
            )
        )
    values = rows.collect(of)
    return Residuals(values, rows.frame.row_names()) if listed else Residuals(quartiles(values))


def quartiles(values: Floats) -> Floats:
    """R's `quantile` at 0, 0.25, 0.5, 0.75 and 1. Reorders `values`."""
    values.sort()
    at = np.arange(5) * ((len(values) - 1) / 4)
    below = at.astype(np.intp)
    share = at - below
    return np.asarray((1 - share) * values[below] + share * values[below + (share > 0)])
