"""Fits as data frames, with broom's column names."""

from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd
from pandas.api.extensions import take

from glmlite.arrays import Floats
from glmlite.formula import free_names
from glmlite.frame import Data, Factor, Matrix, ModelFrame
from glmlite.frame.coercion import as_variable, vector
from glmlite.frame.replay import Replay
from glmlite.frame.values import Logical, Variable
from glmlite.inference.likelihood.sums import null_deviance
from glmlite.inference.protocol import LinearModel, Model
from glmlite.inference.squares import regression
from glmlite.labels import as_index

if TYPE_CHECKING:
    from glmlite.inference.diagnostics.influence import Influence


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


def model_variables(frame: ModelFrame, added: dict[str, Floats]) -> pd.DataFrame:
    """R's `model.frame` under the data's index, and then columns that are already padded."""
    variables = {**frame.values, **frame.extras}
    if frame.weights is not None:
        variables["(weights)"] = frame.weights
    columns = _columns(variables)
    if frame.padded is not None:
        slots = np.nan_to_num(frame.pad(np.arange(float(frame.n))), nan=-1).astype(np.intp)
        columns = {name: take(each, slots, allow_fill=True) for name, each in columns.items()}
    return pd.DataFrame(columns | added, frame.labels())


def as_pandas(table: object) -> pd.DataFrame:
    """Any kind of data as a data frame, which may be the user's own."""
    if isinstance(table, pd.DataFrame):
        return table
    data = Data.capture(table)
    variables = {name: as_variable(data.column(name)) for name in data.columns}
    return pd.DataFrame(_columns(variables), data.index)


def _columns(variables: dict[str, Variable]) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    for label, value in variables.items():
        if isinstance(value, Logical):
            columns[label] = pd.arrays.BooleanArray(value.codes > 0, value.codes < 0)
        elif isinstance(value, Factor):
            levels = pd.CategoricalDtype(as_index(value.levels), value.ordered)
            columns[label] = pd.Categorical.from_codes(value.codes, dtype=levels)
        elif isinstance(value, Matrix):
            columns |= zip([label + end for end in value.suffixes], value.columns, strict=True)
        else:
            columns[label] = value
    return columns


def influence_columns(fit: LinearModel, influence: "Influence", type: str) -> dict[str, Floats]:
    """broom's diagnostics. As in R, an excluded row has no leverage and leaves sigma as it is."""
    pad = fit.frame.pad
    hat = pad(influence.hat)
    return {
        ".hat": np.nan_to_num(hat),
        ".sigma": np.where(np.isnan(hat), fit.sigma, pad(influence.unit * influence.sigma)),
        ".cooksd": pad(influence.cooks_distance()),
        ".std.resid": pad(influence.standardised(type)),
    }


def new_response(frame: ModelFrame, newdata: object) -> Floats | None:
    """The response in new data, if it has the columns for it."""
    data, response = Data.capture(newdata), frame.terms.variables[frame.terms.response or ""]
    needed = [name for name in free_names(response) if name in frame.data or name in data]
    if not needed or not all(name in data for name in needed):
        return None
    return vector(Replay(data, frame.memory, frame.data.functions).evaluate(response))
