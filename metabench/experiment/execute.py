"""One run from start to end, with no folder and no worker."""

import time
from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any

import numpy as np

from metabench.experiment.cells import Run
from metabench.experiment.sources.user_modules import seeded
from metabench.problem import Budget, Search, solve
from metabench.task import Task


def execute(
    task: Task,
    search: Search,
    seed: int,
    budget: Budget,
    params: Mapping[str, Any] | None = None,
    *,
    scored: bool = True,
    clock: Callable[[], float] = time.process_time,
) -> Run:
    """Make one run. It has no scores or labels without `scored`, or if it found nothing feasible."""
    problem = task.problem(budget, seed)
    if hasattr(search, "prepare"):  # an adapter's start-up is not part of the algorithm's time
        search.prepare(problem, dict(params or {}))
    with seeded(seed):
        start = clock()
        best = solve(search, problem, np.random.default_rng(seed), **deepcopy(dict(params or {})))
        seconds = clock() - start
        curve = task.values(problem.improved_to)
        row = {
            "seed": seed,
            "value": float(curve[-1]),
            "evaluations": problem.evaluations,
            "seconds": seconds,
            "read_points": problem.read_points,
            "budget_spent": problem.progress,
            "out_of_bounds": problem.outside / problem.evaluations,
        }
        run = Run(row, task.solution(best), problem.improved_at, curve, problem.marks)
        if not scored or not run.feasible:
            return run
        scores, labels = task.scores(run.solution)
    return run._replace(row=row | scores, labels=labels)
