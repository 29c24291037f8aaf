"""A run depends on its seed, settings, data and code, and on nothing else."""

import json
import os
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
from helpers import dataset, experiment, objective, solved, values

import metabench
from metabench.experiment import sources

pytestmark = pytest.mark.slow

GUESS = "    while True:\n        problem.evaluate(problem.sample({rng}, {count}))\n        yield\n"


def plugin(home, before="", inside="", rng="rng", count="5", name="mine.py"):
    body = "".join(f"    {line}\n" for line in inside.splitlines()) + GUESS.format(rng=rng, count=count)
    (home / name).write_text(f"import numpy as np\n{before}\ndef search(problem, rng):\n{body}")
    return f"{name}:search"


@pytest.mark.parametrize(
    "slip",
    [
        "problem.points.setflags(write=True)",
        "problem.points.base.setflags(write=True)",
        "problem.points = problem.points - 1",
        "problem.evaluations = 0",
        "problem.iterations = 0",
        "problem.max_evaluations = 10**6",
        "problem.best_value = 0.0",
    ],
)
def test_an_algorithm_cannot_change_the_points_or_the_counts(slip):
    def search(problem, rng):
        exec(slip)
        yield problem.evaluate(problem.sample(rng, 5))

    with pytest.raises((AttributeError, ValueError)):
        solved(search, objective("iris"), 3, evaluations=10)


def test_what_a_plugin_does_to_its_process_reaches_no_other_algorithm(tmp_path):
    meddler = plugin(tmp_path, inside="from metabench.algorithms import mfo\nmfo.flame_count = lambda *_: 1")
    done = experiment(tmp_path, algorithms=[meddler, "mfo"], datasets=["iris", "flame"])
    for run in done.runs.query("algorithm == 'mfo'").itertuples():
        alone = solved(
            "mfo",
            objective(run.dataset),
            dataset(run.dataset).classes,
            run.seed,
            population=8,
            evaluations=80,
        )
        assert alone.best_value == run.value


def test_no_module_state_carries_from_run_to_run(tmp_path):
    (tmp_path / "state.py").write_text("import numpy as np\nRNG = np.random.default_rng(42)\n")
    compiled = "import numba\n@numba.njit\ndef draw():\n    return np.random.randint(10**9)"
    algorithms = [
        {"name": plugin(tmp_path, "RNG = np.random.default_rng(42)", rng="RNG"), "label": "own"},
        {"name": plugin(tmp_path, "from state import RNG", rng="RNG", name="b.py"), "label": "helper"},
        {
            "name": plugin(tmp_path, compiled, rng="np.random.default_rng(draw())", name="c.py"),
            "label": "njit",
        },
    ]
    experiment(tmp_path, algorithms=algorithms, runs=2)
    resumed = experiment(tmp_path, algorithms=algorithms, runs=4)
    assert len({*values(resumed, "own"), *values(resumed, "helper")}) == 1
    assert resumed.summary["identical"].tolist() == [True, True, False]
    assert values(resumed, "njit") == values(experiment(tmp_path, "whole", algorithms=algorithms[2:], runs=4))


BY_PATH = "import sys, pathlib\nHERE = pathlib.Path(__file__).parent\n"
REACHED = {
    "sys.path": (BY_PATH + "sys.path.insert(0, str(HERE / 'lib'))\nimport size", "", "size.N"),
    "lazily": (BY_PATH, "sys.path.insert(0, str(HERE / 'lib'))\nsize = __import__('size')", "size.N"),
    "as data": (BY_PATH, "text = (HERE / 'lib/size.py').read_text()", "int(text[4:])"),
}


