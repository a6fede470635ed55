"""Marginal means that can draw themselves."""

from typing import TYPE_CHECKING

from glmlite.inference.means.marginal_means import Means
from glmlite.plots.means import plot_means

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class MarginalMeans(Means):
    """What `emmeans` returns.

    >>> from glmlite import lm
    >>> fit = lm("y ~ g", {"y": [1, 2, 4, 7], "g": ["a", "a", "b", "b"]})
    >>> fit.emmeans("g").to_frame()["emmean"].round(1).tolist()
    [1.5, 5.5]
    """

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each mean with its interval, in one colour for each block.

        >>> from glmlite import lm
        >>> fit = lm("y ~ g", {"y": [1, 2, 4, 7], "g": ["a", "a", "b", "b"]})
        >>> fit.emmeans("g").plot().get_ylabel()
        'y'
        """
        frame, count = self.to_frame(), len(self.labels) + len(self.groups)
        levels, intervals = frame.iloc[:, :count], frame.iloc[:, [count, -2, -1]]
        return plot_means(levels, intervals, by=list(self.groups), label=self.response, ax=ax)
