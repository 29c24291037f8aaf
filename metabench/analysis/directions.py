"""Which way is better for each measure: from our own records, or from the name in another program's file."""

from itertools import pairwise

import pandas as pd

from metabench.core.errors import Advice, InputError
from metabench.core.names import folded, name_key, name_words
from metabench.records.measures import MEASURES, OF_THE_OBJECTIVE, SCORES, Measure

_NEITHER = {"k", "scored_points", "best_known", "lower_bound", "budget_spent", "out_of_bounds"}

COST = "cost"
"""The `indicator` of a value that was minimised, whatever its objective is called."""

RISING = "last value"
"""The `indicator` of the end of a curve that rises."""

GAIN = "reward"
"""The `indicator` of a value that is said to be maximised."""

_HIGHER = """acc ami auc auroc ch completeness di f1 fmi fscore homogeneity hs hv hypervolume jaccard kappa
mcc randindex adjustedrand reward sc sensitivity specificity success vm vmeasure"""
_LOWER = """bestfit bestcost bestfitness cost daviesbouldin dbi duration elapsed entropy ep epsilon er err
evaluations executiontime fbest fitness fmin fval gd generationaldistance gspread igd igdplus inertia loss mae
makespan mape mse nfe nhv regret rmse runtime spread stdev time twcv wcss"""
_USUAL = {
    name_key(name): measure.maximise
    for name, measure in MEASURES.items()
    if measure.phrase and measure.maximise is not None and name != "cs"
}
"""Names in other programs' files. `cs` is not one: it is Chou and Su's index here, and completeness there."""
_USUAL |= dict.fromkeys(_HIGHER.split(), True) | dict.fromkeys(_LOWER.split(), False)
_TURNING = {"neg", "negative", "minus", "inverse", "1", "gap", "rank", "std", "drop", "gain", "reduction"}
"""Beside one of these words, a usual name no longer tells the direction."""

_EITHER_SIGN = {"silhouette", "calinskiharabasz", "cs", "sc", "di", "dunn", "f1"}
"""As an objective, such an index is often turned round so that it can be minimised. f1 may be a function."""


def column_key(name: str) -> str:
    """Return a column's name in lower case, with underscores between its words."""
    return folded(name.replace("-", " ")).replace(" ", "_")


def measure_of(column: str) -> Measure:
    """Return what a column of our own runs holds."""
    if column in (*SCORES, "seconds"):
        return MEASURES[column]
    return Measure(column, column, False if column in (*OF_THE_OBJECTIVE, "curve_std") else _usual(column))


def is_measure(name: str) -> bool:
    """Return whether a whole name is a measure's. Two letters, as in HS or EP, may well be an algorithm."""
    return len(name) > 2 and name_key(name) in _USUAL


def _usual(name: str) -> bool | None:
    """Return whether higher is better for a measure of this name, or None if the name does not tell.

    An unknown name is judged by its words, as in `test accuracy`, if they agree and none reverses the rest.
    """
    if name_key(name) in _USUAL and not name.startswith("-"):
        return _USUAL[name_key(name)]
    words = name_words(name)
    joined = [first + second for first, second in pairwise(words)]
    ways = {_USUAL[word] for word in (*words, *joined) if word in _USUAL}
    if len(ways) != 1 or name.startswith("-") or _TURNING.intersection(words):
        return None
    return ways.pop()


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
    return measure_of(column).maximise if is_ours(runs) else _usual(column)


def _value_direction(runs: pd.DataFrame, objective: str) -> bool | None:
    """Return whether a higher `value` is better in these runs, or None if that is not known.

    The column `indicator`, if there is one, names what the values measure.
    """
    indicators = runs["indicator"].dropna().unique() if "indicator" in runs else []
    if len(indicators):
        ways = {_usual(name) for name in indicators}
        if {True, False} <= ways:
            raise InputError(
                f"The values of '{objective}' are maximised in some of these results and minimised in "
                "others, so they cannot be compared. Give them the same sign and name."
            )
        return None if None in ways else ways.pop()
    if is_ours(runs):
        return bool(is_maximised(runs).any())
    return None if name_key(objective) in _EITHER_SIGN else bool(_usual(objective))


def directions(runs: pd.DataFrame, measure: str, maximise: bool | None) -> dict[str, bool | None]:
    """Return, by objective, whether higher is better, or None if neither way is.

    What cannot be told is asked for. `maximise` settles those objectives or, if there are none, overrides
    all.
    """
    found = {
        objective: _value_direction(part, objective) if measure == "value" else direction(part, measure)
        for objective, part in runs.groupby("objective", sort=False)
    }
    untold = [objective for objective, way in found.items() if way is None]
    if maximise is not None:
        return found | dict.fromkeys(untold or found, maximise)
    if untold and measure not in _NEITHER:
        name = measure if measure != "value" else untold[0]
        if name == "value":
            name = runs["indicator"].dropna().iloc[0]
        parts: list[str | Advice] = [
            f"Is a higher or a lower '{name}' better? Its name does not tell.",
            Advice("Add {} if higher is better,", "maximise", True),
            Advice("or {} if lower is.", "maximise", False),
        ]
        if measure == "value" and len(untold) > 1:
            others = ", ".join(untold[1:])
            parts.append(Advice(f"That also settles {others}; {{}} takes one alone.", "objectives", [name]))
        raise InputError(*parts)
    return found
