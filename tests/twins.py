"""Plain NumPy versions of every kernel, written from the definitions."""

import numpy as np
from scipy.spatial.distance import cdist
from sklearn import metrics


def active_centres(slots):
    on = np.flatnonzero(slots[:, -1] >= 0.5)
    if len(on) < 2:
        on = np.sort(np.argsort(-slots[:, -1], kind="stable")[:2])
    return slots[on, :-1]


def labels_of(points, centres):
    return cdist(points, centres, "sqeuclidean").argmin(axis=1)


def _gaps(centres):
    return cdist(centres, centres) + np.diag(np.full(len(centres), np.inf))


def _db(spread, centres):
    gaps = _gaps(centres)
    if len(centres) < 2 or gaps.min() == 0:
        return np.inf
    return (np.add.outer(spread, spread) / gaps).max(axis=1).mean()


def _width(group):
    return cdist(group, group).max(axis=1).mean()


def cost(name, points, centres, classes=None):
    labels = labels_of(points, centres)
    groups = [points[labels == j] for j in range(len(centres))]
    filled = [group for group in groups if len(group)]
    means = np.array([group.mean(axis=0) for group in filled])
    empty = 10 * np.linalg.norm(np.ptp(points, axis=0))
    if name == "distance_sum":
        return cdist(points, centres).min(axis=1).sum()
    if name == "sse":
        return cdist(points, centres, "sqeuclidean").min(axis=1).sum()
    if name == "rand":
        return 1 - metrics.rand_score(classes, labels)
    if name == "db_yarpiz":
        pairs = zip(groups, centres, strict=True)
        return _db(
            [np.sqrt(((g - c) ** 2).sum(axis=1).mean()) if len(g) else empty for g, c in pairs], centres
        )
    if name == "cs_yarpiz":
        pairs = zip(groups, centres, strict=True)
        places = [c if not len(g) else g.mean(axis=0) if len(g) > 1 else 0 * c + g.mean() for g, c in pairs]
        between = _gaps(np.array(places)).min(axis=1).sum()
        return (
            sum(_width(g) if len(g) else empty for g in groups) / between if 0 < between < np.inf else np.inf
        )
    if len(filled) < 2:
        return np.inf
    if name == "db":
        return _db([cdist(g, [m]).mean() for g, m in zip(filled, means, strict=True)], means)
    if name == "cs":
        return sum(map(_width, filled)) / _gaps(means).min(axis=1).sum()
    if name == "silhouette":
        if len(filled) == len(points):
            return 0.0
        return -metrics.silhouette_score(cdist(points, points), labels, metric="precomputed")
    assert name == "calinski_harabasz"
    if all((g == g[0]).all() for g in filled):
        return np.inf
    return -metrics.calinski_harabasz_score(points, labels)


def mend(points, slots, steps):
    """Steps 3 to 5 of the shared evaluation, for a solution in bounds with two or more active slots."""
    centres = active_centres(slots)
    for _ in range(steps):
        labels = labels_of(points, centres)
        for j in np.unique(labels):
            centres[j] = points[labels == j].mean(axis=0)
    sizes = np.bincount(labels_of(points, centres), minlength=len(centres))
    return centres[sizes >= 2]
