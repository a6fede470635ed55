"""A fit's plots."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, cast

from glmlite.inference.robust.sandwich import Vcov
from glmlite.inference.wald import coefficient_positions
from glmlite.progress import shows_progress

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from glmlite.models.linear import LinearFit


class Plotting:
    """Each plot draws on `ax`, or on a new figure, and returns its one axes or else its figure."""

    @shows_progress
    def plot(self, which: int | Sequence[int] = (1, 2, 3, 5), ax: object = None) -> "Axes | Figure":
        """R's diagnostic plots. `ax` holds one axes for each number in `which`.

        1 is residuals against fitted values, 2 the Q-Q plot, 3 scale-location, 4 Cook's distances,
        5 residuals against leverage and 6 Cook's distance against leverage.

        >>> from glmlite import datasets, lm
        >>> [ax.get_title() for ax in lm("y ~ x", datasets.line).plot().axes]
        ['Residuals vs Fitted', 'Q-Q Residuals', 'Scale-Location', 'Residuals vs Leverage']
        """
        from glmlite.plots import diagnostics

        fit = cast("LinearFit", self)
        return diagnostics.plot_diagnostics(fit, fit._influence, which, ax)

    @shows_progress
    def plot_fit(
        self,
        x: str | None = None,
        by: str | Literal[False] | None = None,
        *,
        interval: str | None = "confidence",
        level: float = 0.95,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """The data against the column `x`, with the fitted mean and its band for each group.

        `x` is by default the first numeric predictor, and `by` the first factor with at most 8
        levels; `by=False` draws no groups. Other predictors are held at their mean or commonest
        level. `interval` is "confidence", "prediction" or None.

        >>> from glmlite import datasets, glm
        >>> glm("n ~ x", datasets.counts, family="poisson").plot_fit().get_title()
        'Fitted mean, 95% confidence interval'
        """
        from glmlite.plots import curves

        fit = cast("LinearFit", self)
        return curves.plot_fit(fit, x, by, interval=interval, level=level, ax=ax)

    @shows_progress
    def plot_sums_of_squares(self, ax: object = None) -> "Axes | Figure":
        """The distances behind the total, model and residual sums of squares, on three axes.

        >>> from glmlite import datasets, lm
        >>> [ax.get_title() for ax in lm("y ~ x", datasets.line).plot_sums_of_squares().axes]
        ['Total: SS = 44.796', 'Model: SS = 16.865', 'Residual: SS = 27.932']
        """
        from glmlite.plots import squares

        return squares.plot_sums_of_squares(cast("LinearFit", self), ax)

    @shows_progress
    def plot_coefficients(
        self,
        parm: str | Sequence[str] | None = None,
        *,
        level: float = 0.95,
        exponentiate: bool = False,
        vcov: Vcov = None,
        cluster: object = None,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Estimates with the intervals of `confint`: those in `parm`, or all but the intercept.

        `exponentiate` shows ratios, on a log scale.

        >>> from glmlite import datasets, lm
        >>> lm("y ~ x", datasets.line).plot_coefficients().get_xlabel()
        'Estimate and 95% interval'
        """
        from glmlite.plots import coefficients

        fit = cast("LinearFit", self)
        estimates = fit.coef.iloc[coefficient_positions(fit.names, parm)].dropna()
        if parm is None and len(estimates) > 1:
            estimates = estimates.iloc[int(fit.rows.design.intercept) :]
        coefficients.check_count(len(estimates))
        bounds = fit.confint(list(estimates.index), level=level, vcov=vcov, cluster=cluster)
        return coefficients.plot_coefficients(estimates, bounds, level, exponentiate, ax)
