"""`metabench audit`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from metabench.commands.options import Out


def command(
    path: Annotated[Path, Argument(help="A paper's experiment, or a CSV of printed figures.")],
    out: Out = None,
) -> None:
    """Judge a paper's printed cells, or find impossible figures in any table."""
    from metabench.analysis.from_store import restore
    from metabench.api.audit import audit

    restore(path)
    audit(path, out=out)
