"""`metabench audit`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from metabench.commands.options import Out, advice_as, only


def command(
    path: Annotated[
        Path,
        Argument(
            allow_dash=True,
            help="A printed table (text, CSV, LaTeX, Markdown, HTML or xlsx; - for standard input), "
            "or a paper's experiment.",
        ),
    ],
    runs: Annotated[
        int | None, Option(min=1, max=10**6, metavar="N", help="How many runs each figure is of.")
    ] = None,
    objective: Annotated[
        str | None, Option(metavar="NAME", help="What the figures measure, such as sse, accuracy or k.")
    ] = None,
    k: Annotated[
        int | None, Option(min=1, metavar="N", help="The number of clusters that was given.")
    ] = None,
    scale: Annotated[
        str | None, Option(metavar="NAME", help="How the data was scaled: none, minmax or zscore.")
    ] = None,
    decimal: Annotated[
        str | None, Option(metavar="MARK", help="point or comma, where 1,234 could be either.")
    ] = None,
    against: Annotated[
        Path | None, Option(metavar="RESULTS", help="Also judge each figure by these runs.")
    ] = None,
    out: Out = None,
) -> None:
    """Find the faults in a paper's tables, and judge its figures by runs."""
    from metabench.analysis.from_store import restore
    from metabench.api.audit import audit

    restore(against or path)
    with advice_as(only("decimal")):
        audit(
            path, against=against, runs=runs, objective=objective, k=k, scale=scale, decimal=decimal, out=out
        )
