"""The rows of each table of tests, for one dataset or one group of datasets. Lower values are better."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from metabench.analysis import adjust, pairs, ranking
from metabench.analysis.ties import TOLERANCE

Row = dict[str, Any]
Rows = dict[str, list[Row]]
"""Rows by the name of their table."""

_VALUES_AT_ONCE = 500_000


class Question(NamedTuple):
    """The comparison to make: which competitors differ from the control, and at what level."""

    control: str
    picked: bool = False
    """The results chose the control, so any pair might have been tested, and the family is all pairs."""
    alpha: float = 0.05
    tolerance: float = TOLERANCE


def _family(names: Sequence[str], question: Question) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices of the pairs to correct over. The control's pairs come first."""
    k, control = len(names), list(names).index(question.control)
    order = np.array([control, *range(control), *range(control + 1, k)])
    first, second = order[np.array(np.triu_indices(k, 1))]
    return (first, second) if question.picked else (first[: k - 1], second[: k - 1])


def _against_competitors(
    test: Callable, names: list[str], values: np.ndarray, question: Question
) -> list[Row]:
    """Make one of Wilcoxon's tests with Holm's correction. `values` has a row for each name."""
    first, second = _family(names, question)
    tests, size = [], 1 + _VALUES_AT_ONCE // values.shape[1]
    for start in range(0, len(first), size):
        part = slice(start, start + size)
        tests += test(values[first[part]], values[second[part]], question.tolerance)
    adjusted = adjust.holm(np.array([found.p_value for found in tests]))
    return [
        {"algorithm": names[second[i]], **tests[i]._asdict(), "p_adjusted": adjusted[i]}
        for i in range(len(names) - 1)
    ]


def rank_sums(runs: dict[str, np.ndarray], question: Question) -> list[Row]:
    """Test the control against each competitor on one dataset, where both have two or more runs."""
    names = [name for name, values in runs.items() if values.size > 1]
    if question.control not in names:
        return []
    padded = np.full((len(names), max(runs[name].size for name in names)), np.nan)
    for place, name in enumerate(names):
        padded[place, : runs[name].size] = runs[name]
    rows = _against_competitors(pairs.rank_sums, names, padded, question)
    for row in rows:
        direction = "win" if row["a12"] > 0.5 else "loss"
        row["outcome"] = direction if row["p_adjusted"] <= question.alpha else "tie"
        row["effect"] = pairs.magnitude(row["a12"])
    return rows


def smallest_p(runs: int, algorithms: int, picked: bool) -> float:
    """Return the adjusted rank-sum p-value of two algorithms whose runs never overlap."""
    family = algorithms * (algorithms - 1) // 2 if picked else algorithms - 1
    return family * pairs.rank_sum(np.arange(runs), np.arange(runs, 2 * runs), 0).p_value


def too_few_runs(runs: int, names: list[str], question: Question) -> list[str]:
    """Return a note if not even runs that never overlap could differ significantly."""
    if smallest_p(runs, len(names), question.picked) <= question.alpha:
        return []
    family = len(_family(names, question)[0])
    among = f", once it is corrected for {family} pairs" if family > 1 else ""
    return [f"{runs} runs are too few for the rank-sum test to show even a clear difference{among}."]


def tally(ranks: pd.DataFrame, tests: dict[tuple[str, str], Row], question: Question) -> list[Row]:
    """Count the control's wins, ties and losses against each competitor, by rank-sum test and by mean.

    `tests` are by dataset and competitor. Each dataset has its own chance of a false win or loss, so a sure
    one is also corrected for the number of datasets.
    """
    columns = dict(zip(ranks.columns, ranks.to_numpy().T, strict=True))
    datasets, ours, rows = ranks.index.tolist(), columns.pop(question.control), []
    for name, theirs in columns.items():
        tested = [tests[dataset, name] for dataset in datasets if (dataset, name) in tests]
        outcomes = [test["outcome"] for test in tested]
        sure = [test["outcome"] for test in tested if test["p_adjusted"] * len(datasets) <= question.alpha]
        by_test = {
            "wins": outcomes.count("win"),
            "ties": outcomes.count("tie"),
            "losses": outcomes.count("loss"),
            "sure_wins": sure.count("win"),
            "sure_losses": sure.count("loss"),
        }
        by_mean = {
            "mean_wins": int(np.sum(ours < theirs)),
            "mean_ties": int(np.sum(ours == theirs)),
            "mean_losses": int(np.sum(ours > theirs)),
        }
        rows.append({"algorithm": name, **(by_test if tested else dict.fromkeys(by_test)), **by_mean})
    return rows


