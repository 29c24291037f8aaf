"""Real processes, really disturbed. No finished run is lost, and a rerun equals an undisturbed experiment."""

import json
import os
import random
import resource
import shutil
import signal
import sys
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest
import yaml
from helpers import COMMAND, cli

from metabench.core.compiler_cache import cache_folder

pytestmark = pytest.mark.slow

# `slow` takes long enough to be disturbed, and its values do not depend on time.
PLUGINS = """
import ctypes, os, sys, time
import numpy as np

def slow(problem, rng):
    time.sleep(float(os.environ.get("PAUSE", 0)))
    while True:
        problem.evaluate(problem.sample(rng, 5))
        yield

def raises(problem, rng):
    yield 1 / 0

def sometimes(problem, rng):
    print("chatter on standard output")
    if rng.random() < 0.5:
        sys.exit("not today")
    yield from slow(problem, rng)

def crashes(problem, rng):
    yield ctypes.string_at(0)

def vanishes(problem, rng):
    yield os._exit(0)

def nan(problem, rng):
    yield problem.evaluate(problem.sample(rng, 5) * np.nan)

def hangs(problem, rng):
    yield sum(range(10**15))  # never lets go of the interpreter
"""
CONFIG = {
    "runs": 8,
    "population": 8,
    "iterations": 20,
    "algorithms": ["mfo", "mine.py:slow"],
    "datasets": ["iris", {"path": "points.csv", "k": 2}],
}
POINTS = "x,y\n0.5,1.5\n0.7,1.1\n2.5,3.1\n7.2,0.4\n6.9,0.8\n"
RUN = ("run", "study.yaml", "--no-report", "--out", "out")
SLOWLY = os.environ | {"PAUSE": "0.25"}


def prepare(folder, **changes):
    (folder / "study.yaml").write_text(yaml.safe_dump(CONFIG | changes))
    (folder / "mine.py").write_text(PLUGINS)
    (folder / "points.csv").write_text(POINTS)
    return folder


def outcome(home):
    """All that must not depend on how the experiment went."""
    tables = {str(path.relative_to(home)): pd.read_csv(path, dtype=str) for path in home.glob("out/**/*.csv")}
    return {name: table.filter(regex="^(?!.*seconds)").to_csv() for name, table in tables.items()}


def stored(home):
    return {path.name: path.stat().st_mtime_ns for path in home.glob("out/store/*.npz")}


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def all_gone(processes):
    def gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return lambda: all(map(gone, processes))


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    home = prepare(tmp_path_factory.mktemp("undisturbed"))
    cli(*RUN, "--jobs", 1, cwd=home)
    assert len(outcome(home)) > 10
    return home


@pytest.fixture
def home(tmp_path):
    return prepare(tmp_path)


@pytest.fixture
def again(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "again")


@pytest.fixture
def start():
    """Start a process; whatever is left of it goes when the test ends."""
    started = []

    def begin(command, cwd, env=SLOWLY):
        with (cwd / f"log{len(started)}").open("w") as log:
            process = psutil.Popen(
                command,
                cwd=cwd,
                env=env,
                stdout=log,
                stderr=log,
                start_new_session=True,
                # As at a terminal. If the tests are a shell's background job, they inherit "ignore".
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
        started.append(process)
        return process

    yield begin
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def under_way(start, home, *options, runs=1):
    parent = start([*COMMAND, *RUN, "--jobs", "2", *options], home)
    wait_for(lambda: len(stored(home)) >= runs or parent.poll() is not None)
    return parent


def test_the_parent_killed_at_random_moments(finished, home, start):
    rng, kept = random.Random(1), {}
    for runs in (rng.randint(1, 9), rng.randint(10, 22), 32, 32):  # the last ones fall among the tables
        parent = under_way(start, home, runs=runs)
        if len(kept) == 32:
            wait_for(lambda parent=parent: (home / "out/runs.csv").exists() or parent.poll() is not None)
        workers = parent.children()
        time.sleep(rng.random() / 20)
        parent.kill()
        parent.wait()
        wait_for(all_gone(workers))
        assert kept.items() <= stored(home).items()
        assert outcome(home).items() <= outcome(finished).items()
        kept = stored(home)
    cli(*RUN, cwd=home)
    assert stored(home) == kept
    assert outcome(home) == outcome(finished)


@pytest.mark.parametrize(("sign", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, -signal.SIGTERM)])
def test_an_interrupt_leaves_no_worker(finished, home, start, sign, status):
    parent = under_way(start, home, runs=3)
    workers = parent.children()
    os.killpg(parent.pid, sign)
    assert parent.wait(60) == status and len(workers) == 2
    wait_for(all_gone(workers))
    assert "Traceback" not in (home / "log0").read_text()
    assert f"{len(stored(home))} already stored" in cli(*RUN, cwd=home).stderr
    assert outcome(home) == outcome(finished)


