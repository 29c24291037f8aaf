"""Printed tests: Friedman, Iman-Davenport and Holm against the ranks, and p-values against the runs.

Each figure may follow from the ranks or from the printed figure before it, so that a slip is counted once
and not again in all that was worked out from it.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from metabench.analysis import adjust
from metabench.audit.feasibility import Span, hull
from metabench.audit.figure import (
    HOLM,
    IMPOSSIBLE,
    IN_CONFLICT,
    OMNIBUS,
    PAIR_P,
    SUSPECT,
    PrintedFigure,
    grouped,
    listed,
)
from metabench.audit.names import key, versus
from metabench.audit.paper import Audit
from metabench.audit.rank_rules import Ranking, rankable

CARRIED = 1e-4
"""Authors may round a test statistic to four decimals before they work out what follows from it."""

MOST_DATASETS = 100
"""Where their number is not known, every number up to this is tried."""

Allowed = dict[PrintedFigure, list[Span]]
"""The values that each figure may have. The first is the plain formula's, from the ranks if there are any."""


class Tested(NamedTuple):
    """Printed tests, and the ranking and control that they are of."""

    figures: list[PrintedFigure]
    ranking: Ranking
    control: str


def _misses(allowed: Allowed) -> list[PrintedFigure]:
    return [figure for figure, spans in allowed.items() if spans and not any(map(figure.span.meets, spans))]


def _decisions(p_values: list[Span], alphas: Span) -> list[Span]:
    """1 for rejected and 0 for not."""
    return [Span(float(p.high <= alphas.low), float(p.low <= alphas.high)) for p in p_values]


def _omnibus(figures: list[PrintedFigure], ranking: Ranking, n: int) -> Allowed:
    printed = {figure.statistic: figure for figure in figures}
    k, ranks = len(ranking.spans), ranking.spans.values()
    middle, factor, most = (k + 1) / 2, 12 * n / (k * (k + 1)), n * (k - 1)
    least = factor * sum((rank.nearest(middle) - middle) ** 2 for rank in ranks)
    greatest = factor * sum(max(abs(end - middle) for end in rank) ** 2 for rank in ranks)
    as_books_write_it = factor * (sum(rank.middle**2 for rank in ranks) - k * middle**2)
    plain = Span(least, greatest)
    corrected = Span(least, greatest / max(1 - ranking.ties, 1e-9))
    found = {"friedman": [plain, hull(corrected, Span(as_books_write_it, as_books_write_it))]}

    def sources(test: str) -> list[Span]:
        spans = found[test] + ([printed[test].span] if test in printed else [])
        return [span.widened(CARRIED).within(Span(0, math.inf)) for span in spans]

    def f_of(chi2: float) -> float:
        return (n - 1) * chi2 / (most - chi2) if chi2 < most else math.inf

    found["iman_davenport"] = [Span(*map(f_of, span)) for span in sources("friedman")]
    tails = {
        "friedman": lambda chi2: special.chdtrc(k - 1, chi2),
        "iman_davenport": lambda f: special.fdtrc(k - 1, (k - 1) * (n - 1), f),
    }
    for test, tail in tails.items():
        found[f"{test}_p"] = [Span(tail(span.high), tail(span.low)).widened(1e-9) for span in sources(test)]
        found[f"{test}_reject"] = _decisions(sources(f"{test}_p"), Span(0.01, 0.1))
    return {figure: found[name] for name, figure in printed.items()}


def _holm(figures: list[PrintedFigure], ranking: Ranking | None, n: int, control: str) -> Allowed:
    rows = {
        name: {one.statistic: one for one in row}
        for name, row in grouped(figures, lambda one: one.algorithm).items()
    }
    allowed: Allowed = {}
    raw: list[Span] = []
    for name, row in rows.items():
        z = []
        pair = [*map(key, versus(name)), control][:2]
        if ranking and set(pair) <= set(ranking.spans):
            (a, b), k = (ranking.spans[one] for one in pair), len(ranking.spans)
            gap = Span(max(a.low - b.high, b.low - a.high, 0), max(a.high - b.low, b.high - a.low))
            z.append(gap.times(1 / math.sqrt(k * (k + 1) / (6 * n))))
        if "holm_z" in row:
            allowed[row["holm_z"]] = z + [span.times(-1) for span in z]
            z.append(row["holm_z"].span.times(math.copysign(1, row["holm_z"].value)))
        p = [Span(*(2 * special.ndtr(-end) for end in reversed(span.widened(CARRIED)))) for span in z]
        if "holm_p" in row:
            allowed[row["holm_p"]] = p + [span.times(0.5) for span in p]
        if not p and "holm_p" not in row:
            return {}
        raw.append(row["holm_p"].span if "holm_p" in row and not p else p[-1])
    thresholds = [row["holm_threshold"].value for row in rows.values() if "holm_threshold" in row]
    alphas = [alpha for alpha in (0.01, 0.05, 0.1) if not thresholds or math.isclose(alpha, max(thresholds))]
    lows, highs = (adjust.holm(np.clip(ends, 0, 1)) for ends in zip(*raw, strict=True))
    for row, own, low, high in zip(rows.values(), raw, lows, highs, strict=True):
        adjusted = [
            Span(low, high),
            Span(low, high).times(0.5),
            own.times(sum(one.high >= own.low for one in raw)),
        ]
        places = Span(sum(one.low > own.high for one in raw) + 1, sum(one.high >= own.low for one in raw))
        limits = [Span(alpha / places.high, alpha / places.low) for alpha in alphas]
        if allowed.get(row.get("holm_p")):  # type: ignore[arg-type]
            allowed[row["holm_p"]] += adjusted
        p_values = adjusted[:1] + (
            [row["holm_p"].span.times(places.high)] if "holm_p" in row else adjusted[1:2]
        )
        decisions = _decisions(p_values, Span(min(alphas), max(alphas))) if alphas else []
        for name, spans in (
            ("holm_adjusted", adjusted + limits),
            ("holm_threshold", limits),
            ("holm_reject", decisions),
        ):
            if name in row:
                allowed[row[name]] = spans
    return allowed


