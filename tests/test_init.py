"""The top-level names, some of which load on first use."""

import subprocess
import sys

import glmlite


def test_every_public_name_resolves():
    assert all(callable(getattr(glmlite, name)) for name in glmlite.__all__)
    assert set(dir(glmlite)) == set(glmlite.__all__)


def test_two_threads_can_be_the_first_to_need_a_package():
    script = """
import time
from concurrent.futures import ThreadPoolExecutor
from importlib.machinery import SourceFileLoader
from glmlite import lm

def as_on_a_slow_disk(self, spec):
    time.sleep(0.3 * (spec.name == "glmlite.frame.chunked"))

fit = lm("y ~ x", {"y": [1, 3, 2, 5], "x": [1, 2, 3, 4], "g": list("aabb")})
SourceFileLoader.create_module = as_on_a_slow_disk
table = ThreadPoolExecutor().submit(fit.anova)
time.sleep(0.15)
print(len(fit.vcov(cluster="g")), len(table.result().to_frame()))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["2", "2"]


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