@pytest.mark.parametrize("way", REACHED)
def test_an_edit_to_whatever_was_read_makes_the_runs_again(tmp_path, capsys, way):
    before, inside, count = REACHED[way]
    (tmp_path / "lib").mkdir()
    config = {
        "algorithms": [plugin(tmp_path, before, inside, count=count)],
        "evaluations": None,
        "iterations": 1,
    }
    for size, runs, stored in ((5, 2, 0), (5, 2, 2), (7, 3, 0)):
        (tmp_path / "lib/size.py").write_text(f"N = {size}")
        assert experiment(tmp_path, runs=runs, **config).runs["evaluations"].tolist() == [size] * runs
        assert f"{stored} already stored" in capsys.readouterr().err
    assert not list(tmp_path.glob("**/__pycache__")) and "size" not in sys.modules


def test_an_edit_during_the_experiment_leaves_no_mixed_cell(tmp_path):
    (tmp_path / "size.txt").write_text("5")
    edit = "import os\nN = int((HERE / 'size.txt').read_text())\nos.system(f'echo 7 > {HERE}/size.txt')"
    mine = plugin(tmp_path, BY_PATH, edit, count="N")
    done = experiment(tmp_path, algorithms=[mine], evaluations=None, iterations=1)
    assert done.runs["evaluations"].tolist() == [7, 7, 7]


CHILD = "[sys.executable, '-c', 'import time; time.sleep(100)']"


@pytest.mark.parametrize(
    ("start", "fails"),
    [
        (f"child = subprocess.Popen({CHILD}, start_new_session=True)\nnote(child.pid)\nchild.wait()", True),
        (
            "child = multiprocessing.Process(target=time.sleep, args=(100,))\n"
            "child.start()\nnote(child.pid)\nchild.join()",
            True,
        ),
        (f"note(subprocess.Popen({CHILD}).pid)", False),
    ],
    ids=["waited for", "forked", "left behind"],
)
def test_a_plugins_child_ends_with_its_run(tmp_path, start, fails):
    note = "import multiprocessing, subprocess, time\nnote = lambda pid: (HERE / 'pid').write_text(str(pid))"
    done = experiment(
        tmp_path,
        algorithms=[plugin(tmp_path, BY_PATH + note, start)],
        runs=1,
        time_limit=1 if fails else None,
    )
    assert ["time limit" in gap["reason"] for gap in done.missing] == ([True] if fails else [])
    assert ends(int((tmp_path / "pid").read_text()))


def ends(pid):
    for _ in range(2000):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.01)
    return False


def test_a_plugins_child_ends_when_the_command_is_killed(tmp_path):
    start = f"(HERE / 'pid').write_text(str(subprocess.Popen({CHILD}).pid))\nsum(range(10**15))"
    mine = plugin(tmp_path, BY_PATH + "import subprocess", start)
    (tmp_path / "c.yaml").write_text(f"iterations: 1\nruns: 1\ndatasets: iris\nalgorithms: {mine}")
    parent, pid = (
        subprocess.Popen([sys.executable, "-m", "metabench", "run", "c.yaml"], cwd=tmp_path),
        tmp_path / "pid",
    )
    while not (pid.exists() and pid.read_text()) and parent.poll() is None:
        time.sleep(0.02)
    parent.kill()
    parent.wait()
    assert ends(int(pid.read_text()))


def test_a_childs_cpu_time_counts(tmp_path):
    burn = "import time\\nwhile time.process_time() < 0.3: pass"
    mine = plugin(tmp_path, "import subprocess, sys", f"subprocess.run([sys.executable, '-c', '{burn}'])")
    assert experiment(tmp_path, algorithms=[mine], runs=1).runs["seconds"][0] >= 0.28


FROM_PYTHON = """
import dataclasses, numba
from metabench.experiment import sources
@dataclasses.dataclass
class Step:
    size: float = {size}
@numba.njit
def twice(x):
    return {factor} * x
def search(problem, rng):
    yield twice(Step().size) if "a" in {{"a", "b", "c", "d"}} else None
print(sources.find(search).digest)
"""


