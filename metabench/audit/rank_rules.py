"""Printed ranks against their own sum and against the printed means."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from metabench.audit.feasibility import Span
from metabench.audit.figure import IN_CONFLICT, SUSPECT, PrintedFigure, first, grouped, listed
from metabench.audit.names import copies, key
from metabench.audit.paper import Audit
from metabench.data.catalogue import CATALOGUE

Ranked = list[dict[str, PrintedFigure]]
"""For each dataset, the figure of each algorithm."""


@dataclass
class Ranking:
    """Mean ranks, by the `key` of each algorithm's name."""

    spans: dict[str, Span]
    place: PrintedFigure
    """A figure that shows which table, measure and group of datasets it is of."""
    printed: list[PrintedFigure] = field(default_factory=list)
    rows: Ranked = field(default_factory=list)
    """What was ranked, if the paper prints it."""
    ties: float = 0.0
    """The most that a correction for ties could take from the divisor of Friedman's statistic."""


def _places(row: dict[str, PrintedFigure], sign: int) -> dict[str, Span]:
    """The ranks that rounding allows, however ties are ranked."""
    if first(row).statistic == "rank":
        return {name: figure.span for name, figure in row.items()}
    spans = {name: figure.span.times(sign) for name, figure in row.items()}
    found = {}
    for name, own in spans.items():
        lowest, reached = 1, -float("inf")
        for ahead in sorted(
            (other for other in spans.values() if other.high < own.low), key=lambda one: one.high
        ):
            if ahead.low > reached:
                lowest, reached = lowest + 1, ahead.high
        found[name] = Span(lowest, len(row) - sum(other.low > own.high for other in spans.values()))
    return found


def ranking_of(rows: Ranked, sign: int) -> Ranking:
    places = [_places(row, sign) for row in rows]
    n, k = len(rows), len(rows[0])
    spans = {
        name: Span(sum(row[name].low for row in places) / n, sum(row[name].high for row in places) / n)
        for name in rows[0]
    }
    tied = (sum(one.span.meets(other.span) for other in row.values()) for row in rows for one in row.values())
    ties = sum(size**2 - 1 for size in tied) / (n * k * (k**2 - 1))
    return Ranking(spans, first(rows[0]), [], rows, ties)


def rankable(
    figures: list[PrintedFigure], like: PrintedFigure, names: set[str] | None = None
) -> Iterator[Ranking]:
    """The rankings that a figure may be of: its own table's if it has any, or else those of other tables."""
    levels = [one for one in figures if one.statistic in ("rank", "mean", "median", "best") and one.dataset]
    levels = [one for one in levels if like.quantity in ("", one.quantity) and not one.repeats]
    if like.statistic == "rank":
        levels = [one for one in levels if one.statistic != "rank"]
    own = [one for one in levels if one.table == like.table]
    own = [one for one in own if one.statistic == "rank"] or own
    group = key(like.dataset).removesuffix("s").removesuffix("dataset")
    in_group = [one for one in levels if any(CATALOGUE[copy].group == group for copy in copies(one.dataset))]
    chosen = own or in_group or levels
    parts = list(grouped(chosen, lambda one: (one.table, one.quantity, one.statistic)).values())
    parts += [
        both
        for both in grouped(chosen, lambda one: (one.quantity, one.statistic)).values()
        if both not in parts
    ]
    for part in sorted(parts, key=lambda part: part[0].statistic != "mean"):
        by_dataset = grouped(part, lambda one: (one.dataset, one.k)).values()
        rows = [{key(one.algorithm): one for one in row} for row in by_dataset]
        wanted = names or set(rows[0])
        if len(wanted) > 1 and all(set(row) == wanted for row in rows):
            for sign in {"lower": [1], "higher": [-1]}.get(part[0].better, [1, -1]):
                yield ranking_of(rows, sign)


