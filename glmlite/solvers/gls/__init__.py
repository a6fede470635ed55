"""Generalised least squares. Start at `estimate`, which calls on the rest."""
