"""Columns from pandas, Polars, Arrow, NumPy and plain Python, as values."""

import datetime
from numbers import Real
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd

from glmlite.errors import DataError, warn
from glmlite.frame.coercion import level_text, logical, merged, strings, vector, with_levels
from glmlite.frame.values import DAY, Factor, Logical, Matrix, Time, Value
from glmlite.labels import items_of

if TYPE_CHECKING:
    import narwhals as nw

# Up to these sizes, a Python loop sorts out text before pandas or a query can start.
_FEW_FOR_PANDAS = 200
_FEW_FOR_QUERY = 2000
_NUMERIC = ("integer", "floating", "mixed-integer-float", "decimal", "empty")
_SCALARS = (Real, str, np.generic, datetime.date, datetime.timedelta)
_SEQUENCES = (list, tuple, range, pd.Index, pd.api.extensions.ExtensionArray)


def is_data(obj: object) -> bool:
    """Whether an object could be a variable, unlike a module or a function."""
    is_array = hasattr(obj, "__array__") and not isinstance(obj, type)
    return is_array or isinstance(obj, _SCALARS + _SEQUENCES)


def from_object(obj: Any, name: str) -> Value:
    """A private copy of any array, list or scalar."""
    if isinstance(obj, Factor | Matrix | Time):
        return obj
    if isinstance(obj, pd.DataFrame):
        columns = [vector(from_pandas(column, name)) for _, column in obj.items()]
        return Matrix(np.array(columns), tuple(map(str, obj.columns)))
    if isinstance(obj, (pd.Series, *_SEQUENCES)) and not _is_nested(obj):
        return from_pandas(pd.Series(obj, copy=True), name)
    if isinstance(obj, np.ma.MaskedArray) and obj.ndim == 1:
        return from_pandas(pd.Series(obj, copy=True), name)
    if not is_data(obj):
        raise DataError(f"'{name}' must be an array or a list, not {type(obj).__name__}.")
    if not isinstance(obj, (np.ndarray, *_SCALARS, *_SEQUENCES)):
        import narwhals as nw

        series = nw.from_native(obj, series_only=True, pass_through=True)
        if isinstance(series, nw.Series):
            return from_narwhals(series[np.arange(len(series))], name)
    try:
        array = np.array(obj, ndmin=1, order="F")
    except ValueError as error:
        raise DataError(f"'{name}' has rows of different lengths.") from error
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim == 1:
        return _from_numpy(array, name)
    if array.ndim > 2 or array.dtype.kind not in "biuf" or not array.shape[1]:
        raise DataError(f"'{name}' must be a vector or a numeric matrix.")
    suffixes = tuple(str(j + 1) for j in range(array.shape[1]))
    return Matrix(array.T.astype(np.float64, copy=False), suffixes)


def from_pandas(series: "pd.Series[Any]", name: str) -> Value:
    """A pandas column; float64 values and category codes are not copied."""
    dtype = series.dtype
    if isinstance(dtype, np.dtype):
        return _from_numpy(np.asarray(series.values), name)
    if isinstance(dtype, pd.CategoricalDtype):
        codes = cast(pd.Categorical, series.values).codes
        return merged(codes, list(map(level_text, items_of(dtype.categories))), bool(dtype.ordered))
    if isinstance(dtype, pd.DatetimeTZDtype):
        return _from_numpy(series.dt.tz_convert(None).to_numpy(), name)
    if isinstance(dtype, pd.PeriodDtype):
        return _from_numpy(series.dt.to_timestamp().to_numpy().astype("datetime64[D]"), name)
    array = series.array
    if isinstance(dtype, pd.StringDtype):
        return _from_text(array)
    if isinstance(dtype, pd.ArrowDtype):
        import narwhals as nw
        import pyarrow as pa

        return from_narwhals(nw.from_native(pa.table({"x": array})["x"], series_only=True), name)
    if dtype.kind == "b":
        return Logical(series.to_numpy(np.int8, na_value=-1))
    if dtype.kind in "iuf" and series.hasnans:
        _check_exact(series.dropna().to_numpy(), name)
        return series.to_numpy(np.float64, na_value=np.nan)
    return _from_numpy(series.to_numpy(), name)


