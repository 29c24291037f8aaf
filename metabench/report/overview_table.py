"""One table of an objective's mean ranks and tests, for a short summary of many experiments."""

from collections.abc import Iterator

from metabench.core.phrases import counted, one_line
from metabench.records.columns import ALL
from metabench.report.decision import algorithms_differ, decide, ranking
from metabench.report.significance_tables import TESTS, win_tie_loss
from metabench.report.table import EMPTY, Entry, TextTable, fixed, p_value
from metabench.report.view import View

MOST_GROUPS = 3
"""With more groups than this, only the ranking over all problems is shown."""


def _groups(view: View) -> list[str]:
    """Return the groups that are shown, with all problems first."""
    others = [group for group in view.groups if group != ALL]
    return [ALL, *others] if len(view.groups) <= MOST_GROUPS else [ALL]


def _outcome(p: float, is_significant: bool, control_wins: bool) -> Entry:
    return Entry(p_value(p), mark=("+" if control_wins else "-") if is_significant else "")


def _columns(view: View) -> Iterator[tuple[str, dict[str, Entry]]]:
    """Yield each column's heading and its entries by algorithm."""
    for group in _groups(view):
        ranks = {name: Entry(fixed(rank, 2)) for name, rank in ranking(view, group).items()}
        yield "Rank" if group == ALL else f"in {one_line(group)}", ranks
    differ = algorithms_differ(view, ALL)
    holm = {
        row.algorithm: _outcome(row.p_adjusted, row.reject and differ, row.better == row.control)
        for row in view.rows("holm", ALL).itertuples()
    }
    yield "Holm", holm
    signed = view.rows("signed_rank", ALL).itertuples()
    yield (
        "Signed-rank",
        {row.algorithm: _outcome(row.p_adjusted, row.reject, row.r_plus > row.r_minus) for row in signed},
    )
    yield (
        "Rank-sum",
        {row.algorithm: Entry(win_tie_loss(row)) for row in view.rows("win_tie_loss", ALL).itertuples()},
    )


def overview_table(view: View) -> TextTable:
    """Return a row for each algorithm, best first, with its mean ranks and its tests against the control."""
    columns = {heading: entries for heading, entries in _columns(view) if entries}
    rows = [
        [Entry(view.algorithm(name)), *(entries.get(name, Entry(EMPTY)) for entries in columns.values())]
        for name in view.by_rank
    ]
    legend = (
        f"The tests are against {view.algorithm(view.control)}, which + marks as significantly better "
        "and - as worse. The Holm post-hoc and Wilcoxon signed-rank tests give adjusted p-values, and "
        f"the Wilcoxon rank-sum test its wins/ties/losses by {view.noun}."
    )
    notes = [legend] if view.control and len(view.algorithms) > 1 else []
    title = f"Mean ranks and tests of {view.heading}, {view.direction}"
    return TextTable("overview", title, ["Algorithm", *columns], [rows], notes=[*notes, *view.rank_caveats()])


def omnibus_lines(view: View) -> Iterator[str]:
    """Yield a line on the Friedman and Iman-Davenport tests of each group that is shown."""
    for group in _groups(view):
        tests = [
            f"{TESTS[row.test]} {fixed(row.statistic, 2)}, p = {p_value(row.p_value)}"
            for row in view.rows("friedman", group).itertuples()
        ]
        if not tests:
            continue
        line = f"{view.group(group)}: {'; '.join(tests)}."
        if group != ALL:  # the table has the post-hoc test over all problems
            found = decide(view, group)
            outcome = "does not differ significantly from any competitor"
            if found.beaten or found.ahead:
                better = counted(len(found.beaten), "competitor")
                outcome = f"is better than {better} and worse than {len(found.ahead) or 'none'}"
            line += f" By {found.test}, {view.algorithm(view.control)} {outcome}."
        yield line
