"""From a table of runs to every summary and test."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from metabench.analysis import significance
from metabench.analysis.choices import find_control, find_measure
from metabench.analysis.directions import directions, is_ours
from metabench.analysis.significance import Question, Rows
from metabench.analysis.summary import Samples, not_comparable, samples, summarise
from metabench.analysis.ties import TOLERANCE
from metabench.core.errors import InputError
from metabench.core.limits import MAX_ALGORITHMS
from metabench.core.phrases import listing
from metabench.records.columns import ALL, CELL, MARKS
from metabench.records.measures import SCORES

COLUMNS = {
    "ranks": "group algorithm mean_rank aligned_rank quade_rank datasets critical_difference",
    "friedman": "group test statistic p_value reject",
    "holm": "group control algorithm z p_value threshold p_adjusted reject better p_finner",
    "wilcoxon": "dataset control algorithm p_value p_adjusted a12 outcome effect",
    "signed_rank": "group control algorithm r_plus r_minus p_value p_adjusted reject rank_biserial",
    "omnibus": "group test statistic p_value reject",
    "all_pairs": "group algorithm other z p_value p_nemenyi p_holm p_shaffer reject",
    "win_tie_loss": "group control algorithm wins ties losses mean_wins mean_ties mean_losses "
    "sure_wins sure_losses",
}
"""The tables of tests. Each also starts with `objective` and ends with the marks."""


@dataclass(frozen=True)
class Comparison:
    """The summary and the significance tests of some runs, each as a data frame.

    Wins, `outcome`, `a12` and `r_plus` are all seen from the control's side.
    """

    measure: str
    directions: dict[str, bool | None]
    """By objective, whether higher is better. None if neither way is; then there is only the summary."""
    alpha: float
    tolerance: float
    """Values this close, relative to the larger, are a tie."""
    controls: dict[str, str]
    """By objective."""
    picked: dict[str, bool]
    """By objective: the control was not named but is the best ranked, so p is corrected over all pairs."""
    notes: dict[str, list[str]]
    """By objective: what was left out, and why a test did not run."""
    summary: pd.DataFrame
    ranks: pd.DataFrame
    friedman: pd.DataFrame
    holm: pd.DataFrame
    wilcoxon: pd.DataFrame
    signed_rank: pd.DataFrame
    omnibus: pd.DataFrame
    all_pairs: pd.DataFrame
    win_tie_loss: pd.DataFrame
    ablations: dict[str, "Comparison"] = field(default_factory=dict)
    """By an algorithm's label, its comparison with its ablations, which the tables above leave out."""

    @property
    def maximise(self) -> bool | None:
        """Return whether higher is better for all objectives. None if they differ, or neither way is."""
        ways = set(self.directions.values())
        return ways.pop() if len(ways) == 1 else None


def with_defaults(runs: pd.DataFrame) -> pd.DataFrame:
    """Add the columns `objective` and `group` to runs that lack them."""
    defaults = {"objective": "value", "group": ALL}
    return runs.assign(**{name: value for name, value in defaults.items() if name not in runs})


