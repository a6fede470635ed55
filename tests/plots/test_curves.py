import numpy as np
import pandas as pd
import pytest
from matplotlib import dates, pyplot
from numpy.testing import assert_allclose

from glmlite import glm, lm
from glmlite.datasets import counts, line
from glmlite.errors import LimitError, ModelError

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
