"""Times Python code in a process of its own: `python -m benchmarks.worker FOLDER`.

worker.R does the same for R. Each line of FOLDER/tasks.tsv is a set-up, run afresh before every
repetition, and an expression to time. Each gets a line back: seconds, extra bytes, any estimates.
"""

import re
import statistics
import sys
import time
import warnings
from pathlib import Path

from benchmarks import data

BUDGET_SECONDS = 1.5


def memory(field: str) -> float:
    status = Path("/proc/self/status")
    found = status.exists() and re.search(rf"{field}:\s+(\d+)", status.read_text())
    return 1024.0 * int(found[1]) if found else float("nan")


def reset_peak() -> float:
    """Forget the peak so far (Linux only), and give the present use."""
    if Path("/proc/self/clear_refs").exists():
        Path("/proc/self/clear_refs").write_text("5")
    return memory("VmRSS")


def main(folder: Path) -> None:
    warnings.simplefilter("ignore")
    names = {"d": data.read(folder)}
    for line in (folder / "tasks.tsv").read_text().splitlines():
        setup, expression = (
            compile(text, "task", mode)
            for text, mode in zip(line.split("\t"), ("exec", "eval"), strict=True)
        )
        times, began = [], time.perf_counter()
        while (
            not times
            or (spent := time.perf_counter() - began) < BUDGET_SECONDS
            or (len(times) < 4 and spent < 10)
        ):
            exec(setup, names)
            before = 0.0 if times else reset_peak()
            start = time.perf_counter()
            result = eval(expression, names)
            times.append(time.perf_counter() - start)
            if len(times) == 1:
                extra = memory("VmHWM") - before
        estimates = names["slopes"](result) if "slopes" in names else []
        print(statistics.median(times[1:] or times), extra, *estimates, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
