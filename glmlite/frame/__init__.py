"""Data in: columns, the function table, evaluation and missing rows."""
