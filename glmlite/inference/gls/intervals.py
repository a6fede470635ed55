"""Confidence intervals for the parameters of a fitted covariance."""

import numpy as np

from glmlite.arrays import Floats
from glmlite.distributions import qchisq
from glmlite.inference import wald
from glmlite.inference.protocol import LinearModel
from glmlite.report.gls import Bounds
from glmlite.solvers.gls.estimate import Estimate, involved, parameter_root
from glmlite.solvers.least_squares import fit_linear


def covariance_bounds(
    fit: LinearModel, estimate: Estimate | None, level: float, n: int
) -> tuple[dict[str, Bounds], tuple[float, float, float]]:
    """The intervals of each structure, and sigma between its limits.

    Where sigma is the only parameter, its interval is exact, on `n` degrees of freedom.
    """
    sections: dict[str, Bounds] = {}
    if estimate is None or not len(estimate.errors.theta):
        ends = np.sqrt(n / np.asarray(qchisq(np.array([1 + level, 1 - level]) / 2, n)))
    else:
        reach = wald.critical_value(level, np.inf)
        root = parameter_root(fit.rows, fit_linear(fit.rows, fit.tol), estimate, fit.restricted)
        with np.errstate(all="ignore"):
            sections = _parameter_bounds(estimate, root[:-1], reach)
            ends = np.exp(np.array([-reach, reach]) * np.linalg.norm(root[-1]))
    return sections, (float(ends[0]) * fit.sigma, fit.sigma, float(ends[1]) * fit.sigma)


def _parameter_bounds(estimate: Estimate, root: Floats, reach: float) -> dict[str, Bounds]:
    """nlme's intervals: `reach` standard errors either way, on a scale without bounds."""
    model, theta = estimate.errors.covariance, estimate.errors.theta
    undefined = np.zeros(len(theta))
    undefined[involved(estimate.flat)] = np.nan
    found, own = {}, model.spans[0]
    if (structure := model.correlation) is not None and own.stop:
        centre, groups = theta[own], model.groups
        jacobian = [
            structure.to_interval_scale(centre + step, groups)
            - structure.to_interval_scale(centre - step, groups)
            for step in 1e-6 * np.eye(own.stop)
        ]
        margin = reach * np.linalg.norm(np.transpose(jacobian) @ root[own], axis=1) / 2e-6
        scaled = structure.to_interval_scale(centre, groups)
        lower, upper = (
            structure.from_interval_scale(scaled + side * margin, groups) + undefined[own]
            for side in (-1, 1)
        )
        values = structure.values(centre, groups)
        found["Correlation structure"] = Bounds(model.names[0], lower, values, upper)
    names = [name for names in model.names[1:] for name in names]
    if names:
        limits = []
        for strata, span in zip(model.variances, model.spans[1:], strict=True):
            middle = strata.parameters(theta[span])
            moves = [strata.parameters(theta[span] + 1e-6 * s) - middle for s in root[span].T]
            margin = reach * np.linalg.norm(moves, axis=0) / 1e-6
            margin[strata.free] += undefined[span]
            limits.append([strata.values(theta[span], s * margin)[strata.free] for s in (-1, 0, 1)])
        found["Variance function"] = Bounds(names, *np.hstack(limits))
    return found
