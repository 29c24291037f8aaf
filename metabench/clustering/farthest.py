"""Each point's farthest clustermate, exactly, without visiting all pairs: the costly part of CS.

In a cluster that holds most of the data, a point's farthest clustermate is usually among its 16 farthest
points, which are listed once. Otherwise whole tiles are ruled out by their bounding boxes, then single
points, and only what is left is measured. Memory grows with n, never with n x n.
"""

from typing import NamedTuple

import numpy as np

from metabench.clustering import lanes
from metabench.clustering.compiled import inner, kernel
from metabench.clustering.lanes import WIDTH, Lanes
from metabench.clustering.tiles import Tiles

_LISTED = 16
_MOST_LISTED_POINTS = 10_000  # listing takes one visit to all pairs


class Lists(NamedTuple):
    """[point, place], in tile order and farthest first. Both may have no places."""

    points: np.ndarray
    distances: np.ndarray


NO_LISTS = Lists(np.empty((0, 0), np.uint32), np.empty((0, 0)))


@inner
def to_point(x: np.ndarray, t: int, other: int, lane: int) -> Lanes:
    """Squared distances from the points of tile t to one point of another."""
    result = lanes.fill(0.0)
    for f in range(x.shape[1]):
        result = lanes.add_square(result, lanes.load(x, t, f) - x[np.uint64(other), f, np.uint64(lane)])
    return result


@kernel
def _list_farthest(tiles: Tiles, points: np.ndarray, distances: np.ndarray) -> None:
    last, found = points.shape[1] - 1, np.empty((1, 1, WIDTH))
    for p in range(len(points)):
        for t in range(len(tiles.x)):
            distance = lanes.sqrt(to_point(tiles.x, t, p // WIDTH, p % WIDTH))
            lanes.store(found, 0, 0, distance)
            farther = lanes.less(distances[p, last], distance) & tiles.real[t]
            while farther:
                lane, place = lanes.first(farther), last
                farther &= farther - 1
                if found[0, 0, lane] > distances[p, last]:
                    while place and found[0, 0, lane] > distances[p, place - 1]:
                        points[p, place], distances[p, place] = points[p, place - 1], distances[p, place - 1]
                        place -= 1
                    points[p, place], distances[p, place] = t * WIDTH + lane, found[0, 0, lane]


def list_farthest(tiles: Tiles, n: int) -> Lists:
    if n > _MOST_LISTED_POINTS:
        return NO_LISTS
    shape = (n, min(n, _LISTED))
    lists = Lists(np.zeros(shape, np.uint32), np.full(shape, -1.0))
    _list_farthest(tiles, *lists)
    return lists


@inner
def _reach(low: np.ndarray, a: int, high: np.ndarray, b: int, boxes: np.ndarray, t: int) -> Lanes:
    """The greatest squared distance from tile t's box to the 32 boxes with corners low[a] and high[b]."""
    g, lane = np.uint64(t // WIDTH * 2), np.uint64(t % WIDTH)
    result = lanes.fill(0.0)
    for f in range(boxes.shape[1]):
        above = lanes.load(high, b, f) - boxes[g, f, lane]
        below = boxes[g + np.uint64(1), f, lane] - lanes.load(low, a, f)
        result = lanes.add_square(result, lanes.maximum(above, below))
    return result


@inner
def _search(tiles: Tiles, cluster: np.ndarray, occupied: np.ndarray, t: int, wanted: int,
            hints: np.ndarray) -> float:  # fmt: skip
    """Sum the farthest distances of the wanted lanes of tile t. `hints` are members, kept from tile to tile."""
    x, boxes = tiles.x, tiles.boxes
    best = lanes.where(wanted, 0.0, np.inf)  # unwanted lanes never ask for more
    for hint in hints:
        best = lanes.maximum(to_point(x, t, hint // WIDTH, hint % WIDTH), best)
    floor = lanes.lowest(best)
    for g in range(len(occupied)):
        bound = _reach(boxes, 2 * g, boxes, 2 * g + 1, boxes, t)
        left = occupied[g] & lanes.less(floor, bound)
        while left:
            top = lanes.first(left & lanes.equal(bound, lanes.highest(lanes.where(left, bound, 0.0))))
            other = g * WIDTH + top
            left ^= 1 << top
            if not lanes.less(best, _reach(x, t, x, t, boxes, other)):
                continue
            candidates = lanes.less(floor, _reach(x, other, x, other, boxes, t)) & cluster[other]
            while candidates:
                lane = lanes.first(candidates)
                candidates &= candidates - 1
                distance = to_point(x, t, other, lane)
                hints[0] = other * WIDTH + lane if lanes.less(best, distance) else hints[0]
                best = lanes.maximum(distance, best)
            hints[0], hints[1] = hints[1], hints[0]
            floor = lanes.lowest(best)
            left &= lanes.less(floor, bound)
    return lanes.total(lanes.where(wanted, lanes.sqrt(best), 0.0))


@inner
def mean_farthest(tiles: Tiles, lists: Lists, cluster: np.ndarray, size: int, occupied: np.ndarray,
                  hints: np.ndarray) -> float:  # fmt: skip
    """The mean over a cluster of the distance to the farthest clustermate. The last two are scratch."""
    for g in range(len(occupied)):
        occupied[g] = 0
    for t in range(len(cluster)):
        if cluster[t]:
            occupied[t // WIDTH] |= 1 << t % WIDTH
            hints[0] = hints[1] = t * WIDTH + lanes.first(cluster[t])
    listed = lists.points.shape[1] if 4 * size > 3 * len(lists.points) else 0
    result = 0.0
    for t in range(len(cluster)):
        wanted = np.int64(cluster[t])
        left = wanted if listed else 0
        while left:
            lane = lanes.first(left)
            left &= left - 1
            p = np.uint64(t * WIDTH + lane)
            for place in range(listed):
                q = lists.points[p, place]
                if cluster[np.uint64(q >> 5)] >> (q & 31) & 1:
                    result += lists.distances[p, place]
                    wanted ^= 1 << lane
                    break
        if wanted:
            result += _search(tiles, cluster, occupied, t, wanted, hints)
    return result / size
