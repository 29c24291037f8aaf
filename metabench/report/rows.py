"""The parts of a table with a column for each algorithm: rows with their best marked, and closing rows."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from metabench.core.groups import grouped
from metabench.records.columns import ALL
from metabench.report import marks
from metabench.report.problem_sets import ProblemSet
from metabench.report.table import EMPTY, Entry, TextTable, fixed, needs_exponent, number, scientific
from metabench.report.view import View

SIGNS = {"win": "+", "tie": "=", "loss": "-"}
TALLY = "+/=/-"

Show = Callable[[float, int], str]
"""Writes a value with so many digits."""
Rows = dict[str, list[Entry]]
"""By dataset."""


def ranked(
    view: View,
    values: np.ndarray,
    show: Show,
    digits: int,
    maximise: bool | None,
    eligible: np.ndarray | bool = True,
) -> list[Entry]:
    """Format a row of values, with the best marked, ties included.

    None is marked if there is no direction or only one value, and only `eligible` values can be. A row of
    results gets more digits while two read alike without tying. Other rows do while one reads like the best.
    """
    are_results = show is number
    if are_results and any(map(needs_exponent, values)):
        show, digits = scientific, min(digits, 3 + digits // 6)  # one notation for the whole row
    texts = [show(value, digits) for value in values]
    if maximise is None or np.count_nonzero(~np.isnan(values)) < 2:
        return [Entry(text) for text in texts]
    costs = view.tied(-values if maximise else values)
    contenders = np.where(eligible & ~np.isnan(costs), costs, np.inf)
    best = (contenders == contenders.min()) & (contenders < np.inf)
    for more in range(digits + 1, 18):
        alike = grouped(np.flatnonzero(np.isfinite(costs)), texts.__getitem__).values()
        if not any(
            costs[same].min() < costs[same].max() and (are_results or best[same].any()) for same in alike
        ):
            break
        texts = [show(value, more) for value in values]
    return [Entry(text, bool(is_best)) for text, is_best in zip(texts, best, strict=True)]


def rows_of(
    view: View,
    grid: pd.DataFrame,
    show: Show,
    digits: int,
    maximise: bool | None = None,
    eligible: pd.DataFrame | None = None,
) -> Rows:
    """Format a grid of problems by algorithms. By default only the most often feasible can be the best."""
    may_be_best = (view.most_feasible if eligible is None else eligible).loc[grid.index].to_numpy()
    return {
        name: ranked(view, row, show, digits, maximise, allowed)
        for name, row, allowed in zip(grid.index, grid.to_numpy(dtype=float), may_be_best, strict=True)
    }


def sign_legend(view: View) -> str:
    """Return the note that explains the signs +, = and - of the rank-sum test."""
    return (
        f"The sign in another algorithm's column says that {view.algorithm(view.control)} is better than it "
        "(+), worse (-) or not significantly different (=) by the Wilcoxon rank-sum test, at alpha "
        f"{view.comparison.alpha:g} for each {view.noun}, with {view.correction}. "
        "The test ranks the runs, so it can disagree with the means."
    )


def means(view: View, digits: int, *, signs: bool, show: Show = number) -> Rows:
    """Return each dataset's row of means, with flags, and with the rank-sum test's `signs` if asked."""
    feasible = view.grid("feasible")
    values = view.grid("feasible_mean").where(feasible > 0, view.grid("mean"))
    rows = rows_of(view, values, show, digits, view.maximise, view.may_be_best(view.measure))
    flags = {
        marks.IDENTICAL: view.grid("identical") == 1,
        marks.INFEASIBLE: (feasible > 0) & (feasible < 1),
        marks.FEWER_CLUSTERS: view.fewer_clusters > 0,
    }
    flagged = np.stack(list(flags.values()), axis=-1)
    outcomes = {(t.dataset, t.algorithm): SIGNS[t.outcome] for t in view.rows("wilcoxon").itertuples()}
    for (dataset, row), of_row in zip(rows.items(), flagged, strict=True):
        for place, algorithm in enumerate(view.algorithms):
            mark = outcomes.get((dataset, algorithm), "") if signs else ""
            flag = "".join(sign for sign, is_set in zip(flags, of_row[place], strict=True) if is_set)
            row[place] = row[place]._replace(mark=mark, flag=flag)
    return rows


def means_and_spreads(view: View, show: Show = number, digits: int = 5, spread_digits: int = 3) -> Rows:
    """Return each dataset's row of mean ± standard deviation, with the signs of the rank-sum test."""
    rows = means(view, digits, signs=True, show=show)
    for row, spreads in zip(rows.values(), view.grid("feasible_std").to_numpy(), strict=True):
        notation = scientific if any("e" in mean.text for mean in row) else show
        for place, spread in enumerate(spreads):
            if not np.isnan(spread):
                row[place] = row[place]._replace(spread=notation(spread, spread_digits))
    return rows


