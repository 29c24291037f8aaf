"""`metabench check`: test whether an algorithm keeps the rules, beats random search, and has origin bias."""

import dataclasses
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import numpy as np

from metabench.algorithms.registry import ALGORITHMS
from metabench.algorithms.traits import Traits, traits_of
from metabench.analysis.pairs import rank_sum
from metabench.clustering.objectives import OBJECTIVES
from metabench.clustering.task import ClusteringTask
from metabench.core.errors import InputError
from metabench.data.load import load
from metabench.data.spec import DatasetSpec
from metabench.experiment import screening, sources
from metabench.experiment.config import ConfigFile
from metabench.experiment.params import check_params, defaults, parameters, spelled
from metabench.experiment.screening import Candidate, Finding, WatchedRun, watched_run
from metabench.experiment.tracebacks import users_traceback
from metabench.problem import Budget
from metabench.task import Task

BUDGET, POPULATION, SEEDS = 2_000, 20, 30
_FEWEST_SEEDS = 4
SHIFT = 100
"""How far the data moves for the origin test, in ranges of each feature."""
ALPHA = 0.01


@cache
def _seeds_task(objective: str, automatic: bool, shift: float) -> Task:
    """Return a task on the seeds data, centred on the origin and then moved by `shift` times its range."""
    dataset = load(DatasetSpec(name="seeds"))
    points = dataset.points - dataset.points.mean(axis=0) + shift * np.ptp(dataset.points, axis=0)
    moved = dataclasses.replace(dataset, name="the Seeds dataset", points=points)
    return ClusteringTask(moved, OBJECTIVES[objective], 6, automatic)


def _task_for(traits: Traits, shift: float) -> Task:
    """Return the task on the seeds data that suits an algorithm."""
    usable = [name for name in traits.objectives or () if name in OBJECTIVES] or ["distance_sum"]
    return _seeds_task(usable[0], traits.k == "auto", shift)