def compare_runs(
    runs: pd.DataFrame,
    measure: str = "value",
    maximise: bool | None = None,
    control: str | None = None,
    alpha: float = 0.05,
    tolerance: float = TOLERANCE,
    *,
    was_picked: bool = False,
) -> Comparison:
    """Summarise and test runs that have metabench's names for their columns, under each objective.

    `was_picked` says that the control was itself chosen by its results.
    """
    runs = with_defaults(runs)
    if not 0 < alpha < 1:
        raise InputError(f"Alpha must lie between 0 and 1, such as 0.05, not {alpha:g}.")
    if not 0 <= tolerance < 1:
        raise InputError(f"The tolerance is a fraction from 0 to below 1, such as 1e-6, not {tolerance:g}.")
    if (algorithms := runs["algorithm"].nunique()) > MAX_ALGORITHMS:
        raise InputError(
            f"These results name {algorithms:,} algorithms; the limit is {MAX_ALGORITHMS}. Choose some "
            "with --algorithms."
        )
    for name in CELL:
        if runs[name].isna().any():
            raise InputError(f"Some runs have no {name}. Give it on every row.")
    measure = find_measure(runs, measure)
    control = None if control is None else find_control(runs, control)
    ways = directions(runs, measure, maximise)
    runs = runs.assign(**{mark: runs[mark].eq(True) if mark in runs else False for mark in MARKS})
    runs = _with_infeasible_last(runs, measure, ways)
    parents = _parents(runs, control)
    summary = summarise(runs, measure, ways, tolerance, parents)
    costs = _independent_costs(samples(runs, measure), summary["identical"], ways)

    rows: Rows = defaultdict(list)
    questions, notes = {}, {}
    for objective, cells in summary.groupby("objective", sort=False):
        cells = cells[[(objective, label) not in parents for label in cells["algorithm"]]]
        own_runs = runs[(runs["objective"] == objective) & runs["algorithm"].isin(cells["algorithm"])]
        notes[objective] = _empty_runs(own_runs, measure) + _infeasible_runs(cells)
        if ways[objective] is None:
            notes[objective].append(
                f"Neither a higher nor a lower {measure} is better, so it is summarised and not ranked."
            )
        elif cells["rank"].notna().any():
            ranks, same_as = _table(cells, "rank"), duplicates(own_runs)
            picked = control not in ranks.columns
            chosen = _best_ranked(_distinct(ranks, same_as)) if control is None or picked else control
            questions[objective] = Question(chosen, picked or was_picked, alpha, tolerance)
            if picked and control is not None:
                notes[objective].append(
                    f"The control, {control}, has no results here, so another takes its place."
                )
            means = _table(cells, "mean").reindex_like(ranks) * (-1 if ways[objective] else 1)
            notes[objective] += _uneven(cells, ranks)
            notes[objective] += _add_tests(rows, cells, ranks, means, costs, same_as, questions[objective])
    frames = {
        name: pd.DataFrame(rows[name], columns=["objective", *columns.split(), *MARKS])
        for name, columns in COLUMNS.items()
    }
    return Comparison(
        measure=measure,
        directions=ways,
        alpha=alpha,
        tolerance=tolerance,
        controls={objective: question.control for objective, question in questions.items()},
        picked={objective: question.picked for objective, question in questions.items()},
        notes=notes,
        summary=summary,
        **frames,
        ablations={
            parent: compare_runs(_family(runs, parent, parents), measure, maximise, parent, alpha, tolerance)
            for parent in dict.fromkeys(parents.values())
        },
    )


def _parents(runs: pd.DataFrame, control: str | None) -> dict[tuple[str, str], str]:
    """Return each ablation's parent, by objective and label.

    An ablation that is the control, or whose parent has no runs, is an algorithm like any other.
    """
    if "ablation_of" not in runs:
        return {}
    named = runs[["objective", "algorithm", "ablation_of"]].drop_duplicates().to_numpy().tolist()
    present = {(objective, label) for objective, label, _ in named}
    return {
        (objective, label): parent
        for objective, label, parent in named
        if (objective, parent) in present and control != label != parent
    }


def _family(runs: pd.DataFrame, parent: str, parents: dict[tuple[str, str], str]) -> pd.DataFrame:
    """Return the runs of an algorithm and of its ablations."""
    members = {key for key, other in parents.items() if other == parent}
    members |= {(objective, parent) for objective, _ in members}
    is_member = [key in members for key in zip(runs["objective"], runs["algorithm"], strict=True)]
    return runs[is_member].drop(columns="ablation_of")


