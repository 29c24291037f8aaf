"""Result files of many kinds, made up and real, and the CEC competitions' results beside our own runs."""

import shutil

import numpy as np
import pytest
from conftest import FIXTURES

import metabench
from metabench.api.comparisons import prepare_jobs
from metabench.api.report import report
from metabench.core.errors import InputError

CASES = FIXTURES / "cases/results"


def outcome(*paths, **choices):
    """Return the algorithms, the number of problems, the most runs in a cell, and the winner."""
    (job,) = prepare_jobs(list(paths), **choices)
    summary = job.comparison.summary
    winner = next(iter(job.comparison.controls.values()))
    return sorted(set(summary["algorithm"])), summary["dataset"].nunique(), summary["runs"].max(), winner


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("pooled-sizes.csv", (["Fox", "Hare"], 6, 8, "Fox")),
        ("checkpoints.csv", (["Sprinter", "Stayer"], 6, 5, "Stayer")),
        ("statistics-as-columns.csv", (["statistics-as-columns"], 8, 1, "statistics-as-columns")),
        ("mean-and-variance-columns.csv", (["Fox", "Hare"], 8, 1, "Fox")),
        ("counter-column.csv", (["Fox", "Hare"], 1, 12, "Fox")),
        ("mean-and-std.csv", (["Fox", "Hare", "Owl"], 5, 1, "Fox")),
        ("cec", (["FOX", "HARE"], 3, 5, "FOX")),
        ("sheet-per-problem.xlsx", (["Fox", "Hare"], 3, 6, "Fox")),
        ("runs-across", (["FOX", "HARE"], 3, 4, "FOX")),
        ("with-solution.csv", (["Fox", "Hare"], 2, 4, "Fox")),
    ],
)
def test_made_up_files_need_no_option(name, expected):
    assert outcome(CASES / name) == expected


@pytest.mark.parametrize(
    ("names", "sizes", "cell", "mean"),
    [
        ("result.csv", (3, 40, 10), ("Rastrigin_d4 Population_Size=10", "PSO"), 30.2483),
        ("milestones", (2, 1, 4), ("5", "ICA"), 44.2),
        ("milestones", (2, 1, 4), ("5", "BL-ICA"), 18.0),
        ("rao_one_summary.csv", (1, 60, 1), ("F1_d10", "rao_one_summary"), 1.304648e5),
        ("summary_table_D10.csv", (5, 10, 1), ("3", "DE"), 35),
        ("table_WOA.csv table_MSWOA.csv", (2, 36, 1), ("Rosenbrock", "WOA"), 5.573),
        ("cec17", (3, 3, 51), ("F1", "PPSO"), 239.25),  # as in the organisers' workbook
        ("cec22", (3, 3, 30), ("F1", "DE"), 0),
        ("CEC2017_Dim_10.xlsx", (12, 30, 1), ("1", "PPSO"), 239.25),
        ("finaligdTable_FVEMOA.xlsx", (4, 16, 1), ("DTLZ1 M=5", "FVEMOA"), 0.067325),
        ("tsml", (3, 26, 30), ("BasicMotions", "CIF"), 0.99667),
        ("wingos_details.csv", (4, 3, 3), ("F5", "CMAES"), 2.14232e6),
        ("ioh", (2, 2, 15), ("f1_Sphere", "HillClimber"), 0.00265),
    ],
)
def test_real_files_need_no_option(shared, names, sizes, cell, mean):
    (job,) = prepare_jobs([shared / "cases/public/results" / name for name in names.split()])
    summary = job.comparison.summary.set_index(["dataset", "algorithm"])
    assert (*summary.index.levshape[::-1], summary["runs"].max()) == sizes
    assert summary.loc[cell, "mean"] == pytest.approx(mean, rel=3e-3)
    assert job.comparison.maximise is (names == "tsml")


def test_a_table_of_means_keeps_its_std_and_says_which_tests_need_runs():
    (job,) = prepare_jobs(CASES / "mean-and-std.csv")
    first = job.comparison.summary.iloc[0]
    assert (first["mean"], first["std"]) == (10, 1)
    assert np.isnan(first["best"])
    assert len(job.comparison.holm) == 2
    assert "need the runs themselves" in job.results.reading[-1]


def test_a_convergence_curve_is_not_taken_for_runs(tmp_path):
    def curve(steps):
        (tmp_path / "r.csv").write_text(
            "PSO,DE\n" + "".join(f"{90 / i},{50 + 9 / i}\n" for i in range(1, steps + 1))
        )
        return tmp_path / "r.csv"

    assert outcome(curve(300))[2:] == (1, "PSO")
    with pytest.raises(InputError, match="as in a convergence curve"):
        outcome(curve(30))


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    """Two experiments with other algorithms on the same three functions of CEC 2017."""
    folder = tmp_path_factory.mktemp("cec")
    config = {"runs": 3, "evaluations": 200, "population": 10}
    config["functions"] = [{"suite": "cec2017", "dimension": 10, "only": [1, 3, 4]}]
    metabench.run(config | {"algorithms": ["pso"]}, out=folder / "a", jobs=1, report=False)
    metabench.run(config | {"algorithms": ["de", "pso"], "runs": 4}, out=folder / "b", jobs=1, report=False)
    return folder


def entry(folder, numbers):
    """Write the competition's files for one algorithm, whose final error is the function's number."""
    folder.mkdir()
    for number in numbers:
        np.savetxt(folder / f"FOX_{number}_10.txt", np.outer(np.arange(14, 0, -1), [number] * 3))
    return folder


def errors_of_fox(job):
    return job.comparison.summary.query("algorithm == 'FOX'").set_index("dataset")["mean"].to_dict()


