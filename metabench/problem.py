"""What an algorithm is handed. The problem, not the algorithm, keeps the budget, the best and the curve."""

import math
from array import array
from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple

import numpy as np

from metabench.clustering.kernels import encoding, repair
from metabench.clustering.kernels.nearest import assignment
from metabench.clustering.objectives import SUMS, Objective
from metabench.core.compiled import kernel

Search = Callable[..., Any]

_MOST_IDLE = 100_000  # iterations without an evaluation, after which a budget in evaluations cannot end
_LONGEST_ITERATION = 2_000_000  # and evaluations without an iteration, for a budget in iterations


class Spent(BaseException):
    """The budget is used up. Not an Exception, so that `except Exception` in an algorithm lets it pass."""


class AlgorithmError(Exception):
    """An algorithm broke a rule of the problem, or found nothing that can be reported."""


class Pass(NamedTuple):
    """One pass over the points. The last two are None unless asked for."""

    value: float
    labels: np.ndarray
    squared: np.ndarray
    second_labels: Any = None
    second_squared: Any = None


@kernel
def _scan(
    rows: np.ndarray, values: np.ndarray, bounds: np.ndarray, best: float, better: np.ndarray
) -> tuple[int, int]:
    """List in `better` the rows that in turn become the best; count them, and the rows out of bounds."""
    found = outside = 0
    for i in range(len(rows)):
        inside = number = True
        for j in range(rows.shape[1]):
            inside &= (rows[i, j] >= bounds[0, j]) & (rows[i, j] <= bounds[1, j])
            number &= rows[i, j] == rows[i, j]
        if not number or values[i] != values[i]:
            values[i] = np.inf
        if not inside:
            outside += 1
        elif not values[i] >= best:  # the best is NaN at first
            best = values[i]
            better[found] = i
            found += 1
    return found, outside


