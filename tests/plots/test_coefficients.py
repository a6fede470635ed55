import numpy as np
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose

from glmlite import glm, lm
from glmlite.datasets import counts, line

D = line.assign(z=np.arange(30.0) % 7, n=counts.n)


@pytest.mark.parametrize(("exponentiate", "scale"), [(False, np.asarray), (True, np.exp)])
def test_coefficients_with_their_intervals(exponentiate, scale):
    fit = glm("n ~ x + z + I(2 * z)", D, family="poisson")
    given = pyplot.subplots()[1]
    ax = fit.plot_coefficients(level=0.9, exponentiate=exponentiate, vcov="HC1", ax=given)
    ax.figure.canvas.draw()
    assert ax is given
    assert [label.get_text() for label in ax.get_yticklabels()] == ["x", "z"]
    assert_allclose(ax.lines[1].get_xdata(), scale(fit.coef[["x", "z"]]))
    bounds = np.array(ax.collections[0].get_segments())[..., 0]
    assert_allclose(bounds, scale(fit.confint(["x", "z"], level=0.9, vcov="HC1")))


@pytest.mark.parametrize("unit", [0.003, 0.1, 0.3, 1, 30])
def test_ratios_have_a_few_ticks_on_both_sides_of_one(unit):
    fit = lm(
        "y ~ up + down",
        {"y": [1, 3, 2, 0, 1, 2], "up": [0, 1, 1, 0, 0, 0], "down": [0, 0, 0, 1, 1, 0]},
    )
    ax = fit.update(f"I(y * {unit}) ~ .").plot_coefficients(exponentiate=True)
    low, high = ax.get_xlim()
    ticks = [tick for tick in ax.get_xticks() if low <= tick <= high]
    assert min(ticks) < 1 < max(ticks)
    assert len(ticks) <= 10
