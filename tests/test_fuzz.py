"""Any text, wherever text is taken, gives a result or one of our errors, and never runs code."""

import builtins
import os
from contextlib import suppress
from unittest.mock import Mock, patch

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from glmlite import glm, gls, lm, mle
from glmlite.errors import GlmliteError
from glmlite.frame.functions import TABLE
from glmlite.frame.functions.elementwise import OPERATORS
from tests.support import random_frame

EXAMPLES = int(os.environ.get("GLMLITE_FUZZ_EXAMPLES", "40"))
DATA = random_frame(0).head(24).assign(id=list(range(6)) * 4, visit=sorted([1, 2, 3, 4] * 6))
DATA.loc[3, "z"] = None
FIT = lm("y ~ x + g", DATA)


def words(text):
    return st.sampled_from(text.split())


def calls(functions, arguments, names):
    named = st.builds("{} = {}".format, words(names), arguments)
    return st.builds(
        "{}({})".format, functions, st.lists(arguments | named, max_size=3).map(", ".join)
    )


def structures(functions, names):
    extra = st.just("") | st.builds(", {} = {}".format, words(names), NUMBERS)
    form = FORMS | EXPRESSIONS.map("~{}".format)
    return st.builds("{}(form = {}{})".format, functions, form, extra) | calls(
        functions, SETTINGS, names
    )


def grown(leaves, operators, more=lambda inner: st.nothing()):
    def extend(inner):
        pair = st.builds("{} {} {}".format, inner, operators, inner)
        return pair | pair.map("({})".format) | inner.map("-{}".format) | more(inner)

    return st.recursive(leaves, extend, max_leaves=5)


NUMBERS = words("0 1 2 3 -1 0.5 1e300 1e-300 Inf NaN NA NULL TRUE")
COLUMNS = words("x z g h w t count event id visit")
CODE = words("trap() trap trap.x __import__('builtins').trap() eval('trap()') DATA$x FIT 'b' ''")
FUNCTIONS = st.sampled_from([name for name in TABLE if name[0].isalpha()] + ["cbind", "offset"])
EXPRESSIONS = grown(
    st.one_of(COLUMNS, COLUMNS.map("I({})".format), NUMBERS, CODE),
    st.sampled_from(list(OPERATORS)),
    lambda inner: (
        calls(FUNCTIONS, inner, "df degree levels labels breaks na.rm")
        | st.builds("{}[{}]".format, inner, inner)
    ),
)
TERMS = grown(COLUMNS | words(". 0 1 2") | EXPRESSIONS, words("+ + - * : / ^ %in% |"))
FORMULAS = st.builds("{} ~ {}".format, words("y count . cbind(yes,no)") | EXPRESSIONS, TERMS)
DISTRIBUTIONS = words("gaussian poisson binomial Gamma inverse.gaussian quasi quasipoisson power")
LINKS = words("log 'sqrt' identity inverse logit 1/mu^2") | NUMBERS.map("power({})".format)
FAMILIES = st.one_of(
    st.builds("{}({})".format, DISTRIBUTIONS, LINKS),
    st.builds("{}({}, {})".format, words("negative.binomial tweedie"), NUMBERS, LINKS | NUMBERS),
    calls(DISTRIBUTIONS, NUMBERS | LINKS | words("'mu^2' c(1,2) list(a=1)"), "link variance"),
)
FORMS = words("~1 ~x ~t ~1|id ~visit|id ~x+t ~1|g/id ~1|g*h ~fitted(.) ~g ~x|z ~. y~x")
SETTINGS = NUMBERS | FORMS | EXPRESSIONS.map("~{}".format) | words("c(0.1,0.2) c(a=1) list() 'b'")
CORRELATIONS = structures(
    words("corAR1 corARMA corCAR1 corCompSymm corSymm corExp corGaus corRatio corSpher"),
    "value fixed p q nugget metric",
)
VARIANCES = structures(
    words("varIdent varFixed varPower varExp varConstPower"), "value fixed const power"
)
VARIANCES |= calls(words("varComb"), VARIANCES, "A B")
SIDES = grown(words("x gb gc (Intercept) 1 2 0 1e300 1e-300 g"), words("+ - * / :"))
EQUATIONS = SIDES | st.builds("{} {} {}".format, SIDES, words("= == <= >= <"), SIDES)
PARAMETERS = grown(words("a b exp(a) x t w 1 2 trap()") | NUMBERS, words("+ - * / ^"))
DENSITIES = st.builds(
    "{} ~ {}".format,
    words("y count cost event"),
    st.builds(
        "{}(a + {}, b * {})".format, words("dnorm dgamma dnbinom dbeta dunif"), *[PARAMETERS] * 2
    )
    | calls(words("dnorm dpois dbinom dt dweibull"), PARAMETERS, "mean sd size mu log"),
)
PIECES = "y x g ~ + - * : ^ | ( ) [ ] , = $ ` ' \" \\ # %in% 1 1e . I corAR1 varExp mcp log"
NOISE = st.text(max_size=30) | st.lists(words(PIECES), max_size=8).map("".join)

ENTRIES = {
    "lm": (FORMULAS, lambda text: lm(text, DATA).summary()),
    "predict": (TERMS, lambda text: lm(f"y ~ {text}", DATA).predict(DATA.head(2), se_fit=True)),
    "glm": (TERMS, lambda text: glm(f"count ~ {text}", DATA, family="poisson").summary()),
    "update": (FORMULAS, lambda text: FIT.update(text).anova()),
    "subset": (EXPRESSIONS, lambda text: lm("y ~ x", DATA, subset=text).summary()),
    "weights": (EXPRESSIONS, lambda text: lm("y ~ x", DATA, weights=text).summary()),
    "family": (FAMILIES, lambda text: glm("count ~ x", DATA, family=text).summary()),
    "correlation": (CORRELATIONS, lambda text: gls("y ~ x", DATA, correlation=text).summary()),
    "variance": (VARIANCES, lambda text: gls("y ~ x", DATA, weights=text).summary()),
    "linear_hypothesis": (EQUATIONS, FIT.linear_hypothesis),
    "glht": (EQUATIONS | calls(words("mcp"), words("'Tukey' 'b-a=0' 1 c()"), "g x"), FIT.glht),
    "mle": (DENSITIES, lambda text: mle(text, DATA, start={"a": 1, "b": 1}).summary()),
}


@pytest.mark.filterwarnings("ignore::glmlite.errors.GlmliteWarning")
@pytest.mark.parametrize("entry", ENTRIES)
def test_any_text_gives_a_result_or_our_error(entry):
    shaped, run = ENTRIES[entry]

    @settings(
        derandomize=True,
        max_examples=EXAMPLES,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(st.integers(0, 4).flatmap(lambda kind: NOISE if kind == 4 else shaped))
    def check(text):
        with suppress(GlmliteError):
            assert repr(run(text))
        trap.assert_not_called()

    trap = Mock()
    with patch.object(builtins, "trap", trap, create=True), patch.dict(globals(), trap=trap):
        check()
