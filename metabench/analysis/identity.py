"""What defines each problem of an experiment, so that two can be told apart or counted once."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

Definition = dict[str, Any]
"""The aspects of a problem, by their names in a message. None stands for one that was not recorded."""
Definitions = dict[tuple[str, str], Definition]
"""By objective and dataset."""


def _config_entry(manifest: dict[str, Any], section: str, names: Iterable[str]) -> dict[str, Any]:
    """Find the config's entry for a user's objective or function that has one of these names."""
    entries = [entry for entry in (manifest.get("config") or {}).get(section, []) if isinstance(entry, dict)]
    by_name = {entry.get("label") or entry.get("name", "").rpartition(":")[2]: entry for entry in entries}
    return next((by_name[name] for name in names if name in by_name), {})


def _function(manifest: dict[str, Any], about: dict[str, Any]) -> Definition:
    dimension, suite = about["dimension"], about.get("suite")
    if suite:
        is_unmoved = suite == "classic_shifted" and not about.get("unshifted")
        return {"function": ("classic" if is_unmoved else suite, about["number"]), "dimension": dimension}
    name = about["name"]
    entry = _config_entry(manifest, "functions", [name, name.removesuffix(f"_d{dimension}")])
    bounds = [entry.get(side, []) for side in ("lower", "upper")]
    return {
        "function": "the user's own",
        "dimension": dimension,
        "parameters": entry.get("params", {}),
        "bounds": [side * dimension if len(side) == 1 else side for side in bounds],
        "optimum": [about.get("optimum")],
        "code": about.get("code"),
    }


def _dataset(manifest: dict[str, Any], about: dict[str, Any], objective: dict[str, Any]) -> Definition:
    return {
        "points or scaling": about.get("checksum"),
        "true labels": about.get("with_labels"),
        "k": (about.get("k"), about.get("k_max")),
        "objective's parameters": _config_entry(manifest, "objective", [objective["name"]]).get("params", {}),
        "objective's code": objective.get("code", "built in"),
    }


def definitions(manifest: dict[str, Any]) -> Definitions:
    """Return the definition of each problem that a manifest describes."""
    found: Definitions = {}
    for about in manifest.get("functions") or []:
        found["function", about["name"]] = _function(manifest, about)
    for objective in manifest.get("objectives") or [{"name": "value"}]:
        if objective["name"] != "function":
            for about in manifest.get("datasets") or []:
                found[objective["name"], about["name"]] = _dataset(manifest, about, objective)
    for test in manifest.get("test_values") or []:
        if problem := found.get((test["objective"], test["dataset"])):
            problem["value at a test point"] = f"{float(test['value']):.9g}"
    return found


def differences(one: Definition, other: Definition) -> list[str]:
    """List the aspects that both definitions record and in which they differ."""
    shared = [name for name in one if one[name] is not None and other.get(name) is not None]
    return [name for name in shared if one[name] != other[name]]


def with_duplicates_marked(runs: pd.DataFrame, problems: Definitions) -> pd.DataFrame:
    """Add the column `same_as`, if some problem is an earlier one under another name."""
    first_names: dict[str, str] = {}
    same_as = {}
    for (objective, dataset), definition in problems.items():
        if definition.get("points or scaling", "") is None:  # too little is known of it
            continue
        first = first_names.setdefault(repr((objective, definition)), dataset)
        if first != dataset:
            same_as[objective, dataset] = first
    runs = runs.drop(columns="same_as", errors="ignore")
    if not same_as:
        return runs
    problem_of_row = zip(runs["objective"], runs["dataset"], strict=True)
    return runs.assign(same_as=[same_as.get(problem, "") for problem in problem_of_row])
