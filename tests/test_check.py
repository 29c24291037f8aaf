"""`metabench check`."""

from pathlib import Path

import pytest
from helpers import cli

from metabench.algorithms.registry import ALGORITHMS
from metabench.api import check

ROOT = Path(__file__).parent.parent
PLUGIN = (ROOT / "examples" / "my_algorithm.py").read_text()


@pytest.mark.parametrize(
    ("old", "new", "passes", "finding"),
    [
        ("", "", True, "No origin bias found"),
        ("", "", True, "20.0 evaluations per iteration"),
        ("rng.normal", "np.random.normal", False, "uses global randomness"),
        ("rng.normal", "np.random.default_rng().normal", False, "Not repeatable"),
        (
            "    problem.evaluate(problem.sample",
            "    rng = np.random.default_rng(3)\n    problem.evaluate(problem.sample",
            False,
            "Two seeds gave the same run",
        ),
        (
            "while True:",
            "for _ in range(problem.max_iterations):",
            True,
            "fails under a budget in evaluations",
        ),
        ("problem.clip(trial)", "trial", True, "evaluations were outside the bounds"),
        ("problem.best +", "0.99 * problem.best +", True, "Origin bias:"),
        ("problem.best +", "problem.bset +", False, "trial = problem.bset"),
    ],
)
def test_check(tmp_path, capsys, old, new, passes, finding):
    (tmp_path / "mine.py").write_text(PLUGIN.replace(old, new))
    assert check.check([f"{tmp_path}/mine.py:search"]) == passes
    assert finding in " ".join(capsys.readouterr().out.split())


def test_a_plugin_that_cannot_load_shows_its_own_line(tmp_path):
    (tmp_path / "mine.py").write_text("import numpy\ndef search(problem, rng)\n")
    assert 'mine.py", line 2' in cli("check", "mine.py:search", cwd=tmp_path, status=2).stderr
    (tmp_path / "mine.py").write_text(PLUGIN)
    assert "Did you mean 'search'" in cli("check", "mine.py:serach", cwd=tmp_path, status=2).stderr


@pytest.mark.parametrize(
    ("name", "biased"),
    [(name, False) for name in ("mfo", "de", "fa", "abc", "ga", "lshade", "jso")]
    + [(name, True) for name in ("gwo", "hho", "mvo", "woa", "sca")],
)
def test_origin_bias_is_found_where_the_equations_have_it(name, biased):
    assert (check.origin_bias(ALGORITHMS[name])[1] < check.ALPHA) == biased
