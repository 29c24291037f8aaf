"""Ranking in which rounding noise never decides."""

import numpy as np
from scipy.stats import rankdata

TOLERANCE = 1e-12
"""Values this close, relative to the larger, are a tie in every ranking and test."""

_ROUNDING = 8 * np.finfo(float).eps


def snap(values: np.ndarray, operands: np.ndarray | None = None) -> np.ndarray:
    """Give every chain of tied values its lowest value.

    A difference carries the rounding error of the numbers it came from: 0.763 - 0.761 is not
    0.012 - 0.010 in floating point. For differences, `operands` holds the size of those numbers, and only
    that error makes a tie.
    """
    values = np.asarray(values, dtype=float)
    order = np.argsort(values, kind="stable")
    ordered = values[order]
    slack = TOLERANCE * np.abs(ordered) if operands is None else _ROUNDING * operands[order]
    with np.errstate(invalid="ignore", over="ignore"):
        steps = np.diff(ordered)
    tied = np.isfinite(steps) & (steps <= np.maximum(slack[:-1], slack[1:]))
    lowest = np.arange(values.size)
    lowest[1:][tied] = 0
    snapped = np.empty_like(values)
    snapped[order] = ordered[np.maximum.accumulate(lowest)]
    return snapped


def rank(values: np.ndarray, operands: np.ndarray | None = None) -> np.ndarray:
    """Rank 1 is the lowest value; ties share their mean rank."""
    return rankdata(snap(values, operands))


def snap_rows(table: np.ndarray) -> np.ndarray:
    return np.array([snap(row) for row in table]).reshape(table.shape)
