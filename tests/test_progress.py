import io
import sys

import pytest

from glmlite import glm, mle, progress
from tests.support import large_path


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "quiet_seconds", "shown"),
    [(Terminal, 0, True), (Terminal, 60, False), (io.StringIO, 0, False)],
)
def test_only_long_work_on_a_terminal_shows_progress(d, monkeypatch, stream, quiet_seconds, shown):
    monkeypatch.setattr(progress, "QUIET_SECONDS", quiet_seconds)
    monkeypatch.setattr(sys, "stderr", stream())
    with large_path():
        glm("count ~ x", d, family="poisson")
    assert ("glm" in sys.stderr.getvalue()) == shown


def test_a_search_without_blocks_shows_progress_too(d, monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(sys, "stderr", Terminal())
    mle("count ~ dpois(exp(a))", d, start={"a": 0})
    assert "mle" in sys.stderr.getvalue()
