"""Sums of distances against the records and the proven lower bounds of the built-in datasets.

A table seldom says which sum it gives, or how its data was prepared. That is worked out once for the whole
table, from the records that its figures lie near.
"""

import statistics
from decimal import ROUND_FLOOR, Context
from typing import Any, NamedTuple

from metabench.audit.feasibility import Span
from metabench.audit.figure import (
    IMPOSSIBLE,
    SPREADS,
    SUSPECT,
    PrintedFigure,
    Summary,
    first,
    grouped,
    levels,
    listed,
)
from metabench.audit.kinds import UNKNOWN
from metabench.audit.names import HAS_OTHER_COPIES, copies
from metabench.audit.paper import Audit
from metabench.clustering.best_known import records
from metabench.core.phrases import counted
from metabench.records.measures import ANY_SUM
from metabench.records.tolerances import BEATEN

Record = dict[str, Any]

HIT = 2e-4
"""A figure this near to a record is taken as a sign that it is of the same problem."""

FAR_BELOW = 0.5
"""A value under this fraction of the bound points to another unit or dataset, and is at most suspect."""

_DATA = {"none": "raw", "minmax": "min-max scaled", "zscore": "z-scored"}


class Fit(NamedTuple):
    objective: str
    scale: str
    likely: dict[str, Record]
    """For each printed dataset whose figures are of this size, the record that suits them best."""
    hits: int

    def __str__(self) -> str:
        return f"{self.objective} on {_DATA.get(self.scale, self.scale)} data"


def records_for(figure: PrintedFigure, objective: str, scale: str) -> list[Record]:
    """One for each copy of its dataset and each usual k. A record for more centres holds too."""
    names = copies(figure.dataset)
    found = [
        r for r in records() if r["dataset"] in names and (r["objective"], r["scale"]) == (objective, scale)
    ]
    if not figure.k:
        return found
    enough = [record for record in found if record["k"] >= figure.k]
    return [
        r for r in enough if r["k"] == min(other["k"] for other in enough if other["dataset"] == r["dataset"])
    ]


def _hits(figure: PrintedFigure, record: float) -> bool:
    precise = figure.span.high - figure.span.low < 0.01 * record
    return precise and figure.span.meets(Span(record, record).widened(HIT * record))


def _fit(datasets: dict[str, list[Summary]], objective: str, scale: str) -> Fit:
    likely, hits = {}, 0
    for name, summaries in datasets.items():
        lowest = [min(levels(summary), key=lambda figure: figure.value) for summary in summaries]
        least, usual = min(one.value for one in lowest), statistics.median(one.value for one in lowest)
        known = records_for(lowest[0], objective, scale)
        near = [
            record for record in known if 0.85 < usual / record["value"] < 3 and least < 1.5 * record["value"]
        ]
        hit = [record for record in near if any(_hits(one, record["value"]) for one in lowest)]
        if near:
            likely[name] = (hit or [record for record in near if record["value"] <= least] or near)[0]
            hits += bool(hit)
    return Fit(objective, scale, likely, hits)


def _best_fits(datasets: dict[str, list[Summary]], objectives: set[str], scale: str, told: bool) -> list[Fit]:
    """The preparations that suit most of the datasets. Weak evidence gives none."""
    options = dict.fromkeys((r["objective"], r["scale"]) for r in records())
    fits = [
        _fit(datasets, *option) for option in options if option[0] in objectives and scale in ("", option[1])
    ]
    figures = [one for summaries in datasets.values() for summary in summaries for one in levels(summary)]
    could_be_percent = max(one.value for one in figures) <= 100

    def convinces(fit: Fit) -> bool:
        if could_be_percent and not told:
            signs = fit.hits + (figures[0].better == "lower") + (len(fit.likely) == len(datasets) > 2)
            return signs > 1 and (fit.hits > 0 or figures[0].better == "lower")
        return told or fit.hits > 0 or len(fit.likely) > 1

    fits = [fit for fit in fits if 2 * len(fit.likely) > len(datasets) or fit.hits > 1]
    top = max(((len(fit.likely), fit.hits) for fit in fits), default=None)
    return [fit for fit in fits if (len(fit.likely), fit.hits) == top and convinces(fit)]


