"""Generalised linear models. Start at `irls`, which calls on the rest."""
