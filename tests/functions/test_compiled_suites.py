"""The compiled benchmark functions, against minionpy's build of the organisers' code and against NumPy."""

from concurrent.futures import ThreadPoolExecutor

import minionpy
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metabench.algorithms import pso
from metabench.experiment.execute import execute
from metabench.experiment.reuse import repeats
from metabench.functions import cec
from metabench.functions.suites import SUITES, suite_tasks
from metabench.problem import Budget, Problem

CEC = [(suite, dimension) for suite in cec.FUNCTIONS for dimension in (2, *SUITES[suite].dimensions)]
TASKS = [task for suite in SUITES for task in suite_tasks(suite, [10], []) if task.looks_ahead]


def cost(task, rows):
    return task.problem(Budget(evaluations=len(rows)), 0).evaluate(rows)


@pytest.mark.parametrize(("suite", "dimension"), CEC)
def test_every_cec_function_is_minionpys(suite, dimension):
    rng = np.random.default_rng(dimension)
    for task in suite_tasks(suite, [dimension], []):
        optima = [component.shift for component in cec.components(suite, task.number, dimension)]
        near = [
            optimum + 10.0**-power * rng.normal(size=dimension) for optimum in optima for power in range(15)
        ]
        inside, outside = rng.uniform(-100, 100, (20, dimension)), rng.uniform(-5000, 5000, (2, dimension))
        rows = np.vstack([inside, outside, *optima, *near])
        expected = getattr(minionpy, f"{suite.upper()}Functions")(task.number, dimension)(rows.tolist())
        assert cost(task, rows) == pytest.approx(expected, rel=1e-9), task.name


@given(st.sampled_from(TASKS), st.integers(0, 2**32 - 1), st.lists(st.integers(0, 70), max_size=4))
@settings(max_examples=60, deadline=None)
def test_a_value_does_not_depend_on_its_batch(task, seed, cuts):
    rows = np.random.default_rng(seed).uniform(*task.bounds, (70, task.size.dimension))
    rows[seed % 70], rows[seed % 67] = np.nan, np.inf
    problem = task.problem(Budget(evaluations=70), 0)
    parts = [problem.evaluate(part) for part in np.split(rows, sorted(cuts))]
    assert np.array_equal(np.concatenate(parts), cost(task, rows[::-1])[::-1])


def test_runs_in_threads_do_not_disturb_one_another():
    (task,) = suite_tasks("cec2017", [30], [29])
    batches = np.random.default_rng(0).uniform(-100, 100, (8, 500, 30))
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(
            list(pool.map(cost, [task] * 8, batches)), [cost(task, rows) for rows in batches]
        )


@pytest.mark.parametrize("dimension", [2, 33, 1000])
def test_the_periodic_classic_functions_are_their_formulae(dimension):
    def penalty(x, beyond):
        return 100 * (np.maximum(abs(x) - beyond, 0) ** 4).sum(axis=1)

    def first(x):
        y = 1 + (x + 1) / 4
        waves = 10 * np.sin(np.pi * y) ** 2
        inside = waves[:, 0] + ((y[:, :-1] - 1) ** 2 * (1 + waves[:, 1:])).sum(axis=1) + (y[:, -1] - 1) ** 2
        return np.pi / dimension * inside + penalty(x, 10)

    def second(x):
        waves, last = (
            np.sin(3 * np.pi * x) ** 2,
            (x[:, -1] - 1) ** 2 * (1 + np.sin(2 * np.pi * x[:, -1]) ** 2),
        )
        return 0.1 * (waves[:, 0] + ((x[:, :-1] - 1) ** 2 * (1 + waves[:, 1:])).sum(axis=1) + last) + penalty(
            x, 5
        )

    formulae = {
        8: lambda x: -(x * np.sin(np.sqrt(abs(x)))).sum(axis=1),
        9: lambda x: (x**2 - 10 * np.cos(2 * np.pi * x) + 10).sum(axis=1),
        10: lambda x: (
            20
            + np.e
            - 20 * np.exp(-0.2 * np.sqrt((x**2).mean(axis=1)))
            - np.exp(np.cos(2 * np.pi * x).mean(axis=1))
        ),
        11: lambda x: (
            (x**2).sum(axis=1) / 4000 - np.cos(x / np.sqrt(np.arange(1, dimension + 1))).prod(axis=1) + 1
        ),
        12: first,
        13: second,
    }
    for task in suite_tasks("classic", [dimension], list(formulae)):
        rows = np.random.default_rng(task.number).uniform(*task.bounds, (40, dimension))
        rows[20:] /= 20
        assert cost(task, rows) == pytest.approx(formulae[task.number](rows), rel=1e-10), task.name


@pytest.mark.parametrize("task", [TASKS[8], TASKS[14], TASKS[-1]], ids=lambda task: task.name)
def test_looking_ahead_changes_no_run(task, monkeypatch):
    ahead = execute(task, pso.search, 1, Budget(40, evaluations=3001))
    assert task.problem(Budget(evaluations=1), 0)._lookahead > 1
    monkeypatch.setattr(
        Problem, "_lookahead", property(lambda self: 1, lambda self, value: None), raising=False
    )
    assert repeats(ahead, execute(task, pso.search, 1, Budget(40, evaluations=3001)))
