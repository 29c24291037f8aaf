"""Short tests that any working optimiser passes: it repeats, spends its budget well and beats random search.

`metabench check` reports them for any algorithm, and a library's optimiser must pass them before it is run.
"""

import pickle
import random
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cache, lru_cache
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy.special import chdtrc

from metabench.algorithms.adapters.libraries import LIBRARIES
from metabench.algorithms.adapters.mealpy_optimisers import misnamed
from metabench.analysis.pairs import rank_sum
from metabench.experiment import sources
from metabench.experiment.execute import execute
from metabench.experiment.sources.code import Code
from metabench.functions.task import FunctionTask
from metabench.problem import Budget, Problem, Search
from metabench.task import Task

BUDGET = Budget(population=50, evaluations=5_000)
"""For a library's optimiser. Some refuse a smaller population, or fewer than 100 iterations."""
_FIRST_RUNS, _MOST_RUNS, _RANDOM_RUNS, _ALPHA = 10, 40, 150, 0.001
_MOST_OUTSIDE, _MOST_WASTED = 0.5, 0.9


class Finding(NamedTuple):
    """The outcome of one test, with a sentence for the user."""

    status: Literal["ok", "note", "FAIL"]
    text: str


class WatchedRun(NamedTuple):
    """A run whose evaluations were observed."""

    problem: Problem
    """As the run left it."""
    repeated: int
    """How many evaluations were of a solution that had been scored before."""
    used_global_generators: bool

    def history(self) -> tuple[bytes, bytes, int]:
        """Return the convergence curve and the number of evaluations, by which two runs are compared."""
        return (
            self.problem.improved_at.tobytes(),
            self.problem.improved_to.tobytes(),
            self.problem.evaluations,
        )


def _bowl(lower: float, upper: float) -> Task:
    """Return a sphere function in ten dimensions whose minimum is away from the centre of the bounds."""
    lowest = lower + (upper - lower) * np.array([0.65, 0.25, 0.55, 0.8, 0.4, 0.3, 0.75, 0.6, 0.2, 0.7])

    def cost(rows: np.ndarray) -> np.ndarray:
        return np.square(rows - lowest).sum(axis=1)

    bounds = np.repeat([[lower], [upper]], len(lowest), axis=1)
    return FunctionTask("a shifted sphere", "", bounds, lambda noise: cost, optimum=0.0)


BOWLS = (_bowl(-100.0, 100.0), _bowl(0.0, 1.0))
"""The easiest of functions, at two scales, since many algorithms have steps that suit only one."""


def _global_state() -> bytes:
    return pickle.dumps((random.getstate(), np.random.get_state()))


class Candidate(NamedTuple):
    """An algorithm to test, with the values of its parameters."""

    code: Code
    params: Mapping[str, Any] = MappingProxyType({})

    def loaded(self) -> AbstractContextManager[Search]:
        """Load it. Only a user's code is isolated, since that takes longer than a short run."""
        return sources.fresh(self.code) if self.code.files else nullcontext(sources.load(self.code))


def final_value(candidate: Candidate, task: Task, seed: int, budget: Budget) -> float:
    """Make one run as a worker does, and return its value."""
    with candidate.loaded() as search:
        return execute(task, search, seed, budget, candidate.params, scored=False).row["value"]


def watched_run(candidate: Candidate, task: Task, seed: int, budget: Budget) -> WatchedRun:
    """Make one run, and count the solutions that it evaluates more than once."""
    made: list[WatchedRun] = []

    def watched(problem: Problem, rng: np.random.Generator) -> Generator[None, None, Any]:
        """Run the algorithm, and record its repeated solutions and its use of global random state."""
        scored: list[int] = []
        before = _global_state()
        problem.observe(lambda rows, costs: scored.extend(hash(row.tobytes()) for row in rows))
        try:
            steps = search(problem, rng, **candidate.params)
            return (yield from steps) if isinstance(steps, Iterator) else steps
        finally:
            made.append(WatchedRun(problem, len(scored) - len(set(scored)), _global_state() != before))

    with candidate.loaded() as search:
        execute(task, watched, seed, budget, scored=False)
    return made[0]


