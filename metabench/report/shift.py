"""What algorithms lose when a function's optimum is moved away from the origin."""

from collections.abc import Iterator

import pandas as pd

from metabench.analysis.studies import shift_losses
from metabench.core.phrases import counted, listing
from metabench.records.tolerances import NEAR_ZERO
from metabench.report.table import Entry, TextTable, fixed
from metabench.report.view import View


def _losses(view: View) -> pd.DataFrame:
    if not any(task.unshifted for task in view.tasks.values()):
        return pd.DataFrame()
    return shift_losses(view.summary, view.manifest)


def bias(view: View) -> Iterator[str]:
    """Yield a warning of origin (centre) bias, if optima lie at the origin and none was moved."""
    unchecked = [name for name, task in view.tasks.items() if task.at_origin]
    if unchecked and not any(task.unshifted in view.tasks for task in view.tasks.values()):
        yield (
            f"The optimum lies at or near the origin in {len(unchecked)} of the {len(view.tasks)} "
            "functions, so this comparison is open to bias: it flatters algorithms that lean there. "
            "Add the suite classic_shifted to see what each loses when the optimum is moved."
        )


def sentences(view: View) -> Iterator[str]:
    """Yield a sentence on the algorithms whose errors grow when the optimum is moved."""
    losses = _losses(view)
    if losses.empty:
        return
    great = losses[losses["orders"] >= 1].sort_values("orders", ascending=False)
    losers = [f"{row.orders:.1f} for {view.algorithm(row.algorithm)}" for row in great.itertuples()]
    if losers:
        yield (
            f"When the optimum is moved, the error grows on average by these powers of ten: "
            f"{listing(losers)}. The unshifted functions flatter them."
        )
    else:
        yield "When the optimum is moved, no algorithm's error grows on average by a power of ten."


def tables(view: View) -> Iterator[TextTable]:
    """Yield the table of what each algorithm loses when the optimum is moved."""
    losses = _losses(view)
    if losses.empty:
        return
    rows = [
        [
            Entry(view.algorithm(row.algorithm)),
            Entry(fixed(row.orders, 1)),
            Entry(str(row.worse)),
            Entry(fixed(row.rank_unshifted, 2)),
            Entry(fixed(row.rank_shifted, 2)),
        ]
        for row in losses.itertuples()
    ]
    title = f"What is lost when the optimum is moved, over {counted(losses['functions'].iloc[0], 'function')}"
    header = ["Algorithm", "Powers of ten lost", "Functions ten times worse", "Rank before", "Rank after"]
    note = (
        "A loss of 3 means that the median error is 1,000 times larger, as a geometric mean over the "
        f"functions. Errors under {NEAR_ZERO:g} count as {NEAR_ZERO:g}. Ranks are means, and 1 is best."
    )
    yield TextTable("shift", title, header, [rows], notes=[note, *view.caveats()])