def _records(**columns: Any) -> list[Row]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def over_datasets(table: pd.DataFrame, means: pd.DataFrame, question: Question) -> Rows:
    """Make the tests that a complete table of ranks allows. Those on `means` leave out infinite rows."""
    by_dataset, names, alpha = table.to_numpy(), table.columns.tolist(), question.alpha
    n, k = by_dataset.shape
    values = means.to_numpy()[np.isfinite(means.to_numpy()).all(axis=1)]
    mean_ranks = by_dataset.mean(axis=0)
    ranks = {"algorithm": names, "mean_rank": mean_ranks, "datasets": [n] * k}
    rows: Rows = {}
    if len(values) > 1:
        tests = _against_competitors(pairs.signed_ranks, names, values.T, question)
        rows["signed_rank"] = [test | {"reject": test["p_adjusted"] <= alpha} for test in tests]
    if n > 1 and k > 2:

        def verdicts(**tests: ranking.Omnibus) -> list[Row]:
            return [{"test": name, **t._asdict(), "reject": t.p_value <= alpha} for name, t in tests.items()]

        friedman, iman_davenport = ranking.corrected_for_ties(by_dataset)
        rows["friedman"] = verdicts(friedman=friedman, iman_davenport=iman_davenport)
        rows["holm"] = _against_control(names, mean_ranks, n, question)
        rows["all_pairs"] = _all_pairs(names, mean_ranks, n, alpha)
        ranks["critical_difference"] = [ranking.critical_difference(k, n, alpha)] * k
        if len(values) > 1:
            ranks["aligned_rank"], aligned = ranking.aligned(values, question.tolerance)
            ranks["quade_rank"], quade = ranking.quade(values, question.tolerance)
            rows["omnibus"] = verdicts(aligned_ranks=aligned, quade=quade)
    return rows | {"ranks": _records(**ranks)}


def _against_control(names: list[str], mean_ranks: np.ndarray, n: int, question: Question) -> list[Row]:
    """Make Holm's and Finner's post-hoc tests of the mean ranks, the most distant competitor first."""
    first, second = _family(names, question)
    differences = mean_ranks[second] - mean_ranks[first]
    order = np.argsort(-np.abs(differences).round(12), kind="stable")
    z, p = ranking.z_test(differences[order], len(names), n)
    holm, finner, rows = adjust.holm(p), adjust.finner(p), []
    for step in np.flatnonzero(order < len(names) - 1):
        competitor, difference = names[second[order[step]]], differences[order[step]]
        ahead = question.control if difference > 0 else competitor
        rows.append(
            {
                "algorithm": competitor,
                "z": z[step],
                "p_value": p[step],
                "threshold": question.alpha / (len(p) - step),
                "p_adjusted": holm[step],
                "reject": holm[step] <= question.alpha,
                "better": ahead if difference else "",
                "p_finner": finner[step],
            }
        )
    return rows


def _all_pairs(names: list[str], mean_ranks: np.ndarray, n: int, alpha: float) -> list[Row]:
    """Test all pairs of mean ranks.

    `algorithm` is the better of a pair, and `reject` is Shaffer's decision.
    """
    k = len(names)
    first, second = np.argsort(mean_ranks, kind="stable")[np.array(np.triu_indices(k, 1))]
    z, p = ranking.z_test(mean_ranks[second] - mean_ranks[first], k, n)
    shaffer = adjust.shaffer(p, k)
    rows = _records(
        algorithm=[names[place] for place in first],
        other=[names[place] for place in second],
        z=z,
        p_value=p,
        p_nemenyi=ranking.nemenyi(z, k),
        p_holm=adjust.holm(p),
        p_shaffer=shaffer,
        reject=shaffer <= alpha,
    )
    return sorted(rows, key=lambda row: row["p_value"])
