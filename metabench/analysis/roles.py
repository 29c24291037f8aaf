"""Which column of another program's table holds the algorithm, the dataset, the run and the value."""

import re
from collections.abc import Mapping, Sequence

import pandas as pd

from metabench.analysis.choices import matches
from metabench.analysis.measures import describe, squashed
from metabench.core.errors import Advice, InputError, unknown

_WORDS = {
    "algorithm": "algorithm method optimizer optimiser solver algo alg classifier model metaheuristic",
    "dataset": "dataset problem function instance benchmark data func",
    "run": "run trial execution repeat repetition replicate rep fold",
    "indicator": "indicator metric measure",
    "objective": "objective objf objfunc objectivefunction objfunction",
    "value": "value indicatorvalue metricvalue objectivevalue",
    "group": "group",
}
"""The words for each role, the likeliest first. An indicator names what a row's value measures."""

ROLES = ("algorithm", "dataset", "value", "run", "objective", "group")
"""Those that a user can give to a column."""


def check_roles(named: Mapping[str, str]) -> None:
    for role in named:
        if role not in ROLES:
            raise InputError(f"A column is given an {unknown('role', role, ROLES)}")


def find_roles(header: Sequence[str], named: Mapping[str, str]) -> dict[str, str]:
    """The header's word for each role that it has. `named` is what the user said, and comes first.

    A word may be in any case, plural, or followed by `name`, `id` or `no`, as in `ExecutionId`.
    """
    roles: dict[str, str] = {}
    for role, word in named.items():
        for found in matches(word, header)[:1]:
            if found in roles.values():
                raise InputError(f"Column '{found}' is given two roles. Give it one.")
            roles["indicator" if role == "objective" else role] = found
    for role, words in _WORDS.items():
        for word in words.split():
            for ending in ("", "s|name", "id|no|number|index"):
                pattern = re.compile(f"{word}({ending})")
                for found in header:
                    if (
                        role not in roles
                        and found not in roles.values()
                        and pattern.fullmatch(squashed(found))
                    ):
                        roles[role] = found
    return roles


def with_objectives(runs: pd.DataFrame, value_name: str | None) -> pd.DataFrame:
    """Make each indicator an objective. `value_name` is the file's own word for the value."""
    if "indicator" in runs and "objective" in runs:
        several = runs.groupby("objective")["indicator"].nunique().max() > 1
        return runs.assign(objective=runs["indicator"] + " under " + runs["objective"]) if several else runs
    if "indicator" in runs:
        runs = runs.assign(objective=runs["indicator"])
    if not value_name or "value" in find_roles([value_name], {}):
        return runs
    if "indicator" in runs and describe(value_name).maximise is None:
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
    roles = find_roles(header, named)
    for role in ("algorithm", "dataset"):
        if role not in roles:
            advice = Advice("Name it, as in {}.", "columns", {role: "NAME"})
            raise InputError(f"The runs have no column '{role}'.", advice)
    displaced = [name for name in header if name in roles and name not in roles.values()]
    runs = table.drop(columns=displaced).rename(columns={word: role for role, word in roles.items()})
    return with_objectives(runs, roles.get("value"))
