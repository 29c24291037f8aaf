"""Printed tests: Friedman, Iman-Davenport and Holm against the ranks.

Each figure may follow from the ranks or from the printed figure before it, so that a slip is counted once
and not again in all that was worked out from it.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import special

from metabench.analysis import adjust
from metabench.audit.feasibility import Span, hull
from metabench.audit.figure import (
    HOLM,
    IN_CONFLICT,
    OMNIBUS,
    SUSPECT,
    PrintedFigure,
    first,
    grouped,
    listed,
)
from metabench.audit.names import key, versus
from metabench.audit.paper import Audit
from metabench.audit.rank_rules import Ranking, rankable

CARRIED = 1e-4
"""Authors may round a test statistic to four decimals before they work out what follows from it."""

ALPHAS = (0.01, 0.05, 0.1)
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


def _decisions(p_values: list[Span], alphas: Sequence[float]) -> list[Span]:
    """1 for rejected and 0 for not."""
    return [Span(float(p.high <= alpha), float(p.low <= alpha)) for p in p_values for alpha in alphas]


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
        found[f"{test}_p"] = [Span(tail(span.high), tail(span.low)) for span in sources(test)]
        found[f"{test}_reject"] = _decisions(sources(f"{test}_p"), ALPHAS)
    return {figure: found[name] for name, figure in printed.items()}


def _z_from_ranks(name: str, ranking: Ranking | None, n: int, control: str) -> list[Span]:
    pair = [*map(key, versus(name)), control][:2]
    if not ranking or not set(pair) <= set(ranking.spans):
        return []
    (a, b), k = (ranking.spans[one] for one in pair), len(ranking.spans)
    gap = Span(max(a.low - b.high, b.low - a.high, 0), max(a.high - b.low, b.high - a.low))
    return [gap.times(1 / math.sqrt(k * (k + 1) / (6 * n)))]


def _holm(figures: list[PrintedFigure], ranking: Ranking | None, n: int, control: str) -> Allowed:
    """A z may have either sign, and a p-value may be one-sided or already adjusted."""
    rows = [
        {one.statistic: one for one in row} for row in grouped(figures, lambda one: one.algorithm).values()
    ]
    due: list[dict[str, list[Span]]] = []
    raw = []
    for row in rows:
        from_ranks = _z_from_ranks(first(row).algorithm, ranking, n, control)
        printed = [row["holm_z"].span.times(math.copysign(1, row["holm_z"].value))] if "holm_z" in row else []
        z = [span.widened(CARRIED) for span in from_ranks + printed]
        p = [Span(2 * special.ndtr(-span.high), 2 * special.ndtr(-span.low)) for span in z]
        if not p and "holm_p" not in row:
            return {}
        raw.append(p[-1] if p else row["holm_p"].span)
        due.append(
            {
                "holm_z": from_ranks + [span.times(-1) for span in from_ranks],
                "holm_p": p + [span.times(0.5) for span in p],
            }
        )

    thresholds = [row["holm_threshold"].value for row in rows if "holm_threshold" in row]
    alphas = [alpha for alpha in ALPHAS if not thresholds or math.isclose(alpha, max(thresholds))]
    whole_family = len(rows) + 1 == len(ranking.spans) if ranking else len(thresholds) == len(rows)
    lows, highs = (adjust.holm(np.clip(ends, 0, 1)) for ends in zip(*raw, strict=True))
    for row, spans, p_value, adjusted in zip(rows, due, raw, map(Span, lows, highs), strict=True):
        first_place = 1 + sum(other.low > p_value.high for other in raw)
        last_place = sum(other.high >= p_value.low for other in raw)
        adjustments = [adjusted, adjusted.times(0.5), p_value.times(last_place)]
        if not whole_family:  # other comparisons may have counted in the adjustment
            adjustments.append(Span(p_value.low, math.inf))
        spans["holm_p"] += adjustments[:3] if spans["holm_p"] else []
        spans["holm_threshold"] = [Span(alpha / last_place, alpha / first_place) for alpha in alphas]
        spans["holm_adjusted"] = adjustments + spans["holm_threshold"]  # a column 'Holm' may hold either
        decisive = row["holm_p"].span.times(last_place) if "holm_p" in row else adjusted.times(0.5)
        spans["holm_reject"] = _decisions([adjusted, decisive], alphas) if whole_family else []
    return {figure: spans[name] for row, spans in zip(rows, due, strict=True) for name, figure in row.items()}


def _rankings_for(test: PrintedFigure, audit: Audit, printed: list[Ranking]) -> list[Ranking]:
    """A test on one dataset is of its runs, whose ranks the printed means do not give."""
    options = [one for one in printed if test.quantity in ("", one.place.quantity)]
    options = [one for one in options if test.dataset in ("", one.place.dataset)]
    of_runs = test.dataset and any(first(summary).dataset == test.dataset for summary in audit.summaries)
    if not options and not of_runs:
        return list(rankable(audit.figures, test))
    return [one for one in options if one.place.table == test.table] or options


def _attempts(
    figures: list[PrintedFigure], rankings: list[Ranking]
) -> Iterator[tuple[Allowed, Tested | None]]:
    is_holm = figures[0].statistic in HOLM
    named = {key(name) for figure in figures for name in versus(figure.algorithm)}
    for ranking in rankings:
        absent = [name for name in ranking.spans if name not in named] or list(ranking.spans)
        controls = sorted(absent, key=lambda name: ranking.spans[name].middle)[: 3 if is_holm else 1]
        counts = [len(ranking.rows)] if len(ranking.rows) > 1 else range(2, MOST_DATASETS + 1)
        for n, control in product(counts, controls):
            allowed = _holm(figures, ranking, n, control) if is_holm else _omnibus(figures, ranking, n)
            yield allowed, Tested(figures, ranking, control)
    if is_holm and not rankings:
        yield _holm(figures, None, 0, ""), None


def check_tests(audit: Audit, printed: list[Ranking]) -> list[Tested]:
    """Each group of tests goes with the ranking, number of datasets and control that suit it best."""
    found = []
    tests = (one for one in audit.figures if one.statistic in (*OMNIBUS, *HOLM))
    groups = grouped(tests, lambda one: (one.table, one.quantity, one.dataset, one.statistic in HOLM))
    for figures in groups.values():
        attempts = _attempts(figures, _rankings_for(figures[0], audit, printed))
        allowed, tested = min(attempts, key=lambda attempt: len(_misses(attempt[0])), default=({}, None))
        _record(audit, {figure: spans for figure, spans in allowed.items() if spans}, tested)
        found += [tested] if tested else []
    return found


def _record(audit: Audit, allowed: Allowed, tested: Tested | None) -> None:
    """Which ranks a test in another table is of is our inference, unless the paper's protocol is known."""
    audit.checked("Friedman, Iman-Davenport and Holm against the ranks", allowed)
    for figure, spans in allowed.items():
        figure.extra["recomputed"] = round(spans[0].middle, 12)
    if not (wrong := _misses(allowed)):
        return
    basis, verdict = "the figures beside them", IN_CONFLICT
    if tested:
        source = tested.ranking
        basis = f"the {'ranks' if source.printed else 'means'} of Table {source.place.table}"
        if not source.rows:
            basis += f", for any number of datasets up to {MOST_DATASETS} and with no correction for ties"
        beside = source.rows and source.printed and source.place.table == wrong[0].table
        verdict = IN_CONFLICT if beside or audit.paper.protocol else SUSPECT
    given = listed((f"{one.algorithm} {one} ({_due(one, allowed[one][0])})".strip() for one in wrong), 4)
    audit.accuse("tests", verdict, wrong, f"these do not follow from {basis}: {given}")


def _due(figure: PrintedFigure, span: Span) -> str:
    if figure.statistic.endswith("_reject"):
        return "the p-value says otherwise"
    return f"we get {span.middle:.5g}"
