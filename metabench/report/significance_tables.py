"""Tables of ranks and tests."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from metabench.records.columns import ALL
from metabench.report.caveats import competition_protocol
from metabench.report.decision import algorithms_differ
from metabench.report.rows import SIGNS, TALLY, ranked, sign_legend, tally
from metabench.report.table import EMPTY, Entry, TextTable, fixed, p_value
from metabench.report.view import View

TESTS = {
    "friedman": "Friedman",
    "iman_davenport": "Iman-Davenport",
    "aligned_ranks": "Aligned ranks",
    "quade": "Quade",
}


def _by_group(
    view: View,
    source: str,
    title: str,
    header: list[str],
    line: Callable[[Any], list[str]],
    note: str,
    *,
    name: str = "",
    keys: int = 2,
    extra: bool = False,
) -> Iterator[TextTable]:
    """Yield one table of test results, with a block for each group of problems, unless it would be empty.

    `source` names a table of the comparison, and `line` turns one of its rows into cells. The first `keys`
    columns are row labels, and `extra` marks the table as supplementary.
    """
    blocks = [
        [
            [Entry("" if place else view.group(group)), *map(Entry, line(row))]
            for place, row in enumerate(view.rows(source, group).itertuples())
        ]
        for group in view.groups
    ]
    if any(blocks):
        name, blocks = name or source.replace("_", "-"), [block for block in blocks if block]
        table = TextTable(name, title, ["Group", *header], blocks, keys, [note, *view.rank_caveats()], extra)
        if view.groups == [ALL]:
            table = replace(table, header=header, blocks=[[row[1:] for row in table.rows]], keys=keys - 1)
        yield table


def _ranks(view: View, column: str, name: str, title: str) -> Iterator[TextTable]:
    """Yield the table of one kind of mean rank, with a row for each group of problems."""
    rows = []
    for group in view.groups:
        ranks = view.rows("ranks", group).set_index("algorithm")
        if ranks[column].notna().any():
            cells = ranked(
                view, ranks[column].reindex(view.algorithms).to_numpy(dtype=float), fixed, 2, False
            )
            rows.append([Entry(f"{view.group(group)} ({ranks['datasets'].iloc[0]})"), *cells])
    if rows and len(view.algorithms) > 1:
        header = [f"Group ({view.noun}s)", *map(view.algorithm, view.algorithms)]
        title = f"{title} by {view.title}, lower is better"
        notes = view.rank_caveats()
        yield TextTable(name, title, header, [rows], 1, notes, column != "mean_rank", across="Algorithm")


def win_tie_loss(row: Any, prefix: str = "") -> str:
    """Write the counts of a row of the tally as wins/ties/losses."""
    counts = [getattr(row, prefix + name) for name in ("wins", "ties", "losses")]
    return EMPTY if pd.isna(counts[0]) else "/".join(str(int(number)) for number in counts)


def _rank_sum(view: View) -> Iterator[TextTable]:
    """Yield the tables of the rank-sum tests' p-values and effect sizes."""
    tests = {(test.dataset, test.algorithm): test for test in view.rows("wilcoxon").itertuples()}
    if not tests:
        return
    competitors = [name for name in view.algorithms if name != view.control]
    header = [view.noun.title(), *map(view.algorithm, competitors)]
    control = view.algorithm(view.control)

    def body(cell: Callable[[Any], Entry]) -> list[list[Entry]]:
        """Return a row for each dataset, with `cell` of the test against each competitor."""
        return [
            [
                Entry(view.dataset(d)),
                *(cell(tests[d, r]) if (d, r) in tests else Entry(EMPTY) for r in competitors),
            ]
            for d in view.datasets
        ]

    total = [Entry(TALLY), *tally(view, view.datasets, competitors)]
    yield TextTable(
        "rank-sum",
        f"Wilcoxon rank-sum test against {control} on {view.title}: unadjusted p",
        header,
        [body(lambda test: Entry(p_value(test.p_value), mark=SIGNS[test.outcome])), [total]],
        notes=[*filter(None, [view.suite_note]), sign_legend(view), *view.caveats()],
        across="Competitor",
        has_closing=True,
    )
    yield TextTable(
        "effect-sizes",
        f"Effect size A12 of {control} on {view.title}",
        header,
        [body(lambda test: Entry(f"{test.a12:.2f} {test.effect[0].upper()}"))],
        notes=[
            f"The chance that a run of {control} beats a run of the competitor, ties counting half: "
            "Negligible, Small, Medium or Large.",
            *view.caveats(),
        ],
        extra=True,
        across="Competitor",
    )


def _competition(view: View) -> Iterator[TextTable]:
    """Yield the table of the CEC 2022 competition's scores, with a row for each dimension."""
    rows = []
    for group, own in view.cec_scores.groupby("group", sort=False):
        scores = own.set_index("algorithm")["score"].reindex(view.algorithms).to_numpy(dtype=float)
        label = f"{view.group(str(group))} ({own['functions'].iloc[0]})"
        rows.append([Entry(label), *ranked(view, scores, fixed, 1, True)])
    if rows:
        header = ["Group (functions)", *map(view.algorithm, view.algorithms)]
        note = (
            "On each function, every run is compared with every run of the other algorithms, and a win "
            "scores 1. The lower error wins, and between errors under 1e-8 the run that got there in fewer "
            "evaluations."
        )
        title = "Scores by the rules of the CEC 2022 competition, higher is better"
        notes = [note, *competition_protocol(view)]
        yield TextTable("cec-score", title, header, [rows], 1, notes, across="Algorithm")


