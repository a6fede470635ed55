"""One idea, maximum likelihood, for a mean, a straight line and counts.

The data follow NJIT's MATH 615, class 3.

    python -m glmlite.examples.line_and_counts [--plots DIR]
"""

from typing import TYPE_CHECKING

import numpy as np

from glmlite import anova, datasets, estimator_bias, glm, lm, mle
from glmlite.distributions import dnorm
from glmlite.examples.presenting import Figures, give_lecture, show
from glmlite.plots.surface import Surface

if TYPE_CHECKING:
    from matplotlib.axes import Axes

heights, line, counts = datasets.heights, datasets.line, datasets.counts


def a_sample_of_heights() -> None:
    """The likelihood prefers the sample's mean, and a standard deviation that is a little small."""
    guess = dnorm(heights["height"], mean=170, sd=10, log=True).sum()
    fit = mle("height ~ dnorm(mu, sigma)", heights, start={"mu": 170, "sigma": 10})
    show(
        "Heights: a guess, then the maximum",
        f"With mean 170 and standard deviation 10 the log-likelihood is {guess:.4f}.",
        fit,
        f"The usual standard deviation, which divides by n - 1, is {heights['height'].std():.4f}.",
    )


def bias() -> None:
    """Residuals are measured from a fitted mean, so they are smaller than the true errors."""
    show("Maximum likelihood underestimates the variance", estimator_bias([2, 5, 10, 30], seed=1))


def line_by_likelihood() -> None:
    """With normal errors, the most likely line is the least-squares line, whatever sigma is."""
    fit = mle("y ~ dnorm(mean = c + m * x, sd = s)", line, start={"c": 0, "m": 1}, fixed={"s": 1})
    grid = fit.surface(c=np.linspace(0, 2, 21), m=np.linspace(1, 4, 31))
    show("A straight line: on a grid, then exactly", grid, fit)


def sums_of_squares() -> None:
    """The spread about the mean splits into the part along the line and the part around it."""
    fit = lm("y ~ x", line)
    squares = fit.sums_of_squares
    show(
        "A straight line: sums of squares",
        fit,
        "\n".join(f"{name:>8} {value:.4f}" for name, value in squares.items()),
        f"R^2 = model / total = {squares['model'] / squares['total']:.6f}",
    )


def counts_by_likelihood() -> None:
    """For counts, change the distribution, and keep the mean positive with exp()."""
    fit = mle("n ~ dpois(lambda = exp(c + m * x))", counts, start={"c": 0, "m": 0})
    flat = fit.update(fixed={"m": 0})
    show("Counts: the Poisson likelihood", fit, anova(flat, fit))


def poisson_regression() -> None:
    """A generalised linear model maximises that same likelihood."""
    show("Counts: Poisson regression", glm("n ~ x", counts, family="poisson").summary())


def _contours(surface: Surface) -> "Axes":
    ax = surface.plot()
    ax.set(xlabel="Intercept", ylabel="Slope of x")
    return ax


def figures() -> Figures:
    """Each figure, with a name for its file."""
    mean, straight = lm("height ~ 1", heights), lm("y ~ x", line)
    poisson = glm("n ~ x", counts, family="poisson")
    yield "heights_qq", mean.plot(which=2)
    yield "heights_likelihood_of_sigma", mean.surface(sigma=np.linspace(5, 13, 161)).plot()
    yield "bias_of_variance", estimator_bias(seed=1).plot()
    yield "bias_of_sigma", estimator_bias(seed=1).plot("sigma")
    grid = {"(Intercept)": np.linspace(-0.5, 2.7, 81), "x": np.linspace(0, 5.5, 111)}
    yield "line_likelihood", _contours(straight.surface(grid))
    yield "line_fitted", straight.plot_fit()
    yield "line_sums_of_squares", straight.plot_sums_of_squares()
    yield "line_diagnostics", straight.plot()
    grid = {"(Intercept)": np.linspace(0.4, 1.4, 101), "x": np.linspace(2.5, 3.7, 61)}
    yield "counts_likelihood", _contours(poisson.surface(grid))
    yield "counts_fitted", poisson.plot_fit()


if __name__ == "__main__":
    steps = [a_sample_of_heights, bias, line_by_likelihood, sums_of_squares]
    give_lecture([*steps, counts_by_likelihood, poisson_regression], figures())
