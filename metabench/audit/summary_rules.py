"""The rules that the figures of one summary must keep: their measure's range, and each other."""

import math
from collections import Counter

from metabench.audit import feasibility
from metabench.audit.feasibility import NOISE, Conflict, Span, hull
from metabench.audit.figure import (
    IMPOSSIBLE,
    IN_CONFLICT,
    REPRODUCED,
    SUSPECT,
    PrintedFigure,
    Summary,
    first,
    grouped,
    levels,
    listed,
)
from metabench.audit.kinds import UNKNOWN
from metabench.audit.paper import Audit
from metabench.audit.summaries import figure_of, spans
from metabench.core.phrases import counted

MANY_RUNS = 100


def check_ranges(audit: Audit) -> None:
    for summary in audit.summaries:
        one = first(summary)
        if one.kind is UNKNOWN:
            continue
        audit.checked("the range of each measure", summary.values())
        limits = Span(one.kind.low, one.kind.high).times(one.whole)
        if outside := [figure for figure in levels(summary) if not figure.span.meets(limits)]:
            limit = f"above {limits.high:g}" if outside[0].value > limits.high else f"below {limits.low:g}"
            clause = f"{listed(outside)} cannot be true: {one.kind.phrase} is never {limit}{one.unit}"
            audit.accuse("range", IMPOSSIBLE, outside, clause)


def conflict_in(summary: Summary, better: str, runs: int | None) -> Conflict | None:
    given = spans(summary)
    median = given.pop("median", None)
    if conflict := feasibility.check(given, runs, better):
        return conflict
    if (
        median
        and "best" in given
        and "worst" in given
        and not median.meets(hull(given["best"], given["worst"]))
    ):
        return Conflict("median", ("best", "worst", "median"), "a median lies between the ends")
    if "mean" not in given or "std" not in given:
        return None
    mean, std = given["mean"], given["std"]
    if median and not median.meets(mean.widened(std.high + NOISE * mean.size)):
        return Conflict("median", ("mean", "median", "std"), "a median lies within one std of the mean")
    one = first(summary)
    if one.kind.is_fraction and runs != 1:
        limits = Span(one.kind.low, one.kind.high).times(one.whole)
        middle = mean.within(limits).nearest(limits.middle)
        largest = math.sqrt((limits.high - middle) * (middle - limits.low) * (runs or 2) / ((runs or 2) - 1))
        if std.low > largest:
            clause = f"with this mean, the std of {one.kind.phrase} is at most {largest:.4g}"
            return Conflict("std_too_large", ("mean", "std"), clause)
    return None


def check_summaries(audit: Audit) -> None:
    """Figures that are impossible by themselves are left out, so that no fault is counted twice."""
    known = audit.faulty(IMPOSSIBLE)
    sound = [{name: one for name, one in summary.items() if one not in known} for summary in audit.summaries]
    by_table = grouped(filter(None, sound), lambda summary: (first(summary).table, first(summary).quantity))
    for summaries in by_table.values():
        fine = [summary for summary in summaries if not conflict_in(summary, "", first(summary).runs)]
        better = _direction(audit, summaries[0], fine)
        for summary in summaries:
            if len(summary) > 1:
                audit.checked("the figures of each summary against each other", summary.values())
            for figure in summary.values():
                figure.better = figure.better or better
            if not any(summary is other for other in fine):
                _accuse(audit, summary)
    _without_runs(audit, [summary for summary in sound if len(summary) > 1 and not first(summary).runs])


