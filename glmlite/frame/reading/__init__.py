"""Data files in, DataFrames out: whole, or in chunks of rows."""

from glmlite.frame.reading.opening import open_table, read_data
from glmlite.frame.reading.table import FileTable

__all__ = ["FileTable", "open_table", "read_data"]
