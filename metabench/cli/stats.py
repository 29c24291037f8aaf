"""`metabench stats`."""

from typing import Annotated

from typer import Option

from metabench.cli import results_options as shared
from metabench.cli.options import Algorithms, Datasets, Out, advice_as, words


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
    """Print and write the summary tables and the significance tests."""
    from metabench.api.stats import stats
    from metabench.cli.results_display import show
    from metabench.cli.terminal import print_message

    with advice_as(shared.as_results_option):
        jobs = stats(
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
        )
    for job in jobs:
        show(job.results, job.comparison, full=full)
        has_sweep = any(about.swept for about in job.results.manifest.algorithms)
        print_message(
            f"Wrote summary.csv{', sweep.csv' if has_sweep else ''} and stats/ in {job.destination}"
        )
