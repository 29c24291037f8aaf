"""From a table of runs to every summary and test."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from metabench.analysis import ranking, significance
from metabench.analysis.measures import column_key, describe
from metabench.analysis.significance import Rows
from metabench.analysis.summary import MARKS, Samples, samples, summarise
from metabench.core.errors import InputError, unknown

ALL = "all"
"""The group that holds every dataset."""

MAX_ALGORITHMS = 500
"""The table of all pairs grows with the square of this."""

COLUMNS = {
    "ranks": "group algorithm mean_rank aligned_rank quade_rank datasets critical_difference",
    "friedman": "group test statistic p_value reject",
    "holm": "group control algorithm z p_value threshold p_adjusted reject better p_finner",
    "wilcoxon": "dataset control algorithm p_value p_adjusted a12 outcome effect",
    "signed_rank": "group control algorithm r_plus r_minus p_value p_adjusted reject rank_biserial",
    "omnibus": "group test statistic p_value reject",
    "all_pairs": "group algorithm other z p_value p_nemenyi p_holm p_shaffer reject",
    "win_tie_loss": "group control algorithm wins ties losses mean_wins mean_ties mean_losses",
}
"""The tables of tests. Each also starts with `objective` and ends with the marks."""


@dataclass(frozen=True)
class Comparison:
    """Wins, `outcome`, `a12` and `r_plus` are all seen from the control's side."""

    measure: str
    maximise: bool | None
    """None if neither way is better; then there is only the summary."""
    alpha: float
    controls: dict[str, str]
    """By objective."""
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


def listing(names: Iterable[str], most: int = 8) -> str:
    """Names as a phrase: a, b and c."""
    names = list(names)
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def find_control(runs: pd.DataFrame, control: str) -> str:
    """The algorithm of that name, in any letter case."""
    names = list(runs["algorithm"].unique())
    found = [control] if control in names else [n for n in names if n.casefold() == control.casefold()]
    if len(found) != 1:
        raise InputError(f"--control: {unknown('algorithm', control, names)}")
    return found[0]


def find_measure(runs: pd.DataFrame, measure: str) -> str:
    """The column of that name, in any letter case, if it holds numbers."""
    numeric = [name for name in runs.select_dtypes("number") if name not in ("run", "seed")]
    name = measure if measure in numeric else column_key(measure)
    if name in runs and name not in (*numeric, "run", "seed"):
        raise InputError(f"--measure: column '{name}' holds text, not only numbers.")
    if name == "value" and name not in numeric:
        raise InputError(f"There is no column 'value'. Choose one with --measure: {', '.join(numeric)}.")
    if name not in numeric:
        raise InputError(f"--measure: {unknown('column of numbers', measure, numeric)}")
    if runs[name].isna().all():
        external = name in ("ari", "ri", "mirkin", "hubert", "nmi", "error")
        raise InputError(f"No run has a value for '{name}'." + " It needs data with true labels." * external)
    return name


def compare(
    runs: pd.DataFrame,
    *,
    measure: str = "value",
    maximise: bool | None = None,
    control: str | None = None,
    alpha: float = 0.05,
) -> Comparison:
    """Compare the algorithms under each objective. `runs` needs `dataset`, `algorithm` and the measure.

    `maximise` defaults to the measure's own direction, and `control` to the best-ranked algorithm.
    """
    if not 0 < alpha < 1:
        raise InputError(f"--alpha must lie between 0 and 1, such as 0.05, not {alpha:g}.")
    if (algorithms := runs["algorithm"].nunique()) > MAX_ALGORITHMS:
        raise InputError(f"These results name {algorithms:,} algorithms; the limit is {MAX_ALGORITHMS}.")
    defaults = {"objective": "value", "group": ALL, "uses_labels": False, "stand_in": False}
    runs = runs.assign(**{name: value for name, value in defaults.items() if name not in runs})
    runs["uses_labels"] = runs["uses_labels"].astype(bool) | (runs["objective"] == "rand")
    measure = find_measure(runs, measure)
    control = None if control is None else find_control(runs, control)
    maximise = describe(measure).maximise if maximise is None else maximise
    summary = summarise(runs, measure, bool(maximise))
    sign = -1 if maximise else 1
    costs = {key: sign * values for key, values in samples(runs, measure).items()}

    rows: Rows = defaultdict(list)
    controls, notes = {}, {}
    for objective, cells in summary.groupby("objective", sort=False):
        notes[objective] = _empty_runs(runs[runs["objective"] == objective], measure)
        if maximise is None:
            notes[objective].append(
                f"Neither a higher nor a lower {measure} is better, so it is summarised and not ranked."
            )
        elif cells["mean"].notna().any():
            controls[objective] = _objective(cells, sign, costs, control, alpha, rows, notes[objective])
    frames = {
        name: pd.DataFrame(rows[name], columns=["objective", *columns.split(), *MARKS])
        for name, columns in COLUMNS.items()
    }
    return Comparison(measure, maximise, alpha, controls, notes, summary, **frames)


