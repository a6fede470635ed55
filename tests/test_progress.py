import io
import sys

import pytest

from glmlite import glm, progress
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
