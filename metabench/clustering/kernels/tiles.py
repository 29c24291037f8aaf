"""The points as the kernels want them: in tiles of 32 neighbours, each with its bounding box."""

from typing import NamedTuple

import numpy as np

from metabench.clustering.kernels.lanes import WIDTH


class Tiles(NamedTuple):
    x: np.ndarray
    """[tile, feature, lane]. Spare lanes of the last tile repeat the last point."""
    boxes: np.ndarray
    """[2 * group + side, feature, lane]: the low and high corners of a group of 32 tiles, a tile a lane."""
    real: np.ndarray
    """[tile]: the lanes that hold a point, as bits."""


def spatial_order(points: np.ndarray) -> np.ndarray:
    """An order in which each run of 32 points is a leaf of a k-d tree."""
    order = np.arange(len(points))
    spans = [(0, len(points))]
    while spans:
        start, stop = spans.pop()
        if stop - start > WIDTH:
            part = order[start:stop]
            widest = points[part[:: 1 + len(part) // 1024]].var(axis=0).argmax()
            part[:] = part[np.argsort(points[part, widest], kind="stable")]
            middle = start + -(-len(part) // WIDTH) // 2 * WIDTH
            spans += [(start, middle), (middle, stop)]
    return order


def _in_lanes(rows: np.ndarray, order: np.ndarray) -> np.ndarray:
    """rows[order] as [block, column, lane], starting on a cache line so that no load straddles two."""
    padded = np.pad(order, (0, -len(order) % WIDTH), mode="edge").reshape(-1, WIDTH)
    size = padded.size * rows.shape[1]
    memory = np.empty(size + 8)
    blocks = memory[-memory.ctypes.data % 64 // 8 :][:size].reshape(len(padded), rows.shape[1], WIDTH)
    for column in range(rows.shape[1]):
        blocks[:, column] = rows[padded, column]
    return blocks


def as_bits(flags: np.ndarray) -> np.ndarray:
    """One flag a point, in tile order, as one set of lanes a tile."""
    return np.packbits(np.pad(flags, (0, -len(flags) % WIDTH)), bitorder="little").view("<u4")


def make_tiles(points: np.ndarray, order: np.ndarray) -> Tiles:
    x = _in_lanes(points, order)
    corners = _in_lanes(np.hstack([x.min(axis=2), x.max(axis=2)]), np.arange(len(x)))
    return Tiles(x, corners.reshape(-1, points.shape[1], WIDTH), as_bits(np.ones(len(order), bool)))


def members_of(labels: np.ndarray) -> np.ndarray:
    """Labels in tile order as a partition: [cluster, tile] holds that cluster's lanes."""
    return np.array([as_bits(labels == label) for label in np.unique(labels)])
