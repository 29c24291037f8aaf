"""The rows and columns of labels in a grid, and what each of them names.

Every layout is read alike: a value takes one label from each row of headers above it and one from each
column of labels beside it. Such a row or column is an axis.
"""

import re
from dataclasses import dataclass

from metabench.audit.names import built_in_algorithm, built_in_datasets
from metabench.audit.printed_value import listed
from metabench.audit.reading.alignment import cycles
from metabench.audit.reading.entries import is_void, is_whole, is_word, parts
from metabench.audit.reading.grids import Grid
from metabench.audit.reading.labels import is_name, parse, role, without_k
from metabench.core.errors import InputError

NAMES = ("dataset", "algorithm")
SECTION = "section"
SETTINGS = ("runs", "k", "scale", "table")


@dataclass(eq=False)
class Axis:
    labels: list[str]
    """One for each row of values, or each column of them."""
    across: bool
    """True for a row of headers."""
    heading: str = ""
    role: str = ""
    """One of NAMES or SETTINGS, `dimension`, `terms` for statistics and measures, or else `qualifier`."""

    @property
    def distinct(self) -> list[str]:
        return list(dict.fromkeys(filter(None, self.labels)))


@dataclass
class Axes:
    rows: list[int]
    columns: list[int]
    """The places of the values in the grid's body."""
    axes: list[Axis]
    ignored: list[str]
    assumed: list[str]


def find_layout(grid: Grid, *, dataset_in_caption: bool) -> Axes:
    cells = [line.cells for line in grid.body]
    headings = [next((row[j] for row in reversed(grid.head) if row[j]), "") for j in range(len(cells[0]))]
    label_columns, columns, ignored = _sort_columns(cells, headings)
    rows, beside = _row_axes(cells, label_columns, headings)
    above = _column_axes(grid.head, label_columns, columns)
    layout = Axes(rows, columns, [*beside, *above], ignored, [])
    if len(columns) > 1 and not above:
        layout.axes.append(Axis([f"column {j}" for j in range(1, len(columns) + 1)], True, role="qualifier"))
        layout.assumed.append(f"No header fits the {len(columns)} columns of values, so they are numbered.")
    for axis in layout.axes:
        axis.role = axis.role or _role(axis)
    for side in (beside, above):
        named = [axis for axis in side if axis.role not in SETTINGS]
        each_k = [axis for axis in side if axis.role == "k" and all(axis.labels) and len(named) == 1]
        _fill(named + each_k, grid)
    _settle_names(layout, dataset_in_caption)
    return layout


def _sort_columns(cells: list[list[str]], headings: list[str]) -> tuple[list[int], list[int], list[str]]:
    """The columns of labels, those of values, and the names of the rest."""
    labels: list[int] = []
    numbers: list[int] = []
    ignored = []
    rows = [row for row in cells if any(map(parts, row))]
    filled = [[row[j] for row in rows if not is_void(row[j])] for j in range(len(headings))]
    wordy = [2 * sum(map(is_word, column)) > len(column) for column in filled]
    wordy[0] = wordy[0] or any(map(is_word, filled[0]))
    for j, (heading, column) in enumerate(zip(headings, filled, strict=True)):
        named, leading = role(heading), not numbers
        whole = all(re.fullmatch(r"\d+([.,]0+)?", cell) for cell in column)
        serial = whole and leading and any(wordy[j : j + 3]) and not parse(heading).has_terms
        if named == "run" and column and whole:
            raise InputError("it holds single runs and no best, worst, mean or std. Use metabench stats.")
        if named == "dimension" and not (whole and labels[-1:] == [j - 1] == [0] and _varies(rows, j)):
            named = "other"
        if named in ("runs", "scale", "table", "dimension") or (whole and named in (*NAMES, "k")):
            labels.append(j)
        elif not column:  # at the left, it may hold names that stand on lines of their own
            labels += [j] if leading else []
        elif wordy[j] and named != "other" and (named or leading):
            labels.append(j)
        elif wordy[j] or named == "other" or serial:
            ignored.append(f"the column '{heading or j + 1}'")
        else:
            numbers.append(j)
    return labels, numbers, ignored


