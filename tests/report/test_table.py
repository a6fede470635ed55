import numpy as np

from glmlite.report.table import Table, comparison_table, wald_table


def compared(ratios, pvalues):
    criteria = {"df": [2, 3], "aic": [10, 8], "bic": [11, 9], "loglik": [-3, -1]}
    return comparison_table(["a", "b"], ratios=ratios, pvalues=pvalues, **criteria)


def test_frame_keeps_the_unrounded_numbers():
    frame = compared([None, 4.0123456789], [None, 1e-9]).to_frame()
    assert frame.loc["b", ["Test", "L.Ratio", "p-value"]].tolist() == ["1 vs 2", 4.0123456789, 1e-9]
    assert np.isnan(frame.loc["a", "L.Ratio"])


def test_a_comparison_without_tests_has_no_test_columns():
    frame = compared([np.nan, np.nan], [np.nan, np.nan]).to_frame()
    assert list(frame) == ["Model", "df", "AIC", "BIC", "logLik"]


def test_nan_is_blank_unless_asked_for():
    columns = {"F value": np.array([2.5, np.nan])}
    assert str(Table(columns, ["x", "y"])).split() == ["F", "value", "x", "2.5", "y"]
    assert str(Table(columns, ["x", "y"], show_nan=True)).endswith("NaN")


def test_an_undefined_wald_test_prints():
    table = wald_table(["x"], [1], [np.nan], [np.nan], 0)
    assert str(table).splitlines()[-1].split() == ["x", "1", "NaN", "NaN"]


def test_a_table_without_rows_prints_its_header():
    assert str(Table({"Df": [], "F value": [], "Pr(>F)": []}, [])) == " Df F value Pr(>F)"
