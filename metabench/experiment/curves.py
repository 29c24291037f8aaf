"""Convergence curves on a grid that all runs have in common, and the fraction of targets reached (ECDF)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from metabench.experiment.cells import Run

TARGETS = np.geomspace(1e-4, 1, 21)
"""Gaps to the best value, as fractions of it: five in each power of ten from 0.01% to 100%."""

ABSOLUTE_TARGETS = np.geomspace(1e-8, 1e2, 21)
"""Gaps to a function's best value: two in each power of ten, over the range of the COCO platform."""


def iteration_grid(iterations: int) -> np.ndarray:
    """Return every iteration up to 10,000, and beyond it those with four significant digits."""
    spans = [np.arange(1, 10_001) * 10**power for power in range(len(str(iterations)))]
    return np.unique(np.minimum(np.concatenate(spans), iterations))


def evaluation_grid(evaluations: int, start: int = 1) -> np.ndarray:
    """Return counts of evaluations that suit both a linear and a logarithmic axis."""
    start = min(start, evaluations)
    counts = np.concatenate([np.geomspace(start, evaluations, 60), np.linspace(0, evaluations, 101)]).round()
    return np.unique(counts[counts >= start]).astype(np.int64)


def curve(run: Run, grid: np.ndarray, in_iterations: bool, sign: int = 1) -> np.ndarray:
    """Return rows of iterations, evaluations and the best value at each step of the grid.

    A run that has finished keeps its last value. `sign` is -1 if values are maximised.
    """
    iterations, evaluations = np.vstack([[0, 0], run.marks]).T
    if in_iterations:
        spent = np.append(evaluations, run.row["evaluations"])[iterations.searchsorted(grid)]
        steps = [grid, spent]
    else:
        steps = [iterations[evaluations.searchsorted(grid, side="right") - 1], grid]
    best = np.append(sign * np.inf, run.improved_to)[run.improved_at.searchsorted(steps[1], side="right")]
    return np.array([*steps, best], float)


def summarise(curves: np.ndarray, sign: int = 1) -> pd.DataFrame:
    """Return the mean and the quantiles of one cell's curves, which are indexed by run, row and step."""
    values = np.sort(curves[:, 2], axis=0)

    def quantile(fraction: float) -> np.ndarray:  # as NumPy's, but infinite values stay infinite
        place = fraction * (len(values) - 1)
        low, part = int(place), place % 1
        return values[low] * (1 - part) + values[low + 1] * part if part else values[low]

    iteration, evaluations = (
        pd.to_numeric(curves[:, row].mean(axis=0), downcast="integer") for row in (0, 1)
    )
    best = 0.0 if sign == 1 else 1.0
    spread = {"median": 0.5, "best": best, "worst": 1 - best, "q25": 0.25, "q75": 0.75}
    frame = {"iteration": iteration, "evaluations": evaluations, "mean": values.mean(axis=0)}
    return pd.DataFrame(frame | {name: quantile(fraction) for name, fraction in spread.items()})


def first_hits(runs: Sequence[Run], best: float, *, absolute: bool = False, sign: int = 1) -> np.ndarray:
    """Return the evaluation at which each run reached each target, or infinity if it never did.

    The targets lie at fractions of `best`, the best value known or found. They lie at fixed distances from it
    if they are `absolute`, or if it is 0.
    """
    if np.isinf(best):  # no run found a feasible solution
        return np.full(len(runs) * len(TARGETS), np.inf)
    targets = sign * best + (ABSOLUTE_TARGETS if absolute or best == 0 else abs(best) * TARGETS)
    hits = [
        np.append(run.improved_at, np.inf)[(-sign * run.improved_to).searchsorted(-targets)] for run in runs
    ]
    return np.concatenate(hits)


def ecdf(hits: np.ndarray, most: int) -> pd.DataFrame:
    """Return the fraction of these first hits that are made by each count of evaluations up to `most`."""
    grid = evaluation_grid(most)
    return pd.DataFrame(
        {"evaluations": grid, "share": np.sort(hits).searchsorted(grid, side="right") / len(hits)}
    )