def test_a_killed_worker_is_replaced(finished, home, start):
    parent = under_way(start, home)
    for worker in parent.children():
        worker.kill()
    assert parent.wait(120) == 0
    assert outcome(home) == outcome(finished)


def test_a_second_command_is_kept_out_of_the_folder(finished, home, start):
    parent = under_way(start, home)
    parent.suspend()
    assert "Another metabench command" in cli(*RUN, "--seed", 5, cwd=home, status=2).stderr
    parent.resume()
    assert parent.wait(120) == 0
    assert outcome(home) == outcome(finished)


def test_failing_plugins_stop_no_other_run(finished, tmp_path):
    bad = ["raises", "crashes", "vanishes", "nan", "hangs"]
    algorithms = [*(f"mine.py:{name}" for name in bad), "mfo"]
    home = prepare(tmp_path, algorithms=algorithms, datasets=["iris"], runs=1, time_limit=2)
    done = cli(*RUN, "--jobs", 2, cwd=home, status=1)
    reasons = {
        gap["algorithm"]: gap["reason"]
        for gap in json.loads((home / "out/manifest.json").read_text())["missing"]
    }
    for name, word in zip(
        bad, ["ZeroDivisionError", "Segmentation fault", "crashed", "NaN", "time limit of 2 s"], strict=True
    ):
        assert word in reasons[name]
        assert name in done.stdout  # the tables say what they lack
    assert "yield 1 / 0" in done.stderr and "in hangs" in done.stderr and "in crashes" in done.stderr
    assert "problem.py" not in done.stderr and "worker.py" not in done.stderr
    assert (
        pd.read_csv(home / "out/runs.csv")["value"].tolist()
        == pd.read_csv(finished / "out/runs.csv")["value"][:1].tolist()
    )
    assert len(stored(home)) == 1


def test_some_runs_of_a_cell_fail(tmp_path):
    home = prepare(tmp_path, algorithms=["mine.py:sometimes"], datasets=["iris"])
    done = cli(*RUN, "--jobs", 1, cwd=home, status=1)
    (gap,) = json.loads((home / "out/manifest.json").read_text())["missing"]
    assert 0 < gap["runs"] < 8 and pd.read_csv(home / "out/summary.csv")["runs"].tolist() == [8 - gap["runs"]]
    assert "chatter" in done.stderr and "chatter" not in done.stdout


@pytest.mark.parametrize("others", [[], ["mfo"]])
def test_a_rerun_in_which_every_run_fails_keeps_the_good_tables(finished, again, others):
    prepare(again, algorithms=[*others, "mine.py:slow"])
    (again / "mine.py").write_text(PLUGINS.replace("time.sleep", "time.slepe"))
    assert "are still those of the experiment before" in cli(*RUN, "--jobs", 1, cwd=again, status=1).stderr
    assert outcome(again) == outcome(finished) and stored(again) == stored(finished)


