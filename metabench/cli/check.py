"""`metabench check`."""

from typing import Annotated, Any

import typer
from typer import Argument, Option

from metabench.core.errors import InputError


def _settings(given: list[str]) -> dict[str, Any]:
    """Read each KEY=VALUE, whose value is written as in a config."""
    from metabench.tables.yamlfile import scalar

    settings = {}
    for text in given:
        key, equals, value = (part.strip() for part in text.partition("="))
        if not key or not equals or key in settings:
            raise InputError(
                f"--param takes KEY=VALUE, once for each key, as in --param f=0.7, not '{text}'."
            )
        settings[key] = scalar(value)
    return settings


def command(
    algorithms: Annotated[
        list[str] | None, Argument(help="FILE.py:FUNCTION, FILE.m or a name. [default: all built-in]")
    ] = None,
    param: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="A parameter of the algorithm. May be repeated.")
    ] = None,
) -> None:
    """Check an algorithm for the usual mistakes.

    It must keep the rules and beat random search. It is also tested for origin bias.
    """
    from metabench.api.check import check
    from metabench.cli.terminal import console, print_line, print_text

    screen, shown_name, passed = console(), None, True
    for name, (status, text) in check(algorithms or [], _settings(param or [])):
        if name != shown_name:
            print_line(name)
            shown_name = name
        sentence, *traceback = text.split("\n")
        print_text(screen, f"{status:<6}{sentence}", indent=2, hang=6)
        for line in traceback:
            print_line(" " * 8 + line)
        passed = passed and status != "FAIL"
    raise typer.Exit(0 if passed else 1)
