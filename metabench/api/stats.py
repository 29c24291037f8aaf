"""`metabench stats`: write the summary and tests, and print them."""

from pathlib import Path

from metabench.analysis.compare import COLUMNS, Comparison
from metabench.api.comparisons import prepare, tell
from metabench.core.files import csv_bytes
from metabench.report import terminal


def stats(
    path: Path | str,
    *,
    control: str | None = None,
    alpha: float = 0.05,
    measure: str = "value",
    maximise: bool | None = None,
    out: Path | str | None = None,
    full: bool = False,
    show: bool = True,
) -> list[Comparison]:
    """`path` is an experiment, a tree of them, or a file of results from any program.

    Writes summary.csv and stats/ into `out`, or else the experiment's folder (`measures/<measure>/` for a
    measure other than the value), or `results/<stem>-stats/` for a file. `full` prints every table.
    """
    jobs = prepare(Path(path), control=control, alpha=alpha, measure=measure, maximise=maximise, out=out)
    for job in jobs:
        tests = {f"stats/{name}.csv": csv_bytes(getattr(job.comparison, name)) for name in COLUMNS}
        job.publish("stats", {"summary.csv": csv_bytes(job.comparison.summary), **tests})
        if show:
            terminal.show(job.results, job.comparison, full=full)
            tell(f"Wrote summary.csv and stats/ in {job.destination}")
    return [job.comparison for job in jobs]
