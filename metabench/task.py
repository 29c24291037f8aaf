"""The interface of a problem to solve. The runner, the store and the analysis know a task only by this."""

from collections.abc import Hashable
from typing import Any, NamedTuple, Protocol

import numpy as np

from metabench.problem import Budget, Problem
from metabench.records.tasks import TaskInfo


class Size(NamedTuple):
    """How large a task is, for planning the work."""

    dimension: int
    """The length of a solution."""
    features: int
    effort: float
    """A guess at the time of one evaluation, in units of about a quarter of a nanosecond."""
    memory: float = 0.0
    """The bytes that a run needs besides its population."""
    points: int = 0
    """The number of data points that an algorithm may read."""


class Task(Hashable, Protocol):
    """One problem under one objective. It is small until it makes a `Problem`, and can be pickled."""

    @property
    def info(self) -> TaskInfo:
        """What the tables and figures need to know about it."""

    @property
    def size(self) -> Size:
        """How large it is."""

    @property
    def digest(self) -> str:
        """A hash of the task's settings that affect a run."""

    def problem(self, budget: Budget, seed: int) -> Problem:
        """Return the bounds and the cost to minimise for one run. Any noise comes from the seed."""

    def values(self, costs: np.ndarray) -> np.ndarray:
        """Convert costs to the values that are reported, such as errors or a maximised quantity."""

    def solution(self, best: np.ndarray) -> np.ndarray:
        """Convert the best vector of a run to the matrix that is stored."""

    def cost_of(self, solution: np.ndarray, seed: int) -> float:
        """Evaluate a stored solution once. NaN if it has the wrong shape or lies outside the bounds."""

    def scores(self, solution: np.ndarray) -> tuple[dict[str, Any], np.ndarray]:
        """Return a solution's further columns of runs.csv, and each point's cluster if there are points."""
