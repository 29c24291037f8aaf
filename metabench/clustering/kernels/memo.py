"""What has been measured of the clusters seen lately. A search meets the same members again and again.

Members are compared in full, and the facts depend on nothing else, so a hit changes no value.
"""

from typing import NamedTuple

import numpy as np

from metabench.core.compiled import inner

_MOST_BYTES = 2**21
_MOST_ENTRIES = 2**12
_ODD = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio, the usual multiplier for hashing


class Memo(NamedTuple):
    """A cluster has one entry that it may use, and takes it from whichever cluster was there."""

    members: np.ndarray  # [entry, tile]; no cluster is empty, so zeros mark a free entry
    facts: np.ndarray  # [entry, place]: the cluster's mean, and then one number that the index chooses


def new_memo(x: np.ndarray) -> Memo:
    """An empty memo for one index on the tiles `x`."""
    tiles, places = len(x), x.shape[1] + 1
    entries = min(_MOST_ENTRIES, 1 + _MOST_BYTES // (4 * tiles + 8 * places))
    return Memo(np.zeros((entries, tiles), np.uint32), np.empty((entries, places)))


@inner
def look_up(memo: Memo, cluster: np.ndarray) -> tuple[np.uint64, bool]:
    """The cluster's entry, and whether its facts are there. If not, the caller must put them there."""
    code = np.uint64(0)
    for t in range(len(cluster)):
        mixed = (np.uint64(t) << np.uint64(32) | cluster[t]) * _ODD
        code += mixed ^ (mixed >> np.uint64(29))
    entry = (code * _ODD >> np.uint64(32)) * np.uint64(len(memo.members)) >> np.uint64(32)
    difference = 0
    for t in range(len(cluster)):
        difference |= memo.members[entry, t] ^ cluster[t]
        memo.members[entry, t] = cluster[t]
    return entry, difference == 0
