"""Printed tests of two algorithms: p-values against the number of runs, and signed-rank sums."""

import math

from scipy import special

from metabench.audit.feasibility import Span
from metabench.audit.figure import IMPOSSIBLE, PAIR_P, SUSPECT, PrintedFigure, grouped
from metabench.audit.paper import Audit


def smallest_p(test: str, runs: int) -> float:
    """One-sided, by the exact law or the normal one with every tie that helps, whichever is smaller."""
    if test == "signed_rank_p":
        return min(0.5**runs, special.ndtr(-math.sqrt(runs)))
    exact = math.exp(2 * math.lgamma(runs + 1) - math.lgamma(2 * runs + 1))
    return min(exact, special.ndtr(-math.sqrt(2 * runs - 1)))


def check_pairs(audit: Audit) -> None:
    for figure in audit.figures:
        if figure.statistic in (*PAIR_P, "friedman_p", "iman_davenport_p"):
            _p_value(audit, figure)
    sums = (one for one in audit.figures if one.statistic in ("r_plus", "r_minus"))
    for pair in grouped(sums, lambda one: (one.table, one.summary_key)).values():
        if len(pair) == 2:
            audit.checked("signed-rank sums", pair)
            total = sum(one.value for one in pair)
            if total < 0 or not math.sqrt(8 * round(total, 6) + 1).is_integer():
                clause = f"R+ and R- sum to {total:g}, which is not 1 + 2 + ... + n for any number of pairs"
                audit.accuse("rank_sum", SUSPECT, pair, clause)


def _p_value(audit: Audit, figure: PrintedFigure) -> None:
    audit.checked("p-values against their range and the number of runs", [figure])
    if not figure.span.meets(Span(0, 1)):
        audit.accuse("range", IMPOSSIBLE, [figure], f"{figure} cannot be true: a p-value lies from 0 to 1")
        return
    if figure.statistic not in PAIR_P or not figure.runs or not figure.dataset or figure.value <= 0:
        return
    least = smallest_p(figure.statistic, figure.runs)
    if figure.span.high >= least * (1 - 1e-6):
        return
    clause = f"{figure} cannot be true: with {figure.runs} runs each, p is at least {least:.3g}"
    if figure.statistic == "p":
        audit.accuse("smallest_p", SUSPECT, [figure], f"if the test is Wilcoxon's, {clause}")
    else:
        audit.accuse("smallest_p", IMPOSSIBLE, [figure], clause)
