"""Tables of printed values beside ours, arranged from the rows of audit.csv."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pandas as pd

from metabench.audit.against_runs import ALPHA
from metabench.audit.printed_value import BETTER, FAULTY, REPRODUCED, WORSE
from metabench.core.phrases import capital
from metabench.papers.layout import Axis, Layout, ValueTable
from metabench.records.observations import OMNIBUS, TESTS
from metabench.report.reproduction.remarks import remarks
from metabench.report.reproduction.side_by_side import DIFFERS, UNSETTLED, Cell, SideBySide
from metabench.report.table import fixed, p_value, scientific
from metabench.report.view import MARKS as FOOTNOTES

MOST_DIGITS = 9
"""A large value gets fewer decimals than its table sets, so as not to have more digits than this."""
_NUMBER = re.compile(r"\d*(?:\.(\d*))?([eE])?")
_USUAL_ORDER: tuple[Axis, ...] = ("objective", "dataset", "algorithm", "measure", "test", "statistic")
_COLUMNS = ("measure", "line", "against_ours", "not_compared", *FOOTNOTES)
"""The columns of audit.csv that earlier versions did not write."""


def labelled(audit: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of audit.csv with a column for every `Axis`, and with `ours` as numbers."""
    values = audit.assign(**{name: "" for name in _COLUMNS if name not in audit})
    is_omnibus = values["statistic"].isin(OMNIBUS)
    parts = values["statistic"].str.extract(r"^(.*?)(?:_(p|reject))?$")
    return values.assign(
        table=values["table"].replace("", "1"),
        ours=[float(text or "nan") for text in values["ours"]],
        is_test=values["statistic"].isin(TESTS),
        test=parts[0].where(is_omnibus, ""),
        statistic=parts[1].fillna("value").where(is_omnibus, values["statistic"]),
    )


def _precision(printed: str) -> tuple[int, bool]:
    """Return the decimal places of a printed number, and whether it has an exponent."""
    found = _NUMBER.match(printed.lstrip("<>≤≥=+- "))
    return (len(found[1] or ""), bool(found[2])) if found else (0, False)


def _is_p_value(value: Any) -> bool:
    return bool(value.statistic == "p" or value.statistic.endswith("_p"))


def _rounded(value: Any, ours: float, decimals: int, *, is_set: bool) -> str:
    """Write our value as the paper writes its own. Unless the decimals are set, it keeps three digits."""
    if math.isnan(ours):
        return ""
    if value.statistic.endswith("reject"):
        return "Rejected" if ours else "Not Rejected"
    if _is_p_value(value):
        return p_value(ours)
    if ours == 0 or not math.isfinite(ours):
        return fixed(ours, decimals)
    if is_set:
        return fixed(ours, min(decimals, max(0, MOST_DIGITS - len(str(int(abs(ours)))))))
    places, has_exponent = _precision(value.printed)
    if has_exponent or abs(ours) < 1e-4:
        return scientific(ours, max(places + 1, 3) if has_exponent else 3)
    return fixed(ours, max(decimals, 2 - math.floor(math.log10(abs(ours)))))


def _comparison(value: Any, shown: str) -> str:
    """Return how ours compares with a printed value. The result of a test is neither better nor worse."""
    found = value.against_ours if value.against_ours in (REPRODUCED, BETTER, WORSE) else ""
    if not found or not value.is_test:
        return found
    if value.statistic.endswith("reject"):
        same_decision = shown == value.printed
    elif _is_p_value(value):
        bound = pd.to_numeric(value.printed.lstrip("<>≤≥= "), errors="coerce")
        is_significant = bound < ALPHA or (bound == ALPHA and value.printed[0] in "<≤")
        same_decision = is_significant == (value.ours < ALPHA)
    else:
        is_equal = abs(value.ours - pd.to_numeric(value.printed, errors="coerce")) < 5e-5
        return REPRODUCED if found == REPRODUCED or is_equal else DIFFERS
    if found == REPRODUCED:
        return REPRODUCED if same_decision else UNSETTLED
    return REPRODUCED if shown == value.printed else DIFFERS


