"""`metabench cluster`: what it reads, what it writes and what it leaves alone."""

import csv
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import FIXTURES
from helpers import cli
from hypothesis import given
from hypothesis import strategies as st

from metabench.api import cluster as api
from metabench.core.errors import InputError
from metabench.data.spec import DatasetSpec
from metabench.tables.reader import read_table
from metabench.tables.writer import with_column

TEXT = "name,x,y\n=1+1,0.10,1\nb,0.30,1.2\nc,?,7\nd,9.1,7.5\ne,9.4,7.1\nf,9.0,7.3\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Clusters a file, or a text saved as data.csv, and gives the summary. Drawing is tested apart."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(api, "cluster_picture", lambda *_, **__: b"picture")

    def run(data, k="auto", out="out.csv", force=False, **options):
        if isinstance(data, str):
            Path("data.csv").write_text(data)
            data = Path("data.csv")
        done = api.cluster(DatasetSpec(path=data, **options), str(k), Path(out), None, 1, force=force)
        return "\n".join(done.summary)

    return run


def clusters():
    return read_table("out.csv").text("cluster")


def test_the_command(tmp_path):
    (tmp_path / "data.csv").write_text(TEXT)
    (tmp_path / "data-clusters.csv").write_text("my notes")
    assert "`--force`" in cli("cluster", "data.csv", cwd=tmp_path, status=2).stderr
    said = cli("cluster", "data.csv", "--scale", "auto", "--force", cwd=tmp_path).stdout
    assert said.startswith("data: 2 clusters of 2 to 4 rows")
    assert "Used 2 features: x, y. Not used: name (text)." in said
    assert (tmp_path / "data-clusters.csv").read_text() == (
        "name,x,y,cluster\n'=1+1,0.10,1,2\nb,0.30,1.2,2\nc,?,7,1\nd,9.1,7.5,1\ne,9.4,7.1,1\nf,9.0,7.3,1\n"
    )
    centres = pd.read_csv(tmp_path / "data-clusters.centres.csv")
    np.testing.assert_allclose(centres, [[1, 4, 27.5 / 3, 7.3], [2, 2, 0.2, 1.1]])
    assert (tmp_path / "data-clusters.png").read_bytes().startswith(b"\x89PNG")
    assert pd.read_csv(tmp_path / "data-clusters.k.csv", index_col="k")["score"].idxmax() == 2


