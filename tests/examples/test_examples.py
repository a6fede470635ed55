import runpy
import subprocess
import sys

import pytest

from glmlite.examples import run_demo


def test_the_demo_prints_the_lectures_without_matplotlib():
    code = "import sys, glmlite.examples as e; e.run_demo(); assert 'matplotlib' not in sys.modules"
    output = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not output.stderr
    for expected in (
        *("lm(formula = perf ~ iq, data = dataIQ)", "-97.2830", "0.234 by ML and 0.390 by REML"),
        *("14.39055", "16.8647", "27.931", "44.796", "0.37647", "0.8902", "3.0937"),
    ):
        assert expected in output.stdout


def test_the_demo_saves_every_figure(tmp_path):
    run_demo(tmp_path / "figures")
    files = list((tmp_path / "figures").iterdir())
    assert len(files) == 16
    assert all(file.read_bytes().startswith(b"\x89PNG") for file in files)


@pytest.mark.parametrize(
    ("script", "expected"),
    [("iq", ["9.945e-08", "-10.7061"]), ("line_and_counts", ["-41.5339", "371.43"])],
)
def test_each_script_runs(script, expected, capsys, monkeypatch):
    name = f"glmlite.examples.{script}"
    monkeypatch.delitem(sys.modules, name, raising=False)
    monkeypatch.setattr(sys, "argv", [name])
    runpy.run_module(name, run_name="__main__")
    output = capsys.readouterr().out
    assert all(text in output for text in expected)