def check_tests(audit: Audit, printed: list[Ranking]) -> list[Tested]:
    """Each group of tests goes with the ranking, number of datasets and control that suit it best."""
    found = []
    tests = (one for one in audit.figures if one.statistic in (*OMNIBUS, *HOLM))
    for figures in grouped(
        tests, lambda one: (one.table, one.quantity, one.dataset, one.statistic in HOLM)
    ).values():
        one = figures[0]
        options = [ranking for ranking in printed if one.quantity in ("", ranking.place.quantity)]
        options = [ranking for ranking in options if one.dataset in ("", ranking.place.dataset)]
        options = [ranking for ranking in options if ranking.place.table == one.table] or options
        if not options and not any(
            one.dataset == other.dataset != "" for summary in audit.summaries for other in summary.values()
        ):
            options = list(rankable(audit, one))
        tried: list[tuple[Allowed, Ranking | None, str]] = []
        for ranking in options:
            named = {key(name) for figure in figures for name in versus(figure.algorithm)}
            absent = [name for name in ranking.spans if name not in named] or list(ranking.spans)
            controls = sorted(absent, key=lambda name: ranking.spans[name].middle)
            for n in [len(ranking.rows)] if len(ranking.rows) > 1 else range(2, MOST_DATASETS + 1):
                if one.statistic in HOLM:
                    tried += [(_holm(figures, ranking, n, control), ranking, control) for control in controls]
                else:
                    tried.append((_omnibus(figures, ranking, n), ranking, controls[0]))
        if not tried and one.statistic in HOLM:
            tried.append((_holm(figures, None, 0, ""), None, ""))
        if not tried:
            continue
        allowed, source, control = min(tried, key=lambda attempt: len(_misses(attempt[0])))
        _record(audit, {figure: spans for figure, spans in allowed.items() if spans}, source)
        if source:
            found.append(Tested(figures, source, control))
    return found


def _record(audit: Audit, allowed: Allowed, source: Ranking | None) -> None:
    audit.checked("Friedman, Iman-Davenport and Holm against the ranks", allowed)
    for figure, spans in allowed.items():
        figure.extra["recomputed"] = round(spans[0].middle, 12)
    if not (wrong := _misses(allowed)):
        return
    sure = (
        not source
        or audit.paper.protocol
        or (source.rows and source.printed and source.place.table == wrong[0].table)
    )
    given = listed((f"{one.algorithm} {one} ({_due(one, allowed[one][0])})".strip() for one in wrong), 4)
    basis = (
        "the figures beside them"
        if not source
        else f"the {'ranks' if source.printed else 'means'} of Table {source.place.table}"
    )
    if source and not source.rows:
        basis += f", for any number of datasets up to {MOST_DATASETS} and with no correction for ties"
    audit.accuse(
        "tests", IN_CONFLICT if sure else SUSPECT, wrong, f"these do not follow from {basis}: {given}"
    )


def _due(figure: PrintedFigure, span: Span) -> str:
    if figure.statistic.endswith("_reject"):
        return "the p-value says otherwise"
    return f"should be {span.middle:.5g}"


def smallest_p(test: str, runs: int) -> float:
    """One-sided, by the exact law or the normal one with every tie that helps, whichever is smaller."""
    if test == "signed_rank_p":
        return min(0.5**runs, special.ndtr(-math.sqrt(runs)))
    exact = math.exp(2 * math.lgamma(runs + 1) - math.lgamma(2 * runs + 1))
    return min(exact, special.ndtr(-math.sqrt(2 * runs - 1)))


def check_p_values(audit: Audit) -> None:
    for figure in audit.figures:
        if figure.statistic not in (*PAIR_P, "friedman_p", "iman_davenport_p", "holm_p"):
            continue
        audit.checked("p-values against their range and the number of runs", [figure])
        if (
            not figure.span.meets(Span(0, 1)) and figure.statistic != "holm_p"
        ):  # adjusted ones may be left above 1
            audit.accuse(
                "range", IMPOSSIBLE, [figure], f"{figure} cannot be true: a p-value lies from 0 to 1"
            )
        elif figure.statistic in PAIR_P and figure.runs and figure.dataset and figure.value > 0:
            least = smallest_p(figure.statistic, figure.runs)
            if figure.span.high < least * (1 - 1e-6):
                clause = f"{figure} cannot be true: with {figure.runs} runs each, p is at least {least:.3g}"
                if figure.statistic == "p":
                    audit.accuse("smallest_p", SUSPECT, [figure], f"if the test is Wilcoxon's, {clause}")
                else:
                    audit.accuse("smallest_p", IMPOSSIBLE, [figure], clause)
    sums = (one for one in audit.figures if one.statistic in ("r_plus", "r_minus"))
    for pair in grouped(sums, lambda one: (one.table, one.summary_key)).values():
        if len(pair) == 2:
            audit.checked("signed-rank sums", pair)
            total = sum(one.value for one in pair)
            if total < 0 or not math.sqrt(8 * round(total, 6) + 1).is_integer():
                clause = f"R+ and R- sum to {total:g}, which is not 1 + 2 + ... + n for any number of pairs"
                audit.accuse("rank_sum", SUSPECT, pair, clause)
