"""Check what a table marks beside its means: bold type, the signs +, = and -, and their counts."""

from collections import Counter

from metabench.audit.paper import Audit
from metabench.audit.printed_value import IN_CONFLICT, SUSPECT, PrintedValue, Summary, first, possible_signs
from metabench.audit.summaries import std_span
from metabench.core.groups import grouped
from metabench.core.phrases import listed
from metabench.records.observations import LEVELS, SPREADS

Row = list[Summary]
"""The summaries of all algorithms on one problem. Each has a mean."""

_FEWEST_DIGITS = 20
"""Two algorithms that agree in so many significant digits do not agree by chance."""


def check_marks(audit: Audit) -> None:
    """Check each table's bold values and marks against its means, and note algorithms with equal values."""
    with_means = [summary for summary in audit.summaries if "mean" in summary and first(summary).dataset]
    for summaries in grouped(with_means, lambda one: (first(one).table, first(one).quantity)).values():
        rows = [
            row
            for row in grouped(summaries, lambda one: (first(one).dataset, first(one).k)).values()
            if row[1:]
        ]
        _check_bold(audit, rows)
        _check_signs(audit, rows)
    for entries in grouped(audit.printed_values, lambda one: one.table).values():
        _check_counts(audit, entries)
        _note_twins(audit, entries)


def _beaten_by(mean: PrintedValue, row: Row, sign: int) -> list[PrintedValue]:
    """Return the means of a row that are better beyond rounding, the best first. `sign` 1 means lower is."""
    better = [one["mean"] for one in row if one["mean"].span.times(sign).high < mean.span.times(sign).low]
    return sorted(better, key=lambda one: sign * one.value)


def _check_bold(audit: Audit, rows: list[Row]) -> None:
    """Check that each bold mean is the best of its row, if most of the table's are."""
    bold = [(one["mean"], row) for row in rows for one in row if one["mean"].bold]
    if not bold:
        return
    signs = possible_signs(bold[0][0].better)
    wrong = min(
        (
            [(mean, better[0]) for mean, row in bold if (better := _beaten_by(mean, row, sign))]
            for sign in signs
        ),
        key=len,
    )
    if 3 * len(wrong) > len(bold):  # bold then marks something else
        return
    audit.checked("bold type against the means", (mean for mean, _ in bold))
    for mean, best in wrong:
        clause = f"{mean} is in bold as the best, but {best.algorithm} has {best.printed}"
        audit.add_fault("bold", SUSPECT, [mean, best], clause)


def _mark(summary: Summary) -> str:
    return next((entry.mark for entry in summary.values() if entry.mark), "")


def _check_signs(audit: Audit, rows: list[Row]) -> None:
    """Check that + and - agree with the means, where those are too far apart for a test to go the other way.

    The control is the algorithm without marks, and which way a mark points is taken from the table's
    majority.
    """
    votes = []
    for row in rows:
        controls = [summary for summary in row if not _mark(summary)]
        for summary in row if len(controls) == 1 else []:
            if _mark(summary) in ("+", "-"):
                is_higher = summary["mean"].value > controls[0]["mean"].value
                votes.append(((_mark(summary) == "+") == is_higher, summary, controls[0]))
    counts = Counter(way for way, _, _ in votes)
    has_one_control = len({first(control).algorithm for *_, control in votes}) == 1
    if not has_one_control or 4 * min(counts[True], counts[False]) > len(votes):
        return
    audit.checked("the marks + and - against the means", (summary["mean"] for _, summary, _ in votes))
    for way, summary, control in votes:
        if counts[way] < counts[not way] and _are_far_apart(summary, control):
            own, other = summary["mean"], control["mean"]
            clause = (
                f"{own} is far {'above' if own.value > other.value else 'below'} {other.algorithm}'s "
                f"{other.printed}, but its mark {_mark(summary)} means the opposite in the rest of the table"
            )
            audit.add_fault("marks", SUSPECT, [own, other], clause)


def _are_far_apart(one: Summary, other: Summary) -> bool:
    """Return whether two means differ by over twice the sum of their stds.

    By Cantelli's inequality, most pairs of runs are then in the order of the means.
    """
    own, theirs = std_span(one), std_span(other)
    low, high = sorted([one["mean"].span, other["mean"].span])
    return bool(own and theirs and high.low - low.high > 2 * (own.high + theirs.high))


def _check_counts(audit: Audit, entries: list[PrintedValue]) -> None:
    """Check each algorithm's counts of +, = and - against its marks, in whichever order they are printed."""
    found = []
    rows = len({(one.dataset, one.quantity) for one in entries if one.dataset})
    for own in grouped(entries, lambda one: one.algorithm).values():
        counts = [one for one in own if one.statistic == "mark_count"]
        results = grouped(
            (one for one in own if one.dataset), lambda one: (one.dataset, one.quantity)
        ).values()
        beside = [{one.mark for one in same} - {""} for same in results]
        if len(counts) == 3 and len(beside) == rows > 0 and all(len(mark) == 1 for mark in beside):
            found.append((counts, Counter(mark.pop() for mark in beside)))
    if not any(sum(int(one.printed) for one in counts) == marks.total() for counts, marks in found):
        return  # the counts are over more rows than were read
    for counts, marks in found:
        audit.checked("the counts of +, = and - against the marks", counts)
        if sorted(int(one.printed) for one in counts) != sorted(marks[sign] for sign in "+=-"):
            printed = "/".join(one.printed for one in counts)
            clause = (
                f"the counts {printed} do not match its marks: "
                f"{listed(f'{marks[sign]} {sign}' for sign in '+=-')}"
            )
            audit.add_fault("mark_counts", IN_CONFLICT, counts, clause)


def _note_twins(audit: Audit, entries: list[PrintedValue]) -> None:
    """Note two algorithms whose results are all the same, to more digits than chance would give."""
    results = [one for one in entries if one.statistic in (*LEVELS, *SPREADS) and one.algorithm]
    columns = {
        name: {(one.dataset, one.quantity, one.statistic): one.printed for one in own}
        for name, own in grouped(results, lambda one: one.algorithm).items()
    }
    for names in grouped(columns, lambda name: frozenset(columns[name].items())).values():
        column = columns[names[0]]
        digits = sum(
            len(text.lower().partition("e")[0].replace(".", "").strip("-0")) for text in column.values()
        )
        varies = any(
            float(text.lstrip("<")) > 1e-6 for (*_, statistic), text in column.items() if statistic in SPREADS
        )
        has_spreads = any(statistic in SPREADS for *_, statistic in column)
        if names[1:] and digits >= _FEWEST_DIGITS and (varies or not has_spreads):
            audit.note(
                "Remark", f"{listed(names)} have identical values throughout Table {entries[0].table}."
            )
