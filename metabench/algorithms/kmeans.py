"""k-means: Lloyd's algorithm, once, from k different random points. An iteration is one pass.

Lloyd, IEEE Transactions on Information Theory 28, 1982. It has no population and ends by itself. Its result
is the last set of centres, scored with the experiment's objective, unless the random start scored better.
"""

from collections.abc import Iterator

import numpy as np

from metabench.algorithms.centre_steps import lloyd, random_points
from metabench.algorithms.traits import suits
from metabench.clustering.problem import ClusteringProblem


@suits(k="fixed")
def search(problem: ClusteringProblem, rng: np.random.Generator) -> Iterator[None]:
    """Lloyd's k-means from random points, once."""
    yield from lloyd(problem, random_points(problem.points, rng, problem.slots))
