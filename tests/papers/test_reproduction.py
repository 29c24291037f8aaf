"""The committed reproduction/ of each paper, held to the printed values and to runs.csv."""

import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from helpers import cli, dataset
from scipy import stats
from scipy.spatial.distance import cdist

from metabench import papers
from metabench.analysis.ties import snap
from metabench.api.report import report

RESULTS = ROOT / "results"
TABLES = {"mfo": range(1, 22), "firefly": range(1, 8), "autotlbo": range(1, 4)}
FIGURES = {"mfo": range(1, 7), "firefly": range(3, 10), "autotlbo": range(1, 5)}
SUMMARIES = {"best": np.min, "worst": np.max, "mean": np.mean, "std": lambda values: np.std(values, ddof=1)}


def folder(paper):
    return RESULTS / f"{paper}_paper" / "reproduction"


def table(paper, number):
    return pd.read_csv(folder(paper) / f"table-{number}.csv", dtype=str, keep_default_na=False)


def section(paper, heading):
    page = (folder(paper) / "README.md").read_text(encoding="utf-8")
    return page.split(f"\n## {heading}\n")[1].split("\n## ")[0]


def printed_values(paper):
    path = papers.built_in()[paper] / "printed.csv"
    return pd.read_csv(path, dtype=str, keep_default_na=False).reindex(
        columns=["table", "objective", "dataset", "algorithm", "statistic", "printed", "measure", "column"],
        fill_value="",
    )


def place(layout, value):
    """The row's labels and the column's heading under which the paper prints a value."""
    (item,) = (item for item in layout.items if item.kind == "values" and item.number == value.table)
    labels = value._asdict() | {"statistic": value.column or value.statistic}
    if test := re.fullmatch("(friedman|iman_davenport)_?(.*)", value.statistic):
        labels |= {"test": test[1], "statistic": test[2] or "value"}
    row = {heading or "Unnamed: 0": layout.name(labels[axis], item) for axis, heading in item.rows.items()}
    return row, " ".join(layout.name(labels[axis], item) for axis in item.columns)


def from_ranks(runs, value):
    """Mean ranks and their tests by the textbook formulae. Means within 1e-8, relative, tie."""
    means = runs[runs["group"] == value.dataset].pivot_table("value", "dataset", "algorithm")
    tied = (means.div(means.min(axis=1), axis=0) - 1).where(lambda gaps: gaps > 1e-8, 0)
    ranks, (n, k) = tied.rank(axis=1).mean(), means.shape
    chi2 = 12 * n / (k * (k + 1)) * ((ranks**2).sum() - k * (k + 1) ** 2 / 4)
    f = (n - 1) * chi2 / (n * (k - 1) - chi2)
    z = (ranks - ranks["mfo"]).drop("mfo") / np.sqrt(k * (k + 1) / (6 * n))
    p = pd.Series(2 * stats.norm.sf(z.abs()), z.index).sort_values()
    threshold = pd.Series(0.05 / np.arange(k - 1, 0, -1), p.index)
    found = {"mean_rank": ranks, "holm_z": z, "holm_p": p, "holm_threshold": threshold}
    found["holm_reject"] = (p <= threshold).cummin()
    if value.statistic in found:
        return found[value.statistic][value.algorithm]
    p_values = {
        "friedman": stats.chi2.sf(chi2, k - 1),
        "iman_davenport": stats.f.sf(f, k - 1, (k - 1) * (n - 1)),
    }
    omnibus = {"friedman": chi2, "iman_davenport": f}
    for name, p_value in p_values.items():
        omnibus |= {f"{name}_p": p_value, f"{name}_reject": p_value <= 0.05}
    return omnibus[value.statistic]


def recomputed(runs, cells, value):
    """Our value, from runs.csv with numpy and scipy. Only the rule for ties is metabench's."""
    if value.statistic in SUMMARIES:
        own = cells.get_group((value.objective, value.dataset, value.algorithm))
        return SUMMARIES[value.statistic](own[value.measure or "value"]) * (
            1000 if value.measure == "seconds" else 1
        )
    if value.statistic != "rank_sum_p":
        return from_ranks(runs, value)
    both = [
        cells.get_group((value.objective, value.dataset, name))["value"]
        for name in (value.algorithm, "hfapso")
    ]
    tied = snap(np.concatenate(both))
    return stats.mannwhitneyu(*np.split(tied, 2), method="asymptotic").pvalue if np.ptp(tied) else 1.0


@pytest.mark.parametrize("paper", TABLES)
def test_every_printed_value_stands_in_its_table_beside_what_the_runs_give(paper):
    runs, layout = pd.read_csv(RESULTS / f"{paper}_paper/runs.csv"), papers.load_layout(paper)
    cells, wrong = runs.groupby(["objective", "dataset", "algorithm"]), []
    for number, values in printed_values(paper).groupby("table"):
        frame, page = table(paper, number), section(paper, f"Table {number}")
        assert (frame.filter(regex=" printed$") != "").sum().sum() == len(values)
        for value in values.itertuples():
            labels, heading = place(layout, value)
            matches = [frame[column].str.rstrip("†‡") == label for column, label in labels.items()]
            (row,) = (
                frame[np.all(matches, axis=0)]
                .rename(columns=lambda name: re.sub("[†‡]", "", name))
                .to_dict("records")
            )
            assert row[f"{heading} printed"] == value.printed
            assert f"<sub>{value.printed.replace('<', '&lt;')}" in page
            ours, expected = row[f"{heading} ours"], recomputed(runs, cells, value)
            if value.statistic.endswith("reject"):
                assert ours == ("Rejected" if expected else "Not Rejected")
            elif float(ours) != pytest.approx(expected, rel=1e-6, abs=1e-9):
                wrong.append((value, ours, expected))
    assert not wrong


