"""From one likelihood value to a likelihood-ratio test, on five employees' IQ and performance.

The data and the results follow Jihong Zhang's ESRM 64503, lecture 5, University of Arkansas.

    python -m glmlite.examples.iq [--plots DIR]
"""

from math import sqrt

import numpy as np

from glmlite import anova, datasets, gls, lm, mle
from glmlite.distributions import dnorm
from glmlite.examples.presenting import Figures, give_lecture, show
from glmlite.models.mle_fit import MleFit
from glmlite.plots import plot_test

dataIQ = datasets.dataIQ
MEANS = np.linspace(111, 118, 71)
VARIANCES = np.linspace(1.5, 16, 59)


def by_hand() -> None:
    """Guess a mean and a variance, and ask how well the guess explains the scores."""
    first, sd = dataIQ["iq"].iloc[0], sqrt(5)
    lines = [f"One score, {first}, if the mean is 100: {dnorm(first, 100, sd):.4g}"]
    # Independent scores multiply their densities. Logs turn that tiny product into a plain sum.
    for mean in (100, 110, 114.4):
        loglik = dnorm(dataIQ["iq"], mean, sd, log=True).sum()
        lines.append(f"All five, if it is {mean}: {np.exp(loglik):.4g}, whose log is {loglik:.4f}")
    show("The likelihood of a guess, with variance 5", "\n".join(lines))


def normal_model() -> MleFit:
    """IQ as a normal variable with an unknown mean and variance."""
    return mle("iq ~ dnorm(mu, sqrt(v))", dataIQ, start={"mu": 100, "v": 5})


def search() -> None:
    """Try every guess on a grid, then let the computer climb to the very top."""
    fit = normal_model()
    show("Many guesses at once", fit.surface(mu=MEANS, v=VARIANCES))
    # The sharper the peak, the smaller the standard errors.
    show("The best guess of all", fit.summary(), fit.confint())


def least_squares() -> None:
    """The familiar route to a regression line."""
    show("Job performance and IQ: least squares", lm("perf ~ iq", dataIQ).summary())


def two_variances() -> None:
    """ML finds the same line, but divides the residual sum of squares by n, not by n - 2."""
    ml = gls("perf ~ I(iq - 114.4)", dataIQ, method="ML")
    reml = ml.update(method="REML")
    show("The same line by maximum likelihood (ML)", ml.summary())
    show(
        "The same line by restricted maximum likelihood (REML)",
        reml,
        f"sigma^2 is {ml.sigma**2:.3f} by ML and {reml.sigma**2:.3f} by REML.",
    )


def likelihood_ratio() -> None:
    """Twice the gain in log-likelihood is about chi-square if IQ has no effect."""
    empty = gls("perf ~ 1", dataIQ, method="ML")
    slope = empty.update(". ~ I(iq - 114.4)")
    show("Does IQ help? The likelihood-ratio test", anova(empty, slope))


def figures() -> Figures:
    """Each figure, with a name for its file."""
    normal, line = normal_model(), lm("perf ~ iq", dataIQ)
    surface = normal.surface(mu=MEANS, v=VARIANCES)
    yield "iq_likelihood_of_the_mean", normal.surface(mu=MEANS, profile=False).plot()
    yield "iq_likelihood_contours", surface.plot()
    yield "iq_likelihood_surface", surface.plot("3d")
    yield "iq_fitted_line", line.plot_fit()
    yield "iq_diagnostics", line.plot()
    ratio = 2 * (line.loglik - line.update(". ~ 1").loglik)
    yield "iq_likelihood_ratio_test", plot_test("chisq", ratio, 1)


if __name__ == "__main__":
    give_lecture([by_hand, search, least_squares, two_variances, likelihood_ratio], figures())
