"""The race: from a data frame in memory to the coefficient table."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.contenders import CONTENDERS, Model
from benchmarks.data import Shape
from benchmarks.running import Timing, data_folder, is_installed, markdown, milliseconds, ratio, run

LIMIT_SECONDS = 60
KINDS = {
    "lm": ("gaussian", "y"),
    "Poisson": ("poisson", "count"),
    "logistic": ("binomial", "event"),
}
WORKLOADS = [
    ("lm", Shape(40, 2, (3,))),
    ("Poisson", Shape(60, 2, (3,))),
    ("lm", Shape(300, 80)),
    ("logistic", Shape(500, 5, (4,))),
    ("logistic", Shape(5000, 3)),
    ("lm", Shape(20_000, 8, (5, 12), text=True)),
    ("logistic", Shape(20_000, 8, (5, 12), text=True)),
    ("Poisson", Shape(60_000, 5)),
    ("lm", Shape(2_000_000, 20)),
    ("lm", Shape(50_000, 400)),
    ("lm", Shape(200_000, 4, (20, 1000))),
    ("Poisson", Shape(1_000_000, 20)),
    ("logistic", Shape(1_000_000, 8, (4, 10, 25))),
    ("Poisson", Shape(500_000, 4, (6, 12, 22, 50, 100))),
]


@dataclass(frozen=True)
class Race:
    label: str
    input_bytes: int
    timings: dict[str, Timing | str]

    @property
    def ours(self) -> Timing:
        timing = self.timings["glmlite"]
        assert isinstance(timing, Timing), f"glmlite {timing} on {self.label}"
        return timing

    @property
    def peers(self) -> dict[str, Timing]:
        timed = {name: t for name, t in self.timings.items() if isinstance(t, Timing)}
        return {name: timing for name, timing in timed.items() if name != "glmlite"}

    @property
    def fastest(self) -> str:
        return min(self.peers, key=lambda name: self.peers[name].seconds, default="glmlite")

    def disagreement(self, name: str) -> float:
        """The largest difference in a slope, relative to the largest slope."""
        ours = np.array(self.ours.estimates)
        return float(np.abs(self.peers[name].estimates - ours).max() / np.abs(ours).max())


def race(kind: str, shape: Shape, names: Sequence[str]) -> Race:
    family, response = KINDS[kind]
    model, timings = Model(family, response, shape.predictors()), {}
    with data_folder(shape, (response,)) as (folder, size):
        for name in names:
            contender = CONTENDERS[name]
            timings[name] = (
                run(contender.language, folder, contender.task(model), LIMIT_SECONDS)
                if is_installed(contender.language, contender.package)
                else "missing"
            )
    result = Race(f"{kind}, {shape}", size, timings)
    print(result.label, {name: milliseconds(timing) for name, timing in timings.items()})
    for name in result.peers:
        assert result.disagreement(name) < 1e-3, f"{name} disagrees on {result.label}"
    return result


def tables(races: Sequence[Race]) -> str:
    first = "Workload (rows; numeric columns; factor levels)"
    times = [
        [r.label, *map(milliseconds, r.timings.values()), ratio(r.timings[r.fastest], r.ours)]
        for r in races
    ]
    checks = [
        [
            r.label,
            *(f"{size / 1e6:,.0f}" for size in (r.input_bytes, r.ours.extra_bytes)),
            f"{min((t.extra_bytes for t in r.peers.values()), default=np.nan) / 1e6:,.0f}",
            f"{r.disagreement('statsmodels'):.0e}" if "statsmodels" in r.peers else "",
            f"{max(map(r.disagreement, r.peers), default=np.nan):.0e}",
        ]
        for r in races
        if r.input_bytes > 5e6
    ]
    memory = ["Input, MB", "glmlite, extra MB", "Leanest peer, extra MB"]
    return "\n\n".join(
        [
            markdown([first, *races[0].timings, "Lead over the fastest"], times),
            markdown([first, *memory, "Difference from statsmodels", "From any peer"], checks),
        ]
    )


def chart(races: Sequence[Race], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8.5, 4.4), layout="constrained")
    axes = figure.subplots()
    leads = [r.peers.get(r.fastest, r.ours).seconds / r.ours.seconds for r in races]
    bars = axes.barh([r.label for r in races], leads, color="#2b6cb0", height=0.65)
    labels = [f"{lead:.1f}x {r.fastest}" for lead, r in zip(leads, races, strict=True)]
    axes.bar_label(bars, labels, padding=4)
    axes.axvline(1, color="0.6", linewidth=1)
    axes.set(xlim=(0, 1.3 * max(leads)), xlabel="Times faster than the fastest peer")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)
