"""Each point's nearest centre, for a whole population a call.

Distances are sums of squared differences, never expanded into dot products, so a large offset in the data
costs no precision. A tile meets only the centres that its bounding box cannot rule out. The bounds round
the same way as the distances, so this is exact.
"""

import numpy as np

from metabench.clustering.kernels import lanes
from metabench.clustering.kernels.encoding import switched_on
from metabench.clustering.kernels.lanes import WIDTH, Lanes
from metabench.clustering.kernels.tiles import Tiles
from metabench.core.compiled import inner, kernel

_FEW_TILES = 12  # up to here the boxes cost more than they save


@inner
def squared(x: np.ndarray, t: int, centres: np.ndarray, c: int) -> Lanes:
    """From the points of tile t to centre c."""
    result = lanes.fill(0.0)
    for f in range(x.shape[1]):
        result = lanes.add_square(result, lanes.load(x, t, f) - centres[c, f])
    return result


@inner
def _shortlist(
    tiles: Tiles, g: int, centres: np.ndarray, on: np.ndarray, k: int, lists: np.ndarray, two: bool
) -> int:
    """For each tile of group g, list the centres that may be nearest (or second, with `two`) to a point.

    A list's length is its last entry. Returns the number of tiles in the group.
    """
    size = min(WIDTH, len(tiles.x) - g * WIDTH)
    boxes, end = tiles.boxes, lists.shape[1] - 1
    if len(tiles.x) <= _FEW_TILES or k <= 2:
        for t in range(size):
            lists[t, end] = k
            for j in range(k):
                lists[t, j] = on[j]
        return size
    limit = second = lanes.fill(np.inf)
    for j in range(k):
        far = lanes.fill(0.0)
        for f in range(boxes.shape[1]):
            place = centres[on[j], f]
            reach = lanes.maximum(
                place - lanes.load(boxes, 2 * g, f), lanes.load(boxes, 2 * g + 1, f) - place
            )
            far = lanes.add_square(far, reach)
        second = lanes.minimum(lanes.maximum(far, limit), second)
        limit = lanes.minimum(far, limit)
    if two:
        limit = second
    for t in range(size):
        lists[t, end] = 0
    for j in range(k):
        near = lanes.fill(0.0)
        for f in range(boxes.shape[1]):
            place = centres[on[j], f]
            gap = lanes.maximum(lanes.load(boxes, 2 * g, f) - place, place - lanes.load(boxes, 2 * g + 1, f))
            near = lanes.add_square(near, lanes.maximum(gap, 0.0))
        chosen = lanes.at_most(near, limit) & ((1 << size) - 1)
        while chosen:
            tile = np.uint64(lanes.first(chosen))  # unsigned indices skip numba's check for negatives
            chosen &= chosen - 1
            lists[tile, lists[tile, end]] = on[j]
            lists[tile, end] += 1
    return size


