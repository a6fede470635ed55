"""Several models in one table, as text, HTML, Markdown or LaTeX."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from glmlite.report.base import Report
from glmlite.report.coefmat import LEGEND, stars
from glmlite.report.html import to_html
from glmlite.report.layout import Grid, Part, display_width
from glmlite.report.summaries import Coefficients

_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\`{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}"}  # or the line break before them would read them
)
_LATEX_LEGEND = r"$^{***}p \le 0.001$, $^{**}p \le 0.01$, $^{*}p \le 0.05$, $^{.}p \le 0.1$"

Cell = tuple[str, str]  # a number and its stars
Row = tuple[str, list[Cell]]


@dataclass(frozen=True)
class ModelColumn:
    """One model's share of the table."""

    name: str
    response: str
    coefficients: Coefficients
    statistics: Mapping[str, float]  # NaN for those that this model lacks
    notes: Sequence[str] = ()


@dataclass(frozen=True, repr=False, eq=False)
class ModelTable(Report):
    """What `model_table` returns: estimates with stars, above their standard errors.

    >>> from glmlite import datasets, lm, model_table
    >>> model_table(slope=lm("perf ~ iq", datasets.dataIQ)).to_frame().columns.tolist()
    ['slope']
    """

    models: Sequence[ModelColumn]
    digits: int = 3

    def to_frame(self) -> pd.DataFrame:
        """The unrounded numbers: a column for each model, and rows by term and statistic.

        >>> from glmlite import datasets, lm, model_table
        >>> table = model_table(slope=lm("perf ~ iq", datasets.dataIQ)).to_frame()
        >>> table.loc["iq", "slope"].round(3).to_dict()
        {'estimate': 0.962, 'std.error': 0.136, 'p.value': 0.006}
        """
        rows: dict[tuple[str, str], list[float | None]] = {}
        for term, tests in self._tests().items():
            for statistic, at in (("estimate", 0), ("std.error", 1), ("p.value", 3)):
                rows[term, statistic] = [test[at] if test else None for test in tests]
        rows |= {("", name): list(values) for name, values in self._statistics().items()}
        index = pd.MultiIndex.from_tuples(list(rows), names=["term", "statistic"])
        return pd.DataFrame(list(rows.values()), index, self._names(), dtype=float)

    def to_html(self) -> str:
        """An HTML fragment.

        >>> from glmlite import datasets, lm, model_table
        >>> "I(iq &lt; 115)" in model_table(lm("perf ~ I(iq < 115)", datasets.dataIQ)).to_html()
        True
        """
        labels, cells = zip(*self._rows(), strict=True)
        header = [text for name in self._names() for text in (name, "")]
        columns = [
            part for column in zip(*cells, strict=True) for part in zip(*column, strict=True)
        ]
        return to_html([Grid(header, columns, labels), LEGEND, *self._notes()])

    def to_markdown(self) -> str:
        """A pipe table, with its notes below it.

        >>> from glmlite import datasets, lm, model_table
        >>> model_table(a=lm("perf ~ iq", datasets.dataIQ)).to_markdown().splitlines()[2]
        '| Response       |        perf |'
        """
        rows = [["", *self._names()], *([a, *map("".join, cells)] for a, cells in self._rows())]
        rows = [list(map(_markdown, row)) for row in rows]
        widths = [max(3, *map(display_width, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, [":".ljust(widths[0], "-"), *(":".rjust(n, "-") for n in widths[1:])])
        lines = []
        for row in rows:
            gaps = [" " * (n - display_width(cell)) for cell, n in zip(row, widths, strict=True)]
            cells = [row[0] + gaps[0], *map(str.__add__, gaps[1:], row[1:])]
            lines.append(f"| {' | '.join(cells)} |")
        return "\n\n".join(["\n".join(lines), *map(_markdown, [LEGEND, *self._notes()])])

    def to_latex(self) -> str:
        r"""A `tabular` environment that needs no package.

        >>> from glmlite import datasets, lm, model_table
        >>> print(model_table(a=lm("perf ~ iq", datasets.dataIQ)).to_latex().splitlines()[7])
        iq & $0.962$ & $^{**}$ \\
        """

        def names(label: str, texts: Sequence[str]) -> str:
            cells = [rf"\multicolumn{{2}}{{c}}{{{_latex(text)}}}" for text in texts]
            return " & ".join([label, *cells]) + r" \\"

        def numbers(row: Row) -> str:
            cells = [f"{_math(text)} & {_math(code and f'^{{{code}}}')}" for text, code in row[1]]
            return " & ".join([_latex(row[0]), *cells]) + r" \\"

        span = rf"\multicolumn{{{2 * len(self.models) + 1}}}{{l}}"
        notes = [_LATEX_LEGEND, *map(_latex, self._notes())]
        lines = [
            rf"\begin{{tabular}}{{l{' r@{}l' * len(self.models)}}}",
            r"\hline",
            names("", self._names()),
            names("Response", [model.response for model in self.models]),
            r"\hline",
            *map(numbers, self._coefficient_rows()),
            r"\hline",
            *map(numbers, self._statistic_rows()),
            r"\hline",
            *(rf"{span}{{\footnotesize {note}}} \\" for note in notes),
            r"\end{tabular}",
        ]
        return "\n".join(lines)

    def parts(self) -> Sequence[Part]:
        labels, cells = zip(*self._rows(), strict=True)
        # Stars and closing brackets hang to the right of the digits.
        columns = [
            [text + code.ljust(2 if text.endswith(")") else 3) for text, code in column]
            for column in zip(*cells, strict=True)
        ]
        header = [name + "   " for name in self._names()]
        return [Grid(header, columns, labels), "---", LEGEND, *self._notes()]

    def _repr_html_(self) -> str:
        return self.to_html()

    def _names(self) -> list[str]:
        return [model.name for model in self.models]

    def _notes(self) -> list[str]:
        return [f"[{model.name}] {note}" for model in self.models for note in model.notes]

    def _tests(self) -> dict[str, list[tuple[float | None, ...] | None]]:
        """For each term, in order of first appearance, its test in each model that has it."""
        by_model = [
            dict(zip(tests.names, zip(*tests.columns(), strict=True), strict=True))
            for tests in (model.coefficients for model in self.models)
        ]
        terms = dict.fromkeys(term for tests in by_model for term in tests)
        return {term: [tests.get(term) for tests in by_model] for term in terms}

    def _statistics(self) -> dict[str, list[float]]:
        names = self.models[0].statistics
        rows = {name: [model.statistics[name] for model in self.models] for name in names}
        return {name: row for name, row in rows.items() if not all(map(math.isnan, row))}

    def _rows(self) -> list[Row]:
        responses = ("Response", [(model.response, "") for model in self.models])
        return [responses, *self._coefficient_rows(), *self._statistic_rows()]

    def _coefficient_rows(self) -> list[Row]:
        rows: list[Row] = []
        for term, tests in self._tests().items():
            estimates = [(self._number(t[0]), stars(t[3])) if t else ("", "") for t in tests]
            errors = [f"({self._number(t[1])})" if t and t[0] is not None else "" for t in tests]
            rows += [(term, estimates), ("", [(error, "") for error in errors])]
        return rows

    def _statistic_rows(self) -> list[Row]:
        return [
            (name, [("" if math.isnan(value) else self._number(value), "") for value in values])
            for name, values in self._statistics().items()
        ]

    def _number(self, value: float | None) -> str:
        """`digits` decimals; significant digits if those would hide the value or bloat it."""
        if value is None or math.isnan(value):
            return "NA"
        if isinstance(value, int):
            return str(value)
        if value == 0 or min(10.0 ** (1 - self.digits), 1) <= abs(value) < 1e9:
            return f"{value + 0.0:.{self.digits}f}"
        return f"{value:#.{max(self.digits - 1, 2)}g}"


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&$~^@]", r"\\\g<0>", " ".join(text.split()))


def _latex(text: str) -> str:
    return " ".join(text.split()).translate(_LATEX)


def _math(number: str) -> str:
    number = re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", number.replace("inf", r"\infty"))
    return f"${number}$" if number and "NA" not in number else number
