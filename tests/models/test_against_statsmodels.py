"""statsmodels gets our design matrix here; the coding itself is checked against R."""

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import glmlite as g
from glmlite.families import power
from tests.support import random_frame

RIGHT = "x + z * g + h"
families, links = sm.families, sm.families.links
LINKS = {
    "identity": links.Identity(),
    "log": links.Log(),
    "logit": links.Logit(),
    "probit": links.Probit(),
    "cauchit": links.Cauchy(),
    "cloglog": links.CLogLog(),
    "sqrt": links.Sqrt(),
    "inverse": links.InversePower(),
    "1/mu^2": links.InverseSquared(),
}
CASES = [
    *(("y", g.Gaussian(k), families.Gaussian) for k in ("identity", "log", "inverse")),
    *(("count", g.Poisson(k), families.Poisson) for k in ("log", "identity", "sqrt")),
    *(
        ("cbind(yes, no)", g.Binomial(k), families.Binomial)
        for k in ("logit", "probit", "cauchit", "cloglog", "log", "identity")
    ),
    *(("cost", g.Gamma(k), families.Gamma) for k in ("inverse", "log", "identity")),
    *(
        ("cost", g.InverseGaussian(k), families.InverseGaussian)
        for k in ("1/mu^2", "inverse", "log", "identity")
    ),
    ("spread", g.QuasiPoisson(), families.Poisson),
    ("event", g.QuasiBinomial(), families.Binomial),
    ("cost", g.Quasi("log", "mu^2"), families.Gamma),
    ("spread", g.NegativeBinomial(2), lambda link: families.NegativeBinomial(link, alpha=0.5)),
    ("spread", g.Tweedie(1.5), lambda link: families.Tweedie(link, 1.5)),
    ("cost", g.Tweedie(2.5, power(0.25)), lambda link: families.Tweedie(link, 2.5)),
]


def close(got, want, rtol):
    want = np.asarray(want)
    np.testing.assert_allclose(got, want, rtol=rtol, atol=rtol * np.abs(want).max() / 10)


@pytest.mark.parametrize("seed", range(3))
def test_lm(seed, either_path):
    d = random_frame(seed)
    fit = g.lm(f"y ~ {RIGHT} + offset(t)", d, weights="w")
    peer = sm.WLS(d.y - d.t, g.model_matrix(f"~ {RIGHT}", d), d.w).fit()
    summary = fit.summary()
    close(summary.coefficients.T, [peer.params, peer.bse, peer.tvalues, peer.pvalues], 1e-9)
    close([summary.r_squared, summary.adj_r_squared], [peer.rsquared, peer.rsquared_adj], 1e-10)
    close([fit.loglik, fit.aic], [peer.llf, peer.aic + 2], 1e-11)  # its AIC leaves out sigma
    close(fit.confint(), peer.conf_int(), 1e-9)
    bands = peer.get_prediction().summary_frame()[["mean", "obs_ci_lower", "obs_ci_upper"]]
    close(fit.predict(interval="prediction"), bands.add(d.t, axis=0), 1e-9)


def test_sequential_anova(d, either_path):
    table = sm.stats.anova_lm(smf.ols("y ~ g + h + x", d).fit())
    close(g.lm("y ~ g + h + x", d).anova().to_frame().fillna(0), table.fillna(0), 1e-9)


@pytest.mark.filterwarnings("ignore:The .* link function does not respect")
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(("response", "family", "peer_family"), CASES, ids=lambda x: str(x)[:50])
def test_glm(response, family, peer_family, seed):
    d = random_frame(seed)
    grouped = response.startswith("cbind")
    fit = g.glm(f"{response} ~ {RIGHT}", d, family=family, weights=None if grouped else "w")
    peer = sm.GLM(
        d[["yes", "no"]] if grouped else d[response],
        g.model_matrix(f"~ {RIGHT}", d),
        peer_family(LINKS.get(family.link.name, links.Power(0.25))),
        var_weights=None if grouped else d.w,
    ).fit(tol=1e-12, scale=None if family.dispersion_is_known else "X2")
    # R's stopping rule leaves up to 1% of a standard error, and takes them from the step before.
    assert (np.abs(fit.coef - peer.params) < 0.01 * peer.bse).all()
    close(fit.summary().coefficients["Std. Error"], peer.bse, 2e-3)
    close([fit.deviance, fit.null_deviance], [peer.deviance, peer.null_deviance], 1e-7)
    close(fit.fitted, peer.mu, 1e-3)
    close(fit.residuals(), peer.resid_deviance, 2e-3)
    close(fit.residuals("pearson"), peer.resid_pearson, 2e-3)
    if family.discrete:
        close(fit.loglik, peer.family.loglike(*_likelihood_arguments(peer)), 1e-7)


def _likelihood_arguments(peer):
    return peer.model.endog, peer.mu, peer.model.var_weights


@pytest.mark.parametrize("seed", range(3))
def test_glm_nb(seed, either_path):
    d = random_frame(seed)
    fit = g.glm_nb("spread ~ x + g + offset(log(t))", d)
    model = sm.NegativeBinomial(d.spread, g.model_matrix("~ x + g", d), offset=np.log(d.t))
    peer = model.fit(disp=False, gtol=1e-7, maxiter=500)
    close([*fit.coef, 1 / fit.theta], peer.params, 1e-4)
    close([fit.loglik, fit.aic], [peer.llf, peer.aic], 1e-9)
