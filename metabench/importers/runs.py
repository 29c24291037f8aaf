"""Turn observations into the runs that `stats` compares."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from metabench.analysis.directions import BETTER
from metabench.core.errors import InputError
from metabench.core.names import column_key, folded
from metabench.core.phrases import listed
from metabench.importers.captions import suite_named
from metabench.importers.measures import Quantity, choose, column_of, directions_of
from metabench.importers.observations import TEST
from metabench.importers.pooling import KEYS, check_roles_differ, check_values, one_spelling
from metabench.importers.vocabulary import UNCHECKED
from metabench.records.columns import ALL, NAMES, NUMBERS, REPORTED
from metabench.records.results import Results, check_grid

_SAMPLE = 100_000
"""So many observations show how a quantity varies."""


def with_names(found: pd.DataFrame) -> pd.DataFrame:
    """Join each setting to the name of its problem or algorithm, so that no rows are pooled over it."""
    forms = {"setting": ("dataset", " ", ""), "variant": ("algorithm", " (", ")")}
    suites = {
        path: suite_named(str(path.parent)) or suite_named(path.name) for path in found["path"].unique()
    }
    found = found.assign(named_suite=found["path"].map(suites))
    for role, before in (("named_suite", " of "), ("dimension", "_d")):
        if (found[found[role] != ""].groupby("dataset")[role].nunique() > 1).any():
            forms = {role: ("dataset", before, ""), **forms}
    for role, (name, before, after) in forms.items():
        if found[role].any():
            joined = found[name] + before + found[role] + after
            found = found.assign(
                **{name: joined.where((found[role] != "") & (found[name] != ""), found[name])}
            )
    return found


def to_results(
    found: pd.DataFrame, measure: str, ours: Collection[str], columns: Mapping[str, str]
) -> Results:
    """Return the runs in some observations. `measure` is the user's choice, and `ours` our own objectives."""
    wanted = columns.get("value", measure)
    if wanted == "value":
        found = found[~found["statistic"].isin([TEST, UNCHECKED])]
    found = found.assign(repeat=found.groupby([*KEYS, "terms", "statistic"], sort=False).cumcount() + 1)
    is_summary = (found["statistic"] != "") & ({"mean", "std"} <= set(found["statistic"].unique()))
    of_a_run = ((found["repeat"] > 1) & ~is_summary) | (found["run"] != "") | (found["checkpoint"] != "")
    is_per_run = of_a_run.groupby([found["terms"], found["statistic"]], sort=False).any()
    quantities = [Quantity(terms, statistic, bool(flag)) for (terms, statistic), flag in is_per_run.items()]
    counts = found.groupby(["terms", "statistic"], sort=False)["algorithm"].nunique()
    common = [one for one in quantities if wanted != "value" or 2 * counts[one[:2]] >= counts.max()]
    if wanted == "value":
        common = _without_descriptions(found.head(_SAMPLE), common)
    chosen = choose(common, wanted, {*found["objective"].unique(), *found["indicator"].unique()}, ours)
    name = "value" if chosen[1:] or "value" in columns else column_of(chosen[0], wanted)
    parts = []
    for quantity in chosen:
        own = _rows_of(found, quantity)
        check_values(own, quantity, columns)
        others = {column: other for other in quantities if (column := _column_beside(quantity, other))}
        runs = _runs(own, {column: _rows_of(found, other) for column, other in others.items()})
        runs["objective"] = _objectives(own, quantity.measure if chosen[1:] else "")
        runs[BETTER] = np.where(own[BETTER] != "", own[BETTER], directions_of(quantity, own, runs))
        parts.append(runs.assign(**{name: own["value"]}))
    runs = pd.concat(parts)
    for column in NAMES:
        runs[column] = one_spelling(runs, column)
    check_roles_differ(runs)
    check_grid(runs.set_index("line"), runs["path"].iloc[0])
    reading = [line for text in found["reading"].unique() for line in text.splitlines()]
    reading += _sentences(chosen, quantities)
    compared = set(map(folded, ["", *runs["algorithm"].unique()]))
    if absent := [label for label in found["algorithm"].unique() if folded(label) not in compared]:
        if 2 * len(absent) >= runs["algorithm"].nunique() and wanted == "value":
            raise InputError(
                f"the values of {listed(runs['algorithm'].unique(), 4)} are of another kind than those of "
                f"{listed(absent, 4)}. Keep one table, or name its columns with --columns."
            )
        reading.append(f"Left out, since they have no such values: {listed(absent)}.")
    runs = runs.drop(columns=["line", "path"]).reset_index(drop=True)
    return Results("", runs, measure=name, reading=list(dict.fromkeys(reading)))


