import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from glmlite.errors import DataError
from glmlite.frame.reading.opening import read_data

CLEAN = "x,n,g\n1.5,2,a\n-3,NA,b é\n"
EXPECTED = pd.DataFrame({"x": [1.5, -3], "n": [2, np.nan], "g": ["a", "b é"]})


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, file="data.csv", **options):
        path = tmp_path / file
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_data(path, **options)

    return write_and_read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN,
        *(CLEAN.replace(",", sep) for sep in (";", "\t", "|", " , ", ",\u00a0")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", ",\n", "\n\n", "\n,,\n", "\n  \n")),
        CLEAN.replace("\n", "\r\n", 1),
        CLEAN.replace("NA", ""),
        ("\ufeff\nTrial\n\n\n" + CLEAN).replace("\n", "\r\n"),
        ("\nTrial\n\n" + CLEAN).replace("\n", "\r"),
        '"Trial\nin spring"\n' + CLEAN,
        'A 5" trial\n' + CLEAN,
        CLEAN.replace("-", "\u2212"),
        *(
            title + CLEAN
            for title in (
                "\n\n",
                "Trial\n",
                "Trial,,\n,,\n",
                "Trial, spring\n",
                "Trial\nExported,2024\n\n",
                "# one, two, three, four\n",
                "sep=,\n",
            )
        ),
        ",x,n,g\n0,1.5,2,a\n1,-3,,b é\n",
        '"","x","n","g"\n"1",1.5,2,"a"\n"2",-3,NA,"b é"\n',
        '"x","n","g"\n"1",1.5,2,"a"\n"2",-3,NA,"b é"\n',
        '"x" "n" "g"\n"1" 1.5 2 "a"\n"2" -3 NA "b é"\n',
        '   x   n  g\n 1.5   2  a\n  -3  NA  "b é"\n',
        ",x,n,g\n,1.5,2,a\n,-3,,b é\n",
    ],
)
def test_saved_any_way_gives_the_clean_table(read, content):
    assert_frame_equal(read(content), EXPECTED)


@pytest.mark.parametrize(
    ("content", "message", "options", "values"),
    [
        ("x;y\n1,5;2,5\n3;4,5\n", "'x'.*row 1 has '1,5'.*decimal=','", {"decimal": ","}, [1.5, 3]),
        ("x\n1,5\n2,25\n", "decimal=','", {"decimal": ","}, [1.5, 2.25]),
        ('x,y\n"1,234",1\n5,2\n', "decimal=','.*thousands=','", {"thousands": ","}, [1234, 5]),
        (
            "x;y\n1.234,5;1\n5;2\n",
            r"decimal=',', thousands='\.'",
            {"decimal": ",", "thousands": "."},
            [1234.5, 5],
        ),
        ("x,y\n1\u202f234,1\n5,2\n", "thousands=' '", {"thousands": " "}, [1234, 5]),
        ("x,y\n1,1\nn/a,2\n", r"row 2.*na_values=\['n/a'\]", {"na_values": "n/a"}, [1, np.nan]),
        ("x,y\n1,1\n.,2\n.,3\n", "na_values", {"na_values": ["."]}, [1, np.nan, np.nan]),
        ("x,y\n01,1\n2b,2\n", r"text=\['x'\]", {"text": "x"}, ["01", "2b"]),
        ("x,y\n5%,1\n6%,2\n", "'5%'.*plain numbers", {"text": "x"}, ["5%", "6%"]),
        ("x,y\n$5,1\n$6,2\n", "plain numbers", {"text": "x"}, ["$5", "$6"]),
        ("1,2,a\n3,4,b\n", "header=False", {"header": False}, [1, 3]),
        ("1990,2000\n3,4\n", "header=True", {"header": True}, [3]),
        ("x,y\né€,1\n".encode("cp1252"), "encoding=", {"encoding": "cp1252"}, ["é€"]),
        ("x\ty\né\t1\n".encode("utf-16"), "encoding=", {"encoding": "utf-16"}, ["é"]),
    ],
)
def test_ambiguity_names_the_option_that_settles_it(read, content, message, options, values):
    with pytest.raises(DataError, match=message):
        read(content)
    np.testing.assert_array_equal(read(content, **options).iloc[:, 0].tolist(), values)


