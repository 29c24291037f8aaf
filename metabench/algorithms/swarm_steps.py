"""The firefly and particle-swarm steps from which FA, PSO and their three hybrids are built.

Behera et al., Mathematics 10(19):3532, 2022, with the details of Kalami Heris's Yarpiz programs, which that
paper appears to use. The paper's Eq. 10 prints a repulsion; its text, and this code, attract. Distances are
Euclidean over all genes and relative to the bounds' diagonal, where Yarpiz takes a spectral norm. The
paper's schedules run for 200 iterations; `horizon` stretches them over any budget.
"""

from collections.abc import Callable, Iterator

import numpy as np

from metabench.algorithms.clipping import keep_inside
from metabench.algorithms.uniform import uniform
from metabench.core.compiled import kernel
from metabench.problem import Problem

Craze = Callable[[tuple[int, ...]], np.ndarray | float]

_BATCH = 2**16  # genes in one batch of firefly moves


def firefly_phase(
    problem: Problem,
    rng: np.random.Generator,
    x: np.ndarray,
    costs: np.ndarray,
    alpha: float,
    beta0: float,
    gamma: float,
    craze: Craze | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Let each firefly try a step toward every brighter one, and return the next population and its costs.

    The next population is the best of the old positions and each firefly's best trial. `craze`, if given,
    returns a term to add to every move.
    """
    size, span = len(x), problem.upper - problem.lower
    tries, try_costs = x.copy(), np.full(size, np.inf)
    block = max(1, _BATCH // x.size)
    for start in range(0, size, block):
        movers, targets = np.divmod(np.flatnonzero(costs < costs[start : start + block, None]), size)
        movers += start
        moved = _attract(
            x, movers, targets, uniform(rng, (len(movers), 2, len(span))), span, alpha, beta0, gamma
        )
        if craze:
            moved += craze(moved.shape)
        keep_inside(moved, problem.lower, problem.upper)
        _keep_best(movers, moved, problem.evaluate(moved), tries, try_costs)
    pooled = np.concatenate([costs, try_costs])
    best = pooled.argsort(kind="stable")[:size]
    return np.concatenate([x, tries])[best], pooled[best]


@kernel
def _attract(
    x: np.ndarray,
    movers: np.ndarray,
    targets: np.ndarray,
    u: np.ndarray,
    span: np.ndarray,
    alpha: float,
    beta0: float,
    gamma: float,
) -> np.ndarray:
    """Return the position of each firefly in `movers` after one step toward its firefly in `targets`."""
    moved, diagonal = np.empty((len(movers), len(span))), 0.0
    for g in range(len(span)):
        diagonal += span[g] ** 2
    for n in range(len(movers)):
        i, j, squared = np.uint64(movers[n]), np.uint64(targets[n]), 0.0
        for g in range(len(span)):
            squared += (x[j, g] - x[i, g]) ** 2
        beta = beta0 * np.exp(-gamma * squared / diagonal)  # Eq. 9
        for g in range(len(span)):  # Eq. 10
            noise = 0.05 * alpha * span[g] * (2 * u[n, 1, g] - 1)
            moved[n, g] = x[i, g] + beta * u[n, 0, g] * (x[j, g] - x[i, g]) + noise
    return moved


@kernel
def _keep_best(
    movers: np.ndarray, moved: np.ndarray, costs: np.ndarray, tries: np.ndarray, try_costs: np.ndarray
) -> None:
    """Keep each firefly's best move so far in `tries`, and its cost in `try_costs`."""
    for n in range(len(movers)):
        i = np.uint64(movers[n])
        if costs[n] <= try_costs[i]:
            try_costs[i] = costs[n]
            for g in range(moved.shape[1]):
                tries[i, g] = moved[n, g]


class Swarm:
    """The velocity and personal best of each particle.

    They belong to an index in the population, so they stay where they are when the members are sorted.
    """

    def __init__(self, x: np.ndarray, costs: np.ndarray) -> None:
        self.velocity, self.best, self.best_costs = np.zeros_like(x), x.copy(), costs.copy()

    def phase(
        self,
        problem: Problem,
        rng: np.random.Generator,
        x: np.ndarray,
        costs: np.ndarray,
        w: float,
        c1: float,
        c2: float,
    ) -> None:
        """Move each particle in turn toward its own best and the global best, updating `x` and `costs`."""
        self._remember(x, costs)
        u, before, velocity = uniform(rng, (len(x), 2, x.shape[1])), x.copy(), self.velocity.copy()
        fixed = before, velocity, self.best, u, w, c1, c2, problem.lower, problem.upper, x, self.velocity
        costs[:] = problem.evaluate_in_turn(x, lambda start, stop: _fly(*fixed, problem.best, start, stop))
        self._remember(x, costs)

    def _remember(self, x: np.ndarray, costs: np.ndarray) -> None:
        """Update the personal bests with the positions that improve on them."""
        better = costs < self.best_costs
        np.copyto(self.best, x, where=better[:, None])
        np.copyto(self.best_costs, costs, where=better)


@kernel
def _fly(
    x: np.ndarray,
    velocity: np.ndarray,
    own: np.ndarray,
    u: np.ndarray,
    w: float,
    c1: float,
    c2: float,
    lower: np.ndarray,
    upper: np.ndarray,
    new_x: np.ndarray,
    new_velocity: np.ndarray,
    best: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """Write the new positions and velocities of particles `start` to `stop` - 1.

    A particle that would leave the bounds is clipped to them, and that component of its velocity is reversed.
    """
    for i in range(np.uint64(start), np.uint64(stop)):
        for g in range(len(best)):
            limit = 0.1 * (upper[g] - lower[g])
            v = (
                w * velocity[i, g]
                + c1 * u[i, 0, g] * (own[i, g] - x[i, g])
                + c2 * u[i, 1, g] * (best[g] - x[i, g])
            )
            v = min(max(v, -limit), limit)  # Eq. 11
            moved = x[i, g] + v  # Eq. 12
            new_velocity[i, g] = v if (lower[g] <= moved) & (moved <= upper[g]) else -v
            new_x[i, g] = min(max(moved, lower[g]), upper[g])


def hybrid(
    problem: Problem,
    rng: np.random.Generator,
    alpha: Callable[[float], float],
    beta0: float,
    gamma: float,
    w: float,
    w_damp: float,
    c1: float,
    c2: float,
    horizon: float,
    craze: Craze | None = None,
) -> Iterator[None]:
    """Alternate a firefly phase and a swarm phase, as section 2.5 of the paper describes.

    `alpha` gives the size of the random step from t - 1, where t is the iteration on the paper's schedule.
    """
    x = problem.sample(rng, problem.population)
    costs = problem.evaluate(x)
    swarm = Swarm(x, costs)
    while True:
        elapsed = problem.progress * horizon
        x, costs = firefly_phase(problem, rng, x, costs, alpha(elapsed), beta0, gamma, craze)
        swarm.phase(problem, rng, x, costs, w * w_damp**elapsed, c1, c2)
        yield
