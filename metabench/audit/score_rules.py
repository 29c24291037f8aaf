"""Rules that follow from what a score counts: clusters, points and pairs of points."""

import math
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import combinations

import numpy as np

from metabench.audit.feasibility import NOISE, Span
from metabench.audit.figure import (
    FAULTY,
    IMPOSSIBLE,
    IN_CONFLICT,
    SUSPECT,
    PrintedFigure,
    Summary,
    first,
    grouped,
    levels,
    listed,
)
from metabench.audit.names import HAS_OTHER_COPIES, copies
from metabench.audit.paper import Audit
from metabench.audit.summaries import figure_of, own_span, std_span
from metabench.data.builtin import read_builtin
from metabench.data.catalogue import CATALOGUE

Sizes = tuple[int, ...]
"""The sizes of a dataset's classes, the largest first."""

_OF_POINTS = ("accuracy", "error", "purity")


@cache
def class_sizes(name: str) -> list[Sizes]:
    """For each bundled copy of what a paper may mean by this name, with and without its incomplete rows."""
    found = []
    for entry in (CATALOGUE[copy] for copy in copies(name)):
        if entry.origin == "bundled" and entry.name not in HAS_OTHER_COPIES:
            points, classes = read_builtin(entry)
            for kept in (np.asarray(classes), np.asarray(classes)[~np.isnan(points).any(axis=1)]):
                found.append(tuple(sorted(map(int, np.unique(kept, return_counts=True)[1]), reverse=True)))
    return list(dict.fromkeys(found))


def check_scores(audit: Audit) -> None:
    for summary in audit.summaries:
        if first(summary).quantity == "k":
            _counts(audit, summary)
        elif first(summary).quantity in _OF_POINTS:
            _whole_points(audit, summary)
    if not audit.paper.protocol:
        _spare_other_rows(audit)
    faulty = audit.faulty(IMPOSSIBLE)
    sound = [summary for summary in audit.summaries if faulty.isdisjoint(summary.values())]

    def same_runs(summary: Summary) -> tuple[object, ...]:
        one = first(summary)
        table = "" if audit.paper.protocol else one.table
        return table, one.measure and one.objective, one.dataset, one.algorithm, one.k

    for row in grouped(sound, same_runs).values():
        scores = {first(summary).quantity: summary for summary in row}
        _ari_and_ri(audit, scores)
        _ceilings(audit, scores)


def _multiples(span: Span, per: float) -> range:
    """The whole numbers that, over `per`, lie inside a span. No rounding reaches its very ends."""
    low, high = (round(end * per, 7) for end in span)
    return range(math.floor(low) + 1, math.ceil(high))


def _counts(audit: Audit, summary: Summary) -> None:
    """The runs are whole numbers, so their sum is one too, and so is their sum of squares."""
    runs = first(summary).runs
    audit.checked("whole numbers of clusters", summary.values())
    steps = {"best": 1, "worst": 1, "median": 2, "mean": runs}
    wrong = [
        one for one in levels(summary) if (per := steps[one.statistic]) and not _multiples(own_span(one), per)
    ]
    if wrong:
        why = f"a mean of {runs} whole numbers is a multiple of {1 / (runs or 1):.4g}"
        why = why if wrong[0].statistic == "mean" else "clusters come in whole numbers"
        audit.accuse("whole_numbers", IMPOSSIBLE, wrong, f"{listed(wrong)} cannot be true: {why}")
        return
    std = std_span(summary)
    if (
        not std
        or "mean" not in summary
        or not runs
        or runs == 1
        or audit.faulty(*FAULTY) & set(summary.values())
    ):
        return
    totals = _multiples(own_span(summary["mean"]), runs)
    if len(totals) < 1000 and not any(_has_squares(total, runs, std) for total in totals):
        figures = [summary["mean"], figure_of(summary, "std")]
        clause = f"{listed(figures)} cannot both be true: no {runs} whole numbers have that mean and spread"
        audit.accuse("whole_numbers", IN_CONFLICT, figures, clause, figures)


def _has_squares(total: int, runs: int, std: Span) -> bool:
    """A sum of squares is least where the numbers are as equal as can be, and has the parity of their sum."""
    each, more = divmod(total, runs)
    least = (runs - more) * each**2 + more * (each + 1) ** 2
    for divisor in (runs, runs - 1):
        low, high = (Fraction(total**2, runs) + divisor * Fraction(max(end, 0)) ** 2 for end in std)
        squares = max(math.ceil(low), least)
        if squares + (squares - total) % 2 <= high:
            return True
    return False


def _whole_points(audit: Audit, summary: Summary) -> None:
    """Only suspect, since a paper may score part of the rows, or mean something else by the word."""
    one = first(summary)
    rows = [sum(sizes) for sizes in class_sizes(one.dataset)]
    steps = {"best": 1, "worst": 1, "median": 2, "mean": one.runs}
    limits = Span(0, one.whole)
    figures = [figure for figure in levels(summary) if steps[figure.statistic] and figure.span.meets(limits)]
    if not rows or not figures or audit.faulty(IMPOSSIBLE) & set(summary.values()):
        return
    audit.checked("accuracy and error as whole numbers of points", figures)

    def misfits(count: int) -> list[PrintedFigure]:
        per = count / one.whole
        return [
            figure
            for figure in figures
            if not _multiples(figure.span.widened(NOISE * one.whole), per * (steps[figure.statistic] or 1))
        ]

    count = min(rows, key=lambda count: len(misfits(count)))
    if wrong := misfits(count):
        clause = f"no whole number of {count} points gives {listed(wrong)}, so this may be another measure"
        audit.accuse("whole_points", SUSPECT, wrong, clause)