def _independent_costs(values: Samples, identical: pd.Series, ways: dict[str, bool | None]) -> Samples:
    """Return each cell's values such that lower is better. Identical runs count as one."""
    costs = {}
    for (cell, sample), repeated in zip(values.items(), identical, strict=True):
        independent = sample[:1] if repeated else sample
        costs[cell] = -independent if ways[cell[0]] else independent
    return costs


def _with_infeasible_last(runs: pd.DataFrame, measure: str, ways: dict[str, bool | None]) -> pd.DataFrame:
    """A run that found nothing feasible has no scores. Give it the worst, so that it is not left out."""
    if "feasible" not in runs or not is_ours(runs) or measure not in SCORES:
        return runs
    worst = runs["objective"].map(
        {name: -np.inf if way else np.inf for name, way in ways.items() if way is not None}
    )
    others_have_it = runs.groupby(["objective", "dataset"])[measure].transform("count") > 0
    unscored = runs["feasible"].eq(False) & others_have_it
    return runs.assign(**{measure: runs[measure].mask(unscored, worst.astype(float))})


def _which_runs(count: int, total: int, rows: pd.DataFrame) -> str:
    algorithms, datasets = listing(rows["algorithm"].unique()), listing(rows["dataset"].unique())
    return f"{count} of {total} runs ({algorithms} on {datasets})"


def _empty_runs(runs: pd.DataFrame, measure: str) -> list[str]:
    """Return notes on the runs that have no value of the measure."""
    unfair, notes = not_comparable(runs, measure), []
    if len(empty := runs[runs[measure].isna() & ~unfair]):
        notes.append(f"No {measure}, so left out: {_which_runs(len(empty), len(runs), empty)}.")
    if unfair.any():
        notes.append(
            f"Not ranked on the objective: {_which_runs(unfair.sum(), len(runs), runs[unfair])}. Their "
            "partitions have noise points or another number of clusters, or the objective sees only centres. "
            "Their scores, such as ARI, can be compared."
        )
    return notes


def _infeasible_runs(cells: pd.DataFrame) -> list[str]:
    """Return a note on the runs that found no finite value, if there are any."""
    affected = cells[cells["feasible"] < 1]
    if affected.empty:
        return []
    count = round((affected["runs"] * (1 - affected["feasible"])).sum())
    return [
        f"No finite value was found in {_which_runs(count, cells['runs'].sum(), affected)}. These infeasible "
        "runs are the worst results: algorithms are ranked first by their fraction of feasible runs, and "
        "then by the mean of those."
    ]


def duplicates(runs: pd.DataFrame) -> dict[str, str]:
    """Return, for each problem that is another one under a second name, that other's name."""
    if "same_as" not in runs:
        return {}
    named = runs[runs["same_as"].fillna("") != ""]
    return dict(zip(named["dataset"], named["same_as"], strict=True))


def _distinct(table: pd.DataFrame, same_as: dict[str, str]) -> pd.DataFrame:
    """Keep the first row of each problem that appears under several names."""
    return table[~table.index.map(lambda name: same_as.get(name, name)).duplicated()]


def _table(cells: pd.DataFrame, column: str) -> pd.DataFrame:
    """Return a column of the summary as datasets by algorithms, without those that have no value at all."""
    table = cells.pivot(index="dataset", columns="algorithm", values=column)
    table = table.loc[cells["dataset"].unique(), cells["algorithm"].unique()]
    return table.dropna(how="all").dropna(how="all", axis="columns")


def _best_ranked(ranks: pd.DataFrame) -> str:
    complete = ranks.dropna()
    return ranks.count().idxmax() if complete.empty else complete.sum().idxmin()


