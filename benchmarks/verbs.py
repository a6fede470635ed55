"""Every public verb beside its counterpart in R."""

from dataclasses import dataclass

from benchmarks.data import ALL_RESPONSES, Shape
from benchmarks.running import Task, data_folder, is_installed, markdown, milliseconds, ratio, run

LIMIT_SECONDS = 240


@dataclass(frozen=True)
class Verb:
    name: str
    python: str
    r: str
    fit: tuple[str, str] = ("", "")  # set-up in Python and in R
    package: str = "stats"

    def tasks(self) -> tuple[Task, Task]:
        return (
            (f"from glmlite import *; {self.fit[0]}", self.python),
            (f"library({self.package}); {self.fit[1]}", self.r),
        )


def _calls(function: str, formula: str, options: str = "") -> tuple[str, str]:
    """One model in both languages. `options` are R's `name = value`, separated by semicolons."""
    pairs = [option.split(" = ", 1) for option in options.split("; ") if option]
    python = "".join(f", {name}={value!r}" for name, value in pairs)
    r = "".join(f", {name} = {value}" for name, value in pairs)
    return (
        f"{function.replace('.', '_')}({formula!r}, d{python})",
        f"{function}({formula}, data = d{r})",
    )


def _fit(name: str, function: str, formula: str, options: str = "") -> Verb:
    python, r = _calls(function, formula, options)
    package = {"gls": "nlme", "glm.nb": "MASS"}.get(function, "stats")
    r = f"coef(summary({r}))"
    if "corSymm" in options:  # on large data nlme ends with an error, "false convergence"
        r = f"try({r}, silent = TRUE)"
    return Verb(name, f"{python}.summary().coefficients", r, package=package)


def _given(function: str, formula: str, options: str = "") -> tuple[str, str]:
    """`m` is the model, and `m0` the same without x1 and g1."""
    python, r = _calls(function, formula, options)
    return (
        f"m = {python}; m0 = m.update('. ~ . - x1 - g1')",
        f"m <- {r}; m0 <- update(m, . ~ . - x1 - g1)",
    )


X = "x1 + x2 + x3 + x4 + x5 + x6"
RIGHT = f"{X} + g1 + g2"
LM, GLM = _given("lm", f"y ~ {RIGHT}"), _given("glm", f"event ~ {RIGHT}", "family = binomial")
MEASURES = ("hatvalues", "cooks.distance", "rstandard", "rstudent", "dffits", "dfbetas")
INFLUENCE = ", ".join(f"m.{measure.replace('.', '_')}()" for measure in MEASURES)
R_INFLUENCE = "list({})".format(", ".join(f"{measure}(m)" for measure in MEASURES))
POLARS = "import polars as pl; p = pl.from_pandas(d)"
VARIED = _given("gls", f"y ~ {RIGHT}", "weights = varPower(form = ~ w)")
COUNTS = (
    "mle('count ~ dpois(exp(a + b * x1))', d, start={'a': 0, 'b': 0})",
    "mle(function(a = 0, b = 0) -sum(dpois(d$count, exp(a + b * d$x1), log = TRUE)))",
)
NORMAL = (
    "mle('y ~ dnorm(a + b * x1 + c * x2, exp(s))', d, start=dict.fromkeys('abcs', 1))",
    "mle(function(a = 1, b = 1, c = 1, s = 1) "
    "-sum(dnorm(d$y, a + b * d$x1 + c * d$x2, exp(s), log = TRUE)))",
)

