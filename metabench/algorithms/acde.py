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

from metabench.algorithms.partners import in_turn, others
from metabench.algorithms.traits import Count, Share, suits
from metabench.clustering.problem import ClusteringProblem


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
    coordinates = np.ones((problem.slots, x.shape[1] // problem.slots), bool)
    coordinates[:, -1] = False
    while True:
        redrawn = rng.uniform(problem.lower, problem.upper, x.shape)
        partners, F = others(rng, size, 3), 0.5 * (1 + rng.random((size, 1)))
        crossed = rng.random(x.shape) < cr_max - (cr_max - cr_min) * problem.progress
        for who in in_turn(partners):
            a, b, c = x.take(partners[who].T, axis=0)
            trials = np.where(crossed[who], a + F[who] * (b - c), x[who])
            outside = (trials != problem.clip(trials)) & coordinates.ravel()
            np.copyto(trials, redrawn[who], where=outside)
            trials, trial_costs = problem.refine(trials, rng, steps, repair)
            won = trial_costs <= costs[who]
            np.copyto(x[who], trials, where=won[:, None])
            np.copyto(costs[who], trial_costs, where=won)
        yield
