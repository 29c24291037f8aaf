"""Two studies that a manifest describes: a sweep of parameters, and functions with their optima moved."""

from typing import Any

import numpy as np
import pandas as pd

from metabench.analysis.summary import MARKS
from metabench.records.tolerances import NEAR_ZERO

_KEYS = ["objective", "dataset", "family", "algorithm"]
_FIGURES = ["runs", "best", "worst", "mean", "std", "median", "gap", *MARKS]


def _variants(manifest: dict[str, Any]) -> list[dict[str, Any]]:
    return [entry for entry in manifest.get("algorithms") or [] if entry.get("swept")]


def _column(parameter: str) -> str:
    return f"{parameter} (parameter)" if parameter in (*_KEYS, *_FIGURES) else parameter


def swept(manifest: dict[str, Any]) -> dict[str, list[str]]:
    """The columns of `sweep` that hold each family's parameters."""
    families: dict[str, dict[str, None]] = {}
    for entry in _variants(manifest):
        families.setdefault(entry["family"], {}).update(dict.fromkeys(map(_column, entry["swept"])))
    return {family: list(columns) for family, columns in families.items()}


def sweep(summary: pd.DataFrame, manifest: dict[str, Any]) -> pd.DataFrame:
    """A row per variant and dataset, with a column for each swept parameter."""
    parameters = list(dict.fromkeys(name for names in swept(manifest).values() for name in names))
    rows = [
        {"algorithm": entry["label"], "family": entry["family"]}
        | {_column(name): value for name, value in entry["swept"].items()}
        for entry in _variants(manifest)
    ]
    variants = pd.DataFrame(rows, columns=["algorithm", "family", *parameters], dtype=object)
    for name in parameters:  # so that a population of 20 stays 20 beside a family that has none
        variants[name] = variants[name].convert_dtypes()
    cells = summary[["objective", "dataset", "algorithm", *_FIGURES]].merge(variants)
    return cells[[*_KEYS, *parameters, *_FIGURES]]


def shift_losses(summary: pd.DataFrame, manifest: dict[str, Any]) -> pd.DataFrame:
    """What each algorithm loses when the optimum is moved, over the pairs of functions that all have run.

    `orders` is the mean number of powers of ten by which its median error grows, and `worse` counts the
    functions on which it grows at least tenfold. Errors under 1e-8 count as 1e-8. The ranks are mean ranks.
    """
    columns = ["algorithm", "functions", "worse", "orders", "rank_unshifted", "rank_shifted"]
    twins = {f["name"]: f["unshifted"] for f in manifest.get("functions") or [] if f.get("unshifted")}
    cells = summary[summary["dataset"].isin([*twins, *twins.values()]) & (summary["measure"] == "value")]
    names = cells["algorithm"].unique()
    medians, ranks = (
        cells.pivot(index="dataset", columns="algorithm", values=figure)[names].dropna()
        for figure in ("median", "rank")
    )
    shifted = [name for name, twin in twins.items() if name in ranks.index and twin in ranks.index]
    if not shifted:
        return pd.DataFrame(columns=columns)
    unshifted = [twins[name] for name in shifted]
    powers = np.log10(medians.clip(NEAR_ZERO, np.finfo(float).max))
    lost = powers.loc[shifted].to_numpy() - powers.loc[unshifted].to_numpy()
    mean_ranks = [ranks.loc[rows].to_numpy().mean(axis=0) for rows in (unshifted, shifted)]
    figures = [names, len(shifted), (lost >= 1).sum(axis=0), lost.mean(axis=0), *mean_ranks]
    return pd.DataFrame(dict(zip(columns, figures, strict=True)))