WIDE = [
    _fit("lm, weights", "lm", f"y ~ {RIGHT}", "weights = w"),
    _fit("lm, missing rows", "lm", f"y ~ holes + {RIGHT}"),
    _fit("lm, subset", "lm", f"y ~ {RIGHT}", "subset = x1 > 3"),
    _fit("lm, interactions", "lm", "y ~ g1 * g2 + g2 * x1 + x2 * x3"),
    _fit("lm, poly and scale", "lm", "y ~ poly(x1, 3) + scale(x2) + log(w) + g1"),
    _fit("lm, splines", "lm", "y ~ splines::ns(x1, 5) + splines::bs(x2, 6)"),
    _fit("lm, ill-conditioned", "lm", f"y ~ year + I(year^2) + {RIGHT}"),
    _fit("lm, aliased", "lm", f"y ~ {RIGHT} + I(x1 + x2)"),
    Verb(
        "lm, Polars input",
        f"lm('y ~ {RIGHT}', p).summary().coefficients",
        f"coef(summary(lm(y ~ {RIGHT}, d)))",
        (POLARS, ""),
    ),
    _fit("probit", "glm", f"event ~ {RIGHT}", "family = binomial('probit')"),
    _fit("Gamma", "glm", f"cost ~ {RIGHT}", "family = Gamma('log')"),
    _fit("quasipoisson, offset", "glm", f"count ~ {RIGHT}", "family = quasipoisson; offset = w"),
    _fit("glm_nb", "glm.nb", f"spread ~ {RIGHT}"),
    _fit("gls", "gls", f"y ~ {RIGHT}"),
    Verb("model_matrix", f"model_matrix('~ {RIGHT}', d)", f"model.matrix(~ {RIGHT}, d)"),
    Verb("lm: print summary", "str(m.summary())", "print(summary(m))", LM),
    Verb("glm: print summary", "str(m.summary())", "print(summary(m))", GLM),
    Verb("lm: anova", "str(m.anova())", "print(anova(m))", LM),
    Verb("glm: anova", "str(m.anova())", "print(anova(m))", GLM),
    Verb("lm: compare", "str(anova(m0, m))", "print(anova(m0, m))", LM),
    Verb("glm: compare", "str(anova(m0, m))", "print(anova(m0, m))", GLM),
    Verb("lm: type II", "str(m.anova(type=2))", "print(Anova(m))", LM, "car"),
    Verb("glm: type II", "str(m.anova(type=2))", "print(Anova(m))", GLM, "car"),
    Verb("lm: predict", "m.predict(d)", "predict(m, d)", LM),
    Verb(
        "lm: predict interval",
        "m.predict(d, interval='prediction')",
        "predict(m, d, interval = 'prediction')",
        LM,
    ),
    Verb(
        "glm: predict, se",
        "m.predict(d, type='response', se_fit=True)",
        "predict(m, d, type = 'response', se.fit = TRUE)",
        GLM,
    ),
    Verb("glm: residuals", "m.residuals()", "residuals(m)", GLM),
    Verb("lm: confint", "m.confint()", "confint(m)", LM),
    Verb("lm: update", "m.update('. ~ . + w')", "update(m, . ~ . + w)", LM),
    Verb("lm: drop1", "m.drop1(test='F')", "drop1(m, test = 'F')", LM),
    Verb("lm: add1", "m0.add1('~ . + x1 + g1')", "add1(m0, ~ . + x1 + g1)", LM),
    Verb("lm: step", "m.step(trace=False)", "step(m, trace = 0)", LM),
    Verb("glm: confint", "m.confint('x1')", "suppressMessages(confint(m, 'x1'))", GLM),
    Verb("lm: influence", f"({INFLUENCE})", R_INFLUENCE, LM),
    Verb("lm: vif", "m.vif()", "vif(m)", LM, "car"),
    Verb("lm: HC3", "m.vcov('HC3')", "vcovHC(m, 'HC3')", LM, "sandwich"),
    Verb("glm: clustered", "m.vcov(cluster='id10')", "vcovCL(m, d$id10)", GLM, "sandwich"),
    Verb(
        "lm: linear_hypothesis",
        "str(m.linear_hypothesis('x1 = x2'))",
        "print(linearHypothesis(m, 'x1 = x2'))",
        LM,
        "car",
    ),
    Verb(
        "lm: glht",
        "str(m.glht({'g1': 'Tukey'}))",
        "print(summary(glht(m, mcp(g1 = 'Tukey'))))",
        LM,
        "multcomp",
    ),
    Verb(
        "lm: emmeans, pairs",
        "str(m.emmeans('g1').pairs())",
        "print(pairs(emmeans(m, 'g1')))",
        LM,
        "emmeans",
    ),
    Verb(
        "tukey_hsd",
        "str(lm('y ~ g2', d).tukey_hsd('g2'))",
        "print(TukeyHSD(aov(y ~ g2, d)))",
    ),
    Verb("lm: tidy, glance", "(m.tidy(), m.glance())", "list(tidy(m), glance(m))", LM, "broom"),
    Verb("lm: augment", "m.augment()", "augment(m)", LM, "broom"),
    Verb("lm: simulate", "m.simulate(10)", "simulate(m, 10)", LM),
    Verb("lm: print", "str(m)", "print(m)", LM),
    Verb("lm: vcov", "m.vcov()", "vcov(m)", LM),
    Verb("lm: fitted", "m.fitted", "fitted(m)", LM),
    Verb("lm: AIC table", "str(aic(m0, m))", "print(AIC(m0, m))", LM),
    Verb("lm: predict terms", "m.predict(type='terms')", "predict(m, type = 'terms')", LM),
    Verb("glm: drop1", "m.drop1(test='LRT')", "drop1(m, test = 'LRT')", GLM),
    Verb("glm: step", "m.step(trace=False)", "step(m, trace = 0)", GLM),
    Verb("gls: print summary", "str(m.summary())", "print(summary(m))", VARIED, "nlme"),
    Verb("gls: intervals", "str(m.intervals())", "print(intervals(m))", VARIED, "nlme"),
    Verb("mle, Poisson from 0", f"{COUNTS[0]}.vcov()", f"vcov({COUNTS[1]})", package="stats4"),
    Verb("mle, normal from 1", f"{NORMAL[0]}.vcov()", f"vcov({NORMAL[1]})", package="stats4"),
    Verb(
        "mle: confint",
        "m.confint()",
        "confint(m)",
        (f"m = {COUNTS[0]}", f"m <- {COUNTS[1]}"),
        "stats4",
    ),
]

