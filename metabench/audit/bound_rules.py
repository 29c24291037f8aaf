"""Check printed sums of distances against the built-in datasets' best known values and lower bounds."""

from decimal import ROUND_FLOOR, Context

from metabench.audit.fits import (
    HIT,
    BestKnown,
    Fit,
    best_fits,
    best_known_for,
    is_prepared_differently,
    sum_objectives,
)
from metabench.audit.paper import Audit
from metabench.audit.printed_value import IMPOSSIBLE, SUSPECT, PrintedValue, Summary, first, levels
from metabench.clustering.best_known import records
from metabench.core.groups import grouped
from metabench.core.phrases import counted, listed, listing
from metabench.experiment.kinds.datasets import dataset_entries
from metabench.experiment.paper_names import HAS_OTHER_COPIES, built_in_datasets
from metabench.records.measures import ANY_SUM, UNKNOWN
from metabench.records.observations import SPREADS
from metabench.records.tolerances import BEATEN

FAR_BELOW = 0.5
"""A value under this fraction of the bound suggests another unit or dataset, and is at most suspect."""


def check_bounds(audit: Audit) -> None:
    """Check that no printed sum of distances is below the certified lower bound of its dataset.

    A value that is only below the best known value gets a note, and is not a fault.
    """
    summaries = _with_fixed_k(audit, _possible_sums(audit))
    tables = grouped(summaries, lambda one: (first(one).table, first(one).quantity, first(one).scale))
    for (table, quantity, scale), together in tables.items():
        title = f"Table {table}" if audit.has_several_tables else "The table"
        if quantity in sum_objectives() and scale:
            _check_as_stated(audit, together, title)
        else:
            _check_as_inferred(audit, together, title)
    below = [one for one in audit.printed_values if "record" in one.extra and "lower_bound" not in one.extra]
    if below:
        names = listed((entry.names for entry in below), 4)
        count = counted(len(below), "printed value lies", "printed values lie")
        audit.note("Remark", f"{count} below the best known value, which does not prove a fault: {names}.")


def _possible_sums(audit: Audit) -> list[Summary]:
    """Return the summaries that may be sums of distances on an unaltered dataset with a best known value."""
    sums = {*sum_objectives(), ANY_SUM}
    known_datasets = {known["dataset"] for known in records()}
    altered = set(audit.paper.about.unidentified)
    if audit.paper.protocol:
        altered |= {
            one.title for one in dataset_entries(audit.paper.protocol) if one.label_as_feature or one.ignore
        }
    found = []
    for summary in audit.summaries:
        one = first(summary)
        if not levels(summary) or one.better == "higher" or one.unit == "%":
            continue
        may_be_sum = one.quantity in sums or one.kind is UNKNOWN
        if (
            may_be_sum
            and one.dataset not in altered
            and not known_datasets.isdisjoint(built_in_datasets(one.dataset))
        ):
            found.append(summary)
    return found


def _check_as_stated(audit: Audit, summaries: list[Summary], title: str) -> None:
    """Apply the bounds to a table whose objective and scaling are stated, and note if others fit better."""
    one = first(summaries[0])
    for summary in summaries:
        _check_summary(audit, summary, [Fit(one.quantity, one.scale, likely={}, hits=0)], inferred=False)
    if audit.paper.protocol:
        return
    fits = best_fits(grouped(summaries, lambda summary: first(summary).dataset), sum_objectives(), "")
    if fits and all((fit.objective, fit.scale) != (one.quantity, one.scale) for fit in fits):
        audit.note("Remark", f"{title} fits {listed(fits)} better than what was stated.")


def _check_as_inferred(audit: Audit, summaries: list[Summary], title: str) -> None:
    """Infer the objective and scaling of a table, store them in `audit.fits`, and apply their bounds."""
    one, sums = first(summaries[0]), sum_objectives()
    datasets = grouped(summaries, lambda summary: first(summary).dataset)
    fits = best_fits(datasets, {one.quantity}, one.scale, stated=True) if one.quantity in sums else []
    fits = fits or best_fits(datasets, sums, one.scale)
    if not fits:
        if one.quantity in (*sums, ANY_SUM, ""):
            advice = "If it gives sums of distances, give --objective and --scale to apply the lower bounds."
            audit.note("Remark", f"{title} does not clearly fit our best known values. {advice}")
        return
    fit = fits[0]
    # A fit without hits is not enforced on our runs, which is right when several fit equally well.
    audit.fits[one.table, one.quantity] = fit if len(fits) == 1 else fit._replace(hits=0)
    evidence = f"its values fit the best known values of {listed(fit.likely)}"
    audit.note("Assumed", f"{title} gives {listing(fits, last=' or ')}: {evidence}.")
    for name, of_dataset in datasets.items():
        if name not in fit.likely and is_prepared_differently(name, of_dataset, fit):
            audit.note("Assumed", f"{name} seems to be preprocessed differently, so no bound was applied.")
            continue
        for summary in of_dataset:
            _check_summary(audit, summary, fits, inferred=True)


def _with_fixed_k(audit: Audit, summaries: list[Summary]) -> list[Summary]:
    """Leave out the summaries for which the paper prints more clusters than our bounds are proven for."""
    counts = grouped(
        (summary for summary in audit.summaries if first(summary).quantity == "k"),
        lambda summary: (first(summary).dataset, first(summary).algorithm),
    )
    kept = []
    for summary in summaries:
        one = first(summary)
        usual = min(known["k"] for known in records() if known["dataset"] in built_in_datasets(one.dataset))
        if any(_may_exceed(k, usual) for k in counts.get((one.dataset, one.algorithm), [])):
            audit.note(
                "Assumed",
                f"No bound was applied to {one.names}, whose runs may have more than {usual} clusters.",
            )
        else:
            kept.append(summary)
    return kept


