"""A fit to chunks is the fit in memory."""

import pickle
import threading
from unittest.mock import patch

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal, assert_series_equal

from glmlite import anova, glm, glm_nb, gls, lm, mle, model_matrix, open_table, read_data
from glmlite.errors import DataError, GlmliteWarning, LimitError, ModelError, SeparationWarning
from glmlite.frame.chunked.frame import ChunkedFrame
from tests.support import large_path

MODELS = {
    "lm": lambda data: lm("y ~ x * g + z + offset(t)", data, weights="w", subset="z > 0.5"),
    "poisson": lambda data: glm(
        "count ~ x + g + h", data, family="poisson", weights="w", offset="log(t)"
    ),
    "trials": lambda data: glm("cbind(yes, no) ~ x + factor(k)", data, family="binomial"),
    "text": lambda data: glm(
        "ifelse(event == 1, 'y', 'n') ~ z + I(x > 5)", data, family="binomial"
    ),
    "nb": lambda data: glm_nb("spread ~ x + h", data),
    "gls": lambda data: gls("y ~ x + g + I(2 * x)", data),
}


def assert_agree(chunked, memory):
    assert isinstance(chunked.frame, ChunkedFrame)
    assert_series_equal(chunked.coef, memory.coef, rtol=1e-9, atol=1e-12)
    assert_allclose(chunked.vcov(), memory.vcov(), rtol=1e-9, atol=1e-12)
    assert chunked.loglik == pytest.approx(memory.loglik, rel=1e-9)


def assert_same(first, second):
    if isinstance(first, pd.Series | pd.DataFrame):
        assert_frame_equal(pd.DataFrame(first), pd.DataFrame(second), rtol=1e-7, atol=1e-10)
    else:
        assert str(first) == str(second)


@pytest.mark.parametrize(
    ("model", "kind"),
    [*((model, "parquet") for model in MODELS), ("lm", "csv"), ("lm", "dask"), ("poisson", "dask")],
)
def test_fits_and_summaries_agree(table, supply, no_loading, model, kind):
    chunked, memory = MODELS[model](supply(table, kind)), MODELS[model](table)
    assert_agree(chunked, memory)
    assert str(pickle.loads(pickle.dumps(chunked)).summary()) == str(memory.summary())


def test_block_engine_and_duckdb_alone(table, supply, no_loading):
    with large_path(block_rows=50), patch("glmlite.frame.reading.arrow.can_read", lambda _: False):
        assert_agree(MODELS["lm"](supply(table, "parquet")), MODELS["lm"](table))


@pytest.mark.parametrize(
    "terms",
    [
        "scale(z) + poly(t, 3) + I((x - mean(x, na.rm = TRUE)) / sd(w))",
        "ns(z, df = 4) + bs(scale(log(t)), df = 5) + I(z > median(z))",
        "cut(z, 3) + cut(t, quantile(t), include.lowest = TRUE) + I(w / max(w, 1) / length(w))",
        "relevel(factor(g), 'b') + C(h, sum) + ordered(k)",
        "interaction(event, g, drop = TRUE) + as.numeric(factor(h))",
        "paste(event, k) + addNA(g) + I(h %in% c('u', 'v')) - firm",
    ],
)
def test_state_comes_from_all_the_rows(table, supply, no_loading, terms):
    chunked, memory = (lm(f"y ~ {terms}", data) for data in (supply(table, "parquet"), table))
    assert_agree(chunked, memory)
    assert_same(chunked.predict(table[:5]), memory.predict(table[:5]))


STREAMED = {
    "anova": lambda fit: fit.anova(),
    "type 3": lambda fit: fit.anova(type=3),
    "comparison": lambda fit: anova(a=fit.update(". ~ . - z"), b=fit),
    "nested by span": lambda fit: anova(a=fit.update(". ~ I(x + z) + g"), b=fit),
    "not nested": lambda fit: anova(a=fit.update(". ~ I(x^2) + g"), b=fit),
    "rao": lambda fit: fit.drop1(test="Rao"),
    "add1": lambda fit: fit.add1("~ . + h + scale(t)"),
    "step": lambda fit: fit.step("~ . + t", trace=False).coef,
    "profile": lambda fit: fit.confint("x"),
    "robust": lambda fit: fit.vcov("HC3"),
    "clustered": lambda fit: fit.vcov("HC1", cluster="event + h"),
    "predict": lambda fit: fit.predict({"x": [5], "z": [2], "g": ["Last"]}, se_fit=True),
    "glance": lambda fit: fit.glance(),
    "glht": lambda fit: fit.glht("x - z = 0"),
}
BY_ROW = {
    "residuals": lambda fit: fit.residuals(),
    "predict": lambda fit: fit.predict(interval="confidence"),
    "dfbetas": lambda fit: fit.dfbetas(),
    "augment": lambda fit: fit.augment(),
    "simulate": lambda fit: fit.simulate(2, seed=1),
    "emmeans": lambda fit: fit.emmeans("g"),
    "adjusted clusters": lambda fit: fit.vcov("HC2", cluster="firm"),
    "add1 by rank": lambda fit: fit.add1("~ . + rank(t)"),
}


