"""The checks that a layout must pass, however it was made, before its table's algorithms are compared."""

from string import digits

import numpy as np
import pandas as pd

from metabench.core.names import name_words
from metabench.core.phrases import listed
from metabench.importers.labels import is_count, leaning
from metabench.importers.layout import NAMES, Axis, Context, Layout, counted_within, groups_of, sources_of
from metabench.importers.table import OUTER, Table
from metabench.importers.vocabulary import is_algorithm, parse, role
from metabench.tables.cells import parts

_MOST_ALGORITHMS = 30
"""More names than this are taken for algorithms only if a heading or the user says so."""
_FEWEST_STEPS = 7
"""Runs do not improve so many times in a row by chance."""
_MOST_RUNS = 100
"""A steadily improving series of this length is a convergence curve, and not sorted runs."""

_CURVE_TREND = 0.7
"""So high a rank correlation with the order of the rows does not arise among independent runs."""


def check_layout(table: Table, layout: Layout) -> None:
    """Add a doubt for each check that a layout fails, and correct what the values clearly contradict."""
    values = pd.DataFrame(table.values[:, layout.columns])
    _check_names(table, layout)
    for axis in layout.axes:
        if axis.role == "algorithm" and axis.across and not axis.is_given:
            _check_algorithms_are_alike(values, layout, axis)
        elif axis.role in ("run", "dataset") and axis.place == "column" and not axis.is_stated:
            _check_counter(values.abs(), layout, axis)
    _check_variants_are_few(layout)
    _skip_totals(table, layout)
    _check_runs_are_no_curve(values, sources_of(table), layout, across=False)
    _check_runs_are_no_curve(values.T, np.zeros(values.shape[1], dtype=int), layout, across=True)


def _check_names(table: Table, layout: Layout) -> None:
    """Doubt names that are numbers or pieces of a sentence, and files whose names must serve twice."""
    for axis in layout.having(*NAMES):
        if pieces := [name for name in axis.distinct if name.endswith((":", "="))]:
            layout.doubt(f"'{pieces[0]}' is part of a sentence, and no name. Save the results as a table.")
    for axis in layout.having("algorithm"):
        if not axis.is_stated:
            _check_guessed_algorithms(layout, axis)
    places = {(axis.place, *axis.distinct) for axis in layout.having(*NAMES)}
    if len(places) == 1 and places.pop()[0] in OUTER and len(set(table.origins["path"])) > 1:
        layout.doubt(
            "neither the files nor their names say which algorithm and which problem each is about. "
            "Put each algorithm's files in a folder of its own."
        )


def _check_guessed_algorithms(layout: Layout, axis: Axis) -> None:
    """Doubt algorithms whose names look like numbers, sentences, measures, runs or problems."""
    names, confirm = axis.distinct, {"it is an algorithm's name": {"algorithm": axis.name}}
    if odd := [name for name in names if parts(name) or len(name.split()) > 8]:
        layout.doubt(f"'{odd[0]}' in {axis.where} is no name for an algorithm.", confirm)
    measured = [name for name in names[:500] if _names_measure(name)]
    if measured[1:] and axis.across:
        choices = {"they are algorithms": {"algorithm": axis.name}}
        layout.doubt(f"{listed(measured, 3)} may be measures. Keep the columns of one measure.", choices)
    timed = [name for name in measured if "seconds" in parse(name).measures]
    if timed and axis.place in OUTER:
        layout.doubt(f"'{timed[0]}' may hold times. Name only the files of results.", confirm)
    if len(names) >= _FEWEST_STEPS and len({name.rstrip(digits) for name in names}) == 1:
        choices = {f"they are {name}s": {name: axis.name} for name in ("run", "algorithm")}
        layout.doubt(f"{listed(names, 3)} differ only in a number.", choices)
    problems = layout.having("dataset")[0]
    are_unknown = problems.place == "column" and not problems.is_stated and not leaning(problems, Context())
    if axis.across and len(names) == 1 and are_unknown:
        choices = {
            "they are algorithms": {"algorithm": problems.name, "value": names[0]},
            "they are problems": {"dataset": problems.name, "algorithm": axis.name},
        }
        layout.doubt(f"{listed(problems.distinct, 3)} may be problems or algorithms.", choices)
    if len(names) > max(_MOST_ALGORITHMS, *(len(other.distinct) for other in layout.having("dataset"))):
        choices = {f"they are {name}s": {name: axis.name} for name in NAMES}
        layout.doubt(f"there are {len(names)} names in {axis.where}, too many for algorithms.", choices)


