"""Minimising one function inside a box, as a task."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from metabench.core.user_functions import Loader, as_cost
from metabench.problem import Budget, Problem, cost_inside_bounds
from metabench.task import Facts, Size

OBJECTIVE = "function"
TITLE = "function value less its optimum, where that is known"
ROUNDING = 1e-12
"""An error under this share of the optimum is only the rounding of the subtraction."""

BatchCost = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class FunctionTask:
    name: str
    group: str
    bounds: np.ndarray
    """The lower and the upper bounds, as two rows."""
    bind: Callable[[np.random.Generator], BatchCost]
    """Gives the cost for one run, from the generator of its noise."""
    optimum: float | None
    negligible: float = 0.0
    """A smaller error counts as 0."""
    suite: str | None = None
    number: int | None = None
    at_origin: bool = False
    """Whether the optimum lies at the origin, or close to it."""
    unshifted: str | None = None
    """The name of this function before its optimum was moved."""
    code_digest: str = ""
    test_value: float | None = None
    """A user's function at one fixed point. It shows a change in a file that the function reads."""

    @property
    def facts(self) -> Facts:
        return Facts(OBJECTIVE, self.name, self.group, best_known=None if self.optimum is None else 0.0)

    @property
    def size(self) -> Size:
        dimension = self.bounds.shape[1]
        return Size(dimension, dimension, effort=(2000 if self.suite else 40_000) + 400 * dimension)

    @property
    def digest(self) -> str:
        return repr((self.suite, self.number, self.code_digest, self.bounds.tolist(), self.optimum))

    def problem(self, budget: Budget, seed: int) -> Problem:
        return Problem(self.bind(np.random.default_rng([seed, 1])), self.bounds, budget)

    def values(self, costs: np.ndarray) -> np.ndarray:
        """Algorithms see the function as it is defined; results give the error."""
        if self.optimum is None:
            return costs
        errors = costs - self.optimum
        return np.where(abs(errors) < max(self.negligible, ROUNDING * abs(self.optimum)), 0.0, errors)

    def solution(self, best: np.ndarray) -> np.ndarray:
        return best[None]

    def cost_of(self, solution: np.ndarray, seed: int) -> float:
        if solution.shape != (1, self.size.dimension):
            return np.nan
        return cost_inside_bounds(self.problem(Budget(evaluations=1), seed), solution)

    def scores(self, solution: np.ndarray) -> tuple[dict[str, Any], np.ndarray]:
        return {}, np.empty(0, np.int64)


def _each_row(function: Callable[..., Any], params: dict[str, Any], rows: np.ndarray) -> np.ndarray:
    values = np.full(len(rows), np.inf)
    for row in np.flatnonzero(np.isfinite(rows).all(axis=1)):
        values[row] = as_cost(function(rows[row].copy(), **params), function, rows[row])
    return values


def bind_users(load: Loader, params: dict[str, Any], noise: np.random.Generator) -> BatchCost:
    """A user's function takes one vector."""
    return partial(_each_row, load(), params)
