"""The grey wolf optimiser: each wolf moves to the mean of three positions, one around each leader.

Mirjalili, Mirjalili and Lewis, Advances in Engineering Software 69, 2014, as the authors' program does it: a
beaten leader is dropped, not demoted, a leader not yet chosen lies at the origin, and every move is accepted.
"""

from collections.abc import Iterator

import numpy as np

from metabench.algorithms.traits import suits
from metabench.core.compiled import kernel
from metabench.problem import Problem


@suits(min_population=3)
def search(problem: Problem, rng: np.random.Generator) -> Iterator[None]:
    """Grey wolf optimiser (Mirjalili et al. 2014)."""
    wolves = problem.sample(rng, problem.population)
    leaders, leader_costs = np.zeros((3, wolves.shape[1])), np.full(3, np.inf)
    while True:
        _elect(wolves, problem.evaluate(wolves), leaders, leader_costs)
        a = 2 - 2 * problem.progress
        _hunt(wolves, leaders, a, rng.random((2, 3, *wolves.shape)), problem.lower, problem.upper)
        yield


@kernel
def _elect(wolves: np.ndarray, costs: np.ndarray, leaders: np.ndarray, leader_costs: np.ndarray) -> None:
    """Update the three leaders in place with any wolves that beat them."""
    for i in range(len(wolves)):
        for rank in range(3):  # alpha, beta, delta
            if costs[i] < leader_costs[rank] and (rank == 0 or costs[i] > leader_costs[rank - 1]):
                leader_costs[rank] = costs[i]
                for j in range(wolves.shape[1]):
                    leaders[rank, j] = wolves[i, j]


@kernel
def _hunt(
    wolves: np.ndarray, leaders: np.ndarray, a: float, r: np.ndarray, lower: np.ndarray, upper: np.ndarray
) -> None:
    """Move each wolf in place to the mean of three positions, one around each leader, within the bounds."""
    for i in range(len(wolves)):
        for j in range(wolves.shape[1]):
            total = 0.0
            for rank in range(3):
                A, C = 2 * a * r[0, rank, i, j] - a, 2 * r[1, rank, i, j]
                total += leaders[rank, j] - A * abs(C * leaders[rank, j] - wolves[i, j])
            wolves[i, j] = min(max(total / 3, lower[j]), upper[j])
