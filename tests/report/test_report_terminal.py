"""`metabench stats`: what it writes and what it prints."""

import os
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from made_reports import LONG, function_runs, sweep_runs, view_of
from made_results import PARTITION_SCORES, made_runs, task, wide, write_experiment

from metabench.api.compare import compare
from metabench.api.stats import stats
from metabench.cli.results_display import show, show_brief
from metabench.core.errors import InputError
from metabench.records.results import Results
from metabench.report.cell_tables import cell_tables
from metabench.report.conclusions import claims, headline
from metabench.report.gap_tables import gap_tables
from metabench.report.significance_tables import significance_tables
from metabench.report.table import number

FILES = {
    "summary.csv": "objective dataset algorithm runs best worst mean std median",
    "stats/ranks.csv": "objective group algorithm mean_rank",
    "stats/friedman.csv": "objective group test statistic p_value reject",
    "stats/holm.csv": "objective group control algorithm z p_value threshold p_adjusted reject",
    "stats/wilcoxon.csv": "objective dataset control algorithm p_value p_adjusted a12 outcome",
    "stats/signed_rank.csv": "objective group control algorithm r_plus r_minus p_value",
}


@pytest.fixture
def printed(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")

    def run(runs, *, full=False, measure="value", **manifest):
        (job,) = stats(write_experiment(tmp_path / "study", runs, **manifest), measure=measure)
        show(job.results, job.comparison, full=full)
        return capsys.readouterr().out

    return run


def conclusions(view):
    return [line for claim in claims(view) for line in (claim.text, *claim.caveats)]


def flowed(text):
    return " ".join(text.split())


def test_six_columns_are_enough_for_every_file(tmp_path):
    runs = made_runs()[["objective", "dataset", "group", "algorithm", "run", "value"]]
    runs.to_csv(tmp_path / "runs.csv", index=False)
    stats(tmp_path)
    for name, columns in FILES.items():
        table = pd.read_csv(tmp_path / name)
        assert list(table)[: len(columns.split())] == columns.split()
        assert len(table) and not table["uses_labels"].any()
    assert set(pd.read_csv(tmp_path / "stats/friedman.csv")["test"]) == {"friedman", "iman_davenport"}


def test_where_the_files_go(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first = write_experiment(tmp_path / "tree/a", made_runs(), config={"control": "pso"})
    write_experiment(tmp_path / "tree/b/c", made_runs(algorithms=["x", "y"]).drop(columns="ari"))
    wide([[1, 2], [3, 4]]).to_csv("theirs.csv", index=False)
    assert [job.comparison.controls["sse"] for job in stats("tree", out="out")] == ["pso", "x"]
    assert [job.comparison.controls["sse"] for job in stats("tree", control="Y", out="out")] == [
        "pso",
        "y",
    ]
    assert len(stats("tree", measure="ari")) == 1
    stats("theirs.csv")
    written = {path.parent.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("summary.csv")}
    assert written == {"out/a", "out/b/c", "tree/a/measures/ari", "results/theirs-stats"}
    write_experiment(first, made_runs(runs=2))
    assert not list(first.rglob("summary.csv"))


def test_a_users_own_file_is_not_replaced(tmp_path):
    (write_experiment(tmp_path, made_runs()) / "summary.csv").write_text("mine")
    with pytest.raises(InputError, match="not written by metabench"):
        stats(tmp_path)
    assert (tmp_path / "summary.csv").read_text() == "mine"


def test_stats_imports_neither_matplotlib_nor_numba(tmp_path):
    code = "import sys; from metabench.cli.app import app; app(standalone_mode=False); print(*sys.modules)"
    folder = write_experiment(tmp_path, made_runs(datasets=["Zoë 数据"]))
    ran = subprocess.run(
        [sys.executable, "-c", code, "stats", folder],
        capture_output=True,
        encoding="utf-8",
        check=True,
        env={**os.environ, "PYTHONIOENCODING": "utf-8"},
    )
    assert "Zoë 数据" in ran.stdout
    modules = ran.stdout.splitlines()[-1].split()
    assert "pandas" in modules and not {"matplotlib", "numba"} & set(modules)


def test_many_algorithms_fit_80_columns_with_every_number_whole(printed):
    runs = made_runs(
        datasets=["iris", "w" * 70], algorithms=[f"algorithm_number_{i}" * (1 + i % 2) for i in range(9)]
    )
    text = printed(runs, full=True)
    assert max(map(len, text.splitlines())) <= 80 and "…" not in text
    means = runs.groupby(["dataset", "algorithm"], sort=False)["value"].mean()
    words = text.split()
    for place, mean in enumerate(means):
        assert f"{mean:#.7g}" + "*" * (place % 9 == 0) in words


@given(st.floats(-1e300, 1e300))
def test_a_number_is_short_and_right(value):
    assert float(number(value)) == pytest.approx(value, rel=1e-6, abs=1e-320)
    assert len(number(value)) <= 14


def test_the_default_is_short_and_full_adds_the_rest(printed):
    short, full = printed(made_runs()), printed(made_runs(), full=True)
    for title in ("Mean ranks", "Iman-Davenport", "Holm's", "rank-sum", "signed-rank", "CPU", "best known"):
        assert title in short
    for title in ("Quade", "Finner", "Nemenyi", "Shaffer", "A12", "Hubert", "Mean evaluations"):
        assert title in full and title not in short
    gaps = made_runs().query("algorithm == 'mfo'").set_index("dataset").eval("100 * (value / best_known - 1)")
    gaps = gaps.groupby("dataset").mean()
    assert f"Its largest gap is {gaps.max():.3f}%, on {gaps.idxmax()}." in flowed(short)
    assert "mfo is significantly better than gwo on 3 of 3 datasets, and worse on none." in flowed(short)


def test_rounding_noise_does_not_decide_the_smallest_gap():
    record = 769.9661517669133
    runs = wide([[record, record + 3e-13, record * (1 + 1e-7), 1.5 * record]], best_known=record)
    table, _ = gap_tables(view_of(runs))
    assert [(cell.text, cell.best) for cell in table.rows[0][2:]] == [
        ("0.00000", True),
        ("0.00000", True),
        ("0.00001", False),
        ("50.00000", False),
    ]


def test_what_only_some_experiments_need(printed):
    runs = made_runs(objectives=["rand"]).assign(uses_labels=True)
    runs.loc[runs["algorithm"] == "gwo", "evaluations"] = 1800
    runs.loc[0, "value"] = 76.5
    algorithms = [{"label": "pso", "library": "clypto"}, {"label": "mfo", "title": "MFO"}]
    tasks = [
        task(name, "rand", title="1 - Rand index", uses_labels=True) for name in runs["dataset"].unique()
    ]
    text = flowed(printed(runs, algorithms=algorithms, tasks=tasks, notes=["A note [of] ours :smile:."]))
    for phrase in (
        "Mean evaluations",
        "from 1,000 (MFO) to 1,800 (gwo) evaluations",
        "1 - Rand index (rand)",
        "Hubert",
        "Lowest and highest error",
        "New best known value: MFO reached 76.5 on iris†, where the best known was 77.",
        "pso (clypto)",
        "A note [of] ours :smile:.",
    ):
        assert phrase in text
    assert "k found" in printed(made_runs(), tasks=[task("iris", k="auto")])
    assert "k found" not in printed(made_runs(), tasks=[task("iris", k=3)])
    assert "summarised and not ranked" in flowed(printed(made_runs(), measure="k"))


def test_names_stay_text(printed):
    text = printed(made_runs(datasets=["<b>R&D_50%</b>", "[/red]x", "a\x1b[2Jb"], algorithms=["[bold]", "b"]))
    assert all(name in text for name in ("<b>R&D_50%</b>", "[/red]x", "[bold]")) and "\x1b" not in text


def test_every_table_carries_the_marks_and_says_what_it_lacks():
    runs = made_runs().assign(
        uses_labels=lambda r: r["dataset"] == "iris", stand_in=lambda r: r["dataset"] == "r15"
    )
    view = view_of(
        runs, {"missing": [{"objective": None, "dataset": "spiral", "algorithm": None, "runs": 8}]}
    )
    tables = [*cell_tables(view, signs=True), *significance_tables(view)]
    assert len(tables) >= 18
    for table in tables:
        names = "".join(row[0].text for row in table.rows)
        assert "†" in names and "‡" in names, table.name
        assert re.search("true labels.*Stand-in.*lack spiral", " ".join(table.notes)), table.name


@pytest.mark.parametrize(
    ("values", "control", "sentence"),
    [
        (
            [[1, 2, 3]] * 20,
            "B",
            "By the Holm post-hoc test, B is significantly better than C, and is significantly worse than A.",
        ),
        ([[1, 2, 3]] * 20, "B", "(mean rank 1.00), and B is in place 2 of 3."),
        (
            [[1, 2, 3], [3, 2, 1]],
            "A",
            "3 algorithms share first place over 2 datasets (mean rank 2.00). The Friedman test does not",
        ),
        ([[1, 2, 3], [1, 2, 3], [1, 3, 2]], "A", "tests disagree, so a difference is not established"),
        ([[1, 2]] * 6, "B", "By the Wilcoxon signed-rank test, B is significantly worse than A."),
        ([[1, 2]] * 5, "B", "B does not differ significantly from A."),
        ([[np.nan, 1], [2, 1]], "A", "B has the best mean on d1,"),
        ([[np.nan, 1], [2, np.nan]], "A", "Nothing is ranked."),
    ],
)
def test_the_sentence_says_what_the_tests_found(values, control, sentence):
    assert sentence in headline(view_of(wide(values), control=control))


@given(
    st.lists(
        st.sampled_from([0.0, 1.0, -2.5, 1e-200, 1e200, np.inf, -np.inf, np.nan, None]),
        min_size=12,
        max_size=12,
    )
)
@settings(max_examples=15)
@pytest.mark.filterwarnings("error")
def test_any_mixture_of_odd_values_and_holes_gives_square_tables(values):
    runs = made_runs(datasets=["a", "b"], runs=2).drop(columns=PARTITION_SCORES[2:])
    runs = runs.assign(value=np.array(values, dtype=float))[[value is not None for value in values]]
    assume(runs["value"].notna().any())
    view = view_of(runs)
    assert "nan" not in " ".join(conclusions(view))
    for table in (*cell_tables(view, signs=True), *significance_tables(view)):
        assert {len(row) for row in table.rows} == {len(table.header)}
        assert not any("nan" in cell.text for row in table.rows for cell in row)


def test_the_conclusions_count_the_wins_and_losses():
    runs = made_runs(["a", "b", "c", "d"])
    runs.loc[(runs["dataset"] == "b") & (runs["algorithm"] == "pso"), "value"] *= 0.9
    mfo, gwo = ((runs["dataset"] == "c") & (runs["algorithm"] == name) for name in ("mfo", "gwo"))
    runs.loc[gwo, "value"] = runs["value"][mfo].to_numpy() + 0.01
    assert claims(view_of(runs))[1].text == (
        "mfo has the best mean, alone or tied, on 3 of 4 datasets. By the Wilcoxon rank-sum test, mfo is "
        "significantly better than gwo on 3 of 4 datasets, and worse on none. It is significantly better "
        "than pso on 3 of 4 datasets, and worse on 1."
    )


@pytest.mark.parametrize(
    ("control", "phrase"), [(None, "over all pairs"), ("mfo", "over the control's competitors")]
)
def test_every_legend_of_a_test_names_its_correction(control, phrase):
    view = view_of(made_runs(), control=control)
    tables = {t.name: t for t in (*cell_tables(view, signs=True), *significance_tables(view))}
    for name in ("means", "summary", "holm", "rank-sum", "signed-rank", "finner", "win-tie-loss"):
        assert phrase in " ".join(tables[name].notes), name


@given(st.floats(-1e10, 1e10).filter(lambda value: abs(value) > 1e-300), st.floats(3e-8, 1e-2))
@settings(max_examples=15)
def test_a_value_that_is_not_the_best_never_reads_like_it(value, step):
    (table, *_) = cell_tables(view_of(wide([[value, value + abs(value) * step]])), signs=True)
    _, best, other = table.rows[0]
    assert best.best and not other.best and float(best.text) < float(other.text)


def test_tables_mark_what_makes_a_comparison_uneven():
    runs = made_runs().assign(first_value=1e9, budget_spent=1.0)
    runs["read_points"] = runs["algorithm"] == "mfo"
    runs.loc[runs["algorithm"] == "gwo", "budget_spent"] = 0.1
    runs["lower_bound"] = runs["best_known"] * runs["dataset"].map({"iris": 0.9995, "wine": 0.9})
    repeated = (runs["algorithm"] == "pso") & (runs["dataset"] == "wine")
    runs.loc[repeated, ["value", *PARTITION_SCORES]] = 900.0
    view = view_of(runs, {"config": {"start": "points"}})
    tables = {table.name: table for table in cell_tables(view, signs=True)}
    means = tables["means"]
    assert means.header[1:] == ["mfo¶", "gwo◊", "pso"]
    assert [row[0].text for row in means.rows] == ["iris§", "wine", "r15", "+/=/-", "Mean rank"]
    assert [entry.text for row in means.rows for entry in row if entry.flag] == ["900.00"]
    assert re.search(
        "identical.*lower bound.*Uses the data.*unspent.*from data points", " ".join(means.notes)
    )
    assert [row[-1].text for row in tables["bounds"].rows] == ["0.050", "10.000"]
    assert "On 1 dataset, a lower bound proves that the best known value is within 0.1%" in " ".join(
        conclusions(view)
    )


def test_the_shift_shows_who_leans_to_the_origin_and_its_absence_is_a_warning():
    both = view_of(*function_runs(["leaning", "x", "y"], 2))
    shift = next(table for table in cell_tables(both, signs=True) if table.name == "shift")
    losses = [float(row[1].text) for row in shift.rows]
    assert losses == pytest.approx([6.5, 0, 0], abs=0.15)  # from 1e-8 to 1e-3 and to 1
    text = " ".join(conclusions(both))
    assert re.search(r"powers of ten: 6\.\d for leaning\.", text) and "open to bias" not in text
    assert "open to bias" in " ".join(conclusions(view_of(*function_runs(["a", "b"], 2, suites=["classic"]))))


def test_a_sweep_is_told_by_its_parameters():
    text = " ".join(conclusions(view_of(*sweep_runs())))
    assert "Of the 12 settings of differential_evolution, f = 0.5, cr = 0.9 ranks best" in text
    assert "moves by 9.0 for f, 2.0 for cr" in text


@pytest.mark.parametrize(
    ("algorithms", "datasets", "objectives"),
    [(["a", "b", "c"], 3, 1), (LONG, 30, 1), (LONG, 4, 3), ("ab", 2, 11)],
)
def test_the_brief_form_is_one_screen(algorithms, datasets, objectives, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    runs = made_runs(
        [f"set_{i}" for i in range(datasets)], algorithms, 3, [f"o{i}" for i in range(objectives)]
    )
    show_brief(Results("study", runs), compare(runs))
    text = capsys.readouterr().out
    assert len(text.splitlines()) <= 40 and max(map(len, text.splitlines())) <= 80
    assert f"{algorithms[0]} ranks first over {datasets} datasets" in flowed(text)
    if objectives == 1:
        assert f"{runs['value'][:3].mean():.3f}*" in text
