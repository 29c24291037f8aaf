"""Check printed results on benchmark functions against the lowest value that each function has."""

import math

from metabench.audit.feasibility import NOISE
from metabench.audit.paper import Audit
from metabench.audit.printed_value import IMPOSSIBLE, IN_CONFLICT, SUSPECT, Summary, first, levels
from metabench.audit.summaries import entry_of, std_span
from metabench.core.phrases import listed
from metabench.records.observations import Function
from metabench.records.tolerances import NEAR_ZERO


def check_optima(audit: Audit) -> None:
    """Check that no result is below its function's optimum, and that each std suits a mean so near to it."""
    faulty = audit.faulty(IMPOSSIBLE, IN_CONFLICT, SUSPECT)
    for summary in audit.summaries:
        function = first(summary).function
        if not function or function.floor is None or not levels(summary):
            continue
        audit.checked("the optima of benchmark functions", summary.values())
        if not _check_levels(audit, summary, function, function.floor) and faulty.isdisjoint(
            summary.values()
        ):
            _check_std(audit, summary, function, function.floor)


def _add(
    audit: Audit, rule: str, verdict: str, summary: Summary, clause: str, *, needs_runs: bool = False
) -> None:
    """Add a fault in some of a summary's values, which is only suspect if its function was inferred."""
    function = first(summary).function
    if function and function.assumed:
        verdict, clause = SUSPECT, f"if {function.assumed}, {clause}"
    audit.add_fault(rule, verdict, summary.values(), clause, needs_runs=needs_runs)


def _floor_phrase(function: Function, floor: float) -> str:
    """Return a clause that says how low a result can be."""
    return (
        "an error is never negative"
        if function.holds == "errors" and not floor
        else f"the optimum is {floor:.5g}"
    )


def _check_levels(audit: Audit, summary: Summary, function: Function, floor: float) -> bool:
    """Check the best, worst, mean and median against the floor, and return whether a fault was added."""
    # The arithmetic of a function may go a little below its optimum.
    least = floor - max(NEAR_ZERO, NOISE * abs(floor))
    below = {entry.statistic: entry for entry in levels(summary) if entry.span.high < least}
    if below:
        clause = f"{listed(below.values())} cannot be true: {_floor_phrase(function, floor)}"
        _add(audit, "below_optimum", IMPOSSIBLE, below, clause)
    return bool(below)


def _check_std(audit: Audit, summary: Summary, function: Function, floor: float) -> None:
    """Check that std <= sqrt(n) * (mean - floor), which is reached when all runs but one are at the floor."""
    std, runs = std_span(summary), first(summary).runs
    if not std or not runs or "mean" not in summary:
        return
    mean = summary["mean"]
    excess = max(mean.span.high - floor, 0.0) + NOISE * abs(floor)
    if mean.value <= floor:
        excess += NEAR_ZERO  # Many papers print a smaller error as 0.
    largest = math.sqrt(runs) * excess * (1 + NOISE)
    if std.low > largest:
        both = {"mean": mean, "std": entry_of(summary, "std")}
        clause = (
            f"{listed(both.values())} cannot both be true: no run is below {floor:.5g}, so the std of "
            f"{runs} runs with this mean is at most {largest:.3g}"
        )
        _add(audit, "std_near_optimum", IN_CONFLICT, both, clause, needs_runs=True)
