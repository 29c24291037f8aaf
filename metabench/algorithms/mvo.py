"""The multi-verse optimiser: universes take coordinates from the best, and jump to near the best so far.

Mirjalili, Mirjalili and Hatamlou, Neural Computing and Applications 27, 2016, as the authors' program does
it. Its roulette gets negated costs and so always picks the best universe, and its jump adds the lower bound,
which makes it depend on where the origin lies. Our one addition: an infinite cost counts as the worst
finite one.
"""

from collections.abc import Iterator

import numpy as np

from metabench.algorithms.traits import Positive, Share, suits
from metabench.core.compiled import kernel
from metabench.problem import Problem


@suits(min_population=2)
def search(
    problem: Problem,
    rng: np.random.Generator,
    *,
    wep_min: Share = 0.2,
    wep_max: Share = 1.0,
    p: Positive = 6.0,
) -> Iterator[None]:
    """Multi-verse optimiser (Mirjalili et al. 2016)."""
    universes = problem.sample(rng, problem.population)
    while True:
        costs = problem.evaluate(universes)
        yield
        wep = wep_min + (wep_max - wep_min) * problem.progress
        tdr = 1 - problem.progress ** (1 / p)
        universes[0] = universes[costs.argmin()]
        rates = np.sort(np.minimum(costs, costs.max(where=costs < np.inf, initial=0.0)))
        rates /= np.sqrt(np.square(rates).sum()) or 1.0
        r = rng.random((4, *universes.shape))
        _exchange(universes, problem.best, rates, wep, tdr, r, problem.lower, problem.upper)


@kernel
def _exchange(
    universes: np.ndarray,
    best: np.ndarray,
    rates: np.ndarray,
    wep: float,
    tdr: float,
    r: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
) -> None:
    """Update every universe but the first in place, by white-hole exchanges and wormhole jumps.

    `wep` is the wormhole existence probability and `tdr` the travelling distance rate.
    """
    for i in range(1, len(universes)):
        for j in range(len(best)):
            first, own = universes[0, j], universes[i, j]
            jump = tdr * ((upper[j] - lower[j]) * r[3, i, j] + lower[j])
            wormhole = min(max(best[j] + (jump if r[2, i, j] < 0.5 else -jump), lower[j]), upper[j])
            exchanged = first if r[0, i, j] < rates[i] else own
            universes[i, j] = wormhole if r[1, i, j] < wep else exchanged
