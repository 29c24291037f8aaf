"""`metabench verify`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from metabench.cli.options import Jobs


def command(
    archive: Annotated[Path, Argument(help="A pack. The code in it will be run.")],
    runs: Annotated[
        int, Option(min=1, metavar="N", help="How many runs of each algorithm to make again.")
    ] = 5,
    jobs: Jobs = None,
) -> None:
    """Check a pack's runs and tables.

    It must hold its planned runs, they must be real, and its tables must follow from them.
    """
    from metabench.cli.python import verify

    raise typer.Exit(0 if verify(archive, runs=runs, jobs=jobs) else 1)
