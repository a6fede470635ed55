"""The fitting functions and their fits: thin methods that call downward.

Comparisons, plots and the rarer verbs import their code when called, so that importing is quick.
"""