def _uneven(cells: pd.DataFrame, means: pd.DataFrame) -> list[str]:
    """Return notes on missing results, unequal numbers of runs and identical runs."""
    notes = []
    holes = means[means.isna().any(axis="columns")].isna()
    if len(holes):
        lacking = (f"{name} (no {listing(means.columns[hole], 4)})" for name, hole in holes.iterrows())
        notes.append(f"Incomplete, so left out of the ranks and tests over datasets: {listing(lacking)}.")
    counts = cells.loc[cells["runs"] > 0, "runs"]
    if counts.nunique() > 1:
        notes.append(f"Cells hold unequal numbers of runs, from {counts.min()} to {counts.max()}.")
    for name, repeated in cells[cells["identical"]].groupby("algorithm", sort=False):
        notes.append(
            f"The runs of {name} on {listing(repeated['dataset'])} are identical: it is deterministic or "
            "ignores its seed. They count as one run, which is too few for the rank-sum test."
        )
    return notes


def _add_tests(
    rows: Rows,
    cells: pd.DataFrame,
    ranks: pd.DataFrame,
    means: pd.DataFrame,
    costs: Samples,
    same_as: dict[str, str],
    question: Question,
) -> list[str]:
    """Add one objective's tests to `rows`, and return the reasons for those that did not run."""
    if means.shape[1] == 1:
        return ["There is one algorithm, so there is nothing to test."]
    objective, notes = cells["objective"].iloc[0], []
    marked = {mark: set(cells["dataset"][cells[mark]]) for mark in MARKS}

    def add(tables: Rows, datasets: Any, **where: str) -> None:
        """Add rows to the comparison's tables, with the objective, the control and the datasets' flags."""
        marks = {mark: not marked[mark].isdisjoint(datasets) for mark in MARKS}
        shared = {"objective": objective, "control": question.control, **where, **marks}
        for name, found in tables.items():
            rows[name] += [shared | row for row in found]

    tested, names = {}, means.columns.tolist()
    for dataset in means.index:
        runs = {name: costs.get((objective, dataset, name), np.empty(0)) for name in names}
        tests = significance.rank_sums(runs, question)
        tested.update({(dataset, test["algorithm"]): test for test in tests})
        add({"wilcoxon": tests}, [dataset], dataset=dataset)
    if (cells["runs"] == 1).any():
        notes.append("The rank-sum test needs two or more runs, so cells with one value have none.")
    if tested and all(test["outcome"] == "tie" for test in tested.values()):
        notes += significance.too_few_runs(int(cells["runs"].max()), names, question)

    complete = ranks.dropna()
    groups = cells.groupby("dataset")["group"].first()[complete.index]
    tables = {name: complete[groups == name] for name in groups.unique() if name not in (ALL, "")}
    tables = {name: _distinct(table, same_as) for name, table in (tables | {ALL: complete}).items()}
    for group, table in tables.items():
        if len(table):
            found = significance.over_datasets(table, means.loc[table.index], question)
            found["win_tie_loss"] = significance.tally(table, tested, question)
            add(found, table.index, group=group)
    if len(repeated := complete.index.difference(tables[ALL].index, sort=False)):
        notes.append(
            f"The ranks and tests over all problems count each problem once, so they leave out these second "
            f"copies: {listing(repeated)}."
        )
    lone_groups = [name for name, table in tables.items() if len(table) == 1 and name != ALL]
    return notes + _skipped(means.loc[tables[ALL].index], lone_groups)


def _skipped(table: pd.DataFrame, lone_groups: list[str]) -> list[str]:
    """Return the reasons why some tests over datasets were not made."""
    if len(table) < 2:
        return ["Friedman, Holm and signed-rank need two or more datasets with results for every algorithm."]
    notes = []
    if lone_groups:
        notes.append(f"A group of one dataset has no tests over datasets: {listing(lone_groups)}.")
    if table.shape[1] == 2:
        notes.append("Friedman and Holm are for three or more algorithms; for two, signed-rank is the test.")
    if len(infinite := table.index[~np.isfinite(table).all(axis="columns")]):
        notes.append(
            f"The signed-rank, aligned ranks and Quade tests need finite means, so they leave out "
            f"{listing(infinite)}."
        )
    return notes
