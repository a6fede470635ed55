"""The spellings that an R user tries first either work or say what to type."""

import re

import numpy as np
import pytest

import glmlite
from glmlite import anova, corAR1, glm, gls, lm, update, varIdent
from glmlite.errors import GlmliteError, ModelError
from tests.support import random_frame

D = random_frame(0)
LM = lm("y ~ x + g", D)
GLM = glm("count ~ x + g", D, family="poisson")
GLS = gls("y ~ x + g", D, weights="varIdent(form = ~ 1 | g)")


@pytest.mark.parametrize(
    ("verb", "option", "short", "full"),
    [
        (GLM.anova, "test", "Chi", "Chisq"),
        (GLM.drop1, "test", "LR", "LRT"),
        (GLM.predict, "type", "resp", "response"),
        (GLM.residuals, "type", "pear", "pearson"),
        (GLM.rstandard, "type", "pear", "pearson"),
        (GLM.augment, "type_predict", "resp", "response"),
        (GLM.confint, "method", "w", "wald"),
        (LM.predict, "interval", "conf", "confidence"),
        (LM.step, "direction", "forw", "forward"),
        (LM.emmeans("g").pairs, "adjust", "bonf", "bonferroni"),
        (GLS.residuals, "type", "n", "normalized"),
        (GLS.intervals, "which", "var", "var-cov"),
        (GLS.anova, "type", "m", "marginal"),
        (LM.update, "na_action", "na.exclude", "exclude"),
    ],
)
def test_r_spellings_of_an_option(verb, option, short, full):
    assert repr(verb(**{option: short})) == repr(verb(**{option: full}))


@pytest.mark.parametrize("adjust", ["s", "", "tukeys"])
def test_an_abbreviation_must_fit_one_choice(adjust):
    with pytest.raises(ModelError, match="must be one of"):
        LM.emmeans("g").pairs(adjust)


@pytest.mark.parametrize(
    ("attempt", "kind", "advice"),
    [
        (lambda: LM.coefficients, AttributeError, "Write fit.coef."),
        (lambda: LM.logLik, AttributeError, "Did you mean 'loglik'"),
        (lambda: LM.anova().F, AttributeError, "to_frame()"),
        (lambda: GLM.summary().r_squared, AttributeError, "has no R squared"),
        (lambda: glmlite.AIC, AttributeError, "Did you mean 'aic'"),
        (lambda: glm("count ~ x", "poisson", D), TypeError, "glm(formula, data, family=, "),
        (lambda: LM.predict(D, se=True), TypeError, "se_fit="),
        (lambda: GLS.anova(L=[1]), TypeError, "anova(*others, test=, type=)"),
        (lambda: LM.confint(0.9), GlmliteError, "write level="),
        (lambda: anova([LM, LM]), GlmliteError, "*fits"),
        (lambda: gls("y ~ x", D, weights=corAR1()), GlmliteError, "as correlation="),
        (lambda: gls("y ~ x", D, weights="corAR1()"), GlmliteError, "as correlation="),
        (lambda: gls("y ~ x", D, correlation=varIdent()), GlmliteError, "as weights="),
        (lambda: gls("y ~ x", D, correlation=corAR1), GlmliteError, "Call the structure"),
        (lambda: lm("y ~ x", D, weights="~ w"), GlmliteError, "Leave out the '~'"),
        (lambda: lm("y ~ fitted(LM)", D), GlmliteError, "compute the values in Python"),
        (lambda: lm("y ~ x + (1 | yes)", D), GlmliteError, "corCompSymm"),
        (lambda: lm("y ~ (0 + x || g)", D), GlmliteError, "random effect"),
    ],
)
def test_a_wrong_guess_says_what_to_type(attempt, kind, advice):
    with pytest.raises(kind, match=re.escape(advice)):
        attempt()


def test_update_as_a_function_sees_the_callers_variables():
    extra = D["z"].to_numpy()
    assert update(LM, ". ~ . + extra").deviance == lm("y ~ x + g + z", D.assign(z=extra)).deviance


@pytest.mark.filterwarnings("error")
def test_no_complaint_about_nesting_when_no_test_is_asked_for():
    assert "nested" not in repr(anova(LM, lm("y ~ z", D), test=False))


def test_a_factor_indexes_by_its_codes():
    data = {"y": [1, 2, 4, 3, 9], "dose": [20, 10, 20, None, 10]}
    fit = lm("y ~ 0 + I(c(3, 7)[factor(dose)])", data)
    slope = fit.coef.iloc[0]
    np.testing.assert_allclose(fit.fitted / slope, [7, 3, 7, 3])
    np.testing.assert_allclose(fit.predict({"dose": 20}) / slope, [7])


@pytest.mark.parametrize("equation", ["x = 1e300", "x / 1e300 = 1e300"])
def test_a_hypothesis_far_enough_off_to_overflow_is_rejected(equation):
    assert LM.linear_hypothesis(equation).to_frame()["Pr(>F)"].iloc[1] == 0
