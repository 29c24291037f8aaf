"""`metabench bound`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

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
from metabench.core.errors import InputError


def command(
    dataset: Data,
    k: Annotated[int | None, Option("--k", metavar="N", help="The number of clusters.")] = None,
    objective: Annotated[
        str | None, Option(metavar="NAME", help="distance_sum or sse. [default: distance_sum]")
    ] = None,
    seconds: Annotated[
        float | None, Option(min=0, metavar="S", help="The most CPU time to use. [default: 60]")
    ] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Where to write the certificate.")] = None,
    check: Annotated[
        Path | None, Option(metavar="FILE", help="Prove a certificate again; exit with 1 if it fails.")
    ] = None,
    label_column: LabelColumn = None,
    ignore: Ignore = None,
    keep: Keep = None,
    scale: Scale = None,
    missing: Missing = None,
    settings: Reading = None,
) -> None:
    """Compute a certified lower bound on a clustering objective."""
    from metabench.cli.bound_display import certificate_holds, prove_bound

    if check and out:
        raise InputError("--check only checks an existing certificate and writes no file. Leave out --out.")
    objective = objective and objective.strip().lower()
    with dataset_options(
        dataset, settings, label_column=label_column, ignore=ignore, keep=keep, scale=scale, missing=missing
    ) as spec:
        if check is None:
            prove_bound(spec, k, objective or "distance_sum", seconds, out)
        elif not certificate_holds(spec, check, k, objective, seconds):
            raise Exit(1)
