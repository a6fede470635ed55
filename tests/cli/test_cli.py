import io
import json
import shlex
import subprocess
import sys

import pytest

from glmlite import glm, gls, lm
from glmlite.cli import main
from glmlite.cli.arguments import as_flags


@pytest.fixture
def run(d, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    d.to_csv("d.csv", index=False)

    def command(line):
        try:
            status = main(shlex.split(line))
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return command


@pytest.mark.parametrize(
    ("flags", "fit"),
    [
        ("--weights w --subset 'x > 4'", lambda f, data: lm(f, data, weights="w", subset="x > 4")),
        ("--subset '-c(1, 5)'", lambda f, data: lm(f, data, subset="-c(1, 5)")),
        ("--offset '-log(w)'", lambda f, data: lm(f, data, offset="-log(w)")),
        ("--family poisson", lambda f, data: glm(f, data, family="poisson")),
        ("--method ML", lambda f, data: gls(f, data, method="ML")),
        ("--correlation 'corAR1()'", lambda f, data: gls(f, data, correlation="corAR1()")),
        ("--weights 'varPower()'", lambda f, data: gls(f, data, weights="varPower()")),
    ],
)
def test_one_formula_prints_the_summary(run, d, flags, fit):
    assert run(f"fit d.csv 'count ~ x + g' {flags}") == (
        0,
        f"{fit('count ~ x + g', d).summary()}\n",
        "",
    )


def test_several_formulas_print_the_comparison(run):
    status, out, _ = run("fit d.csv 'y ~ 1' 'y ~ x'")
    assert status == 0
    assert "Model 2: y ~ x" in out
    assert "L.Ratio" in out


def test_json_is_strict_and_unrounded(run, d):
    def parsed(line):
        return json.loads(run(line)[1], parse_constant=pytest.fail)

    one = parsed("fit d.csv 'count ~ x + I(2 * x)' --family quasipoisson --json")
    expected = glm("count ~ x", d, family="quasipoisson").coef["x"]
    assert one["coefficients"]["x"]["estimate"] == pytest.approx(expected, rel=1e-12)
    assert one["coefficients"]["I(2 * x)"]["estimate"] is one["AIC"] is None
    phi = parsed("fit d.csv 'y ~ x' --correlation 'corAR1()' --json")["correlation"]["Phi"]
    assert phi == pytest.approx(
        gls("y ~ x", d, correlation="corAR1()").correlation_parameters["Phi"]
    )
    two = parsed("fit d.csv 'y ~ 1' 'y ~ x' --json")
    assert [row["df"] for row in two["lrt"]] == [2, 3]
    assert two["models"][1]["formula"] == "y ~ x"


def test_plot_is_saved(run, tmp_path):
    assert run("fit d.csv 'y ~ x' --plot out.svg")[0] == 0
    assert "<svg" in (tmp_path / "out.svg").read_text()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit e.csv 'y ~ x'", "Did you mean 'd.csv'"),
        ("fit d.csv 'y ~ x +'", ""),
        ("fit d.csv 'y ~ line'", "no column or variable named 'line'"),
        ("fit d.csv 'y ~ args'", "no column or variable named 'args'"),
        ("fit d.csv 'y ~ zzzz(x)'", "no function named 'zzzz'.\n"),
        ("fit d.csv 'g ~ x'", "use --family binomial."),
        ("fit d.csv 'y ~ x' --family poison", "poisson"),
        ("fit d.csv 'y ~ x' --family poisson --method ML", "one or the other"),
        ("fit d.csv 'y ~ x' --plot out.doc", ".png"),
        ("fit d.csv 'y ~ x' --plot nowhere/out.png", "no folder"),
        ("fit d.csv 'y ~ x' --plot out.pgf", ".png"),
        ("fit d.csv d.csv 'y ~ x'", "one pattern in quotes"),
        ("fit d.csv 'y ~ x' --sheet one", "--sheet does not apply to d.csv"),
        ("fit d.csv", "FORMULA"),
        ("", "command"),
    ],
)
def test_errors_are_one_line(run, line, message):
    status, out, err = run(line)
    assert (status > 0, out, err.count("\n")) == (True, "", 1)
    assert err.startswith("glmlite: error: ")
    assert message in err


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"x;y\n1,5;2\n2,5;4\n3;5\n", "--decimal ','"),
        (b"x,y\n1,2\n2,4\nn/a,5\n4,7\n", "--na-values n/a"),
        (b"x,y\n1,2\n2,4\n--,5\n4,7\n", "--na-values ' --'"),
        (b"x,y,g\n1,2,\xe9\n2,4,a\n3,5,a\n", "--encoding cp1252"),
    ],
)
def test_the_advice_can_be_typed(run, tmp_path, content, advice):
    (tmp_path / "odd.csv").write_bytes(content)
    assert advice in run("fit odd.csv 'y ~ x'")[2]
    assert run(f"fit odd.csv 'y ~ x' {advice}")[0] == 0


def test_output_survives_a_narrow_encoding(run, tmp_path, monkeypatch):
    (tmp_path / "odd.csv").write_text("y,g\n1,a\n2,a\n4,é\n6,é\n", encoding="utf-8")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", stdout := io.TextIOWrapper(io.BytesIO(), encoding="ascii"))
        assert main(["fit", "odd.csv", "y ~ g"]) == 0
    stdout.seek(0)
    assert r"g\xe9" in stdout.read()


def test_keywords_become_flags():
    assert as_flags("Pass sheet= or header=False.") == "Pass --sheet or --no-header."


def test_warnings_are_plain_lines(run):
    status, _, err = run("fit d.csv 'y ~ sqrt(x - 4)'")
    assert status == 0
    assert (
        err
        == "glmlite: warning: NaNs produced in sqrt(x - 4); those rows are dropped as missing.\n"
    )


def test_help_and_version(run):
    assert "--correlation" in run("fit --help")[1]
    version = subprocess.check_output([sys.executable, "-m", "glmlite", "--version"], text=True)
    assert version.startswith("glmlite 0.")
