"""`metabench report`."""

from metabench.commands.options import Out
from metabench.commands.results_options import Alpha, Control, Maximise, Measure, Results


def command(
    path: Results,
    control: Control = None,
    alpha: Alpha = 0.05,
    measure: Measure = "value",
    maximise: Maximise = None,
    out: Out = None,
) -> None:
    """Write report.html, figures, and LaTeX and Markdown tables."""
    from metabench.analysis.from_store import restore
    from metabench.api.report import report

    restore(path)
    report(path, control=control, alpha=alpha, measure=measure, maximise=maximise, out=out)
