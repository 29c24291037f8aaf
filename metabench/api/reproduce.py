"""`metabench reproduce`: run and audit every built-in paper."""

from pathlib import Path

from metabench import papers
from metabench.api.report import report
from metabench.api.run import Experiment, run


def reproduce(out: Path, jobs: int | None = None) -> tuple[list[Experiment], Path]:
    """Run each paper's experiment in a folder of `out`. Returns them, and the index of their reports."""
    done = [
        run(papers.about(name).config, out=out / f"{name}_paper", jobs=jobs, report=False)
        for name in papers.built_in()
    ]
    return done, report(out)
