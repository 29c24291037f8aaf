"""Facts about one cluster, given as its lanes in each tile: size, mean, scatter."""

import numpy as np

from metabench.clustering.kernels import lanes
from metabench.clustering.kernels.nearest import squared
from metabench.core.compiled import inner


@inner
def size_of(cluster: np.ndarray) -> int:
    size = 0
    for t in range(len(cluster)):
        size += lanes.count(cluster[t])
    return size


@inner
def put_mean(x: np.ndarray, cluster: np.ndarray, size: int, mean: np.ndarray) -> None:
    start, stop = 0, len(cluster)
    while not cluster[start]:
        start += 1
    while not cluster[stop - 1]:
        stop -= 1
    for f in range(x.shape[1]):
        origin = x[start, f, lanes.first(cluster[start])]  # summing offsets from a member keeps precision
        running = lanes.fill(0.0)
        for t in range(np.uint64(start), np.uint64(stop)):
            if cluster[t]:
                running = running + lanes.where(cluster[t], lanes.load(x, t, f) - origin, 0.0)
        mean[f] = origin + lanes.total(running) / size


@inner
def scatter(x: np.ndarray, cluster: np.ndarray, centres: np.ndarray, c: int, root: bool) -> float:
    """The sum of the members' distances (squared, unless `root`) to centre c."""
    running = lanes.fill(0.0)
    for t in range(len(cluster)):
        if cluster[t]:
            distance = squared(x, t, centres, c)
            running = running + lanes.where(cluster[t], lanes.sqrt(distance) if root else distance, 0.0)
    return lanes.total(running)


@inner
def apart(centres: np.ndarray, a: int, b: int) -> float:
    result = 0.0
    for f in range(centres.shape[1]):
        result += (centres[a, f] - centres[b, f]) ** 2
    return np.sqrt(result)