def _may_exceed(printed_k: Summary, most: int) -> bool:
    """Return whether the printed statistics of k allow a run with more than `most` clusters."""
    values = [entry.value for entry in levels(printed_k)]
    if not values or max(values) > most + 1e-6:
        return True
    has_both_ends = {"best", "worst"} <= printed_k.keys()
    spreads = [float(printed_k[name].printed) for name in SPREADS if name in printed_k]
    never_varies = bool(spreads) and not any(spreads)
    return not has_both_ends and not never_varies


def _holds_for_any_imputation(audit: Audit, known: BestKnown) -> bool:
    """Return whether a lower bound applies however the paper imputed missing values.

    On raw data the bound of the complete rows does. Scaling depends on the imputation, which only a built-in
    paper's config states.
    """
    return not known["missing"] or known["scale"] == "none" or bool(audit.paper.protocol)


def _in_another_unit(entries: list[PrintedValue], best_known: float) -> bool:
    """Return whether the lowest value, times a power of ten, is at or a little above the best known value."""
    lowest = min(entries, key=lambda entry: entry.value).span
    return any(
        lowest.high * 10**power >= best_known * (1 - HIT) and lowest.low * 10**power < 1.05 * best_known
        for power in range(1, 13)
    )


def _is_far_below(entries: list[PrintedValue], bound: float) -> bool:
    """Return whether any of the values is so far below a bound as to suggest another unit or dataset."""
    return any(entry.span.high < FAR_BELOW * bound for entry in entries)


def _rounded_down(bound: float, below: list[PrintedValue]) -> str:
    """Write a bound rounded down to few digits, but enough to distinguish it from the values below it."""
    highest = max(entry.span.high for entry in below)
    digits = 4
    while (shown := Context(digits, ROUND_FLOOR).create_decimal(bound)) < highest:
        digits += 1
    return f"{shown:f}"


def _check_summary(audit: Audit, summary: Summary, fits: list[Fit], *, inferred: bool) -> None:
    """Compare one summary with the best known values and lower bounds of the given fits.

    A value is ruled out only if it is below the bound of every copy of its dataset, at every usual k.
    """
    one = first(summary)
    problems = [known for fit in fits for known in best_known_for(one, fit.objective, fit.scale)]
    if not problems:
        return
    if not all(_holds_for_any_imputation(audit, known) for known in problems):
        audit.note(
            "Assumed",
            f"No bound was applied to {one.dataset}, whose scaling depends on how its missing values "
            "were imputed.",
        )
        return
    audit.checked("best known values and certified lower bounds", levels(summary))
    lowest = min(problems, key=lambda known: known["value"])
    best_known = lowest["value"]
    bound = min(known["lower_bound"] or 0.0 for known in problems)
    below = [entry for entry in levels(summary) if 0 <= entry.span.high < best_known * (1 - BEATEN)]
    ruled_out = [entry for entry in below if entry.span.high < bound]
    far_below = _is_far_below(ruled_out, bound)
    if far_below and ruled_out == levels(summary) and _in_another_unit(ruled_out, best_known):
        audit.note(
            "Assumed",
            f"The values on {one.dataset} seem to be printed in units of a power of ten, so no bound was "
            "applied to them.",
        )
        return
    for entry in below:
        entry.extra["record"] = best_known
        if entry in ruled_out:
            entry.extra["lower_bound"] = bound
        else:
            entry.notes.append(
                f"It is below the best known value, {best_known:.10g}, which does not prove it wrong."
            )
    if ruled_out:
        other_data = one.dataset in audit.paper.about.inferred or lowest["dataset"] in HAS_OTHER_COPIES
        certain = not (inferred or other_data or far_below)
        k = max(known["k"] for known in problems)
        _add_bound_fault(audit, ruled_out, fits, bound, k, certain=certain)


def _add_bound_fault(
    audit: Audit, ruled_out: list[PrintedValue], fits: list[Fit], bound: float, k: int, *, certain: bool
) -> None:
    """Add the fault of values below the lower bound for `k` clusters, as impossible if it is `certain`.

    A single wrong value may also explain an earlier fault. One error is counted once, so only the more
    certain of the two faults is kept.
    """
    if len(ruled_out) == 1:
        explained = [fault for fault in audit.faults if ruled_out[0] in fault.explanations]
        if explained and not certain:
            explained[0].explanations = ruled_out
            return
        for fault in explained:
            audit.faults.remove(fault)
    why = (
        f"the lower bound for {counted(k, 'cluster')} is at least {_rounded_down(bound, ruled_out)} "
        "on all our copies of this dataset"
    )
    if certain:
        clause = f"{listed(ruled_out)} cannot be {fits[0]}: {why}"
        audit.add_fault("lower_bound", IMPOSSIBLE, ruled_out, clause)
        return
    clause = f"if this is {listing(fits, last=' or ')}, {listed(ruled_out)} cannot be true: {why}"
    if _is_far_below(ruled_out, bound):
        clause += ". A value so far below the bound suggests another unit or dataset"
    audit.add_fault("lower_bound", SUSPECT, ruled_out, clause)
