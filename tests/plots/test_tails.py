import numpy as np
import pytest
from scipy import stats
from scipy.integrate import trapezoid

from glmlite.errors import ModelError
from glmlite.plots import plot_test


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


def test_a_tail_too_thin_to_see_is_marked_on_the_axis():
    ax = plot_test("chisq", 14.39, 1)
    x, y = next(line for line in ax.lines if line.get_label() == "_tail").get_data()
    assert (x[y == 0].min(), x[y == 0].max()) == (14.39, ax.get_xlim()[1])
