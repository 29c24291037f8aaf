"""Multi-start k-means++: seed, run Lloyd's algorithm to its end, start again. An iteration is one start.

Arthur and Vassilvitskii, SODA 2007. It has no population, and each pass of the seeding counts as an
evaluation. Random points are scored first, so that a budget smaller than one seeding still has a result.
"""

from collections.abc import Iterator

import numpy as np

from metabench.algorithms.centre_steps import lloyd, plus_plus, random_points
from metabench.algorithms.traits import suits
from metabench.clustering.problem import ClusteringProblem


@suits(k="fixed")
def search(problem: ClusteringProblem, rng: np.random.Generator) -> Iterator[None]:
    """k-means++, restarted until the budget ends."""
    problem.assign(random_points(problem.points, rng, problem.slots))
    while True:
        for _ in lloyd(problem, plus_plus(problem, rng)):
            pass
        yield