def test_a_functions_digest_is_the_same_in_every_process_until_it_is_edited():
    def digest(seed, blank="", size=0.1, factor=2):
        script = blank + FROM_PYTHON.format(size=size, factor=factor)
        return subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}
        )

    first = digest("1")
    assert first == digest("2", blank="\n\n")
    assert len({first, digest("1", size=0.2), digest("1", factor=3)}) == 3


def test_the_estimator_calls_the_function_itself_and_leaves_the_global_generator():
    calls = []

    def search(problem, rng):
        calls.append(problem.evaluate(problem.sample(rng, 5)).min())

    np.random.seed(3)
    fitted = metabench.MetaheuristicClustering(3, algorithm=search, random_state=0).fit(
        dataset("iris").points
    )
    assert calls == [fitted.objective_] and np.random.random() == np.random.RandomState(3).random()


def test_loading_a_plugin_leaves_the_callers_modules_and_path(tmp_path):
    (tmp_path / "helpers.py").write_text("OURS = False\n")
    before = sys.modules["helpers"], sys.path[:]
    code = sources.find(
        plugin(tmp_path, "import sys\nsys.path.append('/nowhere')\nfrom helpers import OURS"), tmp_path
    )
    assert "helpers" in code.files and (sys.modules["helpers"], sys.path) == before


def test_results_hold_no_rows_and_no_absolute_paths(tmp_path):
    home = tmp_path / "private folder"
    home.mkdir()
    rows = np.random.default_rng(0).normal(size=(40, 2)).round(7)
    np.savetxt(home / "secret.csv", rows, "%.7f", ",", header="x,y", comments="")
    lost = plugin(home, inside=f"open({str(home / 'absent.txt')!r})", name="lost.py")
    algorithms = [{"name": str(home / lost), "label": "lost"}, str(home / plugin(home)), "mfo"]
    config = {
        "runs": 2,
        "evaluations": 50,
        "algorithms": algorithms,
        "datasets": [{"path": home / "secret.csv", "k": 2}],
    }
    folder = metabench.run(config, out=tmp_path / "out", jobs=1).folder
    text = "".join(path.read_bytes().decode("latin-1") for path in folder.rglob("*") if path.is_file())
    assert "private folder" not in text and str(tmp_path) not in text and "absent.txt" in text
    assert not any(
        f"{abs(value):.7f}".rstrip("0") in text for value in rows[np.abs(rows).max(axis=1) < 1].ravel()
    )
    assert list(folder.glob("figures/*/clusters*.png"))
    assert json.loads((folder / "manifest.json").read_text())["config"]["datasets"][0]["path"] == "secret.csv"


def test_dictionaries_without_a_name_keep_their_own_tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config = {"runs": 1, "evaluations": 50, "algorithms": ["mfo"], "datasets": ["iris"]}
    changes = ({}, {"datasets": ["flame"]}, {"runs": 2})
    first, other, longer = (metabench.run(config | change, jobs=1, report=False).folder for change in changes)
    assert first == longer != other and "flame" in (other / "runs.csv").read_text()


def write(home, files):
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)


def test_an_algorithm_and_an_objective_each_keep_their_own_modules(tmp_path):
    lazily = "def search(problem, rng):\n    from utils import N\n"
    lazily += "    yield problem.evaluate(problem.sample(rng, N))\n"
    constant = "def f(points, centres):\n    from utils import N\n    return N\n"
    write(
        tmp_path, {"a/mine.py": lazily, "a/utils.py": "N = 3", "b/mine.py": constant, "b/utils.py": "N = 7"}
    )
    runs = experiment(tmp_path, algorithms=["a/mine.py:search"], objective="b/mine.py:f", runs=2).runs
    assert runs[["evaluations", "value"]].to_numpy().tolist() == [[3, 7]] * 2


