"""Every example in the README and the manual runs, and prints what the page shows."""

import doctest
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(pycon|python)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def as_doctest(language, code):
    """Pages show R's blank lines as they are, and a plain script is run for its effects."""
    if language == "python":
        return f">>> exec({code!r})  # doctest: +ELLIPSIS\n"
    return re.sub(r"^\n(?!\n*(>>>|\Z))", "<BLANKLINE>\n", code, flags=re.MULTILINE)


class IgnoreBlankLines(doctest.OutputChecker):
    def check_output(self, want, got, optionflags):
        return super().check_output(want.replace("<BLANKLINE>", ""), got, optionflags)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_examples_print_what_the_page_shows(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = FENCE.findall(page.read_text(encoding="utf-8"))
    text = "\n".join(as_doctest(*block) for block in blocks)
    test = doctest.DocTestParser().get_doctest(text, {"__name__": "page"}, page.name, None, 0)
    flags = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS
    report = []
    result = doctest.DocTestRunner(IgnoreBlankLines(), optionflags=flags).run(
        test, out=report.append
    )
    assert not result.failed, "".join(report)
