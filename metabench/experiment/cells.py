"""What a run is made from, and what it gives back. Light enough to import anywhere."""

from __future__ import annotations

import hashlib
import json
import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from metabench.problem import Budget
from metabench.task import Task

if TYPE_CHECKING:
    from metabench.experiment.sources.code import Code


def plain(value: object) -> object:
    """For JSON."""
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else repr(value)


def params_digest(params: dict[str, Any]) -> str:
    """From Python, a parameter can be any object, such as a function."""
    from metabench.experiment.sources.pickling import fingerprint

    return json.dumps(params, sort_keys=True, default=fingerprint)


@dataclass(frozen=True)
class Cell:
    """One algorithm on one task. Its runs differ only in their number."""

    objective: str
    dataset: str
    algorithm: str
    base_seed: int
    budget: Budget
    params: dict[str, Any]
    task: Task = field(compare=False)
    code: Code = field(compare=False)
    company: str = field(compare=False)
    """Empty if all its code is ours. A worker that has run other code serves only cells of that company."""
    has_user_code: bool = field(compare=False)
    """Whether the algorithm, the objective or the function is the user's own."""

    @cached_property
    def key(self) -> str:
        """Digests all that the user chose, so no run of other settings, data or code is ever served."""
        names = self.objective, self.dataset, self.algorithm
        chosen = [
            names,
            self.base_seed,
            self.budget,
            params_digest(self.params),
            self.task.digest,
            self.code.digest,
        ]
        return hashlib.sha256(json.dumps(chosen).encode()).hexdigest()[:24]

    @cached_property
    def effort(self) -> float:
        """A guess at a run's time, for the order of work and the time remaining."""
        population, iterations, evaluations = self.budget
        return self.task.size.effort * (evaluations or population * (iterations or 0))

    def seed(self, run: int) -> int:
        """Return the seed of the run with this number."""
        return seed_of(self.base_seed, self.dataset, self.algorithm, run)


def seed_of(base_seed: int, dataset: str, algorithm: str, run: int) -> int:
    """Return a run's seed: independent of every other run's, and short enough for a spreadsheet."""
    text = json.dumps([base_seed, dataset, algorithm, run])
    return int(hashlib.sha256(text.encode()).hexdigest()[:12], 16)


class Provenance(NamedTuple):
    """What a run turned out to use, beyond what its cell's key holds."""

    versions: dict[str, str]
    """Of our own source, and of each library that was imported."""
    files: dict[str, str]
    """The digest of each of the user's files that was read, by its path from the config's folder."""


class Run(NamedTuple):
    row: dict[str, Any]
    """Its line of runs.csv, as far as the run alone decides it."""
    solution: np.ndarray
    improved_at: np.ndarray
    """The evaluations at which the best value fell, ..."""
    improved_to: np.ndarray
    """... and to what."""
    marks: np.ndarray
    """Rows of (iterations, evaluations) so far, at the ends of iterations."""
    labels: np.ndarray = np.empty(0, np.int64)
    """Each point's cluster, if there are points."""
    made_with: Provenance | None = None

    @property
    def feasible(self) -> bool:
        """Whether the run found a solution with a finite value."""
        return math.isfinite(self.row["value"])


class Failure(NamedTuple):
    reason: str
    detail: str = ""
    """The traceback."""

    @property
    def frames(self) -> tuple[str, ...]:
        """The same for one fault, whatever numbers its message holds."""
        return tuple(line for line in self.detail.splitlines() if line.startswith("  File "))
