"""Variance functions and correlation structures for gls."""
