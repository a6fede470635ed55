"""Looking around a fit: its likelihood over a grid, and new responses drawn from it."""

from collections.abc import Mapping
from math import prod
from typing import TYPE_CHECKING, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from glmlite.arrays import Floats
from glmlite.distributions.law import Seed
from glmlite.errors import LimitError, ModelError
from glmlite.frame import Factor, ModelFrame
from glmlite.inference.protocol import LinearModel
from glmlite.labels import as_index
from glmlite.progress import shows_progress

if TYPE_CHECKING:
    from glmlite.plots.surface import Surface

MOST_GRID_POINTS = 1_000_000
MOST_DRAWS = 500_000_000


class Exploring:
    """A fit without a linear predictor replaces `_logliks` and `_draws`."""

    frame: ModelFrame

    @shows_progress
    def surface(
        self,
        grids: Mapping[str, ArrayLike] | None = None,
        /,
        *,
        profile: bool = True,
        **named: ArrayLike,
    ) -> "Surface":
        """The log-likelihood over a grid of one or two parameters.

        Name them by keyword, or in a dict for names such as "(Intercept)". A normal model also
        has `sigma`. The other parameters are refitted at each point or, with `profile=False`,
        held at their maximum-likelihood estimates.

        >>> from glmlite import lm
        >>> from glmlite.datasets import dataIQ
        >>> lm("perf ~ iq", dataIQ).surface(iq=[0, 0.5, 1]).to_frame().round(3)
            iq  logLik
        0  0.0 -10.658
        1  0.5  -7.422
        2  1.0  -3.527
        """
        from glmlite.plots.surface import Surface

        if not isinstance(grids, Mapping | None) or not 1 <= len({**(grids or {}), **named}) <= 2:
            raise ModelError("surface needs a grid for one or two parameters, as in x=[0, 1, 2].")
        axes = {name: _axis(name, grid) for name, grid in {**(grids or {}), **named}.items()}
        shape = tuple(map(len, axes.values()))
        if prod(shape) > MOST_GRID_POINTS:
            raise LimitError(
                f"The grid has {prod(shape):,} points: the limit is {MOST_GRID_POINTS:,}."
            )
        points = (mesh.ravel() for mesh in np.meshgrid(*axes.values(), indexing="ij"))
        heights = self._logliks(dict(zip(axes, points, strict=True)), profile)
        return Surface(axes, np.where(np.isnan(heights), -np.inf, heights).reshape(shape))

    @shows_progress
    def simulate(self, n: int = 1, *, seed: Seed = None) -> pd.DataFrame:
        """`n` new responses for each row, drawn from the fitted model, in columns `sim_1` and on.

        A two-level factor comes back as its levels, and `cbind(yes, no)` as the number of `yes`.

        >>> from glmlite import lm
        >>> from glmlite.datasets import dataIQ
        >>> draws = lm("perf ~ iq", dataIQ).simulate(2, seed=1)
        >>> draws.shape, list(draws)
        ((5, 2), ['sim_1', 'sim_2'])
        """
        frame = self.frame
        if not isinstance(n, int | np.integer) or n < 1:
            raise ModelError(f"n must be a number of simulations, 1 or more, not {n!r}.")
        if int(n) * frame.n > MOST_DRAWS:
            raise LimitError(f"That is {int(n) * frame.n:,} values: the limit is {MOST_DRAWS:,}.")
        draws = self._draws(int(n), np.random.default_rng(seed))
        table = frame.label(draws.T, [f"sim_{number + 1}" for number in range(n)])
        response = frame.outline.values.get(frame.terms.response or "")
        if isinstance(response, Factor) and len(response.levels) == 2:
            levels = pd.CategoricalDtype(as_index(response.levels), response.ordered)
            codes = table.fillna(-1).to_numpy(dtype=int).T
            columns = (pd.Categorical.from_codes(each, dtype=levels) for each in codes)
            return pd.DataFrame(dict(zip(table, columns, strict=True)), table.index)
        return table

    def _logliks(self, grid: Mapping[str, Floats], profile: bool) -> Floats:
        from glmlite.inference.likelihood.surface import linear_logliks

        fit = cast(LinearModel, cast(LinearModel, self).by_maximum_likelihood())
        return linear_logliks(fit, grid, profile)

    def _draws(self, count: int, rng: np.random.Generator) -> Floats:
        from glmlite.inference.likelihood.simulation import draw_responses

        return draw_responses(cast(LinearModel, self), count, rng)


def _axis(name: str, grid: ArrayLike) -> Floats:
    try:
        values = np.array(grid, dtype=float, ndmin=1)
    except (TypeError, ValueError):
        values = np.empty(0)
    if values.ndim > 1 or not len(values) or not np.isfinite(values).all():
        raise ModelError(f"The grid of '{name}' must be a list or array of finite numbers.")
    return values
