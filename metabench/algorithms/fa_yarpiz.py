"""Yarpiz's elitist firefly algorithm: the firefly phase of `swarm_steps`, which names its departures, alone.

Kalami Heris's program differs from Yang's (`fa`): it scores every step toward a brighter firefly, and keeps
the best of the old and the new. It ends by itself when all are equally bright, since none would move again.
"""

from collections.abc import Iterator

import numpy as np

from metabench.algorithms.swarm_steps import firefly_phase
from metabench.algorithms.traits import NonNegative, Positive, Share, suits
from metabench.problem import Problem


@suits(min_population=2)
def search(
    problem: Problem,
    rng: np.random.Generator,
    *,
    gamma: NonNegative = 1.0,
    beta0: NonNegative = 2.0,
    alpha: NonNegative = 0.2,
    alpha_damp: Share = 0.98,
    horizon: Positive = 200.0,
) -> Iterator[None]:
    """Elitist firefly algorithm (Kalami Heris, Yarpiz)."""
    x = problem.sample(rng, problem.population)
    costs = problem.evaluate(x)
    while costs.min() < costs.max():
        step = alpha * alpha_damp ** (problem.progress * horizon)
        x, costs = firefly_phase(problem, rng, x, costs, step, beta0, gamma)
        yield
