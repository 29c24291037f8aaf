"""List a table's numbers under their labels. Given the layout, this takes no further guess."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from metabench.importers.captions import Caption
from metabench.importers.layout import Axis, Layout, groups_of
from metabench.importers.table import Table
from metabench.importers.vocabulary import ERROR_VALUE, OF_RUNS, UNCHECKED, parse
from metabench.tables.cells import parts
from metabench.tables.numerals import number

ROLES = (
    *("dataset", "algorithm", "objective", "indicator", "group", "terms", "run", "checkpoint"),
    *("dimension", "k", "setting", "variant", "runs", "scale", "table", "skip"),
)
_MAY_HOLD_SEVERAL = re.compile(r"[±(\[/ ]|(?<![eE])\+")
FEW_CHECKPOINTS = 12
"""So few checkpoints were planned for all runs, whose rows may then come in any order."""
NO_LABEL = {side: f"a {side} without a label" for side in ("row", "column")}
TEST = "test"
"""The statistic of a rank or of a test's result, whichever it is."""


class Meaning(NamedTuple):
    """What the labels of one value say together about the quantity that it gives."""

    statistics: tuple[str, ...]
    measures: tuple[str, ...]
    """The measures that are named, from the outermost label to the innermost. Unknown words count as one."""
    tests: tuple[str, ...]
    percent: bool
    clashes: bool
    """Whether two labels each name a statistic, as for the mean of a std."""


@lru_cache(maxsize=2**14)
def meaning(terms: str) -> Meaning:
    """Combine the labels of a value, which `terms` gives a line each.

    A rank stays one in a column of means.
    """
    labels = [(text, parse(text)) for text in terms.splitlines()]
    named = [found.statistics for _, found in labels if found.statistics]
    named = [statistics for statistics in named if statistics[-1] not in OF_RUNS] or named
    measures: list[str] = []
    for text, found in labels:
        if found.rest:
            measures.append(" ".join([*found.measures, found.rest]) if found.statistics else text)
        else:
            measures += found.measures
    tests = tuple(test for _, found in labels for test in found.tests)
    return Meaning(
        sum(named, ()), tuple(measures), tests, any(found.percent for _, found in labels), len(named) > 1
    )


def statistics_of(terms: str, caption: Caption, count: int, *, are_paired: bool) -> list[str]:
    """Return the statistic of each of the `count` numbers in a cell. It is "" if nothing names it."""
    found = meaning(terms)
    named = list(found.statistics)
    if found.clashes:
        named = []
    elif len(named) >= count > 1 and named[0] in OF_RUNS:
        named = [name if name in (*OF_RUNS, "rank") else UNCHECKED for name in named]
    elif len(named) > 1 and named[0] in OF_RUNS and named[-1] != "rank" and not found.tests:
        lacks_spread = are_paired and named[0] in ("mean", "median")  # under 'Mean ± SD'
        named = named[:1] if lacks_spread or named[1] == "best" else []
    elif found.tests or not OF_RUNS.issuperset(named):
        named = [TEST]
    elif count == 1 and (named or not are_paired or caption.statistic):
        named = named or [TEST if caption.statistic in ("p", "rank") else caption.statistic]
    elif not named and caption.spread in ("best", "worst", "mean", "median"):
        named = [caption.statistic, caption.spread]
    elif named in ([], ["mean"]) or caption.spread == "rank":
        named = [*(named or ["median" if caption.statistic == "median" else "mean"]), caption.spread or "std"]
    return [*named, *[UNCHECKED] * count][:count]


def _terms_labels(axis: Axis) -> np.ndarray:
    """Return the labels of statistics and measures. In `Time, Std` the std is that of the time."""
    labels, before = axis.labels.copy(), ""
    names_error = sum(ERROR_VALUE in parse(label).measures for label in axis.distinct[:99]) > 0
    for i, label in enumerate(axis.labels[:20_000]):
        found = parse(label)
        if names_error and found.statistics == (UNCHECKED,) and label.lower().startswith("std"):
            labels[i] = "std of error"  # beside mean_error, std_error is no standard error
        is_spread = found.only_terms and not found.measures and found.statistics in (("std",), ("variance",))
        if is_spread and before:
            labels[i] = f"{label} {before}"
        before = " ".join([*found.measures, found.rest]).strip()
    return labels