def _omnibus_result(view: View) -> str:
    """Return a sentence with the p-values of those two tests over all problems, if they were made."""
    p_values = list(map(p_value, view.rows("friedman", ALL)["p_value"]))
    return f" Over all {view.noun}s they give p = {' and '.join(p_values)}." if p_values else ""


def significance_tables(view: View, *, extras: bool = True) -> list[TextTable]:
    """Return an objective's tables of ranks and tests. Without `extras`, only the usual ones."""
    control, on = view.algorithm(view.control), f"on {view.title}"
    name, alpha = view.algorithm, f"alpha {view.comparison.alpha:g}"
    by_group = partial(_by_group, view)

    def omnibus(row: Any) -> list[str]:
        decision = "rejected" if row.reject else "not rejected"
        return [TESTS[row.test], fixed(row.statistic, 4), p_value(row.p_value), decision]

    def better(reject: bool, control_wins: bool) -> str:
        if not reject:
            return "neither"
        return "control" if control_wins else "competitor"

    def holm(row: Any) -> list[str]:
        numbers = [fixed(row.z, 4), p_value(row.p_value), fixed(row.threshold, 4), p_value(row.p_adjusted)]
        shown = row.reject and algorithms_differ(view, row.group)
        return [name(row.algorithm), *numbers, better(shown, row.better == row.control)]

    def signed(row: Any) -> list[str]:
        numbers = [f"{row.r_plus:g}", f"{row.r_minus:g}", p_value(row.p_value), p_value(row.p_adjusted)]
        return [name(row.algorithm), *numbers, better(row.reject, row.r_plus > row.r_minus)]

    def finner(row: Any) -> list[str]:
        winner = better(row.p_finner <= view.comparison.alpha, row.better == row.control)
        return [name(row.algorithm), p_value(row.p_value), p_value(row.p_finner), winner]

    def pair(row: Any) -> list[str]:
        numbers = map(p_value, (row.p_value, row.p_nemenyi, row.p_holm, row.p_shaffer))
        return [name(row.algorithm), name(row.other), *numbers, "yes" if row.reject else "no"]

    def counts(row: Any) -> list[str]:
        return [name(row.algorithm), win_tie_loss(row), win_tie_loss(row, "mean_")]

    tests_header = ["Test", "Statistic", "p", "Hypothesis"]
    hypothesis = f"The hypothesis is that all algorithms perform alike, {alpha}."
    tables = [
        *_ranks(view, "mean_rank", "ranks", "Mean ranks"),
        *_competition(view),
        *by_group("friedman", f"Friedman and Iman-Davenport tests {on}", tests_header, omnibus, hypothesis),
        *by_group(
            "holm",
            f"Holm post-hoc test of mean ranks against {control} {on}",
            ["Competitor", "z", "p", "alpha/i", "Holm p", "Better"],
            holm,
            f"At {alpha}, with {view.correction}. alpha/i is the level with which Holm's procedure compares "
            "each p. A difference counts only where the Friedman and Iman-Davenport tests both reject."
            f"{_omnibus_result(view)}",
        ),
        *_rank_sum(view),
        *by_group(
            "signed_rank",
            f"Wilcoxon signed-rank test over datasets against {control} {on}",
            ["Competitor", "R+", "R-", "p", "Holm p", "Better"],
            signed,
            f"R+ sums the ranks of the datasets where the control, {control}, has the better mean. "
            f"At {alpha}, with {view.correction}.",
        ),
    ]
    if not extras:
        return [table for table in tables if not table.extra]
    return [
        *tables,
        *by_group(
            "win_tie_loss",
            f"Wins/ties/losses of {control} {on}",
            ["Competitor", "By rank-sum test", "By mean"],
            counts,
            f"Counts of {view.noun}s. The test is at {alpha}, with {view.correction}.",
            extra=True,
        ),
        *_ranks(view, "aligned_rank", "aligned-ranks", "Mean aligned ranks"),
        *_ranks(view, "quade_rank", "quade-ranks", "Quade's weighted mean ranks"),
        *by_group(
            "omnibus", f"Aligned ranks and Quade tests {on}", tests_header, omnibus, hypothesis, extra=True
        ),
        *by_group(
            "holm",
            f"Finner's test of mean ranks against {control} {on}",
            ["Competitor", "p", "Finner p", "Better"],
            finner,
            f"At {alpha}, with {view.correction.replace('Holm', 'Finner')}.",
            name="finner",
            extra=True,
        ),
        *by_group(
            "all_pairs",
            f"All pairs of mean ranks {on}",
            ["Ahead", "Behind", "p", "Nemenyi", "Holm", "Shaffer", "Differ"],
            pair,
            f"The decision is Shaffer's, {alpha}.",
            keys=3,
            extra=True,
        ),
    ]
