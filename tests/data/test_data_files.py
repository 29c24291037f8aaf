"""Each way of saving a table gives the clean file's result, up to the stated limits."""

import codecs
import gzip
import re
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from made_files import ARFF, BODY, CSV, GERMAN, HEAD, NAMES, POINTS, X, lines, save_workbook, saved
from scipy import sparse
from scipy.io import savemat

from metabench.core.errors import InputError
from metabench.data.load import load, read_source
from metabench.data.spec import DatasetSpec
from metabench.tables import formats, reader
from metabench.tables.reader import read_table


@pytest.fixture
def workbook(tmp_path):
    def workbook(**sheets):
        return save_workbook(tmp_path / "made.xlsx", sheets).read_bytes()

    return workbook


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
    monkeypatch.setattr("metabench.tables.workbook.MAX_UNPACKED", 10**6)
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
