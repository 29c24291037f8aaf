"""The tables that metabench writes are correct, so an audit of them must find no fault."""

import numpy as np
import pytest
from helpers import experiment
from made_reports import view_of
from made_results import made_runs
from printed_tables import audited, read, said

from metabench.importers.captions import runs_stated
from metabench.report.cell_tables import cell_tables
from metabench.report.latex_tables import latex_table
from metabench.report.significance_tables import significance_tables

SHAPES = ["flame", "jain", "r15"]
DATASETS = [*SHAPES, "iris", "wine", "glass", "thyroid", "cmc", "yeast", "ecoli"]
ALGORITHMS = ["GA", "PSO", "DE", "GWO", "WOA", "Mine"]


def paper(datasets, lead, control):
    """A paper on random runs in two groups of problems. Each algorithm is `lead` worse than the last."""
    runs = made_runs(datasets, ALGORITHMS, runs=4)
    noise = np.random.default_rng(0).random(len(runs))
    runs["value"] = 1e9 * (1 + noise + lead * runs["algorithm"].map(ALGORITHMS.index))
    runs["group"] = np.where(runs["dataset"].isin(datasets[: len(SHAPES)]), "shape", "uci")
    view = view_of(runs, control=control)
    tables = [*cell_tables(view, signs=True), *significance_tables(view)]
    wanted = [
        table for table in tables if table.name in ("means", "ranks", "friedman", "holm", "signed-rank")
    ]
    body = "\n".join(latex_table(table, table.name) for table in wanted)
    return rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}"


@pytest.mark.parametrize("control", ["DE", None])
@pytest.mark.parametrize("lead", [0.05, 2])
@pytest.mark.parametrize("are_groups_known", [True, False])
def test_ranks_and_tests_for_each_group_of_problems_pass(are_groups_known, lead, control):
    audit = audited(paper(DATASETS if are_groups_known else [f"F{i}" for i in range(10)], lead, control))
    assert audit.faults == []
    adjusted = [one for one in audit.printed_values if one.statistic == "holm_adjusted"]
    assert len(adjusted) == 3 * 5 and all(one.checked for one in adjusted)


@pytest.mark.parametrize("control", ["DE", None])
def test_a_changed_adjusted_p_value_is_found(control):
    honest = paper(DATASETS, 0.3, control)
    adjusted = [one for one in audited(honest).printed_values if one.statistic == "holm_adjusted"]
    changed = next(one for one in adjusted if honest.count(one.printed) == 1)
    (fault,) = audited(honest.replace(changed.printed, "0.7777")).faults
    assert [(one.summary_key, one.printed) for one in fault.printed_values] == [
        (changed.summary_key, "0.7777")
    ]


@pytest.mark.parametrize(
    "cell", ["5.1 ± 0.2^↓-", "5.1 ± 0.2↓\N{MINUS SIGN}", "5.1 ± 0.2 (-)†", "5.1 ± 0.2≡-"]
)
def test_a_footnote_sign_does_not_hide_the_mark_of_a_test(cell):
    values, _ = read(f"Dataset,GA,DE\nIris,{cell},4.1 ± 0.1\nWine,7.1 ± 0.2+,6.1 ± 0.1")
    assert [one.mark for one in values if one.statistic == "mean"] == ["-", "", "+", ""]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("caption", "are_compared"),
    [
        ("Mean gap to the best known sum of distances, in %", False),
        ("Mean relative error of the sum of distances (%)", False),
        ("Mean sum of distances, with tests at the 5% level", True),
        ("Mean results, with tests at the 5% level", True),
    ],
)
def test_gaps_are_not_compared_with_the_values_of_runs(tmp_path, caption, are_compared):
    results = experiment(tmp_path, algorithms=["de", "gwo"], runs=10).results
    audit = audited(f"Table 1. {caption}\nDataset,DE,GWO\nIris,98.51,99.62", results)
    assert [one.judgement is not None for one in audit.printed_values] == [are_compared] * 2


def test_the_notes_on_a_paper_name_their_tables():
    audit = audited(paper(DATASETS, 0.3, "DE"))
    assert "the column 'Better' (Tables 4 and 5)" in said(audit, "Ignored")
    assert "which the caption mentions (Table" in said(audit, "Assumed")


def test_trials_of_several_runs_are_no_number_of_runs():
    assert list(runs_stated("It was tuned in 8 trials of 10 runs, and then given 30 trials.")) == [10, 30]