@pytest.mark.parametrize(
    ("name", "k", "features"),
    [
        ("three-groups-one-feature.csv", 3, "length"),
        ("five-groups.csv", 5, "income, spend"),
        ("mixed-units.csv", 3, "age, score, income"),
        ("codes-and-dates.csv", 3, "age, score"),
        ("id-with-a-repeat.csv", 2, "reading, maths"),
        ("negative-amounts.csv", 3, "age, score, balance"),
        ("row-names.csv", 2, "rain, sun"),
        ("text-columns.csv", 2, "age, spend"),
        ("booleans.csv", 2, "member, age, spend"),
        ("three-problems.csv", 2, "age, spend"),
        ("points.lrn", 2, "C1, C2"),
        ("spaces.arff", 2, "u, v"),
        ("points.csv.gz", 2, "u, v"),
    ],
)
def test_cases(run, name, k, features):
    path = FIXTURES / "cases" / "data" / name
    assert f": {features}." in run(path)
    found = clusters()
    assert len(set(found)) == k
    if k == 3:
        assert found == found[:3] * (len(found) // 3)
    assert read_table("out.csv").cells.iloc[:, :-1].values.tolist() == read_table(path).cells.values.tolist()


@pytest.mark.parametrize(
    "text",
    [
        "a;b;c\nu;-2,533.40;-\nv;-2,531.00;1\nw;1,200.50;2\nx;1,201.50;3\n",
        "a\tb\n-$1.50\t-5%\n-$1.25\t-6%\n$9.50\t50%\n$9.25\t52%\n",
        ',b,c\n0,1.5,"u, ""v"""\n1,1.6,"two\nlines"\n2,9.5,Ko\u0308ln \n3,9.6,\'=1\n',
        'a b\n1,5 "u v"\n1,6 ""\n9,5 w\n9,6 x\n',
    ],
)
def test_the_output_has_the_cells_of_the_input_and_reads_as_it_does(run, text):
    first = run(text).splitlines()[0]
    separator = read_table("data.csv").separator
    before, after = (
        list(csv.reader(io.StringIO(Path(name).read_text()), delimiter=separator))
        for name in ("data.csv", "out.csv")
    )
    assert [row[:-1] for row in after] == before
    assert run(Path("out.csv"), out="again.csv").splitlines()[0] == first.replace("data", "out")
    again = read_table("again.csv")
    assert again.text("new_cluster") == again.text("cluster")


def test_a_file_without_names_reads_again_with_its_label_still_left_out(run):
    said = run("".join(f"{i % 2 * 9 + i / 50},{i / 7 % 1:.2f},{i % 3}\n" for i in range(30)))
    assert "Not used: 3 (a class label)." in said
    assert "Used 2 features: x1, x2." in run(Path("out.csv"), out="again.csv")


@given(st.lists(st.text('=+-@ 1.,"a\t;', max_size=5), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_a_cell_changes_only_if_it_is_text_that_a_spreadsheet_would_run(tmp_path_factory, cells, separator):
    path = tmp_path_factory.getbasetemp() / "cells.csv"
    with path.open("w", newline="") as file:
        rows = [["x", "note"], *([i + 0.5, cell] for i, cell in enumerate(cells)), *[[7.5, "z"]] * 9]
        csv.writer(file, delimiter=separator, quoting=csv.QUOTE_ALL).writerows(rows)
    written = b"".join(with_column(read_table(path), "c", "1" * 20)).decode()
    for cell, row in zip(
        cells, list(csv.reader(io.StringIO(written), delimiter=separator))[1:], strict=False
    ):
        risky = cell.strip().startswith(tuple("=+-@"))
        if risky and (set(cell) & set('=@"a;') or cell.count("+") > 1):
            assert row[1] == "'" + cell
        else:
            assert row[1] == cell or (risky and row[1] == "'" + cell)


def test_missing_cells(run):
    text = "x,y,z\n0,0,\n0.5,1,\n0,,\n,,4\n9,8,\n9.5,9,\n9,9,\n8,9,\n"
    assert "z (mostly empty)" in run(text, 2)
    assert clusters() == ["2", "2", "2", "", "1", "1", "1", "1"]
    assert "has no cluster" in run(text, 2, missing="drop", ignore="z")
    assert clusters() == ["2", "2", "", "", "1", "1", "1", "1"]
    assert "filled with the column's median" in run(text, 2, keep="z")
    assert "" not in clusters()


def test_scaling_is_said_and_the_centres_keep_their_units(run):
    rng, groups = np.random.default_rng(0), np.arange(90) % 3
    frame = pd.DataFrame(rng.normal(np.array([[20, 5], [40, 45], [60, 5]])[groups]), columns=["a", "b"])
    frame["income"] = rng.normal(50_000, 9000, 90).round()
    assert "standardised" in run(frame.to_csv(index=False))
    found = np.array(clusters(), int)
    assert (found == found[groups]).all() and len(set(found)) == 3
    np.testing.assert_allclose(pd.read_csv("out.centres.csv").iloc[:, 2:], frame.groupby(found).mean())
    assert "standardised" not in run(Path("data.csv"), 3, scale="none")
    assert len(set(clusters()[::3])) == 3


def test_k_from_the_classes(run):
    assert "3 clusters" in run("x,class\n1,u\n2,v\n4,w\n8,u\n9,u\n", "classes")


def test_only_its_own_unchanged_output_of_the_same_data_is_replaced(run):
    run(TEXT)
    run(TEXT, 3)
    assert not Path("out.k.csv").exists()
    with pytest.raises(InputError, match="came from other data"):
        run(TEXT.replace("9.1", "9.2"))
    for name in ("out.csv", "out.centres.csv", "out.png", "out.k.csv"):
        with Path(name).open("a") as file:
            file.write("my notes")
        with pytest.raises(InputError, match=f"{name} exists, and was edited"):
            run(TEXT, 2)
        assert Path(name).read_text().endswith("my notes")
        run(TEXT, 2, force=True)
    Path("link.csv").symlink_to("data.csv")
    for name in ("data.csv", "link.csv"):
        with pytest.raises(InputError, match="is the input"):
            run(TEXT, out=name, force=True)


def test_it_finds_out_that_it_cannot_write_before_it_computes(run, monkeypatch):
    monkeypatch.setattr(api, "find_clusters", lambda *_, **__: pytest.fail("it computed"))
    Path("out.png").mkdir()
    for out in ("data.csv/out.csv", "out.csv"):
        with pytest.raises(InputError, match="Cannot write"):
            run(TEXT, out=out, force=True)