def _varies(rows: list[list[str]], j: int) -> bool:
    """Return whether some name in the first column has several entries in this one."""
    name, pairs = "", set()
    for row in rows:
        name = row[0] or name
        if row[j]:
            pairs.add((name, row[j]))
    return len(pairs) > len(dict(pairs))


def _row_axes(
    cells: list[list[str]], label_columns: list[int], headings: list[str]
) -> tuple[list[int], list[Axis]]:
    """A name on a line of its own goes to the next row: in its column if that is free, or as a section."""
    axes = [Axis([], False, headings[j]) for j in label_columns]
    section = Axis([], False, SECTION)
    rows: list[int] = []
    waiting = ""
    for i, row in enumerate(cells):
        alone, *others = {cell for cell in row if cell} or {""}
        if not others and is_word(alone) and not parse(alone).statistics:
            waiting = alone
            continue
        labels = ["" if is_void(row[j]) else row[j] for j in label_columns]
        if waiting and labels and not labels[0]:
            labels[0], waiting = waiting, ""
        for axis, label, left in zip(axes, labels, ["", *labels], strict=False):
            axis.labels.append("" if label == left and parse(label).has_terms else label)
        section.labels.append(waiting)
        rows.append(i)
        waiting = ""
    return rows, [axis for axis in (section, *axes) if axis.distinct]


def _column_axes(head: list[list[str]], label_columns: list[int], columns: list[int]) -> list[Axis]:
    """A header that only says 'Algorithms' is the heading of the next. So may the corner's word be."""
    axes, heading = [], ""
    for row, upper in zip(head, [[""] * len(head[0]), *head], strict=False) if head else []:
        labels = ["" if row[j] == upper[j] else row[j] for j in columns]
        said = {role(label.split()[-1]) for label in labels if label}
        if row is not head[-1] and len(said) == 1 and said <= set(NAMES) and not any(map(is_name, labels)):
            heading = said.pop()
        elif any(labels):
            corner = row[label_columns[-1]] if label_columns else ""
            axes.append(Axis(labels, True, heading or f"corner {corner}"))
            heading = ""
    return axes


def _role(axis: Axis) -> str:
    """Names that we know count for more than the heading, which in a corner may belong to either side."""
    said = role(axis.heading)
    if said in (*SETTINGS, "dimension") and not axis.across:
        return said
    names = [without_k(label) for label in axis.distinct]
    known = [name for name in names if is_name(name)]
    labels = [parse(label) for label in axis.distinct if not is_name(label)]
    terms = [label for label in labels if label.statistics or not label.rest]
    statistics = {label.statistics for label in terms if label.statistics}
    pure = [label for label in terms if label.only_terms]
    mostly_terms = 2 * len(terms) > len(names)
    if known and not (mostly_terms and len(statistics) > 1):
        datasets = sum(bool(built_in_datasets(name)) for name in known)
        return "dataset" if datasets > sum(bool(built_in_algorithm(name)) for name in known) else "algorithm"
    if said in NAMES and not (len(pure) == len(names) and statistics):
        return said
    pure = [label for label in pure if label.measures != ("cs",)]  # CS is also cuckoo search
    plain = {label.statistics for label in pure if label.statistics}
    several = len(plain) > 1 or ("std",) in plain
    return "terms" if mostly_terms or several or said == "terms" or 2 * len(pure) >= len(names) else ""


