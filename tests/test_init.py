"""The top-level names, some of which load on first use."""

import subprocess
import sys

import glmlite


def test_every_public_name_resolves():
    assert all(callable(getattr(glmlite, name)) for name in glmlite.__all__)
    assert set(dir(glmlite)) == set(glmlite.__all__)


def test_a_linear_model_loads_neither_plots_nor_gls():
    script = """
import sys, glmlite
repr(glmlite.lm("y ~ x", {"y": [1, 2, 4], "x": [1, 2, 3]}).summary())
print(*(f"glmlite.{name}" in sys.modules for name in ("plots", "covariance", "models.mle")))
print(glmlite.plots.plot_test.__name__)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.split() == ["False", "False", "False", "plot_test"]
