"""Arrange a dataset's points in the layout that the compiled kernels need."""

from functools import cached_property

import numpy as np

from metabench.clustering.kernels.indices import Guide, new_guide
from metabench.clustering.kernels.nearest import assignment
from metabench.clustering.kernels.tiles import make_tiles, spatial_order
from metabench.core.user_functions import frozen


class Space:
    """A dataset's points and their tiles, which are computed once for all the runs on these points."""

    def __init__(self, points: np.ndarray) -> None:
        self.points = frozen(points)
        self.order = spatial_order(self.points)
        self.tiles = make_tiles(self.points, self.order)

    @cached_property
    def farthest(self) -> Guide:
        """Return the tables with which the CS index finds each point's farthest point in its cluster."""
        return new_guide(self.tiles, len(self.points))

    def labels(self, centres: np.ndarray) -> np.ndarray:
        """Return the index of each point's nearest centre."""
        centres = np.array(centres, np.float64, order="C")
        labels, _, _ = assignment(self.tiles, self.order, centres, False, False)
        return labels[0]
