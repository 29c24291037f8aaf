"""Scores of a finished partition, from its labels alone."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from sklearn import metrics

from metabench.clustering.kernels import indices
from metabench.clustering.kernels.farthest import NO_LISTS
from metabench.clustering.kernels.tiles import members_of
from metabench.clustering.objectives import Space

MOST_SCORED = 5_000
"""The silhouettes and CS can take time n x n, so on more points than this they use a fixed sample."""

_NO_GENES = np.empty((0, 0, 0))


def external_scores(labels: np.ndarray, classes: np.ndarray | None) -> dict[str, float]:
    """Agreement with the true classes; NaN where there are none."""
    if classes is None:
        return dict.fromkeys(["ari", "ri", "mirkin", "hubert", "nmi", "error"], np.nan)
    table = metrics.cluster.contingency_matrix(classes, labels)
    matched = table[linear_sum_assignment(table, maximize=True)].sum()
    ri = metrics.rand_score(classes, labels)
    return {
        "ari": metrics.adjusted_rand_score(classes, labels),
        "ri": ri,
        "mirkin": 1 - ri,
        "hubert": 2 * ri - 1,
        "nmi": metrics.normalized_mutual_info_score(classes, labels),
        "error": 100 * (len(labels) - matched) / len(labels),
    }


def squared_silhouette(points: np.ndarray, labels: np.ndarray) -> float:
    """The silhouette on squared distances. The mean of those to a cluster is |x - mean|^2 + its variance."""
    _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return np.nan
    points = points - points[0]
    means = np.array([points[labels == cluster].mean(axis=0) for cluster in range(len(sizes))])
    to_cluster, own = cdist(points, means, "sqeuclidean"), (np.arange(len(points)), labels)
    to_cluster += np.bincount(labels, to_cluster[own]) / sizes
    a = to_cluster[own] * (sizes / np.maximum(sizes - 1, 1))[labels]
    to_cluster[own] = np.inf
    b = to_cluster.min(axis=1)
    counted = (sizes[labels] > 1) & (a != b)
    return float(((b - a)[counted] / np.maximum(a, b)[counted]).sum() / len(points))


def partition_scores(space: Space, labels: np.ndarray, classes: np.ndarray | None) -> dict[str, float]:
    """Every score of runs.csv. CS and DB are infinite, and the silhouettes NaN, for a single cluster."""
    sample, sample_labels = space, labels
    if len(labels) > MOST_SCORED:
        rows = np.sort(np.random.default_rng(0).choice(len(labels), MOST_SCORED, replace=False))
        sample, sample_labels = Space(space.points[rows]), labels[rows]
    members = members_of(labels[space.order])[None]
    sampled = members if sample is space else members_of(sample_labels[sample.order])[None]
    silhouette = -indices.silhouette(sample.tiles, sampled)[0]
    return {
        "k": members.shape[1],
        **external_scores(labels, classes),
        "silhouette": silhouette if np.isfinite(silhouette) else np.nan,
        "sil2": squared_silhouette(sample.points, sample_labels),
        "cs": indices.compact_separated(sample.tiles, NO_LISTS, False, 0.0, _NO_GENES, sampled)[0],
        "db": indices.davies_bouldin(space.tiles, False, 0.0, _NO_GENES, members)[0],
        "scored_points": len(sample_labels),
        "sampled": sample is not space,
    }
