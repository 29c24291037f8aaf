"""Check printed Friedman, Iman-Davenport and Holm post-hoc tests against the ranks.

Each value may follow either from the ranks or from the printed value before it. An error is therefore counted
once, and not again in everything that was computed from it.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from scipy import special

from metabench.analysis import adjust
from metabench.audit.feasibility import Span, hull
from metabench.audit.paper import Audit
from metabench.audit.printed_value import IN_CONFLICT, SUSPECT, PrintedValue, first
from metabench.audit.rank_rules import Ranking, rankable
from metabench.core.groups import grouped
from metabench.core.names import plain_name
from metabench.core.phrases import listed
from metabench.experiment.paper_names import versus
from metabench.records.observations import HOLM, OMNIBUS

CARRIED = 1e-4
"""Authors may round a test statistic to four decimals before they compute what follows from it."""

ALPHAS = (0.01, 0.05, 0.1)
MOST_DATASETS = 100
"""Where the number of datasets is not known, every number up to this one is tried."""

Allowed = dict[PrintedValue, list[Span]]
"""This lists the spans in which each printed value may lie.

The first span is from the plain formula, applied to the ranks if there are any.
"""


class Tested(NamedTuple):
    """A group of printed test results, with the ranking and the control algorithm that they refer to."""

    printed_values: list[PrintedValue]
    ranking: Ranking
    control: str


def iman_davenport_f(chi2: float, n: int, k: int) -> float:
    """Convert Friedman's statistic for `n` datasets and `k` algorithms to Iman and Davenport's F.

    F is infinite where the statistic reaches its maximum, n (k - 1), to within rounding error.
    """
    most = n * (k - 1)
    return (n - 1) * chi2 / (most - chi2) if chi2 < most - 1e-9 else math.inf


def _misses(allowed: Allowed) -> list[PrintedValue]:
    """Return the printed values that lie in none of their allowed spans."""
    return [entry for entry, spans in allowed.items() if spans and not any(map(entry.span.meets, spans))]


def _decisions(p_values: list[Span], alphas: Sequence[float]) -> list[Span]:
    """Return the possible decisions for each p-value and significance level: 1 for rejected, 0 for not."""
    decisions = []
    for p, alpha in product(p_values, alphas):
        must_reject, may_reject = p.high <= alpha, p.low <= alpha
        decisions.append(Span(1.0 if must_reject else 0.0, 1.0 if may_reject else 0.0))
    return decisions


def _omnibus(entries: list[PrintedValue], ranking: Ranking, n: int) -> Allowed:
    """Return what a ranking over `n` datasets allows for printed Friedman and Iman-Davenport results."""
    printed = {entry.statistic: entry for entry in entries}
    k, ranks = len(ranking.spans), ranking.spans.values()
    middle, factor = (k + 1) / 2, 12 * n / (k * (k + 1))
    least = factor * sum((rank.nearest(middle) - middle) ** 2 for rank in ranks)
    greatest = factor * sum(max(abs(end - middle) for end in rank) ** 2 for rank in ranks)
    # The usual textbook form is equal in theory, but gives another result from rounded ranks.
    textbook = factor * (sum(rank.middle**2 for rank in ranks) - k * middle**2)
    plain = Span(least, greatest)
    corrected = Span(least, greatest / max(1 - ranking.ties, 1e-9))
    found = {"friedman": [plain, hull(corrected, Span(textbook, textbook))]}

    def sources(test: str) -> list[Span]:
        """Return the computed and printed spans of one result, from which the next may follow."""
        spans = found[test] + ([printed[test].span] if test in printed else [])
        return [span.widened(CARRIED).within(Span(0, math.inf)) for span in spans]

    found["iman_davenport"] = [
        Span(iman_davenport_f(low, n, k), iman_davenport_f(high, n, k)) for low, high in sources("friedman")
    ]
    tails = {
        "friedman": lambda chi2: special.chdtrc(k - 1, chi2),
        "iman_davenport": lambda f: special.fdtrc(k - 1, (k - 1) * (n - 1), f),
    }
    for test, tail in tails.items():
        found[f"{test}_p"] = [Span(tail(span.high), tail(span.low)) for span in sources(test)]
        if any(math.isinf(span.high) for span in found[test]):
            # All datasets rank the algorithms alike, so the chance of that may be printed in place of 0.
            found[f"{test}_p"].append(Span(0, math.exp((1 - n) * math.lgamma(k + 1))))
        found[f"{test}_reject"] = _decisions(sources(f"{test}_p"), ALPHAS)
    return {entry: found[name] for name, entry in printed.items()}


def _z_from_ranks(name: str, ranking: Ranking | None, n: int, control: str) -> list[Span]:
    """Return the span of the absolute z for an algorithm against the control, or none without their ranks."""
    pair = [*map(plain_name, versus(name)), control][:2]
    if not ranking or not set(pair) <= set(ranking.spans):
        return []
    return [_z(ranking, n, *pair)]


def _z(ranking: Ranking, n: int, name: str, other: str) -> Span:
    """Return the span of the absolute z for the difference between two mean ranks over `n` datasets."""
    a, b, k = ranking.spans[name], ranking.spans[other], len(ranking.spans)
    difference = Span(max(a.low - b.high, b.low - a.high, 0), max(a.high - b.low, b.high - a.low))
    return difference.times(1 / math.sqrt(k * (k + 1) / (6 * n)))


def _two_sided_p(z: Span) -> Span:
    """Return the span of the two-sided p-value for an absolute z that may have been rounded."""
    z = z.widened(CARRIED)
    return Span(2 * special.ndtr(-z.high), 2 * special.ndtr(-z.low))


def _holm(
    entries: list[PrintedValue], ranking: Ranking | None, n: int, control: str, unprinted: Sequence[Span] = ()
) -> Allowed:
    """Return what the ranks and the other printed results allow for each value in a table of Holm's test.

    A z may have either sign, and a p-value may be one-sided or already adjusted. The result is empty if some
    comparison has no ranks, z or p-value to start from. `unprinted` holds the p-values of any further
    comparisons that count in the adjustment.
    """
    rows = [
        {one.statistic: one for one in row} for row in grouped(entries, lambda one: one.algorithm).values()
    ]
    expected: list[dict[str, list[Span]]] = []
    unadjusted = []
    for row in rows:
        from_ranks = _z_from_ranks(first(row).algorithm, ranking, n, control)
        printed = [row["holm_z"].span.times(math.copysign(1, row["holm_z"].value))] if "holm_z" in row else []
        p = [_two_sided_p(z) for z in from_ranks + printed]
        if not p and "holm_p" not in row:
            return {}
        unadjusted.append(p[-1] if p else row["holm_p"].span)
        expected.append(
            {
                "holm_z": from_ranks + [span.times(-1) for span in from_ranks],
                "holm_p": p + [span.times(0.5) for span in p],
            }
        )

    thresholds = sorted(row["holm_threshold"].span for row in rows if "holm_threshold" in row)
    alphas = list(ALPHAS)
    if thresholds and not unprinted:
        alphas = [alpha for alpha in alphas if math.isclose(alpha, thresholds[-1].middle)]
    if thresholds and not ranking:  # Only the smallest threshold then shows how many comparisons counted.
        alphas = [alpha for alpha in alphas if thresholds[0].times(len(rows)).meets(Span(alpha, alpha))]
    has_all_thresholds = len(thresholds) == len(rows) and bool(alphas)
    whole_family = len(rows) + 1 == len(ranking.spans) if ranking else has_all_thresholds
    family = [*unadjusted, *unprinted]
    lows, highs = (adjust.holm(np.clip(ends, 0, 1))[: len(rows)] for ends in zip(*family, strict=True))
    allowed: Allowed = {}
    for row, spans, p_value, adjusted in zip(rows, expected, unadjusted, map(Span, lows, highs), strict=True):
        # Holm's multiplier is the place of a p-value counted from the largest, which rounding may leave open.
        first_place = 1 + len([other for other in family if other.low > p_value.high])
        last_place = len([other for other in family if other.high >= p_value.low])
        adjustments = [adjusted, adjusted.times(0.5), p_value.times(last_place)]
        if spans["holm_p"]:
            spans["holm_p"] += adjustments
        if not whole_family:  # Comparisons that are not printed may have counted in the adjustment.
            adjustments.append(Span(p_value.low, math.inf))
        spans["holm_threshold"] = [Span(alpha / last_place, alpha / first_place) for alpha in alphas]
        spans["holm_adjusted"] = adjustments + spans["holm_threshold"]  # A column 'Holm' may hold either.
        decisive = row["holm_p"].span.times(last_place) if "holm_p" in row else adjusted.times(0.5)
        spans["holm_reject"] = _decisions([adjusted, decisive], alphas) if whole_family else []
        allowed |= {entry: spans[name] for name, entry in row.items()}
    return allowed


def _rankings_for(test: PrintedValue, audit: Audit, printed: list[Ranking]) -> list[Ranking]:
    """Return the rankings that a test may be based on, preferring printed mean ranks in its own table.

    A test on a single dataset ranks that dataset's runs, so its ranks cannot be computed from the printed
    means.
    """
    options = [one for one in printed if test.quantity in ("", one.example.quantity)]
    options = [one for one in options if test.dataset in ("", one.example.dataset)]
    is_on_one_dataset = test.dataset and any(
        first(summary).dataset == test.dataset for summary in audit.summaries
    )
    if not options and not is_on_one_dataset:
        return list(rankable(audit.printed_values, test))
    return [one for one in options if one.example.table == test.table] or options


def _mainly_the_adjustment_differs(allowed: Allowed) -> bool:
    """Return whether some results of the adjustment are wrong, while at most one z or unadjusted p is."""
    wrong = _misses(allowed)
    unadjusted = [entry for entry in wrong if entry.statistic in ("holm_z", "holm_p")]
    return len(unadjusted) <= 1 and len(wrong) > len(unadjusted)


def _attempts(
    entries: list[PrintedValue], rankings: list[Ranking]
) -> Iterator[tuple[Allowed, Tested | None]]:
    """Yield the allowed values for each ranking, number of datasets and control that the tests may use."""
    is_holm = entries[0].statistic in HOLM
    named = {plain_name(name) for entry in entries for name in versus(entry.algorithm)}
    for ranking in rankings:
        absent = [name for name in ranking.spans if name not in named] or list(ranking.spans)
        controls = sorted(absent, key=lambda name: ranking.spans[name].middle)[: 3 if is_holm else 1]
        counts = [len(ranking.rows)] if len(ranking.rows) > 1 else range(2, MOST_DATASETS + 1)
        for n, control in product(counts, controls):
            allowed = _holm(entries, ranking, n, control) if is_holm else _omnibus(entries, ranking, n)
            yield allowed, Tested(entries, ranking, control)
            if is_holm and _mainly_the_adjustment_differs(allowed):
                # If the control was picked by its rank, the adjustment is over all pairs.
                pairs = combinations(sorted(ranking.spans.keys() - {control}), 2)
                others = [_two_sided_p(_z(ranking, n, *pair)) for pair in pairs]
                yield _holm(entries, ranking, n, control, others), Tested(entries, ranking, control)
    if is_holm and not rankings:
        yield _holm(entries, None, 0, ""), None


def check_tests(audit: Audit, printed: list[Ranking]) -> list[Tested]:
    """Check the printed tests, and return each group of them that could be matched with a ranking.

    A group is checked with the ranking, number of datasets and control that agree with it best.
    """
    found = []
    tests = (one for one in audit.printed_values if one.statistic in (*OMNIBUS, *HOLM))
    groups = grouped(tests, lambda one: (one.table, one.quantity, one.dataset, one.statistic in HOLM))
    for entries in groups.values():
        attempts = _attempts(entries, _rankings_for(entries[0], audit, printed))
        allowed, tested = min(attempts, key=lambda attempt: len(_misses(attempt[0])), default=({}, None))
        is_inferred = tested and not audit.paper.protocol and tested.ranking.example.table != entries[0].table
        is_inferred = is_inferred or (tested and len(tested.ranking.rows) == 1)
        if is_inferred and audit.paper.tables and len(_misses(allowed)) > 2:
            audit.note("Assumed", f"The tests in Table {entries[0].table} are on ranks that were not read.")
            continue
        _report(audit, {entry: spans for entry, spans in allowed.items() if spans}, tested)
        if tested:
            found.append(tested)
    return found


def _report(audit: Audit, allowed: Allowed, tested: Tested | None) -> None:
    """Store the recomputed values of a group of tests, and add one fault for those that disagree.

    If the ranks are in another table, we only infer that the tests refer to them. The fault is then only
    suspect, unless the paper's protocol is known.
    """
    audit.checked("Friedman, Iman-Davenport and Holm against the ranks", allowed)
    for entry, spans in allowed.items():
        entry.extra["recomputed"] = round(spans[0].middle, 12)
    if not (wrong := _misses(allowed)):
        return
    basis, verdict = "the printed values beside them", IN_CONFLICT
    if tested:
        source = tested.ranking
        basis = f"the {'ranks' if source.printed else 'means'} of Table {source.example.table}"
        if not source.rows:
            basis += f", for any number of datasets up to {MOST_DATASETS} and with no correction for ties"
        beside = source.rows and source.printed and source.example.table == wrong[0].table
        verdict = IN_CONFLICT if beside or audit.paper.protocol else SUSPECT
    given = listed(
        (f"{one.algorithm} {one} ({_expected_phrase(one, allowed[one][0])})".strip() for one in wrong), 4
    )
    audit.add_fault("tests", verdict, wrong, f"these do not follow from {basis}: {given}")


def _expected_phrase(entry: PrintedValue, span: Span) -> str:
    """Return a clause that says what a printed test result should have been."""
    if entry.statistic.endswith("_reject"):
        return "the p-value implies the opposite"
    return f"we get {span.middle:.5g}"