def test_a_plugin_may_lie_in_a_package_and_spawn_processes(tmp_path):
    search = "def search(problem, rng):\n    yield problem.evaluate(problem.sample(rng, {}))\n"
    spawning = "import multiprocessing\ndef twice(x):\n    return 2 * x\ndef count():\n"
    spawning += "    with multiprocessing.get_context('spawn').Pool(1) as pool:\n"
    spawning += "        return pool.apply(twice, [3])\n"
    files = {
        "pkg/__init__.py": "",
        "pkg/ops.py": "N = 4",
        "pkg/near.py": "from .ops import N\n" + search.format("N"),
        "pkg/far.py": "from pkg.ops import N\n" + search.format("N + 1"),
        "spawning.py": spawning + search.format("count()"),
    }
    write(tmp_path, files)
    algorithms = [{"name": f"{name}:search", "label": name} for name in list(files)[2:]]
    assert experiment(tmp_path, algorithms=algorithms, runs=1, time_limit=60).runs[
        "evaluations"
    ].tolist() == [4, 5, 6]


def test_numbas_own_cache_serves_no_stale_helper(tmp_path):
    cached = "import numba\nfrom size import size\n@numba.njit(cache=True)\ndef count():\n    return size()"
    config = {"algorithms": [plugin(tmp_path, cached, count="count()")], "evaluations": None, "iterations": 1}
    for size in (2, 9):
        write(tmp_path, {"size.py": f"import numba\n@numba.njit\ndef size():\n    return {size}\n"})
        assert experiment(tmp_path, runs=1, **config).runs["evaluations"].tolist() == [size]


NOTEBOOK = """
import functools, metabench
from random import random
from numpy.random import rand
@functools.lru_cache
def size():
    return 3
def half(x):
    return x / 2
def search(problem, rng, *, step=None):
    shares = step(rand(size(), 12) + random())
    yield problem.evaluate(problem.lower + shares * (problem.upper - problem.lower))
mine = {"name": search, "params": {"step": half}}
config = {"runs": 3, "iterations": 1, "datasets": ["iris"], "algorithms": [mine]}
print(metabench.run(config, report=False, jobs=1).runs["value"].nunique())
"""


def test_a_notebooks_function_follows_its_seed_and_resumes_whatever_it_uses(tmp_path):
    for stored in (0, 3):
        done = subprocess.run([sys.executable, "-c", NOTEBOOK], cwd=tmp_path, capture_output=True, text=True)
        assert done.stdout.split() == ["3"] and f"{stored} already stored" in done.stderr, done.stderr


def workers():
    return {one.pid for one in psutil.Process().children() if "worker_main" in " ".join(one.cmdline())}


def test_one_worker_stays_for_the_next_experiment_and_gives_the_same_values(tmp_path):
    first = experiment(tmp_path, "first", jobs=2)
    kept = workers()
    experiment(tmp_path, "other", algorithms=["de"], datasets=["wine"])
    assert values(experiment(tmp_path, "second")) == values(first)
    assert len(kept) == 1 and workers() == kept


def test_a_users_code_never_runs_in_a_worker_that_stayed(tmp_path, monkeypatch):
    monkeypatch.setenv("SAMPLES", "5")
    experiment(tmp_path, "first")
    monkeypatch.setenv("SAMPLES", "7")
    mine = plugin(tmp_path, "import os", count="int(os.environ['SAMPLES'])")
    done = experiment(tmp_path, algorithms=[mine], evaluations=None, iterations=1)
    assert set(done.runs["evaluations"] % 7) == {0} and not workers()


def test_forked_processes_leave_the_worker_that_stayed_alone(tmp_path):
    script = """
import multiprocessing, metabench, psutil

def best(seed, out):
    config = {"seed": seed, "runs": 3, "evaluations": 300, "algorithms": ["de"], "datasets": ["iris"]}
    return metabench.run(config, out=out, jobs=1, report=False).runs["value"].tolist()

alone = [best(seed, f"alone{seed}") for seed in (1, 2)]
(kept,) = psutil.Process().children()
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.starmap(best, [(1, "a"), (2, "b")]) == alone
assert kept.status() != psutil.STATUS_ZOMBIE
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, timeout=60)
