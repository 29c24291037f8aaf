"""Check the values of each summary against the range of their measure and against each other."""

import math
from collections import Counter

from metabench.audit import feasibility
from metabench.audit.feasibility import NOISE, Conflict, Span, hull
from metabench.audit.paper import Audit
from metabench.audit.printed_value import (
    IMPOSSIBLE,
    IN_CONFLICT,
    REPRODUCED,
    SUSPECT,
    Fault,
    PrintedValue,
    Summary,
    first,
    levels,
)
from metabench.audit.summaries import entry_of, spans
from metabench.core.groups import grouped
from metabench.core.phrases import counted, listed, with_noun
from metabench.records.measures import UNKNOWN

MANY_RUNS = 100
"""Where the number of runs is not given, a summary that needs more than this many gets a note."""

_OPPOSITE = {"lower": "higher", "higher": "lower"}


def check_ranges(audit: Audit) -> None:
    """Check that each best, worst, mean and median lies in the range of its measure."""
    for summary in audit.summaries:
        one = first(summary)
        if one.kind is UNKNOWN:
            continue
        audit.checked("the range of each measure", summary.values())
        limits = Span(one.kind.low, one.kind.high).times(one.whole)
        if outside := [entry for entry in levels(summary) if not entry.span.meets(limits)]:
            limit = f"above {limits.high:g}" if outside[0].value > limits.high else f"below {limits.low:g}"
            clause = f"{listed(outside)} cannot be true: {one.kind.phrase} is never {limit}{one.unit}"
            audit.add_fault("range", IMPOSSIBLE, outside, clause)


def conflict_in(summary: Summary, better: str, runs: int | None) -> Conflict | None:
    """Return the reason why no set of runs has this summary, or None if some may.

    Beyond the rules of `feasibility.check`, this checks the median and the largest std that a fraction can
    have.
    """
    given = spans(summary)
    median = given.pop("median", None)
    if conflict := feasibility.check(given, runs, better):
        return conflict
    has_extremes = "best" in given and "worst" in given
    if median and has_extremes and not median.meets(hull(given["best"], given["worst"])):
        return Conflict("median", ("best", "worst", "median"), "a median lies between the best and the worst")
    if "mean" not in given or "std" not in given:
        return None
    mean, std = given["mean"], given["std"]
    if median and not median.meets(mean.widened(std.high + NOISE * mean.size)):
        return Conflict("median", ("mean", "median", "std"), "a median lies within one std of the mean")
    one = first(summary)
    if one.kind.is_fraction and runs != 1:
        limits = Span(one.kind.low, one.kind.high).times(one.whole)
        middle = mean.within(limits).nearest(limits.middle)
        n = runs or 2  # Two runs allow the largest std.
        largest = math.sqrt((limits.high - middle) * (middle - limits.low) * n / (n - 1))
        if std.low > largest:
            clause = f"with this mean, the std of {one.kind.phrase} is at most {largest:.4g}"
            return Conflict("std_too_large", ("mean", "std"), clause)
    return None


def check_summaries(audit: Audit) -> None:
    """Check that the values of each summary can all be true, and infer whether lower or higher is better.

    Values that are impossible by themselves are left out, so that no fault is counted twice.
    """
    known = audit.faulty(IMPOSSIBLE)
    valid = []
    for summary in audit.summaries:
        valid.append({name: entry for name, entry in summary.items() if entry not in known})
    by_table = grouped(filter(None, valid), lambda summary: (first(summary).table, first(summary).quantity))
    for summaries in by_table.values():
        consistent = [summary for summary in summaries if not conflict_in(summary, "", first(summary).runs)]
        better = _direction(audit, summaries[0], consistent)
        for summary in summaries:
            if len(summary) > 1:
                audit.checked("the values of each summary against each other", summary.values())
            for entry in summary.values():
                entry.better = entry.better or better
            if not any(summary is other for other in consistent):
                _add_conflict(audit, summary)
    _without_runs(audit, [summary for summary in valid if len(summary) > 1 and not first(summary).runs])


def _direction(audit: Audit, example: Summary, summaries: list[Summary]) -> str:
    """Return whether `lower` or `higher` is better in a table, and add faults for summaries that disagree.

    One direction holds throughout a table: that of the measure if it is known, or else that of most of the
    summaries. The result is empty if it cannot be decided.
    """
    needs = {}  # For each direction, this lists the summaries that are possible only in that direction.
    for way, opposite in _OPPOSITE.items():
        needs[way] = [summary for summary in summaries if conflict_in(summary, opposite, first(summary).runs)]
    lower, higher = len(needs["lower"]), len(needs["higher"])
    one, better = first(example), _known_direction(example)
    if one.quantity == "k" and not better:  # The best k may be the one nearest to the number of classes.
        return ""
    if not better and lower == higher:
        if lower > 0:
            clause = "the best is the lowest value in half of these summaries and the highest in the others"
            audit.add_fault("direction", SUSPECT, _extremes(*needs["lower"], *needs["higher"]), clause)
        return ""
    is_known, better = bool(better), better or ("lower" if lower > higher else "higher")
    why = f"for {one.kind.phrase}" if one.kind is not UNKNOWN else "in this table"
    swapped = needs[_OPPOSITE[better]]
    if len(swapped) > 1 and not needs[better]:
        clause = f"best and worst appear to be swapped in the whole table, as {better} is better {why}"
        audit.add_fault("direction", IN_CONFLICT, _extremes(*swapped), clause)
        return _OPPOSITE[better]
    usual = {first(summary).dataset for summary in needs[better]}
    if not is_known:  # A problem on which all algorithms agree may be optimised the other way.
        turned = Counter(first(summary).dataset for summary in swapped)
        swapped = [one for one in swapped if first(one).dataset in usual or turned[first(one).dataset] == 1]
    for summary in swapped:
        clause = f"{listed(_extremes(summary))} are in the wrong order, as {better} is better {why}"
        if not is_known and 4 * len(swapped) > len(needs[better]) + 4:
            clause = f"{listed(_extremes(summary))} are in the opposite order to most others in this table"
        is_sure = is_known or first(summary).dataset in usual
        audit.add_fault("direction", IN_CONFLICT if is_sure else SUSPECT, _extremes(summary), clause)
    return better


