"""Trusted: a weak bound that is quick in any number of features.

A cluster of m points costs at least the sum, over its ordered pairs, of cost / 2m for `sse` (an identity),
and of cost / 2(m - 1) for `distance_sum` (the triangle inequality). So each point has a floor for each m,
from its m - 1 nearest neighbours, and a cluster's gain is at most the largest m * (multiplier - floor).
"""

import math

import numpy as np
from scipy.spatial.distance import cdist

from metabench.clustering.bounds.proof import EPSILON


def blocks(points: np.ndarray, k: int) -> list[slice]:
    """Parts of the rows, small enough to compare all their pairs. The parts' bounds add up."""
    n, d = points.shape
    size = min(2_500, max(8 * k, 10**9 // (n * (d + 50))))
    count = math.ceil(n / size)
    return [slice(start, None, count) for start in range(count)]


def floors(points: np.ndarray, power: int) -> np.ndarray:
    """[point, m - 1]: a point's least share of the cost of a cluster of m points, rounded down."""
    n, d = points.shape
    costs = np.sort(cdist(points, points, "sqeuclidean" if power == 2 else "euclidean"), axis=1)
    sizes = np.arange(1, n + 1)
    divisors = 2 * sizes if power == 2 else 2 * np.maximum(sizes - 1, 1)
    return costs.cumsum(axis=1) / divisors * (1 - (n + d + 8) * EPSILON) - 1e-150  # the last is for underflow


def neighbour_bound(points: np.ndarray, power: int, k: int, multipliers: np.ndarray) -> float:
    """No k centres score under this, whatever the multipliers."""
    gains = []
    for rows in blocks(points, k):
        excess = multipliers[rows, None] - floors(points[rows], power)
        gains.append(np.max(excess * np.arange(1, len(excess) + 1), initial=0))
    return math.fsum(multipliers) * (1 - 8 * EPSILON) - k * math.fsum(gains) * (1 + 8 * EPSILON)
