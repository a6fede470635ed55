import pickle
from pathlib import Path

import pytest

from glmlite.errors import FormulaError, LimitError
from glmlite.formula import deparse_lines, model_terms, parse, update_formula

FIXTURE = Path(__file__).parents[1] / "fixtures" / "formulas.tsv"
ROWS = [line.split("\t") for line in FIXTURE.read_text().splitlines()]


def recorded(kind):
    return [row[1:] for row in ROWS if row[0] == kind]


def total(count):
    return " + ".join(f"x{k}" for k in range(count))


@pytest.mark.parametrize(("formula", "text", "intercept", "labels"), recorded("terms"))
def test_terms_match_r(formula, text, intercept, labels):
    terms = model_terms(formula, list("yabcx"))
    assert terms.formula == text
    assert terms.intercept == (intercept == "1")
    assert ";".join(terms.labels) == labels


@pytest.mark.parametrize(("old", "new", "expected"), recorded("update"))
def test_update_matches_r(old, new, expected):
    assert update_formula(old, new) == expected


@pytest.mark.parametrize(("call", "lines"), recorded("lines"))
def test_line_breaks_match_r(call, lines):
    assert deparse_lines(parse(call)) == lines.split(";")


def test_update_keeps_the_meaning_of_a_comparison():
    assert update_formula("y ~ a + (b > 2)", ". ~ . + c") == "y ~ a + (b > 2) + c"


def test_an_offset_can_be_removed():
    assert update_formula("y ~ a + offset(w)", ". ~ . - offset(w)") == "y ~ a"


def test_removed_variables_and_offsets_are_variables_but_not_predictors():
    terms = model_terms("y ~ y + a + b - b + offset(w)", [])
    assert list(terms.variables) == ["y", "a", "b", "offset(w)"]
    assert (terms.terms, terms.predictors, terms.offsets) == ((("a",),), ("a",), ("offset(w)",))


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y + x", "one '~'"),
        ("y ~ x ~ z", "one '~'"),
        ("y ~ 1/x", r"I\(1/x\)"),
        ("y ~ 2 * x", r"I\(2 \* x\)"),
        ("y ~ x + 2", "number cannot"),
        ("y ~ 2", "number cannot"),
        ("y ~ x^0.5", r"I\(x\^0.5\)"),
        ("y ~ x^k", "power"),
        ("y ~ 'a b'", "`a b`"),
        ("y ~ x - offset(w)", "minus sign inside"),
        ("y ~ .", "pass the data"),
    ],
)
def test_refusals(formula, message):
    with pytest.raises(FormulaError, match=message):
        model_terms(formula, [])


def test_the_longest_sum():
    terms = model_terms(f"y ~ {total(20_000)}", [])
    assert len(terms.labels) == 20_000
    assert pickle.loads(pickle.dumps(terms)).variables == terms.variables


@pytest.mark.parametrize(
    "right_side",
    [
        total(20_001),
        f"({total(40)})^10",
        total(30).replace("+", "*"),
        f"({total(300)}):({total(300)})",
        total(2000).replace("+", "/"),
    ],
    ids=["sum", "power", "crossing", "product", "nesting"],
)
def test_too_many_terms(right_side):
    with pytest.raises(LimitError, match="20,000"):
        model_terms(f"y ~ {right_side}", [])


def test_a_huge_power_is_just_every_interaction():
    assert model_terms("y ~ (a + b)^1e9", []).labels == ("a", "b", "a:b")
