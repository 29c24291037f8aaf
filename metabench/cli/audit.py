"""`metabench audit`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from metabench.cli.options import Out, advice_as, only, words
from metabench.cli.results_options import Columns, column_roles


def command(
    path: Annotated[
        Path,
        Argument(
            allow_dash=True,
            help="A paper or a table (PDF, text, CSV, LaTeX, Markdown, HTML or xlsx; - for standard input), "
            "or a paper's experiment.",
        ),
    ],
    runs: Annotated[
        int | None,
        Option(min=1, max=10**6, metavar="N", help="The number of runs behind each printed value."),
    ] = None,
    objective: Annotated[
        str | None, Option(metavar="NAME", help="What the values measure, such as sse, accuracy or k.")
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
        Path | None, Option(metavar="RESULTS", help="Also compare each value with these runs.")
    ] = None,
    columns: Columns = None,
    suite: Annotated[
        str | None,
        Option(metavar="NAME", help="The suite that F1, F2, ... belong to, such as classic or cec2017."),
    ] = None,
    tables: Annotated[
        list[str] | None, Option(metavar="3,5", help="Only the tables with these numbers.")
    ] = None,
    out: Out = None,
) -> None:
    """Check the values that a paper prints.

    They are checked against each other, against certified lower bounds, and against runs.
    """
    from metabench.api.audit import audit
    from metabench.cli.audit_display import show_full
    from metabench.cli.terminal import print_message
    from metabench.records.file_names import AUDIT, CLAIMS, FINDINGS, PAGE, PRINTED

    with advice_as(only("decimal")):
        audits = audit(
            path,
            against=against,
            runs=runs,
            objective=objective,
            k=k,
            scale=scale,
            decimal=decimal,
            columns=column_roles(columns),
            suite=suite,
            tables=words(tables),
            out=out,
        )
    for done in audits:
        show_full(done.title, done.tables)
        if done.is_of_experiment:
            print_message(f"Wrote {done.folder / AUDIT}, {FINDINGS} and {CLAIMS}")
        else:
            print_message(
                f"Wrote {done.folder / AUDIT}, {FINDINGS} and {PAGE}. Compare {PRINTED} there with the paper."
            )
        if done.draft:
            print_message(f"To judge the table by runs, edit and run {done.draft}")
