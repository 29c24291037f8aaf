"""The rows of each table of tests, for one dataset or one group of datasets. Lower values are better."""

from typing import Any

import numpy as np
import pandas as pd

from metabench.analysis import adjust, pairs, ranking
from metabench.analysis.ties import snap_rows

Rows = dict[str, list[dict[str, Any]]]
"""Rows by the name of their table."""


def rank_sums(runs: dict[str, np.ndarray], control: str, alpha: float) -> list[dict[str, Any]]:
    tests = {
        name: pairs.rank_sum(runs[control], values)
        for name, values in runs.items()
        if name != control and min(values.size, runs[control].size) > 1
    }
    adjusted = adjust.holm(np.array([test.p_value for test in tests.values()]))
    return [
        {
            "algorithm": name,
            **test._asdict(),
            "p_adjusted": p,
            "outcome": "tie" if p > alpha else "win" if test.a12 > 0.5 else "loss",
            "effect": pairs.magnitude(test.a12),
        }
        for (name, test), p in zip(tests.items(), adjusted, strict=True)
    ]


def tally(table: pd.DataFrame, control: str, outcomes: dict[tuple[str, str], str]) -> list[dict[str, Any]]:
    means = dict(zip(table.columns, snap_rows(table.to_numpy()).T, strict=True))
    rows = []
    for name in table.columns.drop(control):
        tested = [outcomes[dataset, name] for dataset in table.index if (dataset, name) in outcomes]
        row: dict[str, Any] = {"algorithm": name}
        for column, outcome, holds in (
            ("wins", "win", np.less),
            ("ties", "tie", np.equal),
            ("losses", "loss", np.greater),
        ):
            row[column] = tested.count(outcome) if tested else None
            row[f"mean_{column}"] = int(holds(means[control], means[name]).sum())
        rows.append(row)
    return rows


def _records(**columns: Any) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def over_datasets(table: pd.DataFrame, control: str, alpha: float) -> Rows:
    """The tests that a complete table of means allows."""
    values, names = table.to_numpy(), table.columns.to_numpy()
    n, k = values.shape
    mean_ranks = ranking.ranks_by_dataset(values).mean(axis=0)
    ranks = {"algorithm": names, "mean_rank": mean_ranks, "datasets": [n] * k}
    rows: Rows = {}
    if n > 1:
        rivals = table.columns.drop(control)
        tests = [pairs.signed_rank(table[control].to_numpy(), table[name].to_numpy()) for name in rivals]
        adjusted = adjust.holm(np.array([test.p_value for test in tests]))
        rows["signed_rank"] = [
            {"algorithm": name, **test._asdict(), "p_adjusted": p, "reject": p <= alpha}
            for name, test, p in zip(rivals, tests, adjusted, strict=True)
        ]
    if n > 1 and k > 2:

        def verdicts(**tests: ranking.Omnibus) -> list[dict[str, Any]]:
            return [{"test": name, **t._asdict(), "reject": t.p_value <= alpha} for name, t in tests.items()]

        rows["friedman"] = verdicts(
            friedman=ranking.friedman(mean_ranks, n), iman_davenport=ranking.iman_davenport(mean_ranks, n)
        )
        rows["holm"] = _against_control(names, mean_ranks, n, control, alpha)
        rows["all_pairs"] = _all_pairs(names, mean_ranks, n, alpha)
        ranks["critical_difference"] = [ranking.critical_difference(k, n, alpha)] * k
        if np.isfinite(values).all():
            ranks["aligned_rank"], aligned = ranking.aligned(values)
            ranks["quade_rank"], quade = ranking.quade(values)
            rows["omnibus"] = verdicts(aligned_ranks=aligned, quade=quade)
    return rows | {"ranks": _records(**ranks)}


def _against_control(
    names: np.ndarray, mean_ranks: np.ndarray, n: int, control: str, alpha: float
) -> list[dict[str, Any]]:
    rivals, gaps = names[names != control], mean_ranks[names != control] - mean_ranks[names == control]
    order = np.argsort(-np.abs(gaps).round(12), kind="stable")
    rivals, gaps = rivals[order], gaps[order]
    z, p = ranking.z_test(gaps, len(names), n)
    adjusted = adjust.holm(p)
    return _records(
        algorithm=rivals,
        z=z,
        p_value=p,
        threshold=alpha / np.arange(len(p), 0, -1),
        p_adjusted=adjusted,
        reject=adjusted <= alpha,
        better=[
            control if gap > 0 else name if gap < 0 else "" for name, gap in zip(rivals, gaps, strict=True)
        ],
        p_finner=adjust.finner(p),
    )


def _all_pairs(names: np.ndarray, mean_ranks: np.ndarray, n: int, alpha: float) -> list[dict[str, Any]]:
    """`algorithm` is the better ranked of each pair, and `reject` is Shaffer's decision."""
    k = len(names)
    first, second = np.argsort(mean_ranks, kind="stable")[np.array(np.triu_indices(k, 1))]
    z, p = ranking.z_test(mean_ranks[second] - mean_ranks[first], k, n)
    shaffer = adjust.shaffer(p, k)
    rows = _records(
        algorithm=names[first],
        other=names[second],
        z=z,
        p_value=p,
        p_nemenyi=ranking.nemenyi(z, k),
        p_holm=adjust.holm(p),
        p_shaffer=shaffer,
        reject=shaffer <= alpha,
    )
    return sorted(rows, key=lambda row: row["p_value"])
