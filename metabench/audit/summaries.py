"""Group printed values into summaries of runs, and give each value the span that it may stand for."""

import re
import statistics
from decimal import Decimal

from metabench.audit import feasibility
from metabench.audit.feasibility import Span
from metabench.audit.paper import Audit
from metabench.audit.printed_value import IN_CONFLICT, PrintedValue, Summary, first, levels
from metabench.core.groups import grouped
from metabench.records.observations import LEVELS, NOT_REJECTED, REJECTED, SPREADS, TESTS

UNDERFLOW = 1e-153
"""The square of a deviation under 1e-154 underflows, so a std below about this is computed as 0."""

_RANKS = ("rank", "mean_rank", "rank_total")


def gather(audit: Audit) -> None:
    """Fill `audit.summaries`, and set the span and unit of the printed values.

    A summary that an earlier table has already printed is a repeat, and is not checked again.
    """
    _test_spans([entry for entry in audit.printed_values if entry.statistic in TESTS])
    of_runs = (entry for entry in audit.printed_values if entry.statistic in (*LEVELS, *SPREADS))
    earlier: dict[object, Summary] = {}
    scientific = _in_scientific_notation(audit.printed_values)
    for entries in grouped(of_runs, lambda entry: (entry.table, entry.summary_key)).values():
        for summary in _split(entries):
            _summary_spans(summary)
            if first(summary).table in scientific:
                _exact_zeros(summary)
            before = earlier.get(first(summary).summary_key)
            if before and (audit.paper.protocol or _same(summary, before)):
                _join(audit, summary, before)
            else:
                earlier.setdefault(first(summary).summary_key, summary)
                audit.summaries.append(summary)
    _percentages(audit)


def _split(entries: list[PrintedValue]) -> list[Summary]:
    """Return values with the same labels as one summary, or as a summary each if a statistic occurs twice.

    In that case nothing says which of the other statistics belong together.
    """
    summary = {entry.statistic: entry for entry in entries}
    if len(summary) == len(entries):
        return [summary]
    return [{entry.statistic: entry} for entry in entries]


def _same(summary: Summary, before: Summary) -> bool:
    """Return whether a summary only repeats, digit for digit, values of a summary in another table."""
    equal = all(name in before and entry.printed == before[name].printed for name, entry in summary.items())
    return equal and first(summary).table != first(before).table


def _join(audit: Audit, summary: Summary, before: Summary) -> None:
    """Merge a repeated summary into the earlier one, and add a fault for each value that differs."""
    for name, entry in summary.items():
        if name not in before:
            before[name] = entry
            continue
        entry.repeats = earlier = before[name]
        audit.checked("repeated printed values", [entry])
        if not entry.span.meets(earlier.span):
            clause = f"Table {entry.table} prints {entry} where Table {earlier.table} has {earlier.printed}"
            audit.add_fault("repeat_differs", IN_CONFLICT, [entry, earlier], clause)


def own_span(entry: PrintedValue, decimals: int | None = None) -> Span:
    """Return the span of a printed value from its own digits, ignoring the precision of its neighbours.

    A test decision is 1 if the hypothesis is rejected and 0 if not. `decimals` is the precision to use if the
    value does not have its own.
    """
    if entry.printed == REJECTED:
        return Span(1.0, 1.0)
    if entry.printed == NOT_REJECTED:
        return Span(0.0, 0.0)
    if entry.printed.startswith("<"):
        return Span(0.0, float(entry.printed[1:]))
    return feasibility.span(entry.printed, decimals if entry.decimals is None else entry.decimals)


def _summary_spans(summary: Summary) -> None:
    """Set the span of each value in a summary, inferring an unknown precision from the other values."""
    for entry in summary.values():
        entry.span = own_span(entry)
    unknown_precision = {
        name: entry for name, entry in summary.items() if entry.decimals is None and entry.printed[0] != "<"
    }
    if "variance" in unknown_precision and "std" not in unknown_precision:
        unknown_precision["std"] = unknown_precision.pop("variance")  # Its digits are read like a std's.
    found = feasibility.read_row({name: entry.printed for name, entry in unknown_precision.items()})
    for name, entry in unknown_precision.items():
        entry.span = found[name]


