"""Fit random models with glmlite and with R, and account for every difference."""

import argparse
import shutil
import sys
from pathlib import Path

from differential import recording
from differential.draw import draw
from differential.judge import judge
from differential.oracle import run_r
from differential.ours import run_glmlite
from differential.report import agreement_table, describe
from differential.verdict import Verdict


def main() -> int:
    parser = argparse.ArgumentParser("python -m differential", description=__doc__)
    parser.add_argument("--models", type=int, default=3000, help="how many (default: 3000)")
    parser.add_argument("--seed", type=int, default=0, help="(default: 0)")
    parser.add_argument("--only", type=int, nargs="+", help="run just the cases so numbered")
    parser.add_argument("--record", type=Path, help="append the cases and R's answers to a file")
    options = parser.parse_args()
    numbers = options.only or range(options.models)
    if not numbers or min(options.seed, *numbers) < 0:
        parser.error("ask for at least one model, and give no negative seed or case")
    if (rscript := shutil.which("Rscript")) is None:
        sys.exit("Rscript is not on PATH. Install R 4.5 with MASS, nlme and statmod to run this.")
    cases = [draw(options.seed, number) for number in numbers]
    print(f"Fitting {len(cases):,} models with glmlite, and then with R.", file=sys.stderr)
    ours = [run_glmlite(case) for case in cases]
    theirs = run_r(rscript, cases, ours)
    verdicts, unexplained = [], 0
    for number, case, our, r in zip(numbers, cases, ours, theirs, strict=True):
        verdicts.append(judge(case, our, r))
        if Verdict.UNEXPLAINED in verdicts[-1].values():
            unexplained += 1
            print(f"Case {number}:", describe(case, our, r, verdicts[-1]), end="\n\n")
        elif options.record:
            recording.append(options.record, f"{options.seed}/{number}", case, r, verdicts[-1])
    print(agreement_table(cases, verdicts))
    return int(unexplained > 0)


if __name__ == "__main__":
    sys.exit(main())
