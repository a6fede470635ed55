"""Starting the workers and reading their answers."""

import importlib.util
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import data

HERE = Path(__file__).parent
Task = tuple[str, str]  # set-up and timed expression


@dataclass(frozen=True)
class Timing:
    seconds: float
    extra_bytes: float
    estimates: tuple[float, ...]


@contextmanager
def data_folder(shape: data.Shape, responses: tuple[str, ...]) -> Iterator[tuple[Path, int]]:
    """A folder that holds the data, and the data's size in memory."""
    frame = data.generate(shape, responses)
    size = int(frame.memory_usage(deep=True).sum())
    with TemporaryDirectory() as folder:
        data.write(frame, Path(folder), shape.text)
        del frame
        yield Path(folder), size


@cache
def is_installed(language: str, package: str) -> bool:
    if language == "Python":
        return importlib.util.find_spec(package) is not None
    if shutil.which("Rscript") is None:
        return False
    probe = subprocess.run(["Rscript", "-e", f"library({package})"], capture_output=True)
    return probe.returncode == 0


def run(language: str, folder: Path, task: Task, limit: float) -> Timing | str:
    """The timing, or a word on why there is none."""
    (folder / "tasks.tsv").write_text("\t".join(task) + "\n")
    worker = ["Rscript", str(HERE / "worker.R")]
    if language == "Python":
        worker = [sys.executable, "-m", "benchmarks.worker"]
    try:
        done = subprocess.run(
            [*worker, str(folder)], capture_output=True, text=True, timeout=limit, cwd=HERE.parent
        )
    except subprocess.TimeoutExpired:
        return f"over {limit:g} s"
    if done.returncode:
        print(done.stderr[-600:], file=sys.stderr)
        return "failed"
    seconds, extra, *estimates = map(float, done.stdout.splitlines()[-1].split())
    return Timing(seconds, extra, tuple(estimates))


def milliseconds(timing: Timing | str) -> str:
    if isinstance(timing, str):
        return timing
    value = 1000 * timing.seconds
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def ratio(peer: Timing | str, ours: Timing | str) -> str:
    if isinstance(peer, str) or isinstance(ours, str):
        return ""
    times = peer.seconds / ours.seconds
    return f"{times:,.0f}x" if times >= 20 else f"{times:.1f}x"


def markdown(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "\n".join("| " + " | ".join(row) + " |" for row in (header, rule, *rows))
