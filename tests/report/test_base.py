import pickle
from xml.etree import ElementTree

from glmlite.report.html import to_html
from glmlite.report.layout import Grid, named_vector
from glmlite.report.table import Table

MARKUP = "<b>a & b</b>"


def rows_of(html):
    return [[cell.text or "" for cell in row] for row in ElementTree.fromstring(html).iter("tr")]


def test_html_holds_the_printed_cells_in_a_table():
    table = Table({"Df": [1, 8], "Pr(>F)": [0.02, None]}, ["x", "Residuals"])
    assert rows_of(table._repr_html_()) == [
        ["", "Df", "Pr(>F)", ""],
        ["x", "1", "0.02", "*"],
        ["Residuals", "8", "", ""],
    ]


def test_a_wide_vector_is_one_html_row():
    names = [f"name{index}" for index in range(40)]
    assert rows_of(to_html([named_vector(names, [1.5] * 40)])) == [names, ["1.5"] * 40]


def test_markup_in_any_position_stays_text():
    table = Table({MARKUP: [MARKUP]}, [MARKUP], [MARKUP], [MARKUP], "frame")
    root = ElementTree.fromstring(table._repr_html_())
    assert not list(root.iter("b"))
    assert list(root.itertext()).count(MARKUP) == 5


def test_str_and_repr_agree_and_survive_pickling():
    table = Table({"Df": [1]}, ["x"], ["Title"], ["Note"])
    assert str(table) == repr(pickle.loads(pickle.dumps(table))) == "Title\n  Df\nx  1\nNote"


def test_html_lines_up_text_labels_and_numbers():
    html = to_html(["  Theta: 1", Grid(["g", "SE"], [["a"], ["1"]], [""], left_aligned=[0, 1])])
    root = ElementTree.fromstring(html)
    assert "monospace" in root[0].get("style")
    assert [cell.get("style").rpartition(":")[2] for cell in root.iter("td")] == ["left", "right"]
