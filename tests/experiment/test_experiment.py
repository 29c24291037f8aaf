"""A whole experiment: its files, its store, and plug-ins."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import twins
import yaml
from conftest import ROOT
from helpers import cli, dataset, experiment, objective, solved

import metabench
from metabench.api.stats import stats
from metabench.experiment import curves as convergence
from metabench.experiment import store
from metabench.experiment.cells import Provenance, Run
from metabench.experiment.folder import read_results

pytestmark = pytest.mark.slow

PLUGIN = (ROOT / "examples" / "my_algorithm.py").read_text()
SMALL = {
    "runs": 4,
    "population": 8,
    "iterations": 12,
    "algorithms": ["mfo", "hho", "kmeans"],
    "datasets": ["iris", "flame"],
}


def read(path):
    return pd.read_csv(path)


def stamps(folder):
    return {path.name: path.stat().st_mtime_ns for path in (folder / "store").iterdir()}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("experiment")
    (home / "small.yaml").write_text(yaml.safe_dump(SMALL))
    (home / "out.txt").write_text(cli("run", "small.yaml", "--jobs", 2, cwd=home).stdout)
    return home


def test_the_files_agree_with_one_another_and_with_the_data(home):
    folder = home / "results" / "small"
    assert {path.name for path in home.iterdir()} == {"small.yaml", "out.txt", "results"}
    assert max(map(len, (home / "out.txt").read_text().splitlines())) <= 80
    assert "<table" in (folder / "report.html").read_text()
    runs, summary = (
        read(folder / "runs.csv"),
        read(folder / "summary.csv").set_index(["dataset", "algorithm"]),
    )
    assert ",".join(runs).startswith(
        "objective,dataset,group,algorithm,run,seed,value,evaluations,seconds,k,"
    )
    assert len(runs) == runs["seed"].nunique() == len(stamps(folder)) == 24
    for (name, algorithm), cell in runs.groupby(["dataset", "algorithm"]):
        best = cell.loc[cell["value"].idxmin()]
        centres = (
            read(folder / f"centres/distance_sum/{name}.csv")
            .query("algorithm == @algorithm")
            .iloc[:, 2:]
            .to_numpy()
        )
        assert twins.cost("distance_sum", dataset(name).points, centres) == pytest.approx(
            best["value"], rel=1e-12
        )
        assert twins.cost("rand", dataset(name).points, centres, dataset(name).labels) == pytest.approx(
            best["mirkin"]
        )
        curve = read(folder / f"convergence/distance_sum/{name}.csv").query("algorithm == @algorithm")
        statistics = ["mean", "median", "best", "worst"]
        assert curve["iteration"].tolist() == list(range(1, 13))
        assert (curve[statistics].diff()[1:] <= 0).all(axis=None)
        assert curve[statistics].iloc[-1].tolist() == pytest.approx(
            summary.loc[(name, algorithm), statistics].tolist()
        )
        assert curve["evaluations"].iloc[-1] == cell["evaluations"].mean()
        assert curve["mean"].mean() == pytest.approx(cell["curve_mean"].mean())


def test_a_run_can_be_repeated_from_its_seed_alone(home):
    row = read(home / "results/small/runs.csv").iloc[1]
    assert (
        solved("mfo", objective("iris"), 3, row["seed"], population=8, iterations=12).best_value
        == row["value"]
    )


def test_one_worker_and_the_manifests_config_give_the_same_values(home, tmp_path):
    config = json.loads((home / "results/small/manifest.json").read_text())["config"]
    again = metabench.run(config, out=tmp_path, jobs=1, report=False)
    assert again.runs["value"].tolist() == read(home / "results/small/runs.csv")["value"].tolist()
    assert set(again.stats.ranks["group"]) >= {"all"} and len(again.summary) == 6 and not again.missing


def test_stored_runs_are_reused_as_an_experiment_grows_and_shrinks(home, tmp_path):
    folder = shutil.copytree(home / "results/small", tmp_path / "copy")
    before = stamps(folder)
    more = SMALL | {
        "runs": 5,
        "algorithms": ["gwo", *SMALL["algorithms"]],
        "datasets": ["wine", "flame", "iris"],
    }
    assert len(metabench.run(more, out=folder, jobs=1, report=False).runs) == len(stamps(folder)) == 60
    assert before.items() <= stamps(folder).items()
    assert len(metabench.run(SMALL, out=folder, report=False).runs) == 24
    assert len(stamps(folder)) == 60
    assert not list(folder.glob("**/wine.csv")) and not (folder / "report.html").exists()


def test_a_rerun_keeps_edits_and_whatever_still_holds(home, tmp_path):
    folder = shutil.copytree(home / "results/small", tmp_path / "copy")
    metabench.run(home / "small.yaml", out=folder, report=False)
    assert (folder / "report.html").exists() and not list(folder.glob("**/*.edited-*"))
    edited = (folder / "runs.csv").read_text() + "distance_sum,iris,uci,theirs,1,,97.5\n"
    (folder / "runs.csv").write_text(edited)
    assert len(metabench.run(home / "small.yaml", out=folder, report=False).runs) == 24
    assert [path.read_text() for path in folder.glob("**/*.edited-*")] == [edited]
    assert not (folder / "figures").exists()

    (tmp_path / "theirs.csv").write_text("dataset,a,b\nx,1.5,2\ny,3,4\n")
    assert "another experiment" in cli("stats", "theirs.csv", "--out", folder, cwd=tmp_path, status=2).stderr


def test_a_function_brings_the_users_own_modules(tmp_path):
    (tmp_path / "main.py").write_text(
        "import metabench, sizes\n"
        "def guess(problem, rng):\n"
        "    yield problem.evaluate(problem.sample(rng, sizes.count()))\n"
        "config = {'runs': 1, 'iterations': 1, 'algorithms': [guess], 'datasets': ['iris']}\n"
        "print(metabench.run(config, report=False).runs['evaluations'][0])\n"
    )
    for count, stored in ((5, 0), (5, 1), (500, 0)):
        (tmp_path / "sizes.py").write_text(f"def count():\n    return {count}\n")
        done = subprocess.run([sys.executable, "main.py"], cwd=tmp_path, capture_output=True, text=True)
        assert done.stdout.split() == [str(count)] and f"{stored} already stored" in done.stderr


def test_options_write_to_a_folder_of_their_own(tmp_path):
    cli(
        "run",
        "mfo_paper",
        "--runs",
        2,
        "--datasets",
        "iris",
        "--algorithms",
        "mfo",
        "--no-report",
        "--jobs",
        1,
        cwd=tmp_path,
    )
    assert len(read(tmp_path / "results/mfo_paper-custom/runs.csv")) == 2
    assert (tmp_path / "results/mfo_paper-custom/audit.csv").exists()


def test_a_store_from_a_later_release_is_refused_not_overwritten(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "FORMAT", store.FORMAT + 1)
    store.save(tmp_path, "key", Run({"run": 1}, *np.zeros((4, 1)), made_with=Provenance({}, {})))
    monkeypatch.undo()
    with pytest.raises(metabench.InputError, match="later metabench"):
        store.read(tmp_path, "key", 1)


def test_automatic_and_fixed_k_mix_and_label_use_is_marked(tmp_path):
    datasets = ["iris", {"name": "flame", "k": "auto", "k_max": 6, "label_as_feature": True}]
    config = SMALL | {"algorithms": ["mfo", "hfapso"], "objective": ["db", "rand"], "datasets": datasets}
    runs = metabench.run(config, out=tmp_path, jobs=1, report=False).runs
    assert (runs["uses_labels"] == ((runs["objective"] == "rand") | (runs["dataset"] == "flame"))).all()
    assert runs["value"].tolist() == pytest.approx(
        np.where(runs["objective"] == "db", runs["db"], 1 - runs["ri"])
    )
    assert runs.query("dataset == 'flame'")["k"].between(2, 6).all()


def test_editing_a_plugin_or_its_helper_reruns_that_algorithm_alone(tmp_path):
    for name in ("a", "b"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "utils.py").write_text(f"STEP = {0.1 if name == 'a' else 0.0}\n")
        (tmp_path / name / "mine.py").write_text(
            "from utils import STEP\n" + PLUGIN.replace("= 0.1", "= STEP")
        )
    algorithms = [
        f"{tmp_path}/a/mine.py:search",
        {"name": f"{tmp_path}/b/mine.py:search", "label": "still"},
        "mfo",
    ]
    config, folder = SMALL | {"algorithms": algorithms, "datasets": ["iris"]}, tmp_path / "out"

    def moved():
        runs = metabench.run(config, out=folder, jobs=1, report=False).runs
        return (runs["value"] < runs["curve_start"]).groupby(runs["algorithm"]).all().to_dict()

    assert moved() == {"search": True, "still": False, "mfo": True}
    before = stamps(folder)
    (tmp_path / "b/utils.py").write_text("STEP = 0.2\n")
    assert moved() == {"search": True, "still": True, "mfo": True}
    assert before.items() <= stamps(folder).items() and len(stamps(folder)) == 16
    assert not list(tmp_path.glob("**/__pycache__"))


def test_a_function_from_a_notebook_and_a_clypto_rival(tmp_path):
    def climb(problem, rng, tries=3):
        while True:
            problem.evaluate(problem.sample(rng, tries))
            yield

    config = SMALL | {"iterations": None, "evaluations": 203, "algorithms": [climb, "clypto:OriginalPSO"]}
    first, second = (metabench.run(config, out=tmp_path / str(n), jobs=n, report=False).runs for n in (1, 2))
    assert set(first["algorithm"]) == {"climb", "clypto:OriginalPSO"} and set(first["evaluations"]) == {203}
    assert first["value"].tolist() == second["value"].tolist() and first["value"].is_unique
    assert read(tmp_path / "1/convergence/distance_sum/iris.csv")["evaluations"].iloc[-1] == 203


def test_curves_and_targets_of_a_known_run():
    run = Run(
        {"evaluations": 25},
        None,
        np.array([1, 12, 24]),
        np.array([9.0, 1.5, 1.0]),
        np.array([[1, 10], [2, 20]]),
    )
    assert convergence.curve(run, np.arange(1, 5), True).tolist() == [
        [1, 2, 3, 4],
        [10, 20, 25, 25],
        [9, 1.5, 1, 1],
    ]
    assert convergence.curve(run, np.array([11, 12, 99]), False).tolist() == [
        [1, 1, 2],
        [11, 12, 99],
        [9, 1.5, 1],
    ]
    hits = convergence.first_hits([run], 1.0)
    assert hits.tolist() == [12 if gap >= 0.5 else 24 for gap in convergence.TARGETS]
    assert convergence.ecdf(hits, 25).set_index("evaluations")["share"][[11, 12, 24]].tolist() == [
        0,
        2 / 21,
        1,
    ]
    curves = np.random.default_rng(0).random((6, 3, 4))
    quantiles = convergence.summarise(curves)[["best", "q25", "median", "q75", "worst"]]
    np.testing.assert_allclose(quantiles.T, np.quantile(curves[:, 2], [0, 0.25, 0.5, 0.75, 1], axis=0))


def test_a_long_run_marks_the_iterations_of_the_grid():
    run = solved("random_search", objective("iris"), 3, population=1, iterations=12_340)
    assert [iteration for iteration, _ in run.marks.tolist()] == convergence.iteration_grid(12_340).tolist()
    assert len(run.marks) == 10_234


def test_the_results_in_memory_are_those_that_the_folder_holds(tmp_path):
    """`run` hands its results straight to the statistics, and `stats` reads them from the files."""
    functions = [{"suite": "classic", "only": [1], "dimension": 3}]
    done = experiment(tmp_path, algorithms=["mfo", "gwo"], functions=functions)
    read = read_results(done.folder)
    assert read.manifest == done.results.manifest
    pd.testing.assert_frame_equal(read.runs, done.results.runs, check_dtype=False, check_exact=True)
    written = {path: path.read_bytes() for path in done.folder.rglob("*.csv")}
    stats(done.folder)
    assert {path: path.read_bytes() for path in done.folder.rglob("*.csv")} == written


def test_a_number_of_clusters_other_than_the_classes_is_announced(tmp_path, capsys):
    experiment(tmp_path, datasets=["iris", {"name": "glass", "k": 7}], runs=1)
    iris, glass = capsys.readouterr().err.splitlines()[:2]
    assert iris.endswith("with 3 classes") and glass.endswith("with 6 classes; k = 7")