def _cells(values: pd.DataFrame, table: ValueTable) -> Iterator[Cell]:
    """Yield the cell of each printed value."""
    places = values["printed"].map(lambda printed: _precision(printed)[0])
    alike = places.groupby([values[name] for name in ("objective", "measure", "dataset", "statistic")])
    for value, decimals in zip(values.itertuples(), alike.transform("max"), strict=True):
        ours = value.ours * table.factors.get(value.statistic, 1)
        set_places = table.decimals
        shown = _rounded(
            value, ours, decimals if set_places is None else set_places, is_set=set_places is not None
        )
        fault = value.verdict if value.verdict in FAULTY else ""
        exact = shown if not shown or value.statistic.endswith("reject") else ours
        yield Cell(exact, shown, value.printed, _comparison(value, shown), fault, value.verdict)


def _footnote_signs(values: pd.DataFrame) -> dict[str, str]:
    """Return the signs of the datasets whose runs saw the true labels or used stand-in data."""
    signs: dict[str, str] = {}
    for column, (sign, _) in FOOTNOTES.items():
        for dataset in values["dataset"][values[column].str.casefold() == "true"].unique():
            signs[dataset] = signs.get(dataset, "") + sign
    return signs


def value_table(values: pd.DataFrame, table: ValueTable, layout: Layout) -> SideBySide:
    """Arrange some `labelled` values as a table. A value whose labels are repeated gets a row of its own."""
    signs = _footnote_signs(values)

    def name(axis: Axis, label: str) -> str:
        return layout.name(label, table) + (signs.get(label, "") if axis == "dataset" else "")

    cells = list(_cells(values, table))
    grid: dict[tuple[tuple[str, ...], int], dict[tuple[str, ...], Cell]] = {}
    columns: dict[tuple[str, ...], None] = {}
    seen: Counter[tuple[tuple[str, ...], ...]] = Counter()
    for value, cell in zip(values.to_dict("records"), cells, strict=True):
        row, column = (tuple(value[axis] for axis in axes) for axes in (table.rows, table.columns))
        grid.setdefault((row, seen[row, column]), {})[column] = cell
        columns[column] = None
        seen[row, column] += 1

    def in_order(keys: list[tuple[str, ...]]) -> list[int]:
        """Return the positions of the keys, gathered by their first label in the order of its appearance."""
        firsts = {label: place for place, label in enumerate(dict.fromkeys(key[:1] for key in keys))}
        return sorted(range(len(keys)), key=lambda place: firsts[keys[place][:1]])

    lines, heads = list(grid.items()), list(columns)
    heads = [heads[place] for place in in_order(heads)]
    rows = []
    for place in in_order([row for row, _ in grid]):
        (row, _), found = lines[place]
        rows.append((list(map(name, table.rows, row)), [found.get(column, Cell()) for column in heads]))
    headings = [" ".join(filter(None, map(name, table.columns, column))) or "Value" for column in heads]
    caveats = [f"{sign} {meaning}" for sign, meaning in FOOTNOTES.values() if sign in "".join(signs.values())]
    label_headings = list(table.rows.values())
    if table.countdown:
        label_headings.insert(0, table.countdown)
        rows = [([str(len(rows) - place), *labels], found) for place, (labels, found) in enumerate(rows)]
    sentences = [*remarks(cells), *filter(None, [table.remark])]
    reasons = [reason for reason, _ in Counter(filter(None, values["not_compared"])).most_common(3)]
    return SideBySide(table.caption, label_headings, headings, rows, sentences, caveats, reasons)


def as_printed(values: pd.DataFrame, number: str) -> ValueTable:
    """Work out the layout of a user's table from its values, which know the lines that they were read from.

    The labels that vary along a line name the columns. If that is not known, the algorithms do.
    """
    varying = [axis for axis in _USUAL_ORDER if values[axis].nunique() > 1]
    by_line = values.groupby("line")
    across = [axis for axis in varying if by_line[axis].nunique().max() > 1]
    if not across or not values["line"].all():
        across = ["algorithm"] if "algorithm" in varying else []
    down = [axis for axis in varying if axis not in across]
    down = down or [next(axis for axis in ("dataset", "algorithm", "statistic") if axis not in across)]

    def changes(axis: Axis) -> int:
        return int((values[axis] != values[axis].shift()).sum())

    constant = [values[axis].iloc[0] for axis in _USUAL_ORDER if axis not in (*across, *down)]
    what = ", ".join(label.replace("_", " ") for label in constant if label)
    return ValueTable(
        kind="values",
        number=number,
        caption=f"Our values beside the printed ones{f' ({what})' if what else ''}.",
        rows={axis: capital(axis) for axis in sorted(down, key=changes)},  # the outer label changes least
        columns=sorted(across, key=changes),
    )
