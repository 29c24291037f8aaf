"""How often the audit is right: half of each cell's committed runs, printed, against the other half."""

from collections import Counter
from pathlib import Path

from metabench.importers import loading as results
from metabench.analysis.summary import samples
from metabench.audit.feasibility import STATISTICS, check, span
from metabench.audit.figure import REPRODUCED
from metabench.audit.verdicts import describe, judge_summary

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
"""For each experiment: the decimals that its paper prints, and the statistics of each column."""


def calibrate(name: str) -> Counter[str]:
    usual, columns = PRINTED[name]
    runs, counts = results.load(RESULTS / name).runs, Counter[str]()
    for column, statistics in columns.items():
        decimals = 2 if column in ("k", "error") else usual
        for values in samples(runs, column).values():
            halves = values[: len(values) // 2], values[len(values) // 2 :]
            shift = max(5 * halves[0].std(ddof=1), 5 * halves[1].std(ddof=1), 10 * 10.0**-decimals)
            for ours, theirs in (halves, halves[::-1]):
                true = describe(theirs)
                for moved in (0, shift, -shift):
                    figures = true | {"mean": true["mean"] + moved}
                    printed = {one: span(f"{figures[one]:.{decimals}f}") for one in statistics}
                    found = judge_summary(printed, ours, len(theirs), step=column == "k")
                    if moved:
                        counts.update(moved=1, missed=found["mean"].verdict == REPRODUCED)
                    else:
                        agree = sum(one.verdict == REPRODUCED for one in found.values())
                        accused = check(printed, len(theirs), "lower") is not None
                        counts.update(figures=len(found), reproduced=agree, accused=accused)
    return counts


if __name__ == "__main__":
    print("| Experiment | Figures reproduced | Falsely accused | Moved means reproduced |\n|---|--:|--:|--:|")
    for name in PRINTED:
        n = calibrate(name)
        share = f"{n['reproduced']} of {n['figures']} ({n['reproduced'] / n['figures']:.1%})"
        print(f"| `{name}` | {share} | {n['accused']:d} | {n['missed']:d} of {n['moved']:,} |")