@kernel
def nearest_sums(tiles: Tiles, genes: np.ndarray, root: bool) -> np.ndarray:
    """For each row, the sum over points of the distance (squared, unless `root`) to the nearest centre."""
    sums, end = np.zeros(len(genes)), genes.shape[1]
    on, lists = np.empty(end, np.int64), np.empty((WIDTH, end + 1), np.uint32)
    for g in range(len(tiles.boxes) // 2):  # a group stays in the cache while the whole population visits
        for i in range(len(genes)):
            centres = genes[i]
            k = switched_on(genes, i, tiles.x.shape[1], on)
            running = lanes.fill(0.0)
            for t in range(_shortlist(tiles, g, centres, on, k, lists, np.bool_(False))):
                best = lanes.fill(np.inf)
                for j in range(lists[t, end]):
                    best = lanes.minimum(squared(tiles.x, g * WIDTH + t, centres, lists[t, j]), best)
                if root:
                    best = lanes.sqrt(best)
                running = running + lanes.where(tiles.real[g * WIDTH + t], best, 0.0)
            sums[i] += lanes.total(running)
    return sums


@inner
def split(
    tiles: Tiles, centres: np.ndarray, on: np.ndarray, k: int, lists: np.ndarray, members: np.ndarray
) -> None:
    """Fill members[slot, tile] with the lanes nearest to each active slot; a tie goes to the lowest."""
    end = lists.shape[1] - 1
    for slot in range(len(members)):
        for t in range(members.shape[1]):
            members[slot, t] = 0
    for g in range(len(tiles.boxes) // 2):
        for t in range(_shortlist(tiles, g, centres, on, k, lists, np.bool_(False))):
            tile, length = g * WIDTH + t, np.int64(lists[t, end])
            best = lanes.fill(np.inf)
            for j in range(length if length > 1 else 0):
                distance = squared(tiles.x, tile, centres, lists[t, j])
                members[lists[t, j], tile] = lanes.less(distance, best)
                best = lanes.minimum(distance, best)
            free = np.int64(tiles.real[tile])  # a point belongs to the last centre that came nearer
            for j in range(length - 1, -1, -1):
                won = free & members[lists[t, j], tile] if j else free
                members[lists[t, j], tile] = won
                free ^= won


@kernel
def partitions(tiles: Tiles, genes: np.ndarray) -> np.ndarray:
    """members[row, slot, tile] for a population."""
    slots = genes.shape[1]
    members = np.empty((len(genes), slots, len(tiles.x)), np.uint32)
    on, lists = np.empty(slots, np.int64), np.empty((WIDTH, slots + 1), np.uint32)
    for i in range(len(genes)):
        split(tiles, genes[i], on, switched_on(genes, i, tiles.x.shape[1], on), lists, members[i])
    return members


@kernel
def assignment(
    tiles: Tiles, order: np.ndarray, centres: np.ndarray, two: bool, root: bool
) -> tuple[np.ndarray, np.ndarray, float]:
    """Labels and squared distances in the points' own order, and their sum as `nearest_sums` gives it.

    Row 0 of each is for the nearest centre and, with `two`, row 1 for the second nearest.
    """
    k, n, depth = len(centres), len(order), 1 + two
    labels, distances = np.empty((depth, n), np.int64), np.empty((depth, n))
    on, lists, found = np.empty(k, np.int64), np.empty((WIDTH, k + 1), np.uint32), np.empty((2, 2, WIDTH))
    for j in range(k):
        on[j] = j
    value = 0.0
    for g in range(len(tiles.boxes) // 2):
        running = lanes.fill(0.0)
        for t in range(_shortlist(tiles, g, centres, on, k, lists, two)):
            tile = g * WIDTH + t
            best = second = lanes.fill(np.inf)
            owner = rival = lanes.fill(0.0)
            for j in range(lists[t, k]):
                distance = squared(tiles.x, tile, centres, lists[t, j])
                nearer = lanes.less(distance, best)
                if two:
                    rival = lanes.where(
                        nearer, owner, lanes.where(lanes.less(distance, second), lists[t, j], rival)
                    )
                    second = lanes.minimum(lanes.maximum(distance, best), second)
                owner = lanes.where(nearer, lists[t, j], owner)
                best = lanes.minimum(distance, best)
            lanes.store(found, 0, 0, owner)
            lanes.store(found, 0, 1, best)
            lanes.store(found, 1, 0, rival)
            lanes.store(found, 1, 1, second)
            for place in range(depth):
                for lane in range(min(WIDTH, n - tile * WIDTH)):
                    point = np.uint64(order[np.uint64(tile * WIDTH + lane)])
                    labels[place, point] = np.int64(found[place, 0, lane])
                    distances[place, point] = found[place, 1, lane]
            running = running + lanes.where(tiles.real[tile], lanes.sqrt(best) if root else best, 0.0)
        value += lanes.total(running)
    return labels, distances, value
