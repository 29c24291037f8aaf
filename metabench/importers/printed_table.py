"""Turn the observations of one table into the printed values that the audit checks."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

from metabench.core.errors import InputError
from metabench.core.groups import grouped
from metabench.core.phrases import listed
from metabench.importers.captions import Caption
from metabench.importers.layout import NAMES, Context, Layout, Unclear
from metabench.importers.observations import TEST, meaning, observe
from metabench.importers.printed_tests import name_mean_ranks, settle_tests, test_statistic, without_places
from metabench.importers.recognition import recognise
from metabench.importers.table import Table
from metabench.importers.vocabulary import OF_RUNS, UNCHECKED, measure_named, parse
from metabench.records.columns import ALL
from metabench.records.measures import KINDS
from metabench.records.observations import (
    GROUP_SUFFIX,
    LAYOUT_IN_DOUBT,
    LEVELS,
    NOT_REJECTED,
    REJECTED,
    Box,
    Observation,
)
from metabench.tables.cells import CellNumber, clean, mark_of, parts, tally_of
from metabench.tables.numerals import Mark

LARGEST = 1e150
"""Beyond this a value's square would overflow."""
_BRACKETS = "A value in brackets after a mean is its std."
_A_MEAN = "A value whose statistic is not named is a mean."
_ROW_UNREAD = "The values of a row are in the right columns, although another of its cells was unreadable."


@dataclass
class Reading:
    """The printed values of one or more tables, with sentences on how they were read."""

    values: list[Observation] = field(default_factory=list)
    layouts: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    assumed: list[str] = field(default_factory=list)
    doubts: list[Unclear] = field(default_factory=list)
    """The checks that its layout failed, where there is no likeliest reading either."""


def printed_text(number: CellNumber, mark: Mark) -> str | None:
    """Return a number with its printed digits, or None if it is unreadable or too large to check."""
    text = number.text(mark)
    if text in (None, REJECTED, NOT_REJECTED):
        return text
    return text if abs(float(str(text).lstrip("<"))) + float(f"1{number.exponent}") < LARGEST else None


def read_table(table: Table, caption: Caption, context: Context) -> Reading:
    """Return a table's printed values.

    It has none unless a label or its caption shows that it holds results.
    """
    if not table.has_number.any():
        return Reading()
    layout = recognise(table, caption, context)
    found = observe(table, layout, caption)
    if found["run"].any():
        found = found[(found["run"] == "")]
        if not found["statistic"].isin(OF_RUNS).any():
            raise InputError("it holds single runs and no best, worst, mean or std. Use metabench stats.")
    if not _gives_results(layout, list(found["terms"].unique()), caption, bool(found["place"].any())):
        return Reading()
    # Whether a header names problems or measures makes no difference to the checks.
    doubts = [
        one for one in layout.doubts if {role for way in one.choices.values() for role in way} != {"dataset"}
    ]
    reading = Reading(
        [],
        [layout.describe()],
        [*table.left_out, *layout.ignored],
        [*layout.assumed, *filter(None, [table.doubt])],
        [one for one in doubts if not one.choices],
    )
    has_statistics = any(
        OF_RUNS.intersection(meaning(terms).statistics) and "rank" not in meaning(terms).statistics
        for terms in found["terms"].unique()
    )
    several_dimensions = found.groupby("dataset")["dimension"].nunique().max() > 1
    placed, tallies = [], []
    doubt = table.doubt or (LAYOUT_IN_DOUBT if doubts else "")
    unread = set(found["row"][found["text"].str.contains(r"\d \? \S*\d")])
    for row in found.itertuples():
        entry = _labelled(row, layout, caption, several_dimensions)
        entry.assumed = getattr(row.text, "doubt", "") or doubt or _ROW_UNREAD * (row.row in unread)
        entry.mark = mark_of(row.text) or _mark_beside(table, row.row, layout.columns[row.column])
        if counts := tally_of(row.text):
            tallies += [replace(entry, dataset="", statistic="mark_count", printed=count) for count in counts]
        elif reason := _complete(entry, row, caption, table.mark, has_statistics, reading):
            reading.ignored.append(reason)
        elif entry.printed:
            placed.append(((row.row, row.column), entry))
    for same in grouped(placed, lambda pair: (pair[1].table, pair[1].summary_key)).values():
        reading.values += _told_apart(same, reading)
    name_mean_ranks(reading.values)
    reading.values = without_places(reading.values, reading.ignored)
    settle_tests(reading.values)
    reading.values += tallies if any(entry.mark for entry in reading.values) else []
    _set_blocks(reading.values)
    return reading


