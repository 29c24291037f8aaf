"""Differential evolution, DE/rand/1/bin, a whole generation at a time.

Storn and Price, Journal of Global Optimization 11, 1997. Trials are clipped to the bounds.
"""

from collections.abc import Iterator

import numpy as np

from metabench.algorithms.partners import keep_winners, others
from metabench.algorithms.traits import Positive, Share, suits
from metabench.core.compiled import kernel
from metabench.problem import Problem


@suits(min_population=4)
def search(
    problem: Problem, rng: np.random.Generator, *, f: Positive = 0.5, cr: Share = 0.9
) -> Iterator[None]:
    """Differential evolution, rand/1/bin (Storn and Price 1997)."""
    size = problem.population
    x = problem.sample(rng, size)
    costs = problem.evaluate(x)
    members, trials = np.arange(size), np.empty_like(x)
    while True:
        yield
        partners, u = others(rng, size, 3), rng.random(x.shape)
        u[members, rng.integers(x.shape[1], size=size)] = -1.0  # one gene always crosses
        _breed(x, partners, u, f, cr, problem.lower, problem.upper, trials)
        keep_winners(x, costs, trials, problem.evaluate(trials), True)


@kernel
def _breed(
    x: np.ndarray,
    partners: np.ndarray,
    u: np.ndarray,
    f: float,
    cr: float,
    lower: np.ndarray,
    upper: np.ndarray,
    trials: np.ndarray,
) -> None:
    """Write each member's trial vector to `trials`, by mutation and binomial crossover.

    In NumPy: trials = clip(where(u < cr, a + f * (b - c), x)), with a, b, c = x[partners.T].
    """
    for i in range(len(x)):
        a, b, c = x[partners[i, 0]], x[partners[i, 1]], x[partners[i, 2]]
        for j in range(len(lower)):
            mutant, own = a[j] + f * (b[j] - c[j]), x[i, j]
            trials[i, j] = min(max(mutant if u[i, j] < cr else own, lower[j]), upper[j])
