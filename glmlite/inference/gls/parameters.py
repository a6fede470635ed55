"""What a fitted covariance shows: its parameters and its matrices."""

import numpy as np
import pandas as pd

from glmlite.arrays import Floats, Ints
from glmlite.covariance import CorSymm
from glmlite.covariance.form import label_at
from glmlite.covariance.groups import check_dense
from glmlite.covariance.model import Errors
from glmlite.errors import ModelError
from glmlite.frame import ModelFrame
from glmlite.frame.coercion import listed
from glmlite.report.gls import correlation_section, variance_section
from glmlite.report.layout import Part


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
