"""`metabench reproduce`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from metabench.cli.options import Jobs


def command(
    out: Annotated[Path, Option(metavar="DIR", help="Where to write.")] = Path("results"), jobs: Jobs = None
) -> None:
    """Run and audit every built-in paper, with a scorecard for each."""
    from metabench.api.reproduce import reproduce
    from metabench.cli.audit_display import show_brief
    from metabench.cli.terminal import print_message
    from metabench.papers import paper_title
    from metabench.records.file_names import REPRODUCTION_PAGE

    experiments, index = reproduce(out, jobs)
    print_message(f"Wrote the reports. Open {index}")
    for done in experiments:
        print_message(f"The paper's own tables are in {done.folder / REPRODUCTION_PAGE}")
    for results in (done.results for done in experiments if done.results):
        show_brief(paper_title(str(results.manifest.paper)), results.audit)
    raise typer.Exit(any(done.missing for done in experiments))
