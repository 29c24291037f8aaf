"""Stored runs are used again exactly when they still hold."""

import shutil

import pytest
from helpers import cli, experiment, values

import metabench
from metabench.experiment import provenance

pytestmark = pytest.mark.slow

SEARCH = """\
import glob, os, pathlib, subprocess
import numpy as np
HERE = pathlib.Path(__file__).parent
def search(problem, rng):
    with open(os.environ.get("RUN_LOG", os.devnull), "a") as log:
        log.write("run\\n")
    yield problem.evaluate(problem.sample({rng}, {count}))
"""
ONE_ITERATION = {"algorithms": ["mine.py:search"], "evaluations": None, "iterations": 1}


def plugin(home, count="5", rng="rng"):
    (home / "mine.py").write_text(SEARCH.format(count=count, rng=rng))


UNWATCHED = {
    "an environment variable": "int(os.environ['SIZE'])",
    "a shell script": "int(subprocess.check_output(f'sh {HERE}/size.sh', shell=True))",
    "a globbed folder": "len(glob.glob(f'{HERE}/many/*'))",
}


@pytest.mark.parametrize("source", UNWATCHED)
def test_a_change_that_no_digest_shows_makes_the_runs_again(tmp_path, monkeypatch, capsys, source):
    plugin(tmp_path, UNWATCHED[source])
    (tmp_path / "many").mkdir()
    for size in (5, 7):
        monkeypatch.setenv("SIZE", str(size))
        (tmp_path / "size.sh").write_text(f"echo {size}")
        for number in range(size):
            (tmp_path / f"many/{number}").touch()
        assert experiment(tmp_path, **ONE_ITERATION).runs["evaluations"].tolist() == [size] * 3
    assert "a stored run did not repeat" in capsys.readouterr().err


def test_the_check_costs_one_run_of_each_cell_with_user_code_unless_stored_runs_are_trusted(
    tmp_path, monkeypatch
):
    plugin(tmp_path)
    config = ONE_ITERATION | {"datasets": ["iris", "wine"]}
    first = experiment(tmp_path, **config)
    monkeypatch.setenv("RUN_LOG", str(tmp_path / "log"))
    metabench.run(tmp_path / "study.yaml", out=first.folder, report=False, trust_stored=True)
    assert not (tmp_path / "log").exists()
    assert experiment(tmp_path, **config).runs.equals(first.runs)
    assert (tmp_path / "log").read_text() == "run\n" * 2


def test_code_that_does_not_repeat_stops_the_command_before_anything_is_lost(tmp_path):
    plugin(tmp_path, rng="np.random.default_rng()")
    first = experiment(tmp_path, **ONE_ITERATION)
    with pytest.raises(metabench.InputError, match=r"not repeatable.*`rng`.*--trust-stored"):
        experiment(tmp_path, runs=4, **ONE_ITERATION)
    assert len(list(first.folder.glob("store/*"))) == 3
    cli("run", "study.yaml", "--out", "out", "--no-report", "--trust-stored", cwd=tmp_path)
    resumed = metabench.run(tmp_path / "study.yaml", out=first.folder, report=False, trust_stored=True)
    assert values(resumed)[:3] == values(first) and len(resumed.runs) == 4


def test_runs_whose_file_is_absent_for_one_command_are_left_out_and_come_back(tmp_path):
    plugin(tmp_path, "int((HERE / 'size.txt').read_text())")
    (tmp_path / "size.txt").write_text("5")
    config = ONE_ITERATION | {"algorithms": ["mine.py:search", "mfo"]}
    first = experiment(tmp_path, **config)
    (tmp_path / "size.txt").rename(tmp_path / "away")
    during = experiment(tmp_path, **config)
    assert set(during.runs["algorithm"]) == {"mfo"} and [gap["runs"] for gap in during.missing] == [3]
    (tmp_path / "away").rename(tmp_path / "size.txt")
    assert experiment(tmp_path, **config).runs.equals(first.runs)


def test_a_moved_project_keeps_its_runs_whatever_it_imports_or_reads_elsewhere(tmp_path):
    home = tmp_path / "a" / "project"
    home.mkdir(parents=True)
    (tmp_path / "size.txt").write_text("5")
    plugin(home, f"__import__('scipy.optimize') and int(open({str(tmp_path / 'size.txt')!r}).read())")
    first = experiment(home, **ONE_ITERATION)
    moved = shutil.move(home, tmp_path / "project")
    assert experiment(moved, **ONE_ITERATION).runs.equals(first.runs)


def test_a_project_under_a_system_folder_still_owns_its_files(tmp_path):
    base = tmp_path.parents[-1] / "usr" / "src" / "app"
    assert provenance.is_input(base / "weights.txt", base)
    assert not provenance.is_input("/usr/share/fonts/some.ttf", base)
