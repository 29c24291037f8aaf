"""One run: a pure function of its cell, its number, the data and the algorithm."""

import random
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from metabench.clustering.objectives import Objective
from metabench.clustering.scores import partition_scores
from metabench.experiment.cells import Cell, Run
from metabench.problem import Problem, Search, solve


def execute(
    cell: Cell,
    run: int,
    search: Search,
    objective: Objective,
    classes: np.ndarray | None,
    clock: Callable[[], float] = time.process_time,
) -> Run:
    seed = cell.seed(run)
    random.seed(seed)  # an algorithm should not use the global generators, but repeats even if it does
    np.random.seed(seed % 2**32)
    start = clock()
    problem = Problem(
        objective,
        cell.slots,
        automatic=cell.automatic,
        population=cell.population,
        iterations=cell.iterations,
        evaluations=cell.evaluations,
    )
    centres = solve(search, problem, np.random.default_rng(seed), **cell.params)
    seconds = clock() - start
    scores = partition_scores(objective.space, objective.space.labels(centres), classes)
    row: dict[str, Any] = {
        "objective": cell.objective,
        "dataset": cell.dataset,
        "algorithm": cell.algorithm,
        "run": run,
        "seed": seed,
        "value": problem.best_value,
        "evaluations": problem.evaluations,
        "seconds": seconds,
        **{name: np.asarray(score).item() for name, score in scores.items()},
    }
    marks = np.array(problem.marks, np.int64).reshape(-1, 2)
    return Run(row, centres, np.array(problem.improved_at), np.array(problem.improved_to), marks)
