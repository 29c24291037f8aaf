"""`metabench check`: does an algorithm keep the rules, and does it lean toward the origin?"""

import contextlib
import pickle
import random
import textwrap
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import mannwhitneyu

from metabench.algorithms.registry import ALGORITHMS
from metabench.algorithms.traits import traits_of
from metabench.clustering.problem import ClusteringProblem
from metabench.clustering.space import Cost, Space
from metabench.core.errors import InputError
from metabench.core.task import Budget
from metabench.data.load import load
from metabench.data.spec import DatasetSpec
from metabench.experiment import sources
from metabench.experiment.params import defaults, parameters
from metabench.experiment.tracebacks import users_traceback
from metabench.problem import Problem, Search, solve

BUDGET, POPULATION, SEEDS = 2_000, 20, 30
SHIFT = 100
"""How far the data moves for the origin test, in ranges of each feature."""
ALPHA = 0.01


class Finding(NamedTuple):
    status: str
    """`ok`, `note` or `FAIL`."""
    text: str


def _objective(search: Search, shift: float) -> Cost:
    """The seeds data, centred on the origin and then moved."""
    dataset = load(DatasetSpec(name="seeds"))
    points = dataset.points - dataset.points.mean(axis=0) + shift * np.ptp(dataset.points, axis=0)
    return Cost(Space(points), (traits_of(search).objectives or ["distance_sum"])[0], dataset.labels)


def _run(search: Search, objective: Cost, seed: int) -> Problem:
    traits = traits_of(search)
    population = max(POPULATION, traits.min_population)

    def under(**budget: Any) -> Problem:
        problem = ClusteringProblem(
            objective, 6, Budget(population=population, **budget), automatic=traits.k == "auto"
        )
        solve(search, problem, np.random.default_rng(seed))
        return problem

    with contextlib.suppress(TypeError):  # as from range(problem.max_iterations), which is None
        return under(evaluations=BUDGET)
    return under(iterations=BUDGET // population)


def _global_state() -> bytes:
    return pickle.dumps((random.getstate(), np.random.get_state()))


def origin_bias(search: Search) -> tuple[float, float]:
    """How much the median result changes when all points move by a constant, and the rank-sum p of that.

    The problem stays the same, so an algorithm with no favourite place gives the same distribution. The seeds
    are shared, which can only hide a difference, and values are rounded so that lost digits make none.
    """
    samples = []
    for shift in (0, SHIFT):
        objective = _objective(search, shift)
        samples.append([float(f"{_run(search, objective, seed).best_value:.8g}") for seed in range(SEEDS)])
    centred, moved = map(np.median, samples)
    p = mannwhitneyu(*samples, method="asymptotic").pvalue if np.ptp(samples) else 1.0
    return float((moved - centred) / (abs(centred) or 1)), float(p)


def findings(search: Search) -> Iterator[Finding]:
    objective, before = _objective(search, 0), _global_state()
    first = _run(search, objective, 1)
    untouched = _global_state() == before
    other, again = _run(search, objective, 2), _run(search, objective, 1)

    def story(problem: Problem) -> tuple[object, ...]:
        return problem.improved_at.tolist(), problem.improved_to.tolist(), problem.evaluations

    if story(first) == story(again):
        yield Finding("ok", "The same seed gives the same run.")
    else:
        yield Finding(
            "FAIL",
            "Not repeatable: the same seed gave two different runs. Draw every random number from "
            "`rng`, make no generator of your own, and keep nothing between runs in global variables.",
        )
    if untouched:
        yield Finding("ok", "It leaves the global random generators alone.")
    else:
        yield Finding(
            "FAIL",
            "It uses global randomness (np.random.* or random.*). Call rng.random(), rng.normal(), "
            "rng.integers() and so on instead.",
        )
    if story(first) == story(other):
        yield Finding(
            "FAIL",
            "Two seeds gave the same run, so its runs are not independent. Draw from `rng`, and "
            "fix no seed of your own.",
        )

    if first.iterations > 1:
        (_, start), (count, stop) = first.marks[0], first.marks[-1]
        pace = (stop - start) / (count - 1)
        yield Finding("ok", f"{pace:.1f} evaluations per iteration with a population of {first.population}.")
    else:
        yield Finding(
            "note",
            f"It yielded {first.iterations} times in {first.evaluations:,} evaluations. Yield after "
            "each iteration if it is to run under a budget in iterations.",
        )
    if first.max_iterations:
        yield Finding(
            "note",
            "It fails under a budget in evaluations, where problem.max_iterations is None. Loop with "
            "`while True`, and write schedules in terms of problem.progress.",
        )
    elif first.evaluations < BUDGET:
        yield Finding("note", f"It ended by itself after {first.evaluations:,} of {BUDGET:,} evaluations.")
    if first.outside:
        yield Finding(
            "note",
            f"{first.outside:,} of {first.evaluations:,} evaluations were outside the bounds, or NaN. "
            "They use up the budget and cannot become the best; "
            "problem.clip(rows) brings rows inside.",
        )
    else:
        yield Finding("ok", "No evaluation was outside the bounds.")

    change, p = origin_bias(search)
    measured = f"moving all points changes the median of {SEEDS} runs by {change:+.1%} (p = {p:.2g})."
    if p < ALPHA:
        yield Finding(
            "note",
            f"Origin bias: {measured} Build moves from differences of positions, never from a "
            "position scaled or taken as a step.",
        )
    else:
        yield Finding("ok", f"No origin bias found: {measured}")


def check(names: list[str]) -> bool:
    """Print the findings. Returns whether all kept the rules."""
    passed = True
    for name, found in [(name, sources.find(name)) for name in names or ALGORITHMS]:
        search = sources.load(found)
        if required := sorted(set(parameters(search)) - set(defaults(search))):
            raise InputError(f"Give {required[0]} a default value, so that {name} can be checked.")
        print(name)
        try:
            for status, text in findings(search):
                print(
                    textwrap.fill(text, 80, initial_indent=f"  {status:<6}", subsequent_indent=" " * 8),
                    flush=True,
                )
                passed &= status != "FAIL"
        except (Exception, SystemExit) as error:
            print(f"  FAIL  It raised an error.\n{textwrap.indent(users_traceback(error), ' ' * 8)}")
            passed = False
    return passed
