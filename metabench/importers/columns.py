"""Sort a table's columns into labels, values and the rest, by their headings and by what they hold."""

import re

import numpy as np
import pandas as pd

from metabench.core.names import name_words
from metabench.importers.filling import fill_blocks
from metabench.importers.labels import is_count
from metabench.importers.layout import (
    NAMES,
    Axis,
    Layout,
    Unclear,
    groups_of,
    label_counts,
    sources_of,
    varies,
)
from metabench.importers.table import Table
from metabench.importers.vocabulary import (
    UNCHECKED,
    is_algorithm,
    is_problem,
    parse,
    ranked_role,
    role,
    spelling,
    words,
)
from metabench.tables.cells import is_void, is_whole

_NOT_A_LABEL = re.compile(
    r"[\[({].*\d.*|(\d+\W+){4}.*|\d{2,4}[-/]\d\d?[-/]\d{2,4}.*|\d+:\d\d.*|.{80,}|(?i:true|false)"
)
"""A list of numbers, a date, a time, a long text or a flag."""
_MOST_VALUES = 200
"""A column with more different fractions than this is no setting, however they recur."""
_MOST_LEVELS = 12
"""A setting without a known heading has at most so many values, unless each is equally frequent."""


def sort_columns(table: Table, named: dict[str, str]) -> Layout:
    """Return a layout with a table's columns of values and of labels. Some roles are left open."""
    layout = Layout([], [Axis(table.origins["section"].copy(), "section")])
    for j, name in enumerate(table.names):
        given, is_text = named.get(name, ""), _holds_text(table, j)
        said = given or (_role_of_text(table.headings[j]) if is_text else _role_of_numbers(table, j))
        if given == "value" or not (said or is_text):
            layout.columns += [j] if given or table.has_number[:, j].any() else []
        elif said in ("ignore", "ignored") or (not said and _is_no_label(table, j, bool(layout.columns))):
            layout.ignored.append(f"the column '{name}'")
        else:
            is_leading = not _has_results(table, layout.columns)
            layout.axes.append(Axis(_labels(table, j), "column", name, said, bool(given), is_leading))
    if not layout.columns:
        raise Unclear("it has no column of numbers.")
    layout.axes = [axis for axis in layout.axes if axis.distinct]
    fill_blocks(_in_blocks(layout), table, layout)
    for name in (
        *NAMES,
        "indicator",
        "objective",
    ):  # of several columns that claim a role, the likeliest keeps it
        claims = sorted(
            layout.having(name), key=lambda axis: (not axis.is_given, ranked_role(axis.heading)[1])
        )
        for axis in claims[1:]:
            axis.role = "variant" if name == "algorithm" else "setting"
    _find_numeric_labels(table, layout, named)
    _separate_repeated_runs(table, layout)
    return layout


def _in_blocks(layout: Layout) -> list[Axis]:
    """Return the axes in which a blank may stand for the label above it.

    After an algorithm's name on every row, a blank setting is one that the algorithm does not have.
    """
    found, follows_algorithms = [], False
    for axis in layout.axes:
        is_setting = axis.role in ("k", "setting", "variant") or not (axis.role or axis.labels[0])
        if axis.role not in ("runs", "scale", "table") and not (is_setting and follows_algorithms):
            found.append(axis)
        follows_algorithms |= axis.role == "algorithm" and all(axis.labels)
    return found


def _holds_text(table: Table, j: int) -> bool:
    """Return whether a column holds mostly words. The first may also hold numbered problems and a `Mean`."""
    texts = table.is_word[table.has_number.any(axis=1), j].sum()
    names_values = parse(table.headings[j]).only_terms or parse(table.headings[j]).is_value
    return bool(texts > table.has_number[:, j].sum() or (j == 0 and texts > 0 and not names_values))


def _has_fractions(table: Table, columns: list[int]) -> bool:
    """Return whether any of the first of these columns holds a number that is not whole."""
    values = table.values[:, columns[:20]]
    return bool(np.any(values[np.isfinite(values)] % 1))


def _has_results(table: Table, columns: list[int]) -> bool:
    """Return whether any of these columns holds many different fractions, as results do."""
    enough = min(_MOST_LEVELS, len(table.cells) / 2)
    return any(
        _has_fractions(table, [j]) and len(pd.unique(table.cells[:, j])) > enough for j in columns[:50]
    )


def _labels(table: Table, j: int) -> np.ndarray:
    """Return a column's cells as labels, without lone signs, and with whole numbers written as such."""
    codes, cells = pd.factorize(table.cells[:, j])
    labels = [
        "" if is_void(cell) and not cell.isalpha() else re.sub(r"^(\d+)[.,]0+$", r"\1", cell)
        for cell in cells
    ]
    return np.array(labels, dtype=object)[codes]


