"""Check the rules that follow from what a score counts: clusters, points or pairs of points."""

import math
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import combinations

import numpy as np

from metabench.audit.feasibility import NOISE, Span
from metabench.audit.paper import Audit
from metabench.audit.printed_value import (
    FAULTY,
    IMPOSSIBLE,
    IN_CONFLICT,
    SUSPECT,
    PrintedValue,
    Summary,
    first,
    levels,
)
from metabench.audit.summaries import entry_of, own_span, std_span
from metabench.core.groups import grouped
from metabench.core.phrases import listed
from metabench.data.builtin import read_builtin
from metabench.data.catalogue import CATALOGUE
from metabench.experiment.paper_names import HAS_OTHER_COPIES, built_in_datasets

Sizes = tuple[int, ...]
"""These are the sizes of a dataset's classes, the largest first."""

_OF_POINTS = ("accuracy", "error", "purity")


@cache
def class_sizes(name: str) -> list[Sizes]:
    """Return the class sizes of each bundled dataset that a paper may mean by this name.

    A dataset with missing values gives its sizes both with and without the incomplete rows.
    """
    found = []
    for entry in (CATALOGUE[copy] for copy in built_in_datasets(name)):
        if entry.origin == "bundled" and entry.name not in HAS_OTHER_COPIES:
            points, classes = read_builtin(entry)
            labels, is_complete = np.asarray(classes), ~np.isnan(points).any(axis=1)
            for kept in (labels, labels[is_complete]):
                _, counts = np.unique(kept, return_counts=True)
                found.append(tuple(sorted(counts.tolist(), reverse=True)))
    return list(dict.fromkeys(found))


def check_scores(audit: Audit) -> None:
    """Check numbers of clusters and external validity indices, singly and against each other."""
    for summary in audit.summaries:
        if first(summary).quantity == "k":
            _whole_clusters(audit, summary)
        elif first(summary).quantity in _OF_POINTS:
            _whole_points(audit, summary)
    if not audit.paper.protocol:
        _allow_test_splits(audit)
    faulty = audit.faulty(IMPOSSIBLE)
    valid = [summary for summary in audit.summaries if faulty.isdisjoint(summary.values())]

    def same_runs(summary: Summary) -> tuple[object, ...]:
        """Return a key that is equal for summaries of different scores of the same runs."""
        one = first(summary)
        table = "" if audit.paper.protocol else one.table
        objective = one.objective if one.measure else ""
        return table, objective, one.dataset, one.algorithm, one.k

    for row in grouped(valid, same_runs).values():
        scores = {first(summary).quantity: summary for summary in row}
        _ari_and_ri(audit, scores)
        _ceilings(audit, scores)


def _multiples(span: Span, per: float) -> range:
    """Return the whole numbers that lie strictly inside a span when they are divided by `per`.

    The ends are excluded, because no way of rounding reaches them.
    """
    low, high = (round(end * per, 7) for end in span)
    return range(math.floor(low) + 1, math.ceil(high))


def _whole_clusters(audit: Audit, summary: Summary) -> None:
    """Check that a summary of the number of clusters is possible for whole numbers.

    Each run gives a whole number, so the sum of the runs and their sum of squares are whole numbers too.
    """
    runs = first(summary).runs
    audit.checked("whole numbers of clusters", summary.values())
    steps = {"best": 1, "worst": 1, "median": 2, "mean": runs}
    wrong = []
    for entry in levels(summary):
        per = steps[entry.statistic]
        if per and not _multiples(own_span(entry), per):
            wrong.append(entry)
    if wrong:
        why = "a number of clusters is a whole number"
        if runs and wrong[0].statistic == "mean":
            why = f"a mean of {runs} whole numbers is a multiple of {1 / runs:.4g}"
        audit.add_fault(
            "whole_numbers", IMPOSSIBLE, wrong, f"{listed(wrong)} cannot be true: {why}", needs_runs=True
        )
        return
    std = std_span(summary)
    if not std or "mean" not in summary or not runs or runs == 1:
        return
    if audit.faulty(*FAULTY) & set(summary.values()):
        return
    totals = _multiples(own_span(summary["mean"]), runs)
    if len(totals) < 1000 and not any(_has_squares(total, runs, std) for total in totals):
        entries = [summary["mean"], entry_of(summary, "std")]
        clause = f"{listed(entries)} cannot both be true: no {runs} whole numbers have that mean and std"
        audit.add_fault("whole_numbers", IN_CONFLICT, entries, clause, entries, needs_runs=True)


