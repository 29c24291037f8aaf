"""One row per cell: an algorithm on a dataset under an objective."""

import numpy as np
import pandas as pd

from metabench.clustering.records import BEATEN, REACHED

CELL = ["objective", "dataset", "algorithm"]
MARKS = ["uses_labels", "stand_in"]

Samples = dict[tuple[str, str, str], np.ndarray]


def samples(runs: pd.DataFrame, column: str) -> Samples:
    """Each cell's values without the empty ones, in the order of the runs."""
    cells: dict[tuple[str, str, str], list[float]] = {}
    keys = zip(*(runs[name].tolist() for name in CELL), strict=True)
    for key, value in zip(keys, runs[column].to_numpy(dtype=float).tolist(), strict=True):
        cells.setdefault(key, []).append(value)
    arrays = {key: np.array(values) for key, values in cells.items()}
    return {key: values[~np.isnan(values)] for key, values in arrays.items()}


def _describe(values: np.ndarray, maximise: bool) -> list[float]:
    if not values.size:
        return [np.nan] * 5
    low, high = values.min(), values.max()
    with np.errstate(invalid="ignore", over="ignore"):
        mean = np.clip(values.mean(), low, high)  # rounding can put the mean of equal values beside them
        std = np.sqrt(np.sum((values - mean) ** 2) / (values.size - 1)) if values.size > 1 else np.nan
        return [*((high, low) if maximise else (low, high)), mean, std, np.median(values)]


def cell_means(runs: pd.DataFrame, column: str) -> np.ndarray:
    """In the summary's order; empty where a cell has no value, or the runs no such column."""
    if column not in runs:
        return np.full(len(runs.drop_duplicates(CELL)), np.nan)
    with np.errstate(invalid="ignore", over="ignore"):
        return np.array([v.mean() if v.size else np.nan for v in samples(runs, column).values()])


def _against_record(values: np.ndarray, record: float) -> list[object]:
    if not values.size or not np.isfinite(record) or record == 0 or values.min() == -np.inf:
        return [np.nan, np.nan, np.nan, np.nan, False]
    gaps = (values - record) / abs(record)
    return [record, gaps.mean(), gaps.min(), np.mean(gaps <= REACHED), bool(gaps.min() < -BEATEN)]


def summarise(runs: pd.DataFrame, measure: str, maximise: bool) -> pd.DataFrame:
    """`runs` counts the runs that have a value. Gaps are shares of the best known value."""
    cells = samples(runs, measure)
    records = cell_means(runs.drop_duplicates(CELL), "best_known")
    if measure != "value" or maximise:
        records = np.full(len(cells), np.nan)
    rows = [
        [*key, values.size, *_describe(values, maximise), *_against_record(values, record)]
        for (key, values), record in zip(cells.items(), records, strict=True)
    ]
    spread = ["runs", "best", "worst", "mean", "std", "median"]
    record_columns = ["best_known", "gap", "best_gap", "reached", "beats_record"]
    summary = pd.DataFrame(rows, columns=[*CELL, *spread, *record_columns])
    for place, column in enumerate(("k", "evaluations", "seconds"), len(CELL) + len(spread)):
        summary.insert(place, f"mean_{column}", cell_means(runs, column))
    by_cell = runs.groupby(CELL, sort=False)
    summary["group"] = by_cell["group"].first().to_numpy()
    summary["measure"] = measure
    summary[MARKS] = by_cell[MARKS].any().to_numpy()
    return summary
