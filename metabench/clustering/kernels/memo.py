"""Cache the measurements of recently seen clusters, since a search meets the same clusters repeatedly.

Members are compared in full, and the cached values depend on nothing else, so a hit changes no result.
"""

from typing import NamedTuple

import numpy as np

from metabench.core.compiled import inner

_MOST_BYTES = 2**21
_MOST_ENTRIES = 2**12
_ODD = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio, the usual multiplier for hashing


class Memo(NamedTuple):
    """A direct-mapped cache: each cluster has one entry that it may use, and evicts the cluster there."""

    members: np.ndarray  # [entry, tile]; no cluster is empty, so zeros mark a free entry
    facts: np.ndarray  # [entry, position]: the cluster's mean, and then one number that the index chooses


def new_memo(x: np.ndarray) -> Memo:
    """Return an empty cache for one validity index on the tiles `x`."""
    tiles, places = len(x), x.shape[1] + 1
    entries = min(_MOST_ENTRIES, 1 + _MOST_BYTES // (4 * tiles + 8 * places))
    return Memo(np.zeros((entries, tiles), np.uint32), np.empty((entries, places)))


@inner
def look_up(memo: Memo, cluster: np.ndarray) -> tuple[np.uint64, bool]:
    """Return the cluster's entry, and whether its facts are cached. If not, the caller must store them."""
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