def _has_squares(total: int, runs: int, std: Span) -> bool:
    """Return whether `runs` whole numbers that sum to `total` could have a std in the given span.

    Their sum of squares is least where they are as equal as possible, and has the same parity as their sum.
    """
    each, more = divmod(total, runs)
    least = (runs - more) * each**2 + more * (each + 1) ** 2
    for divisor in (runs, runs - 1):
        low, high = (Fraction(total**2, runs) + divisor * Fraction(max(end, 0)) ** 2 for end in std)
        squares = max(math.ceil(low), least)
        if squares + (squares - total) % 2 <= high:
            return True
    return False


def _whole_points(audit: Audit, summary: Summary) -> None:
    """Check that an accuracy, error rate or purity corresponds to a whole number of points.

    A failure is only suspect, since a paper may score only some of the rows, or define the measure
    differently.
    """
    one = first(summary)
    rows = [sum(sizes) for sizes in class_sizes(one.dataset)]
    steps = {"best": 1, "worst": 1, "median": 2, "mean": one.runs}
    limits = Span(0, one.whole)
    entries = [entry for entry in levels(summary) if steps[entry.statistic] and entry.span.meets(limits)]
    if not rows or not entries or audit.faulty(IMPOSSIBLE) & set(summary.values()):
        return
    audit.checked("accuracy and error as whole numbers of points", entries)

    def misfits(count: int) -> list[PrintedValue]:
        """Return the values that no whole number of points out of `count` gives."""
        per = count / one.whole
        return [
            entry
            for entry in entries
            if not _multiples(entry.span.widened(NOISE * one.whole), per * (steps[entry.statistic] or 1))
        ]

    count = min(rows, key=lambda count: len(misfits(count)))
    if wrong := misfits(count):
        clause = f"no whole number of {count} points gives {listed(wrong)}, so this may be another measure"
        audit.add_fault("whole_points", SUSPECT, wrong, clause)


def _allow_test_splits(audit: Audit) -> None:
    """Withdraw the `whole_points` faults of a table in which most summaries have one.

    Such a table was probably scored on other points, such as a test split.
    """
    ours = [one for one in map(first, audit.summaries) if class_sizes(one.dataset)]
    sizes = Counter((one.table, one.quantity) for one in ours)
    misfits = [fault for fault in audit.faults if fault.rule == "whole_points"]
    tables = grouped(misfits, lambda fault: (fault.printed_values[0].table, fault.printed_values[0].quantity))
    for (table, name), faults in tables.items():
        if len(faults) > max(sizes[table, name] / 2, 2):
            audit.note(
                "Assumed",
                f"The {name} was not computed on all points, as most values fit no whole number of them.",
            )
            audit.faults = [fault for fault in audit.faults if fault not in faults]


def ari_range(ri: Span, sizes: Sizes) -> Span:
    """Return the ARI that a partition with this Rand index can have against classes of these sizes.

    1 - ARI = (1 - RI) / (p (1 - q) + q (1 - p)), where p and q are the fractions of pairs that lie in one
    class and in one cluster. The divisor lies between p and 1 - p. The limits are linear, so they hold for
    means.
    """
    p = sum(math.comb(size, 2) for size in sizes) / math.comb(sum(sizes), 2)
    return Span(1 - (1 - ri.low) / min(p, 1 - p), 1 - (1 - ri.high) / max(p, 1 - p))


def _fraction(entry: PrintedValue) -> Span:
    """Return the span of a printed score as a fraction, converting a percentage."""
    return entry.span.times(1 / entry.whole)