SERIES = "series ~ x1 + x2 + x3"
GLS = [
    _fit("corAR1, groups of 10", "gls", SERIES, "correlation = corAR1(form = ~ 1 | id10)"),
    _fit("varPower", "gls", "cost ~ x1 + x2 + x3", "weights = varPower(form = ~ w)"),
    _fit(
        "corSymm and varIdent, 5 visits",
        *("gls", SERIES),
        "correlation = corSymm(form = ~ visit | id5); weights = varIdent(form = ~ 1 | visit)",
    ),
]

FIFTEEN = " + ".join(Shape(0, 13, (4, 6)).predictors())
LM15 = _given("lm", f"y ~ {FIFTEEN}")
GLM15 = _given("glm", f"event ~ {FIFTEEN}", "family = binomial")
SELECTION = [
    Verb("lm: step", "m.step(trace=False)", "step(m, trace = 0)", LM15),
    Verb("glm: step", "m.step(trace=False)", "step(m, trace = 0)", GLM15),
    Verb("lm: drop1", "m.drop1(test='F')", "drop1(m, test = 'F')", LM15),
    Verb("glm: drop1", "m.drop1(test='LRT')", "drop1(m, test = 'LRT')", GLM15),
    Verb("glm: profile confint", "m.confint()", "suppressMessages(confint(m))", GLM15),
    Verb("lm: influence", f"({INFLUENCE})", R_INFLUENCE, LM15),
    Verb("glm: influence", f"({INFLUENCE})", R_INFLUENCE, GLM15),
]

SECTIONS = {
    "gls": (GLS, [Shape(100, 3), Shape(50_000, 3)]),
    "selection": (SELECTION, [Shape(100_000, 13, (4, 6))]),
    "verbs": (WIDE, [Shape(100, 6, (3, 5)), Shape(200_000, 6, (3, 5))]),
}


def table(section: str, only: str) -> str:
    verbs, shapes = SECTIONS[section]
    rows = {verb.name: [verb.name] for verb in verbs if only in verb.name}
    header = ["Task"]
    for shape in shapes:
        header += [f"{shape.rows:,} rows: glmlite", "R", "Lead"]
        with data_folder(shape, ALL_RESPONSES) as (folder, _):
            for verb in (verb for verb in verbs if verb.name in rows):
                python, r = verb.tasks()
                ours = run("Python", folder, python, LIMIT_SECONDS)
                installed = is_installed("R", verb.package)
                theirs = run("R", folder, r, LIMIT_SECONDS) if installed else "missing"
                rows[verb.name] += [milliseconds(ours), milliseconds(theirs), ratio(theirs, ours)]
                print(shape.rows, verb.name, *rows[verb.name][-3:], sep=" | ", flush=True)
    return markdown(header, list(rows.values()))