def poisson(data):
    return glm("count ~ x + z + g", data, family="poisson", weights="w", na_action="exclude")


@pytest.mark.filterwarnings("ignore:Models a and b are not nested", "ignore:The covariance clus")
@pytest.mark.parametrize("verb", STREAMED)
def test_verbs_hold_no_column(table, supply, no_loading, verb):
    assert_same(*(STREAMED[verb](poisson(data)) for data in (supply(table, "parquet"), table)))


@pytest.mark.parametrize("kind", ["parquet", "dask"])
def test_results_by_row_are_labelled_as_in_memory(table, supply, kind):
    table = table.set_axis(table.index * 2) if kind == "dask" else table
    chunked, memory = poisson(supply(table, kind)), poisson(table)
    for verb in BY_ROW.values():
        assert_same(verb(chunked), verb(memory))


def test_results_by_row_are_refused_by_name_if_too_large(table, supply, no_loading):
    fit = lm("y ~ z", supply(table, "parquet"))
    with pytest.raises(LimitError, match="residuals needs all 300 rows"):
        fit.residuals()


NEED_ALL_ROWS = {
    r"rank\(z\)": lambda data: lm("y ~ rank(z) + x", data),
    r"cumsum\(t\)": lambda data: lm("y ~ I(z - cumsum(t))", data),
    r"centre\(z\)": lambda data: lm(
        "y ~ centre(z)", data, functions={"centre": lambda z: z - z.mean()}
    ),
    r"k %in% firm": lambda data: lm("y ~ I(k %in% firm)", data),
    "An array as weights": lambda data: lm("y ~ z", data, weights=np.arange(300.0)),
    "outside": lambda data, outside=range(300): lm("y ~ I(z * outside)", data),
    "10:200": lambda data: lm("y ~ z", data, subset="10:200"),
    "A subset by position": lambda data: lm("y ~ z", data, subset="firm + 1"),
    "gls": lambda data: gls("y ~ z", data, correlation="corAR1(form = ~ 1 | firm)"),
    "mle": lambda data: mle("y ~ dnorm(a, s)", data, start={"a": 10, "s": 1}),
}


@pytest.mark.parametrize("name", NEED_ALL_ROWS)
def test_what_needs_all_rows_is_exact_or_refused_by_name(table, supply, name):
    fit, path = NEED_ALL_ROWS[name], supply(table, "parquet")
    assert_same(fit(path).coef, fit(table).coef)
    refusal = pytest.raises(LimitError, match=f"{name}.* needs all 300 rows")
    with patch("glmlite.frame.chunked.data.MOST_LOADED_VALUES", 299), refusal:
        fit(path)


def test_large_file_as_new_data_and_in_model_matrix(table, supply):
    path, fit = supply(table, "parquet"), lm("y ~ x + h", table)
    assert_same(fit.predict(path), fit.predict(table))
    assert_same(model_matrix("~ x + g", path), model_matrix("~ x + g", table))


def test_parquet_keeps_the_order_of_levels(table, supply):
    table["h"] = pd.Categorical(table["h"], list("zyxwvut"))
    table["dose"] = pd.cut(table["t"], 3, labels=["low", "mid", "high"])
    path, memory = supply(table, "parquet"), lm("y ~ h + dose", table)
    assert_agree(lm("y ~ h + dose", path), memory)
    assert_frame_equal(read_data(path)[["h", "dose"]], table[["h", "dose"]])


def test_text_is_parsed_again_only_if_too_much_to_keep(table, supply):
    opened = open_table(supply(table, "csv"))
    for room, reads in [(600, 1), (599, 2)]:
        with (
            patch("glmlite.frame.chunked.suppliers.MOST_KEPT_VALUES", room),
            patch.object(opened, "chunks", wraps=opened.chunks) as chunks,
        ):
            fit = lm("y ~ z", opened)
        assert chunks.call_count == reads
        assert_agree(fit, lm("y ~ z", table))


