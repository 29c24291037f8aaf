"""AutoGA: a genetic algorithm for an unknown number of clusters.

The AutoTLBO paper only names it. We take GCUK (Bandyopadhyay and Maulik, Pattern Recognition 35, 2002), as
the LEAC library does it. Departures: an unused slot is an inactive one, the cost and repair are those of
its competitors instead of DB and discarding, and the previous best replaces the worst child. The roulette
weighs by 1 / cost, so objectives that can be negative do not suit it.
"""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from metabench.algorithms.centre_steps import draw, random_points
from metabench.algorithms.traits import Count, Share, suits
from metabench.clustering.kernels.encoding import THRESHOLD
from metabench.clustering.problem import ClusteringProblem


@suits(
    k="auto",
    min_population=2,
    objectives=("distance_sum", "sse", "cs", "db", "rand", "cs_yarpiz", "db_yarpiz"),
)
def search(
    problem: ClusteringProblem,
    rng: np.random.Generator,
    *,
    crossover: Share = 0.8,
    mutation: Share = 0.001,
    steps: Count = 1,
    repair: Literal["drop", "reseed"] = "drop",
) -> Iterator[None]:
    """Genetic clustering for an unknown k (Bandyopadhyay and Maulik 2002)."""
    size, slots = problem.population, problem.slots
    genes = problem.sample(rng, size).reshape(size, slots, -1)
    genes[:, :, -1] = 0.0
    for member in genes:
        used = rng.permutation(slots)[: rng.integers(2, slots + 1)]
        member[used, :-1], member[used, -1] = random_points(problem.points, rng, len(used)), 1.0
    x, costs = problem.refine(genes.reshape(size, -1), rng, steps, repair)
    while True:
        best, best_cost = x[costs.argmin()], costs.min()
        weights = 1 / (costs + 1e-6) if best_cost < np.inf else np.ones(size)
        genes = x[draw(rng, weights, size)].reshape(size, slots, -1)

        mothers, fathers = genes[0 : size - 1 : 2], genes[1::2]
        cuts = np.where(rng.random(len(mothers)) < crossover, rng.integers(1, slots, len(mothers)), slots)
        tails = np.arange(slots) >= cuts[:, None]
        mothers[tails], fathers[tails] = fathers[tails], mothers[tails]

        centres = genes[:, :, :-1]
        hit = (rng.random(centres.shape) < mutation) & (genes[:, :, -1:] >= THRESHOLD)
        v = centres[hit]
        centres[hit] = v + rng.uniform(-2, 2, len(v)) * np.where(v == 0, 1, v)

        x, costs = problem.refine(genes.reshape(size, -1), rng, steps, repair)
        worst = costs.argmax()
        x[worst], costs[worst] = best, best_cost
        yield
