"""Data files in, DataFrames out: whole, or in chunks of rows. Start at `opening`."""
