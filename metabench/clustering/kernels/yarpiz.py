"""Compute CS and DB as Yarpiz's MATLAB programs do, which the firefly paper appears to use.

Every active slot is a cluster, so these need the genes as well as the members. An empty one has the spread
`empty`, and lies at its slot's centre. docs/objectives.md has the definitions.
"""

import numpy as np

from metabench.clustering.kernels.clusters import apart, scatter, size_of
from metabench.clustering.kernels.encoding import switched_on
from metabench.clustering.kernels.indices import Guide, closest_gaps, mean_and_width, mean_worst_ratio
from metabench.clustering.kernels.memo import Memo
from metabench.clustering.kernels.tiles import Tiles
from metabench.core.compiled import kernel


def empty_spread(points: np.ndarray) -> float:
    """Return the spread of an empty cluster, which is ten times the diagonal of the data's bounding box."""
    return 10 * float(np.sqrt(np.square(np.ptp(points, axis=0)).sum()))


@kernel
def davies_bouldin(tiles: Tiles, empty: float, genes: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Return Yarpiz's Davies-Bouldin index of each solution.

    Clusters lie at their slots' centres, not at their means, and the spread is a root mean square distance.
    """
    slots, d = members.shape[1], tiles.x.shape[1]
    values, on = np.empty(len(members)), np.empty(slots, np.int64)
    centres, spread = np.empty((slots, d)), np.empty(slots)
    for i in range(len(members)):
        k = switched_on(genes, i, d, on)
        for j in range(k):
            for f in range(d):
                centres[j, f] = genes[i, on[j], f]
        if k >= 2 and apart(centres, np.int64(0), np.int64(1)) == 0:  # common after clipping
            values[i] = np.inf
            continue
        for j in range(k):
            cluster = members[i, on[j]]
            size = size_of(cluster)
            squares = scatter(tiles.x, cluster, centres, j, np.bool_(False))
            spread[j] = np.sqrt(squares / size) if size else empty
        values[i] = mean_worst_ratio(centres, spread, k)
    return values


@kernel
def compact_separated(
    tiles: Tiles, guide: Guide, memo: Memo, empty: float, genes: np.ndarray, members: np.ndarray
) -> np.ndarray:
    """Return Yarpiz's CS index of each solution.

    Means may coincide, and a cluster of one point lies at the average of that point's coordinates.
    """
    slots, d = members.shape[1], tiles.x.shape[1]
    values, on = np.empty(len(members)), np.empty(slots, np.int64)
    centres = np.empty((slots, d))
    for i in range(len(members)):
        k, within = switched_on(genes, i, d, on), 0.0
        for j in range(k):
            cluster = members[i, on[j]]
            size = size_of(cluster)
            if size:
                within += mean_and_width(tiles, guide, memo, cluster, size, centres[j])
            else:
                within += empty
                for f in range(d):
                    centres[j, f] = genes[i, on[j], f]
            if size == 1:  # MATLAB's mean of a single row runs along that row
                total = 0.0
                for f in range(d):
                    total += centres[j, f]
                for f in range(d):
                    centres[j, f] = total / d
        between = closest_gaps(centres, k)[0]
        values[i] = within / between if k >= 2 and between > 0 else np.inf
    return values
