"""How time grows with rows, and what the import costs."""

import statistics
import subprocess
import sys

from benchmarks.data import Shape
from benchmarks.fits import race
from benchmarks.running import markdown, milliseconds, ratio

IMPORT = """
import time
start = time.perf_counter()
import pandas, scipy.linalg, scipy.special, formulaic
middle = time.perf_counter()
import glmlite
print(middle - start, time.perf_counter() - middle)
"""
ALONE = "import time; t = time.perf_counter(); import glmlite; print(time.perf_counter() - t)"


def table() -> str:
    rows = []
    for kind, numeric, levels in (
        ("lm", 20, ()),
        ("Poisson", 20, ()),
        ("logistic", 8, (4, 10, 25)),
    ):
        few, many = (
            race(kind, Shape(n, numeric, levels), ["glmlite"]) for n in (400_000, 4_000_000)
        )
        times = milliseconds(few.ours), milliseconds(many.ours), ratio(many.ours, few.ours)
        rows.append([few.label.replace("400,000; ", ""), *times])
    header = ["Model (numeric columns; factor levels)", "400,000 rows", "4,000,000 rows", "Growth"]
    return f"{markdown(header, rows)}\n\n{import_cost()}"


def import_cost() -> str:
    runs = [subprocess.check_output([sys.executable, "-c", IMPORT]).split() for _ in range(11)]
    libraries, ours = (statistics.median(map(float, times)) for times in zip(*runs, strict=True))
    alone = statistics.median(
        float(subprocess.check_output([sys.executable, "-c", ALONE])) for _ in runs
    )
    return (
        f"`import glmlite` adds {1000 * ours:.0f} ms, or {ours / libraries:.0%}, to the "
        f"{1000 * libraries:.0f} ms of pandas, `scipy.linalg`, `scipy.special` and formulaic. "
        f"On its own it takes {1000 * alone:.0f} ms in all, or {alone / libraries:.0%} of those "
        "four, since formulaic loads only when `poly` needs it."
    )
