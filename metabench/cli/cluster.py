"""`metabench cluster`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from metabench.cli.data_options import (
    Data,
    Ignore,
    Keep,
    LabelColumn,
    Reading,
    dataset_options,
)


def command(
    data: Data,
    k: Annotated[str, Option("--k", metavar="N|auto", help="The number of clusters.")] = "auto",
    out: Annotated[
        Path | None, Option(metavar="FILE", help="[default: DATA-clusters.csv, in this folder]")
    ] = None,
    k_max: Annotated[
        int | None, Option(min=2, help="The most clusters to try. [default: 60, or up to 100 if needed]")
    ] = None,
    seed: Annotated[int, Option(min=0, metavar="N", help="The seed.")] = 1,
    label_column: LabelColumn = None,
    ignore: Ignore = None,
    keep: Keep = None,
    scale: Annotated[
        str,
        Option(
            help="none, minmax, zscore, log or uint16. auto takes logarithms of skewed amounts, "
            "and standardises if needed."
        ),
    ] = "auto",
    missing: Annotated[
        str | None,
        Option(help="For missing values: drop, median or a number. [default: use the row's others]"),
    ] = None,
    settings: Reading = None,
    force: Annotated[
        bool, Option("--force", help="Replace output that was edited or came from other data.")
    ] = False,
) -> None:
    """Cluster one file, and describe each cluster.

    It writes the rows with a cluster column, the cluster centres (centroids), a profile and a picture.
    """
    from metabench.api.cluster import cluster
    from metabench.cli.terminal import print_line, print_message

    asked = None if scale.strip().lower() == "auto" else scale
    with dataset_options(
        data, settings, label_column=label_column, ignore=ignore, keep=keep, scale=asked, missing=missing
    ) as spec:
        done = cluster(spec, k, out, k_max, seed, force=force)
    for line in done.summary:
        print_line(line)
    print_message(f"Wrote {', '.join(map(str, done.written))}")