@pytest.mark.parametrize(("number", "name"), list(papers.printed_centres("mfo")))
def test_our_centroids_score_our_best_and_the_printed_ones_stand_beside_them(number, name):
    frame = table("mfo", number)
    ours, printed = (frame.filter(regex=f" {part}$").to_numpy() for part in ("ours", "printed"))
    if name == "wine":
        ours, printed = ours.T, printed.T
    assert printed.tolist() == papers.printed_centres("mfo")[number, name]
    points = dataset(name, **({"scale": "uint16"} if name == "wine" else {})).points
    best = (
        pd.read_csv(RESULTS / "mfo_paper/runs.csv")
        .query("dataset == @name and algorithm == 'mfo'")["value"]
        .min()
    )
    assert cdist(points, ours.astype(float)).min(axis=1).sum() == pytest.approx(best, rel=1e-9)


@pytest.mark.parametrize(
    ("paper", "year", "number", "keys"),
    [
        *(("mfo", 2021, number, 2) for number in (3, 4)),
        ("mfo", 2021, 5, 1),
        *(("firefly", 2022, number, 1) for number in (3, 4, 5, 7)),
        ("firefly", 2022, 6, 2),
        *(("autotlbo", 2018, number, 2) for number in (1, 2, 3)),
    ],
)
def test_the_rows_and_columns_come_in_the_order_of_the_papers_text(shared, paper, year, number, keys):
    text = (shared / "papers" / f"{paper}-{year}.txt").read_text(encoding="utf-8")
    lines = re.split(rf"^Table {number}\.", text, flags=re.MULTILINE)[1].splitlines()
    theirs = [[cell.replace(" ", "") for cell in line.split("\t")[keys:]] for line in lines]
    ours = table(paper, number).filter(regex=" printed$").to_numpy().tolist()
    start = theirs.index(ours[0])
    assert theirs[start : start + len(ours)] == ours


@pytest.mark.parametrize("paper", TABLES)
def test_every_table_and_figure_has_its_heading_and_its_files(paper):
    for number in TABLES[paper]:
        assert f"(table-{number}.csv)" in section(paper, f"Table {number}")
        assert r"\begin{tabular}" in (folder(paper) / f"table-{number}.tex").read_text(encoding="utf-8")
    for number in FIGURES[paper]:
        assert f"(figure-{number}.png)" in section(paper, f"Figure {number}")
        assert (folder(paper) / f"figure-{number}.png").read_bytes().startswith(b"\x89PNG")


def test_the_readme_shows_rows_of_the_committed_table_3():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    rows = [line for line in readme.splitlines() if "<sub>" in line and line.startswith("|")]
    assert len(rows) >= 4 and "\n".join(rows) in section("mfo", "Table 3")


@pytest.mark.parametrize("paper", TABLES)
def test_the_scorecard_has_the_counts_of_the_committed_audits(paper):
    (line,) = (
        line
        for line in (RESULTS / "README.md").read_text(encoding="utf-8").splitlines()
        if f"({paper}_paper/" in line
    )
    values = pd.read_csv(RESULTS / f"{paper}_paper/audit.csv").query("part == 'values'")
    claims = pd.read_csv(RESULTS / f"{paper}_paper/claims.csv")["finding"]
    compared = (
        values["against_ours"]
        .value_counts()
        .reindex(["reproduced", "ours_better", "ours_worse", "not_comparable"])
    )
    faulty = values["verdict"].isin(["impossible", "in_conflict"]).sum()
    expected = [len(values), *compared.fillna(0), faulty, (claims == "supported").sum(), len(claims)]
    assert list(map(int, re.findall(r"\d+", line.split("|", 2)[2]))) == expected


@pytest.mark.slow
def test_a_report_in_a_fresh_clone_leaves_the_reproduction_as_it_is(tmp_path):
    """A clone has no curves, so the figures cannot be drawn again."""
    clone = shutil.copytree(
        RESULTS / "mfo_paper",
        tmp_path / "mfo_paper",
        ignore=shutil.ignore_patterns("store", "convergence", "labels", "figures", "*.pdf"),
    )
    before = {path.name: path.read_bytes() for path in (clone / "reproduction").iterdir()}
    page = report(clone).read_text(encoding="utf-8")
    assert {path.name: path.read_bytes() for path in (clone / "reproduction").iterdir()} == before
    assert page.index('id="table-3"') < page.index('id="figure-6"') < page.index('id="conclusions"')
    assert "It is not drawn" not in page


@pytest.mark.slow
@pytest.mark.needs_program("pdflatex")
def test_every_table_compiles(tmp_path):
    inputs = [rf"\input{{{path}}}\clearpage" for path in sorted(RESULTS.glob("*/reproduction/*.tex"))]
    start = r"\documentclass[a4paper]{article}\usepackage[margin=2cm]{geometry}\usepackage{booktabs,graphicx}"
    (tmp_path / "all.tex").write_text("\n".join([start, r"\begin{document}", *inputs, r"\end{document}"]))
    log = subprocess.run(
        ["pdflatex", "-halt-on-error", "all"], cwd=tmp_path, capture_output=True, check=True
    ).stdout
    assert len(inputs) == 34 and b"Overfull" not in log and b"too large" not in log


@pytest.mark.slow
def test_stats_on_all_committed_results_is_short(tmp_path):
    done = cli("stats", RESULTS, "--out", "out", cwd=tmp_path)
    assert len((done.stdout + done.stderr).splitlines()) <= 250
    for words in (
        "Friedman 19.55",
        "Iman-Davenport 6.69",
        "Holm",
        "Signed-rank",
        "Rank-sum",
        "out/mfo_paper",
    ):
        assert words in done.stdout
