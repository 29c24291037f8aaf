"""HFAPSO: a firefly phase, then a swarm phase, with a random step that decays.

Behera et al. 2022, with the values of their Table 1. `swarm_steps` names the departures.
"""

from collections.abc import Iterator

import numpy as np

from metabench.algorithms.swarm_steps import hybrid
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
    w: NonNegative = 1.0,
    w_damp: Share = 0.99,
    c1: NonNegative = 1.5,
    c2: NonNegative = 2.0,
    horizon: Positive = 200.0,
) -> Iterator[None]:
    """Hybrid of firefly and PSO (Behera et al. 2022)."""
    yield from hybrid(problem, rng, lambda t: alpha * alpha_damp**t, beta0, gamma, w, w_damp, c1, c2, horizon)
