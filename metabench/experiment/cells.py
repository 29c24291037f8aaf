"""What a run is made from, and what it gives back. Light enough to import anywhere."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np


@dataclass(frozen=True)
class Cell:
    """One algorithm on one dataset under one objective. Its runs differ only in their number."""

    objective: str
    dataset: str
    algorithm: str
    base_seed: int
    slots: int
    automatic: bool
    population: int
    iterations: int | None
    evaluations: int | None
    params: dict[str, Any]
    data_digest: str
    core_digest: str
    key: str
    """Digests all that the runs depend on, so the store never serves a stale one."""

    def seed(self, run: int) -> int:
        """Independent of every other run's, and short enough for a spreadsheet to keep whole."""
        text = json.dumps([self.base_seed, self.dataset, self.algorithm, run])
        return int(hashlib.sha256(text.encode()).hexdigest()[:12], 16)


class Run(NamedTuple):
    row: dict[str, Any]
    """Its line of runs.csv, as far as the run alone decides it."""
    centres: np.ndarray
    improved_at: np.ndarray
    """The evaluations at which the best value fell, ..."""
    improved_to: np.ndarray
    """... and to what."""
    marks: np.ndarray
    """Rows of (iterations, evaluations) so far, at the ends of iterations."""


class Failure(NamedTuple):
    reason: str
    detail: str = ""
