"""Compute a weak lower bound that is fast in any number of features. This module is trusted.

A cluster of m points costs at least the sum, over its ordered pairs, of cost / 2m for `sse` (an identity),
and of cost / 2(m - 1) for `distance_sum` (the triangle inequality). So each point has a floor for each m,
from its m - 1 nearest neighbours, and a cluster's gain is at most the largest m * (multiplier - floor).
"""

import math

import numpy as np
from scipy.spatial.distance import cdist

from metabench.clustering.bounds.proof import EPSILON


def blocks(points: np.ndarray, k: int) -> list[slice]:
    """Split the rows into blocks that are small enough to compare all pairs. The blocks' bounds add up."""
    n, d = points.shape
    size = min(2_500, max(8 * k, 10**9 // (n * (d + 50))))
    count = math.ceil(n / size)
    return [slice(start, None, count) for start in range(count)]


def floors(points: np.ndarray, power: int) -> np.ndarray:
    """Return each point's least contribution to the cost of a cluster of m points, as [point, m - 1].

    The values are rounded down.
    """
    n, d = points.shape
    costs = np.sort(cdist(points, points, "sqeuclidean" if power == 2 else "euclidean"), axis=1)
    sizes = np.arange(1, n + 1)
    divisors = 2 * sizes if power == 2 else 2 * np.maximum(sizes - 1, 1)
    return costs.cumsum(axis=1) / divisors * (1 - (n + d + 8) * EPSILON) - 1e-150  # the last is for underflow


def neighbour_bound(points: np.ndarray, power: int, k: int, multipliers: np.ndarray) -> float:
    """Return a value that no k centres can score below. It is valid for any multipliers."""
    gains = []
    for rows in blocks(points, k):
        excess = multipliers[rows, None] - floors(points[rows], power)
        gains.append(np.max(excess * np.arange(1, len(excess) + 1), initial=0))
    return math.fsum(multipliers) * (1 - 8 * EPSILON) - k * math.fsum(gains) * (1 + 8 * EPSILON)
