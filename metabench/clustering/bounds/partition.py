"""Compute the objective value of a partition.

A certificate holds labels, and not centres, because centres could reveal rows of the data.
"""

import numpy as np


def _cost(points: np.ndarray, centre: np.ndarray, power: int) -> float:
    """Return the sum of the points' distances to the centre, each raised to `power`."""
    return float((np.square(points - centre).sum(axis=1) ** (power / 2)).sum())


def _median(points: np.ndarray, steps: int) -> np.ndarray:
    """Approximate the geometric median by the iteration of Vardi and Zhang (PNAS 97, 2000).

    The data point nearest to it is returned instead if that point costs less.
    """
    centre, before = points.mean(axis=0), np.inf
    for _ in range(steps):
        offsets = points - centre
        distances = np.sqrt(np.square(offsets).sum(axis=1))
        away = distances > 1e-9 * distances.mean()  # steps from any nearer would be too short to show a gain
        weights, held = 1 / distances[away], np.count_nonzero(~away)
        pull = (weights[:, None] * offsets[away]).sum(axis=0)  # not by BLAS, whose sums depend on the CPU
        force = np.sqrt(np.square(pull).sum())
        if force <= held or distances.sum() >= before * (1 - 1e-15):
            break
        centre, before = centre + pull * (1 - held / force) / weights.sum(), distances.sum()
    return min(centre, points[distances.argmin()], key=lambda candidate: _cost(points, candidate, 1))


def fit_partition(points: np.ndarray, labels: np.ndarray, power: int) -> tuple[float, np.ndarray]:
    """Return the cost of a partition with the best centre for each cluster, and those centres."""
    steps = min(1_000, max(20, 10**8 // points.size))
    order = np.argsort(labels, kind="stable")
    value, centres = 0.0, []
    for cluster in np.split(points[order], np.flatnonzero(np.diff(labels[order])) + 1):
        near = cluster - cluster[0]  # keeps the digits of data with a large offset
        centre = near.mean(axis=0) if power == 2 else _median(near, steps)
        value += _cost(near, centre, power)
        centres.append(cluster[0] + centre)
    return value, np.array(centres)
