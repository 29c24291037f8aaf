"""`metabench score`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from metabench.commands.data_options import (
    Data,
    Ignore,
    Keep,
    LabelColumn,
    Missing,
    Reading,
    Scale,
    dataset_spec,
)


def command(
    dataset: Data,
    centres: Annotated[Path, Argument(help="A table with one centre a row.")],
    label_column: LabelColumn = None,
    ignore: Ignore = None,
    keep: Keep = None,
    scale: Scale = None,
    missing: Missing = None,
    settings: Reading = None,
) -> None:
    """Score given centres with every objective and index."""
    from metabench.api.score import score

    with dataset_spec(
        dataset, settings, label_column=label_column, ignore=ignore, keep=keep, scale=scale, missing=missing
    ) as spec:
        score(spec, centres)
