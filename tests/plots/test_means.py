import numpy as np
from numpy.testing import assert_allclose

from glmlite import lm
from glmlite.datasets import line

D = line.assign(dose=["high", "low", "none"] * 10, arm=["$a^$", "_b"] * 15)


def test_each_block_of_means_has_its_colour_and_intervals():
    means = lm("y ~ dose * arm", D).emmeans("dose", by="arm")
    ax = means.plot()
    ax.figure.canvas.draw()
    assert [text.get_text() for text in ax.get_xticklabels()] == ["high", "low", "none"]
    arms = [text.get_text().replace("\\", "") for text in ax.get_legend().get_texts()]
    assert sorted(arms) == ["$a^$", "_b"]
    for arm, dots, bars in zip(arms, ax.lines, ax.collections, strict=True):
        block = means.to_frame().loc[lambda table, arm=arm: table.arm == arm]
        assert_allclose(dots.get_ydata(), block["emmean"])
        assert_allclose(np.array(bars.get_segments())[..., 1], block[["lower.CL", "upper.CL"]])


def test_one_factor_needs_no_legend():
    ax = lm("y ~ dose", D).emmeans("dose").plot()
    assert ax.get_legend() is None
    assert_allclose(ax.lines[0].get_xydata().T, [range(3), D.groupby("dose").y.mean()])


def test_numeric_levels_read_as_in_the_table():
    ax = lm("y ~ x", D).emmeans("x", at={"x": [0, 0.5, 1]}).plot()
    assert [text.get_text() for text in ax.get_xticklabels()] == ["0", "0.5", "1"]
