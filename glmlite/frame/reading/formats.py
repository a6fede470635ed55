"""Files that are read whole: Excel's, Stata's and R's."""

import datetime
import importlib
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import pandas as pd

from glmlite.errors import DataError, did_you_mean
from glmlite.frame.reading.cells import CellSource
from glmlite.frame.reading.database import damaged
from glmlite.frame.reading.options import Options

_Item = TypeVar("_Item")


def open_sheet(path: Path, options: Options) -> CellSource:
    """One sheet of a workbook, as text cells."""
    openpyxl = _extra("openpyxl", "excel", path)
    with _parsing(path):
        book = openpyxl.load_workbook(path, data_only=True)
    used = {s.title: s for s in book.worksheets if any(v is not None for r in s.values for v in r)}
    if options.sheet is None:
        used = {title: sheet for title, sheet in used.items() if not _is_notes(sheet)} or used
    sheet = _choose(path, used, "sheet", options.sheet)
    values = [list(row) for row in sheet.values]
    if any(None in row for row in values):
        _refuse_uncomputed(path, openpyxl.load_workbook(path)[sheet.title], sheet)
    for block in sheet.merged_cells.ranges:
        # A label merged down several rows belongs to each of them.
        if block.min_col == block.max_col:
            for row in values[block.min_row : block.max_row]:
                row[block.min_col - 1] = values[block.min_row - 1][block.min_col - 1]
    rows = [[_cell_text(value, options.decimal) for value in row] for row in values]
    return CellSource(path, rows, options)


def _is_notes(sheet: Any) -> bool:
    """Whether a sheet is only lines of text, with no number and no two cells side by side."""
    filled = ([value for value in row if value is not None] for row in sheet.values)
    return all(len(row) == 1 and isinstance(row[0], str) for row in filled if row)


def _refuse_uncomputed(path: Path, formulas: Any, results: Any) -> None:
    for row in formulas.iter_rows():
        for cell in row:
            result = results.cell(cell.row, cell.column)
            if cell.data_type == "f" and result.value is None and result.data_type == "n":
                raise DataError(
                    f"Cell {cell.coordinate} of {path} has a formula that was never computed. "
                    "Open the workbook in a spreadsheet program and save it."
                )


def _cell_text(value: object, decimal: str) -> str:
    if isinstance(value, float):
        return repr(value).replace(".", decimal)
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def read_stata(path: Path, options: Options) -> pd.DataFrame:
    """A Stata file. A fully labelled variable is a factor, in the order of its codes."""
    with _parsing(path):
        frame = pd.read_stata(path, order_categoricals=False)
        codes = pd.read_stata(path, convert_categoricals=False)
    for name, column in frame.items():
        if isinstance(column.dtype, pd.CategoricalDtype):
            if not all(isinstance(level, str) for level in column.cat.categories):
                frame[name] = codes[name]
        elif pd.api.types.is_string_dtype(column):
            frame[name] = column.mask(column == "")
    return frame


def read_r(path: Path, options: Options) -> pd.DataFrame:
    """The data frame in an .rds file, or one of those in an .rda or .RData file."""
    rdata = _extra("rdata", "rdata", path)
    constructors = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "Date": lambda days, _: pd.to_datetime(days, unit="D"),
        "POSIXct": lambda seconds, _: pd.to_datetime(seconds, unit="s", utc=True),
    }
    with _parsing(path):
        content = rdata.read_rda(
            path, constructor_dict=constructors, default_encoding=options.encoding
        )
    objects = content if isinstance(content, dict) else {options.name or path.stem: content}
    frames = {str(key): item for key, item in objects.items() if isinstance(item, pd.DataFrame)}
    return _choose(path, frames, "name", options.name).rename(columns=str)


def _choose(path: Path, tables: Mapping[str, _Item], option: str, wanted: str | None) -> _Item:
    if not tables:
        raise DataError(f"{path} holds no table of data.")
    if wanted is None and len(tables) == 1:
        return next(iter(tables.values()))
    if wanted is not None and wanted in tables:
        return tables[wanted]
    problem = "several tables" if wanted is None else f"no table {wanted!r}"
    raise DataError(
        f"{path} holds {problem}. Pass {option}= with one of {', '.join(map(repr, tables))}."
        + (did_you_mean(str(wanted), tables) if wanted else "")
    )


def _extra(module: str, extra: str, path: Path) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise DataError(f"To read {path}, run: pip install 'glmlite[{extra}]'") from None


@contextmanager
def _parsing(path: Path) -> Iterator[None]:
    """Name the file in whatever a parser raises, and mute its remarks on styles and classes."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            yield
        except Exception as error:
            raise damaged(path, error) from error
