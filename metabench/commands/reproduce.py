"""`metabench reproduce`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from metabench.commands.options import Jobs


def command(
    out: Annotated[Path, Option(metavar="DIR", help="Where to write.")] = Path("results"), jobs: Jobs = None
) -> None:
    """Run and audit every built-in paper, and print a scorecard for each."""
    from metabench import papers
    from metabench.api.audit import scorecard
    from metabench.api.report import report
    from metabench.api.run import run

    done = [
        run(papers.about(name).config, out=out / f"{name}_paper", jobs=jobs, report=False)
        for name in papers.built_in()
    ]
    report(out)
    scorecard([experiment.folder for experiment in done if experiment.stats])
    raise typer.Exit(any(experiment.missing for experiment in done))
