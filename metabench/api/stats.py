"""`metabench stats`: write the summary and tests, and print them."""

from pathlib import Path
from typing import Any, Unpack

from metabench.analysis import studies
from metabench.analysis.compare import COLUMNS, Comparison
from metabench.api.comparisons import Choices, Paths, prepare, tell
from metabench.core.files import csv_bytes
from metabench.report import terminal


def stats_files(comparison: Comparison, manifest: dict[str, Any]) -> dict[str, bytes]:
    """Return the summary and the tests as CSV files, by their paths."""
    tables = {"summary.csv": comparison.summary}
    tables |= {f"stats/{name}.csv": getattr(comparison, name) for name in COLUMNS}
    if len(sweep := studies.sweep(comparison.summary, manifest)):
        tables["sweep.csv"] = sweep
    if len(losses := studies.shift_losses(comparison.summary, manifest)):
        tables["stats/shift.csv"] = losses
    return {name: csv_bytes(table) for name, table in tables.items()}


def stats(
    path: Paths,
    *,
    out: Path | str | None = None,
    full: bool = False,
    show: bool = True,
    **choices: Unpack[Choices],
) -> list[Comparison]:
    """`path` is an experiment, a tree of them, a file from any program, or several to compare as one.

    Writes summary.csv and stats/ into `out`, or else the experiment's folder (a subfolder for another
    measure or a subset), or `results/<name>-stats/` for anything else. `full` prints every table.
    """
    jobs = prepare(path, out=out, **choices)
    for job in jobs:
        comparison = job.comparison
        tables = stats_files(comparison, job.results.manifest)
        job.publish("stats", tables)
        if show:
            terminal.show(job.results, comparison, full=full)
            written = "summary.csv, sweep.csv" if "sweep.csv" in tables else "summary.csv"
            tell(f"Wrote {written} and stats/ in {job.destination}")
    return [job.comparison for job in jobs]
