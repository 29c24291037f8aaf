"""Which way is better for each measure: from our own records, or as the importer found it."""

import pandas as pd

from metabench.core.errors import Advice, InputError
from metabench.records.measures import MEASURES, OF_THE_OBJECTIVE, SCORES, Measure

_NEITHER = {"k", "noise", "scored_points", "best_known", "lower_bound", "budget_spent", "out_of_bounds"}

BETTER = "better"
"""A column of other programs' runs. It holds HIGHER, LOWER, or else the name that does not tell which."""
HIGHER, LOWER = "higher is better", "lower is better"


def measure_of(column: str) -> Measure:
    """Return what a column of our own runs holds."""
    if column in (*SCORES, "seconds"):
        return MEASURES[column]
    if column in (*OF_THE_OBJECTIVE, "curve_std", "evaluations"):
        return Measure(column, column, False)
    return Measure(column, column.replace("_", " "), None)


def is_ours(runs: pd.DataFrame) -> bool:
    """Return whether metabench made these runs, which shows in a column that only it writes."""
    return "uses_labels" in runs


def is_maximised(runs: pd.DataFrame) -> pd.Series:
    """Return, for each of our own runs, whether its task is maximised."""
    return runs["maximised"].eq(True) if "maximised" in runs else pd.Series(False, runs.index)


def direction(runs: pd.DataFrame, column: str) -> bool | None:
    """Return whether higher is better in a column of the runs, or None if that is not known."""
    if column in OF_THE_OBJECTIVE and is_maximised(runs).any():
        return True
    return None if column == "cs" and not is_ours(runs) else measure_of(column).maximise


def _stated(runs: pd.DataFrame, objective: str) -> bool | None:
    """Return whether higher is better according to the column BETTER, or None if it does not tell."""
    ways = set(runs[BETTER])
    if {HIGHER, LOWER} <= ways:
        raise InputError(
            f"The values of '{objective}' are maximised in some of these results and minimised in "
            "others, so they cannot be compared. Give them the same sign and name."
        )
    return ways == {HIGHER} if ways <= {HIGHER, LOWER} else None


def directions(runs: pd.DataFrame, measure: str, maximise: bool | None) -> dict[str, bool | None]:
    """Return, by objective, whether higher is better, or None if neither way is.

    What cannot be told is asked for. `maximise` settles those objectives or, if there are none, overrides
    all.
    """
    found = {
        objective: _stated(part, objective) if BETTER in part else direction(part, measure)
        for objective, part in runs.groupby("objective", sort=False)
    }
    untold = [objective for objective, way in found.items() if way is None]
    if maximise is not None:
        return found | dict.fromkeys(untold or found, maximise)
    if untold and measure not in _NEITHER:
        name = measure
        if BETTER in runs:
            name = min(set(runs[BETTER][runs["objective"] == untold[0]]) - {HIGHER, LOWER})
        why = "Its name does not tell."
        if name == "value":
            why = "Nothing names the measure, and it could well be a score such as accuracy."
        parts: list[str | Advice] = [
            f"Is a higher or a lower '{name}' better? {why}",
            Advice("Add {} if higher is better,", "maximise", True),
            Advice("or {} if lower is.", "maximise", False),
        ]
        if measure == "value" and len(untold) > 1:
            others = ", ".join(untold[1:])
            parts.append(
                Advice(f"That also settles {others}; {{}} takes one alone.", "objectives", untold[:1])
            )
        raise InputError(*parts)
    return found
