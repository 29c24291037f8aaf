"""Give a label that is written once, at the top or the middle of its block, to the whole block."""

from collections import Counter
from itertools import pairwise

import numpy as np

from metabench.core.phrases import listed
from metabench.importers.labels import holds_terms
from metabench.importers.layout import NAMES, Axis, Layout, Unclear
from metabench.importers.pasted import cycles
from metabench.importers.table import Table
from metabench.importers.vocabulary import OF_RUNS, parse


def fill_blocks(axes: list[Axis], table: Table, layout: Layout) -> None:
    """Fill in the blank labels of the axes on one side of a table.

    The fuller axes show where the blocks are.
    """
    if not any("" in axis.labels for axis in axes):
        return
    closing = {i for axis in axes for i in _closing_rows(axis)}
    done: list[Axis] = []
    written = {axis: (axis.labels != "").tobytes() for axis in axes}
    for axis in sorted(axes, key=lambda axis: (np.sum(axis.labels == ""), -axes.index(axis))):
        places = [
            i for i in range(len(axis.labels)) if i not in closing and any(one.labels[i] for one in done)
        ]
        labels = list(axis.labels[places])
        if "" in labels and any(labels) and not (axis is axes[-1] and holds_terms(axis)):
            fuller = [other for other in done if written[other] != written[axis]]
            inner = [tuple(other.labels[i] for other in fuller) for i in places]
            axis.labels[places] = _spread(labels, inner)
            is_unclear = axis.place == "column" and axis.role in (*NAMES, "") and not axis.labels[places[0]]
            if (
                is_unclear and len(set(inner)) == len(inner) > 3
            ):  # it only sorts rows that have their own names
                axis.labels[:] = ""
                continue
            if is_unclear:
                raise Unclear(
                    f"it is unclear which rows belong to {listed(axis.distinct, 3)}, from line "
                    f"{table.origins['line'][0]} on. Write each name in the first row of its block."
                )
            unnamed = {own for own, i in zip(inner, places, strict=True) if not axis.labels[i]}
            if axis.across and any(inner.count(own) > 1 for own in unnamed):
                layout.doubt(f"it is unclear which columns belong to {listed(axis.distinct, 3)}.")
            filled = list(zip(axis.labels[places], inner, strict=True))
            if axis.role in NAMES and axis.place == "column" and _blanks_are_slips(labels, filled):
                line = table.origins["line"][places[labels.index("")]]
                layout.doubt(f"line {line}: the {axis.role} has no name. Give it on every row.")
            if not labels[0] and len({len(block) for block in cycles(inner)}) > 1:
                table.doubt = "The blocks differ in length, and each was taken to start as the first does."
        done.append(axis)


def _blanks_are_slips(labels: list[str], filled: list[tuple[str, tuple[str, ...]]]) -> bool:
    """Return whether a column's blanks are forgotten names, and do not continue blocks.

    They are if the column mostly writes a repeated name out, or if it has few blanks and a row that has been
    `filled` in then has all the labels of another.
    """
    pairs, blanks, counts = list(pairwise([*labels, "end"])), labels.count(""), Counter(filled)
    repeats = sum(bool(label) and label == following for label, following in pairs)
    lone_rows = sum(bool(label and following) for label, following in pairs)
    doubles = any(counts[row] > 1 for label, row in zip(labels, filled, strict=True) if not label)
    return repeats > blanks or (lone_rows > blanks and doubles)


def _closing_rows(axis: Axis) -> list[int]:
    """Return the places of labels such as `Mean rank` under the last block, which are no part of it."""
    counts = Counter(axis.labels[axis.labels != ""])
    once = [label for label, count in counts.items() if count == 1] if len(counts) < counts.total() else []
    closing = []
    for label in once[-20:]:
        terms = parse(label)
        if (
            terms.only_terms
            and not terms.measures
            and (terms.tests or not OF_RUNS.issuperset(terms.statistics))
        ):
            closing.append(label)
    return list(np.flatnonzero(np.isin(axis.labels, closing)))


def _spread(labels: list[str], inner: list[tuple[str, ...]]) -> list[str]:
    """Return a label for every place, given the `inner` labels whose recurrence shows the blocks."""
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