def _names_measure(label: str) -> bool:
    """Return whether a label has a word for a measure. Short ones, such as CS, may be names too."""
    return any(len(measure) > 2 for measure in parse(label).measures) and not is_algorithm(label)


def _check_variants_are_few(layout: Layout) -> None:
    """Doubt settings that would split a few algorithms into very many."""
    algorithms = layout.having("algorithm")[0]
    variants = [axis for axis in layout.having("variant") if not axis.is_given and not axis.across]
    if not variants or algorithms.across:
        return
    count = groups_of([algorithms, *variants], len(algorithms.labels)).max() + 1
    if count > max(_MOST_ALGORITHMS, 3 * len(algorithms.distinct)):
        names = "+".join(axis.name for axis in variants)
        choices = {"each is to be compared": {"algorithm": f"{algorithms.name}+{names}"}}
        layout.doubt(f"the settings in '{names}' split its algorithms into {count} variants.", choices)


def _check_algorithms_are_alike(values: pd.DataFrame, layout: Layout, algorithms: Axis) -> None:
    """Doubt an algorithm whose column holds counts that do not follow the other algorithms' results."""
    are_counts = (values.fillna(0) % 1 == 0).all() & (values.median() >= 1) & (values.nunique() > 1)
    if len(values) < 6 or are_counts.all() or len(algorithms.distinct) < len(algorithms.labels):
        return
    usual = values.loc[:, ~are_counts].median(axis="columns").rank()
    unrelated = [
        j for j in np.flatnonzero(are_counts) if usual.nunique() > 1 and values[j].rank().corr(usual) < 0.7
    ]
    if unrelated and all(map(_has_role, algorithms.labels[unrelated])):
        reasons = {name: f"'{name}', which is no algorithm" for name in algorithms.labels[unrelated]}
        layout.axes.append(algorithms.mapped(reasons, "skip"))
        algorithms.labels[unrelated] = ""
    elif unrelated:
        names = "+".join(algorithms.labels[unrelated])
        choices = {"it is none": {"ignore": names}, "it is one": {"algorithm": "header"}}
        layout.doubt(f"the column '{names}' holds counts, and may be no algorithm.", choices)


def _has_role(heading: str) -> bool:
    """Return whether one of a heading's words names something other than a result."""
    return any(role(word) or word == "number" for word in name_words(heading))


def _check_counter(sizes: pd.DataFrame, layout: Layout, counter: Axis) -> None:
    """Doubt the role of a table's only counter, if the sizes of the values speak against it.

    Problems differ greatly and for all algorithms alike, whereas runs do not.
    """
    problems = layout.having("dataset")[0]
    if sizes.shape[1] < 2 or role(counter.heading):
        return
    if counter.role == "run" and problems.place in OUTER and not problems.distinct[1:]:
        usual = sizes.median(axis="columns")
        is_odd = usual.max() > 20 * usual.min() and sizes.rank().corr().min().min() > 0.5
    else:
        is_only_label = counter is problems and is_count(counter.distinct) and not layout.having("run")
        is_odd = is_only_label and len(sizes) >= _FEWEST_STEPS and (sizes.max() < 2 * sizes.min()).all()
    if is_odd:
        choices = {"it numbers problems": {"dataset": counter.name}, "it numbers runs": {"run": counter.name}}
        layout.doubt(f"{counter.where} may number the runs or the problems.", choices)


def _skip_totals(table: Table, layout: Layout) -> None:
    """Leave out rows that say AVG or the like, or hold the sums or means of the rows above them."""
    problems = layout.having("dataset")[0]
    values, reasons = table.values[:, layout.columns], np.full(len(table.cells), "", dtype=object)
    for i, j in np.argwhere(table.is_word[:, layout.columns]):
        word = table.cells[i, layout.columns[j]]
        if (parse(word).only_terms and parse(word).statistics) or role(word) == "ignored":
            reasons[i] = f"the rows that say '{word}'"
    sources = sources_of(table)
    for rows in [] if problems.across else pd.Series(sources).groupby(sources).indices.values():
        for count in range(max(len(rows) - 3, 3), len(rows)):
            row, name = rows[count], problems.labels[rows[count]]
            if (
                np.sum(problems.labels[rows] == name) == 1
                and not parts(name)
                and _is_total(values[row], values[rows[:count]])
            ):
                reasons[row] = f"'{name}', which sums up other values"
    if reasons.any():
        layout.axes.append(Axis(reasons, "rows", role="skip"))


