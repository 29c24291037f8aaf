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
    from metabench.cli.terminal import console, print_line, print_text

    screen, shown_name, passed = console(), None, True
    for name, (status, text) in check(algorithms or []):
        if name != shown_name:
            print_line(name)
            shown_name = name
        sentence, *traceback = text.split("\n")
        print_text(screen, f"{status:<6}{sentence}", indent=2, hang=6)
        for line in traceback:
            print_line(" " * 8 + line)
        passed = passed and status != "FAIL"
    raise typer.Exit(0 if passed else 1)
