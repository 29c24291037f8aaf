"""Define how a solution vector encodes cluster centres.

A solution is a row of slots laid end to end. With a fixed k a slot is a centre. With an automatic k it is a
centre followed by an activation in [0, 1]. Kernels see rows as `genes[row, slot, position]` and tell the two
encodings apart by the length of a slot.
"""

import numpy as np

from metabench.core.compiled import inner, kernel

THRESHOLD = 0.5


def bounds(points: np.ndarray, slots: int, automatic: bool) -> np.ndarray:
    """Return the genes' lower and upper bounds as two rows: the data's range, and [0, 1] for activations."""
    box = np.array([points.min(axis=0), points.max(axis=0)])
    return np.tile(np.hstack([box, [[0.0], [1.0]]]) if automatic else box, slots)


@inner
def switched_on(genes: np.ndarray, i: int, d: int, on: np.ndarray) -> int:
    """Write the active slots of row i to `on`, in order, and return how many there are.

    With an automatic k, if fewer than two are active, the two with the highest activations are used.
    """
    k = 0
    for slot in range(genes.shape[1]):
        on[k] = slot
        k += genes.shape[2] == d or genes[i, slot, d] >= THRESHOLD
    if k >= 2 or genes.shape[2] == d:
        return k
    top, second = (1, 0) if genes[i, 1, d] > genes[i, 0, d] else (0, 1)
    for slot in range(2, genes.shape[1]):
        if genes[i, slot, d] > genes[i, top, d]:
            top, second = slot, top
        elif genes[i, slot, d] > genes[i, second, d]:
            second = slot
    on[0], on[1] = min(top, second), max(top, second)
    return 2


@kernel
def _active(genes: np.ndarray, d: int, on: np.ndarray) -> int:
    return switched_on(genes, 0, d, on)


def decode(row: np.ndarray, slots: int, d: int) -> np.ndarray:
    """Return the active centres of one solution, as rows of d coordinates."""
    genes, on = row.reshape(1, slots, -1), np.empty(slots, np.int64)
    if genes.shape[2] == d:
        return genes[0].copy()
    return genes[0, on[: _active(genes, d, on)], :d]