def _set_blocks(entries: list[Observation]) -> None:
    """Give each value of one table from a PDF the box around all of them on its page."""
    for same in grouped(entries, lambda entry: entry.box and entry.box[:2]).values():
        if boxes := [entry.box for entry in same if entry.box]:
            block = reduce(Box.union, boxes)
            for entry in same:
                entry.block = block


def _mark_beside(table: Table, row: int, column: int) -> str:
    """Return the +, = or - that stands right of a cell in a column of such marks, or else ""."""
    if column + 1 == table.cells.shape[1] or table.has_number[:, column + 1].any():
        return ""
    return mark_of(table.cells[row, column + 1]) if "+" in table.cells[:, column + 1] else ""


def _gives_results(layout: Layout, labels: list[str], caption: Caption, are_paired: bool) -> bool:
    """Return whether a table's labels or caption show that it holds results, and not parameters or data."""
    meanings = [meaning(terms) for terms in labels]
    has_header = any(axis.across and not axis.labels[0].startswith("column ") for axis in layout.axes)
    if not has_header:
        has_rows = any(len(axis.labels) > 1 for axis in layout.axes if not axis.across)
        return has_rows and (are_paired or any(one.statistics for one in meanings))
    if any(set(one.statistics) - {"total", UNCHECKED} or one.tests for one in meanings):
        return True
    is_named = all(layout.having(name) for name in NAMES) and not layout.assumed
    measures = {measure for one in meanings for measure in one.measures}
    measured = measures if layout.having("algorithm") else measures & (KINDS.keys() - {"k"})
    return bool(layout.having(*NAMES)) and bool(are_paired or caption.statistic or is_named or measured)


def _labelled(row: Any, layout: Layout, caption: Caption, several_dimensions: bool) -> Observation:
    """Return an observation with all its labels but the statistic. A table's corner may name its measure."""
    corners = [parse(axis.heading) for axis in layout.having("terms") if not axis.across]
    corner = next((terms for terms in corners if terms.measures and terms.only_terms), parse(""))
    found = meaning(row.terms)
    named = [measure_named(name) for name in (row.objective, row.indicator) if name]
    measures = [*named, *found.measures] or list(corner.measures)
    cell = parts(row.text)
    percent = found.percent or corner.percent or (caption.percent and not measures) or "%" in row.indicator
    details = ", ".join(
        filter(None, [row.dimension if several_dimensions else "", row.setting, row.checkpoint])
    )
    group = "" if row.group.lower() in ("", ALL) else row.group + GROUP_SUFFIX
    dataset = row.dataset if layout.having("dataset") else group or caption.dataset
    is_about_one = not layout.having("algorithm") and not any(
        axis.across and len(axis.distinct) > 1 and not parse(axis.labels[0]).has_terms
        for axis in layout.having("terms")
    )
    algorithm = caption.algorithm if is_about_one else row.algorithm
    dimension, box = row.dimension or caption.dimension, getattr(row.text, "box", None)
    return Observation(
        table=row.table or caption.table,
        objective=", ".join(measures[:-1] or measures),
        dataset=clean(f"{dataset} ({details})" if details and dataset else dataset),
        algorithm=clean(f"{algorithm} ({row.variant})" if row.variant else algorithm),
        statistic="",
        printed="",
        measure=measures[-1] if measures[1:] else "",
        runs=_count(row.runs, "runs", row.line),
        k=_count(row.k, "k", row.line),
        scale=row.scale,
        unit="%" if percent or (cell and cell[0].percent) else "",
        optimised=caption.optimised,
        suite=caption.suite,
        dimension=int(dimension) if dimension.isdecimal() else None,
        bold="best" if caption.bold_is_best and getattr(row.text, "is_bold", False) else "",
        page=box.page if box else None,
        line=int(row.line),
        box=box,
    )