def check_floors(audit: Audit) -> None:
    sums = {record["objective"] for record in records()}
    with_records = {record["dataset"] for record in records()}
    altered = set(audit.paper.about.unidentified)
    if audit.paper.protocol:
        altered |= {
            entry.title for entry in audit.paper.protocol.datasets if entry.label_as_feature or entry.ignore
        }
    summaries = [
        summary
        for summary in audit.summaries
        if levels(summary) and (one := first(summary)).dataset not in altered and one.better != "higher"
        if (one.quantity in (*sums, ANY_SUM) or one.kind is UNKNOWN) and one.unit != "%"
        if not with_records.isdisjoint(copies(one.dataset))
    ]
    summaries = _with_fixed_k(audit, summaries)
    tables = grouped(summaries, lambda one: (first(one).table, first(one).quantity, first(one).scale))
    for (table, quantity, scale), together in tables.items():
        datasets = grouped(together, lambda summary: first(summary).dataset)
        named = f"Table {table}" if len({one.table for one in audit.figures}) > 1 else "The table"
        if quantity in sums and scale:
            for summary in together:
                _against(audit, summary, [_fit({}, quantity, scale)], inferred=False)
            other = [] if audit.paper.protocol else _best_fits(datasets, sums, "", False)
            if other and all((fit.objective, fit.scale) != (quantity, scale) for fit in other):
                audit.note("Remark", f"{named} fits {listed(other)} better than what was stated.")
            continue
        told = quantity in (*sums, ANY_SUM)
        fits = _best_fits(datasets, {quantity} & sums or sums, scale, told and quantity != ANY_SUM)
        fits = fits or _best_fits(datasets, sums, scale, False)
        if not fits:
            if told or not quantity:
                advice = "If it gives sums of distances, --objective and --scale apply them."
                audit.note("Remark", f"{named} does not clearly fit our records. {advice}")
            continue
        audit.fits[table, quantity] = fits[0] if len(fits) == 1 else fits[0]._replace(hits=0)
        either = " or ".join(map(str, fits))
        audit.note(
            "Assumed", f"{named} gives {either}: its figures fit the records of {listed(fits[0].likely)}."
        )
        for name, of_dataset in datasets.items():
            if name not in fits[0].likely and _is_otherwise_prepared(name, of_dataset, fits[0]):
                audit.note(
                    "Assumed", f"{name} seems to be prepared otherwise, so no record was applied to it."
                )
                continue
            for summary in of_dataset:
                _against(audit, summary, fits, inferred=True)
    below = [
        figure for figure in audit.figures if "record" in figure.extra and "lower_bound" not in figure.extra
    ]
    if below:
        names = listed((figure.names for figure in below), 4)
        count = counted(len(below), "figure lies", "figures lie")
        audit.note("Remark", f"{count} below the lowest value known, which is no proof of a fault: {names}.")


def _with_fixed_k(audit: Audit, summaries: list[Summary]) -> list[Summary]:
    """Leave out the runs for which the paper prints more clusters than our bounds are proven for."""
    counts = grouped(
        (summary for summary in audit.summaries if first(summary).quantity == "k"),
        lambda summary: (first(summary).dataset, first(summary).algorithm),
    )
    kept = []
    for summary in summaries:
        one = first(summary)
        usual = min(record["k"] for record in records() if record["dataset"] in copies(one.dataset))
        if any(_may_exceed(k, usual) for k in counts.get((one.dataset, one.algorithm), [])):
            audit.note(
                "Assumed",
                f"No bound was applied to {one.names}, whose runs may have more than {usual} clusters.",
            )
        else:
            kept.append(summary)
    return kept


def _may_exceed(printed_k: Summary, most: int) -> bool:
    """Whether some run may have found more clusters than `most`, by the printed statistics of k."""
    values = [figure.value for figure in levels(printed_k)]
    if max(values, default=most + 1) > most + 1e-6:
        return True
    has_both_ends = {"best", "worst"} <= printed_k.keys()
    spreads = [float(printed_k[name].printed) for name in SPREADS if name in printed_k]
    never_varies = bool(spreads) and not any(spreads)
    return not has_both_ends and not never_varies


