"""The options that `stats` and `report` share."""

import shlex
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from metabench.cli.options import only, words
from metabench.core.errors import InputError

Paths = Annotated[
    list[Path],
    Argument(
        metavar="PATH",
        help="An experiment, a tree of them, or another program's results. Several make one comparison.",
    ),
]
Control = Annotated[
    str | None, Option(help="Compare the others with this one. [default: the config's, or the best]")
]
Alpha = Annotated[float, Option(help="Significance level.")]
Measure = Annotated[str, Option(metavar="COLUMN", help="The column of runs.csv to compare, such as ari.")]
Maximise = Annotated[
    bool | None, Option("--maximise/--minimise", help="Which way is better. [default: as the measure has it]")
]
Tolerance = Annotated[
    float, Option(metavar="R", help="Values this close, relative to the larger, are a tie.")
]
Objectives = Annotated[list[str] | None, Option(metavar="A,B", help="Only these objectives or indicators.")]
Columns = Annotated[
    list[str] | None,
    Option(
        metavar="ROLE=NAME,...",
        help="A file's column for the algorithm, dataset, value, run, checkpoint, objective or group, or "
        "those to ignore. A+B names two.",
    ),
]
Suite = Annotated[
    str | None,
    Option(metavar="NAME", help="The suite that another program's F1, F2, ... belong to, beside our runs."),
]


def column_roles(given: list[str] | None) -> dict[str, str]:
    """Return the columns of `--columns algorithm=who,value=loss` by role.

    Repeating the option adds to them.
    """
    roles: dict[str, str] = {}
    for pair in words(given) or []:
        role, _, name = (part.strip() for part in pair.partition("="))
        if not name:
            raise InputError(f"--columns takes pairs such as algorithm=NAME,dataset=NAME, not '{pair}'.")
        if roles.setdefault(role.lower(), name) != name:
            raise InputError(f"--columns gives the {role} two columns, '{roles[role.lower()]}' and '{name}'.")
    return roles


def as_results_option(key: str, value: Any) -> str | None:
    """Word a setting of `compare` as an option of `stats` and `report`."""
    if key == "maximise":
        return "--maximise" if value else "--minimise"
    if key == "columns":
        return "--columns " + shlex.quote(",".join(f"{role}={name}" for role, name in value.items()))
    return only("measure", "objectives", "suite")(key, value)
