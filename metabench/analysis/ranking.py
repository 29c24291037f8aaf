"""Tests of several algorithms over several datasets.

A table has a row per dataset and a column per algorithm, and lower is better. The formulas are those of
Demšar (JMLR 7, 2006) and García, Fernández, Luengo and Herrera (Information Sciences 180, 2010): n
datasets, k algorithms, and no correction for ties.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import stats

from metabench.analysis.pairs import SMALLEST_P
from metabench.analysis.ties import rank, snap_rows


class Omnibus(NamedTuple):
    statistic: float
    p_value: float


def _omnibus(statistic: float, p: float) -> Omnibus:
    return Omnibus(float(statistic), max(float(p), SMALLEST_P))


def ranks_by_dataset(table: np.ndarray) -> np.ndarray:
    return stats.rankdata(snap_rows(table), axis=1)


def friedman(mean_ranks: np.ndarray, n: int) -> Omnibus:
    k = len(mean_ranks)
    chi2 = 12 * n / (k * (k + 1)) * np.sum((mean_ranks - (k + 1) / 2) ** 2)
    return _omnibus(chi2, stats.chi2.sf(chi2, k - 1))


def iman_davenport(mean_ranks: np.ndarray, n: int) -> Omnibus:
    """With one ranking on every dataset F is infinite, and p is the exact chance of such agreement."""
    k = len(mean_ranks)
    chi2 = friedman(mean_ranks, n).statistic
    if math.isclose(chi2, n * (k - 1), rel_tol=1e-12):
        return _omnibus(math.inf, math.exp((1 - n) * math.lgamma(k + 1)))
    f = (n - 1) * chi2 / (n * (k - 1) - chi2)
    return _omnibus(f, stats.f.sf(f, k - 1, (k - 1) * (n - 1)))


def aligned(table: np.ndarray) -> tuple[np.ndarray, Omnibus]:
    """Friedman's aligned ranks: all cells ranked together, less their dataset's mean. Also the mean ranks."""
    n, k = table.shape
    table = snap_rows(table)
    sizes = np.abs(table).max(axis=1).repeat(k)
    ranks = rank((table - (table / k).sum(axis=1, keepdims=True)).ravel(), sizes).reshape(n, k)
    # Taking away a huge mean merges a dataset's tiny values, so put their own order back.
    merged = stats.rankdata(table, "min", axis=1) - stats.rankdata(ranks, "min", axis=1)
    ranks = stats.rankdata(2 * k * ranks + merged).reshape(n, k)
    cells = n * k
    between = np.sum((ranks.sum(axis=0) - n * (cells + 1) / 2) ** 2)
    within = cells * (cells + 1) * (2 * cells + 1) / 6 - np.sum(ranks.sum(axis=1) ** 2) / k
    chi2 = (k - 1) * between / within
    return ranks.mean(axis=0), _omnibus(chi2, stats.chi2.sf(chi2, k - 1))


def quade(table: np.ndarray) -> tuple[np.ndarray, Omnibus]:
    """Quade's test: a dataset weighs as the rank of its range. Also the weighted mean ranks."""
    n, k = table.shape
    ranks = ranks_by_dataset(table)
    weights = rank(np.ptp(snap_rows(table), axis=1), np.abs(table).max(axis=1))
    total = n * (n + 1) * (2 * n + 1) * k * (k + 1) * (k - 1) / 72
    between = np.sum((weights @ (ranks - (k + 1) / 2)) ** 2) / n
    f = (n - 1) * between / (total - between)
    return weights @ ranks / weights.sum(), _omnibus(f, stats.f.sf(f, k - 1, (k - 1) * (n - 1)))


def _standard_error(k: int, n: int) -> float:
    return math.sqrt(k * (k + 1) / (6 * n))


def z_test(rank_gaps: np.ndarray, k: int, n: int) -> tuple[np.ndarray, np.ndarray]:
    """z, never negative, and two-sided p for differences of mean ranks."""
    z = np.abs(rank_gaps) / _standard_error(k, n)
    return z, np.maximum(2 * stats.norm.sf(z), SMALLEST_P)


def nemenyi(z: np.ndarray, k: int) -> np.ndarray:
    """p-values for all pairs from the studentized range."""
    distinct, place = np.unique(z.round(12), return_inverse=True)
    # Far in the tail SciPy's 1 - cdf is rounding noise, while Bonferroni's upper bound becomes tight.
    p = np.clip(k * (k - 1) * stats.norm.sf(distinct), SMALLEST_P, 1)
    near = p > 1e-10
    p[near] = stats.studentized_range.sf(distinct[near] * math.sqrt(2), k, np.inf)
    return p[place]


@cache
def _range_quantile(alpha: float, k: int) -> float:
    return float(stats.studentized_range.ppf(1 - alpha, k, np.inf))


def critical_difference(k: int, n: int, alpha: float) -> float:
    """Nemenyi's: two mean ranks differ if they are at least this far apart."""
    return _range_quantile(alpha, k) / math.sqrt(2) * _standard_error(k, n)


def cliques(mean_ranks: np.ndarray, difference: float) -> list[tuple[int, int]]:
    """The bars of a critical-difference diagram, as first and last places in ascending `mean_ranks`."""
    lasts = np.searchsorted(mean_ranks, mean_ranks + difference) - 1
    return [(i, int(last)) for i, last in enumerate(lasts) if last > i and (i == 0 or last > lasts[i - 1])]