def _side(layout: Layout, *, across: bool) -> dict[str, np.ndarray]:
    """Return the labels of the rows or of the columns, by role. Several axes of one role are joined."""
    found: dict[str, np.ndarray] = {}
    for axis in layout.axes:
        if axis.across != across:
            continue
        labels = _terms_labels(axis) if axis.role == "terms" else axis.labels
        if axis.role in ("setting", "variant"):
            labels = axis.with_heading()
        found[axis.role] = _joined(found.get(axis.role), labels, axis.role)
    named = [
        axis.labels != ""
        for axis in layout.axes
        if axis.across == across and axis.place in ("column", "header")
    ]
    if named and len(named[0]) > 1:
        reason = NO_LABEL["column" if across else "row"]
        found["skip"] = np.where(np.any(named, axis=0), found.get("skip", ""), reason).astype(object)
    return found


def _joined(first: np.ndarray | None, second: np.ndarray, role: str) -> np.ndarray:
    """Join two labels for each place: terms on separate lines, and others by a space."""
    if first is None:
        return second
    if role == "skip":
        return np.where(first != "", first, second)
    return np.where(
        (first != "") & (second != ""), first + ("\n" if role == "terms" else " ") + second, first + second
    )


def last_checkpoints(table: Table, layout: Layout) -> tuple[np.ndarray, np.ndarray]:
    """Return a mask of the values that end a curve or are in none, and each curve's net rises."""
    values = table.values[:, layout.columns]
    keep, trend = np.ones(values.shape, dtype=bool), np.zeros(values.shape)
    for axis in layout.having("checkpoint")[-1:]:
        series = values.T if axis.across else values
        steps = np.array([number(label) or 0.0 for label in axis.labels])
        others = [one for one in layout.axes if one.across == axis.across and one is not axis]
        others += [] if axis.across else [Axis(table.origins["path"], "file")]
        cells = groups_of(others, len(steps)) * 2 + (axis.labels != "")
        restarts = pd.Series(steps).groupby(cells).diff().fillna(1) <= 0
        repeats = pd.Series(steps).groupby([cells, steps]).cumcount()
        may_be_shuffled = not repeats.any() or len(axis.distinct) <= FEW_CHECKPOINTS
        runs = (
            cells * len(cells) + (repeats if may_be_shuffled else restarts.groupby(cells).cumsum()).to_numpy()
        )
        order = np.argsort(steps, kind="stable")
        curves = pd.DataFrame(series[order])
        places = pd.DataFrame(np.where(curves.notna(), np.arange(len(order))[:, None], -1))
        is_last = np.empty(series.shape, dtype=bool)
        is_last[order] = (places == places.groupby(runs[order]).transform("max")) & (places >= 0)
        is_last[axis.labels == ""] = True
        keep = is_last.T if axis.across else is_last
        changes = curves.where(curves != 0).groupby(runs[order]).diff()  # some curves start at a false 0
        net = np.empty(series.shape)
        net[order] = np.sign(changes).groupby(runs[order]).transform("sum")
        net[axis.labels == ""] = 0
        trend = net.T if axis.across else net
    return keep, trend


def observe(table: Table, layout: Layout, caption: Caption, keep: np.ndarray | None = None) -> pd.DataFrame:
    """Return a row for each number in the cells that `keep` marks, or else in all that are not empty.

    It has the cell's `text` and origins, the number's `place` in the cell, its `value`, its `statistic`, and
    its labels by role.
    """
    texts = table.cells[:, layout.columns]
    i, j = np.nonzero((texts != "") if keep is None else keep)
    several = {text: parts(text) for text in pd.unique(texts[i, j]) if _MAY_HOLD_SEVERAL.search(text)}
    counts = np.array([len(several.get(text, "1")) or 1 for text in texts[i, j]], dtype=int)
    places = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    i, j, counts = (np.repeat(column, counts) for column in (i, j, counts))
    found = {"text": texts[i, j], "row": i, "column": j, "place": places}
    found["value"] = table.values[:, layout.columns][i, j]
    found["is_word"] = (table.is_word | table.has_number)[:, layout.columns][i, j] & np.isnan(found["value"])
    for at in np.flatnonzero(places):
        found["value"][at] = several[found["text"][at]][places[at]].value(table.mark)
    found |= {name: origins[i] for name, origins in table.origins.items()}
    rows, columns = _side(layout, across=False), _side(layout, across=True)
    for role in ROLES:
        labels = rows[role][i] if role in rows else None
        if role in columns:
            labels = _joined(labels, columns[role][j], role)
        found[role] = np.full(len(i), "", dtype=object) if labels is None else labels
    shapes = list(zip(found["terms"], counts.tolist(), places.tolist(), strict=True))
    named = {
        shape: statistics_of(shape[0], caption, shape[1], are_paired=places.any())[shape[2]]
        for shape in set(shapes)
    }
    found["statistic"] = np.array([named[shape] for shape in shapes], dtype=object)
    return pd.DataFrame({name: pd.Series(column, dtype=column.dtype) for name, column in found.items()})
