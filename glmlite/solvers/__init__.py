"""Least squares, IRLS, gls and maximisation: arrays in, arrays out."""
