"""`metabench stats`."""

from typing import Annotated

from typer import Option

from metabench.commands import results_options as shared
from metabench.commands.options import Algorithms, Datasets, Out, advice_as, words


def command(
    paths: shared.Paths,
    control: shared.Control = None,
    alpha: shared.Alpha = 0.05,
    measure: shared.Measure = "value",
    maximise: shared.Maximise = None,
    tolerance: shared.Tolerance = 1e-8,
    algorithms: Algorithms = None,
    datasets: Datasets = None,
    objectives: shared.Objectives = None,
    columns: shared.Columns = None,
    out: Out = None,
    full: Annotated[bool, Option("--full", help="Print the scores and the further tests too.")] = False,
) -> None:
    """Print and write the tables and tests."""
    from metabench.api.stats import stats

    with advice_as(shared.as_results_option):
        stats(
            paths,
            control=control,
            alpha=alpha,
            measure=measure,
            maximise=maximise,
            tolerance=tolerance,
            algorithms=words(algorithms),
            datasets=words(datasets),
            objectives=words(objectives),
            columns=shared.column_roles(columns),
            out=out,
            full=full,
        )
