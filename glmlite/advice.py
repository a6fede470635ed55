"""What to type instead, for the names and calls that users of R and statsmodels try first."""

import inspect
from collections.abc import Callable, Iterable

from glmlite.errors import did_you_mean

_SPELLINGS = {
    "fit.coef": "coefficients params",
    "fit.fitted": "fitted_values fittedvalues",
    "fit.residuals()": "resid",
    "fit.confint()": "conf_int",
    "fit.summary().coefficients": "coef coeftest tTable pvalues bse",
    "fit.summary().r_squared": "r_squared rsquared",
    "fit.glance()": "fstatistic fvalue",
    "fit.anova(type=2)": "Anova",
    "fit.step()": "stepAIC",
    "fit.tukey_hsd()": "TukeyHSD",
    "fit.augment()": "influence influence_measures",
    "fit.emmeans('g').pairs(), or fit.glht({'g': 'Dunnett'})": "contrast",
    "glmlite.model_matrix(fit.formula, data)": "model_matrix",
    "lm(formula, data).anova()": "aov",
    "anova(small, large).lrt": "lrtest",
}
_INSTEAD = {name: spelling for spelling, names in _SPELLINGS.items() for name in names.split()}

# What the layers below ask of a fit, and what it stores for them.
_PLUMBING = """
    admits_covariance_of box by_maximum_likelihood call correlated_groups covariance_note
    covariance_root df_test dispersion_fit errors errors_within estimate estimates frame
    has_independent_normal_errors kind linearisation maximum moments names objective parts
    profile_bounds restricted result root_under rows rows_are_counted solution summary_parts
    term_table tests tol warn_of_problems whitened_rows with_contrasts with_formula
"""


def without_plumbing(names: Iterable[str]) -> list[str]:
    """The attributes of a fit or summary that `dir` and tab completion offer."""
    return sorted(set(names).difference(_PLUMBING.split()))


def no_attribute(owner: str, name: str, known: Iterable[str]) -> AttributeError:
    """The error for a name that `owner` lacks, with the likeliest thing to type."""
    public = [each for each in known if not each.startswith("_")]
    if name.startswith("_"):
        advice = ""
    elif name in _INSTEAD:
        advice = f" Write {_INSTEAD[name]}."
    else:
        advice = did_you_mean(name, public)
        if not advice and "to_frame" in public:
            advice = " print() shows this result, and to_frame() gives its numbers."
    return AttributeError(f"{owner} has no attribute {name!r}.{advice}")


def usage(function: Callable[..., object]) -> str:
    """A sentence that shows how to call `function`, with `=` after the keyword-only arguments."""
    shown = []
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.VAR_POSITIONAL:
            shown.append(f"*{name}")
        elif name != "self" and parameter.kind is not parameter.VAR_KEYWORD:
            shown.append(f"{name}=" if parameter.kind is parameter.KEYWORD_ONLY else name)
    return f"Call it as {function.__name__}({', '.join(shown)})."
