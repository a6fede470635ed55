"""What a fitted covariance shows: its parameters, their intervals and its matrices."""

from dataclasses import replace

import numpy as np
import pandas as pd

from glmlite.arrays import Floats, Ints
from glmlite.covariance import CorSymm
from glmlite.covariance.form import label_at
from glmlite.covariance.groups import check_dense
from glmlite.covariance.model import Errors
from glmlite.design import Design, Rows
from glmlite.design.coding import Values
from glmlite.errors import ModelError, warn
from glmlite.frame import Matrix, ModelFrame
from glmlite.frame.coercion import listed, numbers
from glmlite.report.gls import Bounds, correlation_section, variance_section
from glmlite.report.layout import Part
from glmlite.solvers.gls import Estimate, involved

_WHITENED = "(whitened)"


def correlation_parameters(errors: Errors | None) -> "pd.Series[float]":
    """The correlation's parameters by name, fixed ones included."""
    if errors is None or errors.covariance.correlation is None:
        return pd.Series(dtype=float)
    model, structure = errors.covariance, errors.covariance.correlation
    values = structure.values(model.correlation_theta(errors.theta), model.groups)
    return pd.Series(values, structure.names(model.groups))


def variance_parameters(errors: Errors | None) -> "pd.Series[float]":
    """The variance functions' parameters by name, fixed ones included."""
    parts = [] if errors is None else errors.covariance.variance_thetas(errors.theta)
    values = [value for strata, theta in parts for value in strata.values(theta).ravel()]
    return pd.Series(values, [name for strata, _ in parts for name in strata.names], dtype=float)


def sections(errors: Errors) -> list[Part]:
    """The printout of each structure."""
    model, parts = errors.covariance, []
    if (structure := model.correlation) is not None:
        theta, groups = model.correlation_theta(errors.theta), model.groups
        names, values = structure.names(groups), structure.values(theta, groups)
        if isinstance(structure, CorSymm):
            names, values = list(groups.visits), structure.matrix(theta, groups)
        parts += correlation_section(
            structure.heading(groups), structure.parsed.text, names, values
        )
    combined = any(strata.prefix for strata in model.variances)
    parts += ["Combination of variance functions: "] * combined
    for strata, theta in model.variance_thetas(errors.theta):
        function = strata.function
        stratified = bool(function.parsed.groups)
        if function.covariates or len(strata.labels) > 1:
            parts += ["Variance function:"] * (not (combined and function.kinds))
            parts += variance_section(
                function.title + ", different strata" * (stratified and function.covariates),
                function.parsed.text,
                function.kinds,
                strata.labels if stratified else (),
                strata.values(theta),
            )
    return parts


def parameter_bounds(estimate: Estimate, root: Floats, reach: float) -> dict[str, Bounds]:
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
        if ((lower > values) | (upper < values)).any():
            _warn_of_crossed_limits(estimate, root[own], reach)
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


def _warn_of_crossed_limits(estimate: Estimate, root: Floats, reach: float) -> None:
    errors = estimate.errors
    values = correlation_parameters(errors)

    def moved(step: Floats) -> Floats:
        theta = errors.theta + np.pad(step, (0, len(errors.theta) - len(step)))
        return np.asarray(correlation_parameters(replace(errors, theta=theta)))

    spread = np.linalg.norm([moved(1e-6 * s) - moved(-1e-6 * s) for s in root.T], axis=0) / 2e-6
    limits = [
        f"{name} {value - margin:.4g} to {value + margin:.4g}"
        for name, value, margin in zip(values.index, values, reach * spread, strict=True)
    ]
    warn(
        "As in nlme, the ARMA limits are those of the partial autocorrelations, converted "
        f"together, and here they miss the estimate. Wald intervals are {', '.join(limits)}."
    )


def group_covariance(
    errors: Errors, frame: ModelFrame, individual: int | str
) -> tuple[Ints, Floats]:
    """The rows of one group, and their covariance over sigma squared."""
    model = errors.covariance
    structure, groups = model.correlation, model.groups
    assert structure is not None
    if isinstance(individual, str):
        grouping = structure.grouping(frame)
        labels = [label_at(grouping, row) for row in groups.rows[groups.starts]]
        if individual not in labels:
            raise ModelError(f"There is no group {individual!r}. The groups are {listed(labels)}.")
        individual = labels.index(individual) + 1
    if not isinstance(individual, int | np.integer) or not 1 <= individual <= len(groups.sizes):
        raise ModelError(
            f"individual is a group's label in quotes, or its number from 1 to "
            f"{len(groups.sizes):,}, not {individual!r}."
        )
    start, size = int(groups.starts[individual - 1]), int(groups.sizes[individual - 1])
    check_dense(size**2, size)
    places = start + np.argsort(groups.rows[start : start + size])
    separations = groups.separation(places[:, None], places[None])
    matrix = structure.correlations(model.correlation_theta(errors.theta), groups, separations)
    sd = errors.sd[groups.rows[places]]
    return groups.rows[places], matrix * sd * sd[:, None]


class _WhitenedDesign(Design):
    """A design whose columns are all dense, and come ready-made among the variables."""

    def __init__(self, design: Design) -> None:
        vars(self).update(vars(design))
        self.pieces, self.dense_columns, self.dense_width = [], slice(0, self.width), self.width

    def dense(self, values: Values, n: int) -> Floats:
        return numbers(values[_WHITENED])


def whiten_rows(rows: Rows, errors: Errors) -> Rows:
    """The same rows, with the design and the response (less any offset) whitened."""
    frame = rows.frame
    response = rows.collect(lambda b: b.y if b.offset is None else b.y - b.offset)
    white = errors.whiten(np.vstack([rows.matrix(), response]))
    values = frame.values | {
        _WHITENED: Matrix(white[:-1], tuple(rows.design.names)),
        frame.terms.response or "": white[-1],
    }
    return Rows(replace(frame, values=values, offset=None), _WhitenedDesign(rows.design))
