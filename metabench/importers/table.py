"""One table with its header told from its body, and the stacking of tables that have the same header."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from metabench.core.errors import Advice, InputError
from metabench.core.groups import grouped
from metabench.tables import numerals
from metabench.tables.cells import is_word, parts
from metabench.tables.numerals import JOIN, Mark

OUTER = ("title", "sheet", "file", "folder")
"""The places outside a table that may name its algorithm or its problem, the nearest first."""
LONGEST_TITLE = 6
"""A title of more words than this is a sentence, and no name."""


@dataclass
class Table:
    """Rows of headers above a rectangle of cells."""

    caption: str
    head: list[list[str]]
    cells: np.ndarray
    """The text of the body, by row and column."""
    origins: dict[str, np.ndarray]
    """For each row, its `line`, the `path` of its file, the `section` above it and its names in OUTER."""
    mark: Mark = "point"
    left_out: list[str] = field(default_factory=list)
    """Phrases on the lines that could not be lined up with the others."""
    doubt: str = ""
    """What was assumed in lining up the headers, if another way would fit too."""
    position: int = 0
    """How many tables stand above it in its file or sheet."""

    @cached_property
    def headings(self) -> list[str]:
        """Return the lowest header of each column, or "" if it has none."""
        lowest = [
            next((row[j] for row in reversed(self.head) if row[j]), "") for j in range(self.cells.shape[1])
        ]
        return ["" if heading.startswith("Unnamed: ") else heading for heading in lowest]

    @cached_property
    def names(self) -> list[str]:
        """Return the name of each column: its heading, or else its number."""
        return [heading or str(j + 1) for j, heading in enumerate(self.headings)]

    @property
    def first_labels(self) -> list[str]:
        """Return the headers, and the words in the first 50 rows."""
        return [*(cell for row in self.head for cell in row), *self.cells[:50][self.is_word[:50]]]

    @cached_property
    def _parsed(self) -> list[np.ndarray]:
        """Return `values`, `is_word` and `has_number`."""
        columns = [_parse_column(column, self.mark) for column in self.cells.T]
        return [np.column_stack(part) for part in zip(*columns, strict=True)]

    @property
    def values(self) -> np.ndarray:
        """Return the first number in each cell, or NaN if it has none."""
        return self._parsed[0]

    @property
    def is_word(self) -> np.ndarray:
        """Return a mask of the cells that hold words."""
        return self._parsed[1]

    @property
    def has_number(self) -> np.ndarray:
        """Return a mask of the cells that hold a number, a bound such as <0.01, or a test's decision."""
        return self._parsed[2]

    def first_rows(self) -> str:
        """Return the table's first rows as lines of text, to show in a message."""
        rows = [*self.head[-2:], *self.cells[:3].tolist()]
        lines = [" | ".join(cell[:20] for cell in row[:8]) + (" | ..." if row[8:] else "") for row in rows]
        return "\n".join(f"  {line}" for line in lines)


def _parse_column(cells: np.ndarray, mark: Mark) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the first number in each cell of a column, and masks of its words and its numbers."""
    values, is_text = numerals.parse(JOIN.join(cells), mark)
    has_number, words = ~np.isnan(values), np.zeros(len(cells), dtype=bool)
    codes, texts = pd.factorize(cells[is_text])
    values[is_text] = np.array([parts(text)[0].value(mark) if parts(text) else np.nan for text in texts])[
        codes
    ]
    has_number[is_text] = np.array([bool(parts(text)) for text in texts], dtype=bool)[codes]
    words[is_text] = np.array([is_word(text) for text in texts], dtype=bool)[codes]
    return values, words, has_number


def decimal_mark(path: Path, tables: Iterable[Table], *, may_group: bool) -> Mark:
    """Return the decimal mark that most of a file's numbers imply. Raises InputError if they leave it open.

    `may_group` says that the file is of a kind in which 1.200 often means 1200.
    """
    votes, blocks = Counter[Mark](), []
    for table in tables:
        if "," not in JOIN.join(table.cells.ravel()) and not may_group:
            votes["point"] += int("." in "".join(table.cells.ravel()))
            continue
        for cell, count in Counter(table.cells.ravel()).items():
            blocks.append(JOIN.join(part.digits + ("e0" if part.exponent else "") for part in parts(cell)))
            votes.update(dict.fromkeys(numerals.proven_marks(blocks[-1:]), count))
    proven = {mark for mark, count in votes.most_common(1) if count}
    either = numerals.doubtful([JOIN.join(blocks)], proven)
    if either and ("," in either or may_group):
        raise InputError(
            f"{path}: {either} could be a decimal number or a number of thousands. Save the numbers with "
            "decimal points and no thousands separators.",
            Advice("Or give {} if the decimal mark is a comma,", "decimal", "comma"),
            Advice("or {} if it is a point.", "decimal", "point"),
        )
    return proven.pop() if proven else "point"


def stacked(tables: Iterable[Table]) -> list[Table]:
    """Join the tables of several files or sheets that have the same caption and the same columns.

    The names of their files and sheets then label their rows, as any column of names does.
    """

    def shape(table: Table) -> tuple[object, ...]:
        columns = sorted(zip(*table.head, strict=True)) if _has_distinct_headings(table) else table.head
        return table.caption, table.position, table.mark, table.cells.shape[1], repr(columns)

    found = []
    for first, *others in grouped(tables, shape).values():
        bodies = [first.cells]
        for table in others:
            order = map(table.headings.index, first.headings) if _has_distinct_headings(first) else None
            bodies.append(table.cells[:, list(order)] if order else table.cells)
        origins = {
            name: np.concatenate([one.origins[name] for one in (first, *others)]) for name in first.origins
        }
        left_out = [phrase for table in (first, *others) for phrase in table.left_out]
        found.append(replace(first, cells=np.concatenate(bodies), origins=origins, left_out=left_out))
    return found


def _has_distinct_headings(table: Table) -> bool:
    """Return whether a table has one row of headers, which tells its columns apart in any order."""
    return len(table.head) == 1 and len(set(table.headings)) == len(table.headings)
