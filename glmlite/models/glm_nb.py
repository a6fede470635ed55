"""Negative binomial models with theta estimated."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from glmlite.design import Contrasts
from glmlite.families import Link, NegativeBinomial
from glmlite.formula import Name, Number
from glmlite.frame.data import Functions
from glmlite.models.call import Call
from glmlite.models.glm import GlmFit, checked_rows, starting_coefficients
from glmlite.models.linear import tolerance_of
from glmlite.progress import shows_progress
from glmlite.report.layout import Part
from glmlite.report.summaries import theta_tail
from glmlite.solvers.glm.theta import ThetaFit, fit_negative_binomial


@shows_progress
def glm_nb(
    formula: str,
    data: object = None,
    *,
    weights: object = None,
    subset: object = None,
    na_action: str = "omit",
    start: ArrayLike | dict[str, float] | None = None,
    offset: object = None,
    contrasts: Contrasts | None = None,
    init_theta: float | None = None,
    link: str | Link = "log",
    tol: float | None = None,
    functions: Functions | None = None,
) -> "NegativeBinomialFit":
    """Fit counts with variance mu + mu^2 / theta, estimating theta too: MASS's `glm.nb`.

    `init_theta` is a starting value for theta. The other arguments are those of `glm`.

    >>> round(glm_nb("n ~ 1", {"n": [0, 1, 1, 2, 4, 9, 15, 0]}).theta, 4)
    0.6418
    """
    # R's call lists what was given, and then what it filled in.
    last: dict[str, Any] = {"init_theta": init_theta, "link": link}
    if init_theta is None and link != "log":
        last = {"link": link} | last
    return _fit(
        Call.of(
            _fit,
            formula,
            data,
            functions,
            weights=weights,
            subset=subset,
            na_action=na_action,
            start=start,
            offset=offset,
            contrasts=contrasts,
            tol=tol,
            **last,
        )
    )


def _fit(call: Call) -> "NegativeBinomialFit":
    theta = call.options["init_theta"]
    family = NegativeBinomial(1.0 if theta is None else theta, call.options["link"])
    rows = checked_rows(call, family)
    start = starting_coefficients(call.options["start"], rows.design)
    with rows.solving():
        found = fit_negative_binomial(rows, family.link, start, theta, tolerance_of(call))
    result = found.fit
    fit = NegativeBinomialFit(call, rows.frame, rows, result.solution, found.family, result, found)
    fit.warn_of_problems()
    return fit


@dataclass(frozen=True, repr=False, eq=False)
class NegativeBinomialFit(GlmFit):
    """What `glm_nb` returns. As in R, its tables of terms hold theta fixed.

    >>> round(glm_nb("n ~ 1", {"n": [0, 1, 1, 2, 4, 9, 15, 0]}).theta_se, 1)
    0.4
    """

    dispersion_fit: ThetaFit

    @property
    def theta(self) -> float:
        """The shape parameter: the smaller it is, the more the counts vary."""
        return self.dispersion_fit.family.theta

    @property
    def theta_se(self) -> float:
        """The standard error of theta."""
        return self.dispersion_fit.std_error

    def _call_lines(self) -> list[str]:
        theta = Number(float(f"{self.theta:.10g}"))
        return self.call.lines("glm.nb", init_theta=theta, link=Name(self.family.link.name))

    def _tail(self) -> Sequence[Part]:
        return theta_tail(self.theta, self.theta_se, self.loglik)

    def _notes(self) -> list[str]:
        note = (
            "theta is on the boundary: it has no finite estimate, because the counts vary no more "
            "than a Poisson's. Use glm with family='poisson'."
        )
        return [*super()._notes(), note] if self.dispersion_fit.unbounded else super()._notes()
