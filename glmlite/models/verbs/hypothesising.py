"""A fit's tests of linear hypotheses and its marginal means."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from glmlite.formula import Text
from glmlite.inference.hypotheses.joint_test import joint_test
from glmlite.inference.hypotheses.linear_functions import Estimator
from glmlite.inference.hypotheses.reading import Hypothesis, Numbers, read_hypotheses
from glmlite.inference.hypotheses.simultaneous import SimultaneousTests, simultaneous_tests
from glmlite.inference.means.honest_differences import HonestDifferences, honest_differences
from glmlite.inference.means.marginal_means import Means
from glmlite.inference.means.satterthwaite import variance_slopes
from glmlite.inference.robust.sandwich import Vcov
from glmlite.plots.means import plot_means
from glmlite.progress import shows_progress
from glmlite.report.table import Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from glmlite.models.gls_fit import GlsFit
    from glmlite.models.linear import LinearFit


class MarginalMeans(Means):
    """What `emmeans` returns."""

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


class Hypothesising:
    """Each method takes `vcov` and `cluster`, which choose the covariance as in `vcov()`."""

    @shows_progress
    def linear_hypothesis(
        self,
        hypothesis: Hypothesis,
        rhs: Numbers | None = None,
        *,
        test: str | None = None,
        vcov: Vcov = None,
        cluster: object = None,
    ) -> Table:
        """car's `linearHypothesis`: one Wald test of some equations, or of a matrix against `rhs`.

        `test` is "F" (the default for lm) or "Chisq".

        >>> from glmlite import datasets, lm
        >>> table = lm("perf ~ iq", datasets.dataIQ).linear_hypothesis("iq = 1")
        >>> table.to_frame().round(3)
           Res.Df   RSS   Df  Sum of Sq      F  Pr(>F)
        1       4  1.20  NaN        NaN    NaN     NaN
        2       3  1.17  1.0       0.03  0.077   0.799
        """
        fit = cast("LinearFit", self)
        hypotheses = read_hypotheses(fit, hypothesis, rhs)
        return joint_test(fit, hypotheses, Estimator.of(fit, vcov, cluster), test)

    @shows_progress
    def glht(
        self,
        linfct: Hypothesis,
        rhs: Numbers | None = None,
        *,
        adjust: str = "single-step",
        alternative: str | None = None,
        vcov: Vcov = None,
        cluster: object = None,
    ) -> SimultaneousTests:
        """multcomp's `glht`: a test of each hypothesis, adjusted for the others.

        `linfct` is equations, a matrix, or comparisons of levels such as {"dose": "Tukey"}.
        `adjust` is "single-step", "bonferroni", "holm", "sidak", "fdr" or "none". `alternative`
        is "two.sided", "less" or "greater".

        >>> from glmlite import lm
        >>> fit = lm("y ~ g", {"y": [1, 2, 4, 7, 8, 9], "g": list("aabbcc")})
        >>> fit.glht({"g": "Dunnett"}).to_frame().round(3)
               Estimate  Std. Error  t value  Pr(>|t|)
        b - a       4.0       1.354    2.954     0.097
        c - a       7.0       1.354    5.170     0.023
        """
        fit = cast("LinearFit", self)
        return simultaneous_tests(
            fit,
            read_hypotheses(fit, linfct, rhs),
            Estimator.of(fit, vcov, cluster),
            adjust=adjust,
            alternative=alternative,
            call=self._call_lines(),
        )

    @shows_progress
    def emmeans(
        self,
        specs: str | Sequence[str],
        by: str | Sequence[str] | None = None,
        *,
        at: Mapping[str, object] | None = None,
        type: str = "link",
        level: float = 0.95,
        vcov: Vcov = None,
        cluster: object = None,
    ) -> MarginalMeans:
        """Estimated marginal means for `specs`: a variable, a list of them, or "~ a | b".

        Other factors are averaged over with equal weights, and covariates are held at their
        means, unless `at` gives their values. `type` is "link" or "response".

        >>> from glmlite import datasets, lm
        >>> lm("perf ~ iq", datasets.dataIQ).emmeans("iq", at={"iq": [110, 120]})
          iq emmean    SE df lower.CL upper.CL
         110   8.57 0.659  3     6.47     10.7
         120  18.19 0.809  3    15.61     20.8
        <BLANKLINE>
        Confidence level used: 0.95
        """
        fit = cast("LinearFit", self)
        estimator = Estimator.of(fit, vcov, cluster)
        estimate = cast("GlsFit", fit).estimate if fit.kind == "gls" else None
        slopes = variance_slopes(fit, estimate) if estimate and not estimator.notes else None
        return MarginalMeans.of(
            fit, specs, estimator, by=by, at=at, type=type, level=level, variance_slopes=slopes
        )

    @shows_progress
    def tukey_hsd(
        self,
        term: str | Sequence[str] | None = None,
        level: float = 0.95,
        *,
        vcov: Vcov = None,
        cluster: object = None,
    ) -> HonestDifferences:
        """R's `TukeyHSD` for some terms, or for all that are made of factors.

        The means compared are adjusted for the model's other terms, as in `emmeans`.

        >>> from glmlite import lm
        >>> fit = lm("y ~ g", {"y": [1, 2, 4, 7, 8, 9], "g": list("aabbcc")})
        >>> fit.tukey_hsd("g").to_frame()["diff"].round(1).to_dict()
        {'b-a': 4.0, 'c-a': 7.0, 'c-b': 3.0}
        """
        fit = cast("LinearFit", self)
        return honest_differences(fit, term, level, Estimator.of(fit, vcov, cluster))

    def _call_lines(self) -> list[str]:
        fit = cast("LinearFit", self)
        if fit.kind != "gls":
            return fit.call.lines(fit.kind)
        call = replace(fit.call, options={**fit.call.options, "method": None})
        first, *rest = call.lines("gls", **({} if fit.restricted else {"method": Text("ML")}))
        return [first.replace("formula", "model", 1), *rest]
