"""The black hole algorithm: stars fall toward the best one, and those that come too near are drawn afresh.

Hatamlou, Information Sciences 222, 2013. Where the paper is silent: a star's step is one number for all its
coordinates, and all stars move before any can take the hole's place.
"""

from collections.abc import Iterator

import numpy as np

from metabench.algorithms.traits import suits
from metabench.problem import Problem


@suits(min_population=2)
def search(problem: Problem, rng: np.random.Generator) -> Iterator[None]:
    """Black hole algorithm (Hatamlou 2013)."""
    stars = problem.sample(rng, problem.population)
    costs = problem.evaluate(stars)
    while True:
        yield
        hole = costs.argmin()
        towards = stars[hole] - stars
        total = costs.sum()
        horizon = costs[hole] / total if 0 < abs(total) < np.inf else 0.0
        swallowed = np.sqrt(np.square(towards).sum(axis=1)) < horizon
        swallowed[hole] = False
        stars = problem.clip(stars + rng.random((len(stars), 1)) * towards)
        if count := np.count_nonzero(swallowed):
            stars[swallowed] = problem.sample(rng, int(count))
        costs = problem.evaluate(stars)
