"""Find the axes of a table that name its problems and its algorithms, where its headings do not say."""

import re

import numpy as np
import pandas as pd

from metabench.core.phrases import listed
from metabench.importers.captions import Caption
from metabench.importers.labels import is_count, leaning
from metabench.importers.layout import NAMES, Axis, Context, Layout, groups_of, varies
from metabench.importers.table import OUTER, Table
from metabench.importers.vocabulary import is_algorithm, parse, role

_OTHER = {"dataset": "algorithm", "algorithm": "dataset"}
_PLURAL = {"dataset": "problems", "algorithm": "algorithms"}
_DECISIVE = 0.25
"""So large a fraction of known names tells what an axis holds."""


def name_axes(table: Table, layout: Layout, caption: Caption, context: Context) -> None:
    """Give the roles `dataset` and `algorithm` by known names, then by the values, then by elimination."""
    _correct_headings(layout, context)
    for axis in sorted(
        _candidates(layout, context.is_printed), key=lambda axis: -abs(leaning(axis, context))
    ):
        lean = leaning(axis, context)
        name = "algorithm" if lean > 0 else "dataset"
        is_decisive = abs(lean) >= _DECISIVE and abs(lean) * len(axis.distinct) > min(
            len(axis.distinct) / 3, 1.5
        )
        if is_decisive and name in layout.lacking() and axis in _candidates(layout, context.is_printed):
            axis.role = name
    if len(layout.lacking()) == 2 and (free := _candidates(layout, context.is_printed)):
        free[0].role = _orient(table, layout, free, caption, context)
    if layout.lacking() and (free := _candidates(layout, context.is_printed)):
        _name_last(table, layout, free)


def _correct_headings(layout: Layout, context: Context) -> None:
    """Change the roles of axes whose labels contradict their heading, or show what it does not say."""
    has_outer_problems = any(leaning(axis, context) < 0 for axis in layout.axes if axis.place in OUTER)
    for axis in list(layout.axes):
        lean = 0.0 if axis.is_given else leaning(axis, context)
        contradicts = lean >= 0.5 if axis.role == "dataset" else lean <= -0.5
        contradicts |= axis.heading.endswith("s:") and not axis.is_given and lean <= 0
        numbers = [label for label in axis.distinct if label.isdecimal()]
        may_be_runs = axis.place == "column" and (has_outer_problems or not axis.heading.isdecimal())
        if axis.role in NAMES and contradicts and _OTHER[axis.role] in layout.lacking():
            axis.role = _OTHER[axis.role]  # the heading in a corner belongs to the other side
        elif axis.role == "indicator" and lean >= _DECISIVE and "algorithm" in layout.lacking():
            axis.role = "algorithm"
        elif axis.role == "objective" and "dataset" in layout.lacking():
            axis.role = "dataset" if lean < 0 or layout.having("checkpoint") else axis.role
        elif not axis.role and may_be_runs and not context.is_printed and is_count(numbers):
            closing_rows = {label: f"'{label}'" for label in axis.distinct if not label.isdecimal()}
            if len(closing_rows) < len(numbers):
                layout.axes.append(axis.mapped(closing_rows, "skip"))
                axis.role = "run"


def _candidates(layout: Layout, is_printed: bool) -> list[Axis]:
    """Return the axes without a role that could name problems or algorithms, the likeliest first."""
    found = []
    for axis in layout.having(""):
        named = [other for other in layout.having(*NAMES) if other.across == axis.across]
        only_describes = named and axis.distinct[1:] and not varies(axis, groups_of(named, len(axis.labels)))
        is_shared = (
            not named
            or (named[0].role == "dataset" and is_printed)
            or not named[0].distinct[1:]
            or varies(named[0], groups_of([axis], len(axis.labels)))
        )
        is_constant_outside = axis.place in OUTER and len(set(axis.labels)) == 1
        is_numbers = 2 * sum(map(str.isdecimal, axis.distinct)) > len(axis.distinct)
        if is_shared and not (
            only_describes
            or is_constant_outside
            or axis.is_flag
            or (is_numbers and layout.lacking() == ["algorithm"])
        ):
            found.append(axis)
    named = [axis for axis in found if not (axis.across and is_count(axis.distinct))]
    if sum(axis.place not in OUTER for axis in named) >= len(layout.lacking()):
        found = named  # a header that only counts is then one of runs
    return sorted(
        found, key=lambda one: (one.place in OUTER, not one.across, not one.is_leading, -len(one.distinct))
    )