def repeatability(first: WatchedRun, again: WatchedRun) -> Finding:
    """Report whether two runs with one seed were the same."""
    if first.history() == again.history():
        return Finding("ok", "The same seed gives the same run.")
    return Finding("FAIL", "Not repeatable: the same seed gave two different runs.")


def waste(run: WatchedRun) -> Finding:
    """Report the evaluations that were out of bounds or repeated. Some repeats are normal."""
    outside, repeated = (count / run.problem.evaluations for count in (run.problem.outside, run.repeated))
    text = (
        f"{outside:.0%} of its evaluations were outside the bounds or NaN, and {repeated:.0%} were of a "
        "solution that it had scored before."
    )
    if outside > _MOST_OUTSIDE or outside + repeated > _MOST_WASTED:
        return Finding("FAIL", f"It wastes its budget: {text}")
    return Finding("note" if outside or repeated > 0.5 else "ok", text)


@lru_cache(maxsize=16)
def _by_chance(task: Task, evaluations: int) -> np.ndarray:
    """Return the final values of several runs of random search, as a baseline with this budget."""
    budget = Budget(population=1_000, evaluations=evaluations)
    seeds = range(_MOST_RUNS, _MOST_RUNS + _RANDOM_RUNS)
    random_search = Candidate(sources.find("random_search"))
    return np.array([final_value(random_search, task, seed, budget) for seed in seeds])


def against_random_search(candidate: Candidate, tasks: Sequence[Task], budget: Budget) -> Finding:
    """Test whether the algorithm beats random search with as many evaluations, on any of the tasks.

    A clear advantage shows within ten runs, by Fisher's method. A modest one, such as that of Harris hawks
    optimisation, does not, so the most promising task then gets more runs and a rank-sum test.
    """
    undecided = []
    for task in tasks:
        baseline = _by_chance(
            task, budget.evaluations or watched_run(candidate, task, 0, budget).problem.evaluations
        )
        values, chances = [], []
        for seed in range(_FIRST_RUNS):
            values.append(final_value(candidate, task, seed, budget))
            chances.append((1 + np.sum(baseline <= values[-1])) / (1 + len(baseline)))
            if chdtrc(2 * len(chances), -2 * np.log(chances).sum()) < _ALPHA:
                return Finding("ok", f"It beats random search on {task.info.dataset}.")
        undecided.append((np.mean(chances), task, values, baseline))
    mean_chance, task, values, baseline = min(undecided, key=lambda entry: entry[0])
    if mean_chance < 0.5:
        values += [final_value(candidate, task, seed, budget) for seed in range(_FIRST_RUNS, _MOST_RUNS)]
        test = rank_sum(np.array(values), baseline, tolerance=0)
        if test.a12 > 0.5 and test.p_value / 2 < _ALPHA:  # one-sided
            return Finding("ok", f"It beats random search on {task.info.dataset}, in {_MOST_RUNS} runs.")
    names = " or on ".join(dict.fromkeys(task.info.dataset for task in tasks))
    return Finding("FAIL", f"It does no better than random search with as many evaluations, on {names}.")


def findings(candidate: Candidate) -> Iterator[Finding]:
    """Yield the outcomes of the tests for a library's optimiser, the cheapest first."""
    first = watched_run(candidate, BOWLS[0], 0, BUDGET)
    yield waste(first)
    yield repeatability(first, watched_run(candidate, BOWLS[0], 0, BUDGET))
    yield against_random_search(candidate, BOWLS, BUDGET)


@cache
def library_refusal(library: str, optimiser: str) -> str | None:
    """Return why a library's optimiser may not be run, or None. It is tried with its default parameters."""
    if not LIBRARIES[library].is_screened:
        return None
    code = sources.find(f"{library}:{optimiser}")
    if reason := misnamed(library, optimiser):
        return f"{code.label} is not what its name says: {reason}"
    try:
        reason = next((text for status, text in findings(Candidate(code)) if status == "FAIL"), None)
    except Exception as error:
        reason = f"It raised {type(error).__name__}: {error}"
    return reason and f"{code.label} failed the test that a library's optimiser gets before any run. {reason}"
