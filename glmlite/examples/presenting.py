"""What the lecture scripts share: headings, saved figures and a command line."""

import argparse
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, cast

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Figures: TypeAlias = "Iterator[tuple[str, Axes | Figure]]"


def show(heading: str, *results: object) -> None:
    """Print results under a heading."""
    print(f"== {heading} ==", *(str(result).strip("\n") for result in results), sep="\n\n")
    print()


def save_figures(lectures: Iterable[Figures], directory: Path) -> None:
    """Draw each figure into a PNG file of its name."""
    from matplotlib import pyplot

    directory.mkdir(parents=True, exist_ok=True)
    for name, drawn in chain(*lectures):
        figure, path = cast("Figure", drawn.figure), directory / f"{name}.png"
        figure.savefig(path, dpi=150)
        pyplot.close(figure)
        print(f"Saved {path}")


def give_lecture(steps: Iterable[Callable[[], None]], figures: Figures) -> None:
    """Run a script from the command line."""
    parser = argparse.ArgumentParser(description="Work through a lecture, step by step.")
    parser.add_argument("--plots", type=Path, metavar="DIR", help="save the figures here")
    directory = parser.parse_args().plots
    for step in steps:
        step()
    if directory is not None:
        save_figures([figures], directory)
