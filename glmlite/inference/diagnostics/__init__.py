"""Residuals, leverages, the influence of each row, and collinearity."""
