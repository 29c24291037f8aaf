"""Choosing partners, for algorithms whose members learn from one another."""

from collections.abc import Iterator

import numpy as np


def others(rng: np.random.Generator, size: int, count: int) -> np.ndarray:
    """For each member, `count` different members other than itself."""
    taken = np.arange(size)[:, None]
    for left in range(size - 1, size - 1 - count, -1):
        choice = rng.integers(left, size=size)
        for earlier in np.sort(taken, axis=1).T:
            choice += choice >= earlier
        taken = np.column_stack([taken, choice])
    return taken[:, 1:]


def in_turn(partners: np.ndarray) -> Iterator[slice]:
    """Cut the population into stretches in which no member's partner moves before it.

    Members must move one after another, each seeing the earlier moves. Within such a stretch that is the
    same as moving all at once, which costs far less in Python.
    """
    places = np.arange(len(partners))[:, None]
    start = 0
    for member, latest in enumerate(np.where(partners < places, partners, -1).max(axis=1).tolist()):
        if latest >= start:
            yield slice(start, member)
            start = member
    yield slice(start, len(partners))
