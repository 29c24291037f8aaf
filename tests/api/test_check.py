"""`metabench check`."""

import pytest
from conftest import ROOT
from helpers import cli
from typer.testing import CliRunner

from metabench.algorithms.registry import ALGORITHMS
from metabench.algorithms.traits import traits_of
from metabench.api import check
from metabench.cli.app import app
from metabench.experiment import screening, sources
from metabench.problem import Budget

pytestmark = pytest.mark.slow

PLUGIN = (ROOT / "examples" / "my_algorithm.py").read_text()
FIRST = "    problem.evaluate(problem.sample"
BIASED = ("gwo", "hho", "mvo", "woa", "sca")


def checked(algorithm):
    """Return whether the command passes an algorithm, and what it prints."""
    done = CliRunner().invoke(app, ["check", algorithm], catch_exceptions=False)
    return done.exit_code == 0, " ".join(done.stdout.split())


@pytest.mark.parametrize(
    ("old", "new", "passes", "finding"),
    [
        ("", "", True, "20.0 evaluations per iteration"),
        ("rng.normal", "np.random.normal", True, "uses global randomness"),
        ("rng.normal", "KEPT.normal", True, "The same seed gives the same run"),
        ("rng.normal", "np.random.default_rng().normal", False, "Not repeatable"),
        (FIRST, f"    rng = np.random.default_rng(3)\n{FIRST}", False, "Two seeds gave the same run"),
        (
            "while True:",
            "for _ in range(problem.max_iterations):",
            True,
            "fails under a budget in evaluations",
        ),
        ("while True:", "for _ in range(60):", True, "ended by itself after 1,220 of 2,000"),
        ("while True:", "for _ in range(0):", False, "no better than random search"),
        ("problem.clip(trial)", "problem.sample(rng, 20)", False, "no better than random search"),
        (
            "problem.clip(trial)",
            "trial + problem.upper",
            False,
            "It wastes its budget: 99% of its evaluations",
        ),
        ("problem.clip(trial)", "problem.clip(trial)[[0] * 20]", False, "It wastes its budget"),
        (FIRST, f"    problem.points\n{FIRST}", True, "beats random search on the Seeds dataset"),
        ("problem.best +", "problem.bset +", False, "trial = problem.bset"),
    ],
)
def test_check(tmp_path, monkeypatch, old, new, passes, finding):
    monkeypatch.setattr(check, "SEEDS", 2)
    assert old in PLUGIN
    head = "import numpy as np\nKEPT = np.random.default_rng(42)\n"
    (tmp_path / "mine.py").write_text(head + PLUGIN.replace(old, new))
    passed, said = checked(f"{tmp_path}/mine.py:search")
    assert passed == passes and finding in said


def test_a_plugin_that_cannot_load_shows_its_own_line(tmp_path):
    (tmp_path / "mine.py").write_text("import numpy\ndef search(problem, rng)\n")
    assert 'mine.py", line 2' in cli("check", "mine.py:search", cwd=tmp_path, status=2).stderr
    (tmp_path / "mine.py").write_text(PLUGIN)
    assert "Did you mean 'search'" in cli("check", "mine.py:serach", cwd=tmp_path, status=2).stderr


def test_a_librarys_optimiser_fails_for_the_reason_that_run_gives():
    passed, said = checked("clypto:OriginalWOA")
    assert not passed and "never move" in said


@pytest.mark.parametrize("name", ALGORITHMS)
def test_every_built_in_algorithm_passes_and_is_biased_only_if_its_equations_are(name, monkeypatch):
    slow = traits_of(ALGORITHMS[name]).k or name == "cmaes"
    monkeypatch.setattr(check, "SEEDS", 2 if slow else check.SEEDS)
    findings = list(check.findings(screening.Candidate(sources.find(name)), traits_of(ALGORITHMS[name])))
    assert [text for status, text in findings if status == "FAIL"] == []
    assert findings[-1].text.startswith("Origin bias") == (name in BIASED)


def test_waste_through_evaluate_in_turn_is_seen(tmp_path, monkeypatch):
    monkeypatch.setattr(check, "SEEDS", 2)
    (tmp_path / "mine.py").write_text(
        "def search(problem, rng):\n    rows = problem.sample(rng, 20)\n    while True:\n"
        "        yield problem.evaluate_in_turn(rows, lambda start, stop: None)\n"
    )
    passed, said = checked(f"{tmp_path}/mine.py:search")
    assert not passed and "99% were of a solution that it had scored before" in said


def test_a_modest_advantage_over_random_search_is_found(tmp_path):
    """The authors' Harris hawks program scores each diving hawk again, which this imitates."""
    (tmp_path / "mine.py").write_text(
        "from metabench.algorithms import hho\ndef search(problem, rng):\n"
        "    for _ in hho.search(problem, rng):\n        yield problem.charge(11)\n"
    )
    code, budget = sources.find("mine.py:search", tmp_path), Budget(20, evaluations=2000)
    status, text = screening.against_random_search(screening.Candidate(code), screening.BOWLS, budget)
    assert status == "ok" and "40 runs" in text
