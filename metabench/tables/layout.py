"""Where a table starts: which of a file's first rows are titles, which is the header and which are data."""

import re
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from metabench.core.errors import Advice, InputError
from metabench.tables.formats import Row, trimmed
from metabench.tables.numerals import kind, number

_CORNERS = {"name", "id", "label", "class", "species", "dataset", "country", "sample", "problem", "function"}


class Layout(NamedTuple):
    names: list[str] | None
    start: int
    """The first data row's place among the rows given."""
    width: int
    least: int
    """A row may stop after this many cells: the rest are empty throughout."""


def find_layout(path: Path, head: list[Row], separator: str | None, header: bool | None) -> Layout:
    """`head` holds the first rows that are not empty. Its later half shows what a data row looks like."""
    lines, rows = [line for line, _ in head], [[cell.strip() for cell in cells] for _, cells in head]
    if separator is None:
        width = max(map(len, rows))
        rows = [row + [""] * (width - len(row)) for row in rows]
    else:
        width = Counter(map(len, rows[len(rows) // 2 :])).most_common(1)[0][0]
    typical = [row for row in rows[len(rows) // 2 :] if len(row) == width]
    used = max(len(trimmed(row)) for row in typical)
    tallies = [Counter(kind(row[j]) for row in typical[-25:]) for j in range(min(width, 300))]
    numeric = [j for j, tally in enumerate(tallies) if tally["number"] >= max(tally["text"], 1)]

    def fits(row: list[str]) -> bool:
        return len(row) >= used and len(trimmed(row)) <= width

    def count(row: list[str], what: str) -> int:
        return sum(kind(row[j]) == what for j in numeric if j < len(row))

    def as_names(row: list[str]) -> list[str] | None:
        if row[0][:1] in ("#", "%") and separator == " ":  # as numpy.savetxt writes it
            row = row[1:] if len(row[0]) == 1 and len(row) != width else [row[0][1:] or row[0], *row[1:]]
        elif re.match(r"# (?!of )", row[0]) or (data > 1 and rows[0][0][:1] == row[0][:1] == "%"):
            row = [row[0][1:].strip(), *row[1:]]
        named = sum(j < len(row) and bool(row[j]) and kind(row[j]) != "number" for j in numeric)
        whole = all(kind(cell) != "number" or cell.isdigit() for j, cell in enumerate(row) if j in numeric)
        words = count(row, "text") > 0 and whole and 2 * named >= len(numeric) + count(row, "number")
        if numeric == list(range(len(numeric))) and sum(map(bool, row)) == 1 < used and row[0]:
            return None  # a title, padded to the table's width
        if words and len(row) == width - 1 == used - 1 and len(row) > 1 and has_row_names():
            return ["", *row]  # as R writes it
        return row if row and words and fits(row) else None

    def has_row_names() -> bool:
        first = [row[0] for row in typical]
        counted = all(map(str.isdigit, first)) and all(int(b) - int(a) == 1 for a, b in pairwise(first))
        return len(set(first)) == len(first) and (counted or 0 not in numeric)

    def is_title(row: list[str]) -> bool:
        words = [cell for cell in row if cell]
        if kind(words[0]) != "text":
            return False
        if not fits(row):
            return 0 in numeric or not count(row, "number") or row[0][:1] in ("#", "%")
        return len(words) == 1 < used and not count(row, "number")

    def is_data(row: list[str]) -> bool:
        return fits(row) and 2 * count(row, "number") > len(numeric) and not row[0].startswith(("%", "# "))

    data = next((i for i, row in enumerate(rows) if is_data(row)), 0)
    found = {i: names for i in range(data) if (names := as_names(rows[i]))} if header is not False else {}
    if found:
        at = max(
            found, key=lambda i: (len(set(found[i]) - {""}), not _set_apart(i, lines, rows, separator), -i)
        )
        names, start = found[at], at + 1
        if width > 1 and not "".join(rows[start]).strip("-=_\u2013\u2014"):  # a rule under the header
            start += 1
        if start in found and start < data and not count(rows[start], "number"):
            raise InputError(
                f"{path}, line {lines[start]}: this looks like a second header or a row of units, "
                f"under the header on line {lines[at]}. Keep one row of column names."
            )
        return Layout(names, start, width, max(used, len(trimmed(names))) if separator else 0)

    start = next((i for i, row in enumerate(rows) if not is_title(row)), 0)
    row, least = rows[start], used if separator else 0
    above = trimmed(rows[start - 1]) if start else []
    could_be_names = sum(map(bool, above)) > 1 and separator != " " and above[0][:1] != "#"
    if header is not False and could_be_names and numeric:
        raise InputError(
            f"{path}, line {lines[start - 1]}: {len(above)} column names, but line {lines[start]} has "
            f"{len(row)} cells. Give each column a name, and quote numbers that hold the separator.",
            Advice("If that line is a title, say {}.", "header", False),
        )
    if header is None and fits(row):
        named = not numeric or (0 not in numeric and row[0].lower() in _CORNERS)
        if (header := named or _numbered(row, rows[start + 1 : start + 25], numeric)) is None:
            raise InputError(
                f"{path}, line {lines[start]}: the row that starts with '{', '.join(row[:4])}' could be "
                "column names or data.",
                Advice("Say {} for names.", "header", True),
                Advice("Say {} for data.", "header", False),
            )
    if header and fits(row):
        return Layout(row, start + 1, width, max(least, len(trimmed(row))) if separator else 0)
    return Layout(None, start, width, least)


def _set_apart(i: int, lines: list[int], rows: list[list[str]], separator: str | None) -> bool:
    """Whether a row that could be the header is more likely a title above it."""
    if any(kind(cell) == "number" for cell in rows[i + 1][:300]):
        return False
    phrase = separator == " " or (len(rows[i]) == 1 and " " in rows[i][0])
    return phrase or lines[i + 1] > lines[i] + 1 or rows[i][0].startswith(("#", "sep="))


def _numbered(row: list[str], below: list[list[str]], numeric: list[int]) -> bool | None:
    """Whether a first row of numbers is names, such as pandas' 0, 1, 2, or years. None if it may be."""

    def ladder(cells: list[str]) -> list[float]:
        values = [number(cells[j]) for j in numeric if j < len(cells) and cells[j]]
        known = [value for value in values if value is not None]
        steps = {round(b - a, 9) for a, b in pairwise(known)}
        return known if len(known) == len(values) and len(steps) == 1 and min(steps) > 0 else []

    if not (values := ladder(row)) or not below or all(ladder(cells) for cells in below):
        return False
    years, counts = values[0] >= 1900 and values[-1] <= 2100, values[:2] in ([0, 1], [1, 2])
    fractions = not any(cell.lstrip("-").isdigit() for cells in below for cell in cells[1:300])
    counts_columns = counts and fractions and row[numeric[0]].isdigit()
    if (len(values) >= 3 and (years or not row[0])) or (counts_columns and len(below) >= 5):
        return True
    return None if years or counts_columns or not row[0] or len(values) >= 4 or values == [0, 1, 2] else False
