"""Stored results open in every later release, and their runs are kept wherever they would repeat."""

import json
import shutil
from importlib.metadata import version

import pandas as pd
import pytest
from conftest import FIXTURES
from helpers import cli, experiment, values

import metabench
from metabench.experiment import store
from metabench.experiment.cells import Provenance

pytestmark = pytest.mark.slow


def run_again(folder):
    config = json.loads((folder / "manifest.json").read_text())["config"]
    return metabench.run(config, out=folder, jobs=1, report=False).runs


def read(folder):
    return pd.read_csv(folder / "runs.csv")


@pytest.mark.parametrize("name", ["format1", "format2", "format3"])
def test_a_stored_experiment_opens_whole(tmp_path, name):
    folder = shutil.copytree(FIXTURES / name, tmp_path / "old")
    expected = read(folder)
    (folder / "runs.csv").unlink()
    cli("report", folder, cwd=tmp_path)  # rebuilds from the store
    pd.testing.assert_frame_equal(read(folder)[list(expected)], expected)
    assert list(folder.glob("figures/*/clusters*.png"))


@pytest.mark.parametrize("name", ["format1", "format2", "format3"])
def test_running_its_config_again_keeps_its_runs(tmp_path, capsys, name):
    folder = shutil.copytree(FIXTURES / name, tmp_path / "old")
    expected, runs = read(folder), run_again(folder)
    assert f"{len(expected)} already stored, 0 to make" in capsys.readouterr().err
    for column in ("seed", "value", "seconds"):
        assert runs[column].tolist() == expected[column].tolist()
    assert runs["purity"].dropna().between(0.3, 1).sum() >= 4 and not (folder / "points").exists()
    run_again(folder)
    assert "trial" not in capsys.readouterr().err


@pytest.mark.parametrize("edited", [False, True])
def test_of_a_killed_format_1_experiment_what_still_holds_is_kept(tmp_path, capsys, edited):
    """Its `fa` was another algorithm, and a plug-in spoiled the points for its mfo's first run."""
    home = shutil.copytree(FIXTURES / "format1-store", tmp_path / "home")
    manifest = json.loads((FIXTURES / "format1/manifest.json").read_text())
    (home / "out/manifest.json").write_text(json.dumps({"versions": manifest["versions"]}))
    (home / "out/written.json").write_text('{"metabench": {"about": {"manifest.json": ""}}}')
    before = {
        (run.row["algorithm"], number): run.row
        for key, numbers in store.contents(home / "out").items()
        for number in numbers
        if (run := store.read(home / "out", key, number))
    }
    if edited:
        (home / "mine.py").write_text(
            (home / "mine.py").read_text() + "# a change that need not show in run 1\n"
        )
    runs = metabench.run(home / "study.yaml", out=home / "out", jobs=1, report=False).runs
    kept = {
        (r.algorithm, r.run) for r in runs.itertuples() if r.seconds == before[r.algorithm, r.run]["seconds"]
    }
    assert kept == {("mfo", 2)} | (set() if edited else {("search", 1), ("search", 2)})
    assert runs["value"].tolist() == values(
        metabench.run(home / "study.yaml", out=tmp_path / "new", report=False)
    )
    said = capsys.readouterr().err
    assert "Making runs of fa again" in said and ("Making runs of search again" in said) == edited


def test_another_version_gets_one_trial_run(tmp_path, capsys):
    first = experiment(tmp_path, algorithms=["mfo", "gwo"])
    for cell in json.loads((first.folder / "manifest.json").read_text())["cells"]:
        for number in (1, 2, 3):
            run = store.read(first.folder, cell["key"], number)
            if cell["algorithm"] == "gwo":
                run = run._replace(row=run.row | {"value": 1.0}, improved_to=run.improved_to / 2)
            store.save(first.folder, cell["key"], run._replace(made_with=Provenance({"numpy": "1.0"}, {})))
    second = experiment(tmp_path, algorithms=["mfo", "gwo"])
    said = " ".join(capsys.readouterr().err.split())
    assert "Keeping the runs of mfo: numpy was 1.0 and is" in said and "of gwo again: numpy was 1.0" in said
    assert values(second) == values(first)
    assert (second.runs["seconds"] == first.runs["seconds"]).tolist() == [True] * 3 + [False] * 3
    assert len(list(first.folder.glob("store/outdated/*"))) == 3


def test_a_library_that_a_plugin_imports_is_noted_with_its_version(tmp_path):
    (tmp_path / "mine.py").write_text(
        "def search(problem, rng):\n    import markupsafe\n"
        "    yield problem.evaluate(problem.sample(rng, 5))\n"
    )
    folder = experiment(tmp_path, algorithms=["mine.py:search"], runs=1).folder
    (key,) = store.contents(folder)
    assert store.read(folder, key, 1).made_with.versions["markupsafe"] == version("markupsafe")


@pytest.mark.parametrize("changed", ["a score", "the labels"])
def test_runs_are_not_kept_once_an_upgrade_has_changed_their_scores(tmp_path, capsys, changed):
    """The search still finds the same value, and only what is worked out from its solution differs."""
    first = experiment(tmp_path)
    (key,) = store.contents(first.folder)
    for number in (1, 2, 3):
        run = store.read(first.folder, key, number)
        if changed == "a score":
            run = run._replace(row=run.row | {"ari": run.row["ari"] - 0.01})
        else:
            run = run._replace(labels=run.labels[::-1].copy())
        store.save(first.folder, key, run._replace(made_with=Provenance({"numpy": "1.0"}, {})))
    capsys.readouterr()
    second = experiment(tmp_path)
    assert "Making runs of mfo again" in capsys.readouterr().err
    assert second.runs["ari"].tolist() == first.runs["ari"].tolist()
    assert not (second.runs["seconds"] == first.runs["seconds"]).any()
