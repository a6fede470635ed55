"""The table of agreement, and the details of a case that is unexplained."""

import difflib
from collections import Counter
from collections.abc import Sequence

from differential.case import PRINTOUTS, Case, Record
from differential.closeness import lines_of
from differential.oracle import r_call
from differential.verdict import Verdict, furthest

GROUPS = ("lm", "glm", "glm_nb", "gls", "hard")


def agreement_table(cases: Sequence[Case], verdicts: Sequence[dict[str, Verdict]]) -> str:
    """Markdown. A model counts once, under its output that is furthest from agreement."""
    pairs = zip(cases, verdicts, strict=True)
    counts = Counter((furthest(*found.values()), case.group) for case, found in pairs)
    rows = {verdict.value: [counts[verdict, group] for group in GROUPS] for verdict in Verdict}
    del rows[Verdict.NEITHER.value]  # a fit that both give has its coefficients at least
    rows["All"] = [sum(column) for column in zip(*rows.values(), strict=True)]
    lines = [["Outcome", *GROUPS, "All", "Share"], ["---", *["--:"] * (len(GROUPS) + 2)]]
    for name, row in rows.items():
        lines.append([name, *map(str, row), str(sum(row)), f"{sum(row) / len(cases):.1%}"])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def describe(case: Case, ours: Record, r: Record, verdicts: dict[str, Verdict]) -> str:
    """The call, what each program said of the fit, and the outputs that differ."""
    lines = [f"{r_call(case.function, *case.models[0])} on {len(case.data)} rows"]
    for name, record in (("glmlite", ours), ("R", r)):
        if said := record["fit.error"] + record["fit.warnings"]:
            lines.append(f"{name}: {said.strip()}")
    for key in (key for key, verdict in verdicts.items() if verdict is Verdict.UNEXPLAINED):
        lines.append(f"Unexplained: {key}")
        texts = [lines_of(record[key] + record[f"{key}.error"]) for record in (r, ours)]
        context = 1 if key in PRINTOUTS else 0
        lines += difflib.unified_diff(texts[0], texts[1], "R", "glmlite", n=context, lineterm="")
    return "\n".join(lines)
