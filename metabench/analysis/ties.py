"""Ranking in which rounding noise never decides. Each function works along the last axis."""

import numpy as np

TOLERANCE = 1e-8
"""By default, values this close, relative to the larger, are a tie in every ranking and test."""

_ROUNDING = 8 * np.finfo(float).eps


def snap(values: np.ndarray, tolerance: float = TOLERANCE) -> np.ndarray:
    """Make values that tie within the tolerance equal, by giving them the lowest of them."""
    values = np.asarray(values, dtype=float)
    with np.errstate(invalid="ignore"):
        return _snap(values, tolerance * np.abs(values))


def snap_differences(differences: np.ndarray, operands: np.ndarray) -> np.ndarray:
    """Make differences equal if they tie within the rounding error of the numbers that they came from.

    0.763 - 0.761 is not 0.012 - 0.010 in floating point. `operands` holds the size of those numbers.
    """
    return _snap(differences, _ROUNDING * operands)


def _snap(values: np.ndarray, slack: np.ndarray) -> np.ndarray:
    """Replace each group of values that tie within `slack` by its lowest, along the last axis."""
    if not values.size:
        return values
    order = _flat_order(values)
    ordered, slack = values.ravel()[order], slack.ravel()[order]
    with np.errstate(invalid="ignore", over="ignore"):
        steps = np.diff(ordered)
    starts = np.append(True, ~(np.isfinite(steps) & (steps <= np.maximum(slack[:-1], slack[1:]))))
    starts[:: values.shape[-1]] = True

    # Neighbours may each be near while the ends of their chain are not. Cut such a chain at its widest step.
    firsts, lasts = _spans(starts)
    firsts, lasts = firsts[lasts > firsts + 1], lasts[lasts > firsts + 1]
    too_long = ordered[lasts] - ordered[firsts] > np.maximum(slack[firsts], slack[lasts])
    chains = list(zip(firsts[too_long], lasts[too_long], strict=True))
    while chains:
        first, last = chains.pop()
        if ordered[last] - ordered[first] > max(slack[first], slack[last]):
            cut = first + 1 + steps[first:last].argmax()
            starts[cut] = True
            chains += [(first, cut - 1), (cut, last)]

    snapped = np.empty(values.size)
    snapped[order] = ordered[starts][starts.cumsum() - 1]
    return snapped.reshape(values.shape)


def _flat_order(values: np.ndarray) -> np.ndarray:
    """Return the indices into `values.ravel()` that sort each row of `values`."""
    width = values.shape[-1]
    order = values.reshape(-1, width).argsort(axis=1)
    return (order + np.arange(0, values.size, width)[:, None]).ravel()


def _spans(starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and last place of each stretch that begins at a True."""
    firsts = np.flatnonzero(starts)
    return firsts, np.append(firsts[1:], len(starts)) - 1


def rank_range(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the lowest and the highest rank that each value shares with its equals. NaN ranks last."""
    order = _flat_order(values)
    ordered, width = values.ravel()[order], values.shape[-1]
    starts = np.append(True, ordered[1:] != ordered[:-1])
    starts[::width] = True
    stretch = np.empty(values.size, dtype=int)
    stretch[order] = starts.cumsum() - 1
    lowest, highest = (ends[stretch].reshape(values.shape) % width + 1 for ends in _spans(starts))
    return lowest, highest


def rank(values: np.ndarray) -> np.ndarray:
    """Rank values from 1 for the lowest. Exact equals share their mean rank, so `snap` them first."""
    lowest, highest = rank_range(values)
    return (lowest + highest) / 2
