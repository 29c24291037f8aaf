"""What there is to solve. The runner, the store and the analysis know a task only as it is described here."""

from __future__ import annotations

from typing import Any, NamedTuple, Protocol

import numpy as np

from metabench.problem import Budget, Problem


class Facts(NamedTuple):
    """What the tables say about a task."""

    objective: str
    dataset: str
    group: str
    best_known: float | None = None
    lower_bound: float | None = None
    uses_labels: bool = False
    stand_in: bool = False


class Size(NamedTuple):
    dimension: int
    """Of a solution."""
    features: int
    effort: float
    """A guess at the time of one evaluation, in about a quarter of a nanosecond."""
    memory: float = 0.0
    """The bytes that a run needs besides its population."""


class Task(Protocol):
    """A task is small until it makes a problem, and can be pickled for a worker."""

    @property
    def facts(self) -> Facts: ...

    @property
    def size(self) -> Size: ...

    @property
    def test_value(self) -> float | None:
        """The value of a user's cost function at one fixed point, or None for a built-in one."""

    @property
    def digest(self) -> str:
        """Of all in the task that a run depends on."""

    def problem(self, budget: Budget, seed: int) -> Problem:
        """The bounds and the cost, for one run. Any noise comes from the seed."""

    def values(self, costs: np.ndarray) -> np.ndarray:
        """Costs as they are reported."""

    def solution(self, best: np.ndarray) -> np.ndarray:
        """The best row as it is stored."""

    def cost_of(self, solution: np.ndarray, seed: int) -> float:
        """Evaluate a stored solution once. NaN if it has the wrong shape or lies outside the bounds."""

    def scores(self, solution: np.ndarray) -> tuple[dict[str, Any], np.ndarray]:
        """A solution's columns of runs.csv, and the cluster of each point if there are points."""
