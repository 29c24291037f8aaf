"""Tables on which an audit once accused falsely or missed a fault, each with its right answer."""

import re
import shutil

import pandas as pd
import pytest
from conftest import FIXTURES
from printed_tables import audited, faults, said

import metabench
from metabench.api.audit import audit
from metabench.core.errors import InputError

CASES = FIXTURES / "cases/printed"
RANDOM_SEARCH = """
def search(problem, rng):
    while True:
        problem.evaluate(problem.sample(rng, 10))
        yield
"""


def case(name, **stated):
    return audited((CASES / name).read_bytes(), runs=30, **stated)


def found(result):
    return [(one.rule, one.verdict, one.printed_values[0].names) for one in result.faults]


@pytest.mark.parametrize(
    ("name", "count", "expected"),
    [
        ("rank_by_std.txt", 75, []),
        ("footer_row_in_p_table.txt", 15, []),
        ("control_minus.txt", 8, []),
        ("split_digits.txt", 20, []),
        ("same_column.txt", 8, []),
        ("trailing_rank.txt", 26, [("mean_range", "in_conflict", "Beta on f2")]),
        ("spaced_minus.txt", 27, [("direction", "in_conflict", "Beta on g1")]),
        ("std_error_column.tex", 8, [("std_too_large", "in_conflict", "Alpha on F1")]),
        ("mean_rank_row.txt", 4, [("rank_sum", "suspect", "Ours")]),
        (
            "fn_checks.txt",
            42,
            [
                ("std_near_optimum", "in_conflict", "Ours on F1"),
                ("below_optimum", "impossible", "Ours on F8"),
                ("below_optimum", "impossible", "Ours on F15"),
                ("below_optimum", "suspect", "Ours on F3"),
                ("below_optimum", "impossible", "Ours on F21"),
            ],
        ),
        (
            "marks_and_bold.tex",
            24,
            [
                ("bold", "suspect", "Ours on F1"),
                ("marks", "suspect", "GWO on F1"),
                ("mark_counts", "in_conflict", "GWO"),
                ("mark_counts", "in_conflict", "PSO"),
            ],
        ),
    ],
)
def test_each_case_has_its_values_and_its_faults(name, count, expected):
    result = case(name)
    assert (len(result.printed_values), found(result)) == (count, expected)


@pytest.mark.parametrize("name", ["fn_checks.txt", "marks_and_bold.tex", "mean_rank_row.txt"])
def test_the_tidy_table_gives_the_same_findings(name, tmp_path):
    (first,) = audit(CASES / name, runs=30, out=tmp_path / "first")
    (again,) = audit(first.folder / "printed.csv", out=tmp_path / "again")
    assert len(first.tables["findings.csv"])
    pd.testing.assert_frame_equal(first.tables["findings.csv"], again.tables["findings.csv"])


@pytest.mark.parametrize("name", ["mean_k.txt", "other_size.txt", "caption_factor.txt", "zero_fill.txt"])
def test_true_sums_are_not_accused(name):
    assert not case(name, objective="sse", scale="minmax" if name == "zero_fill.txt" else "none").faults


def test_numbers_that_lost_their_shape_are_repaired():
    assert {"0.000412", "12000.50"} <= {one.printed for one in case("split_digits.txt").printed_values}
    assert case("control_minus.txt").printed_values[0].printed == "2.4E-07"
    assert [one.algorithm for one in case("side_by_side.tex").printed_values if one.printed == "1410"] == [
        "PSO"
    ]


def test_the_ticks_of_a_figure_are_no_table():
    with pytest.raises(InputError, match="has prose, and no table"):
        case("axis_ticks.txt")


def test_a_huge_std_does_not_loosen_its_own_limit():
    assert "at most 1047774" in case("huge_std_limit.txt").faults[0].reason


def test_identical_columns_get_a_note():
    assert "Alpha and Beta have identical values" in said(case("same_column.txt"), "Remark")


TABLE = "{}\nFunction,Metric,A,B\nF5,Mean,{},{}\n,Std,{},1.0E+01\nF6,Mean,{},{}\n,Std,1.0E+00,1.0E+00"


def test_a_table_that_is_sound_as_errors_is_not_accused_as_values():
    assert (
        faults(
            TABLE.format("Table 1. CEC 2017", "6.1E+02", "8.0E+01", "1.0E+01", "2.0E+01", "3.0E+00"), runs=30
        )
        == []
    )


def test_a_function_s_number_says_nothing_without_its_suite():
    table = "Function,Metric,A,B,C\nF15,Mean,4.1E-03,8.1E-04,1.2E-05\nF16,Mean,-1.0316,-1.0316,-1.03"
    assert faults(table) == []
    assert faults(table, suite="classic") == [("below_optimum", "impossible", ["1.2E-05"])]


def test_an_optimum_that_depends_on_the_dimension_needs_it():
    table = "Table 1. The 23 classic functions{}\nFunction,Metric,A,B,C\nF8,Mean,-6100.5,-4900.2,-13950.7"
    assert faults(table.format("")) == faults(table.format(" (D = 50)")) == []
    assert faults(table.format(" (D = 30)")) == [("below_optimum", "impossible", ["-13950.7"])]


def test_a_zero_in_scientific_notation_is_exact_unless_it_is_underflow():
    table = "Function,Best,Worst,Mean,Std\nF1,1.0E-{0},9.0E-{0},4.0E-{0},0"
    assert faults(table.format(170), runs=30) == []
    assert [rule for rule, _, _ in faults(table.format(20), runs=30)] == ["std_too_small"]


