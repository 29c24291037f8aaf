"""Find the separator of a delimited text file, and split its lines into cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from metabench.core.errors import Advice, InputError
from metabench.tables.cells import parts
from metabench.tables.columns import check_column_count
from metabench.tables.numerals import UNITS, Mark, kind

_ONE_COLUMN = "\0"
"""The separator of a file with a single column. No line contains NUL, so no line is split."""
_OTHER_SPACE = re.compile(r"\t|\xa0(?!\d{3})")  # before three digits, a no-break space separates thousands


class _Split(NamedTuple):
    """A summary of how well one separator splits a sample of lines."""

    digits: int
    """The number of characters in the cells that are numbers."""
    text_cells: int
    even_rows: int
    """The largest number of rows that split into the same number of cells, two or more."""
    joins_lines: bool
    """Whether quoted cells span several lines, and the rows are then equally wide, but for one cut off."""


def csv_reader(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    """Return a `csv.reader` over the lines. If the separator is a space, tabs count as spaces."""
    if separator == " ":
        lines = (_OTHER_SPACE.sub(" ", line).strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def find_separator(path: Path, head: list[str], decimal: Mark | None) -> str:
    """Return the separator that turns most of the first lines into numbers, or NUL for a single column.

    A first line such as `sep=;` overrides the inference.
    """
    lines = [line for line in head if line.strip(" \t\n,;|")]
    if lines and (declared := re.fullmatch(r'"?sep=([,;|\t ])"?\n', lines[0], re.IGNORECASE)):
        return declared[1]
    for line in lines:
        check_column_count(path, max(map(line.count, ",;|\t")))
    splits = {}
    for separator in "\t;|, ":
        if split := _try_separator(lines, separator):
            splits[separator] = split
    if not splits:
        return _ONE_COLUMN
    best = _best_separator(splits, len(lines))
    if best == "," and _is_one_column(path, lines, decimal):
        return _ONE_COLUMN
    return best


def _try_separator(lines: list[str], separator: str) -> _Split | None:
    """Summarise how a separator splits the lines. Returns None if it leaves most of the later half whole."""
    try:
        rows = list(csv_reader(lines, separator))
    except csv.Error:
        rows = [line.split(None if separator == " " else separator) for line in lines]
    later = rows[len(rows) // 2 :]
    split_rows = sum(len(row) > 1 for row in later)
    if not later or 2 * split_rows < len(later):
        return None
    cells = [cell.strip().strip(UNITS).strip() for row in later[:30] for cell in row[:200]]
    numbers = [cell for cell in cells if kind(cell) == "number" or _is_printed_value(cell)]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return _Split(
        digits=sum(map(len, numbers)),
        text_cells=sum(kind(cell) == "text" and cell not in numbers for cell in cells),
        even_rows=max(widths.values()),
        joins_lines=max(widths.values()) >= len(rows) - 1 and len(rows) < len(lines),
    )


def _is_printed_value(cell: str) -> bool:
    """Return whether a cell holds a value as papers print them, such as `1.5 ± 0.2` or `3.1E-05*`."""
    found = parts(cell)
    return bool(found) and "\t" not in cell and (len(found) == 1 or "±" in cell or "(" in cell)


def _best_separator(splits: dict[str, _Split], line_count: int) -> str:
    """Choose the separator that gives the most digits. A space wins only if it is clearly better."""
    splits_evenly = {separator for separator, split in splits.items() if split.even_rows == line_count}
    candidates = [separator for separator in splits if separator != " "]
    if splits_evenly & set("\t;|") and "," not in splits_evenly:
        # Commas within cells, as in addresses, are absent from the header, so they split unevenly.
        candidates = [separator for separator in candidates if separator != ","]
    if not candidates:
        return " "
    best = max(candidates, key=lambda separator: splits[separator].digits)
    if (
        " " in splits
        and not splits[best].joins_lines
        and _space_is_better(splits[" "], splits[best], best, line_count)
    ):
        return " "
    return best


def _space_is_better(space: _Split, other: _Split, separator: str, line_count: int) -> bool:
    """Return whether white space splits the lines better than `separator`, which gave `other`."""
    spaces_are_within_cells = other.even_rows > space.even_rows and (
        separator != "," or other.even_rows == line_count
    )
    gives_more_numbers = space.text_cells < other.text_cells and space.digits > other.digits
    has_runs_of_tabs = (
        separator == "\t" and space.text_cells == other.text_cells and space.even_rows > other.even_rows
    )
    return (gives_more_numbers and not spaces_are_within_cells) or has_runs_of_tabs


def _is_one_column(path: Path, lines: list[str], decimal: Mark | None) -> bool:
    """Return whether a line such as 5,1 is one number with a decimal comma, rather than two whole numbers.

    Raises InputError if both readings are plausible and `decimal` is not given.
    """
    numeric = [bool(re.fullmatch(r"[+-]?\d+(,\d+)?", line.strip())) for line in lines]
    if not any(numeric) or decimal == "point":
        return False
    start = numeric.index(True)
    has_header = start > 0
    body = [line for line in lines[start:] if kind(line.strip()) != "missing"]
    if numeric.count(True) < len(body) or (has_header and "," in lines[start - 1]):
        return False
    if decimal is None and (has_header or any(re.search(r",0\d", line) for line in body)):
        example = next(line.strip() for line in body if "," in line)
        raise InputError(
            f"{path}: a line such as '{example}' could be one number or two.",
            Advice("If it is one number with a decimal comma, use {}.", "decimal", "comma"),
            Advice("If it is two numbers, use {}.", "decimal", "point"),
        )
    return decimal == "comma"
