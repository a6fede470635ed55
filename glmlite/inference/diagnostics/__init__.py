"""Residuals, leverages and the influence of each row."""
