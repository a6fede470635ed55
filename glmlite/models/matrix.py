"""The design matrix itself."""

import pandas as pd

from glmlite.design import Contrasts, Design
from glmlite.formula import model_terms
from glmlite.frame import Data, model_frame
from glmlite.frame.data import Functions


def model_matrix(
    formula: str,
    data: object = None,
    *,
    subset: object = None,
    na_action: str = "omit",
    contrasts: Contrasts | None = None,
    functions: Functions | None = None,
) -> pd.DataFrame:
    """R's `model.matrix`, on the complete rows. The formula needs no response.

    >>> model_matrix("~ g * x", {"g": ["a", "b", "b"], "x": [1, 2, 3]})
       (Intercept)   gb    x  gb:x
    0          1.0  0.0  1.0   0.0
    1          1.0  1.0  2.0   2.0
    2          1.0  1.0  3.0   3.0
    """
    captured = Data.capture(data, functions)
    terms = model_terms(formula, captured.columns)
    frame = model_frame(terms, captured, subset=subset, na_action=na_action)
    design = Design.of(frame, contrasts)
    return frame.label(design.unshifted_columns(frame.values, frame.n).T, design.names)
