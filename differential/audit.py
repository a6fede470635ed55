"""Whether a glmlite fit is right by the referee's findings, whatever R's own fit was."""

import numpy as np

from differential.case import Record
from differential.separation import is_separated

SEPARATION, BOUNDARY, POISSON = "because of separation", "fit is on the boundary", "theta is on the"
NO_MAXIMUM = "the likelihood still rises"
# A step of 1% of a standard error in each of several coefficients, in units of the dispersion.
SHORTFALL = 1e-3


def objections(ours: Record, r: Record) -> list[str]:
    """Everything that the referee holds against the fit."""
    if not r["referee.claimed"]:
        return []
    said, claimed = ours["fit.warnings"], r.number("referee.claimed")
    reported = -2 * ours.number("loglik") if _by_likelihood(ours) else ours.number("deviance")
    lowest = np.fmin(r.number("referee.best"), r.number("referee.r"))
    checks = {
        "wrong rank": np.isfinite(ours.numbers("coef")).sum() == r.number("referee.rank"),
        "outside the column space": r.number("referee.off_span") < 1e-6,
        "wrong deviance": np.isnan(reported) or abs(claimed - reported) <= slack(ours),
        "short of the maximum": claimed <= lowest + slack(ours),
        "wrong about separation": (SEPARATION in said) == is_separated(r),
        "not on a boundary": BOUNDARY not in said or r.number("referee.edge") < 1e-3,
        "did not converge": "did not converge in" not in said,
    }
    return [objection for objection, passed in checks.items() if not passed]


def slack(ours: Record) -> float:
    """A difference in deviance too small to matter."""
    if _by_likelihood(ours) and not ours["theta"]:
        return 0.1 if NO_MAXIMUM in ours["fit.warnings"] else SHORTFALL  # all but singular
    deviance = abs(ours.number("deviance"))
    dispersion = deviance / max(ours.number("df_residual"), 1)
    if ours["known_dispersion"]:
        dispersion = ours.number("known_dispersion")  # 1, or the mean weight if that is less
    elif SEPARATION in ours["fit.warnings"] or BOUNDARY in ours["fit.warnings"]:
        dispersion = max(dispersion, 1e-3)  # the deviance may be on its way to zero
    return SHORTFALL * dispersion + 1e-7 * deviance + ours.number("rounding")


def _by_likelihood(ours: Record) -> bool:
    """Whether the referee's loss is -2 log-likelihood (glm_nb and gls), not the deviance."""
    return "theta" in ours or "correlation" in ours


def is_exact(ours: Record) -> bool:
    """Whether the model fits every row, so that its deviance is nothing but rounding."""
    return abs(ours.number("deviance")) <= ours.number("rounding")
