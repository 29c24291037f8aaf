"""An experiment's first files, from its manifest and its store alone: runs, curves, centres and ECDF."""

import os
from collections import defaultdict
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from metabench.analysis import convergence
from metabench.analysis.results import MANIFEST, RUNS, read_manifest
from metabench.clustering.records import best_known
from metabench.core.files import csv_bytes, publish, safe_name
from metabench.experiment import store
from metabench.experiment.cells import Run

_FIRST = ["objective", "dataset", "group", "algorithm", "run", "seed", "value", "evaluations", "seconds", "k"]


def _along(values: np.ndarray) -> dict[str, float]:
    """Statistics of one run's curve, from where it becomes finite."""
    values = values[np.isfinite(values)]
    spread = values.std(ddof=1) if len(values) > 1 else np.nan
    return {"curve_start": values[0], "curve_mean": values.mean(), "curve_std": spread}


def _centres(algorithm: str, runs: list[Run], features: list[str]) -> pd.DataFrame:
    centres = min(runs, key=lambda run: run.row["value"]).centres
    head = pd.DataFrame({"algorithm": algorithm, "cluster": range(1, len(centres) + 1)})
    names = [f"{name} (feature)" if name in head else name for name in features]
    return head.join(pd.DataFrame(centres, columns=names))


def files_from_store(folder: Path, manifest: dict[str, Any]) -> dict[str, bytes]:
    config, datasets = manifest["config"], {dataset["name"]: dataset for dataset in manifest["datasets"]}
    in_iterations = "iterations" in config
    files, rows = {}, []
    hits: dict[tuple[str, str], list[np.ndarray]] = defaultdict(list)
    for (objective, name), group in groupby(
        manifest["cells"], lambda cell: (cell["objective"], cell["dataset"])
    ):
        cells, dataset = list(group), datasets[name]
        stored = {
            cell["algorithm"]: runs
            for cell in cells
            if (
                runs := [
                    run for n in range(1, config["runs"] + 1) if (run := store.read(folder, cell["key"], n))
                ]
            )
        }
        if not stored:
            continue
        if in_iterations:
            grid = convergence.iteration_grid(config["iterations"])
        else:
            grid = convergence.evaluation_grid(
                config["evaluations"], min(cell["population"] for cell in cells)
            )
        record = best_known(dataset["checksum"], dataset["k"], objective)
        lowest = min(run.row["value"] for runs in stored.values() for run in runs)
        marks = {
            "best_known": record,
            "uses_labels": objective == "rand" or dataset["label_as_feature"],
            "stand_in": dataset["stand_in"],
        }
        summaries = {}
        for algorithm, runs in stored.items():
            curves = np.array([convergence.curve(run, grid, in_iterations) for run in runs])
            summaries[algorithm] = convergence.summarise(curves)
            hits[objective, algorithm].append(convergence.first_hits(runs, min(lowest, record or np.inf)))
            for run, curve in zip(runs, curves, strict=True):
                rows.append(
                    {
                        **dict.fromkeys(_FIRST),
                        **run.row,
                        "group": dataset["group"],
                        **_along(curve[2]),
                        **marks,
                    }
                )
        path = f"{objective}/{safe_name(name)}.csv"
        files[f"convergence/{path}"] = csv_bytes(pd.concat(summaries, names=["algorithm"]).reset_index(0))
        centres = [_centres(algorithm, runs, dataset["features"]) for algorithm, runs in stored.items()]
        files[f"centres/{path}"] = csv_bytes(pd.concat(centres))

    if rows:
        most = max(row["evaluations"] for row in rows)
        shares = {key: convergence.ecdf(np.concatenate(found), most) for key, found in hits.items()}
        files["ecdf.csv"] = csv_bytes(pd.concat(shares, names=["objective", "algorithm"]).reset_index([0, 1]))
    files["runs.csv"] = csv_bytes(pd.DataFrame(rows) if rows else pd.DataFrame(columns=_FIRST))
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
