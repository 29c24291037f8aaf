"""An experiment's first files, from its manifest and its store alone: runs, curves, solutions and ECDF."""

import os
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from metabench.analysis import convergence
from metabench.analysis.identity import definitions, with_duplicates_marked
from metabench.analysis.results import MANIFEST, RUNS, read_manifest
from metabench.analysis.summary import CELL
from metabench.core.files import csv_bytes, publish, safe_name
from metabench.experiment import store
from metabench.experiment.cells import Run

_FIRST = ["objective", "dataset", "group", "algorithm", "run", "seed", "value", "evaluations", "seconds"]
_LAST = [
    "feasible",
    "out_of_bounds",
    "read_points",
    "budget_spent",
    "best_known",
    "lower_bound",
    "uses_labels",
    "stand_in",
]


def _along(run: Run, values: np.ndarray) -> dict[str, float]:
    """Statistics of one run's curve, from where it becomes finite."""
    values = values[np.isfinite(values)]
    if not values.size:
        return {"first_value": np.inf, "curve_start": np.inf, "curve_mean": np.inf, "curve_std": np.nan}
    with np.errstate(over="ignore", invalid="ignore"):
        spread = values.std(ddof=1) if len(values) > 1 else np.nan
        curve = {"curve_start": values[0], "curve_mean": values.mean(), "curve_std": spread}
    return {"first_value": run.improved_to[0], **curve}


def _solutions(best: dict[str, Run], dataset: dict[str, Any] | None) -> dict[str, pd.DataFrame]:
    """Of each algorithm's best run: a function's lowest place, or a dataset's centres and labels."""
    best = {algorithm: run for algorithm, run in best.items() if run.feasible and run.solution.size}
    if not best:
        return {}
    places = np.concatenate([run.solution for run in best.values()])
    if dataset is None:
        coordinates = pd.DataFrame(places, columns=[f"x{n + 1}" for n in range(places.shape[1])])
        return {"solutions": pd.DataFrame({"algorithm": list(best)}).join(coordinates)}
    clusters = [(algorithm, n + 1) for algorithm, run in best.items() for n in range(len(run.solution))]
    head = pd.DataFrame(clusters, columns=["algorithm", "cluster"])
    names = [f"{name} (feature)" if name in head else name for name in dataset["features"]]
    tables = {"centres": head.join(pd.DataFrame(places, columns=names))}
    if labels := {name: run.labels.astype(np.int64) + 1 for name, run in best.items() if run.labels.size}:
        left_out = dataset.get("left_out") or []
        rows = np.setdiff1d(np.arange(1, dataset["rows"] + len(left_out) + 1), left_out)
        tables["labels"] = pd.concat([pd.DataFrame({"row": rows}), pd.DataFrame(labels)], axis="columns")
    return tables


def _grid(config: dict[str, Any], cells: list[dict[str, Any]]) -> np.ndarray:
    if "iterations" in config:
        return convergence.iteration_grid(config["iterations"])
    evaluations = cells[0].get("evaluations") or config["evaluations"]
    return convergence.evaluation_grid(evaluations, min(cell["population"] for cell in cells))


def stored_runs(folder: Path, manifest: dict[str, Any], cell: dict[str, Any]) -> list[Run]:
    """Read the runs of one of the manifest's cells, without those that it lists as missing."""
    left_out = {
        number
        for entry in manifest.get("missing") or []
        if all(entry.get(name) == cell[name] for name in CELL)
        for number in entry.get("numbers", [])
    }
    numbers = [number for number in range(1, manifest["config"]["runs"] + 1) if number not in left_out]
    return [run for number in numbers if (run := store.read(folder, cell["key"], number))]


def files_from_store(folder: Path, manifest: dict[str, Any]) -> dict[str, bytes]:
    config, datasets = manifest["config"], {dataset["name"]: dataset for dataset in manifest["datasets"]}
    cells = defaultdict(list)
    for cell in manifest["cells"]:
        cells[cell["objective"], cell["dataset"]].append(cell)
    files, rows = {}, []
    hits: dict[tuple[str, str], list[np.ndarray]] = defaultdict(list)
    for task in manifest["tasks"]:
        objective, name = task["objective"], task["dataset"]
        stored = {}
        for cell in cells[objective, name]:
            if found := stored_runs(folder, manifest, cell):
                stored[cell["algorithm"]] = found
        if not stored:
            continue
        best = {algorithm: min(runs, key=lambda run: run.row["value"]) for algorithm, runs in stored.items()}
        lowest = min(run.row["value"] for run in best.values())
        if task["best_known"] is not None:
            lowest = min(lowest, task["best_known"])
        grid, summaries = _grid(config, cells[objective, name]), {}
        for algorithm, runs in stored.items():
            curves = np.array([convergence.curve(run, grid, "iterations" in config) for run in runs])
            summaries[algorithm] = convergence.summarise(curves)
            hits[objective, algorithm].append(
                convergence.first_hits(runs, lowest, absolute=name not in datasets)
            )
            rows += [
                run.row | {"feasible": run.feasible} | _along(run, curve[2]) | task
                for run, curve in zip(runs, curves, strict=True)
            ]
        tables = {"convergence": pd.concat(summaries, names=["algorithm"]).reset_index(0)}
        for kind, table in (tables | _solutions(best, datasets.get(name))).items():
            files[f"{kind}/{safe_name(objective)}/{safe_name(name)}.csv"] = csv_bytes(table)

    if rows:
        most = max(row["evaluations"] for row in rows)
        shares = {key: convergence.ecdf(np.concatenate(found), most) for key, found in hits.items()}
        files["ecdf.csv"] = csv_bytes(pd.concat(shares, names=["objective", "algorithm"]).reset_index([0, 1]))
    table = pd.DataFrame(rows)
    middle = [column for column in table if column not in (*_FIRST, *_LAST)]
    table = table.reindex(columns=[*_FIRST, *middle, *(column for column in _LAST if column in table)])
    counts = table.columns.intersection(["k", "scored_points"])  # whole, though a function's row has none
    table = with_duplicates_marked(table, definitions(manifest))
    files[RUNS] = csv_bytes(table.astype(dict.fromkeys(counts, "Int64")))
    return files


def restore(tree: Path) -> None:
    """Write those files again for each experiment in or below `tree` that has a store but no runs.csv."""
    for folder, children, names in os.walk(tree):
        if "store" in children:
            children.clear()
            if MANIFEST in names and RUNS not in names:
                manifest = read_manifest(Path(folder, MANIFEST))
                if "cells" in manifest:
                    publish(Path(folder), "runs", files_from_store(Path(folder), manifest))