def _fill(axes: list[Axis], grid: Grid) -> None:
    """Give a label that is written once, at the top or the middle of its block, to the whole block."""
    apart = {i for axis in axes for i, label in enumerate(axis.labels) if _sums_up(label, axis)}
    done: list[Axis] = []
    for axis in sorted(axes, key=lambda axis: (axis.labels.count(""), -axes.index(axis))):
        places = [
            i for i in range(len(axis.labels)) if i not in apart and any(other.labels[i] for other in done)
        ]
        if places and not (axis is axes[-1] and axis.role == "terms"):
            inner = [tuple(other.labels[i] for other in done) for i in places]
            filled = _spread([axis.labels[i] for i in places], inner)
            if not filled[0] and axis.heading != SECTION and not axis.across and axis.role in (*NAMES, ""):
                raise InputError(
                    f"it is unclear which rows belong to {listed(axis.distinct, 3)}, from line "
                    f"{grid.body[0].number} on. Write each name in the first row of its block."
                )
            if not axis.labels[places[0]] and len({len(block) for block in cycles(inner)}) > 1:
                grid.doubt = "The blocks differ in length, and each was taken to start as the first does."
            for i, label in zip(places, filled, strict=True):
                axis.labels[i] = label
        done.append(axis)


def _sums_up(label: str, axis: Axis) -> bool:
    """A row such as 'Mean rank' under the last block is no part of it."""
    found = parse(label)
    of_ranks = (
        found.tests
        or found.statistics[:1] in (("statistic",), ("chi2",), ("p",))
        or "rank" in found.statistics
    )
    blocks = max(axis.labels.count(other) for other in axis.distinct) if of_ranks else 0
    return bool(of_ranks) and not found.rest and axis.labels.count(label) == 1 < blocks


def _spread(labels: list[str], inner: list[tuple[str, ...]]) -> list[str]:
    if all(labels):
        return labels
    blocks = cycles(inner)
    named = [[i for i in block if labels[i]] for block in blocks]
    alike = len({tuple(inner[i] for i in block) for block in blocks}) == 1
    centred = all(
        len(places) == 1 and abs(2 * places[0] - block[0] - block[-1]) <= 1
        for places, block in zip(named, blocks, strict=True)
    )
    distinct = all(len({inner[i] for i in block}) == len(block) for block in blocks)
    if distinct and all(named) and ((centred and not labels[0]) or alike):
        names = [" ".join(dict.fromkeys(labels[i] for i in places)) for places in named]  # a name may wrap
        if len(blocks) > 1 or len(set(labels) - {""}) == 1:
            return [name for name, block in zip(names, blocks, strict=True) for _ in block]
    filled = [labels[0]]
    for label in labels[1:]:
        filled.append(label or filled[-1])
    return filled


def _settle_names(layout: Axes, dataset_in_caption: bool) -> None:
    """One axis of datasets and one of algorithms. Further names qualify the values, or only group them."""
    for name in NAMES:
        claimed = [axis for axis in layout.axes if axis.role == name]
        for axis in sorted(claimed, key=lambda axis: (axis.heading != SECTION, len(axis.distinct)))[:-1]:
            axis.role = "qualifier"

    def free() -> list[str]:
        return [name for name in NAMES if all(axis.role != name for axis in layout.axes)]

    unsettled = [axis for axis in layout.axes if not axis.role]
    for axis in unsettled:
        if (said := role(axis.heading.removeprefix("corner "))) in free() and not any(
            other.role == "" and not other.across for other in unsettled
        ):
            axis.role = said
    unsettled = [axis for axis in unsettled if not axis.role]
    kept = sorted(unsettled, key=lambda axis: -len(axis.distinct))[: len(free())]
    for axis in unsettled:
        if axis not in kept:
            axis.role = "qualifier"
            continue
        choices = free()
        axis.role = choices[-1] if len(kept) == 1 and (dataset_in_caption or axis.across) else choices[0]
        if len(choices) > 1:
            layout.assumed.append(f"{listed(axis.distinct, 3)}: {axis.role}s.")

    for axis in [axis for axis in layout.axes if axis.role == "qualifier"]:
        for other in layout.axes:
            pairs = set(zip(other.labels, axis.labels, strict=False))
            groups = (
                other.role in NAMES and other.across == axis.across and len(pairs) == len(set(other.labels))
            )
            if axis in layout.axes and (groups or len(set(axis.labels)) == 1):
                layout.axes.remove(axis)
                break
    layout.axes = [
        axis
        for axis in layout.axes
        if axis.role != "k" or all(is_whole(k.partition(".")[0]) for k in axis.distinct)
    ]
