"""`metabench report`."""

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
) -> None:
    """Write report.html, figures, and LaTeX and Markdown tables."""
    from metabench.api.report import report
    from metabench.cli.terminal import print_message

    with advice_as(shared.as_results_option):
        page = report(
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
    print_message(f"Wrote the report, with figures, tables and paper.tex. Open {page}")
