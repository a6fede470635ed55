"""What R makes of the cases, all in one process."""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from differential.case import Case, Record

HERE = Path(__file__).parent


def run_r(rscript: str, cases: Sequence[Case], ours: Sequence[Record]) -> list[Record]:
    """R's records. It is shown our fits only so that its referee can judge them."""
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "cases.R")
        script.write_text("\n".join(map(r_code, cases, ours)) + "\n", encoding="utf-8")
        command = [rscript, "--vanilla", "oracle.R", str(script)]
        output = subprocess.run(command, cwd=HERE, stdout=subprocess.PIPE, text=True)
    if output.returncode:
        sys.exit("R stopped with the error above. It needs the packages MASS, nlme and statmod.")
    records = []
    for text in output.stdout.split("@@ case\n")[1:]:
        pieces = re.split(r"^@@ (\S+)\n", text, flags=re.MULTILINE)
        records.append(Record(zip(pieces[1::2], pieces[2::2], strict=True)))
    return records


def r_code(case: Case, ours: Record) -> str:
    """One line, which calls `run_case`."""
    calls = [f"quote({r_call(case.function, *model)})" for model in case.models]
    claims = [_claim(record) for record in (ours, ours.under("smaller."))]
    test = "NULL" if case.test is None else _literal(case.test)
    return f"run_case({', '.join([_frame(case.data), _frame(case.new), *calls, test, *claims])})"


def r_call(function: str, formula: str, options: dict[str, object]) -> str:
    """The case as an R user would write it."""
    options = dict(options)
    if "na_action" in options or function == "gls":
        options["na_action"] = f"na.{options.get('na_action', 'omit')}"
    arguments = [formula, "data = d"]
    for name, value in options.items():
        is_code = isinstance(value, str) and name != "method"
        arguments.append(f"{name.replace('_', '.')} = {value if is_code else _literal(value)}")
    return f"{function.replace('_', '.')}({', '.join(arguments)})"


def _claim(ours: Record) -> str:
    keys = [key for key in ("eta", "theta", "correlation", "variance") if ours[key]]
    numbers = {key: ours.numbers(key).tolist() for key in keys}
    rank = int(np.isfinite(ours.numbers("coef")).sum())
    return _literal(numbers | {"rank": rank, "labels": ours["variance_names"].splitlines()})


def _frame(frame: pd.DataFrame) -> str:
    columns = []
    for name, column in frame.items():
        code = _literal(column.tolist())
        if isinstance(column.dtype, pd.CategoricalDtype):
            levels, ordered = list(column.cat.categories), bool(column.cat.ordered)
            code = f"factor({code}, {_literal(levels)}, ordered = {_literal(ordered)})"
        columns.append(f"{name} = {code}")
    return f"data.frame({', '.join(columns)})"


def _literal(value: object) -> str:
    if isinstance(value, dict):
        return f"list({', '.join(f'{key} = {_literal(item)}' for key, item in value.items())})"
    if isinstance(value, list):
        return f"c({', '.join(map(_literal, value))})"
    if isinstance(value, bool):
        return str(value).upper()
    return json.dumps(value).replace("NaN", "NA").replace("Infinity", "Inf")
