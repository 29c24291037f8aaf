"""The command line around the commands: repeated options, suggestions, Ctrl-C, streams and start-up."""

import os
import subprocess
import sys

import pandas as pd
import pytest
from helpers import cli

from metabench.algorithms.registry import ALGORITHMS
from metabench.core import compiler_cache
from metabench.core.errors import Advice, InputError, as_option, unknown_algorithm
from metabench.core.files import without_paths


def test_lists_add_up_and_other_options_may_not_be_repeated(tmp_path):
    command = ["run", "demo", "--runs", 1, "--no-report", "--jobs", 1, "--datasets", "iris"]
    shown = cli(
        *command, "--algorithms", "mfo", "--algorithms", "de,gwo", "--out", "out", cwd=tmp_path
    ).stdout
    assert pd.read_csv(tmp_path / "out/runs.csv")["algorithm"].tolist() == ["mfo", "de", "gwo"]
    assert 5 < len(shown.splitlines()) < 40
    assert "--runs is given twice" in cli(*command, "--runs", 2, cwd=tmp_path, status=2).stderr


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *{"kmeans++": "kmeans_pp", "k-means": "kmeans", "CMA-ES": "cmaes", "L-SHADE": "lshade"}.items(),
        *{"gow": "gwo", "mfoo": "mfo", "memtic": "memetic", "random search": "random_search"}.items(),
        *(
            (other, None)
            for other in ["goa", "ssa", "csa", "hba", "shade", "cmeans", "hgapso", "tlbo", "ipso", "jade"]
        ),
    ],
)
def test_a_spelling_is_suggested_and_never_another_algorithm(typed, meant):
    assert (f"Did you mean '{meant}'" if meant else "Choose from") in unknown_algorithm(typed, ALGORITHMS)


def test_advice_is_worded_by_each_front_end():
    error = InputError("Two columns hold text.", Advice("Say {}.", "ignore", ["Home town", "no"])).at("a.csv")
    assert str(error) == 'a.csv: Two columns hold text. Say `ignore: [Home town, "no"]`.'
    for spelling, expected in ((as_option, "--ignore 'Home town' --ignore no"),):
        error.spelling = spelling
        assert f"`{expected}`" in str(error)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("/home/ann/My data/a.csv", "a.csv"),
        (r"C:\Users\ann\my.py:search", "my.py:search"),
        ("No such file: '/home/ann/My data/a.csv'", "No such file: 'a.csv'"),
        ("cannot open /home/ann/a.csv now", "cannot open a.csv now"),
        ("data/a.csv, 3/0/0 and rand/1/bin", "data/a.csv, 3/0/0 and rand/1/bin"),
    ],
)
def test_absolute_paths_are_shortened(text, shown):
    assert without_paths(text) == shown


@pytest.mark.parametrize("module", ["typer", "numpy._core", "pandas"])
def test_ctrl_c_during_start_up_shows_no_traceback(tmp_path, module):
    script = f"""
import os, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
def interrupt(event, arguments):
    if event == "import" and arguments[0] == {module!r}:
        os.kill(os.getpid(), signal.SIGINT)
sys.addaudithook(interrupt)
from metabench.cli import main
main()
"""
    done = subprocess.run(
        [sys.executable, "-c", script, "run", "demo"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 130 and "Traceback" not in done.stderr and "Interrupted" in done.stderr


def test_redirected_output_keeps_greek_letters(tmp_path):
    (tmp_path / "theirs.csv").write_text("dataset,λ-DE,b\nx,1.5,2\ny,3,4\n", encoding="utf-8")
    windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert "λ-DE" in cli("stats", "theirs.csv", cwd=tmp_path, env=windows, encoding="utf-8").stdout


def test_each_cpu_has_its_own_compiler_cache(monkeypatch):
    monkeypatch.setattr(compiler_cache, "cpu_features", lambda: "+sse2")
    assert compiler_cache.cache_folder.__wrapped__() != compiler_cache.cache_folder()


def test_a_worker_that_ends_with_a_positive_status_is_tried_again(tmp_path):
    """That is how a kill looks on Windows."""
    (tmp_path / "mine.py").write_text(
        "import os\ndef search(problem, rng):\n    if not os.path.exists('once'):\n"
        "        open('once', 'w')\n        os._exit(15)\n"
        "    yield problem.evaluate(problem.sample(rng, 2))\n"
    )
    cli(
        "run",
        "demo",
        "--runs",
        1,
        "--algorithms",
        "mine.py:search",
        "--datasets",
        "iris",
        "--no-report",
        cwd=tmp_path,
    )
    assert (tmp_path / "once").exists()


def test_the_parent_of_a_small_run_imports_nothing_slow(tmp_path):
    script = """
import sys, metabench
metabench.run("demo", runs=2, datasets=["iris", "wine"], jobs=1, report=False)
print(*{"numba", "scipy.stats", "sklearn", "matplotlib"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).split() == []


def test_cached_kernels_run_without_the_compiler_and_an_audit_without_scipy_stats():
    script = """
import sys, metabench.api.audit, metabench.api.check
from metabench.experiment import screening, sources
screening.final_value(screening.Candidate(sources.find("mfo")), screening.BOWLS[0], 0, screening.BUDGET)
print(*{"numba", "numba.np.linalg", "scipy.stats"} & set(sys.modules))
"""
    subprocess.check_output([sys.executable, "-c", script])  # this one may have to compile
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["numba"]
