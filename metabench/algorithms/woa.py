"""The whale optimisation algorithm: a whale closes on the best, heads for another whale, or spirals.

Mirjalili and Lewis, Advances in Engineering Software 95, 2016, as the authors' program does it: A, C, l and p
are drawn once for each whale but its partner anew for each coordinate, the least l falls from -1 to -2,
whales move in place and are clipped only when all have moved, and every move is accepted.
"""

from collections.abc import Iterator

import numpy as np

from metabench.core.compiled import kernel
from metabench.problem import Problem


def search(problem: Problem, rng: np.random.Generator, *, b: float = 1.0) -> Iterator[None]:
    """Whale optimisation algorithm (Mirjalili and Lewis 2016)."""
    whales = problem.sample(rng, problem.population)
    while True:
        problem.evaluate(whales)
        _swim(whales, problem.best, problem.progress, b, rng.random((len(whales), 4 + whales.shape[1])))
        whales = problem.clip(whales)
        yield


@kernel
def _swim(whales: np.ndarray, best: np.ndarray, progress: float, b: float, r: np.ndarray) -> None:
    """Move each whale in place: toward the best, relative to a random whale, or along a spiral."""
    a = 2 - 2 * progress
    for i in range(len(whales)):
        A, C = 2 * a * r[i, 0] - a, 2 * r[i, 1]  # Eqs. 2.3 and 2.4
        if r[i, 2] >= 0.5:  # Eq. 2.5
            turn = 1 - (2 + progress) * r[i, 3]
            spiral = np.exp(b * turn) * np.cos(2 * np.pi * turn)
            for j in range(len(best)):
                whales[i, j] = abs(best[j] - whales[i, j]) * spiral + best[j]
        else:  # Eqs. 2.1 and 2.2 with the best, 2.7 and 2.8 with a partner
            for j in range(len(best)):
                target = best[j] if abs(A) < 1 else whales[int(r[i, 4 + j] * len(whales)), j]
                whales[i, j] = target - A * abs(C * target - whales[i, j])
