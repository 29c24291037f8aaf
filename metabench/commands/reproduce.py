"""`metabench reproduce`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from metabench.commands.options import Jobs

PAPERS = ("mfo_paper", "firefly_paper", "autotlbo_paper")


def command(
    out: Annotated[Path, Option(metavar="DIR", help="Where to write.")] = Path("results"), jobs: Jobs = None
) -> None:
    """Run and audit all three papers, and print a scorecard for each."""
    from metabench.api.audit import scorecard
    from metabench.api.report import report
    from metabench.api.run import run

    done = [run(name, out=out / name, jobs=jobs, report=False) for name in PAPERS]
    report(out)
    scorecard([experiment.folder for experiment in done if experiment.stats])
    raise typer.Exit(any(experiment.missing for experiment in done))