@pytest.mark.parametrize("room", [500, 6000], ids=["for a run", "for the tables"])
def test_no_room_on_the_disk(finished, home, room):
    """The system refuses to let any file grow past a size, as a full disk does."""
    done = cli(
        *RUN,
        "--jobs",
        1,
        cwd=home,
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert "File too large" in done.stderr and "Traceback" not in done.stderr
    assert len(stored(home)) == (32 if room == 6000 else 0)
    assert outcome(home).items() <= outcome(finished).items() and not list(home.glob("**/*.part"))
    cli(*RUN, "--jobs", 1, cwd=home)
    assert outcome(home) == outcome(finished)


def test_damaged_stored_runs_are_made_again(finished, again):
    cut, empty, flipped, misplaced, other, *_ = sorted(again.glob("out/store/*"))
    cut.write_bytes(cut.read_bytes()[:700])
    empty.write_bytes(b"")
    flipped.write_bytes(flipped.read_bytes()[:200] + b"oops" + flipped.read_bytes()[204:])
    shutil.copy(other, misplaced)
    assert "28 already stored" in cli(*RUN, "--jobs", 1, cwd=again).stderr
    assert outcome(again) == outcome(finished)


@pytest.mark.parametrize("fault", ["damaged", "unwritable"])
def test_a_faulty_compiler_cache(finished, home, fault):
    cache = home / "cache"
    if fault == "unwritable":
        cache.write_text("a file, so that not even root can make a folder here")
    else:
        shutil.copytree(cache_folder(), cache / cache_folder().name, ignore=shutil.ignore_patterns("*.tmp.*"))
        paths = [*cache.glob("**/mfo.*.nbi"), *cache.glob("**/problem.*.nbc")]
        assert len(paths) >= 2
        for path in paths:
            path.write_bytes(path.read_bytes()[:40])
    cli(*RUN, "--jobs", 1, cwd=home, env=os.environ | {"NUMBA_CACHE_DIR": str(cache)})
    assert outcome(home) == outcome(finished)


@pytest.mark.parametrize("edit", ["data", "config"])
def test_an_edit_between_runs_is_never_served_stale(finished, again, tmp_path, edit):
    changes = {"population": 9} if edit == "config" else {}
    for folder in (again, tmp_path):
        prepare(folder, **changes)
        (folder / "points.csv").write_text(POINTS.replace("7.2", "7.3" if edit == "data" else "7.2"))
    assert f"{16 * (edit == 'data')} already stored" in cli(*RUN, "--jobs", 1, cwd=again).stderr
    cli(*RUN, "--jobs", 1, cwd=tmp_path)
    assert outcome(again) == outcome(tmp_path) != outcome(finished)


def test_a_users_own_files_in_the_folder_are_safe(finished, home):
    mine = [home / "out" / name for name in ("summary.csv", "notes.txt", "stats/mine.txt", "store/mine.txt")]
    for path in mine:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    assert "summary.csv exists, and was not written by metabench" in cli(*RUN, cwd=home, status=2).stderr
    assert not stored(home) and mine[0].read_text() == "mine"
    mine.pop(0).unlink()
    for _ in range(2):
        cli(*RUN, "--jobs", 1, cwd=home)
    assert [path.read_text() for path in mine] == ["mine"] * 3
    assert outcome(home) == outcome(finished)


def test_a_corrupt_download_stops_no_other_dataset(tmp_path):
    home = prepare(tmp_path, datasets=["r15", "iris"], runs=2)
    (home / "data").mkdir()
    (home / "data/r15.data.gz").write_bytes(b"cut short")
    done = cli(*RUN, "--jobs", 1, cwd=home, status=1, env=os.environ | {"METABENCH_DATA": str(home / "data")})
    assert "r15.data.gz" in done.stderr and "r15" in done.stdout
    assert set(pd.read_csv(home / "out/runs.csv")["dataset"]) == {"iris"}


@pytest.mark.parametrize("lose_one", [False, True])
def test_a_dask_cluster_gives_the_same_values(finished, home, start, tmp_path_factory, lose_one):
    elsewhere, dask = tmp_path_factory.mktemp("cluster"), str(Path(sys.executable).with_name("dask"))
    local = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        "scheduler.json",
    ]
    start([dask, "scheduler", "--port", "0", *local], elsewhere)
    workers = [
        start([dask, "worker", "--nthreads", "1", "--local-directory", ".", *local], elsewhere)
        for _ in range(2)
    ]
    wait_for(lambda: (elsewhere / "log0").read_text().count("Starting worker compute stream") == 2)
    address = json.loads((elsewhere / "scheduler.json").read_text())["address"]

    parent = start([*COMMAND, *RUN, "--scheduler", address], home)
    wait_for(lambda: "to make" in (home / "log3").read_text() or parent.poll() is not None)
    for name in ("mine.py", "points.csv"):  # the workers cannot be reading them from a shared disk
        (home / name).unlink()
    wait_for(lambda: len(stored(home)) >= 3 or parent.poll() is not None)
    ours = [
        p
        for worker in workers
        for p in worker.children(recursive=True)
        if "metabench.experiment.worker_main" in p.cmdline()
    ]
    assert ours and not parent.children()
    if lose_one:
        os.killpg(workers[0].pid, signal.SIGKILL)
    assert parent.wait(120) == 0, (home / "log3").read_text()
    assert outcome(home) == outcome(finished)
    wait_for(all_gone(ours))