class Problem:
    """One run's clustering problem. docs/plugins.md describes what an algorithm may use."""

    def __init__(
        self,
        objective: Objective,
        slots: int,
        *,
        automatic: bool = False,
        population: int = 50,
        iterations: int | None = None,
        evaluations: int | None = None,
    ) -> None:
        if (iterations is None) == (evaluations is None):
            raise ValueError("give exactly one of iterations and evaluations")
        self._cost = objective
        self.objective = objective.name
        self.points = objective.space.points
        self.slots, self.automatic, self.population = slots, automatic, population
        self._bounds = encoding.bounds(self.points, slots, automatic)
        self.lower, self.upper = self._bounds.copy()
        self._size = self.lower.size
        self._shape = (-1, slots, self._size // slots)
        self.max_iterations, self.max_evaluations = iterations, evaluations
        self._budget = evaluations or math.inf
        self.evaluations = self.outside = 0
        self._best: np.ndarray | None = None
        self._best_value = math.nan
        self._better = np.empty(max(population, 1), np.int64)
        self.improved_at, self.improved_to = array("q"), array("d")  # every fall of the best value
        self.iterations = 0
        self.marks: list[tuple[int, int]] = []  # iterations and evaluations so far, as iterations end
        self._pending: tuple[np.ndarray, np.ndarray] | None = None

    @property
    def progress(self) -> float:
        """The share of the budget spent, from 0 to 1."""
        return (
            self.iterations / self.max_iterations if self.max_iterations else self.evaluations / self._budget
        )

    @property
    def best(self) -> np.ndarray:
        """A copy of the best solution inside the bounds so far."""
        if self._best is None:
            raise AlgorithmError(
                f"no solution inside the bounds has been evaluated ({self.outside} were outside them or NaN)"
            )
        return self._best.copy()

    @property
    def best_value(self) -> float:
        return math.inf if self._best is None else self._best_value

    def sample(self, rng: np.random.Generator, count: int) -> np.ndarray:
        """`count` solutions, uniform inside the bounds."""
        return self.clip(self.lower + rng.random((count, self._size)) * (self.upper - self.lower))

    def clip(self, rows: np.ndarray) -> np.ndarray:
        return np.minimum(np.maximum(rows, self.lower), self.upper)

    def centres(self, row: np.ndarray) -> np.ndarray:
        """The active centres of one solution."""
        return encoding.decode(np.array(row, np.float64), self.slots, self.points.shape[1])

    def evaluate(self, rows: np.ndarray) -> np.ndarray:
        """The cost of each row. Never clips: a row out of bounds is scored, but cannot become the best."""
        allowed = self._within_budget(rows)
        return self._record(allowed, self._cost(allowed.reshape(self._shape)), len(rows))

    def refine(
        self,
        rows: np.ndarray,
        rng: np.random.Generator,
        steps: int = 0,
        how: Literal["drop", "reseed"] = "drop",
    ) -> tuple[np.ndarray, np.ndarray]:
        """Mend rows of the automatic encoding with `steps` k-means steps; return them and their costs.

        Each row is one evaluation, as in the papers that work this way. A row that keeps a cluster of
        fewer than two points costs infinity.
        """
        if not self.automatic:
            raise AlgorithmError("problem.refine needs `k: auto`")
        mended = self._within_budget(rows).copy()
        genes, tiles = mended.reshape(self._shape), self._cost.space.tiles
        draws = rng.random((len(genes), self.slots + 4))
        if how == "reseed":
            for row in np.flatnonzero(~repair.mend(tiles, self._bounds, genes, draws, 0, False)[1]):
                repair.reseed(self.points, genes[row], rng)
        members, sound = repair.mend(tiles, self._bounds, genes, draws, steps, how == "drop")
        values = np.where(sound, self._cost.of_partitions(genes, members), np.inf)
        return mended, self._record(mended, values, len(rows))

    def assign(self, centres: np.ndarray, *, second: bool = False, provisional: bool = False) -> Pass:
        """Give each point to its nearest centre, at the cost of one evaluation.

        Any number of centres will do, but only a full set, under a fixed k, can become the best. A
        `provisional` set can do so only if it is the latest when `settle` is called or the run ends.
        """
        centres = np.array(centres, np.float64, order="C")
        if centres.ndim != 2 or centres.shape[1] != self.points.shape[1] or not len(centres):
            raise AlgorithmError(
                f"assign takes centres of shape (k, {self.points.shape[1]}), not {centres.shape}"
            )
        if self.evaluations >= self._budget:
            raise Spent
        space, root = self._cost.space, self.objective == "distance_sum"
        labels, squared, value = assignment(space.tiles, space.order, centres, second, root)
        if self.objective not in SUMS:
            value = self._cost(centres[None])[0]
        self.evaluations += 1
        if len(centres) == self.slots and not self.automatic:
            self._pending = centres.reshape(1, -1), np.array([value])
            if not provisional:
                self.settle()
        if second:
            return Pass(value, labels[0], squared[0], labels[1], squared[1])
        return Pass(value, labels[0], squared[0])

    def settle(self) -> None:
        """Let the latest provisional centres stand as a result. They are already paid for."""
        if self._pending:
            self.evaluations -= 1
            self._record(*self._pending, 1)
            self._pending = None

    def _within_budget(self, rows: np.ndarray) -> np.ndarray:
        rows = np.ascontiguousarray(rows, np.float64)
        if rows.ndim != 2 or rows.shape[1] != self._size:
            if len(rows):
                raise AlgorithmError(
                    f"evaluate takes a batch of shape (rows, {self._size}), not {rows.shape}. "
                    "For one solution x, pass x[None]."
                )
            return np.empty((0, self._size))
        if self.evaluations + len(rows) > self._budget:
            return rows[: int(self._budget) - self.evaluations]
        return rows

    def _record(self, rows: np.ndarray, values: np.ndarray, asked: int) -> np.ndarray:
        if asked > len(self._better):
            self._better = np.empty(asked, np.int64)
        found, outside = _scan(rows, values, self._bounds, self._best_value, self._better)
        if found:
            for row in self._better[:found].tolist():
                self.improved_at.append(self.evaluations + row + 1)
                self.improved_to.append(values[row])
            self._best, self._best_value = rows[row].copy(), self.improved_to[-1]
        self.outside += outside
        self.evaluations += len(rows)
        if len(rows) < asked:
            raise Spent
        return values


def solve(search: Search, problem: Problem, rng: np.random.Generator, **params: Any) -> np.ndarray:
    """Run an algorithm until it ends or the budget does. Returns the centres of its best solution."""
    stride, idle, before = 1, 0, 0
    longest = _LONGEST_ITERATION + problem.population**2
    try:
        problem._budget = problem.max_evaluations or longest
        steps = search(problem, rng, **params)
        for _ in steps if isinstance(steps, Iterator) else ():
            problem.iterations += 1
            if problem.iterations % stride == 0:  # all of the first 10,000, then 9,000 in each power of ten
                problem.marks.append((problem.iterations, problem.evaluations))
                stride *= 10 if problem.iterations == 10_000 * stride else 1
            if problem.progress >= 1:
                break
            problem._budget = problem.max_evaluations or problem.evaluations + longest
            idle, before = (idle + 1 if problem.evaluations == before else 0), problem.evaluations
            if problem.max_evaluations and idle >= _MOST_IDLE:
                raise AlgorithmError(f"{_MOST_IDLE:,} iterations in a row made no evaluation")
    except Spent:
        if problem.max_iterations:
            raise AlgorithmError(
                f"{longest:,} evaluations passed without a yield; is it inside the loop?"
            ) from None
    problem.settle()
    best = problem.best
    if not math.isfinite(problem.best_value):
        raise AlgorithmError(f"every solution tried was degenerate under {problem.objective}")
    return problem.centres(best)
