"""What a fit offers its user."""

import pytest

from glmlite import glm, glm_nb, gls, lm, mle
from glmlite.datasets import counts

EVERY = """aic anova augment bic coef confint converged df_loglik fitted formula glance loglik nobs
    predict residuals simulate summary surface tidy update vcov"""
LINEAR = f"""{EVERY} add1 cooks_distance deviance df_residual dfbetas dffits dispersion drop1
    emmeans family glht hatvalues linear_hypothesis null_deviance plot plot_coefficients plot_fit
    plot_sums_of_squares rstandard rstudent sigma step tukey_hsd vif"""
GLS = f"""{LINEAR} colour_noise correlation_parameters get_var_cov intervals sums_of_squares
    variance_parameters"""


@pytest.mark.parametrize(
    ("result", "offered"),
    [
        (lm("n ~ x", counts), f"{LINEAR} sums_of_squares"),
        (glm("n ~ x", counts, family="poisson"), f"{LINEAR} iterations success"),
        (glm_nb("n ~ 1", counts), f"{LINEAR} iterations success theta theta_se"),
        (gls("n ~ x", counts), GLS),
        (mle("n ~ dpois(m)", counts, start={"m": 9}), f"{EVERY} distribution"),
        (lm("n ~ x", counts).summary(), "adj_r_squared anova coefficients fit r_squared to_frame"),
    ],
    ids=["lm", "glm", "glm_nb", "gls", "mle", "summary"],
)
def test_completion_offers_only_verbs_and_values(result, offered):
    assert {name for name in dir(result) if not name.startswith("_")} == set(offered.split())


def test_the_null_deviance_of_gls_is_that_of_the_same_weighted_lm():
    fit = gls("n ~ x", counts, weights="~ I(x + 1)")
    same = lm("n ~ x", counts, weights="1 / (x + 1)")
    assert fit.null_deviance / fit.deviance == pytest.approx(same.null_deviance / same.deviance)
