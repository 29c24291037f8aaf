"""Choose partners and keep successful trials, for algorithms whose members learn from one another."""

from collections.abc import Iterator

import numpy as np

from metabench.core.compiled import kernel


def others(rng: np.random.Generator, size: int, count: int) -> np.ndarray:
    """Return, for each member, the indices of `count` different random members other than itself."""
    chosen = np.empty((size, count), np.int64)
    for column in range(count):
        chosen[:, column] = rng.integers(size - 1 - column, size=size)
    _skip_taken(chosen)
    return chosen


@kernel
def _skip_taken(chosen: np.ndarray) -> None:
    """Convert each draw, in place, from a position among the members not yet taken to a member's index.

    The member that a row belongs to counts as taken from the start.
    """
    for member in range(len(chosen)):
        for earlier in range(chosen.shape[1] - 2, -2, -1):  # undo the removals, the latest first
            removed = chosen[member, earlier] if earlier >= 0 else member
            for later in range(earlier + 1, chosen.shape[1]):
                chosen[member, later] += chosen[member, later] >= removed


def in_turn(partners: np.ndarray) -> Iterator[slice]:
    """Yield consecutive slices of the population, in which no member has a partner earlier in its slice.

    Members must move one after another, each seeing the earlier moves. Within such a slice that is the same
    as moving all at once, which is far faster in Python.
    """
    places = np.arange(len(partners))[:, None]
    start = 0
    for member, latest in enumerate(np.where(partners < places, partners, -1).max(axis=1).tolist()):
        if latest >= start:
            yield slice(start, member)
            start = member
    yield slice(start, len(partners))


@kernel
def keep_winners(
    x: np.ndarray, costs: np.ndarray, trials: np.ndarray, trial_costs: np.ndarray, ties: bool
) -> None:
    """Replace each member in place by its trial if the trial costs less or, with `ties`, the same."""
    for i in range(len(trials)):
        if trial_costs[i] < costs[i] or (ties and trial_costs[i] == costs[i]):
            costs[i] = trial_costs[i]
            for j in range(x.shape[1]):
                x[i, j] = trials[i, j]
