"""A fit's tests of linear hypotheses and its marginal means."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, cast

from glmlite.inference.robust.sandwich import Vcov
from glmlite.progress import shows_progress
from glmlite.report.table import Table

if TYPE_CHECKING:
    from glmlite.inference.hypotheses.linear_functions import Estimator
    from glmlite.inference.hypotheses.reading import Hypothesis, Numbers
    from glmlite.inference.hypotheses.simultaneous import SimultaneousTests
    from glmlite.inference.means.honest_differences import HonestDifferences
    from glmlite.models.linear import LinearFit
    from glmlite.models.verbs.marginal_means import MarginalMeans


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
        from glmlite.inference.hypotheses.joint_test import joint_test
        from glmlite.inference.hypotheses.reading import read_hypotheses

        fit = cast("LinearFit", self)
        hypotheses = read_hypotheses(fit, hypothesis, rhs)
        return joint_test(fit, hypotheses, _estimator(fit, vcov, cluster), test)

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
        from glmlite.inference.hypotheses.reading import read_hypotheses
        from glmlite.inference.hypotheses.simultaneous import simultaneous_tests

        fit = cast("LinearFit", self)
        return simultaneous_tests(
            fit,
            read_hypotheses(fit, linfct, rhs),
            _estimator(fit, vcov, cluster),
            adjust=adjust,
            alternative=alternative,
            call=fit._call_lines(),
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
        from glmlite.models.verbs.marginal_means import MarginalMeans

        fit = cast("LinearFit", self)
        estimator = _estimator(fit, vcov, cluster)
        slopes = None if estimator.notes else fit._variance_slopes()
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
        from glmlite.inference.means.honest_differences import honest_differences

        fit = cast("LinearFit", self)
        return honest_differences(fit, term, level, _estimator(fit, vcov, cluster))


def _estimator(fit: LinearFit, vcov: Vcov, cluster: object) -> Estimator:
    from glmlite.inference.hypotheses.linear_functions import Estimator

    return Estimator.of(fit, vcov, cluster)