def _holds_for_any_filling(audit: Audit, record: Record) -> bool:
    """Whether a record's bound holds however missing values were filled.

    On raw data the bound of the complete rows does. Scaling depends on the filling, which only a built-in
    paper's config states.
    """
    return not record["missing"] or record["scale"] == "none" or bool(audit.paper.protocol)


def _in_another_unit(figures: list[PrintedFigure], record: float) -> bool:
    """Whether the lowest value, times a power of ten, lies at the record or a little above it."""
    lowest = min(figures, key=lambda figure: figure.value).span
    return any(
        lowest.high * 10**power >= record * (1 - HIT) and lowest.low * 10**power < 1.05 * record
        for power in range(1, 13)
    )


def _is_otherwise_prepared(name: str, summaries: list[Summary], fit: Fit) -> bool:
    known = [record["value"] for record in records_for(first(summaries[0]), fit.objective, fit.scale)]
    highest = max(figure.value for summary in summaries for figure in levels(summary))
    others = {record["scale"] for record in records()} - {fit.scale}
    fits_another = any(_fit({name: summaries}, fit.objective, scale).likely for scale in others)
    return bool(known) and highest < min(known) and (fits_another or highest < min(known) / 2)


def _rounded_down(bound: float, below: list[PrintedFigure]) -> str:
    """With few digits, but enough to tell it from the figures below it."""
    digits = 4
    while (shown := Context(digits, ROUND_FLOOR).create_decimal(bound)) < max(one.span.high for one in below):
        digits += 1
    return f"{shown:f}"


def _against(audit: Audit, summary: Summary, fits: list[Fit], *, inferred: bool) -> None:
    """A figure must be below the bound of every copy of its dataset, at every usual k, to be ruled out."""
    one = first(summary)
    known = [record for fit in fits for record in records_for(one, fit.objective, fit.scale)]
    if not known:
        return
    if not all(_holds_for_any_filling(audit, record) for record in known):
        audit.note(
            "Assumed",
            f"No bound was applied to {one.dataset}, whose scaling depends on how its missing values "
            "were filled.",
        )
        return
    audit.checked("records and proven lower bounds", levels(summary))
    record = min(known, key=lambda record: record["value"])
    bound = min(other["lower_bound"] or 0.0 for other in known)
    below = [figure for figure in levels(summary) if 0 <= figure.span.high < record["value"] * (1 - BEATEN)]
    ruled_out = [figure for figure in below if figure.span.high < bound]
    for figure in below:
        figure.extra["record"] = record["value"]
        if figure in ruled_out:
            figure.extra["lower_bound"] = bound
        else:
            figure.notes.append(f"It is below the record, {record['value']:.10g}, which is no proof.")
    if not ruled_out:
        return
    far_below = min(figure.span.high for figure in ruled_out) < FAR_BELOW * bound
    if far_below and ruled_out == levels(summary) and _in_another_unit(ruled_out, record["value"]):
        for figure in ruled_out:
            del figure.extra["record"], figure.extra["lower_bound"]
        audit.note(
            "Assumed",
            f"The values on {one.dataset} seem to be printed in units of a power of ten, so no bound was "
            "applied to them.",
        )
        return
    other_data = one.dataset in audit.paper.about.inferred or record["dataset"] in HAS_OTHER_COPIES
    sure = not (inferred or other_data or far_below)
    for fault in [
        fault for fault in audit.faults if ruled_out[0] in fault.explanations and not ruled_out[1:]
    ]:
        if not sure:  # one slip is one fault, and the surer finding stands for both
            fault.explanations = ruled_out
            return
        audit.faults.remove(fault)
    centres = counted(max(other["k"] for other in known), "centre")
    clause = (
        f"no {centres} score under {_rounded_down(bound, ruled_out)} on any copy of this dataset that we hold"
    )
    if not sure:
        clause = f"if this is {' or '.join(map(str, fits))}, {listed(ruled_out)} cannot be true: {clause}"
        if far_below:
            clause += ". A value so far below points to another unit or dataset"
        audit.accuse("lower_bound", SUSPECT, ruled_out, clause)
    else:
        audit.accuse(
            "lower_bound", IMPOSSIBLE, ruled_out, f"{listed(ruled_out)} cannot be {fits[0]}: {clause}"
        )
