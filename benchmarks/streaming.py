"""A Poisson fit straight from Parquet: time and peak memory at several sizes, against memory."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import data
from benchmarks.running import HERE, markdown

SIZES = (5_000_000, 10_000_000, 20_000_000, 50_000_000)
MOST_IN_MEMORY = 20_000_000
PIECE = 1_000_000

# Each runs in a process of its own, so that the peak is that of the whole program.
SCRIPT = """
import sys, time, pandas, glmlite
from benchmarks.worker import memory
path, way = sys.argv[1:]
frame = pandas.read_parquet(path) if way == "in memory" else None
times = []
for _ in range(3):
    start = time.perf_counter()
    source = {"streamed": lambda: path, "in memory": lambda: frame}.get(
        way, lambda: pandas.read_parquet(path)
    )()
    slope = glmlite.glm("count ~ .", source, family="poisson").coef["x1"]
    times.append(time.perf_counter() - start)
    del source
print(sorted(times)[1], memory("VmHWM"), slope)
"""


def write(path: Path, rows: int) -> None:
    """Ten predictors and a count, made a piece at a time."""
    import pyarrow as pa
    from pyarrow import parquet

    pieces = (
        pa.Table.from_pandas(data.generate(data.Shape(PIECE, 10), ("count",), seed))
        for seed in range(rows // PIECE)
    )
    first = next(pieces)
    with parquet.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        for piece in pieces:
            writer.write_table(piece)


def measure(path: Path, way: str) -> list[float]:
    """Seconds, peak bytes and one estimate."""
    command = [sys.executable, "-c", SCRIPT, str(path), way]
    return list(map(float, subprocess.check_output(command, cwd=HERE.parent).split()))


def row(rows: int) -> list[str]:
    with TemporaryDirectory() as folder:
        write(path := Path(folder, "counts.parquet"), rows)
        seconds, peak, slope = measure(path, "streamed")
        cells = [f"{rows:,}", f"{path.stat().st_size / 1e9:.1f}", f"{seconds:.2f}"]
        cells += [f"{seconds / rows * 1e9:.0f}", f"{peak / 1e6:.0f}"]
        if rows > MOST_IN_MEMORY:
            return [*cells, "", ""]
        for way in ("in memory", "read, then fit"):
            other, _, same = measure(path, way)
            if abs(same - slope) > 1e-9 * abs(slope):
                raise RuntimeError(f"The streamed fit differs from the one {way}.")
            cells.append(f"{other:.2f} ({seconds / other:.1f}x)")
        return cells


def table(only: str = "") -> str:
    header = ["Rows", "File, GB", "Streamed, s", "ns a row", "Peak memory, MB"]
    header += ["Already in memory, s (ratio)", "Read, then fit, s (ratio)"]
    return markdown(header, [row(rows) for rows in SIZES if f"{rows:,}".startswith(only)])
