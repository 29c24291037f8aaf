"""Two objectives of your own. In a config: `objective: objectives.py:fuzzy`."""

import numpy as np


def fuzzy(points: np.ndarray, centres: np.ndarray, *, m: float = 2.0) -> float:
    """Fuzzy c-means, with the memberships that suit these centres best."""
    squared = np.maximum(np.square(points[:, None] - centres).sum(axis=2), 1e-300)
    weights = (squared.min(axis=1, keepdims=True) / squared) ** (1 / (m - 1))
    memberships = weights / weights.sum(axis=1, keepdims=True)
    return float((memberships**m * squared).sum())


def cosine(points: np.ndarray, centres: np.ndarray) -> tuple[float, np.ndarray]:
    """Sum of cosine distances to the most similar centre.

    That need not be the nearest centre, so the clusters are returned too.
    """
    lengths = np.linalg.norm(points, axis=1)[:, None] * np.linalg.norm(centres, axis=1)
    distances = 1 - points @ centres.T / np.maximum(lengths, 1e-300)
    return float(distances.min(axis=1).sum()), distances.argmin(axis=1)
