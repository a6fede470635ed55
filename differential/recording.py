"""Cases kept with R's answers, one to a line, so that tests can judge them without R."""

import io
import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from differential.case import Case, Record
from differential.verdict import Verdict


def append(path: Path, name: str, case: Case, r: Record, verdicts: dict[str, Verdict]) -> None:
    """Keep one case. Its frames are written out, since NumPy may change its random streams."""
    frames = {"data": _written(case.data), "new": _written(case.new)}
    names = {key: verdict.name for key, verdict in verdicts.items()}
    line = {"name": name, "verdicts": names, "case": vars(case) | frames, "r": r}
    with path.open("a", encoding="utf-8") as file:
        print(json.dumps(line), file=file)


def read(path: Path) -> Iterator[tuple[str, Case, Record, dict[str, Verdict]]]:
    """Each case's name, the case, R's record and the verdicts that it had."""
    for line in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        case = Case(**line["case"])
        frames = {key: _frame(**line["case"][key]) for key in ("data", "new")}
        verdicts = {key: Verdict[name] for key, name in line["verdicts"].items()}
        yield line["name"], replace(case, **frames), Record(line["r"]), verdicts  # type: ignore[arg-type]


def _written(frame: pd.DataFrame) -> dict[str, object]:
    factors = {
        name: [list(column.cat.categories), bool(column.cat.ordered)]
        for name, column in frame.select_dtypes("category").items()
    }
    return {"csv": frame.to_csv(index=False, lineterminator="\n"), "factors": factors}


def _frame(csv: str, factors: dict[str, tuple[list[str], bool]]) -> pd.DataFrame:
    types = {name: pd.CategoricalDtype(*factor) for name, factor in factors.items()}
    return pd.read_csv(io.StringIO(csv), dtype=types)
