"""`metabench check`."""

from typing import Annotated

import typer
from typer import Argument


def command(
    algorithms: Annotated[
        list[str] | None, Argument(help="FILE.py:FUNCTION, FILE.m or a name. [default: all built-in]")
    ] = None,
) -> None:
    """Check that an algorithm keeps the rules and beats random search, and test it for origin bias."""
    from metabench.api.check import check

    raise typer.Exit(not check(algorithms or []))
