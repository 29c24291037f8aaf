"""A dataset as algorithms meet it."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np


@dataclass(frozen=True, eq=False)
class Dataset:
    """Prepared points, and the true classes if they are known."""

    name: str
    group: str
    points: np.ndarray
    """n x d, float64, C order."""
    labels: np.ndarray | None = None
    """int64 codes from 0 to `classes` - 1."""
    features: tuple[str, ...] = ()
    label_column: str | None = None
    label_as_feature: bool = False
    stand_in: bool = False
    rows: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    """For each point, its place (from 0) among the data rows of its source; `missing: drop` leaves gaps."""

    def __post_init__(self) -> None:
        if not len(self.rows):
            object.__setattr__(self, "rows", np.arange(len(self.points), dtype=np.int64))
        if not self.features:
            object.__setattr__(self, "features", tuple(f"x{j + 1}" for j in range(self.points.shape[1])))

    @cached_property
    def checksum(self) -> str:
        """SHA-256 of the shape and then the points, as little-endian int64 and float64, with -0.0 as 0.0."""
        digest = hashlib.sha256(np.array(self.points.shape, "<i8").tobytes())
        for start in range(0, len(self.points), 8192):
            digest.update((self.points[start : start + 8192] + 0.0).astype("<f8").tobytes())
        return digest.hexdigest()

    @cached_property
    def classes(self) -> int | None:
        return None if self.labels is None else int(self.labels.max()) + 1
