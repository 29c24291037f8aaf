"""Which column of another program's table holds the algorithm, the dataset, the run and the value."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from metabench.analysis.directions import measure_of
from metabench.core.errors import Advice, InputError, unknown
from metabench.core.names import matches, name_key

_WORDS = {
    "algorithm": "algorithm method optimizer optimiser solver algo alg classifier model metaheuristic",
    "dataset": "dataset problem function instance benchmark data func",
    "run": "run trial execution repeat repetition replicate rep fold",
    "indicator": "indicator metric measure",
    "objective": "objective objf objfunc objectivefunction objfunction",
    "value": "value indicatorvalue metricvalue objectivevalue objective",
    "group": "group",
}
"""The words for each role, the likeliest first. An indicator names what a row's value measures."""

ROLES = ("algorithm", "dataset", "value", "run", "objective", "group")
"""Those that a user can give to a column."""


def check_roles(named: Mapping[str, str]) -> None:
    for role in named:
        if role not in ROLES:
            raise InputError(f"A column is given an {unknown('role', role, ROLES)}")


def find_roles(
    header: Sequence[str], named: Mapping[str, str], fractional: Callable[[str], bool]
) -> dict[str, str]:
    """The header's word for each role that it has. `named` is what the user said, and comes first.

    A word may be in any case, plural, or followed by `name`, `id` or `no`, as in `ExecutionId`.
    A column of fractions names nothing, whatever it is called: a `model` with them is an algorithm's results.
    """
    roles: dict[str, str] = {}
    for role, word in named.items():
        for found in matches(word, header)[:1]:
            if found in roles.values():
                raise InputError(f"Column '{found}' is given two roles. Give it one.")
            roles["indicator" if role == "objective" else role] = found
    for role in _WORDS:
        for word in _called(role, header):
            if role in roles or word in roles.values():
                continue
            if role == "value" or name_key(word) == "dataset" or not fractional(word):
                roles[role] = word
    return roles


def _called(role: str, header: Sequence[str]) -> list[str]:
    """The header's words that may mean this role, the likeliest first."""
    words = {word: name_key(word) for word in header}
    endings = ("", "s", "name", "id", "no", "number", "index")
    spellings = [word + ending for word in _WORDS[role].split() for ending in endings]
    return sorted((w for w in header if words[w] in spellings), key=lambda w: spellings.index(words[w]))


def has_fractions(values: np.ndarray) -> bool:
    return bool(np.any(values[np.isfinite(values)] % 1))


def with_objectives(runs: pd.DataFrame, value_name: str | None) -> pd.DataFrame:
    """Make each indicator an objective. `value_name` is the file's own word for the value."""
    if "indicator" in runs and "objective" in runs:
        several = runs.groupby("objective")["indicator"].nunique().max() > 1
        return runs.assign(objective=runs["indicator"] + " under " + runs["objective"]) if several else runs
    if "indicator" in runs:
        runs = runs.assign(objective=runs["indicator"])
    if not value_name or _called("value", [value_name]):
        return runs
    if "indicator" in runs and measure_of(value_name).maximise is None:
        return runs
    return runs.assign(indicator=value_name)


def with_our_names(table: pd.DataFrame, named: Mapping[str, str]) -> pd.DataFrame:
    """A data frame with a row per run, under our names for its columns."""
    check_roles(named)
    table = table.rename(columns=str).reset_index(drop=True)
    header = list(table.columns)
    for word in named.values():
        if not matches(word, header):
            raise InputError(f"The runs have an {unknown('column', word, header)}")
    floats = table.select_dtypes("float")
    roles = find_roles(
        header, named, lambda word: word in floats and has_fractions(floats[word].to_numpy(float))
    )
    for role in ("algorithm", "dataset"):
        if role not in roles:
            advice = Advice("Name it, as in {}.", "columns", {role: "NAME"})
            raise InputError(f"The runs have no column '{role}'.", advice)
    displaced = [name for name in header if name in roles and name not in roles.values()]
    runs = table.drop(columns=displaced).rename(columns={word: role for role, word in roles.items()})
    for role in {"objective", "indicator"} & roles.keys():
        runs[role] = runs[role].astype(object).map(str, na_action="ignore")
    return with_objectives(runs, roles.get("value"))
