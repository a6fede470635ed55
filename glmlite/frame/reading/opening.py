"""From a path or pattern to a table."""

import glob
import os
import re
from pathlib import Path
from typing import Unpack

import pandas as pd

from glmlite.errors import DataError, did_you_mean
from glmlite.frame.reading.backends import FrameTable, QueryTable
from glmlite.frame.reading.delimited import open_delimited
from glmlite.frame.reading.formats import open_sheet, read_r, read_stata
from glmlite.frame.reading.options import Options, ReadKeywords
from glmlite.frame.reading.sources import ParquetSource
from glmlite.frame.reading.table import FileTable

_SUFFIXES = {
    "text": (".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ""),
    "parquet": (".parquet", ".pq"),
    "excel": (".xlsx", ".xlsm"),
    "stata": (".dta",),
    "r": (".rds", ".rda", ".rdata"),
}
_CELL_OPTIONS = ("decimal", "thousands", "na_values", "text", "header", "skip")
_OPTIONS = {
    "text": (*_CELL_OPTIONS, "sep", "encoding"),
    "parquet": ("text",),
    "excel": (*_CELL_OPTIONS, "sheet"),
    "stata": (),
    "r": ("name", "encoding"),
}


def read_data(path: str | os.PathLike[str], **options: Unpack[ReadKeywords]) -> pd.DataFrame:
    """Read a CSV, TSV, Parquet, xlsx, Stata or R data file, or stack those that match a pattern.

    Separators, titles above the header, blank rows and R's row names are recognised. Where a
    file is ambiguous, the error names the option that settles it.

    Args:
        path: a local file, or a pattern such as `"visits/*.parquet"`.
        **options: for text files and sheets, `decimal` and `thousands` (the marks in numbers),
            `na_values` (what means missing, beside `NA` and empty cells), `text` (columns to
            keep as text), `header` (whether the first row holds names) and `skip` (rows above
            it); for text files, `sep` and `encoding`; for workbooks, `sheet`; for .RData
            files, the data frame's `name`. One that the format cannot apply is an error.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "trial.csv")
    ...     _ = path.write_text("Trial 7\\n\\ndose;alive\\n0,5;9\\n1,5;4\\n")
    ...     read_data(path, decimal=",")
       dose  alive
    0   0.5      9
    1   1.5      4
    """
    return open_table(path, **options).read()


def open_table(path: str | os.PathLike[str], **options: Unpack[ReadKeywords]) -> FileTable:
    """Open what `read_data` reads, without reading it yet. As `data`, it brings its options.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "trial.csv")
    ...     _ = path.write_text("dose,alive\\n1,9\\n2,4\\n3,1\\n")
    ...     [chunk["alive"].tolist() for chunk in open_table(path).chunks(["alive"], rows=2)]
    [[9, 4], [1]]
    """
    settings, paths = Options.of(options), _find_files(path)
    formats = set(map(_format_of, paths))
    if len(formats) > 1:
        raise DataError(f"{path} matches files of several formats. Narrow the pattern.")
    file_format = formats.pop()
    for option in settings.changed:
        if option not in _OPTIONS[file_format]:
            raise DataError(
                f"The option {option}= does not apply to {path}. Leave it out, and make any "
                "change to the values in the formula or the subset."
            )
    match file_format:
        case "text":
            return QueryTable(paths, open_delimited, settings)
        case "parquet":
            return QueryTable(paths, lambda file, _: ParquetSource(file), settings)
        case "excel":
            return QueryTable(paths, open_sheet, settings)
        case "stata":
            return FrameTable(paths, read_stata, settings)
        case _:
            return FrameTable(paths, read_r, settings)


def _find_files(path: str | os.PathLike[str]) -> list[Path]:
    if not isinstance(path, str | os.PathLike):
        raise DataError(f"Expected the path of a data file, not a {type(path).__name__}.")
    if re.match(r"[A-Za-z][\w+.-]+:/", os.fspath(path)):
        raise DataError(f"Only local files are read. Download {path} first.")
    local = Path(os.path.expanduser(path))
    if os.path.isdir(local):
        raise DataError(f"{path} is a folder. Give a file, or a pattern such as {local / '*.csv'}.")
    matches = [str(local)] if os.path.isfile(local) else glob.glob(str(local), recursive=True)
    files = [
        Path(match).absolute() for match in sorted(matches, key=_natural) if os.path.isfile(match)
    ]
    if not files:
        nearby = glob.glob("*", root_dir=local.parent)
        raise DataError(f"No file matches {path}.{did_you_mean(local.name, nearby)}")
    for file in files:
        if not os.access(file, os.R_OK):
            raise DataError(f"There is no permission to read {file}.")
    return files


def _natural(path: str) -> list[str]:
    """A key that puts part.2 before part.10."""
    return [piece.zfill(20) if piece.isdigit() else piece for piece in re.split(r"(\d+)", path)]


def _format_of(path: Path) -> str:
    for name, suffixes in _SUFFIXES.items():
        if path.suffix.lower() in suffixes:
            return name
    known = ", ".join(suffix for suffixes in _SUFFIXES.values() for suffix in suffixes if suffix)
    raise DataError(f"Cannot read {path}: the file name must end in one of {known}.")
