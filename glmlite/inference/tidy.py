"""Fits as data frames, with broom's column names."""

from typing import cast

import numpy as np
import pandas as pd

from glmlite.arrays import Floats
from glmlite.formula import free_names
from glmlite.frame import Data, Factor, Matrix, ModelFrame
from glmlite.frame.coercion import as_variable, vector
from glmlite.frame.replay import Replay
from glmlite.frame.values import Logical, Variable
from glmlite.inference.diagnostics.influence import Influence
from glmlite.inference.likelihood.sums import null_deviance
from glmlite.inference.protocol import LinearModel, Model
from glmlite.inference.squares import regression


def fit_statistics(model: Model) -> dict[str, float]:
    """broom's `glance`."""
    likelihood = {"logLik": model.loglik, "AIC": model.aic, "BIC": model.bic}
    if model.kind == "mle":
        return {"df": model.df_loglik, **likelihood, "nobs": model.nobs}
    fit = cast(LinearModel, model)
    sizes = {"df.residual": fit.df_residual, "nobs": fit.nobs}
    if fit.kind == "gls":
        return {"sigma": fit.sigma, **likelihood, **sizes}
    if fit.kind == "glm":
        first = {
            "null.deviance": null_deviance(fit.rows, fit.family),
            "df.null": fit.nobs - fit.rows.design.intercept,
        }
    else:
        explained = regression(fit)
        first = {
            "r.squared": explained.r_squared,
            "adj.r.squared": explained.adj_r_squared,
            "sigma": fit.sigma,
            "statistic": explained.statistic,
            "p.value": explained.pvalue,
            "df": explained.df or np.nan,
        }
    return {**first, **likelihood, "deviance": fit.deviance, **sizes}


def model_variables(frame: ModelFrame) -> pd.DataFrame:
    """R's `model.frame`, under the data's index."""
    variables = {**frame.values, **frame.extras}
    if frame.weights is not None:
        variables["(weights)"] = frame.weights
    slots = frame.label(np.arange(float(frame.n)))
    # An excluded row asks for a label that is not there, and so is missing throughout.
    return _table(variables).reindex(slots.fillna(-1).astype(int)).set_axis(slots.index)


def as_pandas(table: object) -> pd.DataFrame:
    """Any kind of data as a data frame, which may be the user's own."""
    if isinstance(table, pd.DataFrame):
        return table
    data = Data.capture(table)
    frame = _table({name: as_variable(data.column(name)) for name in data.columns})
    return frame if data.index is None else frame.set_axis(data.index)


def _table(variables: dict[str, Variable]) -> pd.DataFrame:
    columns: dict[str, object] = {}
    for label, value in variables.items():
        if isinstance(value, Logical):
            columns[label] = pd.arrays.BooleanArray(value.codes > 0, value.codes < 0)
        elif isinstance(value, Factor):
            levels = pd.CategoricalDtype(list(value.levels), value.ordered)
            columns[label] = pd.Categorical.from_codes(value.codes, dtype=levels)
        elif isinstance(value, Matrix):
            columns |= zip([label + end for end in value.suffixes], value.columns, strict=True)
        else:
            columns[label] = value
    return pd.DataFrame(columns)


def influence_columns(fit: LinearModel, influence: Influence, type: str) -> dict[str, Floats]:
    """broom's diagnostics. As in R, an excluded row has no leverage and leaves sigma as it is."""
    label = fit.frame.label
    hat = label(influence.hat).to_numpy()
    return {
        ".hat": np.nan_to_num(hat),
        ".sigma": np.where(np.isnan(hat), fit.sigma, label(influence.unit * influence.sigma)),
        ".cooksd": label(influence.cooks_distance()).to_numpy(),
        ".std.resid": label(influence.standardised(type)).to_numpy(),
    }


def new_response(frame: ModelFrame, newdata: object) -> Floats | None:
    """The response in new data, if it has the columns for it."""
    data, response = Data.capture(newdata), frame.terms.variables[frame.terms.response or ""]
    needed = [name for name in free_names(response) if name in frame.data or name in data]
    if not needed or not all(name in data for name in needed):
        return None
    return vector(Replay(data, frame.memory, frame.data.functions).evaluate(response))
