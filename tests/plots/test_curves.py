"""The plots of a fit on its data, of its coefficients and of its tests."""

import numpy as np
import pandas as pd
import pytest
from matplotlib import dates, pyplot
from numpy.testing import assert_allclose
from scipy import stats
from scipy.integrate import trapezoid

from glmlite import glm, lm
from glmlite.datasets import counts, line
from glmlite.errors import LimitError, ModelError
from glmlite.plots import plot_test

D = line.assign(g=["_a", r"$\b{$", "c"] * 10, z=np.arange(30.0) % 7, n=counts.n)


def texts(labels):
    return [label.get_text() for label in labels]


def test_curves_by_group_hold_the_rest_at_their_means():
    fit = lm("y ~ g * log(x) + z", D)
    ax = fit.plot_fit()
    ax.figure.canvas.draw()
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("x", "y")
    assert "z = 2.833" in ax.get_title()
    levels = [text.replace(r"\$", "$") for text in texts(ax.get_legend().get_texts())]
    assert set(levels) == set(D.g)
    for index, (level, curve) in enumerate(zip(levels, ax.lines, strict=True)):
        x, y = curve.get_xydata().T
        expected = fit.predict({"x": x, "g": level, "z": D.z.mean()}, interval="confidence")
        cloud, band = ax.collections[2 * index : 2 * index + 2]
        assert_allclose(y, expected["fit"])
        assert_allclose(cloud.get_offsets(), D.loc[D.g == level, ["x", "y"]])
        assert_allclose(
            np.unique(band.get_paths()[0].vertices[:, 1]), np.union1d(expected.lwr, expected.upr)
        )


def test_a_glm_is_drawn_on_the_response_scale_with_its_offset():
    fit = glm("n ~ x", D, family="poisson", offset="log(z + 1)")
    x, y = fit.plot_fit(interval=None).lines[0].get_xydata().T
    assert_allclose(y, fit.predict({"x": x, "z": D.z.mean()}, type="response"))


def test_a_number_used_as_a_factor_gets_a_mean_for_each_level():
    ax = lm("y ~ factor(z)", D).plot_fit()
    assert texts(ax.get_xticklabels()) == [*"0123456"]
    assert_allclose(ax.lines[0].get_ydata(), D.groupby("z").y.mean())


def test_dates_stay_dates():
    d = D.assign(t=pd.date_range("2024-01-01", periods=30))
    x = lm("y ~ t", d).plot_fit().lines[0].get_xdata()
    assert_allclose(x[[0, -1]], dates.date2num(d.t.iloc[[0, -1]]))


def test_plot_fit_refusals():
    fit = lm("y ~ x + g", D)
    with pytest.raises(ModelError, match="Did you mean 'x'"):
        fit.plot_fit("xx")
    with pytest.raises(LimitError, match="30 values"):
        fit.plot_fit("g", by="x")
    assert not pyplot.get_fignums()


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


@pytest.mark.parametrize(("exponentiate", "scale"), [(False, np.asarray), (True, np.exp)])
def test_coefficients_with_their_intervals(exponentiate, scale):
    fit = glm("n ~ x + z + I(2 * z)", D, family="poisson")
    given = pyplot.subplots()[1]
    ax = fit.plot_coefficients(level=0.9, exponentiate=exponentiate, vcov="HC1", ax=given)
    ax.figure.canvas.draw()
    assert ax is given
    assert texts(ax.get_yticklabels()) == ["x", "z"]
    assert_allclose(ax.lines[1].get_xdata(), scale(fit.coef[["x", "z"]]))
    bounds = np.array(ax.collections[0].get_segments())[..., 0]
    assert_allclose(bounds, scale(fit.confint(["x", "z"], level=0.9, vcov="HC1")))


@pytest.mark.parametrize(
    ("arguments", "alternative", "pvalue"),
    [
        (("t", -2.1, 30), None, 2 * stats.t.sf(2.1, 30)),
        (("t", -1.0, 30), "less", stats.t.sf(1, 30)),
        (("F", 2.5, 4, 30), None, stats.f.sf(2.5, 4, 30)),
        (("chisq", 3.84, 1), None, stats.chi2.sf(3.84, 1)),
    ],
)
def test_the_shaded_area_is_the_p_value(arguments, alternative, pvalue):
    ax = plot_test(*arguments, alternative=alternative)
    outlines = [path.vertices for path in ax.collections[0].get_paths()]
    area = sum(abs(trapezoid(outline[:, 1], outline[:, 0])) for outline in outlines)
    assert area == pytest.approx(pvalue, abs=0.0025)
    assert ax.get_title().endswith(f"p = {pvalue:.3g}")


@pytest.mark.parametrize(
    "arguments",
    [("z", 1, 1), ("F", 1, 1), ("t", 1, 1, 1), ("t", np.nan, 3), ("chisq", -1, 3), ("t", 1, 0)],
)
def test_plot_test_refusals(arguments):
    with pytest.raises(ModelError):
        plot_test(*arguments)
