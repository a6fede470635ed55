import pytest

from glmlite import aic, bic, gls, lm
from glmlite.datasets import line
from glmlite.errors import GlmliteWarning, ModelError


def test_models_need_not_be_nested():
    straight, curved = lm("y ~ x", line), lm("y ~ I(x^2)", line)
    assert aic(straight, curved).to_frame().to_dict() == {
        "df": {"straight": 3, "curved": 3},
        "AIC": {"straight": straight.aic, "curved": curved.aic},
    }
    assert bic(straight, other=curved).to_frame().loc["other", "BIC"] == curved.bic


def test_different_responses_are_refused():
    with pytest.raises(ModelError, match="different responses"):
        aic(lm("y ~ x", line), lm("exp(y) ~ x", line))


def test_reml_fits_with_different_terms_are_refitted():
    with pytest.warns(GlmliteWarning, match="refitted by ML"):
        table = aic(gls("y ~ 1", line), gls("y ~ x", line))
    assert table.to_frame()["AIC"].iloc[1] == pytest.approx(lm("y ~ x", line).aic)
