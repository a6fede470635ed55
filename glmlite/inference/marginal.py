"""Not written yet."""

from glmlite.inference.deviance import Test
from glmlite.inference.protocol import LinearModel
from glmlite.report.table import Table


def marginal_anova(fit: LinearModel, type: int | str, test: Test) -> Table:
    raise NotImplementedError
