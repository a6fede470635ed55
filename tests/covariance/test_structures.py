"""Every structure against its covariance matrix, written out in full."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.optimize import minimize
from statsmodels.tsa.arima_process import arma_acf
from threadpoolctl import threadpool_limits

import glmlite as g
from glmlite import gls

pytestmark = pytest.mark.filterwarnings("ignore::glmlite.errors.ConvergenceWarning")


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    with threadpool_limits(1):  # the reference matrices are too small to share out
        yield


def panel(groups, visits, seed=0):
    """Unbalanced, with missing visits, in no order."""
    rng = np.random.default_rng(seed)
    n = groups * visits
    d = pd.DataFrame({"id": np.arange(n) // visits, "t": np.arange(n) % visits + 1})
    d = d.assign(u=d.t + rng.uniform(0, 0.7, n), a=rng.uniform(0, 3, n), x=rng.normal(size=n))
    d = d.assign(v=rng.uniform(1, 4, n), arm=rng.choice(["p", "q"], n))
    noise = np.convolve(rng.normal(size=n + 3), [1, 0.8, 0.5, 0.3], "valid")
    return d.assign(y=5 + d.x + noise * (1 + d.v)).sample(frac=0.85, random_state=seed)


def apart(*columns):
    return np.sqrt(sum(np.subtract.outer(c.to_numpy(), c.to_numpy()) ** 2 for c in columns))


def arma(d, ar, ma):
    lags = apart(d.t).astype(int)
    return arma_acf(np.r_[1, -np.array(ar)], np.r_[1, ma], lags.max() + 1)[lags]


def unstructured(d, values):
    matrix = np.zeros((4, 4))
    matrix[np.triu_indices(4, 1)] = values
    return (matrix + matrix.T)[np.ix_(d.t - 1, d.t - 1)]


def spherical(h):
    return np.where(h < 1, 1 - 1.5 * h + 0.5 * h**3, 0)


def manhattan(d):
    return apart(d.u) + apart(d.a)


TIME, REAL, PLANE = {"form": "~ t | id"}, {"form": "~ u | id"}, {"form": "~ u + a | id"}
CORRELATIONS = {
    "AR1": (g.corAR1, TIME, [-0.6], lambda d, p: p[0] ** apart(d.t)),
    "CAR1": (g.corCAR1, REAL, [0.6], lambda d, p: p[0] ** apart(d.u)),
    "ARMA11": (g.corARMA, TIME | {"p": 1, "q": 1}, [0.7, -0.3], lambda d, p: arma(d, p[:1], p[1:])),
    "AR2": (g.corARMA, TIME | {"p": 2}, [0.9, -0.4], lambda d, p: arma(d, p, [])),
    "MA2": (g.corARMA, TIME | {"q": 2}, [0.5, 0.3], lambda d, p: arma(d, [], p)),
    "CompSymm": (g.corCompSymm, TIME, [0.4], lambda d, p: p[0] + 0 * apart(d.t)),
    "Exp": (g.corExp, REAL, [2], lambda d, p: np.exp(-apart(d.u) / p[0])),
    "Gaus": (
        *(g.corGaus, PLANE | {"nugget": True}, [2, 0.2]),
        lambda d, p: (1 - p[1]) * np.exp(-((apart(d.u, d.a) / p[0]) ** 2)),
    ),
    "Spher": (g.corSpher, PLANE, [3], lambda d, p: spherical(apart(d.u, d.a) / p[0])),
    "Ratio": (
        *(g.corRatio, PLANE | {"metric": "manhattan"}, [0.4]),
        lambda d, p: 1 / (1 + (manhattan(d) / p[0]) ** 2),
    ),
    "Symm": (g.corSymm, TIME, [0.5, 0.3, -0.1, 0.4, 0.2, 0.6], unstructured),
}
VARIANCES = {
    "varIdent(form = ~ 1 | arm)": lambda d, p: p[d.arm].to_numpy(),
    "varPower(form = ~ v)": lambda d, p: d.v ** p["power"],
    "varExp(form = ~ v | arm)": lambda d, p: np.exp(d.v * p[d.arm].to_numpy()),
    "varConstPower(form = ~ v)": lambda d, p: p["const"] + d.v ** p["power"],
    "varConstPower(form = ~ I(t - 1))": lambda d, p: p["const"] + (d.t - 1) ** p["power"],
    "varComb(varIdent(form = ~ 1 | arm), varFixed(~ v))": lambda d, p: (
        p["A." + d.arm].to_numpy() * np.sqrt(d.v)
    ),
}


def covariance(d, correlations, sd):
    matrix = correlations * (apart(d.id) == 0)
    np.fill_diagonal(matrix, 1)
    return matrix * np.outer(sd, sd)


def dense_loglik(d, matrix, method, sigma=None):
    x, y = np.column_stack([np.ones(len(d)), d.x]), d.y.to_numpy()
    solved = np.linalg.solve(matrix, np.column_stack([x, y]))
    information, score = x.T @ solved[:, :2], x.T @ solved[:, 2]
    rss = y @ solved[:, 2] - score @ np.linalg.solve(information, score)
    n = len(d) - 2 * (method == "REML")
    variance = rss / n if sigma is None else sigma**2
    volume = np.linalg.slogdet(matrix)[1] + (method == "REML") * np.linalg.slogdet(information)[1]
    return -(n * np.log(2 * np.pi * variance) + rss / variance + volume) / 2


CASES = [(name, (20, 4)) for name in CORRELATIONS]
CASES += [(name, (2, 170)) for name in ("AR1", "CAR1", "ARMA11", "AR2", "MA2", "CompSymm")]
CASES += [(name, (140, 4)) for name in ("AR1", "CompSymm", "Symm")]  # enough to be compressed


@pytest.mark.parametrize(("name", "shape"), CASES)
def test_fixed_parameters_agree_with_statsmodels(name, shape):
    structure, options, values, correlations = CORRELATIONS[name]
    d = panel(*shape)
    fixed = structure(values, fixed=True, **options)
    fit = gls("y ~ x", d, correlation=fixed, weights="~ t", method="ML")
    matrix = covariance(d, correlations(d, values), np.sqrt(d.t))
    reference = sm.GLS(d.y, sm.add_constant(d.x), sigma=matrix).fit()
    np.testing.assert_allclose(fit.coef, reference.params, rtol=1e-9)
    np.testing.assert_allclose(fit.vcov(), reference.cov_params(), rtol=1e-8)
    assert fit.loglik == pytest.approx(reference.llf, rel=1e-11)
    np.testing.assert_allclose(fit.correlation_parameters, values)

    root = fit.colour_noise(np.eye(len(d)))
    np.testing.assert_allclose(root @ root.T, fit.sigma**2 * matrix, atol=1e-8)
    np.testing.assert_allclose(root @ fit.residuals("normalized"), fit.residuals(), atol=1e-8)
    own = (d.id == 1).to_numpy()
    block = fit.get_var_cov("1")
    assert block.index.equals(d.index[own])
    np.testing.assert_allclose(block, fit.sigma**2 * matrix[np.ix_(own, own)], atol=1e-9)


def assert_is_maximum(fit, loglik, estimates):
    assert fit.loglik == pytest.approx(loglik(estimates), rel=1e-10)
    for step in np.diag(1e-3 * np.abs(estimates)):
        assert max(loglik(estimates + step), loglik(estimates - step)) < fit.loglik + 1e-7


@pytest.mark.parametrize(("name", "shape"), CASES)
def test_estimates_maximise_the_dense_likelihood(name, shape):
    structure, options, _, correlations = CORRELATIONS[name]
    d, method = panel(*shape, seed=1), "REML" if len(name) % 2 else "ML"
    weights = "varIdent(form = ~ 1 | arm)" if shape[1] > 4 else "varPower(form = ~ t)"
    fit = gls("y ~ x", d, correlation=structure(**options), weights=weights, method=method)
    ratio = fit.variance_parameters

    def loglik(p):
        sd = np.where(d.arm == ratio.index[-1], p[-1], 1) if shape[1] > 4 else d.t ** p[-1]
        return dense_loglik(d, covariance(d, correlations(d, p[:-1]), sd), method)

    assert_is_maximum(fit, loglik, np.append(fit.correlation_parameters, ratio.iloc[-1]))


@pytest.mark.parametrize("method", ["ML", "REML"])
@pytest.mark.parametrize("weights", VARIANCES)
def test_variance_functions_maximise_the_dense_likelihood(weights, method):
    d = panel(30, 4)
    fit = gls("y ~ x", d, weights=weights, method=method)
    found = fit.variance_parameters

    def sd(p):
        return VARIANCES[weights](d, pd.Series(p, found.index))

    assert_is_maximum(fit, lambda p: dense_loglik(d, np.diag(sd(p) ** 2), method), found.to_numpy())
    np.testing.assert_allclose(fit.residuals("pearson"), fit.residuals() / sd(found) / fit.sigma)
    reference = sm.GLS(d.y, sm.add_constant(d.x), sigma=sd(found) ** 2).fit()
    np.testing.assert_allclose(fit.vcov(), reference.cov_params(), rtol=1e-8)


def test_variances_of_fitted_values_are_a_fixed_point():
    d = panel(30, 4).eval("y = y + 10 * v")
    fit = gls("y ~ v", d, weights="varPower()")
    again = gls("y ~ v", d.assign(mu=fit.fitted), weights="varPower(form = ~ mu)")
    np.testing.assert_allclose(again.coef, fit.coef, rtol=1e-7)
    np.testing.assert_allclose(again.variance_parameters, fit.variance_parameters, rtol=1e-6)


def test_intervals_come_from_the_curvature_of_the_dense_likelihood():
    d = panel(25, 4)
    fit = gls("y ~ x", d, correlation="corAR1(form = ~ t | id)", weights="varPower(form = ~ v)")
    table = fit.intervals(0.9, "var-cov").to_frame().to_numpy()
    scaled = np.array([np.arctanh(table[0]), table[1], np.log(table[2])])

    def loglik(p):
        matrix = covariance(d, np.tanh(p[0]) ** apart(d.t), d.v ** p[1])
        return dense_loglik(d, matrix, "REML", np.exp(p[2]))

    def bend(a, b):
        signs = [(1, 1), (1, -1), (-1, 1), (-1, -1)]
        return sum(i * j * loglik(scaled[:, 1] + i * a + j * b) for i, j in signs) / 4e-6

    steps = 1e-3 * np.eye(3)
    errors = np.sqrt(np.linalg.inv([[-bend(a, b) for a in steps] for b in steps]).diagonal())
    np.testing.assert_allclose(scaled[:, 2] - scaled[:, 1], 1.644854 * errors, rtol=1e-4)


def test_the_highest_of_many_spherical_modes_is_found():
    d = panel(1, 60, seed=3)
    fit = gls("y ~ x", d, correlation="corSpher(form = ~ u + a)")

    def cost(p):
        return -dense_loglik(d, spherical(apart(d.u, d.a) / np.exp(p[0])), "REML")

    peaks = [-minimize(cost, [start]).fun for start in np.linspace(0, 4, 12)]
    assert np.ptp(peaks) > 0.1
    assert fit.loglik > max(peaks) - 1e-6


@pytest.mark.parametrize("structure", ["corExp", "corCAR1", "corGaus"])
def test_a_lesser_mode_does_not_hide_independence(structure):
    # The closest rows disagree, while those further apart agree a little.
    rng = np.random.default_rng(0)
    level, clash, noise = rng.normal(size=(3, 60))
    y = np.column_stack([0.9 * level + clash, 0.9 * level - clash, 0.9 * level + noise])
    d = {"y": y.ravel(), "u": np.tile([0, 1, 3], 60), "id": np.arange(180) // 3}
    fit = gls("y ~ 1", d, correlation=f"{structure}(form = ~ u | id)")
    assert fit.loglik > gls("y ~ 1", d).loglik - 1e-6


@pytest.mark.parametrize("structure", ["corAR1(form = ~ t)", "corARMA(form = ~ t, p = 1, q = 1)"])
def test_a_long_series_with_gaps_needs_no_matrix(structure):
    from scipy.signal import lfilter

    rng = np.random.default_rng(0)
    d = pd.DataFrame({"t": range(20_000), "y": lfilter([1], [1, -0.7], rng.normal(size=20_000))})
    fit = gls("y ~ 1", d.sample(frac=0.7, random_state=0), correlation=structure)
    assert fit.correlation_parameters["Phi1"] == pytest.approx(0.7, abs=0.02)
    white = fit.residuals("normalized").sort_index()
    assert white @ white == pytest.approx(fit.df_residual)
    assert abs(white.autocorr()) < 0.02
