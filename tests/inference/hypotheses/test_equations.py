import pytest

from glmlite.errors import ModelError
from glmlite.inference.hypotheses.equations import EquationReader

NAMES = ["(Intercept)", "x", "x2", "factor(cyl)6", "x:x2", "I(x - 1)", "poly(x, 2)1", "ga", "b"]
NAMES += ["ga-b", "gnew york", "`my var`", "age<=5", "cut(x, 2)(0,1]", "g-1"]
reader = EquationReader(NAMES)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("form", ["-2*{} = 3", "-2 {}==3", "1 - {0} = 4 + {0}", "-({})/0.5 = 3"])
def test_any_name_in_any_place(name, form):
    equation = reader.read(form.format(name))
    assert equation.weights.tolist() == [-2 * (other == name) for other in NAMES]
    assert equation.rhs == 3


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ga - b", {"ga": 1, "b": -1}),
        ("`ga-b` + `(Intercept)`", {"ga-b": 1, "(Intercept)": 1}),
        ("I(x-1) - poly(x,2)1", {"I(x - 1)": 1, "poly(x, 2)1": -1}),
        ("my var * 1e-3 + 2x2", {"`my var`": 0.001, "x2": 2}),
        ("x-x2", {"x": 1, "x2": -1}),
    ],
)
def test_spellings(text, expected):
    weights = reader.read(text).weights
    assert {name: w for name, w in zip(NAMES, weights, strict=True) if w} == expected


def test_levels_that_look_like_numbers():
    equation = EquationReader(["0", "2", "20"]).read("2 * 20 - 2 - 0 = 2")
    assert (equation.weights.tolist(), equation.rhs) == ([-1, -1, 2], 2)


@pytest.mark.parametrize("text", ["x * b", "1 / x", "x = b = 0", "x +", "", "(x", "x = ", "x ** 2"])
def test_only_linear_equations(text):
    with pytest.raises(ModelError, match="not one linear equation"):
        reader.read(text)


def test_unknown_names_get_the_nearest():
    with pytest.raises(ModelError, match=r"'factor\(cyl\)8'.*Did you mean 'factor\(cyl\)6'"):
        reader.read("x - factor(cyl)8 = 0")
