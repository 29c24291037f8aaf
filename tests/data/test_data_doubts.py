"""Where a file or an option leaves doubt, the message names the cause and the setting that settles it."""

import gzip
import re

import numpy as np
import pytest
import yaml
from made_files import ARFF, BODY, CSV, HEAD, POINTS, X, lines

from metabench.core.errors import InputError
from metabench.data.load import load
from metabench.data.spec import DatasetSpec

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
    "decimal or thousands": (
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
    assert read(content, **yaml.safe_load(hints[-1 if key == "ignore" else 0])).points.tolist() == points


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
        ({"ignore": [3], "label_as_feature": True}, "no label column is set"),
        ({"keep": [3]}, "not a number"),
        ({"sheet": 1}, "not an xlsx"),
    ],
)
def test_options_that_do_not_fit_the_file(read, options, message):
    with pytest.raises(InputError, match=message):
        read(CSV, **options)
