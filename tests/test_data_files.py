"""Users' files: each way of saving a table gives the clean file's result, or a message that settles it."""

import codecs
import gzip
import io
import re
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from ruamel.yaml import YAML
from scipy import sparse
from scipy.io import savemat

from metabench.core.errors import InputError
from metabench.data.load import load, read_source
from metabench.data.spec import DatasetSpec
from metabench.tables import formats, reader
from metabench.tables.reader import read_table

NAMES = ["länge", "width", "species"]
POINTS = [[5.1, 1200.0], [-4.9, 15.0], [6.125, 0.1 + 0.2], [1234.5, 7.0]]
ROWS = [[*point, kind] for point, kind in zip(POINTS, ["setosa"] * 2 + ["virginica"] * 2, strict=True)]
BODY = "".join(",".join(map(str, row)) + "\n" for row in ROWS)
HEAD = ",".join(NAMES) + "\n"
CSV = HEAD + BODY
GERMAN = CSV.replace(",", ";").replace(".", ",")
ARFF = "% a note\n@RELATION r\n\n@attribute\t'länge' REAL\n@attribute width integer\n"
ARFF += "@attribute species { setosa, virginica }\n@data\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load(DatasetSpec(path=name, **options), tmp_path)

    return read


@pytest.fixture
def workbook(tmp_path):
    def workbook(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "made.xlsx")
        return (tmp_path / "made.xlsx").read_bytes()

    return workbook


def lines(*columns, header=None):
    return "".join(
        ",".join(map(str, row)) + "\n" for row in [*([header] if header else []), *zip(*columns, strict=True)]
    )


SAME = {
    "clean": CSV,
    "tabs": CSV.replace(",", "\t"),
    "runs of tabs": CSV.replace(",", "\t").replace("\t15", "\t\t15"),
    "spaces": CSV.replace(",", " "),
    "aligned spaces": CSV.replace(",", "    ").replace("\n", " \n  "),
    "tabs and spaces": re.sub(r"(.*),(.*),", r"\1 \2\t", CSV),
    "no-break space": CSV.replace(",", " ").replace(" width", "\xa0width"),
    "spaces, decimal commas": GERMAN.replace(";", " "),
    "spaces, title": "Some iris flowers\n" + CSV.replace(",", " "),
    "spaces, commented header": "# made in 2020\n# " + CSV.replace(",", " "),
    "pipes": CSV.replace(",", "|"),
    "semicolons": CSV.replace(",", ";"),
    "decimal commas": GERMAN,
    "quoted decimal commas": re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', CSV),
    "thousands commas": CSV.replace("1234.5", '"1,234.5"').replace("1200.0", '"1,200"'),
    "thousands points": GERMAN.replace("1234,5", "1.234,5"),
    "thousands spaces": GERMAN.replace("1234,5", "1\u202f234,5"),
    "exponents": CSV.replace("5.1", "5.1E+00").replace("1200.0", "1.2e3"),
    "minus sign": CSV.replace("-", "\u2212"),
    "full-width": CSV.replace("5.1", "\uff15\uff0e\uff11").replace("setosa", "\uff53etosa", 1),
    "BOM": codecs.BOM_UTF8 + CSV.encode(),
    "UTF-16": CSV.replace(",", "\t").encode("utf-16"),
    "UTF-16 big-endian": codecs.BOM_UTF16_BE + CSV.encode("utf-16-be"),
    "Windows-1252": GERMAN.encode("cp1252"),
    "decomposed accent": CSV.replace("ä", "a\u0308"),
    "CRLF": CSV.replace("\n", "\r\n"),
    "CR": CSV.replace("\n", "\r"),
    "no last line end": CSV.strip(),
    "title": "Iris flowers\n\n" + CSV,
    "title with commas": "Iris, measured in 1936, by Anderson, in Canada\n" + CSV,
    "padded title": "Iris flowers,,\n,,\n" + CSV,
    "export details": "Source,lab\nYear,2024\n\n" + CSV,
    "group names": "size,,kind\n" + CSV,
    "sep line": "sep=;\n" + GERMAN,
    "comments": "# first\n# " + CSV + "# last\n",
    "code fence": "```csv\n" + CSV + "```\n",
    "rule": HEAD + "---,-,=====\n" + BODY,
    "empty rows": "\n" + CSV.replace("\n", "\n\n  \n,,\n"),
    "padded cells": CSV.replace(",", " , ").replace("\n", " \n"),
    "all quoted": re.sub(r"[^,\n]+", r' "\g<0>" ', CSV),
    "trailing separator": CSV.replace("\n", ",\n"),
    "trailing separator under the header": HEAD + BODY.replace("\n", ",\n"),
    "letter case": HEAD.upper() + BODY.replace("setosa", "SETOSA", 1),
    "full stop": CSV.replace("setosa", "setosa.", 1),
    "NUL padding": CSV.replace("setosa", "setosa\0\0", 1),
    "ARFF": ARFF + BODY + "% the end\n",
    "ARFF, spaces in categories": (ARFF + BODY).replace("setosa", "Iris setosa").replace("virg", "Iris virg"),
    "ARFF, spaces between values": ARFF + BODY.replace(",", "  "),
    "ARFF, tabs and quotes": ARFF + BODY.replace(",", "\t").replace("setosa", "'Iris, setosa'"),
    "gzip": gzip.compress(GERMAN.encode("utf-16")),
    "gzipped ARFF": gzip.compress((ARFF + BODY).encode()),
    "FCPS": "% 4\n% 3\n% 1\t1\t3\n% " + CSV.replace(",", "\t"),
    "FCPS, tight": "%4\n%3\n%1\t1\t3\n%" + CSV.replace(",", "\t"),
    "brackets": CSV.replace("-4.9", "(4.9)"),
    "trailing minus": GERMAN.replace("-4,9", "4,9-"),
    "currency": re.sub(r"(?m)^(-?)(?=\d)", r"\1$", CSV),
    "percent": re.sub(r"(\d);(?=[sv])", r"\1 %;", GERMAN),
    "sparse ARFF": ARFF + re.sub(r"(.*),(.*),(.*)", r"{0 \1, 1 \2, 2 \3}", BODY).replace(", 2 setosa", ""),
}


