"""Make an objective from a user's function `f(points, centres)` that returns a value, or value and labels."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from metabench.clustering.objectives import Objective, Score
from metabench.core.user_functions import Loader, as_cost, fault_in

if TYPE_CHECKING:
    from metabench.clustering.space import Space


def _call(
    function: Callable[..., Any], params: Mapping[str, Any], points: np.ndarray, centres: np.ndarray
) -> tuple[float, Any]:
    """Call the user's function, and return its value as a cost and its labels, or None if it gives none."""
    returned = function(points, centres.copy(), **params)
    value, labels = returned if isinstance(returned, tuple) and len(returned) == 2 else (returned, None)
    return as_cost(value, function, centres), labels


def _bind(load: Loader, params: Mapping[str, Any], space: Space, labels: None) -> Score:
    """Return a score that calls the user's function on each solution. Non-finite ones cost infinity."""
    from metabench.clustering.kernels.encoding import decode

    function, params = load(), deepcopy(params)

    def score(genes: np.ndarray, members: Any) -> np.ndarray:
        """Call the user's objective on each solution. One that is not finite gets an infinite cost."""
        values = np.full(len(genes), np.inf)
        for row in np.flatnonzero(np.isfinite(genes).all(axis=(1, 2))):
            centres = decode(genes[row], genes.shape[1], space.points.shape[1])
            values[row], _ = _call(function, params, space.points, centres)
        return values

    return score


def _value_and_labels(
    load: Loader, params: Mapping[str, Any], points: np.ndarray, centres: np.ndarray
) -> tuple[float, np.ndarray | None]:
    """Call the user's objective on one set of cluster centres, and return its value and cluster labels.

    The labels are None unless the objective returns them. Labels that are not indices of the centres are
    renumbered from 0.
    """
    function = load()
    value, returned = _call(function, deepcopy(params), points, centres)
    if returned is None:
        return value, None
    labels = np.asarray(returned)
    if labels.shape != (len(points),) or labels.dtype.kind not in "biuf" or (labels % 1 != 0).any():
        raise fault_in(
            function, f"returned labels of shape {labels.shape}, not a whole number for each of the points."
        )
    labels = labels.astype(np.int64)
    are_centre_indices = labels.min() >= 0 and labels.max() < len(centres)
    return value, labels if are_centre_indices else np.unique(labels, return_inverse=True)[1]


def from_function(name: str, title: str, load: Loader, params: Mapping[str, Any], digest: str) -> Objective:
    """Return the objective that calls the user's function, which `load` returns, with `params`."""
    return Objective(
        name,
        title,
        partial(_bind, load, params),
        of_partition=False,
        least_k=1,
        effort=50,  # a guess for scheduling: Python code takes about 50 times as long as our kernel
        call=partial(_value_and_labels, load, params),
        built_in=False,
        digest=digest,
    )
