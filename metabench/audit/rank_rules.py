"""Check that printed ranks have the right sum and follow from the printed means."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from metabench.analysis.ties import TOLERANCE
from metabench.audit.feasibility import Span
from metabench.audit.paper import Audit
from metabench.audit.printed_value import IN_CONFLICT, SUSPECT, PrintedValue, first, possible_signs
from metabench.core.groups import grouped
from metabench.core.names import plain_name
from metabench.core.phrases import listed
from metabench.data.catalogue import CATALOGUE
from metabench.experiment.paper_names import built_in_datasets
from metabench.records.columns import ALL
from metabench.records.observations import LAYOUT_IN_DOUBT

Ranked = list[dict[str, PrintedValue]]
"""This has a row for each dataset, which holds the printed value of each algorithm."""


@dataclass
class Ranking:
    """The mean ranks of several algorithms, either as printed or as computed from printed values."""

    spans: dict[str, Span]
    """This gives the possible mean ranks of each algorithm, by the `plain_name` of its name."""
    example: PrintedValue
    """This value shows which table, measure and group of datasets the ranking belongs to."""
    printed: list[PrintedValue] = field(default_factory=list)
    """These are the printed mean ranks. The list is empty if we computed the ranking."""
    rows: Ranked = field(default_factory=list)
    """These are the values that were ranked, if the paper prints them."""
    ties: float = 0.0
    """This is the most that a correction for ties could subtract from the divisor of Friedman's statistic."""


def _possible_ranks(row: dict[str, PrintedValue], sign: int) -> dict[str, Span]:
    """Return the ranks on one dataset that rounding allows each algorithm, however ties are ranked.

    Values that differ only by numerical noise may have been ranked as tied, however many digits are printed.
    """
    if first(row).statistic == "rank":
        return {name: entry.span for name, entry in row.items()}
    spans = {}
    for name, entry in row.items():
        noise = TOLERANCE * abs(entry.value) if math.isfinite(entry.value) else 0.0
        spans[name] = entry.span.widened(noise).times(sign)
    found = {}
    for name, own in spans.items():
        better = [other for other in spans.values() if other.high < own.low]
        worse = [other for other in spans.values() if other.low > own.high]
        # Better values whose spans overlap may be tied, and then take up only one rank between them.
        lowest, reached = 1, -math.inf
        for other in sorted(better, key=lambda span: span.high):
            if other.low > reached:
                lowest, reached = lowest + 1, other.high
        found[name] = Span(lowest, len(row) - len(worse))
    return found


def ranking_of(rows: Ranked, sign: int) -> Ranking:
    """Compute mean ranks from printed values. `sign` is 1 if lower is better, and -1 if higher is."""
    places = [_possible_ranks(row, sign) for row in rows]
    n, k = len(rows), len(rows[0])
    spans = {
        name: Span(sum(row[name].low for row in places) / n, sum(row[name].high for row in places) / n)
        for name in rows[0]
    }
    tie_terms = 0  # This adds up to t^3 - t for each set of t values that may be tied.
    for row in rows:
        for entry in row.values():
            tied = [other for other in row.values() if entry.span.meets(other.span)]
            tie_terms += len(tied) ** 2 - 1
    ties = tie_terms / (n * k * (k**2 - 1))
    return Ranking(spans, first(rows[0]), [], rows, ties)


def _ranked_values(entries: list[PrintedValue], like: PrintedValue) -> list[PrintedValue]:
    """Return the values from which the rank or test `like` may have been computed.

    Those in its own table are preferred, then those of the group of datasets that it names, then all others.
    Where its table gives the same result for several groups, such as unimodal and multimodal functions, only
    that for `all` can be over all datasets.
    """
    levels = [
        one for one in entries if one.statistic in ("rank", "mean", "median", "best", "std") and one.dataset
    ]
    levels = [one for one in levels if like.quantity in ("", one.quantity) and not one.repeats]
    if like.statistic == "rank":
        levels = [one for one in levels if one.statistic != "rank"]
    own = [one for one in levels if one.table == like.table]
    own_ranks = [one for one in own if one.statistic == "rank"]
    group = plain_name(like.dataset.partition(" (")[0]).removesuffix("s").removesuffix("dataset")
    in_group = [
        one
        for one in levels
        if any(CATALOGUE[copy].group == group for copy in built_in_datasets(one.dataset))
    ]
    groups = {one.dataset for one in entries if (one.table, one.statistic) == (like.table, like.statistic)}
    if group not in ("", ALL) and len(groups) > 1:
        return in_group
    return own_ranks or own or in_group or levels


