import numpy as np
import pytest

from glmlite import glm, lm
from glmlite.datasets import counts, line
from glmlite.errors import ModelError

D = line.assign(g=["_a", r"$\b{$", "c"] * 10, z=np.arange(30.0) % 7, n=counts.n)


@pytest.mark.parametrize("formula", ["y ~ x", "y ~ 0 + x", "y ~ g + x + offset(z)", "y ~ 1"])
def test_segments_square_to_the_sums_of_squares(formula):
    fit = lm(formula, D)
    for ax, name in zip(
        fit.plot_sums_of_squares().axes, ("total", "model", "residual"), strict=True
    ):
        lengths = np.diff(np.array(ax.collections[0].get_segments())[..., 1])
        assert np.square(lengths).sum() == pytest.approx(fit.sums_of_squares[name])


def test_a_poisson_fit_has_no_sums_of_squares():
    with pytest.raises(ModelError, match="least squares"):
        glm("n ~ x", D, family="poisson").plot_sums_of_squares()
