"""How often each family of tests claims a difference among identical algorithms, at alpha 0.05.

python benchmarks/false_findings.py [TRIALS]

It exits with 1 if a rate is more than three standard errors above 5%.
"""

import sys
from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
from common import show

from metabench.analysis import significance
from metabench.analysis.ranking import ranks_by_dataset
from metabench.analysis.ties import TOLERANCE

ALPHA = 0.05
RUNS = 20
ALGORITHMS = (6, 12, 19)
DATASETS = (4, 30)
AT_OPTIMUM = (0.0, 0.97)
"""The share of runs that end at the optimum, but for rounding noise. At 0.97, half of the means tie."""


def experiment(rng: np.random.Generator, datasets: int, algorithms: int, at_optimum: float) -> np.ndarray:
    """values[dataset, algorithm, run], skewed as optimisers' results are, on scales from 1 to 10,000."""
    shape = (datasets, algorithms, RUNS)
    excess = 0.05 * rng.lognormal(size=shape) * (rng.random(shape) >= at_optimum)
    return 10 ** rng.uniform(0, 4, (datasets, 1, 1)) * (1 + excess + 1e-11 * rng.random(shape))


def findings(values: np.ndarray, picked: bool) -> dict[str, float]:
    """Return whether each family claims anything.

    For rank-sum, the share of the datasets on which it does.
    """
    means = pd.DataFrame(values.mean(axis=2)).rename(index=str, columns=str)
    names = means.columns.tolist()
    ranks = pd.DataFrame(ranks_by_dataset(means.to_numpy(), TOLERANCE), means.index, names)
    question = significance.Question(ranks.sum().idxmin() if picked else names[0], picked, ALPHA)
    tests = {
        (str(dataset), test["algorithm"]): test
        for dataset, runs in enumerate(values)
        for test in significance.rank_sums(dict(zip(names, runs, strict=True)), question)
    }
    rows, tally = (
        significance.over_datasets(ranks, means, question),
        significance.tally(ranks, tests, question),
    )
    decided = {dataset for (dataset, _), test in tests.items() if test["outcome"] != "tie"}

    def rejects(table: str, column: str) -> bool:
        return any(row[column] <= ALPHA for row in rows[table])

    return {
        "Friedman with Iman-Davenport": all(row["reject"] for row in rows["friedman"]),
        "Aligned ranks": rows["omnibus"][0]["reject"],
        "Quade": rows["omnibus"][1]["reject"],
        "All pairs, Nemenyi": rejects("all_pairs", "p_nemenyi"),
        "All pairs, Holm or Shaffer": rejects("all_pairs", "p_holm") or rejects("all_pairs", "p_shaffer"),
        "Holm": rejects("holm", "p_adjusted"),
        "Finner": rejects("holm", "p_finner"),
        "Signed-rank": rejects("signed_rank", "p_adjusted"),
        "Rank-sum, and so win/tie/loss, on one dataset": len(decided) / len(values),
        "Sure wins and losses in a group": any(row["sure_wins"] + row["sure_losses"] for row in tally),
    }


def main(trials: int = 1000) -> bool:
    rng, rates = np.random.default_rng(0), []
    for datasets, algorithms, at_optimum in product(DATASETS, ALGORITHMS, AT_OPTIMUM):
        counts: dict[bool, Counter] = {True: Counter(), False: Counter()}
        for _ in range(trials):
            values = experiment(rng, datasets, algorithms, at_optimum)
            for picked, count in counts.items():
                count.update({family: float(found) for family, found in findings(values, picked).items()})
        for picked, count in counts.items():
            rates += [(family, picked, datasets, 100 * total / trials) for family, total in count.items()]
    table = pd.DataFrame(rates, columns=["family", "picked", "datasets", "rate"])
    cases = list(product((True, False), DATASETS))
    heads = [f"{'Picked' if picked else 'Named'}, {datasets} sets" for picked, datasets in cases]
    lines = []
    for family, found in table.groupby("family", sort=False):
        means = found.groupby(["picked", "datasets"])["rate"].mean()
        lines.append([family, *(f"{means[case]:.1f}" for case in cases), f"{found['rate'].max():.1f}"])
    error = 100 * np.sqrt(ALPHA * (1 - ALPHA) / trials)
    title = f"False findings in %. Each setting has {trials:,} trials and a standard error of {error:.1f}."
    show(title, ["Family", *heads, "Worst setting"], lines)
    return table["rate"].max() <= 100 * ALPHA + 3 * error


if __name__ == "__main__":
    sys.exit(0 if main(*map(int, sys.argv[1:])) else 1)
