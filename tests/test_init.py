"""The top-level names, some of which load on first use."""

import subprocess
import sys

import glmlite


def test_every_public_name_resolves():
    assert all(callable(getattr(glmlite, name)) for name in glmlite.__all__)
    assert set(dir(glmlite)) == set(glmlite.__all__)


def test_a_linear_model_loads_only_what_it_needs():
    script = """
import sys, glmlite
repr(glmlite.lm("y ~ x", {"y": [1, 2, 4], "x": [1, 2, 3]}).summary())
unused = "plots", "covariance", "models.mle", "frame.chunked", "frame.reading.opening"
print(any(f"glmlite.{name}" in sys.modules for name in unused))
print(glmlite.plots.plot_test.__name__)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.split() == ["False", "plot_test"]
