"""Measure how often the audit is right, by judging half of the committed runs against the other half."""

from collections import Counter
from pathlib import Path

import numpy as np

from metabench.analysis.summary import samples
from metabench.audit.feasibility import STATISTICS, check, span
from metabench.audit.printed_value import REPRODUCED
from metabench.audit.verdicts import describe, judge_summary
from metabench.importers import loading as results

RESULTS = Path(__file__).parent.parent / "results"
PRINTED = {
    "mfo_paper": (6, {"value": STATISTICS}),
    "firefly_paper": (4, {"value": STATISTICS}),
    "autotlbo_paper": (
        4,
        {"error": ("best", "worst", "mean")}
        | dict.fromkeys(("k", "ari", "ri", "mirkin", "hubert", "sil2", "db"), ("mean",)),
    ),
}
"""For each experiment, this gives the decimals that its paper prints and the statistics of each column."""


def calibrate(name: str) -> Counter[str]:
    """Count the audit's verdicts on correct and on shifted values, over all cells of one experiment."""
    usual, columns = PRINTED[name]
    runs, counts = results.load(RESULTS / name).runs, Counter[str]()
    for column, statistics in columns.items():
        decimals = 2 if column in ("k", "error") else usual
        step = 1 if column == "k" else 0
        for values in samples(runs, column).values():
            first, second = values[: len(values) // 2], values[len(values) // 2 :]
            counts += judge_half(first, second, statistics, decimals, step)
            counts += judge_half(second, first, statistics, decimals, step)
    return counts


def judge_half(
    ours: np.ndarray, theirs: np.ndarray, statistics: tuple[str, ...], decimals: int, step: int
) -> Counter[str]:
    """Judge the rounded statistics of `theirs` against `ours`, as they are and with the mean shifted."""
    counts, true = Counter[str](), describe(theirs)
    shift = max(5 * ours.std(ddof=1), 5 * theirs.std(ddof=1), 10 * 10.0**-decimals)
    for moved in (0, shift, -shift):
        reported = true | {"mean": true["mean"] + moved}
        printed = {name: span(f"{reported[name]:.{decimals}f}") for name in statistics}
        found = judge_summary(printed, ours, len(theirs), step=step)
        reproduced = [name for name in found if found[name].verdict == REPRODUCED]
        if moved:
            counts["moved"] += 1
            if "mean" in reproduced:
                counts["missed"] += 1
        else:
            counts.update(reported=len(found), reproduced=len(reproduced))
            if check(printed, len(theirs), "lower"):
                counts["flagged"] += 1
    return counts


if __name__ == "__main__":
    print("| Experiment | Values reproduced | False alarms | Moved means reproduced |\n|---|--:|--:|--:|")
    for name in PRINTED:
        n = calibrate(name)
        fraction = f"{n['reproduced']} of {n['reported']} ({n['reproduced'] / n['reported']:.1%})"
        print(f"| `{name}` | {fraction} | {n['flagged']:d} | {n['missed']:d} of {n['moved']:,} |")
