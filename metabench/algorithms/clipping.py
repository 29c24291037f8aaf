"""Clip solutions to the bounds in place."""

import numpy as np

from metabench.core.compiled import kernel


@kernel
def keep_inside(rows: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> None:
    """Clip the rows to the bounds in place. On small arrays this is faster than `np.clip`.

    The rows may be shorter than the bounds, as cluster centres are.
    """
    for n in range(len(rows)):
        for g in range(rows.shape[1]):
            rows[n, g] = min(max(rows[n, g], lower[g]), upper[g])
