"""Work out a table's layout: give a role to each of its axes, and note what stays in doubt."""

import re

import numpy as np
import pandas as pd

from metabench.importers.captions import Caption
from metabench.importers.checks import check_layout
from metabench.importers.columns import sort_columns
from metabench.importers.filling import fill_blocks
from metabench.importers.labels import (
    holds_terms,
    packing_rules,
    split_compounds,
    split_numbers,
    split_summaries,
)
from metabench.importers.layout import NAMES, Axis, Context, Layout
from metabench.importers.naming import name_axes
from metabench.importers.outer_names import name_from_outside, outer_axes
from metabench.importers.settings import place_the_rest
from metabench.importers.table import OUTER, Table
from metabench.importers.vocabulary import is_name, parse, role

_FOOTNOTE_SIGNS = re.compile(r"(?<=[^\s^]) ?\^?[†‡§¶‖\u2190-\u21ff\u2261\u2295-\u22c7\u25a0-\u25ff]+$")
"""Daggers and their like, arrows and geometric shapes. An asterisk or a plus may be part of a name."""


def recognise(table: Table, caption: Caption, context: Context) -> Layout:
    """Return a table's layout: from the user's roles, or else its headings, known names and values."""
    named = context.named(table.names)
    layout = sort_columns(table, named)
    if context.is_printed:  # print leaves out a repeated name wherever it likes
        layout.doubts.clear()
    layout.axes += _header_axes(table, layout, named, context.is_printed)
    layout.axes = [part for axis in layout.axes for part in _split(axis, layout) if part.distinct]
    layout.axes += outer_axes(table, layout, named, context)
    name_axes(table, layout, caption, context)
    for axis in layout.having(*NAMES):
        if axis.place not in OUTER:
            at = layout.axes.index(axis)
            layout.axes[at : at + 1] = split_summaries(axis, layout, caption.statistic == "rank", context)
    place_the_rest(layout, context)
    if context.is_printed:
        for axis in layout.having(*NAMES):
            _remove_footnote_signs(axis)
    else:
        name_from_outside(table, layout, named, context)
        check_layout(table, layout)
    return layout


def _remove_footnote_signs(axis: Axis) -> None:
    """Remove signs such as † from the ends of an axis's names, unless only they tell two names apart."""
    bare = {label: _FOOTNOTE_SIGNS.sub("", label) for label in axis.distinct}
    if len(set(bare.values())) == len(bare):
        axis.labels = axis.mapped(bare).labels


def _header_axes(table: Table, layout: Layout, named: dict[str, str], is_printed: bool) -> list[Axis]:
    """Return an axis for each row of headers. A row that only says `Algorithms` gives the next its role."""
    axes, announced, count = [], "", len(layout.columns)
    for upper, row in zip([[""] * len(table.names), *table.head], table.head, strict=False):
        labels = np.array(["" if row[j] == upper[j] else row[j] for j in layout.columns], dtype=object)
        said = {role(label.split()[-1]) for label in labels if label}
        is_heading = said in ({"dataset"}, {"algorithm"}) and not any(map(is_name, labels))
        if is_heading and row is not table.head[-1]:
            announced = said.pop()
        elif any(labels):
            corner = row[layout.columns[0] - 1] if layout.columns[0] else ""
            axes.append(Axis(labels, "header", announced or corner, announced))
            announced = ""
    fill_blocks(axes, table, layout)
    if count > 1 and not axes:
        numbers = np.array([f"column {j + 1}" for j in range(count)], dtype=object)
        axes = [Axis(numbers, "header", role="terms")]
        layout.assumed.append(f"No header fits the {count} columns of values, so they are numbered.")
        if "header" not in named:
            sizes = pd.DataFrame(np.abs(table.values[:, layout.columns])).median()
            lost_header = 2 * table.is_word[0, layout.columns].sum() > count
            may_be_runs = count > 4 and not lost_header and (is_printed or sizes.max() <= 1000 * sizes.min())
            choices = {"the columns are runs": {"run": "header"}} if may_be_runs else {}
            layout.doubt("it has no header, so it is unclear what its columns hold. Give it one.", choices)
    if axes and ("header" in named or "value" in named.values()):
        axes[0].role, axes[0].is_given = named.get("header", "terms"), True
    return axes


def _split(axis: Axis, layout: Layout) -> list[Axis]:
    """Return the parts of an axis's labels, each as an axis. Statistics and measures get the role `terms`."""
    if axis.is_given and axis.role == "checkpoint":
        return [axis.mapped({label: re.sub(r"^\D+", "", label) for label in axis.distinct}, axis.role)]
    if axis.is_given and axis.role != "terms":
        return [axis]
    if axis.role in ("indicator", "objective", *NAMES) and _holds_statistics(axis):
        axis.role = "terms"
    elif axis.role == "dataset" and any("=" in label for label in axis.distinct):  # as in Iris (k = 3)
        parts = split_numbers(axis)
        return parts if all(part.role in ("dataset", "k") for part in parts) else [axis]
    parameters = {label.partition("=")[0] for label in axis.distinct if "=" in label}
    if not axis.role and not axis.across and len(parameters) > 1:  # as in pop=20 and iter=100
        axis.role = "variant"
    elif not axis.role and packing_rules(axis):
        axis.role = "algorithm"
    if axis.role not in ("", "terms"):
        return [axis]
    bare, *numbers = split_numbers(axis)
    parts = split_compounds(bare) if layout.lacking() and not axis.is_given else [bare]
    if len(parts) == 1 and holds_terms(bare):
        bare.role = "terms"
    elif not bare.is_given and len(bare.distinct) > 20:  # whatever their heading, so many are names
        bare.role = ""
    return [*parts, *numbers]


def _holds_statistics(axis: Axis) -> bool:
    """Return whether a column holds Best, Mean and the like, although its heading says otherwise."""
    labels = axis.distinct[:50]
    count = sum(bool(parse(label).statistics) and not parse(label).rest for label in labels if label[1:])
    return count == len(labels) if axis.role in NAMES else 3 * count >= len(labels)
