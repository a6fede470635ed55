"""The command's options, and messages reworded to name them."""

import argparse
import ast
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from glmlite.frame.reading.options import ReadKeywords

READING = tuple(ReadKeywords.__annotations__)
FITTING = ("family", "method", "correlation", "weights", "subset", "offset", "start", "na_action")

EXAMPLES = """examples:
  glmlite fit trial.csv "weight ~ dose * sex"
  glmlite fit trial.csv "weight ~ 1" "weight ~ dose" --method ML
  glmlite fit "visits/*.parquet" "n ~ age + offset(log(days))" --family poisson --json
"""

_TEXT = r"""(?:'[^']*'|"[^"]*")"""
_KEYWORD = re.compile(
    rf"(?<![\w'.`-])({'|'.join(READING + FITTING)})=(\[{_TEXT}\]|{_TEXT}|True|False|\d+|(?=[\s,.]))"
)
# Advice that makes sense only in Python, and what stands in its place here.
_PYTHON_ADVICE = {
    r" Pass your own with functions=.*": "",
    "use glm with ": "use ",
    "Use glm with ": "Use ",
    "for glm with ": "for ",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"glmlite: error: {message}. See {self.prog} --help.\n")


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    """Read the command line, or exit with one line that says what is wrong with it."""
    words: list[str] = []
    for word in argv:
        # argparse would take R code such as -c(1, 5) for an option.
        if words and words[-1] in ("--subset", "--offset") and re.match(r"-[^-]", word):
            words[-1] += f"={word}"
        else:
            words.append(word)
    parser = _parser()
    args = parser.parse_args(words)
    if args.command == "fit":
        for formula in args.formulas:
            if "~" not in formula and os.path.isfile(formula):
                parser.error(
                    f"{formula} is a file, not a formula. Give the data first, and several files "
                    'as one pattern in quotes, such as "*.csv"'
                )
    return args


def _parser() -> argparse.ArgumentParser:
    from importlib.metadata import version

    top = _Parser(
        "glmlite",
        description="Fit R formulas to data files.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    top.add_argument("--version", action="version", version=f"glmlite {version('glmlite')}")
    commands = top.add_subparsers(dest="command", required=True)
    fit = commands.add_parser(
        "fit",
        help="fit one or more formulas to a data file",
        description="Print R's summary of one formula, or the comparison of several.\n"
        "The model is lm; with --family it is glm, and with --method or --correlation gls.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    _add_fit_arguments(fit)
    demo = commands.add_parser("demo", help="run the lecture examples on the bundled data")
    demo.add_argument("--plots", type=Path, metavar="DIR", help="save their plots in this folder")
    return top


def _add_fit_arguments(fit: argparse.ArgumentParser) -> None:
    add = fit.add_argument
    add("data", metavar="DATA", help="a CSV, TSV, Parquet, xlsx, Stata or R file, or a pattern")
    add("formulas", metavar="FORMULA", nargs="+", help='an R formula in quotes: "y ~ x + g"')

    add = fit.add_argument_group("the model").add_argument
    add("--family", help="as in R: poisson, binomial, \"binomial(link = 'probit')\", Gamma, ...")
    add("--method", type=str.upper, choices=("ML", "REML"), help="fit by gls in this way")
    add("--correlation", metavar="CODE", help='a gls structure: "corAR1(form = ~ t | id)"')
    add("--weights", metavar="CODE", help='a column or expression, or "varIdent(form = ~ 1 | g)"')
    add("--subset", metavar="CODE", help='the rows to use: "dose > 0"')
    add("--offset", metavar="CODE", help='a known part of the linear predictor: "log(days)"')
    add("--start", type=float, nargs="+", metavar="X", help="starting coefficients for glm")

    add = fit.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print unrounded numbers as JSON")
    add(
        "--plot", type=Path, metavar="FILE", help="save the last model's diagnostics: png, pdf, svg"
    )

    add = fit.add_argument_group(
        "ambiguous files (--na-values and --text can be repeated)"
    ).add_argument
    add("--decimal", metavar="MARK", help="the decimal mark, such as ,")
    add("--thousands", metavar="MARK", help="the mark between groups of digits")
    add("--na-values", action="append", type=str.strip, metavar="WORD", help="also means missing")
    add("--text", action="append", metavar="COLUMN", help="keep this column as text")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the first row is names")
    add("--skip", type=int, metavar="N", help="the number of rows above the header")
    add("--sep", type=lambda sep: sep.replace(r"\t", "\t"), help=r"the separator; \t is a tab")
    add("--encoding", help="for text that is not UTF-8, such as cp1252")
    add("--sheet", help="which sheet of a workbook")
    add("--name", help="which data frame of an .RData file")


def as_flags(message: str) -> str:
    """With Python's keywords, such as decimal=',', as what one types here."""
    for phrase, replacement in _PYTHON_ADVICE.items():
        message = re.sub(phrase, replacement, message)
    return _KEYWORD.sub(_flag, message)


def _flag(match: re.Match[str]) -> str:
    name = match[1].replace("_", "-")
    if match[2] == "False":
        return f"--no-{name}"
    if match[2] in ("", "True"):
        return f"--{name}"
    text = str(ast.literal_eval(match[2].strip("[]")))
    if text.startswith("-"):  # the space keeps it from being taken for an option
        text = f" {text}"
    # A bare comma or point would look like the message's own punctuation.
    quoted = repr(text) if text in ",." else shlex.quote(text)
    return f"--{name} {quoted}"
