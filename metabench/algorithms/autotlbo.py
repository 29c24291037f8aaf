"""AutoTLBO: elitist teaching-learning-based optimisation, with a k-means step in each evaluation.

Kurada and Kanadam, IJISA 10(5), 2018, on Rao and Patel's elitist TLBO. Our choices where the paper is silent:
two elites, and a teacher and mean that stay fixed through a phase. One departure: the paper runs k-means to
convergence, which cannot give its iris result, so `steps` is 1. That match is thus a calibration,
not a replication.
"""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from metabench.algorithms.partners import in_turn, keep_winners, others
from metabench.algorithms.traits import Count, suits
from metabench.clustering.problem import ClusteringProblem


@suits(k="auto", min_population=3)
def search(
    problem: ClusteringProblem,
    rng: np.random.Generator,
    *,
    elites: Count = 2,
    steps: Count = 1,
    repair: Literal["drop", "reseed"] = "drop",
) -> Iterator[None]:
    """Elitist TLBO with a k-means step (Kurada and Kanadam 2018)."""
    size = problem.population
    x, costs = problem.refine(problem.sample(rng, size), rng, steps, repair)

    def attempt(who: slice, moves: np.ndarray) -> None:
        """Apply the moves to these members, and keep each result that costs less."""
        trials, trial_costs = problem.refine(x[who] + moves, rng, steps, repair)
        keep_winners(x[who], costs[who], trials, trial_costs, False)

    while True:
        best = costs.argsort(kind="stable")[: min(elites, size - 1)]
        elite, elite_costs = x[best], costs[best]

        factor = rng.integers(1, 3, (size, 1))  # teacher phase, Eqs. 1-3
        attempt(slice(None), rng.random(x.shape) * (x[costs.argmin()] - factor * x.mean(axis=0)))

        partners, r = others(rng, size, 1), rng.random(x.shape)  # learner phase, Eqs. 4-5
        for who in in_turn(partners):
            z = partners[who, 0]
            away = np.where(costs[who] < costs[z], 1.0, -1.0)[:, None]
            attempt(who, away * r[who] * (x[who] - x[z]))

        worst = costs.argsort(kind="stable")[size - len(elite) :]
        x[worst], costs[worst] = elite, elite_costs

        first: dict[bytes, int] = {}
        twins = [i for i in range(size) if first.setdefault(x[i].tobytes(), i) != i]
        genes = rng.integers(x.shape[1], size=len(twins))
        x[twins, genes] = rng.uniform(problem.lower[genes], problem.upper[genes])
        x[twins], costs[twins] = problem.refine(x[twins], rng, steps, repair)
        yield
