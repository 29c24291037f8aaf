"""Two studies that a manifest describes: a sweep of parameters, and functions with their optima moved."""

import numpy as np
import pandas as pd

from metabench.records.columns import MARKS
from metabench.records.manifest import Manifest
from metabench.records.tolerances import NEAR_ZERO

_KEYS = ["objective", "dataset", "family", "algorithm"]
_STATISTICS = ["runs", "best", "worst", "mean", "std", "median", "gap", *MARKS]


def _column(parameter: str) -> str:
    return f"{parameter} (parameter)" if parameter in (*_KEYS, *_STATISTICS) else parameter


def sweep(summary: pd.DataFrame, manifest: Manifest) -> pd.DataFrame:
    """Return a row for each variant of a sweep on each dataset, with a column for each swept parameter."""
    swept = [about for about in manifest.algorithms if about.swept]
    parameters = list(dict.fromkeys(_column(name) for about in swept for name in about.swept))
    rows = [
        {"algorithm": about.label, "family": about.family}
        | {_column(name): value for name, value in about.swept.items()}
        for about in swept
    ]
    variants = pd.DataFrame(rows, columns=["algorithm", "family", *parameters], dtype=object)
    for name in parameters:  # so that a population of 20 stays 20 beside a family that has none
        variants[name] = variants[name].convert_dtypes()
    cells = summary[["objective", "dataset", "algorithm", *_STATISTICS]].merge(variants)
    return cells[[*_KEYS, *parameters, *_STATISTICS]]


def shift_losses(summary: pd.DataFrame, manifest: Manifest) -> pd.DataFrame:
    """Return what each algorithm loses when the optimum is moved, over the pairs of functions that all ran.

    `orders` is the mean number of powers of ten by which its median error grows, and `worse` counts the
    functions on which it grows at least tenfold. Errors under 1e-8 count as 1e-8. The ranks are mean ranks.
    """
    columns = ["algorithm", "functions", "worse", "orders", "rank_unshifted", "rank_shifted"]
    twins = {task.dataset: task.unshifted for task in manifest.tasks if task.unshifted}
    cells = summary[summary["dataset"].isin([*twins, *twins.values()]) & (summary["measure"] == "value")]
    names = cells["algorithm"].unique()
    medians, ranks = (
        cells.pivot(index="dataset", columns="algorithm", values=statistic)[names].dropna()
        for statistic in ("median", "rank")
    )
    shifted = [name for name, twin in twins.items() if name in ranks.index and twin in ranks.index]
    if not shifted:
        return pd.DataFrame(columns=columns)
    unshifted = [twins[name] for name in shifted]
    powers = np.log10(medians.clip(NEAR_ZERO, np.finfo(float).max))
    lost = powers.loc[shifted].to_numpy() - powers.loc[unshifted].to_numpy()
    mean_ranks = [ranks.loc[rows].to_numpy().mean(axis=0) for rows in (unshifted, shifted)]
    values = [names, len(shifted), (lost >= 1).sum(axis=0), lost.mean(axis=0), *mean_ranks]
    return pd.DataFrame(dict(zip(columns, values, strict=True)))
