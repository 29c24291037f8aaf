"""The options that `stats` and `report` share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Results = Annotated[
    Path, Argument(help="A tree of experiments, one experiment, or a CSV from another program.")
]
Control = Annotated[
    str | None, Option(help="Compare the others with this one. [default: the config's, or the best]")
]
Alpha = Annotated[float, Option(help="Significance level.")]
Measure = Annotated[str, Option(metavar="COLUMN", help="The column of runs.csv to compare, such as ari.")]
Maximise = Annotated[
    bool | None, Option("--maximise/--minimise", help="Which way is better. [default: as the measure has it]")
]