def tally(view: View, datasets: Iterable[str], algorithms: Iterable[str]) -> list[Entry]:
    """Count, for each algorithm, the signs +, = and - of its rank-sum tests on these datasets."""
    tests = view.rows("wilcoxon")
    outcomes = tests[tests["dataset"].isin(list(datasets))].groupby("algorithm")["outcome"].agg(list)
    return [
        Entry(
            "/".join(str(outcomes[name].count(outcome)) for outcome in SIGNS) if name in outcomes else EMPTY
        )
        for name in algorithms
    ]


def closing_rows(view: View, group: str = ALL) -> dict[str, list[Entry]]:
    """Return the counts of +, = and - and the mean ranks of a group's problems, as far as there are any."""
    counts, rows = tally(view, view.members(group), view.algorithms), {}
    if any(entry.text != EMPTY for entry in counts):
        rows[TALLY] = counts
    ranks = view.rows("ranks", group).set_index("algorithm")["mean_rank"]
    if len(ranks) > 1:
        is_fair = bool(view.may_be_best(view.measure).any(axis="columns").all())
        rows["Mean rank"] = ranked(
            view, ranks.reindex(view.algorithms).to_numpy(float), fixed, 2, False, is_fair
        )
    return rows


def by_dataset(
    view: View,
    name: str,
    title: str,
    lines: dict[str, Rows],
    notes: list[str],
    *,
    extra: bool = False,
    only: ProblemSet | None = None,
) -> TextTable:
    """Return a table with a line, or a block of named lines, for each dataset or for `only` some."""
    datasets, solved = list(only.labels if only else next(iter(lines.values()))), marks.solved(view)
    keys = 1 if len(lines) == 1 else 2
    blocks: list[list[list[Entry]]] = []
    for dataset in datasets:
        label = only.labels[dataset] if only else view.dataset(dataset)
        label += marks.SOLVED_SIGN if dataset in solved else ""
        blocks.append([])
        for line, rows in lines.items():
            blocks[-1].append([*[Entry(label), Entry(line)][:keys], *rows[dataset]])
            label = ""
    if keys == 1:
        blocks = [[row for (row,) in blocks]]
    headings = list(marks.headings(view).values())
    signs = [
        heading.removeprefix(view.algorithm(a)) for a, heading in zip(view.algorithms, headings, strict=True)
    ]
    signs += [entry.flag for block in blocks for row in block for entry in row]
    signs += [marks.SOLVED_SIGN for dataset in datasets if dataset in solved]
    notes = [*notes, *marks.legend("".join(signs)), *marks.start(view), *view.caveats(datasets)]
    if not only and view.suite:
        notes.insert(0, view.suite_note)
    header = [*[view.noun.title(), ""][:keys], *headings]
    return TextTable(name, title, header, blocks, keys, notes, extra, across="Algorithm")


def closed(table: TextTable, rows: list[list[Entry]]) -> TextTable:
    """Return the table with these closing rows under a rule."""
    return replace(table, blocks=[*table.blocks, rows], has_closing=True) if rows else table
