"""How each package goes from a data frame to a table with a standard error for every level."""

from collections.abc import Callable
from dataclasses import dataclass

from benchmarks.running import Task


@dataclass(frozen=True)
class Model:
    family: str
    response: str
    predictors: list[str]

    @property
    def right(self) -> str:
        return " + ".join(self.predictors)

    @property
    def formula(self) -> str:
        return f"{self.response} ~ {self.right}"


@dataclass(frozen=True)
class Contender:
    language: str
    package: str
    task: Callable[[Model], Task]


# Each set-up defines slopes(table): the estimates for x1, x2, ..., to check that all agree.
_SLOPES = "slopes = lambda table: table.iloc[:, 0].filter(regex='^x')"
_R_SLOPES = "slopes <- function(t) as.numeric(as.character(t[grep('^x', rownames(t)), 1]))"


def _glmlite(model: Model) -> Task:
    fit = f"glmlite.glm({model.formula!r}, d, family={model.family!r})"
    if model.family == "gaussian":
        fit = f"glmlite.lm({model.formula!r}, d)"
    return f"import glmlite; {_SLOPES}", f"{fit}.summary().coefficients"


def _statsmodels(model: Model) -> Task:
    fit = f"smf.glm({model.formula!r}, d, family=sm.families.{model.family.title()}()).fit()"
    if model.family == "gaussian":
        fit = f"smf.ols({model.formula!r}, d).fit()"
    imports = "import pandas as pd, statsmodels.api as sm, statsmodels.formula.api as smf"
    table = "pd.concat([(m := {}).params, m.bse, m.tvalues, m.pvalues], axis=1)"
    return f"{imports}; {_SLOPES}", table.format(fit)


def _glum(model: Model) -> Task:
    options = f"family={model.family!r}, formula={model.formula!r}, alpha=0, drop_first=True"
    fit = f"glum.GeneralizedLinearRegressor({options}, robust=False, expected_information=True)"
    table = f"{fit}.fit(d, store_covariance_matrix=True).coef_table()"
    return f"import glum; {_SLOPES}", table


def _pyfixest(model: Model) -> Task:
    fit = {"gaussian": "feols(", "poisson": "fepois(", "binomial": "feglm(family='logit', "}
    arguments = f"fml={model.formula!r}, data=d, vcov='iid')"
    return f"import pyfixest; {_SLOPES}", f"pyfixest.{fit[model.family]}{arguments}.tidy()"


def _rustystats(model: Model) -> Task:
    """It takes no formula, and a Polars frame, which is made before the clock starts."""
    terms = {
        name: {"type": "linear" if name[0] == "x" else "categorical"} for name in model.predictors
    }
    setup = (
        "import polars as pl, rustystats; p = pl.from_pandas(d); "
        "slopes = lambda t: t.filter(pl.col('Feature').str.starts_with('x'))['Estimate']"
    )
    fit = f"rustystats.glm_dict({model.response!r}, {terms}, p, family={model.family!r}).fit()"
    return setup, f"{fit}.coef_table()"


def _r(package: str, linear: str, general: str, table: str) -> Contender:
    def task(model: Model) -> Task:
        fit = f"{general}({model.formula}, data = d, family = {model.family}())"
        if model.family == "gaussian":
            fit = f"{linear}({model.formula}, data = d)"
        return f"library({package}); {_R_SLOPES}", table.format(fit)

    return Contender("R", package, task)


CONTENDERS = {
    "glmlite": Contender("Python", "glmlite", _glmlite),
    "statsmodels": Contender("Python", "statsmodels", _statsmodels),
    "glum": Contender("Python", "glum", _glum),
    "pyfixest": Contender("Python", "pyfixest", _pyfixest),
    "rustystats": Contender("Python", "rustystats", _rustystats),
    "R": _r("stats", "lm", "glm", "summary({})$coefficients"),
    "speedglm": _r("speedglm", "speedlm", "speedglm", "summary({})$coefficients"),
    "fixest": _r("fixest", "feols", "feglm", "coeftable({}, vcov = 'iid')"),
}
