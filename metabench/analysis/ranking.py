"""Tests of several algorithms over several datasets.

A table has a row per dataset and a column per algorithm, and lower is better. The formulas are those of
Demšar (JMLR 7, 2006) and García, Fernández, Luengo and Herrera (Information Sciences 180, 2010): n
datasets and k algorithms.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, fdtrc, gammaln, ndtr

from metabench.analysis.pairs import SMALLEST_P, two_sided
from metabench.analysis.ties import TOLERANCE, rank, rank_range, snap, snap_differences


class Omnibus(NamedTuple):
    """The result of a test of whether several algorithms differ at all."""

    statistic: float
    p_value: float


def _omnibus(statistic: float, p: float) -> Omnibus:
    return Omnibus(float(statistic), max(float(p), SMALLEST_P))


def ranks_by_dataset(table: np.ndarray, tolerance: float = TOLERANCE) -> np.ndarray:
    """Rank the algorithms in each row, from 1 for the lowest. Ties share their mean rank."""
    return rank(snap(table, tolerance))


def friedman(mean_ranks: np.ndarray, n: int) -> Omnibus:
    """Make Friedman's test by the plain formula that papers print, with no correction for ties."""
    k = len(mean_ranks)
    chi2 = 12 * n / (k * (k + 1)) * np.sum((mean_ranks - (k + 1) / 2) ** 2)
    return _omnibus(chi2, chdtrc(k - 1, chi2))


def iman_davenport(mean_ranks: np.ndarray, n: int) -> Omnibus:
    """Make Iman and Davenport's F test from the uncorrected Friedman statistic."""
    k = len(mean_ranks)
    return _f_from_chi2(friedman(mean_ranks, n).statistic, n, k, math.lgamma(k + 1))


def corrected_for_ties(ranks: np.ndarray) -> tuple[Omnibus, Omnibus]:
    """Make the Friedman and Iman-Davenport tests from each dataset's ranks, corrected for ties."""
    n, k = ranks.shape
    untied = np.sum((ranks - (k + 1) / 2) ** 2) / (n * k * (k * k - 1) / 12)  # 1 if nothing ties
    chi2 = friedman(ranks.mean(axis=0), n).statistic / untied if untied else 0.0
    tied = np.unique(ranks[0], return_counts=True)[1]
    log_rankings = math.lgamma(k + 1) - gammaln(tied + 1).sum()
    return _omnibus(chi2, chdtrc(k - 1, chi2)), _f_from_chi2(chi2, n, k, log_rankings)


def _f_from_chi2(chi2: float, n: int, k: int, log_rankings: float) -> Omnibus:
    """Return the Iman-Davenport test for Friedman's statistic on `n` datasets and `k` algorithms.

    If all datasets give the same ranking, F is infinite and p is the exact probability of such agreement.
    `log_rankings` is the logarithm of the number of possible rankings of one dataset.
    """
    if math.isclose(chi2, n * (k - 1), rel_tol=1e-12):
        return _omnibus(math.inf, math.exp((1 - n) * log_rankings))
    f = (n - 1) * chi2 / (n * (k - 1) - chi2)
    return _omnibus(f, fdtrc(k - 1, (k - 1) * (n - 1), f))


def aligned(table: np.ndarray, tolerance: float = TOLERANCE) -> tuple[np.ndarray, Omnibus]:
    """Make Friedman's aligned ranks test, and return the mean ranks with it.

    All values are ranked together, after their dataset's mean is taken away.
    """
    n, k = table.shape
    table = snap(table, tolerance)
    sizes = np.abs(table).max(axis=1).repeat(k)
    offsets = table - (table / k).sum(axis=1, keepdims=True)
    ranks = rank(snap_differences(offsets.ravel(), sizes)).reshape(n, k)
    # Taking away a huge mean merges a dataset's tiny values, so put their own order back.
    merged = rank_range(table)[0] - rank_range(ranks)[0]
    ranks = rank((2 * k * ranks + merged).ravel()).reshape(n, k)
    cells = n * k
    between = np.sum((ranks.sum(axis=0) - n * (cells + 1) / 2) ** 2)
    within = cells * (cells + 1) * (2 * cells + 1) / 6 - np.sum(ranks.sum(axis=1) ** 2) / k
    chi2 = (k - 1) * between / within
    return ranks.mean(axis=0), _omnibus(chi2, chdtrc(k - 1, chi2))


def quade(table: np.ndarray, tolerance: float = TOLERANCE) -> tuple[np.ndarray, Omnibus]:
    """Make Quade's test, which weighs a dataset by the rank of its range. Returns the mean ranks too."""
    n, k = table.shape
    table = snap(table, tolerance)
    ranks = rank(table)
    weights = rank(snap_differences(np.ptp(table, axis=1), np.abs(table).max(axis=1)))
    total = n * (n + 1) * (2 * n + 1) * k * (k + 1) * (k - 1) / 72
    between = np.sum((weights @ (ranks - (k + 1) / 2)) ** 2) / n
    f = (n - 1) * between / (total - between)
    return weights @ ranks / weights.sum(), _omnibus(f, fdtrc(k - 1, (k - 1) * (n - 1), f))


def _standard_error(k: int, n: int) -> float:
    return math.sqrt(k * (k + 1) / (6 * n))


def z_test(rank_differences: np.ndarray, k: int, n: int) -> tuple[np.ndarray, np.ndarray]:
    """Return z, which is never negative, and the two-sided p-value for differences of mean ranks."""
    z = np.abs(rank_differences) / _standard_error(k, n)
    return z, two_sided(z)


def _range_exceeds(q: float, k: int) -> float:
    """Return the probability that the range of k standard normal values exceeds q.

    It sums, over the highest value x, the probability that the others are not all within q below it. SciPy's
    `studentized_range` gives the same far more slowly, and only rounding noise in the far tail.
    """
    step = 0.1
    x = np.arange(-8, 9 + min(q, 60) / 2, step)
    below = ndtr(x)
    highest = k * np.exp(-x * x / 2) / math.sqrt(2 * math.pi) * below ** (k - 1)
    with np.errstate(divide="ignore"):
        not_all_near = -np.expm1((k - 1) * np.log1p(-np.minimum(ndtr(x - q) / below, 1)))
    return step * float(highest @ not_all_near)


def nemenyi(z: np.ndarray, k: int) -> np.ndarray:
    """Return the p-values of Nemenyi's post-hoc test of all pairs, from the studentized range."""
    distinct, place = np.unique(z.round(12), return_inverse=True)
    p = [_range_exceeds(size * math.sqrt(2), k) if size else 1.0 for size in distinct]
    return np.clip(p, SMALLEST_P, 1)[place]


@cache
def _range_quantile(alpha: float, k: int) -> float:
    """Find by bisection the value that the range of k standard normals exceeds with probability alpha."""
    low, high = 0.0, 60.0
    while high - low > 1e-12:
        middle = (low + high) / 2
        low, high = (middle, high) if _range_exceeds(middle, k) > alpha else (low, middle)
    return high


def critical_difference(k: int, n: int, alpha: float) -> float:
    """Return Nemenyi's critical difference, the least distance at which two mean ranks differ."""
    return _range_quantile(alpha, k) / math.sqrt(2) * _standard_error(k, n)
