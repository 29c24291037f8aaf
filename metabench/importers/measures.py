"""Choose which of a table's measures and statistics to compare, and tell which way is better."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from metabench.analysis.directions import BETTER, HIGHER, LOWER
from metabench.core.errors import Advice, InputError, unknown
from metabench.core.groups import grouped
from metabench.core.names import column_key, matches, name_key, name_words
from metabench.core.phrases import listed
from metabench.importers.observations import meaning
from metabench.importers.vocabulary import (
    is_effort,
    is_higher_better,
    is_test_function,
    parse,
    phrases,
    words,
)
from metabench.records.columns import REPORTED

_OF_ONE_RUN = ("", "best", "min", "max", "mean", "median")
_OF_A_SUMMARY = ("mean", "median", "", "best", "min", "max")
"""The statistics that may be compared, the most fitting first."""
_SURE_RISES = 5
"""Curves that rise so many times more often than they fall are of a value that was maximised."""


class Quantity(NamedTuple):
    """All the values of a table that have the same labels for their measure and statistic."""

    terms: str
    statistic: str
    is_per_run: bool
    """Whether it has values of single runs."""

    @property
    def label(self) -> str:
        """Return its labels as the table has them."""
        return " ".join(self.terms.splitlines())

    @property
    def measure(self) -> str:
        """Return its label without the words for statistics, or "" if it is just the runs' result."""
        if not meaning(self.terms).measures and "score" not in name_words(self.terms):
            return ""
        label = self.label
        for start, end, field, _ in reversed(list(phrases(label))):
            label = label[:start] + label[end:] if field == "statistics" else label
        return label.strip(" _-()±")

    @property
    def is_cost(self) -> bool:
        """Return whether its labels have a word such as `fitness` or `cost`."""
        return not words("costs").isdisjoint(name_words(self.terms))

    @property
    def is_effort(self) -> bool:
        """Return whether it says what the runs took, and not how good their results are."""
        measures = parse(self.label).measures
        return bool(self.measure and measures and all(map(is_effort, measures)))

    @property
    def rank(self) -> tuple[int, ...]:
        """Return how well it represents its measure. The lowest is best: single runs, and then their mean."""
        order = _OF_ONE_RUN if self.is_per_run else _OF_A_SUMMARY
        wording = [
            name_key(self.terms) in ("", "value"),
            "fitness" in self.terms.lower(),
            self.is_cost,
            True,
        ].index(True)
        return not self.is_per_run, order.index(self.statistic), wording


def _tier(quantity: Quantity) -> int:
    """Return 0 for the runs' result, 1 for another known measure, 2 for an unknown one and 3 for effort."""
    terms = parse(quantity.label)
    if not quantity.measure:
        return 0
    if quantity.is_effort:
        return 3
    has_direction = is_higher_better(quantity.measure) is not None
    return 1 if has_direction and (not terms.rest or not terms.is_value or terms.measures) else 2


def choose(
    quantities: list[Quantity], wanted: str, objectives: Collection[str], ours: Collection[str]
) -> list[Quantity]:
    """Return the quantity to compare, or several known measures if the table has no one result.

    `wanted` is the user's choice, or `value`. `objectives` are the table's own, and `ours` those of the
    experiments that it is compared with.
    """
    usable = [one for one in quantities if one.statistic in _OF_ONE_RUN]
    if wanted != "value":
        named = [one for one in quantities if name_key(wanted) in (name_key(one.label), one.statistic)]
        named = [one for one in named if one in usable] or named
        named = named or [one for one in usable if name_key(one.measure) == name_key(wanted)]
        if named:
            return [min(named, key=lambda one: one.rank if one in usable else ())]
        if not matches(wanted, objectives):
            raise InputError(
                f"The measure is an {unknown('column of numbers', wanted, (one.label for one in usable))}"
            )
    if not usable:
        raise InputError("it holds neither the results of runs nor their mean, median or best.")
    likely = [one for one in usable if name_key(one.measure) in map(name_key, ours)]
    tier = min(map(_tier, usable))
    likely = likely if likely and tier else [one for one in usable if _tier(one) == tier]
    best = []
    for same in grouped(likely, lambda one: name_key(one.measure)).values():
        best += [one for one in same if one.rank == min(other.rank for other in same)]
    is_several_measures = tier == 1 and not ours and len({one.measure for one in best}) == len(best)
    if len(best) > 1 and not is_several_measures:
        raise InputError(
            f"any of {listed(one.label for one in best)} could be the result to compare.",
            Advice("Choose one, as in {}.", "measure", best[0].label),
        )
    return best


