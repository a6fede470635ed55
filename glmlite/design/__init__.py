"""Contrasts, factor coding and the design matrix in row blocks."""
