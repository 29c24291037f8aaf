"""`metabench score`."""

import math
from pathlib import Path
from typing import Annotated

from typer import Argument

from metabench.cli.data_options import (
    Data,
    Ignore,
    Keep,
    LabelColumn,
    Missing,
    Reading,
    Scale,
    dataset_options,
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
    """Score cluster centres by every objective and validity index."""
    from metabench.api.score import score
    from metabench.cli.terminal import console, print_list, print_text
    from metabench.clustering.scores import MOST_SCORED

    with dataset_options(
        dataset, settings, label_column=label_column, ignore=ignore, keep=keep, scale=scale, missing=missing
    ) as spec:
        data, scored = score(spec, centres)
    screen = console()
    for name, scores in scored.items():
        known = {key: value for key, value in scores.items() if value is not None and not math.isnan(value)}
        print_list(screen, ["score", name], [(key, f"{value:.10g}") for key, value in known.items()])
    if len(data.points) > MOST_SCORED:
        print_text(screen, f"cs, dunn, silhouette and sil2 are from a sample of {MOST_SCORED:,} points.")
    if data.label_as_feature:
        print_text(screen, "The true label is among the features.")
