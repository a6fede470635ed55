"""The command's options, and messages reworded to name them."""

import argparse
import ast
import re
import shlex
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
_ELSEWHERE = {
    r" Pass your own with functions=.*": "",
    "use glm with ": "use ",
    "Use glm with ": "Use ",
    "for glm with ": "for ",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"glmlite: error: {message}. See {self.prog} --help.\n")


def parser() -> argparse.ArgumentParser:
    """The parser of the whole command line."""
    from importlib.metadata import version

    layout = {"epilog": EXAMPLES, "formatter_class": argparse.RawDescriptionHelpFormatter}
    top = _Parser("glmlite", description="Fit R formulas to data files.", **layout)  # type: ignore[arg-type]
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
    for phrase, replacement in _ELSEWHERE.items():
        message = re.sub(phrase, replacement, message)
    return _KEYWORD.sub(_flag, message)


def _flag(match: re.Match[str]) -> str:
    name = match[1].replace("_", "-")
    if match[2] in ("", "True", "False"):
        return f"--{'no-' * (match[2] == 'False')}{name}"
    text = str(ast.literal_eval(match[2].strip("[]")))
    if text.startswith("-"):  # the space keeps it from being taken for an option
        text = f" {text}"
    return f"--{name} {f'{text!r}' if text in ',.' else shlex.quote(text)}"
