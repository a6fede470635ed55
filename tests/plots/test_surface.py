import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

from glmlite import lm
from glmlite.datasets import line
from glmlite.errors import ModelError

FIT = lm("y ~ x", line)
SURFACE = FIT.surface(x=np.linspace(0, 5, 51), sigma=np.linspace(0, 2, 41))


def test_a_curve_is_drawn_in_order_with_its_top_marked():
    surface = FIT.surface(x=[4, 1, 3])
    ax = Figure().add_subplot()
    assert surface.plot(ax=ax) is ax
    curve, top = ax.lines
    assert_allclose(curve.get_xydata(), surface.to_frame().sort_values("x"))
    assert_allclose(top.get_xydata(), [surface.maximum])


def test_a_contour_joins_points_of_its_level():
    ax = SURFACE.plot(ax=Figure().add_subplot())
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("x", "sigma")
    assert_allclose(ax.lines[0].get_xydata(), [[2.8, 0.95]])
    lines = ax.collections[-1]
    x, sigma = lines.get_paths()[-2].vertices[0]
    height = FIT.surface(x=[x], sigma=[sigma]).maximum["logLik"]
    assert height == pytest.approx(lines.levels[-2], abs=0.05)


def test_three_dimensions():
    ax = SURFACE.plot("3d", Figure().add_subplot(projection="3d"))
    assert ax.get_zlabel() == "Log-likelihood"
    assert_allclose(np.ravel(ax.lines[0].get_data_3d()), SURFACE.maximum)


def test_a_kind_must_suit_the_grid_and_the_axes():
    with pytest.raises(ModelError, match="'contour', '3d'"):
        SURFACE.plot("curve")
    with pytest.raises(ModelError, match="projection"):
        SURFACE.plot("3d", Figure().add_subplot())
