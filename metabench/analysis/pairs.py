"""Wilcoxon's two tests of a control against one rival. Lower values are better."""

from typing import NamedTuple

import numpy as np
from scipy import stats

from metabench.analysis.ties import rank, snap, snap_rows

EXACT_UP_TO = 200
"""The signed-rank p-value is exact up to this many differences, and normal beyond."""

SMALLEST_P = float(np.finfo(float).tiny)
"""No p-value is reported as 0."""


class RankSum(NamedTuple):
    p_value: float
    a12: float
    """Vargha and Delaney's effect size: the chance that a control's run beats a rival's, ties as half."""


class SignedRank(NamedTuple):
    r_plus: float
    """The ranks of the datasets on which the control is better."""
    r_minus: float
    p_value: float
    rank_biserial: float


def rank_sum(control: np.ndarray, rival: np.ndarray) -> RankSum:
    """Independent runs, two-sided and asymptotic, with tie and continuity corrections."""
    pooled = snap(np.concatenate([control, rival]))
    if pooled.min() == pooled.max():
        return RankSum(1.0, 0.5)
    test = stats.mannwhitneyu(pooled[len(control) :], pooled[: len(control)], method="asymptotic")
    return RankSum(max(float(test.pvalue), SMALLEST_P), float(test.statistic) / (len(control) * len(rival)))


def magnitude(a12: float) -> str:
    """Vargha and Delaney's (2000) words for an effect size."""
    size = round(max(a12, 1 - a12), 12)
    return ("negligible", "small", "medium", "large")[sum(size >= edge for edge in (0.56, 0.64, 0.71))]


def signed_rank(control: np.ndarray, rival: np.ndarray) -> SignedRank:
    """Paired by dataset, two-sided. Tied pairs are dropped."""
    both = snap_rows(np.column_stack([control, rival]))
    both = both[both[:, 0] != both[:, 1]]
    if not len(both):
        return SignedRank(0.0, 0.0, 1.0, 0.0)
    with np.errstate(over="ignore"):
        gain = both[:, 1] - both[:, 0]
    ranks = rank(np.abs(gain), np.abs(both).max(axis=1))
    plus, minus = float(ranks[gain > 0].sum()), float(ranks[gain < 0].sum())
    if len(ranks) > EXACT_UP_TO:
        p = float(stats.wilcoxon(np.sign(gain) * ranks, method="asymptotic").pvalue)
    else:
        p = 2 * _chance_of_at_most(ranks, min(plus, minus))
    return SignedRank(plus, minus, min(max(p, SMALLEST_P), 1.0), (plus - minus) / (plus + minus))


def _chance_of_at_most(ranks: np.ndarray, total: float) -> float:
    """The chance that ranks, each kept on a coin's toss, sum to `total` or less.

    SciPy's exact distribution assumes that no ranks are tied. Doubled, tied ranks are whole numbers too.
    """
    chances = np.zeros(round(2 * total) + 1)
    chances[0] = 1
    for step in np.rint(2 * ranks).astype(int):
        chances[step:] += chances[:-step].copy()
        chances /= 2
    return float(chances.sum())