def _role_of_text(heading: str) -> str:
    """Return the role of a column of text. One such as `Benchmark function` is known by its last word."""
    last = [role(word) for word in name_words(heading) if len(word) > 3][-1:]
    said = role(heading) or next((name for name in last if name in NAMES), "")
    needs_numbers = said in ("k", "runs", "run", "dimension", "checkpoint") or (
        said == "ignored" and not heading[3:]
    )
    return "" if needs_numbers else said


def _role_of_numbers(table: Table, j: int) -> str:
    """Return the role of a column of numbers, as far as its heading and its digits tell it."""
    heading, before = table.headings[j], table.headings[j - 1] if j else ""
    said = role(heading) or ("run" if name_words(heading)[-1:] == ["seed"] else "")
    if said == "run" and _is_among_names(table, j) and not is_count(set(table.cells[:, j])):
        return ""
    if not said and _names_size(heading) and not _has_fractions(table, list(range(j + 1))):
        said = "setting"
    if len(heading) == 1 and heading != "k":  # an algorithm may be called D or M
        follows_results = _has_fractions(table, list(range(j))[-3:]) and "algorithm" not in map(
            role, table.headings
        )
        said = "" if follows_results or (len(before) == 1 and not role(before)) else said
    if heading.lower() == "fn" and "fp" in map(str.lower, table.headings):  # false negatives
        return ""
    if said in (*NAMES, "group", "run", "dimension", "k") or (
        said == "objective" and "value" in table.headings
    ):
        return said if all(is_whole(cell) or is_void(cell) for cell in pd.unique(table.cells[:, j])) else ""
    return said if said in ("runs", "scale", "table", "ignored", "setting", "variant") else ""


def _is_among_names(table: Table, j: int) -> bool:
    """Return whether a column is headed by a known algorithm or problem, as another column is."""
    others = table.headings[:j] + table.headings[j + 1 : j + 50]
    return any(
        is_known(table.headings[j]) and any(map(is_known, others)) for is_known in (is_algorithm, is_problem)
    )


def _names_size(heading: str) -> bool:
    """Return whether a heading, such as `Num towns`, counts something that is no known measure."""
    first, *others = name_words(heading.replace("#", "no ")) or [""]
    return bool(others) and spelling(first) in words("beginnings") and not parse(heading).has_terms


def _is_no_label(table: Table, j: int, follows_numbers: bool) -> bool:
    """Return whether a column of text without a known heading holds solutions, dates, winners or remarks."""
    texts = pd.unique(table.cells[table.is_word[:, j], j])
    seldom_repeats = 2 * len(texts) > len(table.cells)
    if np.mean([bool(_NOT_A_LABEL.fullmatch(text)) for text in texts[:50]]) > 0.5:
        return len(texts) > _MOST_LEVELS or seldom_repeats or texts[0][0].isdigit()
    header = " ".join(cell for row in table.head for cell in row)
    names_winners = 2 * sum(text in header for text in texts[:50]) > len(texts[:50])
    names_winners |= parse(table.headings[j]).statistics == (UNCHECKED,)  # headed Winner or Better
    return follows_numbers and (
        names_winners or not table.is_word[:, j].all() or (len(texts) > _MOST_LEVELS and seldom_repeats)
    )


def _find_numeric_labels(table: Table, layout: Layout, named: dict[str, str]) -> None:
    """Make axes of the columns of numbers that are counters, checkpoints or settings, and no results."""
    steps = [j for j in layout.columns if role(table.headings[j]) == "checkpoint"]
    unknown = [
        j
        for j in layout.columns[:50]
        if not parse(table.names[j]).has_terms and not parse(table.names[j]).is_value
    ]
    for j in dict.fromkeys([*steps, *unknown]):
        if len(layout.columns) == 1 or table.names[j] in named or _is_among_names(table, j):
            continue
        if (
            j not in steps
            and _has_fractions(table, [j])
            and len(pd.unique(table.values[:, j])) > _MOST_VALUES
        ):
            continue
        axis = Axis(_labels(table, j), "column", table.names[j])
        names = [one for one in layout.axes if one.role != "run" and (one.role or one.is_leading)]
        names = [one for one in names if one.role or len(one.distinct) < len(one.labels)] or names
        groups = groups_of([Axis(sources_of(table), "rows"), *names], len(table.cells))
        if j in steps and _is_checkpoint(axis, table.values[:, j], groups, layout):
            axis.role = "checkpoint"
        elif j == layout.columns[0] and j not in steps:
            axis.role = _role_of_first(table, j, has_names=bool(names))
        if not axis.role:
            is_leading = not _has_results(table, [i for i in layout.columns if i < j])
            is_like_the_rest = not names and set(layout.columns[:50]) <= set(unknown)
            recurs = _recurs(axis, groups, is_leading, is_strict=is_like_the_rest)
            axis.role = _role_of_recurring(table.values[:, j], groups) if recurs else ""
        if axis.role:
            layout.columns.remove(j)
        if axis.role == "ignored":
            layout.ignored.append(f"{axis.where}, which numbers the rows")
        elif axis.role:
            layout.axes.append(axis)


