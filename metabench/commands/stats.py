"""`metabench stats`."""

from typing import Annotated

from typer import Option

from metabench.commands.options import Out
from metabench.commands.results_options import Alpha, Control, Maximise, Measure, Results


def command(
    path: Results,
    control: Control = None,
    alpha: Alpha = 0.05,
    measure: Measure = "value",
    maximise: Maximise = None,
    out: Out = None,
    full: Annotated[bool, Option("--full", help="Print the scores and the further tests too.")] = False,
) -> None:
    """Print and write the tables and tests."""
    from metabench.analysis.from_store import restore
    from metabench.api.stats import stats

    restore(path)
    stats(path, control=control, alpha=alpha, measure=measure, maximise=maximise, out=out, full=full)
