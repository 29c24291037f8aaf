"""A user's own printed table beside their runs, and part of a built-in paper's experiment."""

import html

import pandas as pd
import pytest
from helpers import cli
from hypothesis import given
from hypothesis import strategies as st
from made_results import made_manifest, made_runs

import metabench
from metabench.api.audit import find_paper
from metabench.api.outputs import write_audit
from metabench.papers.layout import Layout
from metabench.records.results import Results
from metabench.report.reproduction.document import reproduction
from metabench.report.reproduction.files import reproduction_files
from metabench.report.reproduction.value_tables import as_printed, labelled, value_table

RUNS = made_runs(["iris", "wine"], ["mfo", "gwo"])


@pytest.fixture
def reproduced(tmp_path):
    def reproduced(text, name="table.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        manifest = made_manifest(paper=name)
        _, audit = write_audit(tmp_path / "out", find_paper(name, tmp_path), Results("", RUNS))
        return reproduction(Results("study", RUNS, manifest, audit=audit))

    return reproduced


@pytest.mark.parametrize(
    ("text", "labels", "columns", "first_row"),
    [
        (
            "Dataset,Criteria,MFO,GWO\nIris,Best,77.1,78.6\n,Mean,77.4,78.9\nWine,Best,771,786\n,Mean,774,789\n",
            ["Dataset", "Statistic"],
            ["MFO", "GWO"],
            ["77.1", "78.6"],
        ),
        (
            "dataset,algorithm,best,mean\nIris,MFO,77.1,77.4\nIris,GWO,78.6,78.9\nWine,MFO,771,774\n",
            ["Dataset", "Algorithm"],
            ["best", "mean"],
            ["77.1", "77.4"],
        ),
        (
            "Dataset,MFO,GWO\nIris,77.4 ± 0.2,78.9 ± 0.3\nWine,774 ± 2,789 ± 3\n",
            ["Dataset"],
            ["MFO mean", "MFO std", "GWO mean", "GWO std"],
            ["77.4", "0.2", "78.9", "0.3"],
        ),
    ],
)
def test_a_users_table_keeps_its_arrangement(reproduced, text, labels, columns, first_row):
    (exhibit,) = reproduced(text).exhibits
    assert (exhibit.table.label_headings, exhibit.table.columns) == (labels, columns)
    _, cells = exhibit.table.rows[0]
    assert [cell.printed for cell in cells] == first_row
    ours = RUNS.query("dataset == 'iris' and algorithm == 'mfo'")["value"]
    assert cells[0].ours == pytest.approx(ours.mean() if "±" in text else ours.min())


def test_a_users_names_stay_text_and_what_was_not_run_is_shown_without_ours(reproduced):
    document = reproduced("dataset,algorithm,best,mean\nIris,MFO,77.1,77.4\n=<b>a|b</b>,50%_x,1,2\n")
    files = {
        name.rpartition(".")[2]: content.decode()
        for name, content in reproduction_files(document, []).items()
    }
    assert html.escape("<b>a") + r"\|b" in files["md"] and "<b>" not in files["md"]
    assert "-<br><sub>1</sub>" in files["md"] and "We did not run this." in files["md"]
    assert "'=<b>a|b</b>" in files["csv"] and r"50\%\_x" in files["tex"]
    assert r"& -- & -- \\" in files["tex"]  # it has our values alone


@given(
    st.lists(
        st.tuples(*[st.sampled_from("ab")] * 3, st.sampled_from(["", "1", "2"])), min_size=1, max_size=12
    )
)
def test_no_printed_value_is_lost_however_the_labels_repeat(rows):
    audit = pd.DataFrame(rows, columns=["dataset", "algorithm", "objective", "line"])
    printed = [str(number) for number in range(len(rows))]
    values = labelled(
        audit.assign(table="", statistic="mean", printed=printed, ours="1.5", verdict="consistent")
    )
    table = value_table(values, as_printed(values, "1"), Layout())
    assert sorted(cell.printed for _, cells in table.rows for cell in cells if cell.printed) == sorted(
        printed
    )
    assert len(table.frame()) == len(table.rows)


@pytest.mark.parametrize(
    ("statistic", "printed", "ours", "verdict", "comparison"),
    [
        ("holm_reject", "Rejected", "0", "reproduced", "unsettled"),
        ("holm_reject", "Rejected", "0", "ours_worse", "differs"),
        ("rank_sum_p", "0", "0.78", "reproduced", "unsettled"),
        ("rank_sum_p", "<0.05", "0.01", "reproduced", "reproduced"),
        ("holm_threshold", "0.0167", "0.0166667", "ours_worse", "reproduced"),
    ],
)
def test_a_test_that_decides_otherwise_is_never_marked_as_agreeing(
    statistic, printed, ours, verdict, comparison
):
    row = {
        "statistic": statistic,
        "printed": printed,
        "ours": ours,
        "verdict": verdict,
        "against_ours": verdict,
    }
    values = labelled(pd.DataFrame([row]).assign(table="8", objective="", dataset="d", algorithm="a"))
    ((_, (cell,)),) = value_table(values, as_printed(values, "8"), Layout()).rows
    assert cell.comparison == comparison


@pytest.mark.slow
def test_part_of_a_papers_experiment_shows_what_it_has_and_packs(tmp_path):
    shown = cli("run", "mfo_paper", "--runs", 2, "--datasets", "iris", "--out", "out", cwd=tmp_path).stdout
    means = pd.read_csv(tmp_path / "out/summary.csv")["mean"]
    assert f"{means[0]:.6g}"[:5] in shown.split("Means of the paper's Tables 3 and 4")[1]
    page = (tmp_path / "out/reproduction/README.md").read_text(encoding="utf-8")
    assert page.count("\n## Table ") == 21 and page.count("It is not drawn") == 5
    assert (
        "These results lack (A) Glass." in page
        and "≈" not in page.split("## Table 4")[1].split("## Table 5")[0]
    )
    assert metabench.verify(metabench.pack(tmp_path / "out", out=tmp_path / "p.zip"), runs=1)