def _separate_repeated_runs(table: Table, layout: Layout) -> None:
    """Make settings of the columns before the results that tell rows with the same run number apart."""
    axes = [Axis(sources_of(table), "rows"), *layout.axes]
    settings: dict[int, Axis] = {}
    for j in layout.columns[:20] if layout.having("run") else ():
        groups = groups_of([*axes, *settings.values()], len(table.cells))
        if groups.max() + 1 == len(groups):
            layout.columns = [column for column in layout.columns if column not in settings]
            layout.axes += settings.values()
            return
        terms, axis = parse(table.names[j]), Axis(_labels(table, j), "column", table.names[j], "setting")
        is_result = terms.is_value or terms.statistics or set(terms.measures) - {"k"}
        if is_result or len(axis.distinct) > min(_MOST_LEVELS, len(groups) / 3):
            return
        if varies(axis, groups):
            settings[j] = axis


def _counts(column: np.ndarray, groups: np.ndarray) -> bool:
    """Return whether a column counts 0, 1, 2 or 1, 2, 3 within each group of rows."""
    offsets = column - pd.Series(groups).groupby(groups).cumcount().to_numpy()
    return len(column) > groups.max() + 1 and offsets[0] in (0, 1) and bool(np.all(offsets == offsets[0]))


def _role_of_recurring(column: np.ndarray, groups: np.ndarray) -> str:
    """Return the role of a column that has the same few values in every group of rows."""
    return "run" if _counts(column, groups) else "setting"


def _role_of_first(table: Table, j: int, *, has_names: bool) -> str:
    """Return the role of the first column of numbers if it is a counter or an index, or else ""."""
    counts, has_heading = _counts(table.values[:, j], sources_of(table)), re.search(r"\w", table.headings[j])
    is_index = j == 0 and not has_heading and bool(table.head) and not _has_fractions(table, [j])
    if not counts and not is_index:
        return ""
    if has_names or (not has_heading and table.values[0, j] == 0):
        return "ignored"
    return "run" if has_heading else "dataset"


def _is_checkpoint(axis: Axis, column: np.ndarray, groups: np.ndarray, layout: Layout) -> bool:
    """Return whether a column such as `evaluations` follows each run's course, and is not what a run used."""
    if runs := layout.having("run"):
        return varies(axis, groups_of([Axis(groups, "rows"), *runs], len(groups)))
    by_cell = pd.Series(column).groupby(groups)
    goes_on = by_cell.diff().fillna(1) > 0
    starts_again = column == by_cell.transform("first")
    climbs = (goes_on | starts_again).all() and goes_on.sum() >= 4 * by_cell.ngroups
    return climbs or _recurs(axis, groups, is_leading=False)


def _recurs(axis: Axis, groups: np.ndarray, is_leading: bool, *, is_strict: bool = False) -> bool:
    """Return whether a column has the same few values in every group of rows, as a setting has.

    Behind the results, or with `is_strict`, its values must also be about equally frequent, since a result
    may take few values too.
    """
    counts, levels = label_counts(axis, groups), len(set(axis.labels))
    counts = counts[
        counts.groupby("group").transform("size") > 1
    ]  # only some algorithms may have the setting
    by_group = counts.groupby("group")
    if counts.sum() < 2 * levels or counts.empty or (not is_leading and 2 * by_group.ngroups <= groups.max()):
        return False
    coverage = len(counts) / (levels * by_group.ngroups)
    if coverage >= 0.75 and (by_group.max() <= 1.25 * by_group.min()).mean() >= 0.9:
        return True
    is_in_blocks = counts.nunique() == 1 and counts.min() > 2
    is_shared = bool(groups.any()) and not is_strict and levels <= _MOST_LEVELS and coverage >= 0.6
    return is_leading and (is_in_blocks or is_shared)
