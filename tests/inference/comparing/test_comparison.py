import numpy as np
import pytest

from glmlite import anova, glm, glm_nb, lm
from glmlite.errors import GlmliteWarning, ModelError

pytestmark = pytest.mark.filterwarnings("error")


def test_every_way_to_ask_gives_the_same_comparison(d):
    small, large = lm("y ~ x", d), lm("y ~ x + g", d)
    text = str(anova(small, large))
    assert text == str(small.anova(large)) == str(small.summary().anova(large.summary()))
    assert list(anova(small, large).lrt.index) == ["small", "large"]
    assert list(anova(lm("y ~ 1", d), full=large).lrt.index) == ["1", "full"]


def test_the_order_of_the_models_does_not_change_the_test(d):
    small, large = (glm(f"count ~ {right}", d, family="poisson") for right in ("x", "x + g"))
    for test in ("LRT", "Rao"):
        up, down = anova(small, large, test=test), anova(large, small, test=test)
        assert up.to_frame().iloc[1, -1] == down.to_frame().iloc[1, -1] < 0.01
    assert up.lrt["L.Ratio"].iloc[1] == down.lrt["L.Ratio"].iloc[1]
    assert up.lrt["L.Ratio"].iloc[1] == pytest.approx(small.deviance - large.deviance)


@pytest.mark.parametrize(
    ("smaller", "larger", "nested"),
    [
        ("x", "poly(x, 3)", True),
        ("I(x + z)", "x + z", True),
        ("I(g == 'a')", "0 + g", True),
        ("I(x + 1.7e9)", "x * g", True),
        ("z + offset(2 * x)", "z + x", True),
        ("z + offset(x)", "z + g + offset(x)", True),
        ("z + offset(x)", "z + g", False),
        ("z", "z + g + offset(x)", False),
        ("x", "z + g", False),
        ("x", "z", False),
        ("x", "0 + x + z + w", False),
        ("log(x)", "poly(x, 2)", False),
    ],
)
def test_nesting_is_judged_by_column_space(d, smaller, larger, nested, either_path):
    d["x"] = np.round(d.x * 64) / 64
    fits = lm(f"y ~ {smaller}", d), lm(f"y ~ {larger}", d)
    if nested:
        result = anova(*fits)
    else:
        with pytest.warns(GlmliteWarning, match="not nested"):
            result = anova(*fits)
        assert "not nested" in str(result)
    assert result.lrt["AIC"].notna().all()
    assert result.lrt["p-value"].notna().iloc[1] == nested
    assert result.to_frame()["Pr(>F)"].notna().iloc[1] == nested


@pytest.mark.parametrize("change", [{"weights": "w"}, {"family": "poisson('sqrt')"}])
def test_other_weights_or_links_are_not_nested(d, change):
    fit = glm("count ~ x", d, family="poisson")
    with pytest.warns(GlmliteWarning, match="not nested"):
        assert anova(fit, fit.update(". ~ . + g", **change)).lrt["p-value"].isna().all()


def test_different_rows_are_refused_even_with_equal_counts_and_responses(d):
    d.loc[[0, 1], "y"] = 1.0
    d.loc[0, "x"] = d.loc[1, "z"] = np.nan
    with pytest.raises(ModelError, match="different rows"):
        anova(lm("y ~ x", d), lm("y ~ z + g", d))


def test_the_same_rows_reached_another_way_are_accepted(d):
    d.loc[5, "z"] = np.nan
    assert anova(lm("y ~ x", d.dropna()), lm("y ~ x + z", d)).lrt["df"].tolist() == [3, 4]


def test_different_responses_are_refused(d):
    with pytest.raises(ModelError, match=r"different responses \(y and log\(y\)\)"):
        anova(lm("y ~ x", d), lm("log(y) ~ x + z", d))


def test_negative_binomial_fits_are_compared_by_likelihood(d):
    small, large = glm_nb("spread ~ x", d), glm_nb("spread ~ x + g", d)
    result = anova(small, large)
    assert result.lrt["L.Ratio"].iloc[1] == pytest.approx(2 * (large.loglik - small.loglik))
    assert str(result).startswith("Likelihood ratio tests of Negative Binomial Models")
    assert anova(glm("spread ~ x", d, family="poisson"), small).lrt["p-value"].iloc[1] < 1e-10
