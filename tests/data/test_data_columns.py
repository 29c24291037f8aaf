"""Which columns are measurements, and the advice about those that are not."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
import yaml

from metabench.api.cluster_input import read_measurements
from metabench.cli.data_options import dataset_options
from metabench.core.errors import InputError
from metabench.data.load import load, read_source
from metabench.data.spec import DatasetSpec
from metabench.data.userfile import sort_columns
from metabench.tables.writer import with_column

RNG, ROWS = np.random.default_rng(0), 60
COUNTING = np.arange(1, ROWS + 1)


def whole(low, high):
    return RNG.integers(low, high, ROWS)


def role(tmp_path, name, cells, position):
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(ROWS, 2)).round(2), columns=["p", "q"])
    frame.insert(position, name, cells)
    frame.to_csv(tmp_path / "data.csv", index=False)
    spec = DatasetSpec(path=tmp_path / "data.csv")
    columns = sort_columns(spec, read_source(spec))
    columns.problems.refuse()
    assert set(columns.features) | set(columns.roles) == {"p", "q", name}
    return columns.roles.get(name)


NOT_MEASURED = [
    ("Pupil", np.r_[1:31, 30:60], "an id"),
    ("entry", np.r_[1:31, 30:60], "a row number"),
    ("entry", np.r_[1:31, 501:531], "a row number"),
    ("entry", COUNTING[::-1], "a row number"),
    ("CUSTID", whole(10**4, 10**5), "an id"),
    ("account_number", whole(10**5, 10**6), "an id"),
    ("Policy No.", whole(10**5, 10**6), "an id"),
    ("InvoiceNo", ["C17", *whole(500, 600)[1:]], "text"),
    ("ZIP", whole(10**4, 10**5), "a code"),
    ("Postal Code", whole(1000, 9999), "a code"),
    ("where", [f"{code:05}" for code in whole(1000, 30_000)], "a code"),
    ("Home phone", whole(10**6, 10**7), "a phone number"),
    ("reach", whole(2 * 10**9, 10**10), "a code"),
    ("reach", [f"+44{n}" for n in whole(10**9, 10**10)], "a phone number"),
    ("joined", whole(2015, 2024) * 10_000 + whole(1, 13) * 100 + whole(1, 29), "a date"),
    ("period", whole(2015, 2024) * 100 + whole(1, 13), "a date"),
    ("Phone number", ["555-0100", *whole(10**6, 10**7)[1:]], "text"),
    ("OrderDate", whole(43_000, 45_000) + 0.5, "a date"),
    ("joined", [f"2020-01-{day % 28 + 1:02}" for day in COUNTING], "text"),
    ("Kundennummer", whole(10**4, 10**5), "an id"),
    ("Roll No", np.cumsum(whole(1, 30)), "an id"),
    ("badge", RNG.permutation(np.cumsum(whole(1, 6))), "an id"),
    ("customer", whole(1000, 1020), "an id"),
    ("homezip", whole(10**4, 10**5), "a code"),
    ("whatsapp", whole(6 * 10**8, 7 * 10**8), "a code"),
    *[
        ("seen", [0, *pd.date_range("2019-03-01", periods=ROWS - 1, freq="17D").strftime(form)], "a date")
        for form in ("%y%m%d", "%Y%m%d", "%Y%m%d%H%M%S", "%d%m%Y", "%m%d%Y")
    ],
    ("Species", ["a", "b"] * 30, "a class label"),
    ("target", whole(0, 3), "a class label"),
    ("note", [""] * ROWS, "empty"),
]
MEASURED = [
    ("income", whole(10**4, 10**5)),
    ("earned", whole(10**4, 10**5)),
    ("price", whole(19 * 10**6, 21 * 10**6)),
    ("revenue", whole(10**9, 10**10)),
    ("age", COUNTING + 17),
    ("alter", np.sort(whole(18, 90))),
    ("year", whole(1950, 2020)),
    ("children", np.sort(whole(0, 4))),
    ("rooms", whole(1, 6)),
    ("phone calls", whole(0, 200)),
    ("lines of code", whole(100, 9000)),
    ("sales target", whole(10, 20) * 1000),
    ("number of species", whole(1, 9)),
    ("days since date", whole(2000, 3000)),
    ("mobile subscriptions", whole(10**6, 10**8)),
    ("jobs created", whole(2000, 9000)),
    ("Candidate", whole(2000, 9000)),
    ("rent", RNG.permutation(np.cumsum(whole(1, 99))) * 10),
    ("acid", whole(1, 90)),
    ("member", ["TRUE", "false"] * 30),
]


@pytest.mark.parametrize(("name", "cells", "expected"), NOT_MEASURED + [(*case, None) for case in MEASURED])
def test_roles(tmp_path, name, cells, expected):
    assert [role(tmp_path, name, cells, position) for position in (0, 2)] == [expected] * 2


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["R$ 57,50", "-R$ 3,25", "R$ 1.200,00"], [57.5, -3.25, 1200]),
        (["CHF 5.50", "CHF -2.25", "CHF 1'200.00"], [5.5, -2.25, 1200]),
        (["81 kg", "-7.5 kg", "60 kg"], [81, -7.5, 60]),
        ([" $-   ", " $3,106.00 ", "$2.50"], [0, 3106, 2.5]),
        (["0", "77%", "5%"], [0, 77, 5]),
        (["1.5", "unknown", "#DIV/0!", "2.5", "3.5"], [1.5, np.nan, np.nan, 2.5, 3.5]),
    ],
)
def test_amounts_are_read_and_written_again_unchanged(tmp_path, cells, expected):
    frame = pd.DataFrame({"paid": cells, "p": np.arange(len(cells)) + 0.5, "phone": "+49 171 225-66"})
    frame.to_csv(tmp_path / "data.csv", index=False, sep=";")
    data = read_measurements(DatasetSpec(path=tmp_path / "data.csv"))
    np.testing.assert_array_equal(data.points[:, 0], expected)
    written = b"".join(with_column(data.table, "cluster", "1" * len(cells))).decode().splitlines()
    assert [row.split(";")[0].strip() for row in written[1:]] == [cell.strip() for cell in cells]
    assert written[1].endswith(";+49 171 225-66;1")


def test_spaces_in_a_phone_number_do_not_part_a_row_of_tabs(tmp_path):
    (tmp_path / "data.tsv").write_text("age\tspend\tphone\n25\t1.5\t+49 171 2256\n45\t2.5\t+49 171 6276\n")
    assert read_measurements(DatasetSpec(path=tmp_path / "data.tsv")).points.tolist() == [
        [25, 1.5],
        [45, 2.5],
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a;b\n1.200,50 €;12,5 %\n-300,00 €;3,5 %", [[1200.5, 12.5], [-300, 3.5]]),
        ('a,b\n"$41,250",3\n$310,4', [[41250, 3], [310, 4]]),
        ("town;age\nWeg 1, 10115, Berlin;31\nWeg 2, 80331, Bonn;45", [[31], [45]]),
        ("n,phone,x\na,+49 171 2256 11,1.5\nb,+49 171 2253 12,2.5", [[1.5], [2.5]]),
        ("a,b\n12 Main,3\n14 Main,4\n5 High,6", [[3], [4], [6]]),
    ],
)
def test_marks_within_cells_do_not_part_them(tmp_path, text, expected):
    (tmp_path / "data.csv").write_text(text, encoding="utf-8")
    assert read_measurements(DatasetSpec(path=tmp_path / "data.csv")).points.tolist() == expected


def test_an_open_ended_category_is_not_a_typing_error(tmp_path):
    assert role(tmp_path, "Dependents", ["0", "1", "2", "3+"] * 15, 1) == "text"


def test_a_typing_error_in_a_measurement_is_not_a_reason_to_leave_it_out(tmp_path):
    with pytest.raises(InputError, match="line 4: '1O' in column 'mass'"):
        role(tmp_path, "mass", [5, 7, "1O", *whole(1, 99)[3:]], 1)


def test_one_message_has_every_problem_and_its_advice_can_be_pasted(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text(
        "Home town;it's, $odd;1.5;no;zip;member;spend;kind\n"
        "Aby;a;;x;10115;TRUE;1,250;u\nBex;b;;y;80331;FALSE;;u\nCor;c;;z;20095;false;2,500;v\nDun;d;;w;50667;True;3;v\n"
    )

    def first_advice(error):
        found = {}
        for piece in re.findall("`([^`]*)`", str(error.value)):
            found.setdefault(piece.split()[0], piece)
        return [piece for key, piece in found.items() if "keep" not in key]

    with pytest.raises(InputError) as error:
        load(DatasetSpec(path=path))
    assert len(str(error.value).splitlines()) == 9
    settings = yaml.safe_load("\n".join(first_advice(error)))
    from_config = load(DatasetSpec(path=path, **settings))

    blank = {"ignore": [], "keep": [], "missing": [], "label_column": []}
    with pytest.raises(InputError) as error, dataset_options(str(path), None, **blank) as spec:
        load(spec)
    words, options = shlex.split(" ".join(first_advice(error))), {}
    for option, value in zip(words[::2], words[1::2], strict=True):
        options.setdefault(option[2:].replace("-", "_"), []).append(value)
    with dataset_options(str(path), options.pop("set"), **options) as spec:
        from_shell = load(spec)
    for data in (from_config, from_shell):
        assert data.points.tolist() == [[1, 1.25], [0, 2.5], [1, 3]] and data.labels.tolist() == [0, 1, 1]


def test_repeated_options_add_up_or_are_refused():
    with dataset_options("iris", ["ignore=4"], ignore=["1,2", "1"]) as spec:
        assert load(spec).features == ("petal_length",)
    with (
        pytest.raises(InputError, match="given twice"),
        dataset_options("iris", ["scale=minmax"], scale="none"),
    ):
        pass