def _spare_other_rows(audit: Audit) -> None:
    """Where most of a table fits no whole number of points, it was scored on others, such as a test split."""
    ours = [one for one in map(first, audit.summaries) if class_sizes(one.dataset)]
    sizes = Counter((one.table, one.quantity) for one in ours)
    misfits = [fault for fault in audit.faults if fault.rule == "whole_points"]
    tables = grouped(misfits, lambda fault: (fault.figures[0].table, fault.figures[0].quantity))
    for (table, name), faults in tables.items():
        if len(faults) > max(sizes[table, name] / 2, 2):
            audit.note("Assumed", f"The {name} is not over all points, as most figures fit no whole number.")
            audit.faults = [fault for fault in audit.faults if fault not in faults]


def ari_range(ri: Span, sizes: Sizes) -> Span:
    """The ARI that a partition with this Rand index can have against classes of these sizes.

    1 - ARI = (1 - RI) / (p (1 - q) + q (1 - p)), where p and q are the shares of pairs that lie in one class
    and in one cluster. The divisor lies between p and 1 - p. The limits are linear, so they hold for means.
    """
    p = sum(math.comb(size, 2) for size in sizes) / math.comb(sum(sizes), 2)
    return Span(1 - (1 - ri.low) / min(p, 1 - p), 1 - (1 - ri.high) / max(p, 1 - p))


def _share(figure: PrintedFigure) -> Span:
    return figure.span.times(1 / figure.whole)


def _ari_and_ri(audit: Audit, scores: dict[str, Summary]) -> None:
    if not all("mean" in scores.get(name, {}) for name in ("ari", "ri")):
        return
    both = ari, ri = scores["ari"]["mean"], scores["ri"]["mean"]
    audit.checked("ARI against the Rand index", both)
    start = f"ARI {ari.printed} and RI {ri.printed} cannot both be true"
    ranges = [ari_range(_share(ri), sizes) for sizes in class_sizes(ari.dataset)]
    if ranges and not any(_share(ari).meets(limits) for limits in ranges):
        low, high = ranges[0].times(ari.whole)
        limit = f"at most {high:.4f}" if ari.value > high else f"at least {low:.4f}"
        sure = audit.paper.protocol or _share(ari).low > _share(ri).high
        clause = f"{start}: with that RI and this dataset's classes, ARI is {limit}"
        audit.accuse("ari_bound", IN_CONFLICT if sure else SUSPECT, both, clause)
    elif _share(ari).low > _share(ri).high:
        audit.accuse("ari_bound", IN_CONFLICT, both, f"{start}: on any data ARI is at most RI")


def ceilings(sizes: Sizes, k: float) -> dict[str, float]:
    """The highest scores of k clusters. Each is concave in k, so it holds for means too.

    Too few clusters cover only the largest classes, and must merge some classes whole. Too many must split
    classes, and each split parts at least half as many pairs as its class has points.
    """
    classes, n = len(sizes), sum(sizes)

    def up_to(count: float, steps: Iterator[int] | Sizes) -> float:
        totals = np.cumsum([0, *steps])
        return float(np.interp(count, range(len(totals)), totals))

    merges = iter(sorted(a * b for a, b in combinations(sizes, 2)))
    wrong_pairs = up_to(classes - k, merges) if k < classes else (k - classes) * min(sizes) / 2
    ri, covered = 1 - wrong_pairs / math.comb(n, 2), up_to(k, sizes) / n
    return {"accuracy": covered, "purity": covered, "ri": ri, "ari": ari_range(Span(ri, ri), sizes).high}


def _ceilings(audit: Audit, scores: dict[str, Summary]) -> None:
    """A given k limits every run. A mean k limits the mean scores."""
    found = [scores["k"]["mean"]] if "mean" in scores.get("k", {}) else []
    for name, summary in scores.items():
        one = first(summary)
        sizes = class_sizes(one.dataset)
        if name not in (*_OF_POINTS, "ri", "ari") or not sizes or not (one.k or found):
            continue
        k = Span(one.k, one.k) if one.k else own_span(found[0])
        measure = "accuracy" if name == "error" else name
        most = max(ceilings(each, k.nearest(len(each)))[measure] for each in sizes)
        figures = [figure for figure in levels(summary) if one.k or figure.statistic == "mean"]
        audit.checked("scores against the number of clusters", figures)
        if name == "error":
            wrong = [figure for figure in figures if _share(figure).high < 1 - most]
            limit = f"at least {(1 - most) * one.whole:.4g}"
        else:
            wrong = [figure for figure in figures if _share(figure).low > most]
            limit = f"at most {most * one.whole:.4g}"
        if wrong:
            printed_k = [] if one.k else found
            clause = (
                f"{listed(wrong)} does not fit k = {one.k or printed_k[0].printed}: "
                f"with this dataset's classes, {one.kind.phrase} is then {limit}"
            )
            audit.accuse(
                "k_ceiling", IN_CONFLICT if audit.paper.protocol else SUSPECT, wrong + printed_k, clause
            )