def column_of(quantity: Quantity, wanted: str) -> str:
    """Return the name of a quantity's column among the runs: the user's word for it, or its own."""
    if wanted != "value" and name_key(wanted) in map(
        name_key, (quantity.label, quantity.measure, quantity.statistic)
    ):
        return column_key(wanted)
    if not quantity.measure and name_key(quantity.label).endswith(("value", "objective")):
        return "value"
    is_single_label = (quantity.is_per_run or not quantity.statistic) and "\n" not in quantity.terms
    return column_key(quantity.label if is_single_label else quantity.measure) or "value"


def directions_of(quantity: Quantity, observations: pd.DataFrame, runs: pd.DataFrame) -> list[str]:
    """Return the column BETTER for the observations of a quantity, from its names and its values."""
    trend = observations["trend"].sum()
    if {REPORTED["best"], REPORTED["worst"]} <= set(runs):
        trend = np.sign(runs[REPORTED["best"]] - runs[REPORTED["worst"]]).sum()
    elif REPORTED["best"] in runs:
        trend = np.sign(runs[REPORTED["best"]] - observations["value"]).sum()
    problems = observations["dataset"].unique()[:50]
    if (
        not trend
        and name_key(quantity.measure) == "score"
        and np.mean(list(map(is_test_function, problems))) > 0.5
    ):
        trend = -1
    is_plain = not quantity.measure or "fitness" in quantity.terms.lower()
    if not trend and is_plain and _may_be_maximised(quantity, observations):
        return [quantity.label or "value"] * len(runs)
    pairs = list(zip(observations["indicator"], observations["objective"], strict=True))
    ways = {pair: direction(quantity, *pair, trend) for pair in set(pairs)}
    return [ways[pair] for pair in pairs]


def _may_be_maximised(quantity: Quantity, observations: pd.DataFrame) -> bool:
    """Return whether there is a sign that a fitness or a plain value was not minimised, as it usually is."""
    values = observations["value"].dropna()
    means = observations.groupby(["dataset", "algorithm"])["value"].mean().unstack()
    is_random = [name_key(name) in ("random", "randomsearch") for name in means]
    beaten = means.loc[:, is_random].mean(axis="columns").to_numpy()[:, None] < means.drop(
        columns=means.columns[is_random]
    )
    are_percentages = values.between(50, 100).all() and len(means) > 1
    is_like_accuracy = values.between(0.5, 1).all() or are_percentages
    beside = name_words(observations["headings"].iloc[0])
    about = name_words(" ".join([str(observations["path"].iloc[0]), *observations["dataset"].unique()[:50]]))
    return bool(
        (is_like_accuracy and "fitness" in quantity.terms.lower())
        or (beaten.shape[1] > 1 and beaten.mean(axis=None) > 0.75)  # random search would beat most others
        or words("beside_maximised").intersection(beside)
        or words("maximised").intersection(about)
    )


def direction(quantity: Quantity, indicator: str = "", objective: str = "", trend: int = 0) -> str:
    """Return HIGHER, LOWER, the name that does not tell which is better, or "" if nothing names the measure.

    `trend` is above 0 if the table's curves rise, or its best values are above its worst.
    """
    ways = {True: HIGHER, False: LOWER}
    names = [name for name in (quantity.measure, indicator) if name]
    for name in names:
        if (way := is_higher_better(name)) is not None and not (trend > 0 and not parse(name).measures):
            return ways[way]
    if trend < 0 or (trend > 0 and not quantity.is_per_run) or trend >= _SURE_RISES:
        return ways[trend > 0]
    if names or trend > 0 or name_key(objective) in words("either_sign"):
        return next(iter(names), objective or quantity.label or "value")
    if objective:
        return ways[bool(is_higher_better(objective))]
    return "" if is_higher_better(quantity.label) is None else LOWER


def with_usual_direction(runs: pd.DataFrame, column: str) -> pd.DataFrame:
    """Minimise the values whose measure nothing names, unless they could well be accuracies."""
    if BETTER not in runs:
        return runs
    better = runs[BETTER].fillna("")
    for _, part in runs.assign(**{BETTER: better}).groupby("objective"):
        stated = part[BETTER][part[BETTER] != ""]
        usual = column if _may_be_accuracies(part, column) else LOWER
        better[part.index[part[BETTER] == ""]] = stated.iloc[0] if len(stated) else usual
    return runs.assign(**{BETTER: better})


def _may_be_accuracies(runs: pd.DataFrame, column: str) -> bool:
    """Return whether the values could be scores: fractions or, on several problems, percentages."""
    values = runs[column][np.isfinite(runs[column])]
    has_perfect_score = values.max() == 1 and (values >= 0.05).mean() > 0.25
    are_fractions = values.between(-0.2, 1).all() and ((values >= 0.05).mean() >= 0.75 or has_perfect_score)
    are_percentages = (
        values.between(20, 100).all() and values.median() >= 60 and runs["dataset"].nunique() > 1
    )
    return bool(are_fractions or are_percentages)