def from_narwhals(series: "nw.Series[Any]", name: str) -> Value:
    """A Polars or Arrow column."""
    import narwhals as nw

    dtype = series.dtype
    if isinstance(dtype, nw.Float64):
        return series.to_numpy()
    if dtype == nw.Categorical and series.implementation.is_pyarrow():
        return from_pandas(series.to_native().to_pandas(), name)
    if dtype in (nw.String, nw.Categorical, nw.Enum):
        result = _narwhals_text(series)
        if isinstance(dtype, nw.Enum):
            return with_levels(Factor(result.codes, result.levels), tuple(dtype.categories))
        return result
    if dtype == nw.Boolean:
        return Logical(series.cast(nw.Int8).fill_null(-1).to_numpy())
    if dtype.is_integer() and dtype != nw.Int128 and series.null_count():
        _check_exact(series.drop_nulls().to_numpy(), name)
    if dtype == nw.Decimal or (dtype.is_numeric() and series.null_count()) or dtype == nw.Int128:
        series = series.cast(nw.Float64)
    return _from_numpy(series.to_numpy(), name)


def _narwhals_text(series: "nw.Series[Any]") -> Factor:
    import narwhals as nw

    if len(series) <= _FEW_FOR_QUERY:
        return strings(series.to_list())
    text = series.cast(nw.String)
    labels = text.drop_nulls().unique().to_list()
    if not labels:
        return strings([], np.full(len(series), -1))
    codes = text.replace_strict(labels, list(range(len(labels))), return_dtype=nw.Int32)
    return strings(labels, codes.fill_null(-1).to_numpy())


def _check_exact(present: "np.ndarray[Any, Any]", name: str) -> None:
    """Integers with gaps are held as float64, in which long IDs can become equal."""
    if present.dtype.kind in "iu" and present.max(initial=0) > 2**53:
        distinct = np.unique(present)
        if not np.diff(distinct.astype(np.float64)).all():
            warn(
                f"'{name}' has missing values, and integers too long to stay distinct as floats. "
                "If they are IDs, convert the column to text or drop the missing rows."
            )


def _is_nested(obj: object) -> bool:
    return isinstance(obj, list | tuple) and bool(obj) and isinstance(obj[0], list | tuple)


def _from_numpy(array: "np.ndarray[Any, Any]", name: str) -> Value:
    kind = array.dtype.kind
    if kind == "f":
        return array.astype(np.float64, copy=False)
    if kind in "iu":
        return array
    if kind == "b":
        return logical(array)
    if kind in "mM":
        unit = DAY if np.datetime_data(array.dtype)[0] in ("D", "W", "M", "Y") else 1.0
        elapsed = array - np.datetime64(0, "D") if kind == "M" else array
        return Time(elapsed / np.timedelta64(int(unit), "s"), unit)
    if kind in "UST":
        return _from_text(array.astype(str) if kind == "S" else array)
    return _from_objects(array, name)


def _from_objects(array: "np.ndarray[Any, Any]", name: str) -> Value:
    held = pd.api.types.infer_dtype(array, skipna=True)
    if held == "string":
        return _from_text(array)
    missing = pd.isna(array)
    held = pd.api.types.infer_dtype(array[~missing])
    if held == "string":
        return _from_text(array)
    if held == "boolean":
        return logical(np.where(missing, False, array).astype(bool), missing)
    if held in _NUMERIC:
        return np.where(missing, np.nan, array).astype(np.float64)
    if held in ("date", "datetime", "datetime64"):
        moments = pd.to_datetime(array, utc=True).tz_convert(None).to_numpy()
        return _from_numpy(moments.astype("datetime64[D]") if held == "date" else moments, name)
    if held in ("timedelta", "timedelta64"):
        return _from_numpy(pd.to_timedelta(array).to_numpy(), name)
    examples = {type(item): item for item in array[~missing][:10_000]}.values()
    raise DataError(
        f"'{name}' holds values such as {' and '.join(repr(item)[:30] for item in examples)}. "
        "Make it all numbers, all text, all logical or all dates."
    )


def _from_text(array: Any) -> Value:
    if len(array) <= _FEW_FOR_PANDAS:
        return strings([item if isinstance(item, str) else None for item in items_of(array)])
    codes, labels = pd.factorize(array)
    return strings(items_of(labels), codes)