def test_a_fault_in_a_statistic_that_no_label_names_is_only_suspect():
    table = "Table 1. {}\nFunction,A,B\nF1,1.5 ± 0.2,2.5 ± -0.3"
    assert [verdict for _, verdict, _ in faults(table.format("Results"))] == ["suspect"]
    assert [verdict for _, verdict, _ in faults(table.format("Mean and std"))] == ["impossible"]


PROSE = """We compare the new method with two older ones on a set of functions.
Each algorithm was run {} times on each of them, and we give the mean of those runs.
Table 1 shows that the new method is the better one in 3 of 4
Table 1. Results on the functions
Function  Statistic  A  B
F1  Best  1.00  1.00
  Worst  9.00  9.00
  Mean  1.10  4.00
The method is also quick, as others have found before us [12] 2019 14
"""


def test_the_text_gives_the_number_of_runs_only_if_it_states_one():
    result = audited(PROSE.format(30))
    assert len(result.printed_values) == 6
    assert found(result) == [("mean_range", "suspect", "A on F1")]
    assert '"Each algorithm was run 30 times on each of them' in said(result, "Assumed")
    assert not audited(PROSE.format(30) + "The older results are over 100 runs.").faults
    assert found(audited(PROSE.format(30), runs=30)) == [("mean_range", "in_conflict", "A on F1")]


def test_functions_are_compared_as_values_with_our_errors(tmp_path):
    done = metabench.run(CASES / "fn_runs.yaml", out=tmp_path / "runs", report=False)
    (judged,) = audit(CASES / "against_functions.txt", against=done.folder, out=tmp_path / "judged")
    means = judged.tables["audit.csv"].query("statistic == 'mean'")
    assert list(means["verdict"]) == ["reproduced"] * 4
    assert means["ours"].astype(float).to_numpy() == pytest.approx(-1.0316285, abs=1e-5)


def test_a_draft_covers_functions_and_its_advice_runs(tmp_path):
    (first,) = audit(CASES / "against_functions.txt", runs=5, out=tmp_path / "first")
    (first.folder / "FILE.py").write_text(RANDOM_SEARCH.replace("search", "FUNCTION"))
    text = first.draft.read_text()
    (advised,) = re.findall(r"its own algorithm as (\{.*\})", text)
    first.draft.write_text(text.replace("algorithms: [", f"algorithms: [{advised}, "))
    done = metabench.run(first.draft, out=tmp_path / "runs", report=False)
    assert set(done.runs["dataset"]) == {"classic_f16_d2"}
    assert set(done.runs["algorithm"]) == {"ITS_PRINTED_NAME", "gwo", "pso"}


@pytest.mark.slow
def test_a_draft_takes_its_objective_from_the_caption_and_only_like_is_compared(tmp_path):
    (first,) = audit(CASES / "against_wrong_measure.tsv", out=tmp_path / "first")
    text = first.draft.read_text()
    assert "objective: [cs]" in text
    first.draft.write_text(text.replace("runs: 30", "runs: 10"))
    done = metabench.run(first.draft, out=tmp_path / "runs", report=False)
    (judged,) = audit(CASES / "against_wrong_measure.tsv", against=done.folder, out=tmp_path / "judged")
    rows = (
        judged.tables["audit.csv"].query("statistic == 'mean' and dataset == 'Iris'").set_index("objective")
    )
    assert rows["against_ours"]["intra_cluster_distance"] == "not_comparable"
    assert rows["against_ours"]["k"] == "reproduced"
    assert "rerun better" in (judged.folder / "report.html").read_text()


def test_runs_of_code_that_is_gone_can_judge_a_table(tmp_path):
    (tmp_path / "code").mkdir()
    plugin = tmp_path / "code/mine.py"
    plugin.write_text(RANDOM_SEARCH)
    config = {
        "runs": 5,
        "evaluations": 200,
        "algorithms": [{"name": f"{plugin}:search", "label": "mine"}, "pso"],
        "functions": [
            {"name": lambda x: float(x @ x), "label": "bowl", "lower": -1, "upper": 1, "dimension": 2}
        ],
    }
    done = metabench.run(config, out=tmp_path / "runs", report=False)
    shutil.rmtree(tmp_path / "code")
    (tmp_path / "table.csv").write_text("Function,Algorithm,Mean\nbowl,mine,900.0")
    (judged,) = audit(tmp_path / "table.csv", against=done.folder, out=tmp_path / "judged")
    assert list(judged.tables["audit.csv"]["verdict"]) == ["ours_better"]


def test_a_measure_that_a_caption_mentions_in_passing_is_not_held_against_the_table():
    table = (
        "Table 1. Fitness, which is 1 less the accuracy\nData,Metric,A,B\nx,Best,0.01,0.02\n,Worst,0.06,0.09"
    )
    assert faults(table) == []


def test_a_group_of_problems_beside_their_names_does_not_stop_the_reading():
    rows = [f"{'Unimodal' * (i == 2)},F{i},{i}.5,{i}.7" for i in range(1, 6)]
    result = audited("\n".join(["Table 1. Mean results", "Type,Function,GWO,PSO", *rows]))
    assert {one.dataset for one in result.printed_values} == {"F1", "F2", "F3", "F4", "F5"}


@pytest.mark.parametrize(
    "rows",
    [
        "F1,Mean,1.5,-,3.5\n,Std,0.9,0.2,0.5\n,Rank,1,2,3",  # the ranked means were not all read
        "F1,Mean,1.5,2.5,3.5\n,Std,0.9,0.2,0.5\n,Rank,2,4,5",  # further algorithms stand elsewhere
    ],
)
def test_ranks_are_not_set_against_a_part_of_what_was_ranked(rows):
    assert faults(f"Function,Metric,GWO,PSO,DE\n{rows}") == []
