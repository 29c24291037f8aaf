"""The sine cosine algorithm: each coordinate swings by a sine or cosine times its distance from the best.

Mirjalili, Knowledge-Based Systems 96, 2016, as the author's program does it: r2, r3 and r4 are drawn for each
coordinate, the first iteration is the starting population, moves are clipped, and every move is accepted.
"""

from collections.abc import Iterator

import numpy as np

from metabench.algorithms.traits import Positive
from metabench.core.compiled import kernel
from metabench.problem import Problem


def search(problem: Problem, rng: np.random.Generator, *, a: Positive = 2.0) -> Iterator[None]:
    """Sine cosine algorithm (Mirjalili 2016)."""
    x = problem.sample(rng, problem.population)
    problem.evaluate(x)
    yield
    one_iteration = problem.progress
    while True:
        r1 = a * max(1 - problem.progress - one_iteration, 0.0)  # Eq. 3.4, for the iteration being made
        _swing(x, problem.best, r1, rng.random((3, *x.shape)), problem.lower, problem.upper)
        problem.evaluate(x)
        yield


@kernel
def _swing(
    x: np.ndarray, best: np.ndarray, r1: float, r: np.ndarray, lower: np.ndarray, upper: np.ndarray
) -> None:
    """Move each coordinate in place by a sine or cosine step relative to the best, within the bounds."""
    for i in range(len(x)):
        for j in range(len(best)):
            r2, r3, r4 = 2 * np.pi * r[0, i, j], 2 * r[1, i, j], r[2, i, j]
            wave = np.sin(r2) if r4 < 0.5 else np.cos(r2)
            moved = x[i, j] + r1 * wave * abs(r3 * best[j] - x[i, j])  # Eq. 3.3
            x[i, j] = min(max(moved, lower[j]), upper[j])
