"""Tables of the optimum or its bound, and of each algorithm's optimality gap."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from metabench.records.tolerances import REACHED
from metabench.report import marks
from metabench.report.rows import by_dataset, rows_of
from metabench.report.table import Entry, TextTable, fixed, number
from metabench.report.view import View


def reference_name(view: View) -> str:
    """Return what the gaps are measured from: the `optimum` or the `best known value`."""
    datasets = view.grid("gap").dropna(how="all").index
    is_exact = all(name in view.tasks and view.tasks[name].is_exact for name in datasets)
    return "optimum" if is_exact else "best known value"


def _known(view: View) -> pd.DataFrame:
    return view.summary.groupby("dataset", sort=False)[["best_known", "lower_bound", "solved"]].max()


def _gaps(view: View) -> Iterator[TextTable]:
    """Yield the tables of the gaps to the best known values, and of the runs that reach those."""
    gaps, reference = view.grid("gap").dropna(how="all"), reference_name(view)
    if gaps.empty:
        return
    known = _known(view).loc[gaps.index]
    columns = {reference.removesuffix(" value").capitalize(): known["best_known"]}
    notes = [f"A gap is the distance of the mean from the {reference}, as a percentage of it."]
    if known["lower_bound"].notna().any():
        columns["Lower bound"] = known["lower_bound"]
        notes.append("No solution can score under the lower bound, which is proven.")
    # Ratios to the best known value are ranked, as ties are relative and a gap near 0 is noise.
    ratios = rows_of(view, 1 + gaps, _percentage, 4 if reference == "optimum" else 2, False)
    rows = {
        name: [*(Entry(number(column[name])) for column in columns.values()), *row]
        for name, row in ratios.items()
    }
    title = f"The {reference} of the {view.title}, and each algorithm's mean gap to it in %"
    table = by_dataset(view, "gap", title, {"": rows}, notes)
    yield replace(table, header=[table.header[0], *columns, *table.header[1:]], across="")
    rows = rows_of(view, 100 * view.grid("reached").loc[gaps.index], fixed, 0)
    title = view.under(f"Runs that reach the {reference}") + ", in %"
    yield by_dataset(view, "reached", title, {"": rows}, [f"A run within {100 * REACHED:g}% has reached it."])


def _percentage(ratio: float, decimals: int) -> str:
    return fixed(100 * (ratio - 1), decimals)


def _bounds(view: View) -> Iterator[TextTable]:
    """Yield the table of certified lower bounds, if any are known."""
    known, rows = _known(view).dropna(subset="lower_bound"), []
    for dataset, best, bound, solved in known.itertuples():
        label = view.dataset(dataset) + (marks.SOLVED_SIGN if solved else "")
        distance = 100 * (best - bound) / abs(best) if best else 0
        rows.append([Entry(label), Entry(number(best)), Entry(number(bound)), Entry(fixed(distance, 3))])
    if rows:
        header = ["Dataset", "Best known", "Lower bound", "Difference, %"]
        notes = ["The optimum lies between the two.", *marks.legend("".join(row[0].text for row in rows))]
        title = f"Certified lower bounds on {view.title}"
        yield TextTable("bounds", title, header, [rows], notes=notes + view.caveats(known.index), extra=True)


def gap_tables(view: View) -> list[TextTable]:
    """Return the tables of gaps and bounds, as far as any best values are known."""
    return [*_gaps(view), *_bounds(view)]
