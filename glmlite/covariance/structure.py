"""What correlation structures and variance functions share."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import ClassVar

import numpy as np

from glmlite.arrays import Floats
from glmlite.covariance.form import Form, read_form
from glmlite.errors import ModelError
from glmlite.formula import Node, deparse


@dataclass(frozen=True, repr=False)
class Structure:
    """A description of the errors. It holds no data, so any number of fits can use it."""

    title: ClassVar[str]

    @property
    def name(self) -> str:
        """Its name in R."""
        name = type(self).__name__
        return name[0].lower() + name[1:]

    @cached_property
    def parsed(self) -> Form:
        return read_form(vars(self)["form"])

    def variables(self) -> dict[str, Node]:
        """The expressions that it needs from the data, by label."""
        return {deparse(node): node for node in (*self.parsed.covariates, *self.parsed.groups)}

    def numbers(self, argument: str, value: object) -> Floats:
        """An argument as a vector of finite numbers."""
        try:
            numbers = np.array(value, dtype=float).ravel()
        except (TypeError, ValueError):
            numbers = np.array([np.nan])
        if not np.isfinite(numbers).all():
            advice = f" Write form = {value}." if str(value).startswith("~") else ""
            raise ModelError(f"In {self.name}(), {argument} must be numbers: {value!r}.{advice}")
        return numbers

    def __repr__(self) -> str:
        given = [
            f"{field.name}={getattr(self, field.name)!r}"
            for field in fields(self)
            if getattr(self, field.name) != field.default
        ]
        return f"{self.name}({', '.join(given)})"