def _first_run(candidate: Candidate, traits: Traits, task: Task) -> tuple[WatchedRun, Budget]:
    """Make a first run, and return it with the kind of budget under which the algorithm works."""
    budget = (
        screening.BUDGET
        if candidate.code.library
        else Budget(max(POPULATION, traits.min_population), None, BUDGET)
    )
    try:
        return watched_run(candidate, task, 1, budget), budget
    except TypeError:  # as from range(problem.max_iterations), which is None
        budget = Budget(budget.population, iterations=BUDGET // budget.population)
    return watched_run(candidate, task, 1, budget), budget


def _randomness(first: WatchedRun, again: WatchedRun, other: WatchedRun) -> Iterator[Finding]:
    """Yield findings on seeding, from two runs with one seed and a run with another."""
    status, text = screening.repeatability(first, again)
    if status == "FAIL":
        text += " Draw every random number from `rng`, and make no generator of your own."
    yield Finding(status, text)
    if first.used_global_generators:
        yield Finding(
            "note",
            "It uses global randomness (np.random.* or random.*), which metabench seeds for each run. "
            "Drawing from `rng` would make it repeat elsewhere too.",
        )
    if first.history() == other.history():
        yield Finding(
            "FAIL",
            "Two seeds gave the same run, so its runs are not independent. Draw from `rng`, and "
            "fix no seed of your own.",
        )


def _pace(run: WatchedRun, budget: Budget) -> Iterator[Finding]:
    """Yield findings on the evaluations made in an iteration, and on any budget left unspent."""
    problem = run.problem
    if problem.iterations > 1:
        (_, start), (count, stop) = problem.marks[0], problem.marks[-1]
        pace = (stop - start) / (count - 1)
        yield Finding("ok", f"{pace:.1f} evaluations per iteration with a population of {budget.population}.")
    else:
        yield Finding(
            "note",
            f"It yielded {problem.iterations} times in {problem.evaluations:,} evaluations. Yield after "
            "each iteration if it is to run under a budget in iterations.",
        )
    if budget.evaluations is None:
        yield Finding(
            "note",
            "It fails under a budget in evaluations, where problem.max_iterations is None. Loop with "
            "`while True`, and write schedules in terms of problem.progress.",
        )
    elif problem.evaluations < budget.evaluations:
        spent = f"{problem.evaluations:,} of {budget.evaluations:,}"
        yield Finding("note", f"It ended by itself after {spent} evaluations.")


def _against_random_search(candidate: Candidate, task: Task, budget: Budget) -> Finding:
    """Test against random search. Good algorithms can lose on clustering, so easy functions count too."""
    if candidate.code.source == "built_in" and candidate.code.name == "random_search":
        return Finding("ok", "It is random search, the baseline for the others.")
    try:
        screening.final_value(candidate, screening.BOWLS[0], 0, budget)
    except Exception:
        return screening.against_random_search(candidate, [task], budget)
    return screening.against_random_search(candidate, [task, *screening.BOWLS], budget)


def origin_bias(candidate: Candidate, traits: Traits, budget: Budget) -> Finding:
    """Report how the median result changes when all points move by a constant, with its rank-sum p-value.

    The problem stays the same, so an algorithm without origin (centre) bias gives the same distribution. The
    seeds are shared, which can only hide a difference, and values are rounded so that lost digits make none.
    """
    tasks, pairs = (_task_for(traits, 0), _task_for(traits, SHIFT)), []
    for seed in range(SEEDS):
        pairs.append([float(f"{screening.final_value(candidate, task, seed, budget):.8g}") for task in tasks])
        samples = np.transpose(pairs)
        p = rank_sum(samples[0], samples[1], tolerance=0).p_value
        is_unmoved = len(pairs) >= _FEWEST_SEEDS and np.allclose(samples[0], samples[1], rtol=1e-6, atol=0)
        if is_unmoved or p < ALPHA / 10:  # more runs would not change the answer
            break
    centred, moved = np.median(samples, axis=1)
    change = (moved - centred) / (abs(centred) or 1)
    measured = f"moving all points changes the median of {len(pairs)} runs by {change:+.1%} (p = {p:.2g})."
    if p >= ALPHA:
        return Finding("ok", f"No origin bias found: {measured}")
    advice = "Build moves from differences of positions, never from a position scaled or taken as a step."
    return Finding("note", f"Origin bias: {measured} {advice}")


def findings(candidate: Candidate, traits: Traits) -> Iterator[Finding]:
    """Yield the outcome of each test of one algorithm."""
    if candidate.code.library and (
        reason := screening.library_refusal(candidate.code.library, candidate.code.name)
    ):
        yield Finding("FAIL", reason)
        return
    task = _task_for(traits, 0)
    first, budget = _first_run(candidate, traits, task)
    if first.problem.evaluations == 1 and first.problem.read_points:
        yield screening.repeatability(first, watched_run(candidate, task, 1, budget))
        yield Finding(
            "ok",
            "It is a classical method, which runs to its own stopping rule, so it has no budget to keep.",
        )
        return
    other = watched_run(candidate, task, 2, budget)
    yield from _randomness(first, watched_run(candidate, task, 1, budget), other)
    yield from _pace(first, budget)
    status, text = screening.waste(first)
    if first.problem.outside and candidate.code.source == "python_file":
        text += " problem.clip(rows) brings rows inside."
    yield Finding(status, text)
    yield _against_random_search(candidate, task, budget)
    yield origin_bias(candidate, traits, budget)


def _candidate(name: str, params: Mapping[str, Any]) -> tuple[Candidate, Traits]:
    """Load an algorithm, and check the values of its parameters."""
    code = sources.find(name)
    with sources.fresh(code) as search:
        given = {spelled(search, word) for word in params}
        if required := sorted(parameters(search).keys() - defaults(search).keys() - given):
            raise InputError(
                f"The parameter {required[0]} of {name} has no default. Add --param {required[0]}=VALUE."
            )
        return Candidate(code, check_params(search, params, ConfigFile(name), ())), traits_of(search)


def check(names: list[str], params: Mapping[str, Any] | None = None) -> Iterator[tuple[str, Finding]]:
    """Test algorithms, by default the built-in ones, and yield each finding with the algorithm's name."""
    if params and not names:
        raise InputError(
            "--param sets a parameter of the algorithm that you name, as in `check de --param f=0.7`."
        )
    candidates = {name: _candidate(name, params or {}) for name in names or ALGORITHMS}
    for name, (candidate, traits) in candidates.items():
        try:
            for finding in findings(candidate, traits):
                yield name, finding
        except (Exception, SystemExit) as error:
            yield name, Finding("FAIL", f"It raised an error.\n{users_traceback(error)}")
