"""The tables that a researcher submits: the usual layout, ablations, clustering quality and the workbook."""

import io
from itertools import product

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_reports import function_runs, sweep_runs, view_of
from made_results import made_manifest, made_runs, task, wide
from scipy.stats import mannwhitneyu

from metabench.analysis.cec_score import cec_scores
from metabench.analysis.compare import compare_runs
from metabench.records.results import Results
from metabench.report import style, sweeps
from metabench.report.cell_tables import cell_tables
from metabench.report.conclusions import claims
from metabench.report.table import Entry, TextTable
from metabench.report.table_files import table_csv, workbook
from metabench.report.wrapping import wrap

TASKS = {"tasks": [task(name, k=3) for name in ("iris", "wine", "r15")]}


def tables_of(view):
    return {table.name: table for table in cell_tables(view, signs=True)}


def texts(row):
    return [entry.text for entry in row]


def test_each_suite_has_its_table_of_numbered_functions_with_its_own_counts_and_ranks():
    runs, manifest = function_runs(["a", "b", "c"], 3)
    tables = tables_of(view_of(runs, manifest, control="a"))
    for group, own in runs.groupby("group"):
        table = tables[f"means-{group}"]
        assert [row[0].text for row in table.rows] == ["F1", "F2", "F3", "+/=/-", "Mean rank"]
        assert "classic functions in 30 dimensions" in table.title
        means = own.pivot_table("value", "dataset", "algorithm")
        assert texts(table.rows[-1][1:]) == [f"{rank:.2f}" for rank in means.rank(axis="columns").mean()]
        signs = [row[2].mark for row in table.blocks[0]]
        assert table.rows[-2][2].text == "/".join(str(signs.count(sign)) for sign in "+=-")
    assert tables["means"].extra and tables["means"].rows[0][0].text == "F1 (classic, 30D)"


@given(st.floats(1e3, 1e14), st.floats(1e-7, 1e-3))
@settings(max_examples=15)
def test_close_large_values_differ_even_when_neither_is_the_best(value, step):
    (table, *_) = cell_tables(view_of(wide([[1, value, value * (1 + step)]])), signs=True)
    assert float(table.rows[0][2].text) < float(table.rows[0][3].text)


@given(st.lists(st.text("abcXYZ-_09", min_size=1, max_size=30), min_size=1, max_size=4), st.integers(1, 40))
def test_a_header_never_breaks_inside_a_word(words, width):
    assert " ".join(wrap(" ".join(words), width, whole_words=True)).split() == words


def test_an_ablation_is_tested_against_its_parent_and_changes_no_rank():
    runs = made_runs(algorithms=["part", "new", "de", "pso"])
    runs["ablation_of"] = np.where(runs["algorithm"] == "part", "new", "")
    with_it = compare_runs(runs)
    without = compare_runs(runs[runs["algorithm"] != "part"])
    for name in ("ranks", "holm", "wilcoxon", "friedman"):
        pd.testing.assert_frame_equal(getattr(with_it, name), getattr(without, name))
    assert with_it.summary["rank"][with_it.summary["algorithm"] == "part"].isna().all()
    iris = runs[runs["dataset"] == "iris"].groupby("algorithm")["value"]
    expected = mannwhitneyu(iris.get_group("new"), iris.get_group("part"), method="asymptotic").pvalue
    assert with_it.ablations["new"].wilcoxon["p_value"][0] == pytest.approx(expected)
    assert "part" in set(compare_runs(runs, control="part").ranks["algorithm"])

    view = view_of(runs)
    tables, said = tables_of(view), " ".join(claim.text for claim in claims(view))
    assert tables["means"].header[1:] == ["new", "de", "pso"]
    assert texts(tables["ablation"].rows[-2]) == ["+/=/-", "0/0/3", "-"]
    assert said.startswith("new ranks first")
    assert "worse than part on 3 of 3 datasets, and better on none" in said


def test_clustering_quality_has_its_own_spreads_and_tests():
    runs = made_runs()
    runs.loc[runs["algorithm"] == "pso", "nmi"] += 0.08
    table = tables_of(view_of(runs, TASKS, control="mfo"))["quality"]
    ari, nmi, accuracy = table.blocks[0]
    own = runs.query("dataset == 'iris' and algorithm == 'pso'")
    assert [row[1].text for row in table.blocks[0]] == ["ARI", "NMI", "Accuracy"]
    assert (nmi[-1].text, nmi[-1].spread) == (f"{own['nmi'].mean():.3f}", f"{own['nmi'].std():.3f}")
    assert [row[-1].mark for row in (ari, nmi, accuracy)] == ["+", "-", "+"] and nmi[-1].best
    assert [row[-1].text for row in table.blocks[-1][:3]] == ["3/0/0", "0/0/3", "3/0/0"]


def test_fewer_clusters_are_marked_and_leave_internal_indices_without_a_best():
    runs = made_runs()
    runs.loc[runs.eval("dataset == 'wine' and algorithm == 'gwo' and run <= 2"), "k"] = 2
    view = view_of(runs, TASKS)
    tables = tables_of(view)
    assert [[entry.flag for entry in row[1:]] for row in tables["means"].rows[:2]] == [
        [""] * 3,
        ["", "↓", ""],
    ]
    assert texts(tables["fewer-clusters"].rows[0]) == ["wine", "0", "25", "0"]
    iris, wine, _ = (
        {row[1].text for row in block if any(e.best for e in row)} for block in tables["scores"].blocks
    )
    assert iris - wine == {"Silhouette", "Sil2", "Dunn", "CS", "DB"} and "ARI" in wine
    assert "Of the 24 runs on wine, 2 ended with fewer clusters" in " ".join(claims(view)[0].caveats)
    by_silhouette = tables_of(view_of(runs, TASKS, measure="silhouette"))["means"]
    assert [any(entry.best for entry in row) for row in by_silhouette.rows[:3]] == [True, False, True]


