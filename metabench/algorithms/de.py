"""Differential evolution, DE/rand/1/bin, a whole generation at a time.

Storn and Price, Journal of Global Optimization 11, 1997. Trials are clipped to the bounds.
"""

from collections.abc import Iterator

import numpy as np

from metabench.algorithms.partners import others
from metabench.algorithms.traits import Positive, Share, suits
from metabench.problem import Problem


@suits(min_population=4)
def search(
    problem: Problem, rng: np.random.Generator, *, f: Positive = 0.5, cr: Share = 0.9
) -> Iterator[None]:
    """Differential evolution, rand/1/bin (Storn and Price 1997)."""
    size = problem.population
    x = problem.sample(rng, size)
    costs = problem.evaluate(x)
    while True:
        yield
        a, b, c = x[others(rng, size, 3).T]
        crossed = rng.random(x.shape) < cr
        crossed[np.arange(size), rng.integers(x.shape[1], size=size)] = True
        trials = problem.clip(np.where(crossed, a + f * (b - c), x))
        trial_costs = problem.evaluate(trials)
        won = trial_costs <= costs
        x[won], costs[won] = trials[won], trial_costs[won]
