"""Particle swarm optimisation (Kennedy and Eberhart 1995): the swarm phase of `swarm_steps` alone.

As in Yarpiz's program, the inertia decays, speed is limited to a tenth of each range, and particles rebound.
"""

from collections.abc import Iterator

import numpy as np

from metabench.algorithms.swarm_steps import Swarm
from metabench.algorithms.traits import NonNegative, Positive, Share
from metabench.problem import Problem


def search(
    problem: Problem,
    rng: np.random.Generator,
    *,
    w: NonNegative = 1.0,
    w_damp: Share = 0.99,
    c1: NonNegative = 1.5,
    c2: NonNegative = 2.0,
    horizon: Positive = 200.0,
) -> Iterator[None]:
    """Particle swarm optimisation (Kennedy and Eberhart 1995)."""
    x = problem.sample(rng, problem.population)
    costs = problem.evaluate(x)
    swarm = Swarm(x, costs)
    while True:
        swarm.phase(problem, rng, x, costs, w * w_damp ** (problem.progress * horizon), c1, c2)
        yield
