"""Check printed p-values against the number of runs, and the rank sums of Wilcoxon signed-rank tests."""

import math

from scipy import special

from metabench.audit.feasibility import Span
from metabench.audit.paper import Audit
from metabench.audit.printed_value import IMPOSSIBLE, SUSPECT, PrintedValue
from metabench.core.groups import grouped
from metabench.records.observations import GROUP_SUFFIX, PAIR_P


def smallest_p(test: str, runs: int) -> float:
    """Return the smallest p-value that a Wilcoxon signed-rank or rank-sum test can give with `runs` runs.

    It is one-sided. It comes from the exact distribution, or from the normal approximation with the most
    favourable ties, whichever gives less.
    """
    if test == "signed_rank_p":
        return min(0.5**runs, special.ndtr(-math.sqrt(runs)))
    exact = math.exp(2 * math.lgamma(runs + 1) - math.lgamma(2 * runs + 1))
    return min(exact, special.ndtr(-math.sqrt(2 * runs - 1)))


def check_pairs(audit: Audit) -> None:
    """Check that each p-value is possible, and that each R+ and R- add up to a sum of ranks."""
    for entry in audit.printed_values:
        if entry.statistic in (*PAIR_P, "friedman_p", "iman_davenport_p"):
            _p_value(audit, entry)
    sums = (one for one in audit.printed_values if one.statistic in ("r_plus", "r_minus"))
    pairs = [
        pair for pair in grouped(sums, lambda one: (one.table, one.summary_key)).values() if len(pair) == 2
    ]
    for table in grouped(pairs, lambda pair: pair[0].table).values():
        wrong = [pair for pair in table if not _is_triangular(sum(one.value for one in pair))]
        if len(wrong) > max(1, len(table) / 2):  # Zero differences were then ranked before they were dropped.
            continue
        audit.checked("signed-rank sums", (one for pair in table for one in pair))
        for pair in wrong:
            total = sum(one.value for one in pair)
            clause = f"R+ and R- sum to {total:g}, which is not 1 + 2 + ... + n for any number of pairs"
            audit.add_fault("rank_sum", SUSPECT, pair, clause)


def _is_triangular(total: float) -> bool:
    """Return whether a total equals 1 + 2 + ... + n for some n, in which case 8 total + 1 is a square."""
    return total >= 0 and math.sqrt(8 * round(total, 6) + 1).is_integer()


def _p_value(audit: Audit, entry: PrintedValue) -> None:
    """Check that a p-value lies from 0 to 1, and is not too small for the number of runs."""
    audit.checked("p-values against their range and the number of runs", [entry])
    if not entry.span.meets(Span(0, 1)):
        audit.add_fault("range", IMPOSSIBLE, [entry], f"{entry} cannot be true: a p-value lies from 0 to 1")
        return
    is_over_runs = entry.dataset and not entry.dataset.endswith(GROUP_SUFFIX)
    if entry.statistic not in PAIR_P or not entry.runs or not is_over_runs or entry.value <= 0:
        return
    least = smallest_p(entry.statistic, entry.runs)
    if entry.span.high >= least * (1 - 1e-6):
        return
    clause = f"{entry} cannot be true: with {entry.runs} runs each, p is at least {least:.3g}"
    if entry.statistic == "p":
        audit.add_fault("smallest_p", SUSPECT, [entry], f"if the test is Wilcoxon's, {clause}")
    else:
        audit.add_fault("smallest_p", IMPOSSIBLE, [entry], clause, needs_runs=True)
