"""Refuse values that would be compared wrongly: text, values without names, and repeated ones."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from metabench.core.errors import InputError
from metabench.core.names import folded
from metabench.core.phrases import listed
from metabench.importers.layout import Unclear
from metabench.importers.measures import Quantity
from metabench.importers.table import OUTER
from metabench.records.columns import CELL

KEYS = ["objective", "indicator", "dataset", "algorithm"]
"""The labels of an observation that its fellow runs share."""


def check_values(values: pd.DataFrame, quantity: Quantity, columns: Mapping[str, str]) -> None:
    """Check that the observations of one quantity are named numbers, each the result of one run."""
    if values["is_word"].any():
        row = values[values["is_word"]].iloc[0]
        raise InputError(
            f"{row['path']}, line {row['line']}: '{row['text'][:40]}' is not a number in the form of the "
            "others. "
            "Correct it, or leave the cell empty."
        )
    for name in ("dataset", "algorithm"):
        if not values[name].all():
            row = values[values[name] == ""].iloc[0]
            raise InputError(
                f"{row['path']}, line {row['line']}: the {name} has no name. Give it on every row."
            )
    _check_one_source(values)
    if not values["run"].any():
        _check_repeats_are_runs(values, quantity)
    if "checkpoint" not in columns and values["checkpoint"].any():
        _check_same_end(values)
    if not columns and not values["is_stated"].all():
        _check_algorithms_meet(values)


def _check_one_source(values: pd.DataFrame) -> None:
    """Refuse a run that two files, sheets or tables both hold."""
    sources = values.drop_duplicates([*KEYS, "run", "source"])
    twice = sources[sources.duplicated([*KEYS, "run"], keep=False)].sort_values([*KEYS, "run"], kind="stable")
    if twice.empty:
        return
    first, second = twice.iloc[0], twice.iloc[1]
    place = next((name for name in ("file", "folder", "sheet") if first[name] != second[name]), "title")
    choices = {f"each {place} is to be compared by itself": {"objective": place}}
    if place != "title" and first["is_wide"]:
        choices[f"each {place} is about one algorithm"] = {"algorithm": place}
    for role, what in (("dataset", "other problems"), ("algorithm", "other versions of the algorithms")):
        own = first[f"{role}_name"]
        choices[f"each {place} has {what}"] = {role: place if own in OUTER else f"{own}+{place}"}
    raise Unclear(
        f"{first['source']} and {second['source']} both hold {first['algorithm']} on {first['dataset']}. "
        "Name the file to read, or keep one table.",
        choices,
    )


def _check_repeats_are_runs(values: pd.DataFrame, quantity: Quantity) -> None:
    """Refuse repeated rows that are more likely a slip or another setting than further runs."""
    sizes = values.groupby(KEYS).size()
    is_wide = values["is_wide"].any()
    is_stray = sizes.median() < 2 and (is_wide or (sizes.max() == 2 and len(sizes) > 10))
    is_column_twice = is_wide and values.duplicated([*KEYS, "source", "line"]).any()
    is_summary = quantity.statistic in ("mean", "median") and not values["checkpoint"].any()
    if sizes.max() > 1 and (is_stray or is_column_twice or is_summary):
        row = values[values.duplicated(KEYS)].iloc[0]
        raise Unclear(
            f"line {row['line']}: {row['algorithm']} has a second value on '{row['dataset']}'. "
            "Remove or rename one row or column.",
            {"the rows are runs": {"run": "rows"}},
        )


def _check_same_end(values: pd.DataFrame) -> None:
    """Refuse curves that end earlier for one algorithm than for another."""
    last = pd.to_numeric(values["checkpoint"], errors="coerce").groupby([values[name] for name in KEYS]).max()
    early = last[last < 0.98 * last.groupby(KEYS[:-1]).transform("max")]
    if len(early):
        *_, dataset, algorithm = early.index[0]
        raise Unclear(
            f"on {dataset}, {algorithm} ends at checkpoint {early.iloc[0]:g}, before the other algorithms.",
            {"the last value of each is its result": {"checkpoint": values["checkpoint_name"].iloc[0]}},
        )


def _check_algorithms_meet(values: pd.DataFrame) -> None:
    """Refuse a guessed layout under which most pairs of algorithms have no problem in common."""
    pairs = values.drop_duplicates(["algorithm", "dataset"])
    ran = pd.crosstab(pairs["algorithm"], pairs["dataset"]).to_numpy(float)
    meetings = np.count_nonzero(ran @ ran.T) - len(ran)
    if 2 * meetings < len(ran) * (len(ran) - 1):
        first = values.iloc[0]
        choices = {"they are": {"algorithm": first["algorithm_name"]}}
        if first["setting_names"] and "+" not in first["setting_names"]:
            choices[f"'{first['setting_names']}' makes no difference"] = {"ignore": first["setting_names"]}
        raise Unclear(
            f"{listed(pairs['algorithm'].unique(), 4)} seem to be its algorithms, but most of them have no "
            "problem in common. Name the algorithms and the problems with --columns.",
            choices,
        )


def check_roles_differ(runs: pd.DataFrame) -> None:
    """Refuse tables that disagree on which names are the algorithms and which the problems."""
    both = set(runs["algorithm"].unique()).intersection(runs["dataset"].unique())
    if len(both) > 1 and not all(map(str.isdecimal, both)):
        raise InputError(
            f"{listed(sorted(both), 4)} seem to be both algorithms and problems. Keep one table, with the "
            "problems in its rows and the algorithms in its header."
        )


def one_spelling(runs: pd.DataFrame, column: str) -> pd.Series:
    """Return names that differ only in letter case or spacing as one, unless both claim the same run."""
    usual: dict[str, str] = {}
    spellings = runs[column].value_counts(sort=False).sort_values(ascending=False, kind="stable").index
    names = runs[column].map({name: usual.setdefault(folded(name), name) for name in spellings})
    if len(usual) == len(spellings):
        return names
    before = runs[[*CELL, "run"]]
    clash = (before.assign(**{column: names}).duplicated() & ~before.duplicated()).to_numpy()
    if clash.any():
        alike = runs[(names == names.iloc[clash.argmax()]).to_numpy()].drop_duplicates(column)
        places = " and ".join(f"'{name}' (line {line})" for name, line in alike[[column, "line"]].to_numpy())
        raise InputError(
            f"{alike['path'].iloc[0]}: the {column}s {places} differ only in letter case or spacing. "
            "Spell them alike if they are one, or rename one."
        )
    return names
