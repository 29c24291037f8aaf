"""Decide what the remaining axes of a table are, so that rows are never pooled over a setting."""

import pandas as pd

from metabench.core.phrases import listed
from metabench.importers.labels import is_count, leaning
from metabench.importers.layout import NAMES, Axis, Context, Layout, groups_of, label_counts, varies
from metabench.importers.table import OUTER
from metabench.importers.vocabulary import role
from metabench.tables.cells import parts

_SETTINGS = ("setting", "variant")


def place_the_rest(layout: Layout, context: Context) -> None:
    """Make each remaining axis a setting if rows would otherwise be pooled over it, and else ignore it."""
    undecided = layout.having("", *_SETTINGS) + ([] if context.is_printed else layout.having("k"))
    undecided = [axis for axis in undecided if not axis.is_given and axis.place not in OUTER]
    settled = layout.having(*NAMES, *_SETTINGS, "indicator", "objective", "terms", "dimension", "checkpoint")
    settled = [axis for axis in settled if axis not in undecided and not axis.across]
    for axis in sorted(undecided, key=lambda axis: len(axis.distinct)):
        if axis.across:
            _place_header(axis, layout)
        elif _is_setting(axis, layout, settled):
            axis.role = "setting" if _belongs_to_problems(axis, layout, context) else "variant"
            settled.append(axis)
        elif axis.role != "k":
            layout.axes.remove(axis)
            layout.ignored += [axis.where] if axis.place == "column" else []


def _place_header(axis: Axis, layout: Layout) -> None:
    """Give a role to a row of headers that names neither problems nor algorithms."""
    if axis.role == "k":
        axis.role = "setting"
    elif len(axis.distinct) < 2 or not all(map(parts, axis.distinct)):
        axis.role = "terms"
    elif is_count(axis.distinct):
        axis.role = "run"
    else:
        axis.role, axis.heading = "setting", ""
        choices = {
            "they are checkpoints": {"checkpoint": "header"},
            "they are runs or seeds": {"run": "header"},
            "they are dimensions or other settings": {"dataset": f"{layout.name_of('dataset')}+header"},
            "they name the algorithms": {"algorithm": "header"},
        }
        layout.doubt(f"its header has the numbers {listed(axis.distinct, 3)} for names.", choices)


def _is_setting(axis: Axis, layout: Layout, settled: list[Axis]) -> bool:
    """Return whether an axis separates rows that the `settled` ones would pool, and is no outcome."""
    size = len(axis.labels)
    groups = groups_of(settled, size)
    runs = [one for one in layout.having("run") if not one.across]
    algorithms = [one for one in layout.having("algorithm") if not one.across and one.distinct[1:]]
    names_each_row = len(axis.distinct) == size and (runs or algorithms)
    is_declared = axis.role in _SETTINGS and axis.is_leading
    if (names_each_row and not is_declared) or not varies(axis, groups):
        return False
    counts = label_counts(axis, groups)
    if axis.role == "k":  # a k that each run found for itself would repeat unevenly
        is_given = axis.labels != ""
        by_group = label_counts(Axis(axis.labels[is_given], axis.place), groups[is_given]).groupby("group")
        return bool((by_group.nunique() == 1).all() and by_group.size().median() > 1)
    if len(counts) == len(axis.distinct) * len(set(groups)) and counts.nunique() == 1:
        return True
    if runs and counts.median() < 3 and not varies(axis, groups_of([*settled, *runs], size)):
        return False
    if not axis.is_leading and not role(axis.heading) and not runs and not axis.is_flag:
        choices = {
            "they are": {"ignore": axis.name},
            "it is a setting": {"algorithm": f"{layout.name_of('algorithm')}+{axis.name}"},
        }
        layout.doubt(
            f"rows of one problem and algorithm differ in {axis.where}, so they may not be runs.", choices
        )
    return axis.is_leading or bool(role(axis.heading))


def _belongs_to_problems(axis: Axis, layout: Layout, context: Context) -> bool:
    """Return whether a setting is part of the problem's name, and not of the algorithm's."""
    algorithms = next((one for one in layout.having("algorithm") if not one.across), None)
    if algorithms is None:
        return True
    pairs = pd.DataFrame({"label": axis.labels, "algorithm": algorithms.labels}).drop_duplicates()
    shared = pairs[pairs["label"].duplicated(keep=False) & (pairs["label"] != "")]
    if algorithms.distinct[1:] and shared["algorithm"].nunique() < len(algorithms.distinct):
        return False  # some algorithm would be left without a rival
    if role(axis.heading) in ("k", "setting"):
        return True
    if not algorithms.distinct[1:] and not any(map(parts, axis.distinct)):
        return False  # it is all that there is to compare
    was_guessed = algorithms.place == "column" and not role(algorithms.heading) and not algorithms.is_given
    if was_guessed and not axis.role and leaning(axis, context) >= 0:
        return False  # several columns of words describe the algorithm together
    return bool(pairs["label"].value_counts().median() > len(algorithms.distinct) / 2)