@given(st.lists(st.sampled_from([(0, 10), (0, 25), (0.5, None), (2.0, None)]), min_size=18, max_size=18))
@settings(max_examples=25, deadline=None)
def test_the_cec_score_is_the_number_of_pairs_of_runs_won(outcomes):
    runs = pd.DataFrame(product(["f1", "f2"], "ABC", [1, 2, 3]), columns=["dataset", "algorithm", "run"])
    runs[["value", "solved_at"]] = np.array(outcomes, dtype=float)
    runs = runs.assign(objective="function", group="d10")
    manifest = made_manifest(tasks=[task(name, "function", suite="cec2022") for name in ("f1", "f2")])
    expected = dict.fromkeys("ABC", 0.0)
    for one, other in product(runs.fillna(np.inf).itertuples(), repeat=2):
        if one.dataset == other.dataset and one.algorithm != other.algorithm:
            ours, theirs = (one.value, one.solved_at), (other.value, other.solved_at)
            expected[one.algorithm] += (ours < theirs) + (ours == theirs) / 2
    scores = cec_scores(Results("", runs, manifest), compare_runs(runs))
    assert dict(zip(scores["algorithm"], scores["score"], strict=True)) == expected


def test_the_cec_score_of_the_organisers_worked_example():
    """Table V of Kumar et al. (2021) orders twelve runs, of which the first seven reach the optimum."""
    runs = pd.DataFrame({"algorithm": [*"PRQQRPQPRQPR"], "value": [0] * 7 + [1, 2, 3, 4, 5]})
    runs["solved_at"] = [*range(100, 800, 100), *[np.nan] * 5]
    runs = runs.assign(run=range(1, 13), dataset="f1", objective="function", group="d10")
    manifest = made_manifest(tasks=[task("f1", "function", suite="cec2022")])
    scores = cec_scores(Results("", runs, manifest), compare_runs(runs))
    assert dict(zip(scores["algorithm"], scores["score"], strict=True)) == {"P": 16, "Q": 18, "R": 14}


def test_the_workbook_has_numbers_as_numbers_and_names_as_text():
    names = ["=1+1", "@SUM(A1)", "http://example.org", "007", "1e5"]
    rows = [[Entry(name), Entry("1.50e-09", True, "+", "0.250"), Entry("-")] for name in names]
    table = TextTable("t", "=title", ["Dataset", "=cmd()", "12"], [rows], notes=["=note"])
    paths = ["a/b:c[d]*?", "x" * 40, "x" * 41, "T", "t"]
    content = workbook(dict.fromkeys(paths, table))
    assert content == workbook(dict.fromkeys(paths, table))
    book = openpyxl.load_workbook(io.BytesIO(content))
    sheet = book.worksheets[0]
    assert len(book.worksheets) == len(paths)
    assert not any(cell.data_type == "f" or cell.hyperlink for row in sheet.iter_rows() for cell in row)
    assert [cell.value for cell in sheet["A"][2:17:3]] == names
    assert [cell.value for cell in sheet["C"][1:5]] == ["=cmd()", 1.5e-9, 0.25, "(+)"]
    assert sheet["C3"].font.bold and (sheet["C3"].number_format, sheet["C4"].number_format) == (
        "0.00E+00",
        "0.000",
    )
    assert table_csv(table).decode().splitlines()[:2] == ["Dataset,,'=cmd(),12", "'=1+1,Mean,1.50e-09,"]


def test_names_in_other_scripts_stay_apart_in_figures():
    assert style.wrapped("算法", 40) != style.wrapped("方法", 40) == "[U+65B9][U+6CD5]"
    assert style.wrapped("Рой ΣΑ é", 40) == "Рой ΣΑ é"


def test_a_sweeps_axis_is_in_order_whatever_the_order_of_the_config():
    runs, manifest = sweep_runs()
    effects, heat_map = sweeps.drawings(view_of(runs.iloc[::-1], manifest))
    assert effects.data["panels"]["f"][0] == ["0.3", "0.5", "0.8", "1"]
    assert heat_map.data["panels"][0][3] == ["0.1", "0.5", "0.9"]


def test_a_control_that_loses_is_said_to_lose_and_to_share_its_place():
    runs = made_runs(algorithms=["mfo", "gwo"])
    runs = pd.concat([runs, runs[runs["algorithm"] == "gwo"].assign(algorithm="pso")])
    said = " ".join(claim.text for claim in claims(view_of(runs, TASKS, control="pso")))
    assert "pso shares place 2 of 3" in said and "pso does not have the best mean on any of 3" in said
    assert "pso is significantly worse than mfo on 3 of 3 datasets, and better on none" in said
    assert " on none of " not in said


@pytest.mark.parametrize(
    ("control", "expected"),
    [
        ("a", "and worse in none. Against each competitor, it is better on at least 3 datasets."),
        ("c", "and worse in 6. It is not significantly better than a and b on any dataset."),
        ("e", "worse in 12 of 12 comparisons with its 4 competitors, and better in none."),
    ],
)
def test_many_competitors_are_counted_together_and_those_never_beaten_are_named(control, expected):
    view = view_of(made_runs(algorithms=[*"abcde"]), TASKS, control=control)
    assert claims(view)[1].text.endswith(expected)