def test_point_is_refused_beside_decimal_commas(read):
    with pytest.raises(DataError, match=r"'1\.234'.*thousands='\.'"):
        read("x;y\n1,5;1\n1.234;2\n", decimal=",")


@pytest.mark.parametrize(
    "cells",
    [
        ["F", "M", "T"],
        ["F", "F"],
        ["yes", "no"],
        ["1_2", "2_1"],
        ["01/02/2024", "03/02/2024"],
        ["01.02.2024", "03.02.2024"],
        ["2024-01-02", "2024-01-03"],
        ["10mg", "20mg"],
        ["#1", "None", "null"],
        ["Fiat", "Audi", "Saab", "240"],
        ["New York", "San Jose"],
    ],
)
def test_text_stays_text(read, cells):
    assert read("\n".join(["g", *cells]))["g"].tolist() == cells


def test_types(read):
    data = read("a,b,c,d,e\nT,TRUE,9007199254740993,1e3,\nF,NA,-2,Inf,\n")
    assert data.dtypes.tolist() == ["bool", "boolean", "int64", "float64", "float64"]
    assert data.iloc[0, :4].tolist() == [True, True, 9007199254740993, 1000]


def test_row_names_and_odd_column_names(read):
    data = read(',x,x,X,"a""; --\'b",,{}\nfirst,1,2,3,4,5,6\nsecond,1,2,3,4,5,6\n', "it's [1].csv")
    assert data.index.tolist() == ["first", "second"]
    assert data.columns.tolist() == ["x", "x.1", "X", "a\"; --'b", "X.1", "{}"]
    assert data.iloc[0].tolist() == [1, 2, 3, 4, 5, 6]


def test_quoted_line_break(read):
    assert read('g,x\r\n"a\nb",1\r\nc,2\r\n')["g"].tolist() == ["a\nb", "c"]


def test_all_text_rows_are_not_taken_for_titles(read):
    assert read("a,b,c\nx,,\nx,y,z\n").shape == (2, 3)


def test_skip_and_sep_override_detection(read):
    assert read("a:b\nc:d\ne:f\n", sep=":", skip=1).to_dict("list") == {"c": ["e"], "d": ["f"]}


@pytest.mark.parametrize("good_rows", [2, 30_000])
@pytest.mark.parametrize(
    ("ending", "message"),
    [
        (b"7,8", "fewer cells|Number of Columns"),
        (b"7\n1,2,a\n", "fewer cells|Number of Columns"),
        (b"7,8,a,9\n1,2,a\n", "more cells|Number of Columns"),
        (b"7,8,a,,,9\n", "more cells|Number of Columns"),
        (b'7,8,"a\n1,2,a\n', "quote"),
        (b'"7,8,a\n1,2,a\n', "quote"),
        (b'7,8,a,"\n1,2,a\n', "quote|Number of Columns"),
        (b"oops,8,a\n", "has 'oops'"),
        (b"7,8,\xe9\n", "encoding="),
    ],
)
def test_a_fault_on_any_row_is_found(read, good_rows, ending, message):
    with pytest.raises(DataError, match=rf"data\.csv.*({message})"):
        read(b"x,y,g\n" + b"1,2,a\n" * good_rows + ending)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "no data"),
        ("x,y\n", {}, "no rows"),
        (CLEAN, {"decimals": ","}, "Did you mean 'decimal'"),
        (CLEAN, {"decimal": ";"}, "decimal must be"),
        (CLEAN, {"text": ["gg"]}, "no column 'gg'"),
        (CLEAN, {"encoding": "nonesuch"}, "no encoding"),
    ],
)
def test_refusals(read, content, options, message):
    with pytest.raises(DataError, match=message):
        read(content, **options)
