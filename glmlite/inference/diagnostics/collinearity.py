"""How much the terms overlap."""

import numpy as np
import pandas as pd

from glmlite.arrays import Floats
from glmlite.errors import ModelError, warn
from glmlite.frame.coercion import listed
from glmlite.inference.protocol import LinearModel
from glmlite.solvers.triangle import triangularise


def variance_inflation(fit: LinearModel) -> "pd.Series[float] | pd.DataFrame":
    """Fox and Monette's generalised factors: a Series if every term has one column."""
    design, solution = fit.rows.design, fit.solution
    if solution.rank < design.width:
        aliased = listed(np.delete(fit.names, solution.kept).tolist())
        raise ModelError(
            f"vif is infinite, because there are aliased coefficients ({aliased}). "
            "Remove a term that the others determine."
        )
    if len(design.terms) < 2:
        raise ModelError("vif needs a model with at least two terms.")
    if not design.intercept:
        warn("The model has no intercept, so its variance inflation factors may mislead.")
    centred = solution.triangle[design.intercept : -1].T
    # A term's covariance in this model, over what it would be were the term alone.
    factors = np.exp(
        [_log_volume(solution.root[span]) + _log_volume(centred[span]) for span in design.spans]
    )
    labels = [term.label for term in design.terms]
    df = np.array([len(term.names) for term in design.terms])
    if df.max() == 1:
        return pd.Series(factors, labels)
    return pd.DataFrame(
        {"GVIF": factors, "Df": df, "GVIF^(1/(2*Df))": factors ** (0.5 / df)}, labels
    )


def _log_volume(rows: Floats) -> float:
    """The log determinant of rows @ rows.T."""
    return 2 * float(np.log(np.abs(triangularise(rows.copy()).diagonal())).sum())
