"""Random search, the baseline that any algorithm should beat. An iteration is one uniform population."""

from collections.abc import Iterator

import numpy as np

from metabench.problem import Problem


def search(problem: Problem, rng: np.random.Generator) -> Iterator[None]:
    """Uniform random solutions."""
    while True:
        problem.evaluate(problem.sample(rng, problem.population))
        yield