@pytest.mark.parametrize("form", SAME)
def test_forms_with_a_header(read, form):
    data = read(SAME[form], label_column="Species")
    assert data.points.tolist() == POINTS and data.labels.tolist() == [0, 0, 1, 1]
    assert [name.lower() for name in data.features] == NAMES[:2]
    assert (data.name, data.group) == ("data", "user")


@pytest.mark.parametrize("title", ["", "Iris flowers\n\n", "\ufeff"])
@pytest.mark.parametrize(("separator", "label"), [(",", 3), (";", "-1"), ("\t", "LAST"), ("  ", -1)])
def test_forms_without_a_header(read, title, separator, label):
    data = read(title + BODY.replace(",", separator), "iris.data", label_column=label)
    assert data.points.tolist() == POINTS and data.features == ("1", "2")


@pytest.mark.parametrize("names", ["0,1,2", "1,2,3", "2019,2020,2021"])
def test_names_that_are_numbers(read, names):
    assert read(f"{names}\n" + lines(*X, X[0])).points.shape == (30, 3)


def test_workbooks(read, workbook):
    rows = [[5.1, 1200, "a"], [-4.9, 1.234, "b"], [6.125, 2, "b"]]
    table, as_text = [NAMES, *rows], [NAMES, *([str(cell) for cell in row] for row in rows)]
    for sheets, options in [
        ({"a": table}, {}),
        ({"a": rows}, {}),
        ({"a": as_text}, {}),
        ({"a": [["Title"], [], *([None, None, *row] for row in table)]}, {}),
        ({"cover": [["Notes"], ["Year", 2024]], "a": table}, {}),
        ({"a": [[1, 2], [3, 4]], "Mine": table}, {"sheet": "mine"}),
        ({"a": [[1, 2], [3, 4]], "Mine": table}, {"sheet": 2}),
        ({"a": [NAMES, ["5,1", 1200, "a"], *rows[1:]]}, {"decimal": "comma"}),
    ]:
        data = read(workbook(**sheets), "book.XLSX", label_column="last", **options)
        assert data.points.tolist() == [row[:2] for row in rows] and data.labels.tolist() == [0, 1, 1]
    with pytest.raises(InputError, match=r"'a', 'b'.*`sheet: a`"):
        read(workbook(a=table, b=table), "book.xlsx")
    with pytest.raises(InputError, match="not a readable xlsx"):
        read(workbook(a=table)[:900], "book.xlsx")


