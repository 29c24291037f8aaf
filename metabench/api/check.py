"""`metabench check`: test whether an algorithm keeps the rules, beats random search, and has origin bias."""

import dataclasses
from collections.abc import Iterator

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
from metabench.experiment.params import defaults, parameters
from metabench.experiment.screening import Finding, WatchedRun, watched_run
from metabench.experiment.sources.code import Code
from metabench.experiment.tracebacks import users_traceback
from metabench.problem import Budget
from metabench.task import Task

BUDGET, POPULATION, SEEDS = 2_000, 20, 30
SHIFT = 100
"""How far the data moves for the origin test, in ranges of each feature."""
ALPHA = 0.01


def _seeds_task(traits: Traits, shift: float) -> Task:
    """Return a task on the seeds data, centred on the origin and then moved by `shift` times its range."""
    dataset = load(DatasetSpec(name="seeds"))
    points = dataset.points - dataset.points.mean(axis=0) + shift * np.ptp(dataset.points, axis=0)
    usable = [name for name in traits.objectives or () if name in OBJECTIVES] or ["distance_sum"]
    return ClusteringTask(
        dataclasses.replace(dataset, points=points), OBJECTIVES[usable[0]], 6, traits.k == "auto"
    )


def _first_run(code: Code, traits: Traits, task: Task) -> tuple[WatchedRun, Budget]:
    """Make a first run, and return it with the kind of budget under which the algorithm works."""
    budget = (
        screening.BUDGET if code.library else Budget(max(POPULATION, traits.min_population), None, BUDGET)
    )
    try:
        return watched_run(code, task, 1, budget), budget
    except TypeError:  # as from range(problem.max_iterations), which is None
        budget = Budget(budget.population, iterations=BUDGET // budget.population)
    return watched_run(code, task, 1, budget), budget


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


def _against_random_search(code: Code, task: Task, budget: Budget) -> Finding:
    """Test against random search. Good algorithms can lose on clustering, so easy functions count too."""
    if code.source == "built_in" and code.name == "random_search":
        return Finding("ok", "It is random search, the baseline for the others.")
    try:
        screening.final_value(code, screening.BOWLS[0], 0, budget)
    except Exception:
        return screening.against_random_search(code, [task], budget)
    return screening.against_random_search(code, [task, *screening.BOWLS], budget)


def origin_bias(code: Code, traits: Traits, budget: Budget) -> Finding:
    """Report how the median result changes when all points move by a constant, with its rank-sum p-value.

    The problem stays the same, so an algorithm without origin (centre) bias gives the same distribution. The
    seeds are shared, which can only hide a difference, and values are rounded so that lost digits make none.
    """
    samples = []
    for task in (_seeds_task(traits, 0), _seeds_task(traits, SHIFT)):
        values = [screening.final_value(code, task, seed, budget) for seed in range(SEEDS)]
        samples.append([float(f"{value:.8g}") for value in values])
    centred, moved = map(np.median, samples)
    p = rank_sum(np.array(samples[0]), np.array(samples[1]), tolerance=0).p_value
    change = (moved - centred) / (abs(centred) or 1)
    measured = f"moving all points changes the median of {SEEDS} runs by {change:+.1%} (p = {p:.2g})."
    if p >= ALPHA:
        return Finding("ok", f"No origin bias found: {measured}")
    advice = "Build moves from differences of positions, never from a position scaled or taken as a step."
    return Finding("note", f"Origin bias: {measured} {advice}")


def findings(code: Code, traits: Traits) -> Iterator[Finding]:
    """Yield the outcome of each test of one algorithm."""
    if code.library and (reason := screening.library_refusal(code.library, code.name)):
        yield Finding("FAIL", reason)
        return
    task = _seeds_task(traits, 0)
    first, budget = _first_run(code, traits, task)
    other = watched_run(code, task, 2, budget)
    yield from _randomness(first, watched_run(code, task, 1, budget), other)
    yield from _pace(first, budget)
    status, text = screening.waste(first)
    if first.problem.outside and code.source == "python_file":
        text += " problem.clip(rows) brings rows inside."
    yield Finding(status, text)
    yield _against_random_search(code, task, budget)
    yield origin_bias(code, traits, budget)


def check(names: list[str]) -> Iterator[tuple[str, Finding]]:
    """Test algorithms, by default the built-in ones, and yield each finding with the algorithm's name."""
    for name, code in [(name, sources.find(name)) for name in names or ALGORITHMS]:
        with sources.fresh(code) as search:
            traits, required = traits_of(search), sorted(set(parameters(search)) - set(defaults(search)))
        if required:
            raise InputError(
                f"{name} cannot be checked, as its parameter {required[0]} has no default. Give it one "
                "in the code."
            )
        try:
            for finding in findings(code, traits):
                yield name, finding
        except (Exception, SystemExit) as error:
            yield name, Finding("FAIL", f"It raised an error.\n{users_traceback(error)}")
