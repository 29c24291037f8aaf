"""Clipping rows to the bounds, in place."""

import numpy as np

from metabench.core.compiled import kernel


@kernel
def keep_inside(rows: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> None:
    """Rows may be shorter than the bounds, as centres are. On small arrays this beats `np.clip`."""
    for n in range(len(rows)):
        for g in range(rows.shape[1]):
            rows[n, g] = min(max(rows[n, g], lower[g]), upper[g])
