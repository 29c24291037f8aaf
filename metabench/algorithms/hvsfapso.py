"""HVSFAPSO: HFAPSO whose random step follows Eq. 14 of Behera et al. 2022.

Their Table 1 also lists a damping factor for it; we take Eq. 14 as it stands, which ends at `alpha`.
`swarm_steps` names the other departures.
"""

import math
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
    w: NonNegative = 1.0,
    w_damp: Share = 0.99,
    c1: NonNegative = 1.5,
    c2: NonNegative = 2.0,
    horizon: Positive = 200.0,
) -> Iterator[None]:
    """HFAPSO with a variable step size (Behera et al. 2022)."""

    def step(elapsed: float) -> float:
        """Return the size of the random step after `elapsed` iterations of the schedule (Eq. 14)."""
        return 2 * alpha / (1 + math.exp(0.015 * (elapsed + 1 - horizon) / 3))

    yield from hybrid(problem, rng, step, beta0, gamma, w, w_damp, c1, c2, horizon)
