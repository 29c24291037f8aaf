"""HCFAPSO: HFAPSO with a "crazy" term added to every gene of each firefly move.

Behera et al. 2022. Their Table 1 makes the term a constant, pr x sgnr x vd = -0.95 in the data's own units,
and that reading gives their printed values. Their Eq. 13 makes it random: `craziness: random` draws r for
each gene and, if r <= pr, adds a size uniform in [vd_min, vd], negative when r < 0.5. `swarm_steps` names
the other departures.
"""

from collections.abc import Iterator
from typing import Literal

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
    craziness: Literal["constant", "random"] = "constant",
    pr: Share = 1.0,
    sgnr: float = -1.0,
    vd: NonNegative = 0.95,
    vd_min: NonNegative = 0.0,
) -> Iterator[None]:
    """HFAPSO with crazy fireflies (Behera et al. 2022)."""

    def craze(shape: tuple[int, ...]) -> np.ndarray | float:
        """Return the term that is added to each gene of a batch of firefly moves."""
        if craziness == "constant":
            return pr * sgnr * vd
        r, size = rng.random(shape), vd_min + (vd - vd_min) * rng.random(shape)
        return (r <= pr) * np.where(r < 0.5, -size, size)

    yield from hybrid(
        problem, rng, lambda t: alpha * alpha_damp**t, beta0, gamma, w, w_damp, c1, c2, horizon, craze
    )