def _rows_of(found: pd.DataFrame, quantity: Quantity) -> pd.DataFrame:
    """Return the observations of one quantity."""
    return found[(found["terms"] == quantity.terms) & (found["statistic"] == quantity.statistic)]


def _without_descriptions(found: pd.DataFrame, quantities: list[Quantity]) -> list[Quantity]:
    """Leave out the quantities that are the same for all algorithms on each problem, as an optimum is.

    A cost or a mean stays unless another differs, since all algorithms may have reached the optimum.
    """
    differing = []
    for quantity in quantities:
        counts = _rows_of(found, quantity).groupby("dataset")[["algorithm", "value"]].nunique()
        if (counts["algorithm"] > 1).sum() < 2 or counts["value"].max() > 1:
            differing.append(quantity)
    results = [one for one in differing if not one.is_effort]
    if any(one.is_cost for one in results):
        return differing
    return [
        one for one in quantities if one in differing or not results or one.is_cost or one.statistic == "mean"
    ]


def _column_beside(compared: Quantity, other: Quantity) -> str | None:
    """Return the column that keeps another quantity, if it is a statistic beside a mean or a score."""
    if other.is_per_run != compared.is_per_run:
        return None
    if other.measure == compared.measure:
        return (
            REPORTED.get(other.statistic)
            if compared.statistic == "mean" and not compared.is_per_run
            else None
        )
    is_score = other.statistic in ("", compared.statistic) and column_key(other.measure) in NUMBERS
    return column_key(other.measure) if is_score else None


def _runs(own: pd.DataFrame, others: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Return a row for each observation, with its names, its number, and the values of `others` by column."""
    runs = own[["dataset", "algorithm", "line", "path", "dimension", "suite"]].copy()
    runs["group"], runs["run"] = own["group"].replace("", ALL), own["repeat"]
    if own["run"].all():
        runs["run"] = (
            pd.to_numeric(own["run"]) if all(map(str.isdecimal, own["run"].unique())) else own["run"]
        )
    if all(map(str.isdecimal, own["k"].unique())):
        runs["k"] = own["k"].astype(int)
    keys = [*KEYS, "repeat"]
    for column, values in others.items():
        runs[column] = own[keys].merge(values[[*keys, "value"]], how="left")["value"].to_numpy()
    return runs


def _objectives(own: pd.DataFrame, measure: str) -> list[str]:
    """Return the name under which each observation is compared, such as `HV`, `SSE` or `ARI under SSE`."""
    has_several = own.groupby("objective")["indicator"].nunique().max() > 1
    pairs, names = list(zip(own["indicator"], own["objective"], strict=True)), {}
    for indicator, objective in set(pairs):
        parts = [measure, indicator if has_several or not objective else "", objective]
        names[indicator, objective] = " under ".join(filter(None, parts)) or "value"
    return [names[pair] for pair in pairs]


def _sentences(chosen: list[Quantity], quantities: list[Quantity]) -> list[str]:
    """Say which values are compared, which are not, and which tests that rules out."""
    found = []
    labels = [one.label for one in chosen]
    others = [one.label for one in quantities if one.label and one.label not in labels]
    if any(labels) and (others or chosen[1:]):
        found.append(f"Compared{', each by itself' if chosen[1:] else ''}: {listed(map(repr, labels))}.")
    if others:
        found.append(f"Not compared: {listed(map(repr, others))}.")
    if not chosen[0].is_per_run:
        found.append(
            f"There is one {chosen[0].statistic or 'value'} for each algorithm and problem. The Wilcoxon "
            "rank-sum test on each problem, its effect size and box plots need the runs themselves, so they "
            "are left out."
        )
    return found
