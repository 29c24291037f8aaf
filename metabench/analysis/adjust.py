"""Step-down adjustments of a family of p-values. Each returns them in the order given."""

from collections.abc import Callable
from functools import cache

import numpy as np


def _step_down(p: np.ndarray, adjust: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Adjust the p-values from the smallest up, keeping them in order and at most 1."""
    p = np.asarray(p, dtype=float)
    order = np.argsort(p, kind="stable")
    adjusted = np.empty_like(p)
    adjusted[order] = np.minimum(np.maximum.accumulate(adjust(p[order])), 1)
    return adjusted


def holm(p: np.ndarray) -> np.ndarray:
    """Adjust p-values by Holm's (1979) procedure: the i-th smallest of m is multiplied by m - i + 1."""
    return _step_down(p, lambda ordered: ordered * np.arange(len(p), 0, -1))


def finner(p: np.ndarray) -> np.ndarray:
    """Adjust p-values by Finner's (1993) procedure, 1 - (1 - p_i)^(m / i), so that a tiny p survives."""
    power = len(p) / np.arange(1, len(p) + 1)
    with np.errstate(divide="ignore"):
        return _step_down(p, lambda ordered: -np.expm1(power * np.log1p(-ordered)))


@cache
def _possibly_true(algorithms: int) -> np.ndarray:
    """Return the numbers of pairwise equalities that can hold at once among so many algorithms."""
    sets = [1]  # bit t of sets[k] says that t can, among k algorithms
    for k in range(1, algorithms + 1):
        sets.append(0)
        for equal in range(1, k + 1):
            sets[k] |= sets[k - equal] << (equal * (equal - 1) // 2)
    return np.flatnonzero([bit == "1" for bit in reversed(f"{sets[-1]:b}")])


def shaffer(p: np.ndarray, algorithms: int) -> np.ndarray:
    """Adjust the p-values of all pairs by Shaffer's (1986) static procedure.

    It is Holm's, but counts only the hypotheses that can still be true together.
    """
    counts = _possibly_true(algorithms)
    most = counts[np.searchsorted(counts, np.arange(len(p), 0, -1), side="right") - 1]
    return _step_down(p, lambda ordered: ordered * most)
