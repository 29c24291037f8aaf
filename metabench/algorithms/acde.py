"""ACDE: differential evolution for an unknown k, with a random F and a falling crossover rate.

Das, Abraham and Konar, IEEE Transactions on Systems, Man, and Cybernetics A 38, 2008, as the CVIK toolbox
does it: a centre's coordinate that leaves the bounds is drawn again, and an activation is clipped. Its
population of ten per feature is `population_per_feature: 10` in a config.

Departures: clusters of under two points are switched off unless `repair: reseed` asks for ACDE's own repair,
and that repair shuffles the points first, because blocks in row order would reveal the classes of a
sorted file.
"""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from metabench.algorithms.partners import in_turn, keep_winners, others
from metabench.algorithms.traits import Count, Share, suits
from metabench.clustering.problem import ClusteringProblem
from metabench.core.compiled import kernel


@suits(k="auto", min_population=4)
def search(
    problem: ClusteringProblem,
    rng: np.random.Generator,
    *,
    cr_max: Share = 1.0,
    cr_min: Share = 0.5,
    steps: Count = 0,
    repair: Literal["drop", "reseed"] = "drop",
) -> Iterator[None]:
    """Automatic clustering by differential evolution (Das et al. 2008)."""
    size = problem.population
    x, costs = problem.refine(problem.sample(rng, size), rng, steps, repair)
    limits = np.array([problem.lower, problem.upper]).reshape(2, problem.slots, -1)
    limits[0, :, -1], limits[1, :, -1] = -np.inf, np.inf  # an activation is clipped later, not drawn again
    lowest, highest = limits.reshape(2, -1)
    while True:
        trials = problem.lower + (problem.upper - problem.lower) * rng.random(x.shape)  # the fresh draws
        partners, F = others(rng, size, 3), 0.5 * (1 + rng.random(size))
        crossed = rng.random(x.shape) < cr_max - (cr_max - cr_min) * problem.progress
        for who in in_turn(partners):
            _breed(x, who.start, who.stop, partners, F, crossed, lowest, highest, trials)
            keep_winners(x[who], costs[who], *problem.refine(trials[who], rng, steps, repair), True)
        yield


@kernel
def _breed(
    x: np.ndarray,
    start: int,
    stop: int,
    partners: np.ndarray,
    F: np.ndarray,
    crossed: np.ndarray,
    lowest: np.ndarray,
    highest: np.ndarray,
    trials: np.ndarray,
) -> None:
    """Write the trials of members `start` to `stop` - 1, each where(crossed, a + F * (b - c), x).

    A gene that would be beyond the limits keeps the random value that `trials` already holds.
    """
    for i in range(start, stop):
        a, b, c = x[partners[i, 0]], x[partners[i, 1]], x[partners[i, 2]]
        for j in range(len(lowest)):
            gene = a[j] + F[i] * (b[j] - c[j]) if crossed[i, j] else x[i, j]
            if lowest[j] <= gene <= highest[j]:
                trials[i, j] = gene
