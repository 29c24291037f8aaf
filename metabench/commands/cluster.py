"""`metabench cluster`."""

from pathlib import Path
from typing import Annotated

from typer import Option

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
    data: Data,
    k: Annotated[str, Option("--k", metavar="N|auto", help="The number of clusters.")] = "auto",
    out: Annotated[
        Path | None, Option(metavar="FILE", help="[default: DATA-clusters.csv, in this folder]")
    ] = None,
    k_max: Annotated[
        int | None, Option(min=2, help="The most that auto tries. [default: 50, fewer on small data]")
    ] = None,
    seed: Annotated[int, Option(min=0, metavar="N", help="The seed.")] = 1,
    label_column: LabelColumn = None,
    ignore: Ignore = None,
    keep: Keep = None,
    scale: Scale = None,
    missing: Missing = None,
    settings: Reading = None,
) -> None:
    """Cluster one file: its rows with a cluster column, the centres and a picture."""
    from metabench.api.cluster import cluster

    with dataset_spec(
        data, settings, label_column=label_column, ignore=ignore, keep=keep, scale=scale, missing=missing
    ) as spec:
        cluster(spec, k, out, k_max, seed)