def _name_last(table: Table, layout: Layout, free: list[Axis]) -> None:
    """Give the one role that is still lacking, unless its only candidate may be a row of measures."""
    axis, (name,) = free[0], layout.lacking()
    sizes = pd.DataFrame(np.abs(table.values[:, layout.columns])).median()
    in_columns = [one for one in free if one.place == "column" and one.is_leading]
    are_measures = len(axis.distinct) == 1 or sizes.max() > 30 * sizes.min()
    if axis.across and in_columns and are_measures:
        axis = in_columns[0]
    known = [one for one in layout.having("") if one.place in OUTER and all(map(is_algorithm, one.distinct))]
    if name == "algorithm" and known and axis.place == "column":
        axis = known[0]  # the column holds its settings
    axis.role = name
    if name == "algorithm" or [one for one in layout.axes if one.across] != [axis]:
        return
    algorithms = layout.having("algorithm")[0]
    has_a_row_each = len(algorithms.distinct) == len(algorithms.labels) or layout.having("terms")
    are_phrases = 2 * sum(" " in label for label in axis.distinct) > len(axis.distinct)  # as measures are
    if len(axis.distinct) == 1 or any(parse(label).measures for label in axis.distinct):
        axis.role = "terms"
    elif algorithms.place == "column" and (len(axis.distinct) == 2 or are_phrases or not has_a_row_each):
        choices = {"they are problems": {"dataset": "header"}, "they are measures": {"dataset": "file"}}
        layout.doubt(f"it is unclear what {listed(axis.distinct, 4)} in the header are.", choices)


def _orient(table: Table, layout: Layout, free: list[Axis], caption: Caption, context: Context) -> str:
    """Return the role of the first candidate, in a table in which nothing has named either kind of axis.

    By convention, a table has its algorithms in the header and its problems in the rows.
    """
    axis, other = free[0], free[1] if free[1:] else None
    lean = leaning(axis, context) - sum(leaning(one, context) for one in layout.having("") if one is not axis)
    if len(free) > 2 and not axis.across:
        reason = (
            f"it is unclear which of {listed((one.where for one in free), 4)} name the algorithms "
            "and the problems."
        )
        layout.doubt(f"{reason} Name them with --columns, as algorithm and dataset.")
    if lean:
        return "algorithm" if lean > 0 else "dataset"
    if axis.across and not other and role(axis.heading) in NAMES:
        return role(axis.heading)
    usual = "algorithm" if axis.across or (caption.dataset and not other) else "dataset"
    has_measures = any(
        one.across and any(parse(label).measures for label in one.distinct) for one in layout.having("terms")
    )
    is_conventional = axis.across and not (other and (other.place in OUTER or has_measures))
    by_scale = _by_scale(table, layout, axis, other) if other else ""
    if by_scale and not is_conventional:
        return by_scale
    if other and not is_conventional and _are_acronyms(axis) != _are_acronyms(other):
        return "algorithm" if _are_acronyms(axis) else "dataset"
    names = listed(axis.distinct, 3)
    layout.assumed.append(f"{names} are {_PLURAL[usual]}.")
    if not is_conventional or by_scale == _OTHER[usual]:
        elsewhere = other.name if other else "file"
        choices = {f"they are {_PLURAL[name]}": {name: axis.name, _OTHER[name]: elsewhere} for name in NAMES}
        layout.doubt(f"it is unclear whether {names} are problems or algorithms.", choices)
    return usual


def _are_acronyms(axis: Axis) -> bool:
    """Return whether most of an axis's labels are acronyms, as the names of algorithms are."""
    acronyms = [label for label in axis.distinct if re.search("[A-Z]{2}", label) and not label[-1].isdigit()]
    return 2 * len(acronyms) > len(axis.distinct)


def _by_scale(table: Table, layout: Layout, axis: Axis, other: Axis) -> str:
    """Return the role of an axis if the size of the values decides it, or else "".

    Problems differ in scale, whereas algorithms seldom differ by the same large factor on every problem.
    """
    sizes = np.abs(table.values[:, layout.columns])
    powers = np.log10(np.where(np.isfinite(sizes) & (sizes > 0), sizes, np.nan))
    labels = [one.labels if one.across else one.labels[:, None] for one in (axis, other)]
    by_pair = pd.Series(powers.ravel()).groupby([np.broadcast_to(own, sizes.shape).ravel() for own in labels])
    medians = by_pair.median().unstack()
    along, beside = (medians.max(axis=i) - medians.min(axis=i) for i in (0, 1))
    for name, wide, narrow in (("dataset", along, beside), ("algorithm", beside, along)):
        if wide.min() > max(0.7, 2 * narrow.max()) and narrow.max() < 1:
            return name
    return ""
