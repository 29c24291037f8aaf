"""`metabench audit TABLE`: the files that it writes, real tables, and judging a table by runs."""

import os
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
from conftest import FIXTURES, ROOT
from helpers import cli
from typer.testing import CliRunner

import metabench
from metabench.api.audit import audit
from metabench.cli.app import app
from metabench.core.errors import InputError
from metabench.experiment.config_reading import read_config
from metabench.experiment.kinds.datasets import dataset_entries
from metabench.experiment.plan import make_plan

TABLE = "dataset,algorithm,runs,best,worst,mean,std\n"
TABLE += "a,x,20,0.3340,0.9849,0.7447,0.7379\nb,x,30,92.18,99.50,95.25,1.91\n"
FAULTY = ["impossible", "in_conflict", "suspect"]


def table(folder, name):
    return pd.read_csv(Path(folder, name), dtype=str, keep_default_na=False)


@pytest.fixture
def audited(tmp_path):
    """The verdicts and the faults of a file or a text."""

    def run(source, **stated):
        if isinstance(source, str):
            (tmp_path / "t.csv").write_text(source, encoding="utf-8")
            source = tmp_path / "t.csv"
        audit(source, out=tmp_path / "out", **stated)
        return table(tmp_path / "out", "audit.csv"), table(tmp_path / "out", "findings.csv")

    return run


def test_each_printed_value_gets_a_verdict_and_each_fault_one_row(audited):
    verdicts, faults = audited(TABLE)
    assert (
        " ".join(verdicts.columns[:9])
        == "table objective dataset algorithm statistic printed ours verdict reason"
    )
    assert list(verdicts["verdict"]) == ["in_conflict"] * 4 + ["consistent"] * 4
    assert list(verdicts["printed"][[0, 5]]) == ["0.3340", "99.50"]
    assert " ".join(faults.columns[:5]) == "table dataset algorithm rule reason"
    assert faults[["dataset", "rule", "figures"]].values.tolist() == [["a", "std_too_large", "4"]]
    assert "at most 0.314" in faults["reason"][0]


def test_the_tidy_table_gives_the_same_audit_and_can_be_corrected_in_place(audited, tmp_path):
    before, _ = audited(TABLE, objective="db")
    tidy = tmp_path / "out" / "printed.csv"
    pd.testing.assert_frame_equal(audited(tidy)[0], before)
    tidy.write_text(tidy.read_text().replace("0.7379", "0.1379").replace(",", ";").replace(".", ","))
    audit(tidy)
    assert table(tmp_path / "out", "findings.csv").empty


@pytest.mark.parametrize(
    ("text", "objectives"),
    [
        ("Data,Method,Clusters,ARI,CS,DB\nIris,ACDE,3.06,0.91,0.79,0.44\nWBC,Ours,2.02,0.85,0.7,0.5", ["db"]),
        ("Data,Method,CS,DB\nIris,PSO,0.79,0.44\nIris,K-means,0.81,0.45", ["cs", "db"]),
        ("Data,Method,SSE,DB\nGlass (k = 7),Ours,292.3,0.44", ["sse"]),
    ],
)
def test_a_draft_can_be_run_as_it_is(audited, tmp_path, text, objectives):
    audited(text)
    plan = make_plan(*read_config(tmp_path / "out" / "draft.yaml"))
    assert [entry.name for entry in plan.config.objective] == objectives


def test_a_bad_table_or_option_writes_nothing(audited, tmp_path):
    for text, stated in (("x,y\n1.5,2.5\n", {}), (TABLE, {"objective": "ssee"}), (TABLE, {"scale": "unit"})):
        with pytest.raises(InputError, match=r"t\.csv: "):
            audited(text, **stated)
    assert not (tmp_path / "out").exists()


