"""CMA-ES (Hansen and Ostermeier, Evolutionary Computation 9, 2001), through the `cmaes` library.

It searches the unit cube, mirrored at its faces and stretched to the bounds, with the experiment's
population as its sample size. When the library reports a standstill, it starts again from a random point.
Each generation takes time cubic in the dimension, hence the limit on that.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from metabench.algorithms.traits import Positive, suits
from metabench.problem import Problem


@suits(min_population=4, max_dimension=1000)
def search(problem: Problem, rng: np.random.Generator, *, sigma: Positive = 0.25) -> Iterator[None]:
    """CMA-ES with restarts, from the cmaes library."""
    from cmaes import CMA

    size, span = problem.population, problem.upper - problem.lower
    while True:
        start = rng.random(max(span.size, 2))  # the library wants two dimensions
        if problem.start != "uniform":
            start[: span.size] = (problem.sample(rng, 1)[0] - problem.lower) / np.where(span > 0, span, 1)
        strategy = CMA(start, sigma, seed=int(rng.integers(2**32)), population_size=size)
        while True:
            samples = ask_all(strategy)
            mirrored = 1 - abs(samples[:, : span.size] % 2 - 1)
            costs = problem.evaluate(problem.clip(problem.lower + mirrored * span))
            yield
            strategy.tell(list(zip(samples, np.minimum(costs, 1e300), strict=True)))
            if strategy.should_stop():
                break


def ask_all(strategy: Any) -> np.ndarray:
    """Return a whole population of samples from a CMA strategy.

    The result equals `[strategy.ask() for _ in range(size)]` bit for bit, but the transformation matrix is
    computed only once.
    """
    axes, lengths = strategy._eigen_decomposition()
    scaled, normal = axes.dot(np.diag(lengths)), strategy._rng.randn(strategy.population_size, strategy.dim)
    return strategy.mean + strategy._sigma * np.array([scaled.dot(z) for z in normal])
