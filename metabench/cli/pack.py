"""`metabench pack`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def command(
    results: Annotated[Path, Argument(help="An experiment's folder.")],
    out: Annotated[Path | None, Option(metavar="FILE.zip", help="[default: NAME.zip]")] = None,
    with_data: Annotated[bool, Option("--with-data", help="Put your own data files in too.")] = False,
) -> None:
    """Write one archive of an experiment for reviewers.

    It holds the config, code, versions, runs and report.
    """
    from metabench.api.pack import pack
    from metabench.cli.terminal import print_message

    archive = pack(results, out=out, with_data=with_data)
    print_message(f"Wrote {archive}. `metabench verify` checks it.")