def _empty_runs(runs: pd.DataFrame, measure: str) -> list[str]:
    notes = []
    for which, what in (
        (runs[measure].isna(), f"No {measure}, so left out"),
        (np.isinf(runs[measure].to_numpy(dtype=float)), f"Infinite {measure}, so an infinite mean"),
    ):
        if which.any():
            found = runs[which]
            names, places = listing(found["algorithm"].unique()), listing(found["dataset"].unique())
            notes.append(f"{what}: {len(found)} of {len(runs)} runs ({names} on {places}).")
    return notes


def _objective(
    cells: pd.DataFrame, sign: int, costs: Samples, control: str | None, alpha: float, rows: Rows, notes: list
) -> str:
    """Add one objective's tests to `rows` and return its control."""
    objective = cells["objective"].iloc[0]
    means = sign * cells.pivot(index="dataset", columns="algorithm", values="mean")
    means = means.loc[cells["dataset"].unique(), cells["algorithm"].unique()]
    means = means.dropna(how="all").dropna(how="all", axis="columns")
    complete = means.dropna()
    if len(complete) < len(means):
        holes = means.drop(complete.index).isna()
        lacking = (f"{name} (no {listing(means.columns[hole], 4)})" for name, hole in holes.iterrows())
        notes.append(f"Incomplete, so left out of the ranks and tests over datasets: {listing(lacking)}.")
    counts = cells.loc[cells["runs"] > 0, "runs"]
    if counts.nunique() > 1:
        notes.append(f"Cells hold unequal numbers of runs, from {counts.min()} to {counts.max()}.")

    if control not in means.columns:
        if control is not None:
            notes.append(f"The control, {control}, has no results here, so another takes its place.")
        if len(complete):
            control = means.columns[ranking.ranks_by_dataset(complete.to_numpy()).sum(axis=0).argmin()]
        else:
            control = means.count().idxmax()
    assert control is not None
    if means.shape[1] == 1:
        notes.append("There is one algorithm, so there is nothing to test.")
        return control

    marked = {mark: set(cells["dataset"][cells[mark]]) for mark in MARKS}

    def add(tables: Rows, datasets: Any, **where: str) -> None:
        marks = {mark: not marked[mark].isdisjoint(datasets) for mark in MARKS}
        shared = {"objective": objective, "control": control, **where, **marks}
        for name, found in tables.items():
            rows[name] += [shared | row for row in found]

    outcomes = {}
    for dataset in means.index:
        runs = {name: costs.get((objective, dataset, name), np.empty(0)) for name in means.columns}
        tests = significance.rank_sums(runs, control, alpha)
        outcomes.update({(dataset, test["algorithm"]): test["outcome"] for test in tests})
        add({"wilcoxon": tests}, [dataset], dataset=dataset)
    if counts.min() < 2:
        notes.append("The rank-sum test needs two or more runs, so cells with one value have none.")

    groups = cells.groupby("dataset")["group"].first()[complete.index]
    tables = {name: complete[groups == name] for name in groups.unique() if name not in (ALL, "")}
    for group, table in {**tables, ALL: complete}.items():
        if len(table):
            found = significance.over_datasets(table, control, alpha)
            add(
                found | {"win_tie_loss": significance.tally(table, control, outcomes)},
                table.index,
                group=group,
            )
    notes += _skipped(complete, [name for name, table in tables.items() if len(table) == 1])
    return control


def _skipped(table: pd.DataFrame, lone_groups: list[str]) -> list[str]:
    if len(table) < 2:
        return ["Friedman, Holm and signed-rank need two or more datasets with results for every algorithm."]
    notes = []
    if lone_groups:
        notes.append(f"A group of one dataset has no tests over datasets: {listing(lone_groups)}.")
    if table.shape[1] == 2:
        notes.append("Friedman and Holm are for three or more algorithms; for two, signed-rank is the test.")
    elif np.isinf(table.to_numpy()).any():
        notes.append(
            "Aligned ranks and Quade need finite means, so a group with an infinite one has neither."
        )
    return notes
