"""Reading results: ours, and other programs' as people save them."""

import numpy as np
import pandas as pd
import pytest
from made_results import made_runs, write_experiment

from metabench.core.errors import InputError
from metabench.importers.loading import find, load

LONG = "dataset,algorithm,run,value\niris,a,1,1.5\niris,b,1,2.5\nwine,a,1,3.25\nwine,b,1,0.5\n"
WIDE = "dataset,a,b\niris,1.5,2.5\nwine,3.25,0.5\n"
EXPECTED = [["iris", "a", 1, 1.5], ["iris", "b", 1, 2.5], ["wine", "a", 1, 3.25], ["wine", "b", 1, 0.5]]


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "theirs.csv").write_bytes(text.encode(encoding))
    return load(tmp_path / "theirs.csv").runs[["dataset", "algorithm", "run", "value"]].to_numpy().tolist()


@pytest.mark.parametrize("clean", [LONG, WIDE], ids=["long", "wide"])
@pytest.mark.parametrize(
    "save",
    [
        str,
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",", "   "),
        lambda text: text.replace(",", " , "),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "Results of March\n\n" + text.replace("\n", "\n\n"),
        lambda text: (
            text.replace("dataset", "Data Set").replace("algorithm", "METHOD").replace("value", "Value")
        ),
        lambda text: "".join(f"{i or ''},{line}\n" for i, line in enumerate(text.splitlines())),
        lambda text: "".join(
            ",".join([*line.split(",")[1:], line.split(",")[0]]) + "\n" for line in text.splitlines()
        ),
    ],
    ids="plain semicolons tabs spaces padded windows title case row-numbers dataset-last".split(),  # noqa: SIM905
)
def test_every_way_of_saving_gives_the_same_runs(tmp_path, clean, save):
    assert read(tmp_path, save(clean)) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        WIDE.replace("dataset", ""),
        WIDE.replace("dataset", "Benchmark"),
        "dataset,a,b,Remarks\niris,1.5,2.5,easy\nwine,3.25,0.5,\n",
        LONG.replace("run,", "").replace(",1,", ","),
        LONG.replace("iris,b", "IRIS,b").replace("wine,a", "wine,A"),
        LONG.replace(",1,", ",1.0,"),
        WIDE + "Average rank,1,2\n",
        WIDE.replace("dataset", "algorithm"),
        "dataset,a,a std,b,b std\niris,1.5,0.1,2.5,0.2\nwine,3.25,0.3,0.5,0.4\n",
        WIDE.replace(",a", ",Optimum,a").replace("iris", "iris,1").replace("wine", "wine,0"),
    ],
)
def test_other_names_and_spellings(tmp_path, text):
    assert read(tmp_path, text) == EXPECTED


def test_error_cells_are_missing_values(tmp_path):
    rows = read(tmp_path, "dataset,a,b\niris,#DIV/0!,2.5\nwine,3.25,#VALUE!\n")
    assert [str(row[-1]) for row in rows] == ["nan", "2.5", "3.25", "nan"]


def test_a_workbook(tmp_path):
    pd.DataFrame(EXPECTED, columns=["Dataset", "Algorithm", "Run", "Value"]).to_excel(
        tmp_path / "r.xlsx", index=False
    )
    assert load(tmp_path / "r.xlsx").runs["value"].tolist() == [1.5, 2.5, 3.25, 0.5]


def test_repeated_rows_are_runs_in_a_long_file_or_with_a_run_column(tmp_path):
    expected = [["x", "a", 1, 5], ["x", "a", 2, 7]]
    assert read(tmp_path, "dataset,algorithm,value\nx,a,5\nx,a,7\n") == expected
    assert read(tmp_path, "dataset,run,a\nx,1,5\nx,2,7\n") == expected


def test_names_stay_as_written(tmp_path):
    rows = read(tmp_path, "dataset,a 1,b²\nNA,1.5,Inf\n001,2.5,3.5\n")
    assert rows == [
        ["NA", "a 1", 1, 1.5],
        ["NA", "b²", 1, np.inf],
        ["001", "a 1", 1, 2.5],
        ["001", "b²", 1, 3.5],
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LONG + "iris,a,1,9\n", "lines 2 and 6: both hold run 1 of a on iris"),
        (LONG + "iris,A,1,9\n", r"'a' \(line 2\) and 'A' \(line 6\) differ only in letter case"),
        (LONG + ",a,2,9\n", "line 6: the dataset has no name"),
        (LONG.replace("2.5", "failed"), "line 3: 'failed'"),
        (LONG.split("\n", 1)[1], "no header"),
        (WIDE.split("\n", 1)[1], "no header"),
        (WIDE + "iris,1,2\n", "line 4: a has a second value on 'iris'"),
        (WIDE.replace(",b", ",a"), "line 2: a has a second value"),
        (WIDE.replace(",b", ",A"), "'a' .* and 'A' .* differ only in letter case"),
        ("a,b,c\n1.5,2.5,3\n2.5,3.5,4\n", "Are its rows runs or datasets"),
        (
            "dataset,algorithm,value,setup\nx,a,1.5,old\nx,a,2,new\nx,a,3,new\n",
            "differ in the column 'setup'",
        ),
        ("dataset,10,20\nx,1.5,2.5\n", "has the numbers 10 and 20 for names"),
        ("dataset,group,algorithm,value\nx,g,a,1\nx,h,b,2\n", "'x' is in two groups"),
        ("dataset;a;b\nx;1,234;2\ny;3;4\n", r"a decimal number or a number of thousands\. Save"),
        ("dataset,algorithm,value\n", "no rows"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_our_own_runs_come_back_exactly(tmp_path):
    runs = made_runs(datasets=["=1+1", "NA", "mean", "<b>R&D_50%</b>"], algorithms=["de", "DE", "-x"], runs=2)
    runs.loc[0, ["cs", "ari", "uses_labels"]] = [np.inf, np.nan, True]
    results = load(write_experiment(tmp_path / "study", runs) / "runs.csv")
    assert (results.name, results.folder) == ("study", tmp_path / "study")
    pd.testing.assert_frame_equal(results.runs, runs, check_dtype=False, check_exact=True)


def test_finding_experiments(tmp_path):
    with pytest.raises(InputError, match=r"no runs\.csv in or below"):
        find(tmp_path)
    with pytest.raises(InputError, match="does not exist"):
        find(tmp_path / "absent")
    folders = [write_experiment(tmp_path / name, made_runs(runs=1)) for name in ("a", "b/c")]
    assert find(tmp_path) == folders
    assert find(folders[0]) == folders[:1]


def test_a_damaged_manifest_is_not_passed_over(tmp_path):
    (write_experiment(tmp_path, made_runs(runs=1)) / "manifest.json").write_text('{"format": 1, "miss')
    with pytest.raises(InputError, match=r"Cannot read .*manifest\.json"):
        load(tmp_path)
