"""Fit Gaussian mixtures from a given partition, and score them by their integrated completed likelihood.

The score is that of Biernacki, Celeux and Govaert (IEEE PAMI 22, 2000): the likelihood of the points together
with their likeliest components, minus the BIC penalty for the parameters. scikit-learn's mixtures cannot
shrink a small cluster's covariance toward the others', and without that a few points in a line pass for a
cluster.
"""

from typing import NamedTuple

import numpy as np

SHAPES = ("round", "shared", "round, own size", "diagonal", "own")
STEPS = 10
PRIOR_POINTS = 2.0
"""A cluster's own covariance is estimated as if it also had this many points of the average cluster."""


class Mixture(NamedTuple):
    """A fitted Gaussian mixture, with its score and the likeliest component of each point."""

    score: float
    labels: np.ndarray
    means: np.ndarray
    covariances: np.ndarray
    peaks: np.ndarray
    """The log of each component's weighted density at its mean, up to an additive constant."""


def _covariances(scatter: np.ndarray, sizes: np.ndarray, shape: str) -> tuple[np.ndarray, int]:
    """Return each component's covariance under this shape, and their total number of free parameters."""
    k, d, _ = scatter.shape
    pooled = scatter.sum(axis=0) / max(sizes.sum() - k, 1)
    own = (scatter + PRIOR_POINTS * pooled) / (np.maximum(sizes - 1, 0) + PRIOR_POINTS)[:, None, None]
    match shape:
        case "round":
            return np.tile(np.eye(d) * np.trace(pooled) / d, (k, 1, 1)), 1
        case "shared":
            return np.tile(pooled, (k, 1, 1)), d * (d + 1) // 2
        case "round, own size":
            return np.eye(d) * np.trace(own, axis1=1, axis2=2)[:, None, None] / d, k
        case "diagonal":
            return own * np.eye(d), k * d
    return own, k * d * (d + 1) // 2


def fit_mixture(points: np.ndarray, labels: np.ndarray) -> Mixture:
    """Fit a mixture of each covariance shape, starting from `labels`, and return the best-scoring one.

    The points must be centred and of about unit size, or precision is lost.
    """
    # The log of a Gaussian density is linear in these terms, so each half of a step is one matrix product.
    products = (points[:, :, None] * points[:, None]).reshape(len(points), -1)
    terms = np.column_stack([np.ones(len(points)), points, products])
    start = np.equal.outer(np.unique(labels), labels).astype(float)
    shapes = SHAPES if points.shape[1] > 1 else ("round", "own")
    return max((_fit(terms, start, points.shape[1], shape) for shape in shapes), key=lambda fit: fit.score)


def _fit(terms: np.ndarray, shares: np.ndarray, d: int, shape: str) -> Mixture:
    """Fit a mixture by expectation-maximisation, starting from the responsibilities `shares[k, n]`."""
    k, n = shares.shape
    before = -np.inf
    for _ in range(STEPS):
        sums = shares @ terms
        sizes = sums[:, 0] + 1e-9
        means = sums[:, 1 : d + 1] / sizes[:, None]
        scatter = sums[:, d + 1 :].reshape(k, d, d) - np.einsum("k,ki,kj->kij", sizes, means, means)
        covariances, parameters = _covariances(scatter, sizes, shape)
        covariances += 1e-10 * np.eye(d)
        precisions = np.linalg.inv(covariances)
        pull = np.einsum("kij,kj->ki", precisions, means)
        peaks = np.log(sizes / n) - np.linalg.slogdet(covariances)[1] / 2
        level = peaks - np.sum(pull * means, axis=1) / 2
        joint = np.column_stack([level, pull, -precisions.reshape(k, -1) / 2]) @ terms.T
        likeliest = joint.max(axis=0)
        shares = np.exp(np.maximum(joint - likeliest, -50))  # subnormal numbers are slow
        total = shares.sum(axis=0)
        shares /= total
        likelihood = np.mean(likeliest + np.log(total))
        if likelihood - before < 3e-3:
            break
        before = likelihood
    price = (parameters + k * d + k - 1) * np.log(n) / 2
    return Mixture(float(likeliest.sum() - price), joint.argmax(axis=0), means, covariances, peaks)
