"""Harris hawks optimisation: hawks roam, besiege the best solution (the rabbit) or dive at it.

Heidari et al., Future Generation Computer Systems 97, 2019, as the authors' program does it: hawks move one
after another, dives are scored unclipped, and the Levy step has no factor 0.01. Departures: a dive is
compared with the hawk's known cost, which that program computes again, and a dive inside the bounds can
become the best at once, not an iteration later.
"""

import math
from collections.abc import Iterator
from typing import Annotated

import numpy as np
from annotated_types import Gt, Lt

from metabench.core.compiled import kernel
from metabench.problem import Problem


def search(
    problem: Problem, rng: np.random.Generator, *, beta: Annotated[float, Gt(0), Lt(2)] = 1.5
) -> Iterator[None]:
    """Harris hawks optimisation (Heidari et al. 2019)."""
    hawks = problem.sample(rng, problem.population)
    size, dive = len(hawks), np.zeros((1, hawks.shape[1]))
    sigma = math.gamma(1 + beta) * math.sin(math.pi * beta / 2)  # Mantegna's
    sigma = (sigma / (math.gamma((1 + beta) / 2) * beta * 2 ** ((beta - 1) / 2))) ** (1 / beta)
    while True:
        hawks = problem.clip(hawks)
        costs = problem.evaluate(hawks)
        rabbit, energy, r, i = problem.best, 2 * (1 - problem.progress), rng.random((size, 6)), -1
        while (i := _fly(hawks, i + 1, rabbit, energy, r, problem.lower, problem.upper, dive)) < size:
            if problem.evaluate(dive)[0] >= costs[i]:
                _levy(dive, rng.random(dive.size), rng.standard_normal(2 * dive.size), sigma, beta)
                if problem.evaluate(dive)[0] >= costs[i]:
                    continue
            hawks[i] = dive[0]
        yield


@kernel
def _fly(
    hawks: np.ndarray,
    start: int,
    rabbit: np.ndarray,
    energy: float,
    r: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    dive: np.ndarray,
) -> int:
    """Move the hawks from index `start` on until one dives, and return the index of that hawk.

    Its target is written to `dive`. If no hawk dives, the number of hawks is returned.
    """
    size = len(hawks)
    for i in range(start, size):
        E, J, heads = energy * (2 * r[i, 0] - 1), 2 * (1 - r[i, 1]), r[i, 2] < 0.5
        if not heads and not 0.5 <= abs(E) < 1:  # these moves need the mean; `dive` has room for the sum
            for j in range(len(rabbit)):
                dive[0, j] = 0.0
            for other in range(size):
                for j in range(len(rabbit)):
                    dive[0, j] += hawks[other, j]
        for j in range(len(rabbit)):
            x, R, m = hawks[i, j], rabbit[j], dive[0, j] / size
            if abs(E) >= 1 and heads:  # perch by a random hawk
                y = hawks[int(r[i, 3] * size), j]
                hawks[i, j] = y - r[i, 4] * abs(y - 2 * r[i, 5] * x)
            elif abs(E) >= 1:  # perch on a random tree
                hawks[i, j] = (R - m) - r[i, 4] * ((upper[j] - lower[j]) * r[i, 5] + lower[j])
            elif heads:  # hard or soft besiege
                hawks[i, j] = R - E * abs(R - x) if abs(E) < 0.5 else (R - x) - E * abs(J * R - x)
            else:
                dive[0, j] = R - E * abs(J * R - (m if abs(E) < 0.5 else x))
        if abs(E) < 1 and not heads:
            return i
    return size


@kernel
def _levy(dive: np.ndarray, S: np.ndarray, normal: np.ndarray, sigma: float, beta: float) -> None:
    """Add a Levy flight step, computed by Mantegna's method, to the target in `dive`."""
    for j in range(len(S)):
        dive[0, j] += S[j] * sigma * normal[2 * j] / abs(normal[2 * j + 1]) ** (1 / beta)