def _direction(audit: Audit, example: Summary, summaries: list[Summary]) -> str:
    """One way is better throughout a table: the measure's own, or else that of most of its summaries."""
    only = {
        way: [summary for summary in summaries if conflict_in(summary, other, first(summary).runs)]
        for way, other in (("lower", "higher"), ("higher", "lower"))
    }
    one, (lower, higher) = first(example), map(len, only.values())
    better = next((figure.better for figure in example.values() if figure.better), "")
    if not better and one.kind.maximise is not None and not one.kind.negatable:
        better = "higher" if one.kind.maximise else "lower"
    why = f"for {one.kind.phrase}" if one.kind is not UNKNOWN else "in this table"
    if one.quantity == "k" and not better:  # the best k may be the one nearest to the number of classes
        return ""
    if not better and lower == higher:
        if lower:
            ends = [figure for summary in only["lower"] + only["higher"] for figure in _ends(summary)]
            clause = "the best is the lowest value in half of these summaries and the highest in the others"
            audit.accuse("direction", SUSPECT, ends, clause)
        return ""
    better = better or ("lower" if lower > higher else "higher")
    against = only["higher" if better == "lower" else "lower"]
    if len(against) > 1 and not only[better]:
        clause = f"best and worst are the wrong way round in the whole table, as {better} is better {why}"
        audit.accuse("direction", IN_CONFLICT, [one for summary in against for one in _ends(summary)], clause)
        return "higher" if better == "lower" else "lower"
    for summary in against:
        clause = f"{listed(_ends(summary))} are the wrong way round, as {better} is better {why}"
        audit.accuse("direction", IN_CONFLICT, _ends(summary), clause)
    return better


def _ends(summary: Summary) -> list[PrintedFigure]:
    return levels(summary)[:2]


def _accuse(audit: Audit, summary: Summary) -> None:
    runs, better = first(summary).runs, first(summary).better
    conflict = conflict_in(summary, better, runs)
    assert conflict is not None
    figures = [figure_of(summary, name) for name in conflict.statistics]
    if len(figures) == 1:
        audit.accuse(conflict.rule, IMPOSSIBLE, figures, f"{figures[0]} cannot be true: {conflict.reason}")
        return
    explanations = [
        figure
        for figure in figures
        if not conflict_in({name: one for name, one in summary.items() if one is not figure}, better, runs)
    ]
    clause = f"{listed(figures)} cannot {'both' if len(figures) == 2 else 'all'} be true: {conflict.reason}"
    audit.accuse(conflict.rule, IN_CONFLICT, figures, clause, explanations)


def _without_runs(audit: Audit, summaries: list[Summary]) -> None:
    if not summaries:
        return
    audit.note("Assumed", "Any number of runs, as the table gives none. With --runs the checks are stricter.")
    needy = []
    for summary in summaries:
        conflict = conflict_in(summary, "", MANY_RUNS)
        if (
            conflict
            and conflict.rule in ("std_too_small", "mean_range")
            and not conflict_in(summary, "", None)
        ):
            needy.append(first(summary).names)
            for figure in summary.values():
                figure.notes.append(f"Its summary would need more than {MANY_RUNS} runs.")
    if needy:
        count = counted(len(needy), "summary", "summaries")
        audit.note(
            "Result", f"{count} ({listed(needy, 3)}) would need more than {MANY_RUNS} runs: give --runs."
        )


def name_likeliest(audit: Audit) -> None:
    """Of the figures that would each explain a fault: the only one, the only one that our runs do not
    reproduce, or the statistic that explains most of the paper's faults. The mean is never chosen
    in that last way, since another mean would mend nearly any summary."""
    explained = [fault for fault in audit.faults if fault.explanations]
    votes = Counter(figure.statistic for fault in explained for figure in fault.explanations).most_common(2)
    usual = ""
    if votes and votes[0][1] > max(len(explained) * 2 / 3, 2, *(count for _, count in votes[1:])):
        usual = votes[0][0]
    for fault in explained:
        doubted = [
            one for one in fault.explanations if not one.judgement or one.judgement.verdict != REPRODUCED
        ]
        for choice in (
            fault.explanations,
            doubted,
            [one for one in doubted if one.statistic == usual != "mean"],
        ):
            if len(choice) == 1:
                fault.likeliest = choice[0]
                fault.reason = f"{fault.reason[:-1]}; the likeliest wrong figure is {choice[0]}."
                break