def rankable(
    entries: list[PrintedValue], like: PrintedValue, names: set[str] | None = None
) -> Iterator[Ranking]:
    """Yield the rankings that the rank or test `like` may be based on, those of the means first.

    They come from its own table if that has values to rank, and otherwise from other tables. Each ranks the
    same algorithms on every dataset, which must be `names` if those are given.
    """
    chosen = _ranked_values(entries, like)
    parts = list(grouped(chosen, lambda one: (one.table, one.quantity, one.statistic)).values())
    parts += [
        both
        for both in grouped(chosen, lambda one: (one.quantity, one.statistic)).values()
        if both not in parts
    ]
    for part in sorted(parts, key=lambda part: part[0].statistic != "mean"):
        by_dataset = grouped(part, lambda one: (one.dataset, one.k)).values()
        rows = [{plain_name(one.algorithm): one for one in row} for row in by_dataset]
        wanted = names or set(rows[0])
        if len(wanted) > 1 and all(set(row) == wanted for row in rows):
            better = "lower" if part[0].statistic == "std" else part[0].better
            for sign in possible_signs(better):
                yield ranking_of(rows, sign)


def check_ranks(audit: Audit) -> list[Ranking]:
    """Check each row of printed ranks, and return the mean ranks for checking the tests against."""
    found = []
    ranks = (one for one in audit.printed_values if one.statistic in ("rank", "mean_rank", "rank_total"))
    datasets = {first(summary).dataset for summary in audit.summaries} - {""}
    of_dataset = grouped(audit.printed_values, lambda one: one.dataset)
    tables = grouped(audit.printed_values, lambda one: one.table)
    algorithms = {table: {plain_name(one.algorithm) for one in entries} for table, entries in tables.items()}
    for (table, _, dataset, statistic), entries in grouped(
        ranks, lambda one: (one.table, one.quantity, one.dataset, one.statistic)
    ).items():
        row = {plain_name(one.algorithm): one for one in entries}
        has_duplicates = len({re.sub(r" \(\d\)$", "", one.algorithm).lower() for one in entries}) < len(
            entries
        )
        is_incomplete = len(row) < len(algorithms[table] - {""})
        if has_duplicates or is_incomplete or len(row) < 2:
            continue
        lacks_some = statistic == "rank" and any(one.value > len(row) + 0.5 for one in entries)
        if lacks_some or (statistic != "rank_total" and sum(one.value for one in entries) > len(row) ** 2):
            audit.note(
                "Ignored",
                f"The ranks from {entries[0].printed} on are too high to be ranks of these algorithms.",
            )
            continue
        over_runs = statistic != "rank" and dataset in datasets
        among = of_dataset[dataset] if statistic == "rank" else audit.printed_values
        source = None if over_runs else _source(audit, row, among)
        audit.checked("ranks against their sum and the printed means", entries)
        has_wrong_sum = _wrong_sum(audit, entries, source)
        if source and not has_wrong_sum:
            _against_means(audit, row, source)
        if statistic == "mean_rank":
            spans = {name: one.span for name, one in row.items()}
            rows, ties = (source.rows, source.ties) if source else ([], 0.0)
            found.append(Ranking(spans, entries[0], entries, rows, ties))
    return found


def _source(audit: Audit, row: dict[str, PrintedValue], among: list[PrintedValue]) -> Ranking | None:
    """Return the ranking of printed values that a row of ranks should agree with, if one is known."""
    one = first(row)
    options = list(rankable(among, one, set(row)))
    if audit.paper.tables and (one.statistic == "rank" or len({way.example.table for way in options}) > 1):
        # Among a whole paper's tables, it would be a guess which one was ranked.
        options = [way for way in options if way.example.table == one.table]
    source = min(options, key=lambda way: len(_misses(row, way)), default=None)
    if not source or audit.paper.protocol:
        return source
    if not any(_is_over(list(row.values()), way) for way in options):
        audit.note("Assumed", "The mean ranks are over single runs, or over more datasets than these.")
        return None
    if not _misses(row, source):
        return source
    printed = {entry.statistic for entry in among if entry.table == source.example.table}
    lacks_a_mean = "mean" in printed and not any(way.example.statistic in ("mean", "rank") for way in options)
    if lacks_a_mean or _ranks_something_else(row, source):
        audit.note(
            "Assumed", f"Some ranks in Table {one.table} are of other values than those that were read."
        )
        return None
    return options[0] if source.example.statistic == "std" else source


