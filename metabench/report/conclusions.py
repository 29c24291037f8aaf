"""What the tests conclude, in plain sentences."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from metabench.analysis.compare import ALL, listing
from metabench.analysis.ties import snap
from metabench.report.cell_tables import unequal_evaluations
from metabench.report.significance_tables import win_tie_loss
from metabench.report.table import fixed, p_value
from metabench.report.view import View, count


def headline(view: View) -> str:
    """The verdict over all datasets."""
    if len(view.algorithms) == 1:
        return f"Only {view.algorithm(view.algorithms[0])} was run, so nothing is ranked."
    return _group(view, ALL) if view.groups else "Nothing is ranked."


def conclusions(view: View) -> list[str]:
    """The headline first."""
    groups = [g for g in view.groups if g != ALL and len(view.rows("signed_rank", g))]
    return [headline(view), *(_group(view, group) for group in groups), *_tally(view), *_context(view)]


def _group(view: View, group: str) -> str:
    ranks = view.rows("ranks", group)
    n, lowest = ranks["datasets"].iloc[0], ranks["mean_rank"].min()
    leaders = [view.algorithm(name) for name in ranks["algorithm"][ranks["mean_rank"] == lowest]]
    leads = f"{listing(leaders)} {'has' if len(leaders) == 1 else 'share'} the best mean"
    if n == 1:
        dataset = view.grid("mean")[ranks["algorithm"]].dropna().index[0]
        tests = view.rows("wilcoxon").query("dataset == @dataset")
        verdict = _versus(view, "the rank-sum test", tests, tests["outcome"] != "tie", tests["a12"] > 0.5)
        return f"On {view.dataset(dataset)}, {leads}. {verdict}".strip()
    where = (
        f"the {n} {view.group(group)} datasets"
        if group != ALL
        else f"{n} datasets{view.signs(view.datasets)}"
    )
    opening = f"Over {where}, {leads} rank ({lowest:.2f})."
    omnibus = view.rows("friedman", group)
    if omnibus.empty:
        tests = view.rows("signed_rank", group)
        ahead = tests["r_plus"] > tests["r_minus"]
        return f"{opening} {_versus(view, 'the signed-rank test', tests, tests['reject'], ahead)}".strip()
    friedman, iman = ("p < 0.001" if p < 0.001 else f"p = {p_value(p)}" for p in omnibus["p_value"])
    if not omnibus["reject"].any():
        return f"{opening} The Friedman test does not show that the algorithms differ ({friedman})."
    if not omnibus["reject"].all():
        return (
            f"{opening} The Friedman ({friedman}) and Iman-Davenport ({iman}) tests disagree, "
            "so a difference is not established."
        )
    tests = view.rows("holm", group)
    verdict = _versus(view, "Holm's test", tests, tests["reject"], tests["better"] == view.control)
    return f"{opening} The algorithms differ (Friedman {friedman}). {verdict}"


def _versus(view: View, test: str, tests: pd.DataFrame, differs: pd.Series, ahead: pd.Series) -> str:
    parts = [
        f"{phrase} {listing(map(view.algorithm, tests['algorithm'][which]))}"
        for phrase, which in (
            ("is better than", differs & ahead),
            ("is worse than", differs & ~ahead),
            ("is not shown to differ from", ~differs),
        )
        if which.any()
    ]
    return f"By {test}, {view.algorithm(view.control)} {'; it '.join(parts)}." if parts else ""


def _tally(view: View) -> Iterator[str]:
    tally = view.rows("win_tie_loss", ALL)
    if len(tally):
        prefix, basis = ("", "the rank-sum test") if tally["wins"].notna().all() else ("mean_", "mean")
        counts = (
            f"{win_tie_loss(row, prefix)} against {view.algorithm(row.algorithm)}"
            for row in tally.itertuples()
        )
        yield f"Win/tie/loss of {view.algorithm(view.control)} by {basis}: {', '.join(counts)}."


def _context(view: View) -> Iterator[str]:
    gaps = view.grid("gap").dropna(how="all", axis="columns").dropna()
    mean_gaps = gaps.mean()
    if np.isfinite(mean_gaps.min()):
        closest = mean_gaps.index[snap(1 + mean_gaps.to_numpy()) == 1 + mean_gaps.min()]
        reached = view.grid("reached").loc[gaps.index, closest].to_numpy().mean()
        yield (
            f"Closest to the best known on {count(len(gaps), 'dataset')}: "
            f"{listing(map(view.algorithm, closest))}, with a mean gap of "
            f"{fixed(100 * mean_gaps.min(), 2)}%, reaching it in {reached:.0%} of runs."
        )
    for cell in view.summary[view.summary["beats_record"]].itertuples():
        yield (
            f"New record: {view.algorithm(cell.algorithm)} reached {cell.best:.12g} on "
            f"{view.dataset(cell.dataset)}, below the best known {cell.best_known:.12g}."
        )
    counts = view.grid("mean_evaluations").dropna(how="all", axis="columns").dropna().mean()
    if unequal_evaluations(view) and counts.notna().any():
        fewest, most = (f"{counts[a]:,.0f} ({view.algorithm(a)})" for a in (counts.idxmin(), counts.idxmax()))
        yield f"The effort was unequal: a run took on average from {fewest} to {most} evaluations."