def saved(save, *arguments, **options):
    save(file := io.BytesIO(), *arguments, **options)
    return file.getvalue()


def test_arrays(read):
    points, classes = np.array([[0, 1, 2], *([1.234, i / 7, 1e-9 * i] for i in range(7))]), np.arange(8) % 2
    records = np.rec.fromarrays([*points.T, classes], names="a,b,c,label")
    assert read(saved(np.save, points), "a.npy").points.tolist() == points.tolist()
    assert read(saved(np.save, points[:, 1]), "a.npy").points.tolist() == points[:, 1:2].tolist()
    for content, options in [
        (saved(np.save, records), {}),
        (gzip.compress(saved(np.save, np.column_stack([points, classes]))), {}),
        (saved(savemat, {"gnd": classes, "fea": points, "k": 2, "about": "text"}, do_compression=True), {}),
        (saved(savemat, {"X": points.T, "y": classes}), {}),
        (saved(savemat, {"X": sparse.csc_matrix(points), "y": classes[:, None]}), {}),
        (saved(savemat, {"C": points[:2], "X": points, "y": classes}), {"sheet": "x"}),
    ]:
        data = read(content, "a.bin", label_column="last", **options)
        assert data.points.tolist() == points.tolist() and data.labels.tolist() == classes.tolist()
    for content, message in [
        (saved(savemat, {"C": points[:2], "X": points}), "matrices C, X.*`sheet: C`"),
        (saved(savemat, {"about": "text"}), "no matrix"),
        (saved(savemat, {"X": points})[:200], "Cannot read"),
        (b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM", "version 7.3"),
        (saved(np.save, np.ones((2, 2, 2))), "shape"),
        (saved(np.save, points)[:-8], "damaged"),
        (saved(np.save, points.astype(object)), "Python objects"),
    ]:
        with pytest.raises(InputError, match=message):
            read(content, "a.bin")


def test_a_name_is_composed_and_has_no_file_ending(read):
    assert read("a\n1\n", "Ko\u0308ln.csv.gz").name == read("a\n1\n", label="Ko\u0308ln").name == "K\xf6ln"


def test_a_built_in_set_needs_no_file_readers():
    code = (
        "from metabench.data.load import *; import sys; load(DatasetSpec(name='iris')); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"bs4", "openpyxl", "pandas", "scipy"} & set(loaded.split())


@given(
    points=arrays(
        float, st.tuples(st.integers(1, 6), st.integers(1, 4)), elements=st.floats(allow_nan=False)
    ),
    separator=st.sampled_from(",;\t |"),
    header=st.booleans(),
    comma=st.booleans(),
)
def test_any_floats_come_back_exactly(tmp_path_factory, points, separator, header, comma):
    comma = comma and separator != "," and points.shape[1] > 1
    rows = [[f"c{j}" for j in range(points.shape[1])]] * header + [map(repr, row) for row in points.tolist()]
    text = "".join(separator.join(row) + "\n" for row in rows)
    path = tmp_path_factory.getbasetemp() / "floats.txt"
    path.write_text(text.replace(".", ",") if comma else text)
    table = read_table(path, header=header, decimal="comma" if comma else "point")
    assert np.column_stack([table.numbers(name) for name in table.columns]).tobytes() == points.tobytes()


@given(st.lists(st.sampled_from([*'1 0,;\t"\n\n\n#.-?x', "2.5", "id", "1e999", "\0", "@data"]), max_size=40))
def test_any_text_gives_finite_points_or_a_message(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text("".join(pieces))
    try:
        points = load(DatasetSpec(path=path)).points
    except InputError as error:
        assert "any.csv" in str(error)
    else:
        assert points.size and np.isfinite(points).all()


X = np.random.default_rng(0).normal(size=(2, 30)).round(2).tolist()
CODES = [1, 2, 3] * 10
SERIALS = np.random.default_rng(0).integers(10**5, 10**8, 30).tolist()
XY = np.transpose(X).tolist()

SETTLED = {  # a file, what its message says, the key of the hint to follow, the points that this gives
    "text label": (CSV, "line 2: 'setosa' in column 'species'", "label_column", POINTS),
    "text names": (lines(*X, [f"n{i}" for i in range(30)]), "line 1: 'n0' in column '3'", "ignore", XY),
    "id": (lines(SERIALS, *X, header=["CustomerID", "a", "b"]), "like an id", "ignore", XY),
    "id named like a truth value": (lines(SERIALS, *X, header=["no", "a", "b"]), "like an id", "ignore", XY),
    "bare id": (lines(SERIALS, *X), "like an id", "ignore", XY),
    "bare row number": (lines(range(1, 31), *X), "row number", "ignore", XY),
    "shuffled row number": (lines(*X, np.argsort(X[0]), header="abn"), "row number", "ignore", XY),
    "pandas index": (lines(CODES, *X, header=["", "a", "b"]), "row number", "ignore", XY),
    "R row names": ('"a" "b"\n' + lines(range(1, 31), *X).replace(",", " "), "row number", "ignore", XY),
    "several": (
        lines(range(30), *X, ["u"] * 30, header=["id", "a", "b", "c: d"]),
        "(?s)like an id.*'u'",
        "ignore",
        XY,
    ),
    "years": (
        "year,a\n" + lines(range(2001, 2006), [0.5] * 5),
        "'year'",
        "keep",
        [[2001 + i, 0.5] for i in range(5)],
    ),
    "named label": (lines(*X, CODES, header=["a", "b", "Class"]), "class label", "label_column", XY),
    "label called y": (lines(*X, CODES, header=["x1", "x2", "y"]), "class label", "label_column", XY),
    "label in blocks": (
        lines(*X, sorted(CODES), header=["a", "b", "farm"]),
        "class label",
        "label_column",
        XY,
    ),
    "bare label last": (lines(*X, CODES), "class label", "label_column", XY),
    "bare label first": (lines(CODES, *X), "class label", "label_column", XY),
    "nominal attribute": (
        "@relation r\n@attribute a real\n@attribute b {7,9}\n@data\n1.5,7\n2,9\n",
        "class label",
        "label_column",
        [[1.5], [2]],
    ),
    "missing": ("a,b\n1,?\n2,4\n3,NA\n5,\n", "line 2: column 'b'.*3 missing", "missing", [[2, 4]]),
    "empty column": ("a,b,c\n1,,2\n4,,3\n", "'b' is empty", "ignore", [[1, 2], [4, 3]]),
    "infinite": ("a,b\n1,2\n3,-inf\n", "line 3: -inf in column 'b' is infinite", "ignore", [[1], [3]]),
    "too large": ("a,b\n1,2\n3,1e160\n", "line 3: .* beyond the limit", "ignore", [[1], [3]]),
    "too close": ("a\n1e-200\n3e-200\n", "too close", "scale", [[0], [1]]),
    "fraction or thousands": (
        "a;b\n1,234;1\n2,500;5\n",
        "line 2: '1,234'",
        "decimal",
        [[1.234, 1], [2.5, 5]],
    ),
    "thousands among commas": ("a;b\n1,5;1.234\n2;5\n", "line 2: '1.234'", "decimal", [[1.5, 1234], [2, 5]]),
    "round thousands": ("a;b\n1;1.200\n2;5\n", "line 2: '1.200'", "decimal", [[1, 1200], [2, 5]]),
    "one column or two": (
        "size\n1,5\n2,25\n3\n4,5\n",
        "one number or two",
        "decimal",
        [[1.5], [2.25], [3], [4.5]],
    ),
    "years as names": ("2019,2020\n" + lines(*X), "names or data", "header", XY),
}


@pytest.mark.parametrize("case", SETTLED)
def test_refusal_gives_the_line_that_settles_it(read, case):
    content, message, key, points = SETTLED[case]
    with pytest.raises(InputError, match=message) as error:
        read(content)
    hints = re.findall(rf"`({key}: [^`]*)`", str(error.value))
    assert read(content, **YAML().load(hints[-1 if key == "ignore" else 0])).points.tolist() == points


REFUSED = {
    "empty": ("", "no rows"),
    "blank": ("\n \n", "no rows"),
    "header only": (HEAD, "no rows"),
    "binary": (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0\x03", "neither text nor"),
    "short row": ("a,b,c\n1,2,3\n4,5\n6,7,8\n9,9,9\n", "line 3: 2 cells"),
    "long row": ("a,b\n1,2\n4,5,5\n6,7\n9,9\n", "line 3: 3 cells"),
    "short first row": ("1,2\n4,5,5\n6,7,1\n9,9,1\n", "line 1: 2 cells"),
    "bare decimal commas": ("a,b\n1,5,2,5\n3,5,4,5\n", "line 1: 2 column names, but line 2 has 4"),
    "open quote": ('a,b\n1,u\n2,"v\n3,w\n4,x\n', "line 3: a quotation mark"),
    "two open quotes": ('a,b\n1,"u\n2,v\n3,"w\n4,x\n', "line 2: a quotation mark"),
    "units": ("a,b\ncm,kg\n1,2\n3,4\n", "line 2: .*units"),
    "word in a number": ("a,b\n1,2\nabout 3,4\n5,6\n7,9\n", "line 3: 'about 3' in column 'a'"),
    "word in the first row": ("oops,2.5\n3,4\n5,6\n", "line 1: 'oops'"),
    "whole word in the first row": ("oops,2\n3,4\n5,6\n", "line 1: 'oops'"),
    "underscore": ("a,b\n1_0,2\n3,4\n5,6\n", "line 2: '1_0'"),
    "footnote": ("a,b\n1,2\n3,4\n5,6²\n5,5\n", "line 4: '6²'"),
    "mixed marks": ("a;b\n1.5;2\n3,5;4\n", "line 3: '3,5' .*decimal mark"),
    "named total": ("n,a\nu,1\nv,2\nTotal,3\n", "line 4: .*'Total'"),
    "bare total": ("a,b\n1,2\n1,3\n4,1\n2,2\n8,8\n", "line 6: .*sum of the others"),
    "cut gzip": (gzip.compress(CSV.encode())[:-12], "incomplete gzip"),
    "two currencies": ("a,b\n$1,2\n€3,4\n$5,6\n", "line 2: '.1'"),
    "same name twice": ("a,a\n1,2\n3,4\n", "2 columns are named 'a'"),
    "ARFF row": (ARFF + BODY + "1,2\n", "line 12: not valid ARFF"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refusal_names_the_cause(read, case):
    content, message = REFUSED[case]
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    "columns",
    [
        [[0, 1, 10, 11]],
        [[0, 1, 10, 11], [0, 1, 10, 11]],
        [list(range(30))],
        [[1, 1.5, 5], [2, 1.8, 8]],
        [SERIALS, SERIALS[::-1]],
        [CODES, CODES[::-1], CODES],
    ],
)
@pytest.mark.parametrize("header", [False, True])
def test_whole_numbers_are_measurements(read, columns, header):
    data = read(lines(*columns, header=["age", "income", "rooms"][: len(columns) * header]))
    assert data.points.T.tolist() == columns and data.labels is None


def test_counts_beside_fractions_and_label_none(read):
    assert read(lines(*X, CODES, header=["height", "weight", "children"])).points.shape == (30, 3)
    assert read(lines(*X, CODES), label_column="none").points.shape == (30, 3)


@pytest.mark.parametrize("name", ["wine", "heart", "cmc", "s1", "segmentation", "yeast"])
def test_reference_files_read_like_the_built_in_sets(shared, name):
    path = shared / "datasets" / f"{name}.csv"
    data = load(DatasetSpec(path=path, label_column="label"))
    np.testing.assert_array_equal(
        data.points, np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(len(data.features)))
    )


def test_labels(read):
    def labels(*cells, **options):
        return read(
            lines(X[0][: len(cells)], cells, header="ac"), label_column="c", **options
        ).labels.tolist()

    assert labels(10, 2, "2.0", 10) == [1, 0, 0, 1]
    assert labels("001", "1", "001") == [0, 1, 0]
    assert labels("NA", "EU", "NA") == [1, 0, 1]
    assert labels("none", "mild", "none") == [1, 0, 1]
    assert labels("rose", "NA", "iris", "?", missing="drop") == [1, 0]
    assert labels("AA", "Aa", "aa", match_case=True) == [0, 1, 2]
    assert labels("M", "m", "F", match_case=False) == [1, 1, 0]
    for cells, message in [
        (("AA", "Aa"), "line 3: .*`match_case: true`"),
        (("rose", "", "iris"), "line 3: the label .*`missing: drop`"),
        (X[1], "not classes"),
    ]:
        with pytest.raises(InputError, match=message):
            labels(*cells, missing="median")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label_column": "specis"}, "Did you mean 'species'"),
        ({"label_column": 0}, "from 1 to 3"),
        ({"ignore": [4]}, "from 1 to 3"),
        ({"label_column": 3, "ignore": "species"}, "more than one of"),
        ({"label_column": 3, "ignore": ["first", 2]}, "no column is left"),
        ({"ignore": [3], "label_as_feature": True}, "needs labels"),
        ({"keep": [3]}, "not a number"),
        ({"sheet": 1}, "not an xlsx"),
    ],
)
def test_options_that_do_not_fit_the_file(read, options, message):
    with pytest.raises(InputError, match=message):
        read(CSV, **options)


def test_paths_that_are_not_files(tmp_path):
    for name, message in [
        ("absent.csv", "does not exist"),
        (".", "not a file"),
        ("x" * 5000, "Cannot read|exist"),
    ]:
        with pytest.raises(InputError, match=message):
            load(DatasetSpec(path=name), tmp_path)


def test_source_rows_line_up_with_points(read, tmp_path):
    options = {"ignore": ["name"], "missing": "drop"}
    data = read('Title\nname,a\n001, 1.50\n\nNA,?\n"two\nlines",3\nlast,4\n', **options)
    table = read_source(DatasetSpec(path="data.csv", **options), tmp_path)
    assert table.cells.index.tolist() == [3, 5, 6, 8]
    assert table.cells["name"].tolist() == ["001", "NA", "two\nlines", "last"]
    assert table.cells["a"].iloc[data.rows].tolist() == ["1.50", "3", "4"]
    assert data.points.ravel().tolist() == [1.5, 3, 4]


def test_long_file_is_read_to_its_end(read, tmp_path):
    body = "a;b\n" + "1;7\n" * 25_000
    assert read(body + "2,5;8\n").points[-2:].tolist() == [[1, 7], [2.5, 8]]
    with pytest.raises(InputError, match="line 25002: 'x'"):
        read(body + "x;8\n")


def test_limits(read, tmp_path, monkeypatch):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(formats.MAX_BYTES + 1)
    with pytest.raises(InputError, match="limit is 1,073,741,824"):
        read_table(tmp_path / "huge.csv")
    for separator in ", ":
        with pytest.raises(InputError, match="more than 100,000 columns"):
            read(f"1{separator}" * 100_002)
    with pytest.raises(InputError, match="line 1: the line is past the limit"):
        read("1" * formats.MAX_LINE)
    monkeypatch.setattr(formats, "MAX_UNPACKED", 10**6)
    with zipfile.ZipFile(tmp_path / "swollen.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", b" " * (10**6 + 1))
    with pytest.raises(InputError, match="unpacks to 1,000,001 bytes"):
        read_table(tmp_path / "swollen.xlsx")
    monkeypatch.setattr(formats, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="limit is 1,000 bytes, unpacked"):
        read(gzip.compress(b"1,2\n" * 251))
    monkeypatch.setattr("metabench.tables.arrays.MAX_CELLS", 10)
    with pytest.raises(InputError, match="limit of 10 cells"):
        read(saved(savemat, {"X": np.zeros((4, 3))}))
    monkeypatch.setattr(reader, "MAX_CELLS", 10)
    with pytest.raises(InputError, match="more than 10 cells"):
        read(CSV)
