"""Validity indices of a population's partitions, members[row, slot, tile]. docs/objectives.md defines them.

All are costs: lower is better, and a degenerate partition costs infinity. With `yarpiz`, CS and DB follow
the firefly paper, which keeps the empty clusters of active slots and so needs the genes too.
"""

import numpy as np

from metabench.clustering.kernels import lanes
from metabench.clustering.kernels.clusters import apart, put_mean, scatter, size_of
from metabench.clustering.kernels.encoding import switched_on
from metabench.clustering.kernels.farthest import Lists, mean_farthest, scratch_for, to_point
from metabench.clustering.kernels.tiles import Tiles
from metabench.core.compiled import inner, kernel


@inner
def _clusters(
    genes: np.ndarray, i: int, d: int, members: np.ndarray, yarpiz: bool, on: np.ndarray, sizes: np.ndarray
) -> int:
    """List the slots that count as clusters, with their sizes."""
    if not yarpiz:
        return _filled(members, on, sizes)
    k = switched_on(genes, i, d, on)
    for j in range(k):
        sizes[j] = size_of(members[on[j]])
    return k


@inner
def _filled(members: np.ndarray, on: np.ndarray, sizes: np.ndarray) -> int:
    k = 0
    for slot in range(len(members)):
        on[k], sizes[k] = slot, size_of(members[slot])
        k += sizes[k] > 0
    return k


@kernel
def davies_bouldin(
    tiles: Tiles, yarpiz: bool, empty: float, genes: np.ndarray, members: np.ndarray
) -> np.ndarray:
    """`empty` is the scatter that the firefly paper gives an empty cluster."""
    slots, d = members.shape[1], tiles.x.shape[1]
    values, on, sizes = np.empty(len(members)), np.empty(slots, np.int64), np.empty(slots, np.int64)
    centres, spread = np.empty((slots, d)), np.empty(slots)
    for i in range(len(members)):
        k = _clusters(genes, i, d, members[i], yarpiz, on, sizes)
        for j in range(k):
            cluster = members[i, on[j]]
            if yarpiz:
                for f in range(d):
                    centres[j, f] = genes[i, on[j], f]
            else:
                put_mean(tiles.x, cluster, sizes[j], centres[j])
            mean = scatter(tiles.x, cluster, centres, j, not yarpiz) / sizes[j]
            spread[j] = empty if not sizes[j] else np.sqrt(mean) if yarpiz else mean
        total = 0.0
        for a in range(k):
            worst = 0.0
            for b in range(k):
                if a != b:
                    gap = apart(centres, a, b)
                    worst = max(worst, (spread[a] + spread[b]) / gap if gap > 0 else np.inf)
            total += worst
        values[i] = total / k if k >= 2 else np.inf
    return values


@kernel
def compact_separated(
    tiles: Tiles, lists: Lists, yarpiz: bool, empty: float, genes: np.ndarray, members: np.ndarray
) -> np.ndarray:
    slots, d = members.shape[1], tiles.x.shape[1]
    values, on, sizes = np.empty(len(members)), np.empty(slots, np.int64), np.empty(slots, np.int64)
    centres, work = np.empty((slots, d)), scratch_for(tiles)
    for i in range(len(members)):
        k = _clusters(genes, i, d, members[i], yarpiz, on, sizes)
        within = between = 0.0
        for j in range(k):
            if not sizes[j]:
                within += empty
                for f in range(d):
                    centres[j, f] = genes[i, on[j], f]
                continue
            put_mean(tiles.x, members[i, on[j]], sizes[j], centres[j])
            if sizes[j] > 1:
                within += mean_farthest(tiles, lists, members[i, on[j]], sizes[j], centres, j, work)
            elif yarpiz:  # MATLAB's mean of a single row averages its coordinates
                average = 0.0
                for f in range(d):
                    average += centres[j, f]
                for f in range(d):
                    centres[j, f] = average / d
        sound = k >= 2
        for a in range(k):
            closest = np.inf
            for b in range(k):
                if a != b:
                    closest = min(closest, apart(centres, a, b))
            between += closest
            sound &= yarpiz or closest > 0
        values[i] = within / between if sound and between > 0 else np.inf
    return values


@kernel
def calinski_harabasz(tiles: Tiles, members: np.ndarray) -> np.ndarray:
    slots, n = members.shape[1], size_of(tiles.real)
    values, on, sizes = np.empty(len(members)), np.empty(slots, np.int64), np.empty(slots, np.int64)
    means = np.empty((2, tiles.x.shape[1]))  # of all points, and of one cluster
    put_mean(tiles.x, tiles.real, n, means[0])
    for i in range(len(members)):
        k = _filled(members[i], on, sizes)
        within = between = 0.0
        for j in range(k):
            put_mean(tiles.x, members[i, on[j]], sizes[j], means[1])
            within += scatter(tiles.x, members[i, on[j]], means, np.int64(1), np.bool_(False))
            between += sizes[j] * apart(means, np.int64(0), np.int64(1)) ** 2
        values[i] = -between * (n - k) / (within * (k - 1)) if k >= 2 and within > 0 else np.inf
    return values


@kernel
def silhouette(tiles: Tiles, members: np.ndarray) -> np.ndarray:
    slots, n = members.shape[1], size_of(tiles.real)
    values, on, sizes = np.empty(len(members)), np.empty(slots, np.int64), np.empty(slots, np.int64)
    for i in range(len(members)):
        k = _filled(members[i], on, sizes)
        widths = lanes.fill(0.0)
        for t in range(len(tiles.x)):
            own, other, counted = lanes.fill(0.0), lanes.fill(np.inf), 0
            for j in range(k):
                cluster, running = members[i, on[j]], lanes.fill(0.0)
                for tile in range(len(cluster)):
                    left = np.int64(cluster[tile])
                    while left:
                        running = running + lanes.sqrt(to_point(tiles.x, t, tile, lanes.first(left)))
                        left &= left - 1
                other = lanes.minimum(lanes.where(cluster[t], np.inf, running / sizes[j]), other)
                if sizes[j] > 1:
                    own = lanes.where(cluster[t], running / (sizes[j] - 1), own)
                    counted |= cluster[t]
            larger = lanes.maximum(own, other)
            widths = widths + lanes.where(counted & lanes.less(0.0, larger), (other - own) / larger, 0.0)
        values[i] = -lanes.total(widths) / n if k >= 2 else np.inf
    return values


@inner
def _pairs(size: int) -> int:
    return size * (size - 1) // 2


@kernel
def rand_distance(classes: np.ndarray, members: np.ndarray) -> np.ndarray:
    """1 - RI: the share of pairs that one partition joins and the other parts."""
    values, n, joined = np.empty(len(members)), 0, 0
    for label in range(len(classes)):
        n += size_of(classes[label])
        joined += _pairs(size_of(classes[label]))
    for i in range(len(members)):
        disputed = joined
        for slot in range(members.shape[1]):
            size = size_of(members[i, slot])
            disputed += _pairs(size)
            for label in range(len(classes) if size else 0):
                shared = 0
                for t in range(classes.shape[1]):
                    shared += lanes.count(members[i, slot, t] & classes[label, t])
                disputed -= 2 * _pairs(shared)
        values[i] = disputed / _pairs(n)
    return values
