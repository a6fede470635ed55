"""Plots. Each takes `ax`, returns its axes or figure, and imports matplotlib only when called."""

from glmlite.plots.tails import plot_test

__all__ = ["plot_test"]
