"""Moth-flame optimisation: each moth spirals around one of the best solutions so far, the flames.

Mirjalili, Knowledge-Based Systems 89, 2015, as the author's program does it. One departure: that program
lets moths into the flames an iteration late; here, as in the paper, they enter at once. Singh et al.,
Sensors 21, 2021, describe `shrink_flames: false` and `tighten: false`.
"""

from collections.abc import Iterator

import numpy as np

from metabench.clustering.kernels.vector_math import cos_turns, exp
from metabench.core.compiled import kernel
from metabench.problem import Problem


def search(
    problem: Problem,
    rng: np.random.Generator,
    *,
    b: float = 1.0,
    shrink_flames: bool = True,
    tighten: bool = True,
) -> Iterator[None]:
    """Moth-flame optimisation (Mirjalili 2015)."""
    size = problem.population
    moths = problem.sample(rng, size)
    flames, flame_costs = moths[:0], np.empty(0)
    while True:
        costs = np.concatenate([flame_costs, problem.evaluate(moths)])
        best = costs.argsort(kind="stable")[:size]
        flames, flame_costs = np.concatenate([flames, moths]).take(best, axis=0), costs[best]
        yield
        count = flame_count(size, problem.progress) if shrink_flames else size
        a = -1 - problem.progress if tighten else -1.0
        _spiral(moths, flames, count, rng.random(moths.shape), a, b, problem.lower, problem.upper)


def flame_count(size: int, progress: float) -> int:
    """P - t (P - 1) / T, with halves rounded up even where the quotient falls a last bit short."""
    return int(size - progress * (size - 1) + 0.5 + 1e-9)


@kernel
def _spiral(
    moths: np.ndarray,
    flames: np.ndarray,
    count: int,
    r: np.ndarray,
    a: float,
    b: float,
    lower: np.ndarray,
    upper: np.ndarray,
) -> None:
    for i in range(len(moths)):
        circled = flames[min(i, count - 1)]
        for j in range(moths.shape[1]):
            u = (a - 1) * r[i, j] + 1
            distance = abs(flames[i, j] - moths[i, j])  # to its own flame, even when it circles the last
            moved = distance * exp(b * u) * cos_turns(u) + circled[j]
            moths[i, j] = min(max(moved, lower[j]), upper[j])
