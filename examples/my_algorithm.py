"""A whole algorithm for metabench. docs/tutorial.md takes it from here to a paper's table."""

from collections.abc import Iterator

import numpy as np

from metabench import Problem


def search(problem: Problem, rng: np.random.Generator, *, step: float = 0.1) -> Iterator[None]:
    """Hill climbing from the best of a random population, with a step that shrinks."""
    problem.evaluate(problem.sample(rng, problem.population))
    while True:
        yield  # one iteration is over; the runner stops here when the budget is spent
        noise = rng.normal(size=(problem.population, problem.lower.size))
        trial = problem.best + step * (1 - problem.progress) * (problem.upper - problem.lower) * noise
        problem.evaluate(problem.clip(trial))
