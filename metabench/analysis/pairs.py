"""The Wilcoxon rank-sum and signed-rank tests of a control against a competitor. Lower is better."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from metabench.analysis.ties import TOLERANCE, rank, rank_range, snap, snap_differences

EXACT_UP_TO = 200
"""The signed-rank p-value is exact up to this many differences, and normal beyond."""

SMALLEST_P = float(np.finfo(float).tiny)
"""No p-value is reported as 0."""


class RankSum(NamedTuple):
    """The result of a Wilcoxon rank-sum (Mann-Whitney) test."""

    p_value: float
    a12: float
    """Vargha and Delaney's effect size: the chance that the control wins, with ties as half."""


class SignedRank(NamedTuple):
    """The result of a Wilcoxon signed-rank test."""

    r_plus: float
    """The ranks of the datasets on which the control is better."""
    r_minus: float
    p_value: float
    rank_biserial: float


def two_sided(z: np.ndarray) -> np.ndarray:
    """Return the two-sided p-value of a standard normal z, or 1 for a negative z."""
    return np.clip(2 * ndtr(-z), SMALLEST_P, 1)


def rank_sum(control: np.ndarray, competitor: np.ndarray, tolerance: float = TOLERANCE) -> RankSum:
    """Test two independent samples, two-sided and asymptotically, with tie and continuity corrections."""
    return rank_sums(np.array([control]), np.array([competitor]), tolerance)[0]


def rank_sums(controls: np.ndarray, competitors: np.ndarray, tolerance: float) -> list[RankSum]:
    """Make the rank-sum test for the pair of samples in each row. NaN pads the shorter samples."""
    pooled = snap(np.hstack([controls, competitors]), tolerance)
    lowest, highest = rank_range(pooled)
    ranks = np.where(np.isnan(pooled), 0, (lowest + highest) / 2)
    m, n = (~np.isnan(controls)).sum(axis=1, dtype=float), (~np.isnan(competitors)).sum(axis=1, dtype=float)
    u = ranks[:, controls.shape[1] :].sum(axis=1) - n * (n + 1) / 2
    ties = ((highest - lowest + 1.0) ** 2 - 1).sum(axis=1)  # t^3 - t for each set of t equal values
    variance = m * n / 12 * (m + n + 1 - ties / ((m + n) * (m + n - 1)))
    with np.errstate(divide="ignore"):
        p = two_sided((np.abs(u - m * n / 2) - 0.5) / np.sqrt(variance.clip(0)))
    return list(map(RankSum, p.tolist(), (u / (m * n)).tolist()))


def magnitude(a12: float) -> str:
    """Return Vargha and Delaney's (2000) word for an effect size, from `negligible` to `large`."""
    size = round(max(a12, 1 - a12), 12)
    return ("negligible", "small", "medium", "large")[sum(size >= edge for edge in (0.56, 0.64, 0.71))]


def signed_rank(control: np.ndarray, competitor: np.ndarray, tolerance: float = TOLERANCE) -> SignedRank:
    """Test two samples that are paired by dataset, two-sided. Tied pairs are dropped."""
    return signed_ranks(np.array([control]), np.array([competitor]), tolerance)[0]


def signed_ranks(controls: np.ndarray, competitors: np.ndarray, tolerance: float) -> list[SignedRank]:
    """Make the Wilcoxon signed-rank test for the pair of samples in each row.

    Lower is better, so R+ sums the ranks where the control has the lower value. Pairs that differ by at most
    `tolerance`, relative to the larger value, are dropped.
    """
    sizes = np.maximum(np.abs(controls), np.abs(competitors))
    with np.errstate(over="ignore", invalid="ignore"):
        gains = competitors - controls
        gains[np.isfinite(gains) & (np.abs(gains) <= tolerance * sizes)] = np.nan
    ranks = rank(snap_differences(np.abs(gains), sizes))
    return [_signed_rank(row[gain > 0], row[gain < 0]) for row, gain in zip(ranks, gains, strict=True)]


def _signed_rank(won: np.ndarray, lost: np.ndarray) -> SignedRank:
    """Make the Wilcoxon signed-rank test from the ranks of the differences won and lost."""
    ranks, plus, minus = np.concatenate([won, lost]), float(won.sum()), float(lost.sum())
    if not len(ranks):
        return SignedRank(0.0, 0.0, 1.0, 0.0)
    if len(ranks) > EXACT_UP_TO:
        p = two_sided(abs(plus - minus) / np.sqrt(ranks @ ranks))
    else:
        doubled = np.sort(2 * ranks).astype(int)
        p = 2 * _chances_of_at_most(tuple(doubled.tolist()))[round(2 * min(plus, minus))]
    return SignedRank(plus, minus, min(float(p), 1.0), (plus - minus) / (plus + minus))


@lru_cache(maxsize=256)
def _chances_of_at_most(steps: tuple[int, ...]) -> np.ndarray:
    """Return the exact cumulative distribution of the signed-rank sum, up to half of its maximum.

    `steps` are the ranks, doubled so that tied ranks are whole numbers too. Under the null hypothesis each
    counts towards the sum with probability 1/2. SciPy's exact distribution assumes that no ranks are tied.
    """
    chances = np.zeros(sum(steps) // 2 + 1)
    chances[0] = 1
    for step in steps:
        chances[step:] += chances[:-step].copy()
        chances /= 2
    return chances.cumsum()
