"""Every printout equals the one that R made from the same numbers (see fixtures/printouts.R)."""

import json
from pathlib import Path

import numpy as np
import pytest

from glmlite.report import gls, numbers, summaries
from glmlite.report.abbreviate import abbreviate
from glmlite.report.base import to_text
from glmlite.report.layout import named_vector, unnamed_vector
from glmlite.report.summaries import Coefficients, Deviances, Regression, Residuals
from glmlite.report.table import Table, comparison_table, wald_table

RECORDED = Path(__file__).parents[1] / "fixtures" / "printouts.jsonl"


def rounding(values, digits):
    results = [
        *(numbers.round_to(value, digits) for value in values),
        *(numbers.signif(value, digits) for value in values),
        *numbers.zapsmall(values, digits),
    ]
    return [f"{x + 0.0:.14g}" if numbers.finite([x]) else numbers.format_number(x) for x in results]


def vector(names, values, gap):
    return [named_vector(names, values, gap=gap), *unnamed_vector(values)]


def table(style):
    def parts(header, columns, rows):
        named = dict(zip(header, columns, strict=True))
        return Table(named, rows, style=style, show_nan=True).parts()

    return parts


def lm(call, coefficients, residuals, regression, **rest):
    regression = regression and Regression(*regression)
    return summaries.lm_fit(call, *coefficients[:2]) + summaries.lm_summary(
        call, Coefficients(*coefficients), Residuals(*residuals), regression=regression, **rest
    )


def glm(call, coefficients, deviances, theta=None, **rest):
    deviances = Deviances(*deviances)
    tail = summaries.theta_tail(*theta) if theta else ()
    return summaries.glm_fit(call, *coefficients[:2], deviances) + summaries.glm_summary(
        call, Coefficients(*coefficients), deviances, tail=tail, **rest
    )


def gls_printouts(outline, coefficients, correlation, residuals, wald, bounds, sigma, **criteria):
    outline = gls.GlsOutline(*outline)
    return [
        *gls.gls_fit(outline, *coefficients[:2]),
        *gls.gls_summary(
            outline,
            Coefficients(*coefficients),
            np.array(correlation).T,
            Residuals(*residuals),
            deviations=[outline.sigma] * outline.nobs,
            **criteria,
        ),
        *wald_table(*wald, outline.df_residual).parts(),
        *gls.Intervals(0.95, {"Coefficients": gls.Bounds(coefficients[0], *bounds)}, sigma).parts(),
    ]


PRINTERS = {
    "format": numbers.format_numbers,
    "rounding": rounding,
    "format_c": lambda value: [numbers.format_c(value, 4)],
    "pvalues": numbers.format_pvalues,
    "abbreviate": lambda names: abbreviate(names, 6),
    "vector": vector,
    "frame": table("frame"),
    "coefficients": table("coefficients"),
    "anova": table("anova"),
    "means": table("means"),
    "lm": lm,
    "glm": glm,
    "glm_nb": glm,
    "gls": gls_printouts,
    "comparison": lambda **given: comparison_table(**given).parts(),
}


@pytest.mark.parametrize("line", RECORDED.read_text("utf-8").splitlines(), ids=lambda _: "case")
def test_prints_as_r_does(line):
    case = json.loads(line)
    assert to_text(PRINTERS[case["kind"]](**case["given"])).split("\n") == case["lines"]
