from math import nan

import pytest

from glmlite.report import gls, summaries
from glmlite.report.base import to_text

CALL = ["f(y ~ x)"]
TABLE = summaries.Coefficients(["a", "b"], [1.5, nan], [1.0, nan], [1.5, nan], [0.1336, nan], "z")
DEVIANCES = summaries.Deviances(9.0, 9, 4.0, 8, 20.0)
OUTLINE = gls.GlsOutline("y ~ x", "d", True, -3.0, 1.0, 10, 8, "x > 0", ["Variance function:"])


def test_the_coefficient_frame_leaves_out_aliased_rows():
    assert TABLE.to_frame().to_dict("index") == {
        "a": {"Estimate": 1.5, "Std. Error": 1.0, "z value": 1.5, "Pr(>|z|)": 0.1336}
    }


def test_residuals_that_were_not_computed_have_no_section():
    parts = summaries.lm_summary(CALL, TABLE, None, sigma=1.0, df_residual=9, regression=None)
    assert to_text(parts).startswith("\nCall:\nf(y ~ x)\n\nCoefficients: (1 not defined")


def test_maximum_likelihood_summary_closes_with_its_criteria():
    parts = summaries.mle_summary(CALL, TABLE, loglik=-3.25, df=1, aic=8.5, bic=8.8025851)
    assert to_text(parts).endswith("\n\nLog-likelihood: -3.25 (df = 1)\nAIC: 8.5,  BIC: 8.802585\n")


def test_gls_shows_its_subset_and_structures():
    text = to_text(gls.gls_fit(OUTLINE, ["a"], [1.5]))
    assert "  Data: d \n  Subset: x > 0 \n" in text
    assert "1.5 \n\nVariance function:\nDegrees of freedom" in text


@pytest.mark.parametrize(
    "printout",
    [
        lambda notes: summaries.lm_fit(CALL, ["a"], [1.5], notes),
        lambda notes: summaries.mle_fit(CALL, ["a"], [1.5], -3.0, notes),
        lambda notes: summaries.glm_fit(CALL, ["a"], [1.5], DEVIANCES, notes),
        lambda notes: summaries.glm_summary(
            CALL, TABLE, DEVIANCES, family="poisson", dispersion=1, iterations=25, notes=notes
        ),
        lambda notes: gls.gls_fit(OUTLINE, ["a"], [1.5], notes),
    ],
)
def test_notes_come_last(printout):
    assert to_text(printout(["Not converged."])).rstrip().endswith("\nNot converged.")
