"""Another program's file of results as one table of runs. What is ambiguous is refused."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path

import pandas as pd

from metabench.core.errors import InputError
from metabench.core.files import from_text
from metabench.core.names import folded
from metabench.importers.layouts import SUMMARY, rows_of
from metabench.records.columns import CELL, NAMES
from metabench.records.results import check_grid
from metabench.tables.reader import Table

_NOT_A_DATASET = re.compile(f"{SUMMARY}|best|worst|w/t/l|p[ _-]?value", re.IGNORECASE)


def read_runs(table: Table, named: Mapping[str, str], beside: Collection[str] | None = None) -> pd.DataFrame:
    """`named` gives columns their roles. `beside` holds the datasets of other results, if there are any."""
    path, runs = table.path, rows_of(table, named, beside)
    runs["objective"] = runs.get("objective", "value")
    runs["group"] = runs["group"].replace("", "all") if "group" in runs else "all"
    for name in NAMES:
        runs[name] = runs[name].map(from_text)
        for line in runs.index[runs[name] == ""]:
            raise InputError(f"{path}, line {line}: the {name} has no name. Give it on every row.")
    if "run" not in runs:
        runs["run"] = runs.groupby(CELL, sort=False).cumcount() + 1
    for name in NAMES:
        runs[name] = _one_spelling(runs, name, path)
    check_grid(runs, path)
    for line, name in runs["dataset"].drop_duplicates().items():
        if _NOT_A_DATASET.fullmatch(name):
            raise InputError(
                f"{path}, line {line}: '{name}' looks like a summary of the other rows, and would be ranked "
                "as a dataset. Remove the row, or rename the dataset."
            )
    first = [*NAMES, "run"]
    return runs[[*first, *runs.columns.drop(first)]].reset_index(drop=True)


def _one_spelling(runs: pd.DataFrame, column: str, path: Path) -> pd.Series:
    """Names that differ only in letter case or spacing are one, unless both claim the same run."""
    usual: dict[str, str] = {}
    spellings = runs[column].value_counts(sort=False).sort_values(ascending=False, kind="stable").index
    names = runs[column].map({s: usual.setdefault(folded(s), s) for s in spellings})
    before = runs[[*CELL, "run"]]
    clash = (before.assign(**{column: names}).duplicated() & ~before.duplicated()).to_numpy()
    if clash.any():
        alike = runs[column][names == names.iloc[clash.argmax()]].drop_duplicates()
        places = " and ".join(f"'{name}' (line {line})" for line, name in alike.items())
        raise InputError(
            f"{path}: the {column}s {places} differ only in letter case or spacing. "
            "Spell them alike if they are one, or rename one."
        )
    return names
