"""Run an experiment from start to finish: the body of `metabench run`, and its Python form."""

import contextlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from rich.console import Console

from metabench.analysis import results
from metabench.analysis.compare import Comparison
from metabench.analysis.from_store import files_from_store
from metabench.api.audit import audit
from metabench.api.stats import stats
from metabench.core.files import csv_bytes, holds, locked, publish, refuse_foreign, safe_name
from metabench.data.load import describe
from metabench.experiment.config import read_config
from metabench.experiment.manifest import make_manifest
from metabench.experiment.plan import Plan, make_plan
from metabench.experiment.runner import connect, count_workers, run_missing

_DRAWN_POINTS = 3_100
_FILES = ("manifest.json", "runs.csv", "summary.csv", "ecdf.csv", "audit.csv", "claims.csv", "report.html")
_TESTS = ("ranks", "friedman", "holm", "wilcoxon", "signed_rank", "omnibus", "all_pairs", "win_tie_loss")


@dataclass(frozen=True)
class Experiment:
    """What `run` gives back. The frames are the files of the same names in `folder`."""

    folder: Path
    missing: list[dict[str, Any]]
    """The runs that failed or could not be made, and why. Empty when all is done."""
    runs: pd.DataFrame
    summary: pd.DataFrame
    stats: Comparison | None
    """Has `ranks`, `friedman`, `holm`, `wilcoxon`, `signed_rank` and more. None if no run succeeded."""


def _points(plan: Plan) -> dict[str, bytes]:
    """What the scatter plots draw."""
    files = {}
    for name, dataset in plan.datasets.items():
        n = len(dataset.points)
        rows = np.sort(np.random.default_rng(0).choice(n, min(n, _DRAWN_POINTS), replace=False))
        files[f"points/{safe_name(name)}.csv"] = csv_bytes(
            pd.DataFrame(dataset.points[rows], columns=dataset.features)
        )
    return files


def _claim(folder: Path, plan: Plan) -> None:
    """Refuse now, not after the runs, a folder in which a user's own file has one of our names."""
    parts = [
        "points",
        *(f"{kind}/{name}" for kind in ("convergence", "centres") for name in plan.config.objective),
    ]
    per_dataset = [f"{part}/{safe_name(name)}.csv" for part in parts for name in plan.datasets]
    refuse_foreign(folder, [*_FILES, *(f"stats/{name}.csv" for name in _TESTS), *per_dataset])


def run(
    config: str | Path | Mapping[str, Any],
    *,
    out: str | Path | None = None,
    jobs: int | None = None,
    runs: int | None = None,
    seed: int | None = None,
    algorithms: Sequence[str] | None = None,
    datasets: Sequence[str] | None = None,
    scheduler: str | None = None,
    report: bool = True,
    show: bool = False,
) -> Experiment:
    """Run a config (a path, a bundled name or a dictionary), reusing the runs already stored in `out`.

    The options are those of `metabench run`; `show` prints the tables. Bad input raises InputError.
    """
    console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
    plan = make_plan(*read_config(config), runs=runs, seed=seed, algorithms=algorithms, datasets=datasets)
    folder = Path(out or Path("results", safe_name(plan.config.name) + "-custom" * plan.custom))
    workers = count_workers(plan, jobs)
    _claim(folder, plan)
    with connect(scheduler) if scheduler else contextlib.nullcontext() as client, locked(folder):
        for line in [*map(describe, plan.datasets.values()), *plan.unavailable.values()]:
            console.print(line)
        manifest = make_manifest(plan, run_missing(plan, folder, workers, client, console))
        tables = files_from_store(folder, manifest)
        about = {"manifest.json": (json.dumps(manifest, indent=1, ensure_ascii=False) + "\n").encode()}
        publish(folder, "about", about | _points(plan), outdates_rest=not holds(folder, about | tables))
        publish(folder, "runs", tables)

        lacking = sum(gap["runs"] for gap in manifest["missing"])
        done = Experiment(folder, manifest["missing"], pd.DataFrame(), pd.DataFrame(), None)
        if "ecdf.csv" in tables:  # some run succeeded
            (comparison,) = stats(folder, show=show)
            if plan.config.paper:
                audit(folder, show=show)
            if report:
                from metabench.api.report import report as write_report

                write_report(folder, show=show)
            done = Experiment(folder, done.missing, results.load(folder).runs, comparison.summary, comparison)
    if lacking:
        console.print(
            f"{lacking:,} runs are missing; {folder / 'manifest.json'} says why. A rerun tries only those."
        )
    return done