def _is_total(row: np.ndarray, above: np.ndarray) -> bool:
    """Return whether a row holds the sums or means of other rows, too exactly for that to be chance."""
    with np.errstate(all="ignore"):
        varied = np.ptp(above, axis=0) > 0.01 * np.abs(above).max(axis=0)
        agrees = np.isclose(row, above.sum(axis=0), rtol=1e-4) | np.isclose(
            row, above.mean(axis=0), rtol=1e-6
        )
        return bool(varied.sum() > 1 and agrees[varied].all() and np.any(row[varied] % 1))


def _counter(side: list[Axis]) -> Axis | None:
    """Return the axis along which a table's runs or their steps follow one another, if it has one."""
    side = [axis for axis in side if axis.role == "checkpoint" or axis.place not in OUTER]
    counters = [axis for axis in side if axis.role in ("run", "checkpoint")]
    unexplained = [
        axis for axis in side if axis.place != "rows" and not axis.is_given and not role(axis.heading)
    ]
    numbers = [
        one for one in unexplained if one.role in ("setting", "dataset") and all(map(parts, one.distinct))
    ]
    return next(reversed(counters or numbers), None)


def _trends(values: pd.DataFrame, groups: np.ndarray) -> np.ndarray:
    """Return Spearman's correlation of each column with the order of the rows, in each group of rows."""
    quantiles = values.groupby(groups).rank(pct=True)
    places = pd.Series(range(len(values))).groupby(groups).rank(pct=True)
    deviations = quantiles - quantiles.groupby(groups).transform("mean")
    covariances = deviations.mul(places, axis="index").groupby(groups).mean()
    scales = quantiles.groupby(groups).std(ddof=0).mul(places.groupby(groups).std(ddof=0), axis="index")
    return (covariances / scales).to_numpy()


def _check_runs_are_no_curve(
    values: pd.DataFrame, sources: np.ndarray, layout: Layout, *, across: bool
) -> None:
    """Tell runs from the steps of one run, by whether the `values` improve steadily from row to row."""
    side = [axis for axis in layout.axes if axis.across == across]
    steps = _counter(side)
    if (steps.is_given or (steps.role == "run" == role(steps.heading))) if steps else across:
        return
    groups = groups_of([Axis(sources, "rows"), *(axis for axis in side if axis is not steps)], len(values))
    changes = values.groupby(groups).diff()
    falls, rises, stays = (
        mask.groupby(groups).sum().to_numpy() for mask in (changes < 0, changes > 0, changes == 0)
    )
    name, where = (steps.name, steps.where) if steps else ("rows", "the rows")
    choices = {"they are the steps of a run": {"checkpoint": name}, "they are runs": {"run": name}}
    if steps and steps.role == "checkpoint":
        is_random = (
            np.minimum(falls, rises).sum() > 0.4 * (falls + rises).sum() and 2 * stays.sum() < falls.sum()
        )
        if is_random and name.lower().startswith("iter") and not layout.having("run"):
            layout.doubt(f"the values do not improve along {where}.", choices)
        return
    is_long = np.bincount(groups).max() >= _MOST_RUNS
    telling = (falls + rises > 0) & (falls + rises + stays >= _FEWEST_STEPS)
    steady = (rises == 0) | ((falls == 0) & ((stays > 0) | is_long))  # made-up runs often just rise
    if is_long:  # a curve may also wander on its way
        has_many_steps = 2 * (falls + rises + stays) >= _MOST_RUNS
        steady |= has_many_steps & (np.abs(_trends(values, groups)) > _CURVE_TREND)
    are_curves = (steady | ~telling).all(axis=0)[telling.any(axis=0)]
    if not are_curves.size or are_curves.mean() < 0.5:
        return
    layout.doubts = [doubt for doubt in layout.doubts if {"run": "rows"} not in doubt.choices.values()]
    if is_long and not (steps and steps.role in ("setting", "dataset")):
        layout.axes = [axis for axis in layout.axes if axis is not steps]
        layout.axes.append(Axis(counted_within(groups), steps.place if steps else "rows", name, "checkpoint"))
    else:
        layout.doubt(f"the values improve steadily along {where}, as in a convergence curve.", choices)