def test_the_terminal_says_what_was_done_and_names_stay_text(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("theirs.csv").write_text(
        TABLE.replace("a,x", "=[b]R&D[/b],x").replace("std", "std,skew", 1).replace("1.91", "1.91,0.5")
    )
    shown = cli("audit", "theirs.csv", cwd=tmp_path, env=os.environ | {"COLUMNS": "80"}).stdout
    assert all(
        words in shown
        for words in ("Read:", "Ignored: 'skew'", "Checked:", "1 of 2 summaries", "=[b]R&D[/b]")
    )
    assert max(map(len, shown.splitlines())) <= 80
    for name in ("audit.csv", "findings.csv", "printed.csv"):
        assert "'=[b]R&D[/b]" in Path("results/theirs-audit", name).read_text()


def test_a_name_is_printed_whatever_the_encoding_of_the_output(tmp_path):
    (tmp_path / "t.csv").write_text(TABLE.replace("a,x", "Zoë,x"), encoding="utf-8")
    shown = cli(
        "audit", "t.csv", "--out", "out", cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )
    assert table(tmp_path / "out", "audit.csv")["dataset"][0] == "Zoë"
    assert "x on Zoë" in shown.stdout


@pytest.fixture
def case(request, audited):
    """Audit a made-up table of ours, or else a published one from the reference data."""

    def run(name, **stated):
        ours = FIXTURES / "cases" / "printed" / name
        path = ours if ours.exists() else request.getfixturevalue("shared") / "cases" / "printed" / name
        return audited(path, **stated)

    return run


def places(frame, *columns):
    return sorted(frame[list(columns)].itertuples(index=False, name=None))


@pytest.mark.parametrize("name", ["kuo2010_long.csv", "kuo2010_t3.html", "kuo2010_t3.xlsx"])
def test_kuo_and_lin_s_table_3(case, shared, tmp_path, name):
    verdicts, faults = case(name, runs=30)
    long = table(shared / "cases" / "printed", "kuo2010_long.csv").drop(columns="runs")
    long = long.melt(["dataset", "algorithm"], var_name="statistic", value_name="printed").query(
        "printed != ''"
    )
    assert places(verdicts, *long.columns) == places(long, *long.columns)
    assert places(faults, "dataset", "algorithm", "rule") == [("Iris", "PSKO", "std_too_small")]
    notes = table(tmp_path / "out", "audit_notes.csv")["text"]
    assert notes.str.contains("(distance_sum) on min-max", regex=False).sum() == 1
    assert not verdicts["reason"].str.contains("best known value").any()
    draft, _ = read_config(tmp_path / "out" / "draft.yaml")
    assert {(entry.name.partition("_")[0], entry.scale) for entry in dataset_entries(draft)} == {
        (name, "minmax") for name in ("iris", "glass", "wine")
    }
    assert ({entry.name for entry in draft.algorithms} - {"ga"}, draft.runs) == ({"pso"}, 30)
    assert "PSKO" in (tmp_path / "out" / "draft.yaml").read_text()


def test_kuo_and_lin_s_table_8(case):
    verdicts, faults = case("kuo2010_t8.tsv", runs=30)
    assert (len(verdicts), verdicts["dataset"].nunique(), verdicts["algorithm"].nunique()) == (21, 1, 7)
    assert faults.empty


@pytest.mark.parametrize("paper", ["mfo", "firefly"])
def test_a_pasted_table_has_the_faults_of_the_built_in_audit(case, paper):
    _, faults = case(f"{paper}_t3_pasted.tsv", runs=20)
    built_in = table(ROOT / "results" / f"{paper}_paper", "findings.csv")
    built_in = built_in.query("table == '3'")

    def named(found):
        datasets = found["dataset"].str.lower().str.removesuffix("_with_id")
        return sorted(
            zip(datasets, found["rule"], found["reason"].str.partition(":")[2].str[:60], strict=True)
        )

    assert named(faults) == named(built_in)
    assert len(faults) == {"mfo": 32, "firefly": 3}[paper]


def test_a_whole_paper_s_text_gives_the_same_faults(shared, audited):
    _, faults = audited(shared / "papers" / "mfo-2021.txt", runs=20)
    assert faults["rule"].value_counts().to_dict() == {
        "std_too_small": 37,
        "mean_range": 11,
        "lower_bound": 1,
        "ranks": 1,
    }


@pytest.mark.parametrize(
    ("name", "faulty"),
    [
        ("stddeviation.csv", {"96.66", "97.00", "96.80", "250.0"}),
        ("variance.csv", {"96.66", "97.00", "96.80", "250.0"}),
        ("meanvalue.csv", {"96.66", "97.00", "120.80"}),
        ("swapped.csv", {"120.45", "96.66"}),
    ],
)
def test_small_tables_with_one_conflict(case, name, faulty):
    verdicts, faults = case(name)
    assert places(faults, "algorithm", "verdict") == [("A", "in_conflict")]
    assert set(verdicts.query("verdict in @FAULTY")["printed"]) == faulty


def test_scores_out_of_range(case):
    verdicts = case("bounds.csv")[0].query("verdict in @FAULTY")
    assert places(verdicts, "printed", "verdict") == [("1.30", "impossible"), ("104.3", "impossible")]


@pytest.mark.parametrize(
    ("stated", "verdict"), [({}, "suspect"), ({"objective": "distance_sum", "scale": "none"}, "impossible")]
)
def test_printed_values_below_the_bounds(case, stated, verdict):
    verdicts, faults = case("records.csv", **stated)
    assert places(faults, "algorithm", "verdict") == [("B", verdict)] * 4
    assert set(verdicts.query("algorithm == 'A'")["verdict"]) == {"consistent"}


@pytest.fixture(scope="module")
def experiment(tmp_path_factory):
    """Runs, and a LaTeX table of them under other names, in which one mean was lowered."""
    folder = tmp_path_factory.mktemp("experiment")
    config = {
        "runs": 8,
        "iterations": 5,
        "population": 6,
        "algorithms": ["pso", "kmeans"],
        "datasets": ["iris", "wine"],
    }
    runs = metabench.run(config, out=folder / "runs", jobs=1, report=False).runs
    lines = ["Data set & Method & Cost & Accuracy (\\%)"]
    for (dataset, algorithm), own in runs.groupby(["dataset", "algorithm"]):
        cost = own["value"].mean() * (3 if (dataset, algorithm) == ("wine", "kmeans") else 1)
        name = {"pso": "PSO", "kmeans": "K-means"}[algorithm]
        lines.append(f"{dataset.title()} dataset & {name} & {cost:.2f} & {100 * own['accuracy'].mean():.2f}")
    lines.append("Wine dataset & Ours & 16300.10 & 71.35")
    (folder / "t.tex").write_text(" \\\\\n".join(lines))
    return folder, config


def test_a_table_against_runs_and_as_a_config_s_paper(experiment, tmp_path):
    folder, config = experiment
    audit(folder / "t.tex", against=folder / "runs", out=tmp_path / "against")
    verdicts = table(tmp_path / "against", "audit.csv")
    assert list(verdicts["verdict"]) == [
        *["reproduced"] * 4,
        "ours_better",
        *["reproduced"] * 3,
        "consistent",
        "consistent",
    ]
    assert verdicts.query("objective == 'accuracy' and high != ''")["high"].astype(float).max() <= 100

    (tmp_path / "t.tex").write_bytes((folder / "t.tex").read_bytes())
    done = metabench.run(
        config | {"paper": str(tmp_path / "t.tex")}, out=tmp_path / "paper", jobs=1, report=False
    )
    pd.testing.assert_frame_equal(table(done.folder, "audit.csv"), verdicts)
    (tmp_path / "t.tex").unlink()
    audit(done.folder, out=tmp_path / "later")
    pd.testing.assert_frame_equal(table(tmp_path / "later", "audit.csv"), verdicts)
    assert '"paper": "t.tex"' in (done.folder / "manifest.json").read_text()


def test_runs_of_another_preparation_are_not_compared(experiment, tmp_path):
    folder, _ = experiment
    audit(folder / "t.tex", against=folder / "runs", scale="minmax", out=tmp_path)
    verdicts = table(tmp_path, "audit.csv")
    assert set(verdicts["against_ours"]) == {"not_comparable"}
    assert "scale is none, not minmax" in verdicts["reason"][0]


def test_a_config_s_paper_is_read_before_any_run(experiment, tmp_path):
    with pytest.raises(InputError, match="Did you mean 'mfo'"):
        metabench.run(experiment[1] | {"paper": "mfoo"}, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_pasted_or_piped_table_is_judged_by_the_runs_of_its_draft(tmp_path, monkeypatch):
    page = (ROOT / "docs" / "audit.md").read_text(encoding="utf-8")
    (pasted,) = re.findall(r'title="table3.txt"\n(.*?)```', page, re.DOTALL)
    monkeypatch.chdir(tmp_path)
    Path("table3.txt").write_text(pasted, encoding="utf-8")
    for line in ("audit table3.txt --runs 30", "run results/table3-audit/draft.yaml --jobs 1 --no-report"):
        done = CliRunner().invoke(app, shlex.split(line))
        assert done.exit_code == 0, done.output
    verdicts = table("results/table3", "audit.csv")
    assert set(verdicts.query("algorithm == 'K-means'")["verdict"]) <= {
        "reproduced",
        "ours_better",
        "ours_worse",
    }
    assert {"reproduced", "suspect", "in_conflict", "consistent"} <= set(verdicts["verdict"])

    piped = CliRunner().invoke(app, ["audit", "-", "--runs", "30", "--out", "piped"], input=pasted)
    assert piped.exit_code == 0
    assert list(table("piped", "audit.csv")["verdict"]) == list(
        table("results/table3-audit", "audit.csv")["verdict"]
    )