def _ari_and_ri(audit: Audit, scores: dict[str, Summary]) -> None:
    """Check that the mean adjusted Rand index (ARI) is possible with the mean Rand index (RI)."""
    if not all("mean" in scores.get(name, {}) for name in ("ari", "ri")):
        return
    ari, ri = scores["ari"]["mean"], scores["ri"]["mean"]
    both = [ari, ri]
    audit.checked("ARI against the Rand index", both)
    start = f"ARI {ari.printed} and RI {ri.printed} cannot both be true"
    ranges = [ari_range(_fraction(ri), sizes) for sizes in class_sizes(ari.dataset)]
    if ranges and not any(_fraction(ari).meets(limits) for limits in ranges):
        low, high = ranges[0].times(ari.whole)
        limit = f"at most {high:.4f}" if ari.value > high else f"at least {low:.4f}"
        sure = audit.paper.protocol or _fraction(ari).low > _fraction(ri).high
        clause = f"{start}: with that RI and this dataset's classes, ARI is {limit}"
        audit.add_fault("ari_bound", IN_CONFLICT if sure else SUSPECT, both, clause)
    elif _fraction(ari).low > _fraction(ri).high:
        audit.add_fault("ari_bound", IN_CONFLICT, both, f"{start}: on any data ARI is at most RI")


def ceilings(sizes: Sizes, k: float) -> dict[str, float]:
    """Return upper bounds on the accuracy, purity, RI and ARI of `k` clusters, for these class sizes.

    Too few clusters cover only the largest classes, and must merge some classes whole. Too many must split
    classes, and each split separates at least half as many pairs as its class has points. Each bound is
    concave in k, so it also holds for a mean score with a mean k.
    """
    classes, n = len(sizes), sum(sizes)

    def up_to(count: float, steps: Iterator[int] | Sizes) -> float:
        """Return the sum of the first `count` steps, interpolating if `count` is not whole."""
        totals = np.cumsum([0, *steps])
        return float(np.interp(count, range(len(totals)), totals))

    merges = iter(sorted(a * b for a, b in combinations(sizes, 2)))
    wrong_pairs = up_to(classes - k, merges) if k < classes else (k - classes) * min(sizes) / 2
    ri, covered = 1 - wrong_pairs / math.comb(n, 2), up_to(k, sizes) / n
    return {"accuracy": covered, "purity": covered, "ri": ri, "ari": ari_range(Span(ri, ri), sizes).high}


def _ceilings(audit: Audit, scores: dict[str, Summary]) -> None:
    """Check that the scores of one set of runs are possible with their number of clusters.

    A fixed k limits the score of every run, whereas a mean k limits only the mean scores.
    """
    mean_k = [scores["k"]["mean"]] if "mean" in scores.get("k", {}) else []
    for name, summary in scores.items():
        one = first(summary)
        sizes = class_sizes(one.dataset)
        if name not in (*_OF_POINTS, "ri", "ari") or not sizes or not (one.k or mean_k):
            continue
        k = Span(one.k, one.k) if one.k else own_span(mean_k[0])
        measure = "accuracy" if name == "error" else name
        most = max(ceilings(each, k.nearest(len(each)))[measure] for each in sizes)
        entries = [entry for entry in levels(summary) if one.k or entry.statistic == "mean"]
        audit.checked("scores against the number of clusters", entries)
        if name == "error":
            wrong = [entry for entry in entries if _fraction(entry).high < 1 - most]
            limit = f"at least {(1 - most) * one.whole:.4g}"
        else:
            wrong = [entry for entry in entries if _fraction(entry).low > most]
            limit = f"at most {most * one.whole:.4g}"
        if wrong:
            printed_k = [] if one.k else mean_k
            clause = (
                f"{listed(wrong)} does not fit k = {one.k or printed_k[0].printed}: "
                f"with this dataset's classes, {one.kind.phrase} is then {limit}"
            )
            audit.add_fault(
                "k_ceiling", IN_CONFLICT if audit.paper.protocol else SUSPECT, wrong + printed_k, clause
            )
