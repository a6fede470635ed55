"""Data too large for memory: a large file or a Dask DataFrame, visited a chunk at a time."""

# This loads on first use. An import here could deadlock with a thread that starts at a submodule.
