import subprocess
import sys
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.text import Text
from numpy.testing import assert_allclose
from scipy.stats import halfnorm, norm

from glmlite import glm, gls, lm
from glmlite.datasets import counts, line
from glmlite.errors import GlmliteWarning, ModelError
from glmlite.plots.points import lowess, thinned

FIT = lm("y ~ x", line)


def points(ax):
    return np.asarray(ax.collections[0].get_offsets()).T


def curves(ax, label):
    return [drawn.get_xydata().T for drawn in ax.lines if drawn.get_label() == label]


def names(ax):
    return [text.get_text() for text in ax.texts if text.anncoords == "data"]


@pytest.mark.parametrize("fit", [FIT, gls("y ~ x", line)], ids=["lm", "gls"])
def test_each_panel_draws_its_measure(fit):
    axes = fit.plot(range(1, 7)).axes
    scaled, hat, cook = fit.rstandard(), fit.hatvalues(), fit.cooks_distance()
    assert_allclose(points(axes[0]), [fit.fitted, fit.residuals()])
    assert_allclose(points(axes[1]), [norm.ppf((scaled.rank() - 0.5) / 30), scaled])
    assert_allclose(points(axes[2]), [fit.fitted, scaled.abs() ** 0.5])
    assert_allclose([top for _, (_, top) in axes[3].collections[0].get_segments()], cook)
    assert_allclose(points(axes[4]), [hat, scaled])
    assert_allclose(points(axes[5]), [hat / (1 - hat), cook])
    assert_allclose(curves(axes[0], "_lowess")[0], lowess(*points(axes[0])))
    for ax, size in ((axes[0], fit.residuals().abs()), (axes[4], cook)):
        assert names(ax) == [str(row + 1) for row in size.nlargest(3).index]


def test_a_glm_uses_the_link_scale_and_a_half_normal():
    fit = glm("n ~ x", counts, family="poisson")
    first, second = fit.plot((1, 2)).axes
    assert_allclose(points(first), [fit.predict(), fit.residuals("pearson")])
    size = fit.rstandard().abs()
    assert_allclose(points(second), [halfnorm.ppf((size.rank() - 0.5) / 30), size])


def test_correlated_errors_are_judged_once_normalized():
    fit = gls("y ~ x", line, correlation="corAR1()")
    first, last = fit.plot((1, 5)).axes
    assert_allclose(points(first), [fit.fitted, fit.residuals()])
    hat, scaled = points(last)
    assert_allclose(scaled * np.sqrt(1 - hat), fit.residuals("normalized"))


def test_contours_have_constant_cooks_distance():
    for hat, scaled in curves(FIT.plot(5), "_Cook 0.5"):
        assert_allclose(scaled**2 * hat / (1 - hat) / 2, 0.5)
    assert len(curves(FIT.plot(5), "_Cook 1")) == 2


def test_equal_leverages_give_way_to_levels_in_order_of_their_means():
    ax = lm("y ~ f", {"y": [5, 7, 1, 2, 9, 12], "f": [*"aabbcc"]}).plot(5)
    assert [text.get_text() for text in ax.get_xticklabels()] == [*"bac"]
    assert points(ax)[0].tolist() == [1, 1, 0, 0, 2, 2]


def test_names_stay_text_inside_their_axes_and_apart():
    figure = lm("y ~ x", line.set_axis([rf"$\nope{{{i}$ row" for i in range(30)])).plot(range(1, 7))
    figure.canvas.draw()
    for ax in figure.axes:
        boxes = [Text.get_window_extent(text) for text in ax.texts if text.anncoords == "data"]
        assert len(boxes) == 3
        assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
        assert all(ax.bbox.count_contains(box.corners()) == 4 for box in boxes)


def test_rows_of_leverage_one_are_named_and_left_out():
    with pytest.warns(GlmliteWarning, match="leverage 1.*4"):
        ax = lm("y ~ x + lone", line.assign(lone=line.index == 3)).plot(5)
    assert points(ax).shape == (2, 29)


def test_many_rows_keep_their_extremes():
    rng = np.random.default_rng(0)
    d = pd.DataFrame({"x": rng.normal(size=60_000), "y": rng.normal(size=60_000)})
    d.loc[[5, 6, 7], "y"] = [40, -30, 20]
    fit = lm("y ~ x", d)
    residuals, spikes = fit.plot((1, 4)).axes
    assert points(residuals).shape[1] < 25_000
    assert np.isin(fit.residuals()[[5, 6, 7]].round(9), points(residuals)[1].round(9)).all()
    tallest = max(top for _, (_, top) in spikes.collections[0].get_segments())
    assert tallest == fit.cooks_distance().max()


def test_thinning_keeps_a_lone_point_between_clouds():
    x = np.append(np.repeat([0.0, 1.0], 30_000), [0.5, np.nan])
    shown = thinned(x, x)
    assert shown[-1] == 60_000


def test_own_axes_are_used():
    figure, axes = pyplot.subplots(2, 2)
    assert FIT.plot(ax=axes) is figure
    assert FIT.plot(4, ax=axes[0, 0]) is axes[0, 0]
    assert len(pyplot.get_fignums()) == 1
    with pytest.raises(ModelError, match="4 axes"):
        FIT.plot(ax=axes[0, 0])


@pytest.mark.parametrize("which", [0, 7, (), "1", 1.5])
def test_which_is_checked(which):
    with pytest.raises(ModelError, match="1 to 6"):
        FIT.plot(which)


def test_a_saturated_model_is_refused_before_a_figure_opens():
    with pytest.raises(ModelError, match="every row exactly"):
        lm("y ~ x", line.head(2)).plot()
    assert not pyplot.get_fignums()


def test_importing_leaves_matplotlib_alone():
    code = "import sys, glmlite.plots.means; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
