"""The generation that L-SHADE and jSO share: current-to-pbest/1 with an archive, in a shrinking population.

Tanabe and Fukunaga, IEEE Congress on Evolutionary Computation, 2014. A gene that leaves the bounds is put
halfway between its parent's and the bound. The paper does not provide for a parent of infinite cost: here the
trials that beat such parents share all the weight in the update of the memory.
"""

import numpy as np

from metabench.core.compiled import kernel
from metabench.problem import Problem

LEAST = 4
"""The population size at the end of the budget."""
TERMINAL = -1.0
"""The value in the memory of CR which means that only crossover rates of 0 succeeded."""


class Shade:
    """The state of a SHADE run: the members, their costs, and the archive of replaced parents."""

    def __init__(self, problem: Problem, rng: np.random.Generator, archive_rate: float) -> None:
        self.problem, self.rng, self.archive_rate = problem, rng, archive_rate
        self.x = problem.sample(rng, problem.population)
        self.costs = problem.evaluate(self.x)
        self.archive, self.archived = np.empty((round(archive_rate * len(self.x)), self.x.shape[1])), 0

    def generation(
        self,
        memory: np.ndarray,
        p: float,
        pull: float = 1.0,
        most_f: float = 1.0,
        least_cr: float = 0.0,
        never_itself: bool = False,
    ) -> tuple[float, float] | None:
        """Shrink the population and run one generation.

        Returns the means of the F and CR values that succeeded, or None if none did. `memory` has a row of F
        and CR for each slot. `pull` weights the step toward one of the best fraction `p` of the members,
        which may be the member itself unless `never_itself` is true.
        """
        problem, rng = self.problem, self.rng
        size = round(problem.population + (LEAST - problem.population) * problem.progress)  # Eq. 10
        order = self.costs.argsort(kind="stable")[:size]
        self.x, self.costs = self.x[order], self.costs[order]
        room = self.archive[: round(self.archive_rate * size)]
        archive = room[: self.archived]

        f, cr = _rates(rng, memory, size, most_f, least_cr)
        elite = max(2, round(p * size))
        trials = _trials(rng, self.x, archive, f, cr, pull, elite, never_itself, problem.lower, problem.upper)
        gains = np.zeros(size)
        self.archived = _select(
            self.x, self.costs, trials, problem.evaluate(trials), gains, room, len(archive), rng.random(size)
        )
        return _lehmer_means(f, cr, gains) if gains.any() else None


@kernel
def _rates(
    rng: np.random.Generator, memory: np.ndarray, size: int, most_f: float, least_cr: float
) -> tuple[np.ndarray, np.ndarray]:
    """Draw each member's scale factor F and crossover rate CR around a random slot of the memory."""
    f, cr = np.zeros(size), np.zeros(size)
    for i in range(size):
        slot = int(rng.random() * len(memory))
        while f[i] <= 0:  # Eq. 2
            f[i] = min(memory[slot, 0] + 0.1 * np.tan(np.pi * (rng.random() - 0.5)), most_f)
        if memory[slot, 1] >= 0:  # Eq. 1
            cr[i] = min(memory[slot, 1] + 0.1 * rng.standard_normal(), 1.0)
        cr[i] = max(cr[i], least_cr)
    return f, cr


@kernel
def _trials(
    rng: np.random.Generator,
    x: np.ndarray,
    archive: np.ndarray,
    f: np.ndarray,
    cr: np.ndarray,
    pull: float,
    elite: int,
    never_itself: bool,
    lower: np.ndarray,
    upper: np.ndarray,
) -> np.ndarray:
    """Return each member's trial, by current-to-pbest/1 with crossover. `x` must be sorted best first."""
    size, dimension = x.shape
    trials = x.copy()
    for i in range(size):
        best, r1, r2 = int(rng.random() * elite), i, i
        while never_itself and best == i:
            best = int(rng.random() * elite)
        while r1 == i:
            r1 = int(rng.random() * size)
        while r2 in (i, r1):
            r2 = int(rng.random() * (size + len(archive)))
        other = x[r2] if r2 < size else archive[r2 - size]
        forced = int(rng.random() * dimension)
        for j in range(dimension):
            if rng.random() < cr[i] or j == forced:  # Eq. 5
                gene = x[i, j] + pull * f[i] * (x[best, j] - x[i, j]) + f[i] * (x[r1, j] - other[j])  # Eq. 3
                inside = min(max(gene, lower[j]), upper[j])
                trials[i, j] = gene if gene == inside else (inside + x[i, j]) / 2  # Eq. 4
    return trials


@kernel
def _select(
    x: np.ndarray,
    costs: np.ndarray,
    trials: np.ndarray,
    trial_costs: np.ndarray,
    gains: np.ndarray,
    archive: np.ndarray,
    archived: int,
    r: np.ndarray,
) -> int:
    """Replace each member by its trial unless that costs more (Eq. 6), and archive the beaten parents.

    Writes each improvement to `gains`, and returns how many rows of the archive are now in use.
    """
    for i in range(len(x)):
        if trial_costs[i] < costs[i]:
            gains[i] = costs[i] - trial_costs[i]
            if len(archive):
                place = archived if archived < len(archive) else int(r[i] * archived)
                archived = max(archived, place + 1)
                for j in range(x.shape[1]):
                    archive[place, j] = x[i, j]
        if trial_costs[i] <= costs[i]:
            costs[i] = trial_costs[i]
            for j in range(x.shape[1]):
                x[i, j] = trials[i, j]
    return archived


@kernel
def _lehmer_means(f: np.ndarray, cr: np.ndarray, gains: np.ndarray) -> tuple[float, float]:
    """Return the Lehmer means of F and CR, weighted by the improvements that they gave (Eqs. 7 to 9)."""
    most = f_sum = f_squares = cr_sum = cr_squares = 0.0
    for gain in gains:
        most = max(most, gain)
    for i in range(len(gains)):
        weight = 1.0 if gains[i] == most else gains[i] / most
        f_sum += weight * f[i]
        f_squares += weight * f[i] ** 2
        cr_sum += weight * cr[i]
        cr_squares += weight * cr[i] ** 2
    return f_squares / f_sum, cr_squares / cr_sum if cr_sum else TERMINAL
