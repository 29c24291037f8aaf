"""Moth-flame optimisation: each moth spirals around one of the best solutions so far, the flames.

Mirjalili, Knowledge-Based Systems 89, 2015, as the author's program does it. One departure: that program
lets moths into the flames an iteration late; here, as in the paper, they enter at once. Singh et al.,
Sensors 21, 2021, describe `shrink_flames: false` and `tighten: false`.
"""

from collections.abc import Iterator

import numpy as np

from metabench.clustering.kernels.vector_math import cos_turns, exp
from metabench.core.compiled import kernel
from metabench.problem import Problem


def search(
    problem: Problem,
    rng: np.random.Generator,
    *,
    b: float = 1.0,
    shrink_flames: bool = True,
    tighten: bool = True,
) -> Iterator[None]:
    """Moth-flame optimisation (Mirjalili 2015)."""
    size = problem.population
    moths = problem.sample(rng, size)
    costs = problem.evaluate(moths)
    best = costs.argsort(kind="stable")
    flames, flame_costs = moths[best], costs[best]
    sources = np.empty(size, np.int64)
    while True:
        yield
        progress = problem.progress
        count = flame_count(size, progress) if shrink_flames else size
        a = -1 - progress if tighten else -1.0
        _spiral(moths, flames, count, rng.random(moths.size), a, b, problem.lower, problem.upper)
        _rekindle(moths, problem.evaluate(moths), flames, flame_costs, sources)


def flame_count(size: int, progress: float) -> int:
    """Return the number of flames, P - t (P - 1) / T for P moths at iteration t of T.

    Halves are rounded up, even where floating-point error leaves the quotient just short of a half.
    """
    return int(size - progress * (size - 1) + 0.5 + 1e-9)


@kernel
def _spiral(
    moths: np.ndarray,
    flames: np.ndarray,
    count: int,
    r: np.ndarray,
    a: float,
    b: float,
    lower: np.ndarray,
    upper: np.ndarray,
) -> None:
    """Move each moth in place along a logarithmic spiral around a flame.

    moth = |flame - moth| * exp(b u) * cos(2 pi u) + circled flame, for u in [a, 1]. `r` holds a uniform
    random number for each gene. The two factors are computed first, in one long loop and with `exp` and
    `cos_turns`, so that the compiler can vectorise them.
    """
    growth, turn, size = np.empty(len(r)), np.empty(len(r)), moths.shape[1]
    for gene in range(len(r)):
        u = (a - 1) * r[gene] + 1
        growth[gene], turn[gene] = exp(b * u), cos_turns(u)
    for i in range(len(moths)):
        circled = flames[min(i, count - 1)]
        for j in range(size):
            n = np.uint64(i * size + j)
            distance = abs(flames[i, j] - moths[i, j])  # to its own flame, even when it circles the last
            moved = distance * growth[n] * turn[n] + circled[j]
            moths[i, j] = min(max(moved, lower[j]), upper[j])


@kernel
def _rekindle(
    moths: np.ndarray, costs: np.ndarray, flames: np.ndarray, flame_costs: np.ndarray, sources: np.ndarray
) -> None:
    """Replace the flames in place by the best of the flames and the moths, in order of cost.

    In NumPy: flames = concatenate([flames, moths])[concatenate([flame_costs, costs]).argsort()[:size]].

    The sort is stable. The flames are in order already, so each moth is inserted where it belongs.
    """
    size = len(flames)
    for place in range(size):
        sources[place] = place
    for i in range(size):
        place = size - 1
        if costs[i] < flame_costs[place]:
            while place and costs[i] < flame_costs[place - 1]:
                flame_costs[place], sources[place] = flame_costs[place - 1], sources[place - 1]
                place -= 1
            flame_costs[place], sources[place] = costs[i], size + i
    for place in range(size - 1, -1, -1):  # flames only move down, so none is overwritten before it is read
        source = sources[place]
        if source != place:
            row = flames[source] if source < size else moths[source - size]
            for j in range(len(row)):
                flames[place, j] = row[j]