def _count(text: str, name: str, line: int) -> int | None:
    """Return the number of runs or clusters that a label gives, or None if there is no such label."""
    if text and not re.fullmatch(r"[1-9]\d{0,8}", text):
        raise InputError(f"line {line}: {name} must be a whole number from 1, not '{text}'.")
    return int(text) if text else None


def _complete(
    entry: Observation, row: Any, caption: Caption, mark: Mark, has_statistics: bool, reading: Reading
) -> str:
    """Give an observation its digits and its statistic, or return why it is left out."""
    cell, found = parts(row.text), meaning(row.terms)
    if not (cell or row.is_word):
        return ""
    if row.skip:
        return row.skip
    if not cell or not all(printed_text(number, mark) for number in cell):
        return f"'{row.text[:40]}' in line {row.line}"
    number, label = cell[row.place], " ".join(row.terms.splitlines())
    entry.printed, entry.statistic = printed_text(number, mark) or "", row.statistic
    is_decision = entry.printed in (REJECTED, NOT_REJECTED)
    if not (found.statistics or found.tests or is_decision or cell[1:]):
        if has_statistics and (not found.measures or parse(label).rest):
            return f"'{label}'" if label else f"a value without a statistic in line {row.line}"
        if not entry.statistic:
            entry.assumed = _A_MEAN
            reading.assumed.append(_A_MEAN)
    if entry.statistic == TEST or is_decision:
        entry.statistic = test_statistic(entry, row.terms, caption)
    entry.statistic = entry.statistic or "mean"
    is_bound = number.sign == "<" and entry.statistic in (*LEVELS, "min", "max")
    if entry.statistic == UNCHECKED or is_bound or is_decision != entry.statistic.endswith("_reject"):
        under = f"'{label}'" if label else "cells whose statistic is unclear"
        return f"the further number in {under}" if row.place else under
    if row.place and entry.statistic == "std" and "std" not in found.statistics and not caption.spread:
        entry.assumed = _BRACKETS if number.joiner == "(" else f"A value after {number.joiner} is a std."
        reading.assumed.append(entry.assumed)
    return ""


def _told_apart(same: list[tuple[tuple[int, int], Observation]], reading: Reading) -> list[Observation]:
    """Number the sets of values that have the same labels. Returns none if they cannot be told apart."""
    entries = [entry for _, entry in same]
    counts = Counter(entry.statistic for entry in entries)
    rows, columns = ({place[side] for place, _ in same} for side in (0, 1))
    is_scattered = len(rows) > 1 and len(columns) > 1
    if max(counts.values()) == 1 and not is_scattered:
        return entries
    a_row_each = len({(place[0], entry.statistic) for place, entry in same}) == len(same) and is_scattered
    if not a_row_each and len(set(counts.values())) > 1:
        twice = listed(statistic for statistic, count in counts.items() if count > 1)
        reading.ignored.append(
            f"{entries[0].names}, where it is unclear which {twice} goes with which values"
        )
        return []
    seen = Counter[str]()
    for (row, _), entry in same:
        seen[entry.statistic] += 1
        number = sorted(rows).index(row) + 1 if a_row_each else seen[entry.statistic]
        if number > 1:
            entry.algorithm = f"{entry.algorithm} ({number})".strip()
            reading.assumed.append("Values with the same labels are separate sets of runs, and are numbered.")
    return entries
