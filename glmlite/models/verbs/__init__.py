"""The methods that fits share, in one mixin for each topic.

Plots and the rarer verbs import their code when called, which keeps `import glmlite` quick.
"""
