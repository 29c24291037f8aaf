"""Repair a solution before it is scored, as the evaluation step of AutoTLBO, ACDE and AutoGA does."""

import numpy as np

from metabench.clustering.kernels.clusters import put_mean, size_of
from metabench.clustering.kernels.encoding import THRESHOLD, switched_on
from metabench.clustering.kernels.nearest import split
from metabench.clustering.kernels.shortlist import shortlist_for
from metabench.clustering.kernels.tiles import Tiles
from metabench.core.compiled import inner, kernel


@inner
def _clip(slots: np.ndarray, bounds: np.ndarray) -> None:
    """Clip the slots of one solution to the bounds in place."""
    for slot in range(len(slots)):
        for f in range(slots.shape[1]):
            slots[slot, f] = min(max(slots[slot, f], bounds[0, f]), bounds[1, f])


@inner
def _wake_two(slots: np.ndarray, draws: np.ndarray) -> None:
    """If fewer than two slots are active, activate two at random."""
    d, active = slots.shape[1] - 1, 0
    for slot in range(len(slots)):
        active += slots[slot, d] >= THRESHOLD
    if active < 2:
        a = int(draws[-1] * len(slots))
        b = (a + 1 + int(draws[-2] * (len(slots) - 1))) % len(slots)
        slots[a, d], slots[b, d] = 1 - draws[-3] * (1 - THRESHOLD), 1 - draws[-4] * (1 - THRESHOLD)


@kernel
def mend(
    tiles: Tiles, bounds: np.ndarray, genes: np.ndarray, draws: np.ndarray, steps: int, drop: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Repair the solutions in `genes` in place, and return their partitions and whether each is valid.

    A solution is clipped, given at least two active slots, and moved by up to `steps` k-means steps. With
    `drop`, its clusters of fewer than two points are switched off. It is valid if it is left with at least
    two clusters, all of at least two points. `draws` holds slots + 4 uniform numbers per solution.
    """
    slots, d = genes.shape[1], tiles.x.shape[1]
    members, sound = np.empty((len(genes), slots, len(tiles.x)), np.uint32), np.empty(len(genes), np.bool_)
    work, mean = shortlist_for(slots, d), np.empty(d)
    on = work.on
    for i in range(len(genes)):
        _clip(genes[i], bounds)
        _wake_two(genes[i], draws[i])
        left, changed = steps, True
        while changed:
            k = switched_on(genes, i, d, on)
            split(tiles, genes[i], k, work, members[i])
            changed, large = False, 0
            for j in range(k):
                size = size_of(members[i, on[j]])
                large += size >= 2
                if size and left:
                    put_mean(tiles.x, members[i, on[j]], size, mean)
                    for f in range(d):
                        place = min(max(mean[f], bounds[0, f]), bounds[1, f])
                        changed |= place != genes[i, on[j], f]
                        genes[i, on[j], f] = place
            left = left - 1 if changed else 0
            sound[i] = large == k
            if drop and not changed and 2 <= large < k:
                changed = True
                for j in range(k):
                    if size_of(members[i, on[j]]) < 2:
                        genes[i, on[j], d] = draws[i, on[j]] * THRESHOLD
    return members, sound


def reseed(points: np.ndarray, slots: np.ndarray, rng: np.random.Generator) -> None:
    """Apply ACDE's repair, which puts each active centre at the mean of one block of the shuffled points."""
    active = np.flatnonzero(slots[:, -1] >= THRESHOLD)
    if block := len(points) // len(active):
        starts = block * np.arange(len(active))
        sums = np.add.reduceat(points[rng.permutation(len(points))], starts)
        slots[active, :-1] = sums / np.diff(starts, append=len(points))[:, None]