def test_the_organisers_files_are_matched_by_function_and_dimension(ours, tmp_path):
    (job,) = prepare_jobs([ours / "a", entry(tmp_path / "theirs", [1, 3, 30])])
    assert errors_of_fox(job) == {"cec2017_f1_d10": 1, "cec2017_f3_d10": 3, "cec2017_f30_d10": 30}
    assert "numbering is taken to be the first" in " ".join(job.results.reading)


def test_the_two_numberings_of_cec_2017_are_never_mixed(ours, tmp_path):
    paths = [ours / "a", entry(tmp_path / "theirs", [1, 2, 3])]
    with pytest.raises(InputError, match="two numberings"):
        prepare_jobs(paths)
    (job,) = prepare_jobs(paths, suite="cec2017_renumbered")
    assert errors_of_fox(job) == {"cec2017_f1_d10": 1, "cec2017_f3_d10": 2, "cec2017_f4_d10": 3}


def test_another_suite_s_files_are_not_matched(ours, tmp_path):
    with pytest.raises(InputError, match="no problem or algorithm in common"):
        prepare_jobs([ours / "a", entry(tmp_path / "CEC2014", [1, 3])])


@pytest.mark.parametrize(
    ("column", "values", "errors"),
    [
        ("fitness", (150, 400), [50, 100]),
        ("error", (150, 400), [150, 400]),
        ("value", (150, 20), [150, 20]),
        ("value", (150, 400), None),
    ],
)
def test_a_function_s_values_become_errors_as_ours_are(ours, tmp_path, column, values, errors):
    (tmp_path / "FOX.csv").write_text(f"function,dim,{column}\nF1,10,{values[0]}\nF3,10,{values[1]}\n")
    if errors is None:
        with pytest.raises(InputError, match="values or their errors"):
            prepare_jobs([ours / "a", tmp_path / "FOX.csv"])
    else:
        assert list(errors_of_fox(*prepare_jobs([ours / "a", tmp_path / "FOX.csv"])).values()) == errors


def test_two_experiments_keep_their_curves_and_protocol(ours, tmp_path):
    page = report([ours / "a", ours / "b"], out=tmp_path).read_text()
    (job,) = prepare_jobs([ours / "a", ours / "b"], details=True)
    assert set(job.results.details["function", "cec2017_f3_d10"].curves["algorithm"]) == {
        "pso",
        "de",
        "pso (b)",
    }
    assert list(tmp_path.rglob("convergence-evaluations*.png"))
    assert "no convergence curves" not in page
    methods = next(tmp_path.rglob("methods.tex")).read_text()
    assert "a budget of 200 evaluations" in methods
    assert "had 4 runs" in methods


def test_our_runs_are_read_wherever_their_file_is_moved(ours, tmp_path):
    assert outcome(shutil.copy(ours / "b/runs.csv", tmp_path / "edited.csv")) == outcome(ours / "b")


def written(tmp_path, lines):
    path = tmp_path / "table.csv"
    path.write_text("\n".join(lines))
    return path


def test_rows_that_say_they_are_summaries_are_no_runs(tmp_path):
    rows = [
        f"{name},F{problem},{run},{cost + problem + (run == 2)}.5"
        for name, cost in (("Fox", 10), ("Hare", 20))
        for problem in (1, 2)
        for run in (1, 2, 3, "AVG", "STD")
    ]
    assert outcome(written(tmp_path, ["algorithm,problem,ResultId,cost", *rows]))[1:] == (2, 3, "Fox")


def test_repeated_checkpoints_in_any_order_give_only_the_last(tmp_path):
    rows = [
        f"{name},F{problem},{budget},{cost + repeat + 800 / budget}"
        for name, cost in (("Fox", 10), ("Hare", 20))
        for problem in (1, 2)
        for budget in (200, 400, 800)
        for repeat in (0.1, 0.2)
    ]
    assert outcome(written(tmp_path, ["algorithm,problem,budget,loss", *rows]))[1:] == (2, 2, "Fox")


def test_names_with_underscores_between_digits_are_problems(tmp_path):
    path = written(tmp_path, ["instance,Fox,Hare", "100_20_01,1826,1900", "100_20_02,1700,1755"])
    assert outcome(path) == (["Fox", "Hare"], 2, 1, "Fox")


def test_a_corner_that_ends_in_a_colon_names_the_header(tmp_path):
    rows = ["Estimators:,DBA,k-SC,MSM", "Adiac,10,12,15", "Beef,21,25,28", "Car,33,37,31"]
    assert outcome(written(tmp_path, rows)) == (["DBA", "MSM", "k-SC"], 3, 1, "DBA")


def test_columns_that_describe_the_data_are_no_algorithms(tmp_path):
    sizes = [150, 20, 990, 35, 612, 48, 77]
    rows = [f"set{i}x,{size},{i}.5,{i}.9" for i, size in enumerate(sizes, 2)]
    assert outcome(written(tmp_path, ["Dataset,Number of points,Fox,Hare", *rows]))[0] == ["Fox", "Hare"]


def test_tables_that_disagree_on_what_the_algorithms_are_are_refused(tmp_path):
    first = ["algorithm,dataset,value", "a,x,1", "a,y,2", "b,x,3", "b,y,4"]
    with pytest.raises(InputError, match="both algorithms and problems"):
        outcome(written(tmp_path, [*first, "x,a,1", "y,a,2", "x,b,3", "y,b,4"]))


def test_a_word_in_the_first_row_of_values_does_not_make_it_a_header(tmp_path):
    rows = ["algorithm,problem,value", "Fox,bowl,about 2.5", "Fox,bowl,2.6", "Hare,bowl,3.5", "Hare,bowl,3.1"]
    with pytest.raises(InputError, match=r"line 2: 'about 2\.5' is not a number"):
        outcome(written(tmp_path, rows))
