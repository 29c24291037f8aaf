"""The one reader of the tables that users bring: data, centres, results and printed figures."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING
from unicodedata import normalize

import numpy as np

from metabench.core.errors import Advice, InputError
from metabench.tables import numerals
from metabench.tables.arrays import MAX_CELLS
from metabench.tables.formats import MAX_COLUMNS, Row, read_contents, sample, trimmed
from metabench.tables.layout import Layout, find_layout
from metabench.tables.numerals import JOIN, Mark

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Table:
    """Stripped text, "" where empty. Columns without a name are called by their position: "1", "2", ..."""

    path: Path
    has_header: bool
    lines: np.ndarray
    """Each row's line in the file, or its row in the sheet."""
    packed: dict[str, list[str]]
    """Each column's cells in joined blocks, at a quarter of the memory that separate strings take."""
    decimal: Mark | None = None
    nominal: tuple[str, ...] = ()
    """Columns that the file declares to be categories."""
    separator: str | None = None
    verbatim: tuple[tuple[str, list[str]], ...] = ()
    """Each column's name and blocks as the file has them, not stripped or composed, for writing it again."""

    @property
    def columns(self) -> list[str]:
        return list(self.packed)

    @cached_property
    def cells(self) -> pd.DataFrame:
        """The whole table, indexed by line."""
        import pandas as pd

        return pd.DataFrame({name: self.text(name) for name in self.packed}, index=self.lines, dtype=str)

    def text(self, column: str) -> list[str]:
        return JOIN.join(self.packed[column]).split(JOIN)

    def place(self, row: int) -> str:
        return f"{self.path}, line {self.lines[row]}"

    def numbers(self, column: str) -> np.ndarray:
        """A column as float64, NaN where a value is marked as missing. Text is refused."""
        values, is_text = self.parse(column)
        if is_text.any():
            raise InputError(self.not_a_number(column, int(is_text.argmax())))
        return values

    def not_a_number(self, column: str, row: int) -> str:
        cell = self.text(column)[row]
        why = " with the decimal mark of the rest" if numerals.kind(cell) == "number" else ""
        return f"{self.place(row)}: {cell[:40]!r} in column '{column}' is not a number{why}."

    def parse(self, column: str) -> tuple[np.ndarray, np.ndarray]:
        """A column's values, and which of its cells are text."""
        mark = self.decimal or self._mark(column)
        values, is_text = zip(*(numerals.parse(block, mark) for block in self.packed[column]), strict=True)
        return np.concatenate(values), np.concatenate(is_text)

    def _mark(self, column: str) -> Mark:
        blocks = self.packed[column]
        if not any("." in block or "," in block for block in blocks):
            return "point"
        proven = numerals.proven_marks(blocks) or self._proven
        if cell := numerals.doubtful(blocks, proven):
            raise InputError(
                f"{self.place(self.text(column).index(cell))}: '{cell}' in column '{column}' could be "
                "a fraction or thousands. Save the numbers with decimal points and no thousands marks.",
                Advice("Or say {} if the decimal mark is a comma.", "decimal", "comma"),
                Advice("Say {} if it is a point.", "decimal", "point"),
            )
        return "comma" if proven == {"comma"} else "point"

    @cached_property
    def _proven(self) -> set[Mark]:
        return numerals.proven_marks(chain.from_iterable(self.packed.values()))


def read_table(
    path: str | Path,
    *,
    header: bool | None = None,
    sheet: int | str | None = None,
    decimal: Mark | None = None,
) -> Table:
    """Read text, ARFF, xlsx, MAT or npy, gzipped or not. What is None is judged, or refused if unclear."""
    path = Path(path)
    try:
        source = read_contents(path, sheet, decimal)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    rows = (row for row in source.rows if any(map(str.strip, row[1])))
    head: list[Row] = sample(rows, lambda row: len(row[1]))
    if not head:
        raise InputError(f"{path} has no rows of data.")
    if max(len(cells) for _, cells in head) > MAX_COLUMNS:
        raise InputError(f"{path} has more than {MAX_COLUMNS:,} columns, which is the limit.")
    if source.names:
        layout, decimal = Layout(list(source.names), 0, len(source.names), len(source.names)), "point"
    else:
        layout = find_layout(path, head, source.separator, header)

    body = _even(path, chain(head[layout.start :], rows), layout)
    columns: list[list[str]] = [[] for _ in range(layout.width)]
    verbatim: list[list[str]] = [[] for _ in range(layout.width)]
    lines, count = [], 0
    while block := list(islice(body, max(32, 20_000 // layout.width))):
        count += len(block)
        if max(count, source.lines) * layout.width > MAX_CELLS:
            raise InputError(f"{path} has more than {MAX_CELLS:,} cells, which is the limit. Take a sample.")
        lines.append(np.array([line for line, _ in block], dtype=np.int64))
        for j, cells in enumerate(zip(*(cells for _, cells in block), strict=True)):
            raw, tidy = JOIN.join(cells), normalize("NFC", JOIN.join(map(str.strip, cells)))
            verbatim[j].append(raw)
            columns[j].append(raw if raw == tidy else tidy)  # one string in memory where they are equal
    if not lines:
        raise InputError(f"{path} has no rows of data.")

    written = (layout.names or []) + [""] * layout.width
    given = [normalize("NFC", " ".join(name.split())) for name in written[: layout.width]]
    filled = [j for j, column in enumerate(columns) if given[j] or any(part.strip(JOIN) for part in column)]
    span = slice(filled[0], filled[-1] + 1)  # without empty margins
    names = [name or str(j) for j, name in enumerate(given[span], 1)]
    taken = set(given)
    names = [f"column {n}" if n in taken and not g else n for n, g in zip(names, given[span], strict=True)]
    if (twice := Counter(names).most_common(1)[0])[1] > 1:
        raise InputError(f"{path}: {twice[1]} columns are named '{twice[0]}'. Give each a name of its own.")
    packed = dict(zip(names, columns[span], strict=True))
    kept, nominal = tuple(zip(written[span], verbatim[span], strict=True)), tuple(source.nominal)
    return Table(path, any(given), np.concatenate(lines), packed, decimal, nominal, source.separator, kept)


def _even(path: Path, rows: Iterable[Row], layout: Layout) -> Iterator[Row]:
    """Rows of one width. One that is short or long may have slipped sideways, so it is refused."""
    width = layout.width
    for line, cells in rows:
        if len(cells) != width:
            if cells[0].startswith(("#", "```")) and not any(map(str.isdigit, cells[0][1:2])):
                continue
            if len(cells) < layout.least or trimmed(cells[width:]):
                found = len(cells) if len(cells) < width else len(trimmed(cells))
                advice = "Fill in what is missing, or delete the line if it is a note."
                if found > width:
                    advice = "Put quotes around a cell that holds the separator, or delete what is extra."
                raise InputError(
                    f"{path}, line {line}: {found} cells where the other rows have {layout.least or width}, "
                    f"from {cells[0][:30]!r} on. {advice}"
                )
            cells = cells[:width] + [""] * (width - len(cells))
        yield line, cells
