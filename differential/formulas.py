"""Random right-hand sides."""

from numpy.random import Generator

from differential.data import pick

SPELLINGS = {
    "x": [*["x"] * 6, "I(x^2)", "scale(x)", "poly(x, 2)", "ns(x, 3)", "I(x/1000)", "abs(x)"],
    "z": [*["z"] * 6, "exp(z)", "I(z > 0)", "bs(z, df = 4)", "pmax(z, 0)", "ns(z, df = 2)"],
    "p": ["p", "log(p)", "sqrt(p)", "I(1/p)", "log(p + 1, 2)", "cut(p, c(0, 1, 2, Inf))"],
    "k": ["k", "k", "factor(k%%3)", "poly(k, 2, raw = TRUE)", "poly(k, 3)", "I(k - 3)"],
    "s": ["s"],
    "g": [*["g"] * 6, "factor(g)", 'I(g == "ctl")', 'relevel(factor(g), "ctl")'],
    "h": ["h"],
    "o": ["o", "o", "o", "as.numeric(o)"],
    "b": ["b", "b", "b", "as.numeric(b)", "ifelse(b, p, 0)"],
}
# Each shape comes with one nested in it, by the number of variables.
SHAPES = [
    [("1", "0")],
    [("{0}", "1")],
    [
        *[("{0} + {1}", "{0}"), ("{0} + {1}", "{1}"), ("{0} * {1}", "{0} + {1}")] * 2,
        *[("{0}/{1}", "{0}"), ("{0} + {1} %in% {0}", "{0}"), ("{0}:{1}", "1")],
        ("{0}:{1} + {1}", "{1}"),
    ],
    [
        *[("{0} + {1} + {2}", "{0} + {2}"), ("{0} * {1} + {2}", "{2} + {1}")] * 2,
        *[("({0} + {1} + {2})^2", "{0} + {1} + {2}"), ("{0} * {1} * {2}", "{0} * {1}")],
        *[("{0} * ({1} + {2})", "{0} * {2}"), ("{0}/({1} + {2})", "{0}/{1}")],
        ("{0} * {1} * {2} - {0}:{1}:{2} - {1}:{2}", "{0}"),
    ],
    [("{0} + {1} + {2} + {3}", "{1} + {3}"), ("{0} * {1} + {2} * {3}", "{0} + {1} + {2} + {3}")],
]
CODINGS = ["contr.sum", "contr.helmert", "contr.poly", "contr.treatment", "contr.SAS"]


def right_sides(rng: Generator, n: int) -> tuple[str, str, list[str]]:
    """A right-hand side that suits n rows, one nested in it, and its variables."""
    most = 1 + (n > 8) + (n > 25) + (n > 60)
    count = 0 if rng.random() < 0.02 else int(rng.integers(1, most + 1)) + (rng.random() < 0.2)
    names = rng.choice(list(SPELLINGS), min(count, 4), replace=False)
    variables = [pick(rng, SPELLINGS[name]) for name in names]
    larger, smaller = (shape.format(*variables) for shape in pick(rng, SHAPES[len(variables)]))
    if count and rng.random() < 0.12:
        frame = pick(rng, ["{} - 1", "0 + {}"])
        larger, smaller = frame.format(larger), "0" if smaller == "1" else frame.format(smaller)
    return larger, smaller, variables


def contrasts(rng: Generator, variables: list[str], smaller: str) -> dict[str, str]:
    """Codings for some factors that both models have."""
    shared = [name for name in "gho" if name in variables and name in smaller.split()]
    return {name: pick(rng, CODINGS) for name in shared if rng.random() < 0.5}