def _ranks_something_else(row: dict[str, PrintedValue], source: Ranking) -> bool:
    """Return whether too many ranks disagree with the printed values for a slip to explain it.

    Many papers rank single runs. One slip moves two mean ranks. Ranks with enough digits show by themselves
    that they are means over these datasets.
    """
    if first(row).span.high - first(row).span.low < 0.25 / len(source.rows):
        return False
    return (
        first(row).statistic != "rank"
        and source.example.statistic != "rank"
        and len(_misses(row, source)) > 2
    )


def _is_over(entries: list[PrintedValue], source: Ranking) -> bool:
    """Return whether printed mean ranks could be means over the datasets of `source`.

    A mean of n ranks is a multiple of 1 / 2n. One exception may be a misprint, but several are unlikely to
    be.
    """
    if entries[0].statistic != "mean_rank":
        return True
    halves = [one.span.times(2 * len(source.rows)) for one in entries]
    not_multiples = [span for span in halves if math.ceil(span.low) > span.high]
    return len(not_multiples) < 2


def _implied(entry: PrintedValue, source: Ranking) -> Span:
    """Return the span that a ranking implies for a printed rank, mean rank or total of ranks."""
    mean_rank = source.spans[plain_name(entry.algorithm)]
    return mean_rank.times(len(source.rows) if entry.statistic == "rank_total" else 1)


def _misses(row: dict[str, PrintedValue], source: Ranking) -> list[PrintedValue]:
    """Return the printed ranks that do not agree with a ranking."""
    return [entry for entry in row.values() if not entry.span.meets(_implied(entry, source))]


def _wrong_sum(audit: Audit, entries: list[PrintedValue], source: Ranking | None) -> bool:
    """Check that the ranks of k algorithms sum to k (k + 1) / 2, and return whether a fault was added.

    They can sum to less only if tied algorithms all get the lowest of their ranks.
    """
    k, one = len(entries), entries[0]
    if one.statistic == "rank_total" or (source and source.example.table == one.table):
        return False
    expected = k * (k + 1) / 2
    total = Span(sum(entry.span.low for entry in entries), sum(entry.span.high for entry in entries))
    are_places = one.statistic == "rank" or all(entry.printed.isdecimal() for entry in entries)
    has_equal_ranks = are_places and len({entry.value for entry in entries}) < k
    has_ties = source.ties > 0 if source else has_equal_ranks
    clause = f"the ranks of these {k} algorithms sum to {total.middle:.5g}, not {expected:g}"
    has_results = any(first(summary).table == one.table for summary in audit.summaries)
    if total.low > expected and (has_results or source or audit.paper.protocol):
        audit.add_fault("rank_sum", IN_CONFLICT, entries, clause)
    elif total.low > expected and one.assumed != LAYOUT_IN_DOUBT:  # the ranks may run the other way
        audit.add_fault(
            "rank_sum", SUSPECT, entries, f"{clause}, which needs further algorithms to have been ranked"
        )
    elif total.high < expected and not has_ties and (source or are_places or audit.paper.protocol):
        audit.add_fault("rank_sum", SUSPECT, entries, f"{clause}, although no two algorithms seem to tie")
    else:
        if total.high < expected and not has_ties:
            audit.note("Remark", f"In Table {one.table} {clause}, as when ties all get the lowest rank.")
        return False
    return True


def _against_means(audit: Audit, row: dict[str, PrintedValue], source: Ranking) -> None:
    """Check that printed ranks agree with the ranking computed from the printed values.

    If those values are in another table, we only infer that they are the ones that were ranked. A
    disagreement is then only suspect, unless the paper's protocol is known.
    """
    for entry in row.values():
        entry.extra["recomputed"] = round(_implied(entry, source).middle, 12)
    if not (wrong := _misses(row, source)):
        return
    same_table = source.example.table == first(row).table
    where = "the printed" if same_table else f"Table {source.example.table}'s"
    given = listed(
        f"{one.algorithm} {_shown(_implied(one, source))} (printed: {one.printed})" for one in wrong
    )
    verdict = IN_CONFLICT if same_table or audit.paper.protocol else SUSPECT
    audit.add_fault("ranks", verdict, wrong, f"{where} {source.example.statistic}s give other ranks: {given}")


def _shown(span: Span) -> str:
    """Write a span of ranks as one number if it is narrow, and otherwise as a range."""
    return f"{span.middle:.4g}" if span.high - span.low < 0.03 else f"{span.low:.4g} to {span.high:.4g}"
