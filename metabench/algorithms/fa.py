"""The firefly algorithm: each firefly steps toward every brighter one in turn, and is then scored once.

Yang, Nature-Inspired Metaheuristic Algorithms, 2008, as his program fa_ndim.m does it: attraction never falls
under `beta_min` (0 gives the book's equation), the random step shrinks to 1/9000 of `alpha` over the budget,
the brightest firefly stays where it is, and every move is accepted. Distances are in the problem's own units,
so the effect of `gamma` depends on them.
"""

from collections.abc import Iterator

import numpy as np

from metabench.algorithms.traits import NonNegative, suits
from metabench.core.compiled import kernel
from metabench.problem import Problem


@suits(min_population=2)
def search(
    problem: Problem,
    rng: np.random.Generator,
    *,
    gamma: NonNegative = 1.0,
    beta0: NonNegative = 1.0,
    beta_min: NonNegative = 0.2,
    alpha: NonNegative = 0.5,
) -> Iterator[None]:
    """Firefly algorithm (Yang 2008)."""
    x = problem.sample(rng, problem.population)
    while True:
        costs = problem.evaluate(x)
        yield
        order = costs.argsort(kind="stable")
        noise = alpha * (1e-4 / 0.9) ** problem.progress * (problem.upper - problem.lower)
        x = problem.clip(_attract(rng, x[order], costs[order], noise, beta0, beta_min, gamma))


@kernel
def _attract(
    rng: np.random.Generator,
    before: np.ndarray,
    costs: np.ndarray,
    noise: np.ndarray,
    beta0: float,
    beta_min: float,
    gamma: float,
) -> np.ndarray:
    """Return the fireflies, given brightest first, after each has stepped toward every brighter one.

    As in Yang's program, the distance is measured to where the brighter one is now, but the step goes toward
    where it was before.
    """
    x = before.copy()
    for i in range(len(x)):
        for j in range(i):
            if costs[j] < costs[i]:
                squared = 0.0
                for g in range(len(noise)):
                    squared += (x[i, g] - x[j, g]) ** 2
                beta = (beta0 - beta_min) * np.exp(-gamma * squared) + beta_min
                for g in range(len(noise)):
                    x[i, g] += beta * (before[j, g] - x[i, g]) + noise[g] * (rng.random() - 0.5)
    return x
