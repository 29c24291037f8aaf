"""The objectives by name, bound to a dataset."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from metabench.clustering.kernels import indices
from metabench.clustering.kernels.farthest import list_farthest
from metabench.clustering.kernels.nearest import assignment, nearest_sums, partitions
from metabench.clustering.kernels.tiles import make_tiles, members_of, spatial_order

OBJECTIVES = {
    "distance_sum": "sum of distances to the nearest centre",
    "sse": "sum of squared distances to the nearest centre",
    "cs": "Chou-Su-Lai compact-separated index",
    "db": "Davies-Bouldin index",
    "calinski_harabasz": "Calinski-Harabasz index, negated",
    "silhouette": "mean silhouette width, negated",
    "rand": "1 - Rand index; reads the true labels",
    "cs_yarpiz": "the firefly paper's variant of CS",
    "db_yarpiz": "the firefly paper's variant of DB",
}
SUMS = ("distance_sum", "sse")

_BATCH = 100_000  # entries of `members` at a time: bounds the memory, and stays in the cache

Index = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Space:
    """A dataset's points, laid out once for all the runs on them."""

    def __init__(self, points: np.ndarray) -> None:
        self.points = np.ascontiguousarray(points, np.float64).view()
        self.points.flags.writeable = False
        self.order = spatial_order(self.points)
        self.tiles = make_tiles(self.points, self.order)

    @cached_property
    def farthest(self) -> tuple[np.ndarray, np.ndarray]:
        return list_farthest(self.tiles, len(self.points))

    def labels(self, centres: np.ndarray) -> np.ndarray:
        """Each point's nearest centre."""
        return assignment(self.tiles, self.order, np.array(centres, np.float64, order="C"), False, False)[0][
            0
        ]


def _index(space: Space, name: str, labels: np.ndarray | None) -> Index:
    tiles, yarpiz = space.tiles, name.endswith("_yarpiz")
    empty = 10 * float(np.sqrt(np.square(np.ptp(space.points, axis=0)).sum())) if yarpiz else 0.0
    match name:
        case "distance_sum" | "sse":
            return lambda genes, members: nearest_sums(tiles, genes, name == "distance_sum")
        case "cs" | "cs_yarpiz":
            lists = space.farthest
            return lambda genes, members: indices.compact_separated(
                tiles, lists, yarpiz, empty, genes, members
            )
        case "db" | "db_yarpiz":
            return lambda genes, members: indices.davies_bouldin(tiles, yarpiz, empty, genes, members)
        case "calinski_harabasz":
            return lambda genes, members: indices.calinski_harabasz(tiles, members)
        case "silhouette":
            return lambda genes, members: indices.silhouette(tiles, members)
        case "rand" if labels is not None:
            classes = members_of(labels[space.order])
            return lambda genes, members: indices.rand_distance(classes, members)
    raise ValueError("rand needs the true labels" if name == "rand" else f"unknown objective {name!r}")


class Objective:
    """One objective on one dataset. Only `rand` keeps anything of the labels."""

    def __init__(self, space: Space, name: str, labels: np.ndarray | None = None) -> None:
        self.space, self.name = space, name
        self.of_partitions = _index(space, name, labels)

    def __call__(self, genes: np.ndarray) -> np.ndarray:
        """The cost of each solution in genes[row, slot, place]."""
        tiles = self.space.tiles
        if self.name in SUMS:
            return nearest_sums(tiles, genes, self.name == "distance_sum")
        step = max(1, _BATCH // (genes.shape[1] * len(tiles.x)))
        if len(genes) <= step:
            return self.of_partitions(genes, partitions(tiles, genes))
        return np.concatenate([self(genes[start : start + step]) for start in range(0, len(genes), step)])


def score_centres(
    points: np.ndarray, centres: np.ndarray, name: str, labels: np.ndarray | None = None
) -> float:
    """One objective's value for one set of centres."""
    return float(Objective(Space(points), name, labels)(np.array([centres], np.float64, order="C"))[0])
