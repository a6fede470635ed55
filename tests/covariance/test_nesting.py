import warnings
from functools import cache

import numpy as np
import pandas as pd
import pytest

from glmlite import anova, gls, lm

rng = np.random.default_rng(0)
D = pd.DataFrame({"id": np.arange(150) // 5, "t": np.arange(150) % 5 + 1})
D = D.assign(site=D.id // 3, arm=D.id % 4, v=rng.uniform(1, 4, 150), z=rng.uniform(1, 4, 150))
D["y"] = 9 + D.v + np.convolve(rng.normal(size=152), [1, 0.7, 0.4], "valid") * D.v

AR1, SYMM = "corAR1(form = ~ t | id)", "corSymm(form = ~ t | id)"
ARMA, EQUAL = "corARMA(form = ~ t | id, p = 1, q = 1)", "corCompSymm(form = ~ 1 | id)"
POWER, ARMS = "varPower(form = ~ v)", "varIdent(form = ~ 1 | arm)"


@cache
def fitted(structures):
    options = {
        "correlation" if s.startswith("cor") else "weights": s for s in structures.split(";")
    }
    with warnings.catch_warnings(action="ignore"):
        return gls("y ~ v", D, method="ML", **(options if structures else {}))


@pytest.mark.parametrize(
    ("smaller", "larger"),
    [
        ("", AR1),
        ("", "varConstPower(form = ~ v)"),
        (AR1, ARMA),
        (ARMA, SYMM),
        (EQUAL, f"{SYMM};varIdent(form = ~ 1 | t)"),
        ("corAR1(form = ~ 1 | id)", "corARMA(form = ~ t | id, p = 2)"),
        ("corAR1(0.3, form = ~ t | id, fixed = TRUE)", AR1),
        ("corGaus(form = ~ v + z | id)", "corGaus(form = ~ v + z | id, nugget = TRUE)"),
        ("corCAR1(form = ~ t | id)", "corExp(form = ~ t | id, nugget = TRUE)"),
        ("varIdent(form = ~ 1 | arm > 1)", ARMS),
        ("varIdent(form = ~ 1 | arm, fixed = c('2' = 3))", ARMS),
        ("varFixed(~ v)", POWER),
        (POWER, "varPower(form = ~ v | arm)"),
        (POWER, "varConstPower(form = ~ v)"),
        ("varPower()", "varConstPower()"),
        (POWER, f"varComb({ARMS}, {POWER})"),
        ("varExp(form = ~ t)", "varIdent(form = ~ 1 | t)"),
        (POWER, f"{AR1};{POWER}"),
    ],
)
def test_a_special_case_is_tested(smaller, larger):
    assert fitted(smaller).errors_within(fitted(larger))
    assert not fitted(larger).errors_within(fitted(smaller))
    ratio = anova(fitted(smaller), fitted(larger)).lrt["L.Ratio"].iloc[1]
    assert ratio == pytest.approx(2 * (fitted(larger).loglik - fitted(smaller).loglik), abs=1e-5)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (AR1, EQUAL),
        (AR1, "corARMA(form = ~ t | id, q = 2)"),
        ("", "corAR1(0.3, form = ~ t | id, fixed = TRUE)"),
        ("", "varFixed(~ v)"),
        ("corCompSymm(form = ~ 1 | site)", SYMM),
        ("corExp(form = ~ v + z | id)", "corGaus(form = ~ v + z | id, nugget = TRUE)"),
        ("varIdent(form = ~ 1 | t > 2)", ARMS),
        ("varExp(form = ~ v)", "varConstPower(form = ~ v)"),
        ("varPower(form = ~ z)", f"varComb({ARMS}, {POWER})"),
        (AR1, ARMS),
    ],
)
def test_other_pairs_get_no_test(first, second):
    with pytest.warns(UserWarning, match="not nested"):
        assert anova(fitted(first), fitted(second)).lrt["p-value"].isna().all()


def test_the_weights_of_lm_are_a_fixed_variance_function():
    weighted = lm("y ~ v", D, weights="1 / v")
    assert weighted.loglik == pytest.approx(fitted("varFixed(~ v)").loglik)
    assert anova(weighted, fitted(POWER)).lrt["p-value"].notna().iloc[1]
    assert anova(lm("y ~ v", D), fitted(AR1)).lrt["p-value"].notna().iloc[1]
    assert not weighted.errors_within(fitted(AR1))
    assert not weighted.errors_within(fitted(""))
    assert not fitted("").errors_within(weighted)
    assert not fitted(AR1).errors_within(lm("y ~ v + z + t", D))