def test_progress_is_counted_and_an_interrupt_stops_the_reader(table, supply):
    path, threads = supply(table, "parquet"), threading.active_count()
    with patch("glmlite.progress.advance") as advance:
        lm("y ~ z", path)
    assert sum(call.args[0] for call in advance.call_args_list) == 2 * 300
    interrupt = patch("glmlite.progress.advance", side_effect=[None, KeyboardInterrupt])
    with interrupt, pytest.raises(KeyboardInterrupt):
        lm("y ~ z", path)
    assert threading.active_count() <= threads


def test_only_the_columns_used_are_read(tmp_path, streaming):
    (tmp_path / "d.csv").write_text("x;y;note\n1,5;2;1\n2,5;3;2\n4;7;oops\n")
    fit = lm("y ~ x", open_table(tmp_path / "d.csv", decimal=","))
    assert_agree(fit, lm("y ~ x", {"x": [1.5, 2.5, 4], "y": [2, 3, 7]}))


@pytest.mark.parametrize("kind", ["parquet", "dask"])
def test_models_are_compared_only_on_the_same_rows(table, supply, no_loading, kind):
    path = supply(table, kind)
    assert_same(*(anova(lm("y ~ 1", data), lm("y ~ z", data)) for data in (path, table)))
    with pytest.raises(ModelError, match="different rows"):
        anova(lm("y ~ 1", path, subset="firm != 1"), lm("y ~ z", path, subset="firm != 2"))
    with pytest.raises(DataError, match="'x' is missing or infinite in 2 of the 300 rows"):
        lm("y ~ z", path).add1("~ . + x")


def test_warnings_and_errors_are_those_in_memory(table, supply, no_loading):
    path = supply(table.assign(count=table["count"] * (table["g"] != "Last")), "parquet")
    with pytest.warns(SeparationWarning, match="gLast"):
        glm("count ~ g", path, family="poisson")
    with pytest.warns(GlmliteWarning, match=r"NaNs produced in sqrt\(z - 2\)") as caught:
        lm("y ~ sqrt(z - 2)", path)
    assert len(caught) == 1
    for formula, options, message in [
        ("y ~ x", {"na_action": "fail"}, "'x' is missing in the row with index 7"),
        ("y ~ log(w)", {}, "infinite in the row with index 30"),
        ("y ~ z", {"subset": "z > 99"}, "no rows in the subset"),
        ("y ~ zz", {}, "Did you mean 'z'"),
    ]:
        with pytest.raises(ValueError, match=message):
            lm(formula, path, **options)


def test_truncated_or_changed_files_are_named(table, supply, tmp_path):
    path = supply(table, "parquet")
    fit, part = lm("y ~ z", path), tmp_path / "part10.parquet"
    part.write_bytes(part.read_bytes()[:-200])
    with pytest.raises(DataError, match=r"part10\.parquet has changed"):
        fit.vcov("HC0")
    with pytest.raises(DataError, match=r"part10\.parquet, which may be truncated"):
        lm("y ~ z", path)
    text = supply(pd.concat([table] * 10), "csv")
    text.write_bytes(text.read_bytes()[:-60])
    with pytest.raises(DataError, match=r"d\.csv, which may be truncated"):
        lm("y ~ z", text)


def test_awkward_partitions(table, supply):
    """Some are empty, have no complete row, or have types and categories of their own."""
    table = table.assign(g=table["g"].str.lower(), k=table["k"].mask(table.index == 299))
    parts = [table[:0], table[:7], table[7:8], table[8:9], table[9:9], table[9:299], table[299:]]
    parts = [part if part["k"].hasnans else part.astype({"k": int}) for part in parts]
    lazy = dd.from_delayed(list(map(dask.delayed, parts)), parts[0], verify_meta=False)
    chunked, memory = (
        lm("y ~ x + poly(t, z) + g + as.character(k)", data.astype({"g": "category"}))
        for data in (lazy, table)
    )
    assert_agree(chunked, memory)


def test_data_that_changes_between_passes_is_refused(table, supply):
    lazy = supply(table, "dask")
    shuffled = lm("y ~ z", lazy.map_partitions(lambda part: part.sample(frac=1)))
    assert_agree(shuffled, lm("y ~ z", table))
    with pytest.raises(DataError, match="another order"):
        shuffled.residuals()


def test_long_ids_stay_distinct_clusters(d):
    d["short"] = np.arange(len(d)) % 7
    d["long"] = 2**60 + d.short
    chunked = lm("y ~ x", dd.from_pandas(d, npartitions=3))
    assert_allclose(chunked.vcov(cluster="long"), lm("y ~ x", d).vcov(cluster="short"))