def _in_scientific_notation(entries: list[PrintedValue]) -> set[str]:
    """Return the tables in which most results other than 0 have an exponent."""
    results = [one for one in entries if one.statistic in (*LEVELS, *SPREADS) and one.printed.strip("0.")]
    return {
        table
        for table, own in grouped(results, lambda one: one.table).items()
        if 2 * sum("e" in one.printed.lower() for one in own) > len(own)
    }


def _exact_zeros(summary: Summary) -> None:
    """Read a summary's zeros as exact, since scientific notation would have shown any other value.

    A std of 0 may still be underflow, or a spread that is lost in the arithmetic of much larger values.
    """
    size = max((entry.span.size for entry in levels(summary)), default=0.0)
    for entry in summary.values():
        if re.fullmatch(r"0|0\.?0*[eE].*", entry.printed):
            most = max(UNDERFLOW, feasibility.NOISE * size) if entry.statistic in SPREADS else 0.0
            entry.span = Span(0.0, most)


def _test_spans(entries: list[PrintedValue]) -> None:
    """Set the spans of ranks and test results.

    Rows of ranks drop their trailing zeros, so beside 4.875 a rank of 3 is read as 3.000.
    """
    for same in grouped(entries, lambda one: (one.table, one.quantity, one.statistic)).values():
        decimals = None
        if same[0].statistic in _RANKS:
            places = [-int(Decimal(entry.printed.lstrip("<")).as_tuple().exponent) for entry in same]
            decimals = max(places) if same[0].statistic == "mean_rank" and max(places) else 2
        for entry in same:
            lost_a_decimal = re.fullmatch(r"\d\d+\.\d+", entry.printed)  # For example, 10.2 beside 9.25.
            span = own_span(entry, None if lost_a_decimal else decimals)
            entry.span = span.widened(feasibility.NOISE * span.size)


def _percentages(audit: Audit) -> None:
    """Mark fractions as percentages where the rest of their table is, or where they could be nothing else."""
    fractions = [one for one in audit.summaries if first(one).kind.is_fraction and levels(one)]
    tables = grouped(fractions, lambda one: (first(one).table, first(one).quantity))
    for (_, name), summaries in tables.items():
        values = [abs(entry.value) for summary in summaries for entry in levels(summary)]
        threshold = 1 if name == "accuracy" and len(values) > 2 else 2
        table_in_percent = statistics.median(values) > threshold
        if name == "error" and max(values) > 1:  # Error rates are often small percentages.
            table_in_percent = True
        for summary in summaries:
            sizes = [abs(entry.value) for entry in levels(summary)]
            marked = any(entry.unit for entry in summary.values())
            unlikely_percentage = name in ("accuracy", "purity", "ri") and max(sizes) <= 1
            if not marked and (min(sizes) > 2 or (table_in_percent and not unlikely_percentage)):
                audit.note("Assumed", f"The values of {name} are percentages.")
                marked = True
            for entry in summary.values():
                entry.unit = "%" if marked else ""


def std_span(summary: Summary) -> Span | None:
    """Return the span of a summary's std, derived from its variance if need be, or None without either."""
    if "std" in summary:
        return summary["std"].span
    if "variance" not in summary:
        return None
    low, high = summary["variance"].span
    return Span(max(low, 0) ** 0.5, high**0.5) if high > 0 else Span(low, high)


def spans(summary: Summary) -> dict[str, Span]:
    """Return a summary's spans by statistic, with a variance converted to a standard deviation."""
    found = {name: summary[name].span for name in LEVELS if name in summary}
    std = std_span(summary)
    if std:
        found["std"] = std
    return found


def entry_of(summary: Summary, name: str) -> PrintedValue:
    """Return the printed value behind one of the keys of `spans`, which for `std` may be a variance."""
    return summary[name if name in summary else "variance"]
