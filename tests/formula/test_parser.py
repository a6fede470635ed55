import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glmlite.errors import FormulaError, GlmliteError, LimitError
from glmlite.formula import Call, Chain, Name, deparse, model_terms, parse

PIECES = "x y . 1 0 2.5 1e9 2L 'a' `b c` f( ( ) [ [[ ] , $ = ~ + - * / : ^ ! & | < == %in% NA"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x**2*100000+.50", "x^2 * 1e+05 + 0.5"),
        ("k %% 2 %in% a", "k%%2 %in% a"),
        ("f(a=True, `b c`='x')[,1]$d", 'f(a = TRUE, `b c` = "x")[, 1]$d'),
        ("x[y[1]] # note\n + 0x10", "x[y[1]] + 16"),
        ("corAR1(0.5,form=~t|id)", "corAR1(0.5, form = ~t | id)"),
        ("qsec-am=0", "qsec - am = 0"),
        ("`x`+`NA`+größe", "x + `NA` + größe"),
    ],
)
def test_deparse(text, expected):
    assert deparse(parse(text)) == expected


def test_precedence():
    negation = parse("-a^b^c")
    assert isinstance(negation, Call)
    assert negation.args[0].args == (Name("a"), parse("b^c"))
    assert parse("!a == b & c").args == (parse("!a == b"), Name("c"))
    assert parse("a - b * c + d") == Chain(("-", "+"), args=(Name("a"), parse("b * c"), Name("d")))


@pytest.mark.parametrize(
    ("text", "position"),
    [("y ~ x +", 7), ("y ~ x z", 6), ("y ~ (x", 6), ("y ~ x)", 5), ("y ~ 'x", 4), ("y ~ x;", 5)],
)
def test_a_typo_gets_a_caret(text, position):
    with pytest.raises(FormulaError) as caught:
        parse(text)
    assert str(caught.value).splitlines()[-2:] == [f"  {text}", "  " + " " * position + "^"]


@pytest.mark.parametrize(
    ("opening", "closing"), [("(", ")"), ("f(1 + 2 * ", ")"), ("-", ""), ("x^", "")]
)
def test_nesting_limit(opening, closing):
    node = parse(opening * 200 + "x" + closing * 200)
    assert pickle.loads(pickle.dumps(node)) == node == parse(deparse(node))
    with pytest.raises(LimitError, match="200"):
        parse(opening * 201 + "x" + closing * 201)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text() | st.lists(st.sampled_from(PIECES.split()), max_size=7).map(" ".join))
def test_any_text_is_refused_or_survives_a_round_trip(text):
    try:
        node = parse(text)
        model_terms(f"y ~ {text}", ["x", "y"])
    except GlmliteError:
        return
    assert deparse(parse(deparse(node))) == deparse(node)
