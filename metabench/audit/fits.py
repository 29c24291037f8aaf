"""Infer which sum of distances a table gives, and how its data was scaled.

A table seldom states either. Both are inferred once for the whole table, from the best known values that its
printed values lie near.
"""

import statistics
from typing import Any, NamedTuple

from metabench.audit.feasibility import Span
from metabench.audit.printed_value import PrintedValue, Summary, first, levels
from metabench.clustering.best_known import records
from metabench.experiment.paper_names import built_in_datasets
from metabench.records.measures import MEASURES

BestKnown = dict[str, Any]
"""A best known value with its problem and its lower bound, as `clustering.best_known.records` lists them."""

HIT = 2e-4
"""A printed value within this relative distance of a best known value is a sign of the same problem."""

_DATA = {"none": "raw", "minmax": "min-max scaled", "zscore": "z-scored"}


class Fit(NamedTuple):
    """An objective and a scaling, with the evidence that a table's values were obtained with them."""

    objective: str
    scale: str
    likely: dict[str, BestKnown]
    """For each printed dataset whose values are of a plausible size, this is the best match."""
    hits: int
    """This counts the datasets on which a printed value equals the best known value, to within HIT."""

    def __str__(self) -> str:
        """Return a phrase such as `a sum of squares (sse) on raw data`."""
        data = _DATA.get(self.scale, self.scale)
        return f"{MEASURES[self.objective].phrase} ({self.objective}) on {data} data"


def best_known_for(entry: PrintedValue, objective: str, scale: str) -> list[BestKnown]:
    """Return the best known values for each copy of a printed value's dataset and each usual k.

    If the printed value has a k, only the smallest k that is no less than it is kept for each copy. A bound
    for more cluster centres also holds for fewer.
    """
    found = [
        known
        for known in records()
        if known["dataset"] in built_in_datasets(entry.dataset)
        and known["objective"] == objective
        and known["scale"] == scale
    ]
    if not entry.k:
        return found
    enough = [known for known in found if known["k"] >= entry.k]

    def smallest_k(dataset: str) -> int:
        """Return the smallest k that is large enough, for one copy of the dataset."""
        return min(known["k"] for known in enough if known["dataset"] == dataset)

    return [known for known in enough if known["k"] == smallest_k(known["dataset"])]


def _hits(entry: PrintedValue, best_known: float) -> bool:
    """Return whether a printed value equals a best known value, with enough digits for that to matter."""
    precise = entry.span.high - entry.span.low < 0.01 * best_known
    return precise and entry.span.meets(Span(best_known, best_known).widened(HIT * best_known))


def _fit(datasets: dict[str, list[Summary]], objective: str, scale: str) -> Fit:
    """Measure how well the summaries, given by dataset, fit one objective and scaling."""
    likely, hits = {}, 0
    for name, summaries in datasets.items():
        lowest = [min(levels(summary), key=lambda entry: entry.value) for summary in summaries]
        least = min(entry.value for entry in lowest)
        typical = statistics.median(entry.value for entry in lowest)
        near = [
            known
            for known in best_known_for(lowest[0], objective, scale)
            if 0.85 < typical / known["value"] < 3 and least < 1.5 * known["value"]
        ]
        if not near:
            continue
        hit = [known for known in near if any(_hits(entry, known["value"]) for entry in lowest)]
        unbeaten = [known for known in near if known["value"] <= least]
        likely[name] = (hit or unbeaten or near)[0]
        if hit:
            hits += 1
    return Fit(objective, scale, likely, hits)


def best_fits(
    datasets: dict[str, list[Summary]], objectives: set[str], scale: str, *, stated: bool = False
) -> list[Fit]:
    """Return the objectives and scalings that fit most of the datasets, or none if the evidence is weak.

    Only the given `objectives` are tried, and only the given `scale` unless it is empty. Less evidence is
    needed if the objective was `stated` by the table or the user.
    """
    fits = []
    for objective, scaling in dict.fromkeys((known["objective"], known["scale"]) for known in records()):
        if objective in objectives and scale in ("", scaling):
            fit = _fit(datasets, objective, scaling)
            if 2 * len(fit.likely) > len(datasets) or fit.hits > 1:
                fits.append(fit)
    top = max(((len(fit.likely), fit.hits) for fit in fits), default=None)
    best = [fit for fit in fits if (len(fit.likely), fit.hits) == top]
    return [fit for fit in best if stated or _is_convincing(fit, datasets)]


def _is_convincing(fit: Fit, datasets: dict[str, list[Summary]]) -> bool:
    """Return whether a fit is good enough to assume for a table that does not state its objective.

    Values up to 100 could also be percentages, such as accuracies, so they need two independent signs.
    """
    entries = [entry for summaries in datasets.values() for summary in summaries for entry in levels(summary)]
    if max(entry.value for entry in entries) > 100:
        return fit.hits > 0 or len(fit.likely) > 1
    signs = fit.hits
    if entries[0].better == "lower":
        signs += 1
    if len(datasets) > 2 and len(fit.likely) == len(datasets):
        signs += 1
    return signs >= 2


def is_prepared_differently(name: str, summaries: list[Summary], fit: Fit) -> bool:
    """Return whether one dataset seems to be preprocessed differently from the rest of its table.

    That is so if all its values are below the best known value, and either fit another scaling or are less
    than half of it.
    """
    known = [one["value"] for one in best_known_for(first(summaries[0]), fit.objective, fit.scale)]
    highest = max(entry.value for summary in summaries for entry in levels(summary))
    if not known or highest >= min(known):
        return False
    other_scales = {one["scale"] for one in records()} - {fit.scale}
    fits_another = any(_fit({name: summaries}, fit.objective, scale).likely for scale in other_scales)
    return fits_another or highest < min(known) / 2


def sum_objectives() -> set[str]:
    """Return the objectives that have best known values, all of which are sums of distances or squares."""
    return {known["objective"] for known in records()}
