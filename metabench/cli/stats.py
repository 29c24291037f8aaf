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
    suite: shared.Suite = None,
    out: Out = None,
    full: Annotated[
        bool, Option("--full", help="Print every table and test, for each experiment in a folder too.")
    ] = False,
) -> None:
    """Print and write the summary tables and the significance tests."""
    from metabench.api.stats import stats
    from metabench.cli.results_display import show, show_tests
    from metabench.cli.terminal import print_line, print_message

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
            suite=suite,
            out=out,
        )
    in_short = not full and len(jobs) > 1
    for job in jobs:
        has_sweep = any(about.swept for about in job.results.manifest.algorithms)
        files = f"summary.csv{', sweep.csv' if has_sweep else ''} and stats/ in {job.destination}"
        if in_short:
            show_tests(job.results, job.comparison)
            print_line(f"Files: {files}")
            print_line("")
        else:
            show(job.results, job.comparison, full=full)
            print_message(f"Wrote {files}")
    if in_short:
        print_message("For every table, add --full or name one experiment's folder.")