def _known_direction(summary: Summary) -> str:
    """Return `lower` or `higher` if a summary's labels or its measure say which is better, or else ''."""
    for entry in summary.values():
        if entry.better:
            return entry.better
    kind = first(summary).kind
    if kind.maximise is None or kind.negatable:
        return ""
    return "higher" if kind.maximise else "lower"


def _extremes(*summaries: Summary) -> list[PrintedValue]:
    """Return the two values of each summary that show its direction, usually the best and the worst."""
    return [entry for summary in summaries for entry in levels(summary)[:2]]


def _add_conflict(audit: Audit, summary: Summary) -> None:
    """Add the fault of an inconsistent summary, with the values whose removal would each resolve it."""
    runs, better = first(summary).runs, first(summary).better
    conflict = conflict_in(summary, better, runs)
    if conflict and conflict.rule == "order" and first(summary).kind is UNKNOWN:
        # The direction was inferred, and the summary fails in the other one too.
        conflict, better = conflict_in(summary, "", runs), ""
    assert conflict is not None
    entries = [entry_of(summary, name) for name in conflict.statistics]
    needs_runs = not conflict_in(summary, "", None)
    if len(entries) == 1:
        clause = f"{entries[0]} cannot be true: {conflict.reason}"
        audit.add_fault(conflict.rule, IMPOSSIBLE, entries, clause, needs_runs=needs_runs)
        return
    explanations = []
    for entry in entries:
        others = {name: other for name, other in summary.items() if other is not entry}
        if not conflict_in(others, better, runs):
            explanations.append(entry)
    clause = f"{listed(entries)} cannot {'both' if len(entries) == 2 else 'all'} be true: {conflict.reason}"
    audit.add_fault(conflict.rule, IN_CONFLICT, entries, clause, explanations, needs_runs=needs_runs)


def _without_runs(audit: Audit, summaries: list[Summary]) -> None:
    """Note that the number of runs is unknown, and name the summaries that would need very many."""
    if not summaries:
        return
    which = "The table gives no number of runs"
    if audit.has_several_tables:
        tables = with_noun("Table", (first(summary).table for summary in summaries))
        which = f"No number of runs is known for {tables}"
    audit.note("Assumed", f"{which}, so any is allowed. Give --runs for stricter checks.")
    needing_more = []
    for summary in summaries:
        conflict = conflict_in(summary, "", MANY_RUNS)
        if (
            conflict
            and conflict.rule in ("std_too_small", "mean_range")
            and not conflict_in(summary, "", None)
        ):
            needing_more.append(first(summary).names)
            for entry in summary.values():
                entry.notes.append(f"Its summary would need more than {MANY_RUNS} runs.")
    if needing_more:
        count = counted(len(needing_more), "summary", "summaries")
        audit.note(
            "Result",
            f"{count} ({listed(needing_more, 3)}) would need more than {MANY_RUNS} runs: give --runs.",
        )


def name_likeliest(audit: Audit) -> None:
    """Name the value that is most likely to be wrong in each fault, where one stands out.

    The candidates are the values that would each explain the fault. The likeliest is the only candidate, the
    only one that our runs do not reproduce, or the one whose statistic explains most of the paper's faults.
    """
    explained = [fault for fault in audit.faults if fault.explanations]
    usual = _usual_explanation(explained)
    for fault in explained:
        not_reproduced = [entry for entry in fault.explanations if entry.verdict_from_runs != REPRODUCED]
        of_usual_statistic = [entry for entry in not_reproduced if entry.statistic == usual]
        for candidates in (fault.explanations, not_reproduced, of_usual_statistic):
            if len(candidates) == 1:
                fault.likeliest = candidates[0]
                fault.reason = f"{fault.reason[:-1]}; the value most likely to be wrong is {candidates[0]}."
                break


def _usual_explanation(faults: list[Fault]) -> str | None:
    """Return the statistic that explains more than two thirds of the faults, and more than any other does.

    It must explain at least three. The mean is never returned, since changing it would repair nearly any
    summary.
    """
    votes = Counter(entry.statistic for fault in faults for entry in fault.explanations).most_common(2)
    if not votes:
        return None
    statistic, count = votes[0]
    runner_up = votes[1][1] if len(votes) > 1 else 0
    if statistic != "mean" and count > max(len(faults) * 2 / 3, 2, runner_up):
        return statistic
    return None