def check_ranks(audit: Audit) -> list[Ranking]:
    """Returns the printed mean ranks, which the tests are then checked against."""
    found = []
    ranks = (one for one in audit.figures if one.statistic in ("rank", "mean_rank", "rank_total"))
    datasets = {first(summary).dataset for summary in audit.summaries} - {""}
    of_dataset = grouped(audit.figures, lambda one: one.dataset)
    tables = grouped(audit.figures, lambda one: one.table)
    algorithms = {table: {key(one.algorithm) for one in figures} for table, figures in tables.items()}
    for (table, _, dataset, statistic), figures in grouped(
        ranks, lambda one: (one.table, one.quantity, one.dataset, one.statistic)
    ).items():
        row = {key(one.algorithm): one for one in figures}
        if len(row) < max(len(figures), len(algorithms[table] - {""}), 2):
            continue
        if statistic != "rank_total" and sum(one.value for one in figures) > len(row) ** 2:
            audit.note(
                "Ignored",
                f"The ranks from {figures[0].printed} on are too high to be among these algorithms.",
            )
            continue
        over_runs = statistic != "rank" and dataset in datasets
        among = of_dataset[dataset] if statistic == "rank" else audit.figures
        options = [] if over_runs else list(rankable(among, figures[0], set(row)))
        if options and not audit.paper.protocol and not any(_is_over(figures, one) for one in options):
            audit.note("Assumed", "The mean ranks are over single runs, or over more datasets than these.")
            options = []
        source = min(options, key=lambda option: len(_misses(row, option)), default=None)
        audit.checked("ranks against their sum and the printed means", figures)
        if not _wrong_sum(audit, figures, source) and source:
            _against_means(audit, row, source)
        if statistic == "mean_rank":
            spans = {name: one.span for name, one in row.items()}
            found.append(
                Ranking(
                    spans, figures[0], figures, source.rows if source else [], source.ties if source else 0
                )
            )
    return found


def _is_over(figures: list[PrintedFigure], source: Ranking) -> bool:
    """A mean of n ranks is a multiple of 1 / 2n. One that is not may be a slip, but hardly several."""
    if figures[0].statistic != "mean_rank":
        return True
    halves = [one.span.times(2 * len(source.rows)) for one in figures]
    return sum(math.ceil(low) > high for low, high in halves) < 2


def _implied(figure: PrintedFigure, source: Ranking) -> Span:
    return source.spans[key(figure.algorithm)].times(
        len(source.rows) if figure.statistic == "rank_total" else 1
    )


def _misses(row: dict[str, PrintedFigure], source: Ranking) -> list[PrintedFigure]:
    return [figure for figure in row.values() if not figure.span.meets(_implied(figure, source))]


def _wrong_sum(audit: Audit, figures: list[PrintedFigure], source: Ranking | None) -> bool:
    """Ranks among k sum to k (k + 1) / 2. They sum to less only where tied ones all get the lowest."""
    k, one = len(figures), figures[0]
    if one.statistic == "rank_total" or (source and source.place.table == one.table):
        return False
    due, total = (
        k * (k + 1) / 2,
        Span(sum(one.span.low for one in figures), sum(one.span.high for one in figures)),
    )
    has_ties = (
        source.ties > 0 if source else one.statistic == "rank" and len({one.value for one in figures}) < k
    )
    clause = f"the ranks of these {k} algorithms sum to {total.middle:.5g}, not {due:g}"
    if total.low > due:
        audit.accuse("rank_sum", IN_CONFLICT, figures, clause)
    elif total.high < due and not has_ties:
        audit.accuse("rank_sum", SUSPECT, figures, f"{clause}, which needs ties that all get the lowest rank")
    else:
        return False
    return True


def _against_means(audit: Audit, row: dict[str, PrintedFigure], source: Ranking) -> None:
    """Across tables it is our inference which figures were ranked, unless the paper's protocol is known."""
    for figure in row.values():
        figure.extra["recomputed"] = round(_implied(figure, source).middle, 12)
    if not (wrong := _misses(row, source)):
        return
    same_table = source.place.table == first(row).table
    where = "the printed" if same_table else f"Table {source.place.table}'s"
    given = listed(
        f"{one.algorithm} {_shown(_implied(one, source))} (printed: {one.printed})" for one in wrong
    )
    verdict = IN_CONFLICT if same_table or audit.paper.protocol else SUSPECT
    audit.accuse("ranks", verdict, wrong, f"{where} {source.place.statistic}s give other ranks: {given}")


def _shown(span: Span) -> str:
    return f"{span.middle:.4g}" if span.high - span.low < 0.03 else f"{span.low:.4g} to {span.high:.4g}"
