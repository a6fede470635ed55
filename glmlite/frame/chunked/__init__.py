"""Data too large for memory: a large file or a Dask DataFrame, visited a chunk at a time."""

from glmlite.frame.chunked.data import ChunkedData
from glmlite.frame.chunked.frame import ChunkedFrame, chunked_frame, holds

__all__ = ["ChunkedData", "ChunkedFrame", "chunked_frame", "holds"]
